//! A server behind a URL. rmcp keeps the session, and makes its requests through the bot's own HTTP client, which has
//! the owner's proxy and certificates.

use std::{
    collections::HashMap,
    io,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use futures::StreamExt;
use reqwest::{
    Method, RequestBuilder, Response, StatusCode,
    header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, LOCATION},
};
use rmcp::{
    model::{ClientJsonRpcMessage, JsonRpcMessage},
    transport::{
        StreamableHttpClientTransport,
        common::{
            client_side_sse::{BoxedSseResponse, ExponentialBackoff},
            http_header::{EVENT_STREAM_MIME_TYPE, HEADER_LAST_EVENT_ID, HEADER_SESSION_ID},
        },
        streamable_http_client::{
            SseError, StreamableHttpClient, StreamableHttpClientTransportConfig, StreamableHttpError,
            StreamableHttpPostResponse,
        },
    },
};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use sse_stream::SseByteStream;

use super::{
    body,
    config::Endpoint,
    error::{MAX_MESSAGE_BYTES, RequestError, TOO_LARGE, cause, quoted},
    oauth::SignIn,
    signals::Signals,
};

const MAX_RECONNECTS: usize = 5;
/// A server says how soon a stream is to be opened again, and must not make that a busy loop.
const MIN_RETRY_MILLISECONDS: u64 = 100;

type Headers = HashMap<HeaderName, HeaderValue>;
type Outcome<T> = Result<T, StreamableHttpError<RequestError>>;

/// The requests of one connection.
#[derive(Clone)]
pub(super) struct Http {
    client: reqwest::Client,
    endpoint: Arc<Endpoint>,
    sign_in: Option<Arc<SignIn>>,
    signals: Arc<Signals>,
}

pub(super) fn transport(
    client: &reqwest::Client,
    endpoint: &Endpoint,
    sign_in: Option<Arc<SignIn>>,
    signals: Arc<Signals>,
) -> StreamableHttpClientTransport<Http> {
    let mut backoff = ExponentialBackoff::default();
    backoff.max_times = Some(MAX_RECONNECTS);
    // rmcp is not given the URL, which may hold a key.
    let mut config = StreamableHttpClientTransportConfig::default();
    config.retry_config = Arc::new(backoff);
    let http = Http { client: client.clone(), endpoint: Arc::new(endpoint.clone()), sign_in, signals };
    StreamableHttpClientTransport::with_client(http, config)
}

impl StreamableHttpClient for Http {
    type Error = RequestError;

    async fn post_message(
        &self,
        _: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _: Option<String>,
        headers: Headers,
    ) -> Outcome<StreamableHttpPostResponse> {
        let outcome = self.post(&message, session.as_deref(), &headers).await;
        // The server's next run begins a new session, and reads the list of tools again.
        if let Err(RequestError::Unsent(why) | RequestError::SignedOut(why)) = &outcome {
            self.signals.end(why);
        }
        outcome.map_err(StreamableHttpError::Client)
    }

    async fn get_stream(
        &self,
        _: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        _: Option<String>,
        mut headers: Headers,
    ) -> Outcome<BoxedSseResponse> {
        // This is the error after which rmcp does not try again.
        let refused = Err(StreamableHttpError::ServerDoesNotSupportSse);
        if self.signals.ending().is_some() {
            return refused;
        }
        headers.extend(last_event.and_then(|id| HeaderName::try_from(HEADER_LAST_EVENT_ID).ok().zip(id.parse().ok())));
        let response =
            self.send(Method::GET, session.as_deref(), &headers).await.map_err(StreamableHttpError::Client)?;
        if response.status().is_success() && is_stream(&response) { Ok(self.events(response)) } else { refused }
    }

    async fn delete_session(&self, _: Arc<str>, session: Arc<str>, _: Option<String>, headers: Headers) -> Outcome<()> {
        self.send(Method::DELETE, Some(&session), &headers).await.map(drop).map_err(StreamableHttpError::Client)
    }
}

impl Http {
    async fn post(
        &self,
        message: &ClientJsonRpcMessage,
        session: Option<&str>,
        headers: &Headers,
    ) -> Result<StreamableHttpPostResponse, RequestError> {
        let post =
            |token: Option<&SecretString>| execute(self.request(Method::POST, session, headers, token).json(message));
        let token = self.token().await?;
        let mut response = post(token.as_ref()).await?;
        // A token can be revoked before its time. The server has not acted on a request that it answers so.
        if let (StatusCode::UNAUTHORIZED, Some(sign_in), Some(token)) = (response.status(), &self.sign_in, token) {
            response = post(Some(&sign_in.renew(token).await?)).await?;
        }
        if !response.status().is_success() {
            return Err(self.failure(response, session.is_some()).await);
        }
        if response.status() == StatusCode::ACCEPTED || !matches!(message, JsonRpcMessage::Request(_)) {
            return Ok(StreamableHttpPostResponse::Accepted);
        }
        let session = header(&response, HEADER_SESSION_ID).map(str::to_owned);
        if is_stream(&response) {
            return Ok(StreamableHttpPostResponse::Sse(self.events(response), session));
        }
        let not_mcp = |_| RequestError::Unanswered("its answer is not JSON-RPC; check its url".into());
        let answer = serde_json::from_slice(&body::read(response).await?).map_err(not_mcp)?;
        Ok(StreamableHttpPostResponse::Json(answer, session))
    }

    async fn send(&self, method: Method, session: Option<&str>, headers: &Headers) -> Result<Response, RequestError> {
        let token = self.token().await?;
        execute(self.request(method, session, headers, token.as_ref())).await
    }

    async fn token(&self) -> Result<Option<SecretString>, RequestError> {
        match &self.sign_in {
            Some(sign_in) => sign_in.token().await.map(Some),
            None => Ok(None),
        }
    }

    fn request(
        &self,
        method: Method,
        session: Option<&str>,
        of_protocol: &Headers,
        token: Option<&SecretString>,
    ) -> RequestBuilder {
        let mut headers: HeaderMap = self.endpoint.headers.clone();
        headers.extend(of_protocol.clone());
        headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        if token.is_some() {
            headers.remove(AUTHORIZATION);
        }
        let mut request = self.client.request(method, self.endpoint.url.expose_secret()).headers(headers);
        if let Some(session) = session {
            request = request.header(HEADER_SESSION_ID, session);
        }
        if let Some(token) = token {
            request = request.bearer_auth(token.expose_secret());
        }
        request
    }

    async fn failure(&self, response: Response, has_session: bool) -> RequestError {
        if let Some(location) = header(&response, LOCATION.as_str()) {
            let location = quoted(location.split('?').next().unwrap_or_default());
            return RequestError::Refused(format!(
                "it redirects to {location}; if that is the server, make it the url"
            ));
        }
        let status = response.status();
        let body: Value = serde_json::from_slice(&body::read(response).await.unwrap_or_default()).unwrap_or_default();
        let words = [&body["error"]["message"], &body["error_description"], &body["error"]];
        let said = words.into_iter().find_map(Value::as_str).map(|it| format!(": {}", quoted(it))).unwrap_or_default();
        // The protocol says 404, but its reference server, and the many made from that, say 400.
        let is_forgotten = status == StatusCode::NOT_FOUND
            || (status == StatusCode::BAD_REQUEST && said.to_lowercase().contains("session"));
        let answered = format!("it answered {status}{said}");
        match (status, &self.sign_in) {
            _ if is_forgotten && has_session => RequestError::Unsent("it has ended the session".into()),
            _ if status.is_server_error() => RequestError::Unanswered(answered),
            (StatusCode::UNAUTHORIZED, Some(sign_in)) => sign_in.signed_out(sign_in.id().await),
            (StatusCode::FORBIDDEN, Some(_)) => RequestError::Refused(format!(
                "{answered}; the sign-in may lack a permission, which oauth.scope asks for"
            )),
            (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, None) => {
                RequestError::Refused(format!("{answered}; check its headers, or give it auth: \"oauth\" and sign in"))
            }
            _ => RequestError::Refused(answered),
        }
    }

    /// An event that is too large ends the connection, since a resumed stream would only bring it again.
    fn events(&self, response: Response) -> BoxedSseResponse {
        let signals = self.signals.clone();
        let unparsed = Arc::new(AtomicUsize::new(0));
        let counted = unparsed.clone();
        let chunks = response.bytes_stream().map(move |chunk| {
            let chunk = chunk.map_err(|error| io::Error::other(cause(error)))?;
            if counted.fetch_add(chunk.len(), Ordering::Relaxed) + chunk.len() > MAX_MESSAGE_BYTES {
                signals.end(TOO_LARGE);
                return Err(io::Error::other(TOO_LARGE));
            }
            Ok(chunk)
        });
        // rmcp's events are those of an older version of this library, whose parser refuses unknown fields.
        let events = SseByteStream::new(chunks).map(move |event| {
            unparsed.store(0, Ordering::Relaxed);
            let event = event.map_err(|error| SseError::Body(error.into()))?;
            let retry = event.retry.map(|milliseconds| milliseconds.max(MIN_RETRY_MILLISECONDS));
            Ok(rmcp_sse::Sse { event: event.event, data: event.data, id: event.id, retry })
        });
        events.boxed()
    }
}

async fn execute(request: RequestBuilder) -> Result<Response, RequestError> {
    request.send().await.map_err(|error| {
        if error.is_connect() {
            RequestError::Unsent(format!("it cannot be reached: {}", cause(error)))
        } else {
            RequestError::Unanswered(cause(error))
        }
    })
}

fn header<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

fn is_stream(response: &Response) -> bool {
    header(response, CONTENT_TYPE.as_str()).is_some_and(|value| value.starts_with(EVENT_STREAM_MIME_TYPE))
}
