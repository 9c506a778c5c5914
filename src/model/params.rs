//! `params`: what the owner wants every request to a model to carry, such as a temperature.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::{
    failure::{FailureClass, RawFailure},
    protocol::Protocol,
    quirks::{Quirk, Quirks},
};

const TEMPERATURE: &str = "temperature";
/// The encoders write these, and a body must not have a field twice.
const OWN_FIELDS: [&str; 14] = [
    "model",
    "messages",
    "input",
    "system",
    "instructions",
    "tools",
    "stream",
    "stream_options",
    "store",
    "include",
    "prompt_cache_key",
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
];

/// What is sent to the model with every request.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Params {
    /// From 0 to 2. Higher gives more varied answers.
    temperature: Option<f64>,
    /// From 0 to 1. Lower leaves out more of the unlikely words.
    #[serde(alias = "top_p")]
    #[schemars(extend("aliases" = ["top_p"]))]
    top_p: Option<f64>,
    /// How many of the likeliest words are chosen from.
    #[serde(alias = "top_k")]
    #[schemars(extend("aliases" = ["top_k"]))]
    top_k: Option<u32>,
    /// Discourages words by how often they have come.
    frequency_penalty: Option<f64>,
    /// Discourages words that have come at all.
    presence_penalty: Option<f64>,
    /// Makes answers repeatable, where the server can.
    seed: Option<i64>,
    /// The longest answer.
    #[serde(alias = "max_tokens")]
    #[schemars(extend("aliases" = ["max_tokens"]))]
    pub(super) max_tokens: Option<usize>,
    /// More fields for the request's body, which are sent as they are written.
    #[serde(alias = "extra_body")]
    #[schemars(with = "Value", extend("aliases" = ["extra_body"]))]
    extra_body: Map<String, Value>,
}

impl Params {
    /// Fills what is not set here from `weaker`.
    pub(super) fn or(&self, weaker: &Self) -> Self {
        Self {
            temperature: self.temperature.or(weaker.temperature),
            top_p: self.top_p.or(weaker.top_p),
            top_k: self.top_k.or(weaker.top_k),
            frequency_penalty: self.frequency_penalty.or(weaker.frequency_penalty),
            presence_penalty: self.presence_penalty.or(weaker.presence_penalty),
            seed: self.seed.or(weaker.seed),
            max_tokens: self.max_tokens.or(weaker.max_tokens),
            extra_body: weaker.extra_body.clone().into_iter().chain(self.extra_body.clone()).collect(),
        }
    }

    /// Returns the first key whose value cannot be used, and what is wrong with it.
    pub(super) fn problem(&self) -> Option<(String, &'static str)> {
        let is_beyond = |value: Option<f64>, max| value.is_some_and(|value| !(0.0..=max).contains(&value));
        if is_beyond(self.temperature, 2.0) {
            return Some((TEMPERATURE.into(), "must be from 0 to 2"));
        }
        if is_beyond(self.top_p, 1.0) {
            return Some(("topP".into(), "must be from 0 to 1"));
        }
        let taken = OWN_FIELDS.iter().find(|field| self.extra_body.contains_key(**field))?;
        Some((format!("extraBody.{taken}"), "cannot be set, as Pinchbot writes that field itself"))
    }

    /// Returns the fields to add to the request's body.
    pub(super) fn fields(&self, protocol: Protocol, quirks: Quirks) -> Map<String, Value> {
        let sampling = self.sampling(protocol, quirks).map(|(name, value)| (name.to_owned(), value));
        sampling.chain(self.extra_body.clone()).collect()
    }

    /// Returns the quirk of a model that has refused one of these by name. `extraBody` is never given up, since it may
    /// say where the request is allowed to go.
    pub(super) fn quirk_for(&self, error: &RawFailure, protocol: Protocol, quirks: Quirks) -> Option<Quirk> {
        // The temperature is listed first, so it is the one that stays if a server takes only one of two.
        let (name, _) = self.sampling(protocol, quirks).filter(|(name, _)| error.mentions(&[name])).last()?;
        (error.class == FailureClass::Other).then_some(refusal_of(name))
    }

    /// The sampling settings that the protocol has a field for, and that the model has not refused.
    fn sampling(&self, protocol: Protocol, quirks: Quirks) -> impl Iterator<Item = (&'static str, Value)> {
        let is_chat = protocol == Protocol::Chat;
        let all = [
            (TEMPERATURE, json!(self.temperature)),
            ("top_p", json!(self.top_p)),
            ("top_k", json!(self.top_k.filter(|_| protocol != Protocol::Responses))),
            ("frequency_penalty", json!(self.frequency_penalty.filter(|_| is_chat))),
            ("presence_penalty", json!(self.presence_penalty.filter(|_| is_chat))),
            ("seed", json!(self.seed.filter(|_| is_chat))),
        ];
        all.into_iter().filter(move |(name, value)| !value.is_null() && !quirks.has(refusal_of(name)))
    }
}

fn refusal_of(field: &str) -> Quirk {
    if field == TEMPERATURE { Quirk::NoTemperature } else { Quirk::NoOtherSampling }
}
