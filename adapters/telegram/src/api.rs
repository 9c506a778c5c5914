//! Makes requests to the Bot API. Each has a timeout, and no error contains the token.

use std::{marker::PhantomData, sync::Arc, time::Duration};

use pinchbot_common::{BoxError, Settings, Webhook};
use reqwest::{RequestBuilder, Response, StatusCode, multipart::Form};
use secrecy::ExposeSecret;
use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::{Value, json, value::RawValue};
use teloxide::{
    Bot,
    requests::{JsonRequest, Payload},
    types::ResponseParameters,
};
use url::Url;

use crate::failure::Failure;

/// This list is sent with every poll and webhook, because Telegram otherwise keeps the one that an earlier program set.
const ALLOWED_UPDATES: [&str; 7] = [
    "message",
    "edited_message",
    "message_reaction",
    "callback_query",
    "my_chat_member",
    "poll_answer",
    "guest_message",
];

/// A batch of updates that have not been parsed yet.
pub(crate) type RawUpdates = Vec<Box<RawValue>>;

/// The client for the Bot API. It has no `Debug`, because teloxide's `Bot` would print the token.
#[derive(Clone)]
pub(crate) struct Api {
    bot: Bot,
    root: Arc<Url>,
    timeout: Duration,
}

impl Api {
    pub fn new(settings: &Settings, timeout: Duration) -> Result<Self, BoxError> {
        let bot = Bot::with_client(settings.token.expose_secret().trim(), settings.http.clone());
        let root = settings.api_root.clone().unwrap_or_else(|| bot.api_url());
        let root = with_segments(root, [])?;
        Ok(Self { bot: bot.set_api_url(root.clone()), root: Arc::new(root), timeout })
    }

    /// Makes a request and parses its result as `Answer`, since teloxide's own types reject what newer servers send.
    pub async fn call<Answer: DeserializeOwned + Send + 'static>(
        &self,
        payload: impl Payload + Serialize + Send + 'static,
    ) -> Result<Answer, Failure> {
        let request = JsonRequest::new(self.bot.clone(), ReadAs { payload, answer: PhantomData });
        Ok(tokio::time::timeout(self.timeout, request).await.map_err(|_| Failure::timed_out())??)
    }

    /// Like `call`, for an answer that has `Maybe` fields. teloxide's way of parsing cannot read those.
    pub async fn call_leniently<Answer: DeserializeOwned, P: Payload + Serialize>(
        &self,
        payload: P,
    ) -> Result<Answer, Failure> {
        send_raw(self.post(P::NAME)?.json(&payload).timeout(self.timeout)).await
    }

    /// Makes a request and ignores its result.
    pub async fn call_ignoring_result(
        &self,
        payload: impl Payload + Serialize + Send + 'static,
    ) -> Result<(), Failure> {
        self.call::<IgnoredAny>(payload).await.map(drop)
    }

    /// For a method or a field that teloxide does not know.
    pub async fn call_by_name<Answer: DeserializeOwned>(&self, method: &str, body: &Value) -> Result<Answer, Failure> {
        send_raw(self.post(method)?.json(body).timeout(self.timeout)).await
    }

    /// Returns the next updates as raw JSON. If teloxide parsed them, one bad update could spoil its whole batch.
    pub async fn updates(&self, offset: Option<i64>, wait: Duration, grace: Duration) -> Result<RawUpdates, Failure> {
        let mut body = json!({"timeout": wait.as_secs(), "allowed_updates": ALLOWED_UPDATES});
        if let Some(offset) = offset {
            body["offset"] = offset.into();
        }
        send_raw(self.post("getUpdates")?.json(&body).timeout(wait + grace)).await
    }

    /// Waiting updates are kept, because `drop_pending_updates` is left unset.
    pub async fn set_webhook(&self, webhook: &Webhook, connections: u8) -> Result<IgnoredAny, Failure> {
        let body = json!({
            "url": webhook.url, "secret_token": webhook.secret.expose_secret(),
            "max_connections": connections, "allowed_updates": ALLOWED_UPDATES,
        });
        self.call_by_name("setWebhook", &body).await
    }

    pub async fn upload<Answer: DeserializeOwned>(&self, method: &str, form: Form) -> Result<Answer, Failure> {
        send_raw(self.post(method)?.multipart(form).timeout(self.timeout)).await
    }

    /// The timeout covers only the headers. The caller must limit the body.
    pub async fn fetch_file(&self, path: &str) -> Result<Response, Failure> {
        let request = self.bot.client().get(self.url(Some("file"), path)?).send();
        let response = tokio::time::timeout(self.timeout, request).await.map_err(|_| Failure::timed_out())??;
        match response.status() {
            status if status.is_success() => Ok(response),
            StatusCode::NOT_FOUND => Err(Failure::Refused("Telegram no longer has the file".into())),
            status => Err(Failure::Unavailable(format!("the server answered {status}"))),
        }
    }

    /// Returns a client whose timeout is long enough to transfer this many bytes on a slow connection.
    pub fn with_time_for(&self, bytes: u64) -> Self {
        const MIN_BYTES_PER_SECOND: u64 = 64 * 1024;
        Self { timeout: self.timeout + Duration::from_secs(bytes / MIN_BYTES_PER_SECOND), ..self.clone() }
    }

    pub fn post(&self, method: &str) -> Result<RequestBuilder, Failure> {
        Ok(self.bot.client().post(self.url(None, method)?))
    }

    fn url(&self, area: Option<&str>, path: &str) -> Result<Url, Failure> {
        let bot = format!("bot{}", self.bot.token());
        let segments = area.into_iter().chain([bot.as_str()]).chain(path.split('/'));
        with_segments(Url::clone(&self.root), segments).map_err(|why| Failure::Refused(why.into()))
    }
}

/// Sends a request that does not go through teloxide, and parses its result.
pub(crate) async fn send_raw<Answer: DeserializeOwned>(request: RequestBuilder) -> Result<Answer, Failure> {
    let response = request.send().await?;
    let status = response.status();
    if status == StatusCode::PAYLOAD_TOO_LARGE {
        return Err(Failure::Refused("the file is larger than the Telegram server takes".into()));
    }
    let body = response.bytes().await?;
    if status.is_success() {
        return serde_json::from_slice(&body).map(|Success { result }| result).map_err(|_| Failure::invalid_response());
    }
    Err(match serde_json::from_slice(&body) {
        Ok(ErrorResponse { parameters: Some(ResponseParameters::RetryAfter(wait)), .. }) => {
            Failure::RetryAfter(wait.duration())
        }
        Ok(ErrorResponse { parameters: Some(ResponseParameters::MigrateToChatId(chat)), .. }) => Failure::Moved(chat),
        Ok(_) if matches!(status.as_u16(), 401 | 404) => Failure::Token,
        Ok(ErrorResponse { description, .. }) => Failure::from_description(description),
        Err(_) => Failure::NoAnswer(format!("the server answered {status}")),
    })
}

fn with_segments<'a>(mut url: Url, segments: impl IntoIterator<Item = &'a str>) -> Result<Url, &'static str> {
    url.path_segments_mut()
        .map_err(|()| "apiRoot must start with http:// or https://")?
        .pop_if_empty()
        .extend(segments);
    Ok(url)
}

#[derive(Serialize)]
#[serde(transparent)]
struct ReadAs<P, Answer> {
    payload: P,
    #[serde(skip)]
    answer: PhantomData<Answer>,
}

impl<P: Payload, Answer> Payload for ReadAs<P, Answer> {
    type Output = Answer;
    const NAME: &'static str = P::NAME;
}

#[derive(Deserialize)]
struct Success<Answer> {
    result: Answer,
}

#[derive(Deserialize)]
struct ErrorResponse {
    description: String,
    parameters: Option<ResponseParameters>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_api_root_may_have_a_path() {
        for root in ["http://127.0.0.1/relay", "http://127.0.0.1/relay/"] {
            let url = with_segments(root.parse().unwrap(), ["bot1:a", "getUpdates"]).unwrap();
            assert_eq!(url.as_str(), "http://127.0.0.1/relay/bot1:a/getUpdates");
        }
    }

    #[test]
    fn an_api_root_without_a_scheme_is_refused() {
        assert!(with_segments("localhost:8081".parse().unwrap(), []).is_err());
    }
}
