//! A server behind a URL: each message is a POST, and its answer is JSON or a stream of events.

use std::{
    io,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use futures::StreamExt;
use reqwest::{
    Method, RequestBuilder, Response, StatusCode,
    header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderValue, LOCATION},
};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use sse_stream::SseByteStream;
use tokio::{sync::mpsc, time::sleep};

use super::exchange::{Exchange, MAX_MESSAGE_BYTES, RequestError, TOO_LARGE, error_message, quoted};

pub(super) const VERSION: &str = "mcp-protocol-version";
const SESSION: &str = "mcp-session-id";
const EVENTS: &str = "text/event-stream";
/// The timeout for a message that gets no response.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(15);
const DEFAULT_RETRY: Duration = Duration::from_secs(1);
const MIN_RETRY: Duration = Duration::from_millis(100);
pub(super) const RECONNECT_DELAY: Duration = Duration::from_secs(10);

/// The transport to a server behind a URL.
pub(super) struct Http {
    pub exchange: Arc<Exchange>,
    /// The protocol version that the handshake agreed on.
    pub version: OnceLock<HeaderValue>,
    client: reqwest::Client,
    url: SecretString,
    headers: HeaderMap,
    session: OnceLock<HeaderValue>,
}

/// What is needed to resume a stream of events that has closed.
#[derive(Default)]
struct StreamPosition {
    last_event: Option<String>,
    retry: Option<Duration>,
}

impl Http {
    pub fn open(client: reqwest::Client, url: SecretString, headers: HeaderMap) -> Arc<Self> {
        let (exchange, queue) = Exchange::new();
        let http =
            Arc::new(Self { exchange, version: OnceLock::new(), client, url, headers, session: OnceLock::new() });
        tokio::spawn(http.clone().send_queued(queue));
        http
    }

    /// Sends cancellations and answers to the server's requests, and ends the session when the exchange is over.
    async fn send_queued(self: Arc<Self>, mut queue: mpsc::Receiver<Value>) {
        loop {
            tokio::select! {
                biased;
                Some(message) = queue.recv() => drop(self.notify(&message).await),
                _ = self.exchange.ended() => break,
            }
        }
        if self.session.get().is_some() {
            _ = self.request(Method::DELETE).timeout(REQUEST_TIMEOUT).send().await;
        }
    }

    pub async fn notify(&self, message: &Value) -> Result<(), RequestError> {
        self.send(self.request(Method::POST).json(message).timeout(REQUEST_TIMEOUT)).await.map(drop)
    }

    /// Sends a request, and passes all that comes back to the exchange. The caller drops this once it has its response.
    pub async fn ask(&self, message: &Value, headers: HeaderMap) -> Result<(), RequestError> {
        let response = self.send(self.request(Method::POST).headers(headers).json(message)).await?;
        if let Some(session) = response.headers().get(SESSION).filter(|_| message["method"] == "initialize") {
            _ = self.session.set(session.clone());
        }
        if !is_stream(&response) {
            let is_json = self.exchange.receive(&body(response).await?);
            return if is_json {
                Ok(())
            } else {
                Err(RequestError::Unanswered("its answer is not JSON; check its url".into()))
            };
        }
        let mut position = StreamPosition::default();
        self.follow(response, &mut position).await?;
        while position.last_event.is_some() && self.version.get().is_some() {
            sleep(position.retry.unwrap_or(DEFAULT_RETRY)).await;
            // The server has the request by now, so a failure here does not make it safe to repeat.
            let rest = self.resume(&position).await.map_err(|error| RequestError::Unanswered(error.to_string()))?;
            self.follow(rest, &mut position).await?;
        }
        Ok(())
    }

    /// Receives the server's notifications until it refuses the stream.
    pub async fn listen(&self) {
        let mut position = StreamPosition::default();
        while let Ok(stream) = self.resume(&position).await
            && self.follow(stream, &mut position).await.is_ok()
        {
            sleep(position.retry.unwrap_or(RECONNECT_DELAY).max(DEFAULT_RETRY)).await;
        }
    }

    async fn resume(&self, position: &StreamPosition) -> Result<Response, RequestError> {
        let mut request = self.request(Method::GET);
        if let Some(id) = &position.last_event {
            request = request.header("last-event-id", id);
        }
        let response = request.send().await.map_err(|error| RequestError::Unanswered(cause(error)))?;
        let is_open = response.status().is_success() && is_stream(&response);
        if is_open { Ok(response) } else { Err(RequestError::Unanswered("its answer broke off".into())) }
    }

    /// A broken connection counts as a closed stream.
    async fn follow(&self, response: Response, position: &mut StreamPosition) -> Result<(), RequestError> {
        let unparsed = AtomicUsize::new(0);
        let is_too_large = || unparsed.load(Ordering::Relaxed) > MAX_MESSAGE_BYTES;
        let chunks = response.bytes_stream().map(|chunk| {
            let chunk = chunk.map_err(io::Error::other)?;
            unparsed.fetch_add(chunk.len(), Ordering::Relaxed);
            if is_too_large() { Err(io::Error::other(TOO_LARGE)) } else { Ok(chunk) }
        });
        let mut events = Box::pin(SseByteStream::new(chunks));
        while let Some(Ok(event)) = events.next().await {
            unparsed.store(0, Ordering::Relaxed);
            position.last_event = event.id.or(position.last_event.take());
            position.retry = event.retry.map(|time| Duration::from_millis(time).max(MIN_RETRY)).or(position.retry);
            self.exchange.receive(event.data.unwrap_or_default().as_bytes());
        }
        if is_too_large() { Err(RequestError::Unanswered(TOO_LARGE.into())) } else { Ok(()) }
    }

    fn request(&self, method: Method) -> RequestBuilder {
        let mut headers = self.headers.clone();
        headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        for (name, value) in [(SESSION, &self.session), (VERSION, &self.version)] {
            if let Some(value) = value.get() {
                headers.insert(name, value.clone());
            }
        }
        self.client.request(method, self.url.expose_secret()).headers(headers)
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response, RequestError> {
        let response = request.send().await.map_err(|error| {
            if error.is_connect() {
                self.end_unsent(format!("it cannot be reached: {}", cause(error)))
            } else {
                RequestError::Unanswered(cause(error))
            }
        })?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        if let Some(location) = response.headers().get(LOCATION).and_then(|it| it.to_str().ok()) {
            let location = quoted(location.split('?').next().unwrap_or_default());
            return Err(RequestError::Refused(format!(
                "it redirects to {location}; if that is the server, make it the url"
            )));
        }
        let body = serde_json::from_slice(&body(response).await.unwrap_or_default()).unwrap_or_default();
        let said = error_message(&body).map(|said| format!(": {said}")).unwrap_or_default();
        // The protocol says 404, but its reference server, and the many made from that, say 400.
        let is_forgotten = status == StatusCode::NOT_FOUND
            || (status == StatusCode::BAD_REQUEST && said.to_lowercase().contains("session"));
        if is_forgotten && self.session.get().is_some() {
            return Err(self.end_unsent("it has ended the session".into()));
        }
        let answered = format!("it answered {status}{said}");
        if status.is_server_error() {
            return Err(RequestError::Unanswered(answered));
        }
        if matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
            return Err(RequestError::Refused(format!("{answered}; check its headers")));
        }
        Err(RequestError::Refused(answered))
    }

    fn end_unsent(&self, why: String) -> RequestError {
        self.exchange.end(&why);
        RequestError::Unsent(why)
    }
}

fn is_stream(response: &Response) -> bool {
    response.headers().get(CONTENT_TYPE).is_some_and(|value| value.as_bytes().starts_with(EVENTS.as_bytes()))
}

async fn body(mut response: Response) -> Result<Vec<u8>, RequestError> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| RequestError::Unanswered(cause(error)))? {
        if body.len() + chunk.len() > MAX_MESSAGE_BYTES {
            return Err(RequestError::Unanswered(TOO_LARGE.into()));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

/// Returns the root cause without the URL, which may hold a key.
fn cause(error: reqwest::Error) -> String {
    anyhow::Error::new(error.without_url()).root_cause().to_string()
}
