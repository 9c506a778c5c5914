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

use super::exchange::{Exchange, Fault, MAX_MESSAGE_BYTES, TOO_LARGE, complaint, quoted};

pub(super) const VERSION: &str = "mcp-protocol-version";
const SESSION: &str = "mcp-session-id";
const EVENTS: &str = "text/event-stream";
/// For a message that has no answer.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(15);
const DEFAULT_RETRY: Duration = Duration::from_secs(1);
const MIN_RETRY: Duration = Duration::from_millis(100);
pub(super) const RELISTEN: Duration = Duration::from_secs(10);

pub(super) struct Http {
    pub exchange: Arc<Exchange>,
    /// What the handshake agreed on.
    pub version: OnceLock<HeaderValue>,
    client: reqwest::Client,
    url: SecretString,
    headers: HeaderMap,
    session: OnceLock<HeaderValue>,
}

/// How to go on with a stream of events that has closed.
#[derive(Default)]
struct Place {
    last_event: Option<String>,
    retry: Option<Duration>,
}

impl Http {
    pub fn open(client: reqwest::Client, url: SecretString, headers: HeaderMap) -> Arc<Self> {
        let (exchange, queue) = Exchange::new();
        let http =
            Arc::new(Self { exchange, version: OnceLock::new(), client, url, headers, session: OnceLock::new() });
        tokio::spawn(http.clone().attend(queue));
        http
    }

    /// Sends cancellations and our answers, and at last ends the session.
    async fn attend(self: Arc<Self>, mut queue: mpsc::Receiver<Value>) {
        loop {
            tokio::select! {
                biased;
                Some(message) = queue.recv() => drop(self.tell(&message).await),
                _ = self.exchange.ended() => break,
            }
        }
        if self.session.get().is_some() {
            _ = self.request(Method::DELETE).timeout(REQUEST_TIMEOUT).send().await;
        }
    }

    pub async fn tell(&self, message: &Value) -> Result<(), Fault> {
        self.send(self.request(Method::POST).json(message).timeout(REQUEST_TIMEOUT)).await.map(drop)
    }

    /// Hands all that comes back to the exchange. The caller stops this once it has its answer.
    pub async fn ask(&self, message: &Value, headers: HeaderMap) -> Result<(), Fault> {
        let response = self.send(self.request(Method::POST).headers(headers).json(message)).await?;
        if let Some(session) = response.headers().get(SESSION).filter(|_| message["method"] == "initialize") {
            _ = self.session.set(session.clone());
        }
        if !is_stream(&response) {
            let is_json = self.exchange.receive(&body(response).await?);
            return if is_json {
                Ok(())
            } else {
                Err(Fault::Unanswered("its answer is not JSON; check its url".into()))
            };
        }
        let mut place = Place::default();
        self.follow(response, &mut place).await?;
        while place.last_event.is_some() && self.version.get().is_some() {
            sleep(place.retry.unwrap_or(DEFAULT_RETRY)).await;
            // The request has been taken by now, whatever becomes of the session.
            let rest = self.resume(&place).await.map_err(|fault| Fault::Unanswered(fault.to_string()))?;
            self.follow(rest, &mut place).await?;
        }
        Ok(())
    }

    /// Hears what the server says unasked, until it refuses.
    pub async fn listen(&self) {
        let mut place = Place::default();
        while let Ok(stream) = self.resume(&place).await
            && self.follow(stream, &mut place).await.is_ok()
        {
            sleep(place.retry.unwrap_or(RELISTEN).max(DEFAULT_RETRY)).await;
        }
    }

    async fn resume(&self, place: &Place) -> Result<Response, Fault> {
        let mut request = self.request(Method::GET);
        if let Some(id) = &place.last_event {
            request = request.header("last-event-id", id);
        }
        let response = request.send().await.map_err(|error| Fault::Unanswered(cause(error)))?;
        let is_open = response.status().is_success() && is_stream(&response);
        if is_open { Ok(response) } else { Err(Fault::Unanswered("its answer broke off".into())) }
    }

    /// A broken connection counts as a closed stream.
    async fn follow(&self, response: Response, place: &mut Place) -> Result<(), Fault> {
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
            place.last_event = event.id.or(place.last_event.take());
            place.retry = event.retry.map(|time| Duration::from_millis(time).max(MIN_RETRY)).or(place.retry);
            self.exchange.receive(event.data.unwrap_or_default().as_bytes());
        }
        if is_too_large() { Err(Fault::Unanswered(TOO_LARGE.into())) } else { Ok(()) }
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

    async fn send(&self, request: RequestBuilder) -> Result<Response, Fault> {
        let response = request.send().await.map_err(|error| match error.is_connect() {
            true => self.give_up(format!("it cannot be reached: {}", cause(error))),
            false => Fault::Unanswered(cause(error)),
        })?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        } else if let Some(location) = response.headers().get(LOCATION).and_then(|it| it.to_str().ok()) {
            let location = quoted(location.split('?').next().unwrap_or_default());
            return Err(Fault::Refused(format!("it redirects to {location}; if that is the server, make it the url")));
        }
        let body = serde_json::from_slice(&body(response).await.unwrap_or_default()).unwrap_or_default();
        let said = complaint(&body).map(|said| format!(": {said}")).unwrap_or_default();
        // The protocol says 404, but its reference server, and the many made from that, say 400.
        let is_forgotten = status == StatusCode::NOT_FOUND
            || (status == StatusCode::BAD_REQUEST && said.to_lowercase().contains("session"));
        Err(match status {
            _ if is_forgotten && self.session.get().is_some() => self.give_up("it has ended the session".into()),
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                Fault::Refused(format!("it answered {status}{said}; check its headers"))
            }
            _ if status.is_server_error() => Fault::Unanswered(format!("it answered {status}{said}")),
            _ => Fault::Refused(format!("it answered {status}{said}")),
        })
    }

    fn give_up(&self, why: String) -> Fault {
        self.exchange.end(&why);
        Fault::Unsent(why)
    }
}

fn is_stream(response: &Response) -> bool {
    response.headers().get(CONTENT_TYPE).is_some_and(|value| value.as_bytes().starts_with(EVENTS.as_bytes()))
}

async fn body(mut response: Response) -> Result<Vec<u8>, Fault> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| Fault::Unanswered(cause(error)))? {
        if body.len() + chunk.len() > MAX_MESSAGE_BYTES {
            return Err(Fault::Unanswered(TOO_LARGE.into()));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

/// Without the URL, which may hold a key.
fn cause(error: reqwest::Error) -> String {
    anyhow::Error::new(error.without_url()).root_cause().to_string()
}
