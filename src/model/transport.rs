//! Posts one request and feeds the response to a decoder. Its idle time, duration and size are all limited.

use std::{error::Error, fmt, io, pin::pin, time::Duration};

use futures::{FutureExt, Stream, StreamExt, TryStreamExt};
use pinchbot_common::certificate;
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
    failure::{Failure, FailureClass, RawFailure},
    meter::Attempt,
    watch::Watch,
};

/// Events wrap each token in some 200 bytes, so this is enough for the longest answers that models give.
const MAX_RESPONSE_BYTES: usize = 32 << 20;
const MAX_ERROR_BYTES: usize = 1 << 20;
/// A request may last this many idle timeouts in all, so that keep-alives cannot hold it open for ever.
const MAX_IDLE_TIMEOUTS: u32 = 6;
const DRAIN_TIMEOUT: Duration = Duration::from_secs(1);
const JSON: &str = "application/json";

/// A server's address, with the headers and the timeout for requests to it.
pub(super) struct Endpoint {
    pub http: reqwest::Client,
    pub url: Url,
    pub headers: HeaderMap,
    /// How long the server may send nothing.
    pub idle_timeout: Duration,
    pub secrets: Vec<SecretString>,
}

/// One model at an endpoint other than chat.
pub(super) struct Service {
    /// The name in the form `provider/model`.
    pub name: String,
    pub model: String,
    pub endpoint: Endpoint,
    /// It has an address of its own, in place of its provider's.
    pub is_elsewhere: bool,
}

impl Service {
    pub fn failure(&self, error: RawFailure) -> Failure {
        self.endpoint.failure(&self.name, error)
    }
}

impl fmt::Debug for Service {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(formatter)
    }
}

impl Endpoint {
    pub async fn post(
        &self,
        body: String,
        mut attempt: Attempt<'_>,
        watch: &mut Watch<'_>,
    ) -> Result<Draft, RawFailure> {
        with_timeout(self.idle_timeout * MAX_IDLE_TIMEOUTS, self.exchange(body, &mut attempt, watch)).await?;
        Ok(attempt.finish())
    }

    pub async fn post_for_json(&self, body: String, time_limit: Duration) -> Result<Value, RawFailure> {
        with_timeout(time_limit, async { self.json(self.send(self.with_json(body)).await?).await }).await
    }

    /// Gets JSON from another address on the same server.
    pub async fn get_json(&self, url: Url, time_limit: Duration) -> Result<Value, RawFailure> {
        let request = self.http.get(url).headers(self.headers.clone());
        with_timeout(time_limit, async { self.json(self.send(request).await?).await }).await
    }

    pub async fn post_form(&self, form: Form, time_limit: Duration) -> Result<Value, RawFailure> {
        let request = self.with_form(self.url.clone(), form);
        with_timeout(time_limit, async { self.json(self.send(request).await?).await }).await
    }

    pub async fn post_for_bytes(
        &self,
        body: String,
        limit: usize,
        time_limit: Duration,
    ) -> Result<Vec<u8>, RawFailure> {
        with_timeout(time_limit, async {
            let response = self.send(self.with_json(body)).await?;
            if has_type(&response, JSON) {
                self.json(response).await?;
                return Err(RawFailure::new(FailureClass::Other, "JSON came back, not a file"));
            }
            self.bytes(response, limit).await
        })
        .await
    }

    pub fn failure(&self, model: &str, error: RawFailure) -> Failure {
        error.into_failure(model, self.secrets.iter().map(|key| key.expose_secret().trim()))
    }

    /// `url` is an address on the same server.
    pub fn with_form(&self, url: Url, form: Form) -> RequestBuilder {
        // A content type among the owner's headers is meant for JSON, and would hide the form's boundary.
        let mut headers = self.headers.clone();
        headers.remove(CONTENT_TYPE);
        self.http.post(url).multipart(form).headers(headers)
    }

    pub fn with_json(&self, body: String) -> RequestBuilder {
        self.http.post(self.url.clone()).header(CONTENT_TYPE, JSON).headers(self.headers.clone()).body(body)
    }

    pub async fn send(&self, request: RequestBuilder) -> Result<reqwest::Response, RawFailure> {
        let response = with_idle_timeout(self.idle_timeout, request.send())
            .await
            .map_err(|error| self.connection_error(&error))?;
        if !response.status().is_success() {
            let status = response.status();
            let headers = response.headers().clone();
            let body = whole(chunks(response, self.idle_timeout, MAX_ERROR_BYTES)).await.unwrap_or_default();
            return Err(RawFailure::from_response(status.as_u16(), &headers, &String::from_utf8_lossy(&body)));
        }
        if has_type(&response, "text/html") {
            return Err(RawFailure::new(FailureClass::Other, "a web page came back; check the provider's baseUrl"));
        }
        Ok(response)
    }

    pub async fn json(&self, response: reqwest::Response) -> Result<Value, RawFailure> {
        parse(&self.bytes(response, MAX_RESPONSE_BYTES).await?)
    }

    async fn bytes(&self, response: reqwest::Response, limit: usize) -> Result<Vec<u8>, RawFailure> {
        whole(chunks(response, self.idle_timeout, limit)).await.map_err(|error| self.connection_error(&error))
    }

    async fn exchange(&self, body: String, attempt: &mut Attempt<'_>, watch: &mut Watch<'_>) -> Result<(), RawFailure> {
        let response = self.send(self.with_json(body)).await.inspect_err(|error| {
            if !error.is_timeout {
                attempt.mark_free();
            }
        })?;
        if has_type(&response, JSON) {
            let body = self.bytes(response, MAX_RESPONSE_BYTES).await?;
            parse(&body).and_then(|answer| attempt.decoder.whole(answer)).inspect_err(|_| attempt.fail())?;
            watch.follow(&*attempt.decoder);
            return Ok(());
        }
        let body = chunks(response, self.idle_timeout, MAX_RESPONSE_BYTES);
        let mut events = Box::pin(SseByteStream::new(body.map_ok(io::Cursor::new)));
        let mut answered = false;
        while let Some(event) = events.next().await {
            let progress = match event.map_err(|error| self.connection_error(&error))?.data.as_deref().map(str::trim) {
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
                    tokio::spawn(timeout(DRAIN_TIMEOUT, events.count()));
                }
                break;
            }
        }
        if answered {
            Ok(())
        } else {
            Err(RawFailure::new(FailureClass::Unavailable, "the stream ended before the answer did"))
        }
    }

    /// Describes a connection error. It names the server but not the URL, whose query may hold a key.
    fn connection_error(&self, error: &(dyn Error + 'static)) -> RawFailure {
        let cause = anyhow::Chain::new(error).last().unwrap_or(error);
        let kind = cause.downcast_ref::<io::Error>().map(io::Error::kind);
        let class = if kind == Some(io::ErrorKind::FileTooLarge) {
            FailureClass::OutputLimit
        } else if certificate::is_untrusted(&cause.to_string()) {
            FailureClass::Untrusted
        } else {
            FailureClass::Unavailable
        };
        let mut error = RawFailure::new(class, format!("{}: {cause}", self.url.origin().ascii_serialization()));
        error.is_timeout = kind == Some(io::ErrorKind::TimedOut);
        error
    }
}

fn has_type(response: &reqwest::Response, media_type: &str) -> bool {
    response.headers().get(CONTENT_TYPE).is_some_and(|value| value.as_bytes().starts_with(media_type.as_bytes()))
}

pub(super) async fn with_timeout<T>(
    time_limit: Duration,
    work: impl Future<Output = Result<T, RawFailure>>,
) -> Result<T, RawFailure> {
    timeout(time_limit, work)
        .await
        .map_err(|_| RawFailure::new(FailureClass::Unavailable, "the answer did not end in time"))?
}

async fn with_idle_timeout<T>(idle_timeout: Duration, work: impl Future<Output = reqwest::Result<T>>) -> io::Result<T> {
    match timeout(idle_timeout, work).await {
        Ok(result) => result.map_err(|error| io::Error::other(error.without_url())),
        Err(_) => Err(io::Error::new(io::ErrorKind::TimedOut, format!("silent for {idle_timeout:?}"))),
    }
}

fn chunks(
    response: reqwest::Response,
    idle_timeout: Duration,
    limit: usize,
) -> impl Stream<Item = io::Result<impl AsRef<[u8]> + Send>> + Send {
    futures::stream::try_unfold((response, limit), move |(mut response, bytes_left)| async move {
        let Some(chunk) = with_idle_timeout(idle_timeout, response.chunk()).await? else { return Ok(None) };
        let too_large = || io::Error::new(io::ErrorKind::FileTooLarge, "the response is too large");
        let bytes_left = bytes_left.checked_sub(chunk.len()).ok_or_else(too_large)?;
        Ok(Some((chunk, (response, bytes_left))))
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
fn parse(json: &[u8]) -> Result<Value, RawFailure> {
    let unreadable = |error| RawFailure::new(FailureClass::Unavailable, format!("the response is not JSON: {error}"));
    let value: Value = serde_json::from_slice(json).map_err(unreadable)?;
    let failed =
        !value.get(0).unwrap_or(&value)["error"].is_null() || value["type"] == "error" || value["object"] == "error";
    if failed { Err(RawFailure::from_event(&value)) } else { Ok(value) }
}
