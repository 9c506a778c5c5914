//! The wire: the token, injected faults, long polling and the shape of an answer.

use std::{
    io,
    time::{Duration, Instant},
};

use axum::{
    Router,
    body::{Body, Bytes},
    extract::{self, DefaultBodyLimit, Path},
    http::{StatusCode, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use serde_json::{Value, json};

use super::{
    DOWNLOAD, SECOND_TOKEN, TOKEN, files, methods,
    state::{Call, Fault, State, Upload},
};
use crate::{
    Watched,
    body::{Content, Field},
};

const MAX_POLL_SECONDS: u64 = 50;
const MAX_BATCH_SIZE: u64 = 100;
const WEBHOOK_ACTIVE: &str =
    "Conflict: can't use getUpdates method while webhook is active; use deleteWebhook to delete the webhook first";
const SECOND_POLLER: &str =
    "Conflict: terminated by other getUpdates request; make sure that only one bot instance is running";

pub(super) struct Refusal {
    code: u16,
    description: String,
    parameters: Option<Value>,
}

impl Refusal {
    pub fn new(code: u16, description: impl Into<String>) -> Self {
        Self { code, description: description.into(), parameters: None }
    }

    pub fn bad_request(why: &str) -> Self {
        Self::new(400, format!("Bad Request: {why}"))
    }

    pub fn with(self, parameters: Value) -> Self {
        Self { parameters: Some(parameters), ..self }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let mut body = json!({"ok": false, "error_code": self.code, "description": self.description});
        if let Some(parameters) = self.parameters {
            body["parameters"] = parameters;
        }
        (StatusCode::from_u16(self.code).unwrap(), axum::Json(body)).into_response()
    }
}

pub(super) fn router(state: Watched<State>) -> Router {
    Router::new()
        .route("/{bot}/{method}", post(serve))
        .route("/file/{bot}/{*path}", get(download))
        .layer(DefaultBodyLimit::disable())
        .with_state(state)
}

/// In a form, a number or an object is written as JSON.
fn read(method: String, content: Content) -> Call {
    let mut call = Call { method, params: Value::Null, file: None, at: Instant::now() };
    match content {
        Content::Json(params) => call.params = params,
        Content::Form(fields) => {
            for Field { name: key, file_name, bytes, .. } in fields {
                if let Some(name) = file_name {
                    call.file = Some(Upload { kind: key, name, bytes });
                } else {
                    let text = String::from_utf8_lossy(&bytes);
                    call.params[key] = serde_json::from_str(&text).unwrap_or_else(|_| text.into());
                }
            }
        }
    }
    call
}

async fn download(
    extract::State(state): extract::State<Watched<State>>,
    Path((bot, path)): Path<(String, String)>,
) -> Response {
    let call = Call { method: DOWNLOAD.into(), params: json!({"file_path": path}), file: None, at: Instant::now() };
    let file = state.read(|state| files::at(state, &path)).filter(|_| bot.strip_prefix("bot") == Some(TOKEN));
    unless_faulty(&state, &call, async { file.ok_or_else(|| Refusal::new(404, "Not Found")).into_response() }).await
}

async fn serve(
    extract::State(state): extract::State<Watched<State>>,
    Path((bot, method)): Path<(String, String)>,
    content: Content,
) -> Response {
    let call = read(method, content);
    unless_faulty(&state, &call, answer(&state, &bot, &call)).await
}

async fn unless_faulty(state: &Watched<State>, call: &Call, answer: impl Future<Output = Response>) -> Response {
    let fault = state.change(|state| {
        state.calls.push(call.clone());
        state.take_fault(call)
    });
    match fault {
        None => answer.await,
        Some(Fault::Refuse(code, description)) => Refusal::new(code, description).into_response(),
        Some(Fault::RateLimit(seconds)) => Refusal::new(429, format!("Too Many Requests: retry after {seconds}"))
            .with(json!({"retry_after": seconds}))
            .into_response(),
        Some(Fault::Hang) => std::future::pending().await,
        Some(Fault::LoseResponse) => {
            state.change(|state| state.lost_responses.insert(call.at));
            answer.await;
            let broken = futures::stream::iter([Err::<Bytes, _>(io::Error::from(io::ErrorKind::ConnectionReset))]);
            Body::from_stream(broken).into_response()
        }
    }
}

async fn answer(state: &Watched<State>, bot: &str, call: &Call) -> Response {
    let result = if !matches!(bot.strip_prefix("bot"), Some(TOKEN | SECOND_TOKEN)) {
        Err(if bot.contains(':') { Refusal::new(401, "Unauthorized") } else { Refusal::new(404, "Not Found") })
    } else if call.is("getUpdates") {
        poll(state, &call.params).await
    } else {
        state.change(|state| methods::carry_out(state, call)).map(|result| result.to_string())
    };
    match result {
        Ok(json) => ([(CONTENT_TYPE, "application/json")], format!(r#"{{"ok":true,"result":{json}}}"#)).into_response(),
        Err(refusal) => {
            state.change(|state| state.refusals.push(format!("{}: {}", call.method, refusal.description)));
            refusal.into_response()
        }
    }
}

async fn poll(state: &Watched<State>, params: &Value) -> Result<String, Refusal> {
    let timeout = Duration::from_secs(params["timeout"].as_u64().unwrap_or(0).min(MAX_POLL_SECONDS));
    let limit = params["limit"].as_u64().unwrap_or(MAX_BATCH_SIZE).clamp(1, MAX_BATCH_SIZE) as usize;
    let this_poll = state.change(|state| {
        if !state.has_webhook() {
            state.note_allowed_updates(params);
            confirm(state, params["offset"].as_i64().unwrap_or(0));
        }
        state.polls += 1;
        state.polls
    });
    let outcome = state.within(timeout, |state| {
        if state.has_webhook() || state.polls != this_poll {
            return Some(Err(Refusal::new(409, if state.has_webhook() { WEBHOOK_ACTIVE } else { SECOND_POLLER })));
        }
        let batch: Vec<_> = state.pending.iter().take(limit).map(|(_, json)| json.as_str()).collect();
        (!batch.is_empty()).then(|| Ok(format!("[{}]", batch.join(","))))
    });
    outcome.await.unwrap_or_else(|| Ok("[]".into()))
}

fn confirm(state: &mut State, offset: i64) {
    let forgotten = match offset {
        ..0 => state.pending.len().saturating_sub(offset.unsigned_abs() as usize),
        _ => state.pending.iter().take_while(|(id, _)| *id < offset).count(),
    };
    if let Some((last, _)) = state.pending.drain(..forgotten).next_back() {
        state.confirmed = last + 1;
    }
}
