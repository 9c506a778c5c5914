//! One model, ready to be asked. Its clones share what has been learnt about the server.

pub mod probe;

use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed},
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
    transport::Endpoint,
    watch::Watch,
    wording::Wording,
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
    /// The longest answer that the server has turned out to allow.
    max_output: AtomicUsize,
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
        let max_output = AtomicUsize::new(spec.max_output);
        Self(Arc::new(Shared { spec, endpoint, context_window, quirks, max_output, health: Health::default() }))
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
        self.0.max_output.load(Relaxed)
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

    /// Whether it is served at an address of the owner's. That may still be a relay to a hosted model.
    pub fn is_on_own_server(&self) -> bool {
        self.0.endpoint.as_ref().is_some_and(|endpoint| crate::address::is_private(&endpoint.url))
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
        self.encode(request, self.wording()).0
    }

    /// Rebuilds the body of a past request, and says whether it is still identical. A picture or a setting may have
    /// changed.
    pub fn past_body(&self, request: &Request, wire: Wire) -> (String, bool) {
        if self.0.endpoint.is_none() {
            return (self.body(request), true);
        }
        let body = self.encode(request, Wording::from_wire(wire, &self.0.spec)).0;
        let is_same = Fingerprint::of(&body).0 == wire.fingerprint;
        (body, is_same)
    }

    #[cfg(test)]
    pub async fn complete(&self, request: &Request<'_>) -> Result<Completion, Failure> {
        self.complete_on(&Meter::default(), request).await
    }

    /// Sends the request, and sends it again only if its failure shows how to change it.
    pub(super) async fn complete_on(&self, meter: &Meter, request: &Request<'_>) -> Result<Completion, Failure> {
        let Some(endpoint) = &self.0.endpoint else {
            let answer = preview::answer(request);
            meter.add(Bill { model: answer.model.clone(), usage: answer.usage, cost: None, was_interrupted: false });
            return Ok(answer);
        };
        let spec = &self.0.spec;
        let mut wording = self.wording();
        loop {
            let (body, sent) = self.encode_without_blocking(request, wording).await;
            let wire = wording.to_wire(spec, Fingerprint::of(&body).0);
            let error = match self.ask(endpoint, request, body, &sent, meter).await {
                Ok(completion) => {
                    // A change of wording is remembered only once a request with it has worked.
                    let lasting = wording.lasting();
                    self.0.quirks.fetch_or(lasting.quirks.0, Relaxed);
                    self.0.max_output.fetch_min(lasting.max_output, Relaxed);
                    return Ok(Completion { wire, ..completion });
                }
                Err(error) => error,
            };
            match wording.after(&error, request, spec, &sent.pictures) {
                Some(next) => wording = next,
                None => return Err(Failure { wire, ..endpoint.failure(self.reference(), error) }),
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

    fn wording(&self) -> Wording {
        Wording::new(self.quirks(), self.max_output())
    }

    /// Encoding reads the pictures' files, so a request that has any is encoded on another thread.
    async fn encode_without_blocking(&self, request: &Request<'_>, wording: Wording) -> (String, Sent) {
        let has_pictures = request.messages.iter().any(|message| matches!(message, Message::Picture(_)));
        if !has_pictures {
            return self.encode(request, wording);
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
            model.encode(&request, wording)
        });
        // The task is refused while the runtime shuts down.
        encoding.await.unwrap_or_else(|_| self.encode(request, wording))
    }

    /// Encodes the request. If a picture's file cannot be read, all pictures are left out.
    fn encode(&self, request: &Request, wording: Wording) -> (String, Sent) {
        let attempt = |skipped| {
            let history = History::new(request, &self.0.spec, wording.quirks, skipped);
            let body = encoder::body(&self.0.spec, &history, request, wording)?;
            serde_json::Result::Ok((body, Sent { prefix: history.fingerprint, pictures: history.pictures }))
        };
        attempt(wording.skipped).or_else(|_| attempt(usize::MAX)).expect("only a picture's file can fail to serialise")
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
