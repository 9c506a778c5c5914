//! Counts every attempt that a provider may bill, however it ends: answered, empty, broken off or dropped.

use std::{
    mem,
    sync::{Mutex, PoisonError},
};

use crate::{
    Request, Usage,
    decoder::{self, Decoder},
    draft::Draft,
    protocol::Dialect,
};

/// What one attempt has cost.
#[derive(Clone, Debug, PartialEq)]
pub struct Bill {
    /// The model's reference.
    pub model: String,
    pub usage: Usage,
    /// In dollars, if the model has a price.
    pub cost: Option<f64>,
    /// The model had begun to write, and its answer never ended.
    pub was_broken_off: bool,
}

/// Collects the bills of one caller. It outlives a call, so a call that is dropped is counted too.
#[derive(Default)]
pub struct Meter(Mutex<Vec<Bill>>);

impl Meter {
    /// The bills since this was last called.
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
    dialect: &'a Dialect,
    pub decoder: Box<dyn Decoder>,
    /// `None` once it is billed, or is known to be free.
    meter: Option<&'a Meter>,
}

impl<'a> Attempt<'a> {
    pub fn begin(request: &'a Request<'a>, dialect: &'a Dialect, meter: &'a Meter) -> Self {
        Self { request, dialect, decoder: decoder::for_protocol(dialect.protocol), meter: Some(meter) }
    }

    /// For a request that the server refused, or never got.
    pub fn waive(&mut self) {
        self.meter = None;
    }

    /// For an error that the server sent under status 200. It is free if the server had neither written nor counted.
    pub fn fail(&mut self) {
        let draft = self.take_draft();
        if draft.usage == Usage::default() && draft.estimated_tokens() == 0 {
            self.waive();
        }
        self.bill(draft, false);
    }

    /// For an answer that has come to its end.
    pub fn finish(mut self) -> Draft {
        let draft = self.take_draft();
        self.bill(draft, true)
    }

    fn take_draft(&mut self) -> Draft {
        mem::replace(&mut self.decoder, decoder::for_protocol(self.dialect.protocol)).finish()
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
                model: self.dialect.reference.clone(),
                usage: draft.usage,
                cost: self.dialect.pricing.cost(draft.usage, draft.cost),
                was_broken_off: !has_ended && draft.estimated_tokens() > 0,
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
