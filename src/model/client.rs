//! One model, ready to be asked. Its clones share what has been learnt about the server.

use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
};

use super::{
    Completion, Failure, Request,
    chain::Health,
    failure::Fault,
    history::History,
    presets::CUSTOM,
    preview,
    protocol::{Dialect, Protocol},
    quirks::Quirks,
    thinking::Wish,
    transport::Endpoint,
};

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
        Self::new(dialect, Quirks::NONE, None, CUSTOM.context_window, false)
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

    /// The exact JSON that [`Self::complete`] sends.
    pub fn body(&self, request: &Request) -> String {
        self.encode(request, self.quirks()).0
    }

    /// Asks once, and again only when the server's refusal says how to word the request differently.
    pub async fn complete(&self, request: &Request<'_>) -> Result<Completion, Failure> {
        let Some(endpoint) = &self.0.endpoint else { return Ok(preview::answer(request)) };
        let mut quirks = self.quirks();
        loop {
            let fault = match self.ask(endpoint, request, quirks).await {
                Ok(completion) => {
                    // Only a guess that worked is remembered.
                    self.0.quirks.fetch_or(quirks.lasting().0, Relaxed);
                    return Ok(completion);
                }
                Err(fault) => fault,
            };
            let wish = Wish::new(request, self.0.dialect.wording, quirks);
            let Some(quirk) = quirks.suggested_by(&fault).or_else(|| wish.blamed_for(&fault)) else {
                return Err(endpoint.failure(self.reference(), fault));
            };
            tracing::info!(model = self.reference(), ?quirk, "rewording a request that the server refused");
            quirks = quirks.with(quirk);
        }
    }

    pub(super) fn health(&self) -> &Health {
        &self.0.health
    }

    fn quirks(&self) -> Quirks {
        Quirks(self.0.quirks.load(Relaxed))
    }

    /// The body, and the fingerprint that the answer's thinking will be bound to.
    fn encode(&self, request: &Request, quirks: Quirks) -> (String, Option<u64>) {
        let history = History::new(request, &self.0.dialect, quirks);
        (self.0.dialect.body(&history, request, quirks), history.fingerprint)
    }

    async fn ask(&self, endpoint: &Endpoint, request: &Request<'_>, quirks: Quirks) -> Result<Completion, Fault> {
        let (body, prefix) = self.encode(request, quirks);
        let draft = endpoint.post(body, self.0.dialect.protocol.decoder()).await?;
        draft.into_completion(request, &self.0.dialect, prefix)
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Model").field(&self.reference()).finish()
    }
}
