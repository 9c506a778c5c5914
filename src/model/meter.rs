//! Counts every attempt that a provider may bill, however it ends: answered, empty, broken off or dropped.

use std::{
    mem,
    sync::{Mutex, PoisonError},
};

use crate::{
    decoder::{self, Decoder},
    draft::Draft,
    message::{Request, Usage},
    spec::ModelSpec,
    stop::Stop,
};

/// What one attempt has cost.
#[derive(Clone, Debug, PartialEq)]
pub struct Bill {
    /// The model's reference.
    pub model: String,
    pub usage: Usage,
    /// The cost in dollars, if the model has a price.
    pub cost: Option<f64>,
    /// The model had begun to write, and its answer never ended.
    pub was_interrupted: bool,
}

/// Collects the bills of one caller. It outlives a call, so a call that is dropped is counted too.
#[derive(Default)]
pub struct Meter(Mutex<Vec<Bill>>);

impl Meter {
    /// Returns the bills that were added since the last call.
    pub fn take(&self) -> Vec<Bill> {
        mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub(super) fn add(&self, bill: Bill) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(bill);
    }
}

/// One request to a server, with as much of its answer as has come. It is billed when it is dropped, at the latest.
pub(super) struct Attempt<'a> {
    request: &'a Request<'a>,
    spec: &'a ModelSpec,
    pub decoder: Box<dyn Decoder>,
    /// This is `None` once the attempt has been billed, or is known to be free.
    meter: Option<&'a Meter>,
}

impl<'a> Attempt<'a> {
    pub fn begin(request: &'a Request<'a>, spec: &'a ModelSpec, meter: &'a Meter) -> Self {
        Self { request, spec, decoder: decoder::for_protocol(spec.protocol), meter: Some(meter) }
    }

    /// Marks the attempt as free, because the server refused the request or never got it.
    pub fn mark_free(&mut self) {
        self.meter = None;
    }

    /// Ends the attempt after an error that came with status 200. It is free if the server had neither written nor
    /// counted.
    pub fn fail(&mut self) {
        let draft = self.take_draft();
        if draft.usage == Usage::default() && draft.estimated_tokens() == 0 {
            self.mark_free();
        }
        self.bill(draft, false);
    }

    /// Bills an answer whose response has come to its end, and returns it.
    pub fn finish(mut self) -> Draft {
        let draft = self.take_draft();
        let has_ended = Stop::named(&draft.stop) != Stop::Fault;
        self.bill(draft, has_ended)
    }

    fn take_draft(&mut self) -> Draft {
        mem::replace(&mut self.decoder, decoder::for_protocol(self.spec.protocol)).finish()
    }

    fn bill(&mut self, mut draft: Draft, has_ended: bool) -> Draft {
        if !has_ended || draft.usage == Usage::default() {
            // A server gives its figures last, so those of an unfinished answer are missing or too low.
            if draft.usage.input == 0 {
                draft.usage.input = self.request.estimated_tokens() as u64;
            }
            draft.usage.output = draft.usage.output.max(draft.estimated_tokens() as u64);
        }
        if let Some(meter) = self.meter.take() {
            meter.add(Bill {
                model: self.spec.reference.clone(),
                usage: draft.usage,
                cost: self.spec.pricing.cost(draft.usage, draft.cost),
                was_interrupted: !has_ended && draft.estimated_tokens() > 0,
            });
        }
        draft
    }
}

impl Drop for Attempt<'_> {
    fn drop(&mut self) {
        if self.meter.is_some() {
            let draft = self.take_draft();
            self.bill(draft, false);
        }
    }
}
