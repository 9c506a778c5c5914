//! How a request is worded for its server, and how a failure changes that.
//!
//! Each change takes something away for good, so the changes to one request come to an end.

use tracing::info;

use crate::{
    failure::{FailureClass, RawFailure},
    message::{Request, Wire},
    pictures::PictureFilter,
    quirks::{Quirk, Quirks},
    spec::ModelSpec,
    thinking::Thinking,
    thinking_params::ThinkingParams,
};

/// With less room than this for an answer, the prompt has to give way.
const MIN_OUTPUT: usize = 1000;
const OUTPUT_FIELDS: &[&str] = &["max_tokens", "max_completion_tokens", "max_output_tokens"];
const ABOUT_A_SCHEMA: &[&str] = &["schema", "function_declarations", "function.parameters", "grammar"];

/// All that decides a request's body, beside the request and the model's fixed facts.
#[derive(Clone, Copy)]
pub(super) struct Wording {
    pub quirks: Quirks,
    /// How many of the oldest pictures are left out.
    pub skipped: usize,
    pub max_output: usize,
    /// Once the output has been lowered, the most that later requests should ask for.
    output_cap: Option<usize>,
    /// The schemas are sent as text, though the server has not said that they are the cause.
    are_schemas_a_guess: bool,
}

impl Wording {
    pub fn new(quirks: Quirks, max_output: usize) -> Self {
        Self { quirks, skipped: 0, max_output, output_cap: None, are_schemas_a_guess: false }
    }

    pub fn from_wire(wire: Wire, spec: &ModelSpec) -> Self {
        Self { skipped: wire.skipped, ..Self::new(Quirks(wire.quirks), wire.max_output.unwrap_or(spec.max_output)) }
    }

    pub fn to_wire(self, spec: &ModelSpec, fingerprint: u64) -> Wire {
        let max_output = Some(self.max_output).filter(|tokens| *tokens != spec.max_output);
        Wire { quirks: self.quirks.0, skipped: self.skipped, max_output, fingerprint }
    }

    /// What holds for later requests too, now that this wording has worked.
    pub fn lasting(self) -> Self {
        let quirks = if self.are_schemas_a_guess { self.quirks.without(Quirk::SchemasAsText) } else { self.quirks };
        Self::new(quirks.lasting(), self.output_cap.unwrap_or(self.max_output))
    }

    /// Returns the wording to try after this one has failed. Changes that the server's words call for go before guesses.
    pub fn after(
        self,
        error: &RawFailure,
        request: &Request,
        spec: &ModelSpec,
        pictures: &PictureFilter,
    ) -> Option<Self> {
        let quirks = self.quirks;
        let with = |quirk| {
            info!(model = spec.reference, ?quirk, "rewording a request that failed");
            Self { quirks: quirks.with(quirk), ..self }
        };
        let without_pictures = |skipped| {
            info!(model = spec.reference, count = skipped, "leaving pictures out of a request that was refused");
            Self { skipped, ..self }
        };
        let may_be_a_schema = !quirks.has(Quirk::SchemasAsText) && request.tools.iter().any(|tool| tool.is_foreign);
        let is_a_schema = may_be_a_schema && error.may_be_refusal() && error.mentions(ABOUT_A_SCHEMA);
        let may_think_less = !quirks.has(Quirk::LeastThinking) && request.thinking != Some(Thinking::Off);
        let named = (pictures.means_text_only(error).then_some(Quirk::NoPictures))
            .or_else(|| quirks.suggested_by(error))
            .or_else(|| spec.params.quirk_for(error, spec.protocol, quirks))
            .or(is_a_schema.then_some(Quirk::SchemasAsText))
            .or((error.class == FailureClass::OutputLimit && may_think_less).then_some(Quirk::LeastThinking));
        let guess_at_schemas = || Self { are_schemas_a_guess: true, ..with(Quirk::SchemasAsText) };
        named
            .map(with)
            .or_else(|| self.with_less_output(error))
            .or_else(|| pictures.skip_count(error, request.messages).map(without_pictures))
            .or_else(|| ThinkingParams::new(request, spec.thinking_format, quirks).quirk_for(error).map(with))
            .or_else(|| (may_be_a_schema && error.class == FailureClass::Other).then(guess_at_schemas))
            .or_else(|| pictures.last_resort(error).map(without_pictures))
    }

    /// Asks for a shorter answer, if the error's figures show that this would do.
    fn with_less_output(self, error: &RawFailure) -> Option<Self> {
        if self.output_cap.is_some() {
            return None;
        }
        let usable = MIN_OUTPUT..self.max_output;
        let (cap, max_output) = match error.exceeded_allowance() {
            // The longest answer counts against the allowance too. It gets a quarter, as of a window.
            Some(allowance) => {
                let cap = (allowance.limit / 4).max(MIN_OUTPUT);
                (cap, cap.min(self.max_output.checked_sub(allowance.requested - allowance.limit)?))
            }
            None if error.class == FailureClass::Other && error.mentions(OUTPUT_FIELDS) => {
                let cap = error.numbers().filter(|number| usable.contains(number)).max()?;
                (cap, cap)
            }
            None => return None,
        };
        usable.contains(&max_output).then_some(Self { max_output, output_cap: Some(cap), ..self })
    }
}
