//! A scripted model behind Chat Completions, Responses and Anthropic Messages.
//!
//! A script is keyed by a cue: a word that the test puts in its message. Each request whose newest user message holds
//! the cue takes the script's next step, so tests that run many chats at once need no order among them.

mod audio;
mod drawing;
mod embeddings;
mod pictures;
mod rules;
mod seen;
mod service;
mod step;
mod stream;

use std::{
    collections::{HashMap, VecDeque},
    convert::Infallible,
    sync::Arc,
};

pub use audio::{MP3_START, Recording, SPEECH_START, Spoken};
use axum::{
    Router,
    body::Body,
    extract::{DefaultBodyLimit, State},
    http::HeaderMap,
    response::Response,
    routing::post,
};
pub use drawing::{DRAWN, DRAWN_TOKENS, Drawing};
use futures::StreamExt;
pub use pictures::Picture;
pub use seen::{Protocol, Seen};
use serde_json::{Value, json};
pub use step::{Hold, Step};

use crate::{Watched, body::Content, server::Server};
use rules::Rules;
use step::Ending;

pub const KEY: &str = "sk-fake-model-key-0123456789";
/// What the model says when no script has a step for it.
pub const DEFAULT_ANSWER: &str = "Noted.";
/// A model id that is always overloaded.
pub const DOWN_MODEL: &str = "always-down";
/// A model id that refuses tools.
pub const NO_TOOLS_MODEL: &str = "no-tools";
/// A model id that refuses pictures.
pub const BLIND_MODEL: &str = "no-pictures";
/// A model id that the provider has withdrawn.
pub const WITHDRAWN_MODEL: &str = "withdrawn";
/// A model id whose reasoning comes in the field that Ollama uses.
pub const OLLAMA_MODEL: &str = "as-on-ollama";

pub struct FakeModel {
    /// With no `/v1`, which every endpoint has.
    pub url: String,
    stage: Watched<Stage>,
    _server: Server,
}

type Mind = Box<dyn FnMut(&Seen) -> Step + Send + Sync>;

#[derive(Default)]
struct Stage {
    scripts: HashMap<String, VecDeque<Step>>,
    otherwise: Step,
    mind: Option<Mind>,
    rules: Rules,
    requests: Vec<Arc<Seen>>,
    calls_made: usize,
    embeddings: embeddings::Embeddings,
    audio: audio::Audio,
    drawings: drawing::Drawings,
}

impl FakeModel {
    pub async fn start() -> Self {
        let stage = Watched::new(Stage { otherwise: Step::text(DEFAULT_ANSWER), ..Stage::default() });
        let endpoint =
            |protocol| post(move |State(stage), headers, body| answer(stage, Seen::new(protocol, headers, body)));
        let embed = |State(stage): State<Watched<Stage>>, headers: HeaderMap, body: String| async move {
            stage.change(|stage| stage.embeddings.answer(&headers, &body))
        };
        let transcribe = |State(stage): State<Watched<Stage>>, headers: HeaderMap, content: Content| async move {
            stage.change(|stage| stage.audio.transcribe(&headers, content))
        };
        let speak = |State(stage): State<Watched<Stage>>, headers: HeaderMap, body: String| async move {
            stage.change(|stage| stage.audio.speak(&headers, &body))
        };
        let router = Router::new()
            .route("/v1/chat/completions", endpoint(Protocol::Chat))
            .route("/v1/responses", endpoint(Protocol::Responses))
            .route("/v1/messages", endpoint(Protocol::Messages))
            .route("/v1/embeddings", post(embed))
            .route("/v1/audio/transcriptions", post(transcribe))
            .route("/v1/audio/speech", post(speak))
            .merge(drawing::routes())
            .layer(DefaultBodyLimit::disable())
            .with_state(stage.clone());
        let server = Server::start(|_| router).await;
        Self { url: server.url.clone(), stage, _server: server }
    }

    /// A block for `models.providers` that points here.
    pub fn provider(&self, protocol: Protocol) -> Value {
        json!({"baseUrl": format!("{}/v1", self.url), "apiKey": KEY, "api": protocol.api()})
    }

    /// Adds steps to the cue's script. Of several cues with steps left, the last in the message wins.
    pub fn script(&self, cue: &str, steps: impl IntoIterator<Item = impl Into<Step>>) {
        self.stage
            .change(|stage| stage.scripts.entry(cue.to_owned()).or_default().extend(steps.into_iter().map(Into::into)));
    }

    /// Replaces the default answer.
    pub fn otherwise(&self, step: impl Into<Step>) {
        self.stage.change(|stage| stage.otherwise = step.into());
    }

    /// Decides every answer from its request, in place of the scripts. A request that is repeated then uses up nothing.
    pub fn answer_with(&self, mind: impl FnMut(&Seen) -> Step + Send + Sync + 'static) {
        self.stage.change(|stage| stage.mind = Some(Box::new(mind)));
    }

    /// A larger request gets its protocol's overflow error. A picture counts as 4,000 bytes.
    pub fn limit_request_bytes(&self, bytes: usize) {
        self.stage.change(|stage| stage.rules.size_limit = Some(bytes));
    }

    /// Refuses a request whose prompt and longest answer are more than a whole minute's allowance, as Groq does.
    pub fn limit_tokens_per_minute(&self, tokens: usize) {
        self.stage.change(|stage| stage.rules.tokens_per_minute = Some(tokens));
    }

    /// A request with more pictures is refused.
    pub fn limit_pictures(&self, count: usize) {
        self.stage.change(|stage| stage.rules.picture_limit = Some(count));
    }

    /// Chat Completions then wants `reasoning_content` on every assistant message, as DeepSeek does.
    pub fn demand_reasoning(&self) {
        self.stage.change(|stage| stage.rules.demands_reasoning = true);
    }

    /// Every request so far, the refused ones too.
    pub fn requests(&self) -> Vec<Arc<Seen>> {
        self.stage.read(|stage| stage.requests.clone())
    }

    /// Those whose newest user message holds `cue`.
    pub fn requests_for(&self, cue: &str) -> Vec<Arc<Seen>> {
        self.stage.read(|stage| stage.cued(cue))
    }

    /// Why each refused request was refused.
    pub fn refusals(&self) -> Vec<String> {
        self.stage.read(|stage| stage.requests.iter().filter_map(|seen| seen.refusal.clone()).collect())
    }

    /// Empties the record, so that a long run does not grow.
    pub fn take_requests(&self) -> Vec<Arc<Seen>> {
        self.stage.change(|stage| std::mem::take(&mut stage.requests))
    }

    /// Waits for the first request with `cue`.
    pub async fn wait_for(&self, cue: &str) -> Arc<Seen> {
        self.wait_for_count(cue, 1).await.swap_remove(0)
    }

    /// Waits until there are at least `count` requests with `cue`. An empty cue matches all.
    pub async fn wait_for_count(&self, cue: &str, count: usize) -> Vec<Arc<Seen>> {
        let enough = |stage: &Stage| Some(stage.cued(cue)).filter(|found| found.len() >= count);
        self.stage.until(&format!("{count} model request(s) with {cue:?}"), enough).await
    }

    /// Waits for the first request that `wanted` accepts.
    pub async fn wait_until(&self, what: &str, wanted: impl Fn(&Seen) -> bool) -> Arc<Seen> {
        self.stage.until(what, |stage| stage.requests.iter().find(|seen| wanted(seen)).cloned()).await
    }
}

impl Stage {
    fn cued(&self, cue: &str) -> Vec<Arc<Seen>> {
        self.requests.iter().filter(|seen| seen.newest_user_text().contains(cue)).cloned().collect()
    }

    fn next_step(&mut self, said: &str) -> Step {
        self.scripts.retain(|_, steps| !steps.is_empty());
        let cued = self.scripts.iter_mut().filter_map(|(cue, steps)| Some(((said.rfind(cue)?, cue.len()), steps)));
        let step = cued.max_by_key(|(place, _)| *place).and_then(|(_, steps)| steps.pop_front());
        step.unwrap_or_else(|| self.otherwise.clone())
    }

    /// Records the request and picks its answer, with an id for each call in it.
    fn take(&mut self, mut seen: Seen) -> (Arc<Seen>, Step, Vec<String>) {
        let step = match self.rules.check(&seen) {
            Ok(()) if let Some(mind) = &mut self.mind => mind(&seen),
            Ok(()) => self.next_step(seen.newest_user_text()),
            Err(refusal) => {
                seen.refusal = Some(refusal.message.clone());
                refusal.step(seen.protocol)
            }
        };
        let ids: Vec<_> = (self.calls_made..).take(step.calls.len()).map(|number| format!("call_{number}")).collect();
        self.calls_made += ids.len();
        if !step.reasoning.is_empty() {
            self.rules.reasoned_calls.extend(ids.iter().cloned());
        }
        let seen = Arc::new(seen);
        self.requests.push(seen.clone());
        (seen, step, ids)
    }
}

async fn answer(stage: Watched<Stage>, seen: Seen) -> Response {
    let (seen, step, ids) = stage.change(|stage| stage.take(seen));
    if let Some(hold) = &step.hold {
        hold.wait().await;
    }
    if let Some(delay) = step.delay {
        tokio::time::sleep(delay).await;
    }
    let (status, content_type, mut runs) = match &step.verbatim {
        Some((status, body)) => (*status, "application/json", vec![(None, body.clone())]),
        None => (200, "text/event-stream", stream::Answer { seen: &seen, step: &step, ids: &ids }.runs()),
    };
    if step.ending == Ending::Stall {
        runs.push((Some(Hold::new()), String::new()));
    }
    let body = match runs.as_mut_slice() {
        [(None, whole)] => Body::from(std::mem::take(whole)),
        _ => Body::from_stream(futures::stream::iter(runs).then(|(hold, run)| async move {
            if let Some(hold) = hold {
                hold.wait().await;
            }
            Ok::<_, Infallible>(run)
        })),
    };
    let mut response = Response::builder().status(status).header("content-type", content_type).body(body).unwrap();
    let headers = step.headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
    response.headers_mut().extend(headers.collect::<HeaderMap>());
    response
}
