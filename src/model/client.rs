//! One model, ready to be asked. Its clones share what has been learnt about the server.

pub mod probe;

use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
    time::Duration,
};

use chrono::{DateTime, Utc};
use tokio::task::spawn_blocking;

use crate::{
    encoder,
    failure::{Failure, RawFailure},
    fingerprint::Fingerprint,
    health::Health,
    history::History,
    message::{Completion, Message, Request, Wire},
    meter::{Attempt, Bill, Meter},
    pictures::PictureFilter,
    presets::CUSTOM,
    preview,
    protocol::Protocol,
    quirks::{Quirk, Quirks},
    spec::ModelSpec,
    thinking_params::ThinkingParams,
    transport::Endpoint,
    watch::Watch,
};

/// One model at one provider.
#[derive(Clone)]
pub struct Model(Arc<Shared>);

struct Shared {
    spec: ModelSpec,
    /// This is `None` for the preview model.
    endpoint: Option<Endpoint>,
    context_window: usize,
    quirks: AtomicU32,
    health: Health,
}

/// Facts about a request body that are needed to read its answer.
struct Sent {
    /// The fingerprint that the answer's thinking will be bound to.
    prefix: Option<u64>,
    pictures: PictureFilter,
}

impl Model {
    pub(super) fn new(spec: ModelSpec, quirks: Quirks, endpoint: Option<Endpoint>, context_window: usize) -> Self {
        let quirks = AtomicU32::new(quirks.0);
        Self(Arc::new(Shared { spec, endpoint, context_window, quirks, health: Health::default() }))
    }

    pub(super) fn preview() -> Self {
        let spec = ModelSpec::new(Protocol::Chat, preview::REFERENCE, preview::REFERENCE, CUSTOM.max_output);
        Self::new(spec, Quirks::NONE.with(Quirk::NoPictures), None, CUSTOM.context_window)
    }

    pub fn reference(&self) -> &str {
        &self.0.spec.reference
    }

    /// The context window in tokens, for the prompt and the output together.
    pub fn context_window(&self) -> usize {
        self.0.context_window
    }

    pub fn max_output(&self) -> usize {
        self.0.spec.max_output
    }

    /// How long after a request its prompt is taken to be still cached.
    pub fn cache_lifetime(&self) -> Duration {
        self.0.spec.cache_lifetime
    }

    /// Whether it comes from a local preset. A custom provider is never local, whatever its address.
    pub fn is_local(&self) -> bool {
        self.0.spec.preset.local
    }

    pub fn is_ollama(&self) -> bool {
        self.0.spec.preset.is_ollama()
    }

    /// Whether its answers come with a cost.
    pub fn has_price(&self) -> bool {
        self.0.spec.pricing.is_known()
    }

    /// Whether it takes pictures, as far as is known. It turns false once the server has said that it does not.
    pub fn accepts_pictures(&self) -> bool {
        !self.quirks().has(Quirk::NoPictures)
    }

    /// The exact JSON that [`Self::complete`] sends.
    pub fn body(&self, request: &Request) -> String {
        self.encode(request, self.quirks(), 0).0
    }

    /// Rebuilds the body of a past request, and says whether it is still identical. A picture or a setting may have
    /// changed.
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

    /// Sends the request, and sends it again only if the server's refusal shows how to change it.
    pub(super) async fn complete_on(&self, meter: &Meter, request: &Request<'_>) -> Result<Completion, Failure> {
        let Some(endpoint) = &self.0.endpoint else {
            let answer = preview::answer(request);
            meter.add(Bill { model: answer.model.clone(), usage: answer.usage, cost: None, was_interrupted: false });
            return Ok(answer);
        };
        let mut quirks = self.quirks();
        let mut skipped = 0;
        loop {
            let (body, sent) = self.encode_without_blocking(request, quirks, skipped).await;
            let wire = Wire { quirks: quirks.0, skipped, fingerprint: Fingerprint::of(&body).0 };
            let error = match self.ask(endpoint, request, body, &sent, meter).await {
                Ok(completion) => {
                    // A quirk is remembered only once a request with it has worked.
                    self.0.quirks.fetch_or(quirks.lasting().0, Relaxed);
                    return Ok(Completion { wire, ..completion });
                }
                Err(error) => error,
            };
            let no_pictures = sent.pictures.means_text_only(&error).then_some(Quirk::NoPictures);
            let skip_count = sent.pictures.skip_count(&error, request.messages);
            let thinking = ThinkingParams::new(request, self.0.spec.thinking_format, quirks);
            let thinking_quirk = thinking.quirk_for(&error).filter(|_| skip_count.is_none());
            if let Some(quirk) = no_pictures.or_else(|| quirks.suggested_by(&error)).or(thinking_quirk) {
                tracing::info!(model = self.reference(), ?quirk, "rewording a request that the server refused");
                quirks = quirks.with(quirk);
            } else if let Some(count) = skip_count.or_else(|| sent.pictures.last_resort(&error)) {
                tracing::info!(model = self.reference(), count, "leaving pictures out of a request that was refused");
                skipped = count;
            } else {
                return Err(Failure { wire, ..endpoint.failure(self.reference(), error) });
            }
        }
    }

    /// Whether the model has answered any request of this process since `time`.
    pub fn has_answered_since(&self, time: DateTime<Utc>) -> bool {
        self.0.health.answered_at().is_some_and(|at| at > time)
    }

    pub(super) fn health(&self) -> &Health {
        &self.0.health
    }

    fn quirks(&self) -> Quirks {
        Quirks(self.0.quirks.load(Relaxed))
    }

    /// Encoding reads the pictures' files, so a request that has any is encoded on another thread.
    async fn encode_without_blocking(&self, request: &Request<'_>, quirks: Quirks, skipped: usize) -> (String, Sent) {
        let has_pictures = request.messages.iter().any(|message| matches!(message, Message::Picture(_)));
        if !has_pictures {
            return self.encode(request, quirks, skipped);
        }
        let model = self.clone();
        let system = request.system.to_owned();
        let tools = request.tools.to_vec();
        let messages = request.messages.to_vec();
        let session = request.session.to_owned();
        let Request { thinking, show_reasoning, long_cache, .. } = *request;
        let encoding = spawn_blocking(move || {
            let request = Request {
                system: &system,
                tools: &tools,
                messages: &messages,
                session: &session,
                thinking,
                show_reasoning,
                long_cache,
                watcher: None,
            };
            model.encode(&request, quirks, skipped)
        });
        // The task is refused while the runtime shuts down.
        encoding.await.unwrap_or_else(|_| self.encode(request, quirks, skipped))
    }

    /// Encodes the request without its oldest `skipped` pictures, or without any if a picture's file cannot be read.
    fn encode(&self, request: &Request, quirks: Quirks, skipped: usize) -> (String, Sent) {
        let attempt = |skipped| {
            let history = History::new(request, &self.0.spec, quirks, skipped);
            let body = encoder::body(&self.0.spec, &history, request, quirks)?;
            serde_json::Result::Ok((body, Sent { prefix: history.fingerprint, pictures: history.pictures }))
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
    ) -> Result<Completion, RawFailure> {
        let spec = &self.0.spec;
        let mut watch = Watch::new(request);
        let draft = endpoint.post(body, Attempt::begin(request, spec, meter), &mut watch).await;
        draft
            .and_then(|draft| draft.into_completion(request, spec, sent.prefix, sent.pictures.pictures_withheld()))
            .inspect_err(|_| watch.start_over())
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Model").field(&self.reference()).finish()
    }
}
