//! Posts one request and feeds the response to a decoder. Its silence, duration and size are all bounded.

use std::{error::Error, fmt, io, pin::pin, time::Duration};

use futures::{FutureExt, Stream, StreamExt, TryStreamExt};
use reqwest::{
    RequestBuilder,
    header::{CONTENT_TYPE, HeaderMap},
    multipart::Form,
};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use sse_stream::SseByteStream;
use tokio::time::timeout;
use url::Url;

use crate::{
    decoder::Progress,
    draft::Draft,
    failure::{Class, Failure, Fault},
    meter::Attempt,
    watch::Watch,
};

/// Events wrap each token in some 200 bytes, so this is room for the longest answers that models give.
const RESPONSE_BYTES: usize = 32 << 20;
const ERROR_BYTES: usize = 1 << 20;
/// Keep-alives must not hold a request open for ever: it may last this many times its allowed silence.
const SILENCES: u32 = 6;
const LINGER: Duration = Duration::from_secs(1);
const JSON: &str = "application/json";

pub(super) struct Endpoint {
    pub http: reqwest::Client,
    pub url: Url,
    pub headers: HeaderMap,
    /// How long the server may send nothing.
    pub silence: Duration,
    pub secrets: Vec<SecretString>,
}

/// One model at an endpoint other than chat.
pub(super) struct Service {
    /// `provider/model`.
    pub name: String,
    pub model: String,
    pub endpoint: Endpoint,
}

impl Service {
    pub fn failure(&self, fault: Fault) -> Failure {
        self.endpoint.failure(&self.name, fault)
    }
}

impl fmt::Debug for Service {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(formatter)
    }
}

impl Endpoint {
    pub async fn post(&self, body: String, mut attempt: Attempt<'_>, watch: &mut Watch<'_>) -> Result<Draft, Fault> {
        within(self.silence * SILENCES, self.exchange(body, &mut attempt, watch)).await?;
        Ok(attempt.finish())
    }

    pub async fn post_for_json(&self, body: String, deadline: Duration) -> Result<Value, Fault> {
        within(deadline, async { self.json(self.send(self.with_json(body)).await?).await }).await
    }

    /// From another address on the same server.
    pub async fn get_json(&self, url: Url, deadline: Duration) -> Result<Value, Fault> {
        let request = self.http.get(url).headers(self.headers.clone());
        within(deadline, async { self.json(self.send(request).await?).await }).await
    }

    pub async fn post_form(&self, form: Form, deadline: Duration) -> Result<Value, Fault> {
        let request = self.http.post(self.url.clone()).multipart(form);
        // A type among the owner's headers is meant for JSON, and would hide the form's boundary.
        let mut headers = self.headers.clone();
        headers.remove(CONTENT_TYPE);
        within(deadline, async { self.json(self.send(request.headers(headers)).await?).await }).await
    }

    pub async fn post_for_bytes(&self, body: String, limit: usize, deadline: Duration) -> Result<Vec<u8>, Fault> {
        within(deadline, async {
            let response = self.send(self.with_json(body)).await?;
            if has_type(&response, JSON) {
                self.json(response).await?;
                return Err(Fault::new(Class::Other, "JSON came back, not a file"));
            }
            self.bytes(response, limit).await
        })
        .await
    }

    pub fn failure(&self, model: &str, fault: Fault) -> Failure {
        fault.into_failure(model, self.secrets.iter().map(|key| key.expose_secret().trim()))
    }

    fn with_json(&self, body: String) -> RequestBuilder {
        self.http.post(self.url.clone()).header(CONTENT_TYPE, JSON).headers(self.headers.clone()).body(body)
    }

    async fn send(&self, request: RequestBuilder) -> Result<reqwest::Response, Fault> {
        let response = patiently(self.silence, request.send()).await.map_err(|error| self.broken(&error))?;
        if !response.status().is_success() {
            let status = response.status();
            let headers = response.headers().clone();
            let body = whole(chunks(response, self.silence, ERROR_BYTES)).await.unwrap_or_default();
            return Err(Fault::from_response(status.as_u16(), &headers, &String::from_utf8_lossy(&body)));
        }
        if has_type(&response, "text/html") {
            return Err(Fault::new(Class::Other, "a web page came back; check the provider's baseUrl"));
        }
        Ok(response)
    }

    async fn json(&self, response: reqwest::Response) -> Result<Value, Fault> {
        parse(&self.bytes(response, RESPONSE_BYTES).await?)
    }

    async fn bytes(&self, response: reqwest::Response, limit: usize) -> Result<Vec<u8>, Fault> {
        whole(chunks(response, self.silence, limit)).await.map_err(|error| self.broken(&error))
    }

    async fn exchange(&self, body: String, attempt: &mut Attempt<'_>, watch: &mut Watch<'_>) -> Result<(), Fault> {
        let response = self.send(self.with_json(body)).await.inspect_err(|fault| {
            if !fault.is_timeout {
                attempt.waive();
            }
        })?;
        if has_type(&response, JSON) {
            let body = self.bytes(response, RESPONSE_BYTES).await?;
            parse(&body).and_then(|answer| attempt.decoder.whole(answer)).inspect_err(|_| attempt.fail())?;
            watch.follow(&*attempt.decoder);
            return Ok(());
        }
        let body = chunks(response, self.silence, RESPONSE_BYTES);
        let mut events = Box::pin(SseByteStream::new(body.map_ok(io::Cursor::new)));
        let mut answered = false;
        while let Some(event) = events.next().await {
            let progress = match event.map_err(|error| self.broken(&error))?.data.as_deref().map(str::trim) {
                None | Some("") => continue,
                Some("[DONE]") => attempt.decoder.done(),
                Some(data) => {
                    let read = parse(data.as_bytes()).and_then(|event| attempt.decoder.event(event));
                    read.inspect_err(|_| attempt.fail())?
                }
            };
            watch.follow(&*attempt.decoder);
            answered |= progress != Progress::Partial;
            if progress == Progress::Over {
                // Only a response that is read to its end leaves its connection for the next request.
                if events.next().now_or_never().is_none() {
                    tokio::spawn(timeout(LINGER, events.count()));
                }
                break;
            }
        }
        if answered { Ok(()) } else { Err(Fault::new(Class::Unavailable, "the stream ended before the answer did")) }
    }

    /// Names the server but not the URL, whose query may hold a key.
    fn broken(&self, error: &(dyn Error + 'static)) -> Fault {
        let cause = anyhow::Chain::new(error).last().unwrap_or(error);
        let kind = cause.downcast_ref::<io::Error>().map(io::Error::kind);
        let class = if kind == Some(io::ErrorKind::FileTooLarge) { Class::OutputLimit } else { Class::Unavailable };
        let mut fault = Fault::new(class, format!("{}: {cause}", self.url.origin().ascii_serialization()));
        fault.is_timeout = kind == Some(io::ErrorKind::TimedOut);
        fault
    }
}

fn has_type(response: &reqwest::Response, media_type: &str) -> bool {
    response.headers().get(CONTENT_TYPE).is_some_and(|value| value.as_bytes().starts_with(media_type.as_bytes()))
}

async fn within<T>(deadline: Duration, work: impl Future<Output = Result<T, Fault>>) -> Result<T, Fault> {
    timeout(deadline, work).await.map_err(|_| Fault::new(Class::Unavailable, "the answer did not end in time"))?
}

async fn patiently<T>(silence: Duration, work: impl Future<Output = reqwest::Result<T>>) -> io::Result<T> {
    match timeout(silence, work).await {
        Ok(result) => result.map_err(|error| io::Error::other(error.without_url())),
        Err(_) => Err(io::Error::new(io::ErrorKind::TimedOut, format!("silent for {silence:?}"))),
    }
}

fn chunks(
    response: reqwest::Response,
    silence: Duration,
    limit: usize,
) -> impl Stream<Item = io::Result<impl AsRef<[u8]> + Send>> + Send {
    futures::stream::try_unfold((response, limit), move |(mut response, room)| async move {
        let Some(chunk) = patiently(silence, response.chunk()).await? else { return Ok(None) };
        let too_large = || io::Error::new(io::ErrorKind::FileTooLarge, "the response is too large");
        let room = room.checked_sub(chunk.len()).ok_or_else(too_large)?;
        Ok(Some((chunk, (response, room))))
    })
}

async fn whole(chunks: impl Stream<Item = io::Result<impl AsRef<[u8]>>>) -> io::Result<Vec<u8>> {
    let mut chunks = pin!(chunks);
    let mut all = Vec::new();
    while let Some(chunk) = chunks.try_next().await? {
        all.extend_from_slice(chunk.as_ref());
    }
    Ok(all)
}

/// Every protocol can report an error after status 200.
fn parse(json: &[u8]) -> Result<Value, Fault> {
    let unreadable = |error| Fault::new(Class::Unavailable, format!("the response is not JSON: {error}"));
    let value: Value = serde_json::from_slice(json).map_err(unreadable)?;
    let failed =
        !value.get(0).unwrap_or(&value)["error"].is_null() || value["type"] == "error" || value["object"] == "error";
    if failed { Err(Fault::from_event(&value)) } else { Ok(value) }
}
