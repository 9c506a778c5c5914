//! One model, ready to be asked. Its clones share what has been learnt about the server.

pub mod probe;

use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
};

use chrono::{DateTime, Utc};

use crate::{
    Bill, Completion, Failure, Fingerprint, Meter, Request, Wire,
    chain::Health,
    failure::Fault,
    history::History,
    meter::Attempt,
    pictures::Gallery,
    presets::CUSTOM,
    preview,
    protocol::{Dialect, Protocol},
    quirks::{Quirk, Quirks},
    thinking::Wish,
    transport::Endpoint,
    watch::Watch,
};

/// One model at one provider.
#[derive(Clone)]
pub struct Model(Arc<Shared>);

struct Shared {
    dialect: Dialect,
    /// The preview model has none.
    endpoint: Option<Endpoint>,
    context_window: usize,
    local: bool,
    quirks: AtomicU32,
    health: Health,
}

/// What went into a body.
struct Sent {
    /// The fingerprint that the answer's thinking will be bound to.
    prefix: Option<u64>,
    gallery: Gallery,
}

impl Model {
    pub(super) fn new(
        dialect: Dialect,
        quirks: Quirks,
        endpoint: Option<Endpoint>,
        context_window: usize,
        local: bool,
    ) -> Self {
        let quirks = AtomicU32::new(quirks.0);
        Self(Arc::new(Shared { dialect, endpoint, context_window, local, quirks, health: Health::default() }))
    }

    pub(super) fn preview() -> Self {
        let dialect = Dialect::new(Protocol::Chat, preview::REFERENCE, preview::REFERENCE, CUSTOM.max_output);
        Self::new(dialect, Quirks::NONE.with(Quirk::NoPictures), None, CUSTOM.context_window, false)
    }

    pub fn reference(&self) -> &str {
        &self.0.dialect.reference
    }

    /// In tokens, for prompt and output together.
    pub fn context_window(&self) -> usize {
        self.0.context_window
    }

    pub fn max_output(&self) -> usize {
        self.0.dialect.max_output
    }

    /// Whether it comes from a local preset. A custom provider is never local, whatever its address.
    pub fn is_local(&self) -> bool {
        self.0.local
    }

    /// Whether its answers come with a cost.
    pub fn has_price(&self) -> bool {
        self.0.dialect.pricing.is_known()
    }

    /// Whether it takes pictures, as far as is known. It turns false once the server has said that it does not.
    pub fn sees(&self) -> bool {
        !self.quirks().has(Quirk::NoPictures)
    }

    /// The exact JSON that [`Self::complete`] sends.
    pub fn body(&self, request: &Request) -> String {
        self.encode(request, self.quirks(), 0).0
    }

    /// The body of a past request, and whether it is still the same: a picture or the model's settings may not be.
    pub fn past_body(&self, request: &Request, wire: Wire) -> (String, bool) {
        if self.0.endpoint.is_none() {
            return (self.body(request), true);
        }
        let body = self.encode(request, Quirks(wire.quirks), wire.skipped).0;
        let is_same = Fingerprint::of(&body).0 == wire.fingerprint;
        (body, is_same)
    }

    #[cfg(test)]
    pub async fn complete(&self, request: &Request<'_>) -> Result<Completion, Failure> {
        self.complete_on(&Meter::default(), request).await
    }

    /// Asks once, and again only when the server's refusal says how to word the request differently.
    pub(super) async fn complete_on(&self, meter: &Meter, request: &Request<'_>) -> Result<Completion, Failure> {
        let Some(endpoint) = &self.0.endpoint else {
            let answer = preview::answer(request);
            meter.add(Bill { model: answer.model.clone(), usage: answer.usage, cost: None, was_broken_off: false });
            return Ok(answer);
        };
        let mut quirks = self.quirks();
        let mut skipped = 0;
        loop {
            let (body, sent) = self.encode(request, quirks, skipped);
            let wire = Wire { quirks: quirks.0, skipped, fingerprint: Fingerprint::of(&body).0 };
            let fault = match self.ask(endpoint, request, body, &sent, meter).await {
                Ok(completion) => {
                    // Only a guess that worked is remembered.
                    self.0.quirks.fetch_or(quirks.lasting().0, Relaxed);
                    return Ok(Completion { wire, ..completion });
                }
                Err(fault) => fault,
            };
            let blind = sent.gallery.shows_model_is_blind(&fault).then_some(Quirk::NoPictures);
            let fewer = sent.gallery.fewer(&fault, request.messages);
            let wish = Wish::new(request, self.0.dialect.wording, quirks);
            let unwished = wish.blamed_for(&fault).filter(|_| fewer.is_none());
            if let Some(quirk) = blind.or_else(|| quirks.suggested_by(&fault)).or(unwished) {
                tracing::info!(model = self.reference(), ?quirk, "rewording a request that the server refused");
                quirks = quirks.with(quirk);
            } else if let Some(count) = fewer.or_else(|| sent.gallery.last_resort(&fault)) {
                tracing::info!(model = self.reference(), count, "leaving pictures out of a request that was refused");
                skipped = count;
            } else {
                return Err(Failure { wire, ..endpoint.failure(self.reference(), fault) });
            }
        }
    }

    /// Whether it has answered any turn of this process since then.
    pub fn has_answered_since(&self, time: DateTime<Utc>) -> bool {
        self.0.health.answered_at().is_some_and(|at| at > time)
    }

    pub(super) fn health(&self) -> &Health {
        &self.0.health
    }

    fn quirks(&self) -> Quirks {
        Quirks(self.0.quirks.load(Relaxed))
    }

    /// Leaves out the oldest `skipped` pictures, or all of them if a file cannot be read after all.
    fn encode(&self, request: &Request, quirks: Quirks, skipped: usize) -> (String, Sent) {
        let attempt = |skipped| {
            let history = History::new(request, &self.0.dialect, quirks, skipped);
            let body = self.0.dialect.body(&history, request, quirks)?;
            serde_json::Result::Ok((body, Sent { prefix: history.fingerprint, gallery: history.gallery }))
        };
        attempt(skipped).or_else(|_| attempt(usize::MAX)).expect("only a picture's file can fail to serialise")
    }

    async fn ask(
        &self,
        endpoint: &Endpoint,
        request: &Request<'_>,
        body: String,
        sent: &Sent,
        meter: &Meter,
    ) -> Result<Completion, Fault> {
        let dialect = &self.0.dialect;
        let mut watch = Watch::new(request);
        let draft = endpoint.post(body, Attempt::begin(request, dialect, meter), &mut watch).await;
        draft
            .and_then(|draft| draft.into_completion(request, dialect, sent.prefix, sent.gallery.was_blind()))
            .inspect_err(|_| watch.start_over())
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Model").field(&self.reference()).finish()
    }
}
