//! Makes requests. Each has a deadline, and no failure carries the token.

use std::{error::Error, iter, marker::PhantomData, sync::Arc, time::Duration};

use pinchbot_common::{BoxError, SendError, Settings};
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{json, value::RawValue};
use teloxide::{
    ApiError, Bot, RequestError,
    requests::{JsonRequest, Payload},
    types::{ChatId, ResponseParameters},
};
use url::Url;

/// Sent with every poll, because Telegram otherwise keeps the list that any earlier program set.
const ALLOWED_UPDATES: [&str; 3] = ["message", "callback_query", "my_chat_member"];

pub(crate) type RawUpdates = Vec<Box<RawValue>>;

/// Not `Debug`: teloxide's `Bot` would print the token.
#[derive(Clone)]
pub(crate) struct Api {
    bot: Bot,
    updates_url: Arc<Url>,
    deadline: Duration,
}

impl Api {
    pub fn new(settings: &Settings, deadline: Duration) -> Result<Self, BoxError> {
        let bot = Bot::with_client(settings.token.expose_secret().trim(), settings.http.clone());
        let root = settings.api_root.clone().unwrap_or_else(|| bot.api_url());
        let root = with_segments(root, &[])?;
        let updates_url = with_segments(root.clone(), &[&format!("bot{}", bot.token()), "getUpdates"])?;
        Ok(Self { bot: bot.set_api_url(root), updates_url: Arc::new(updates_url), deadline })
    }

    /// Reads only an `Answer` from the result, since teloxide's own types reject what newer servers send.
    pub async fn call<Answer: DeserializeOwned + Send + 'static>(
        &self,
        payload: impl Payload + Serialize + Send + 'static,
    ) -> Result<Answer, Failure> {
        let request = JsonRequest::new(self.bot.clone(), ReadAs { payload, answer: PhantomData });
        Ok(tokio::time::timeout(self.deadline, request).await.map_err(|_| Failure::timed_out())??)
    }

    /// The next updates, still as JSON. Through teloxide, one bad update could spoil its whole batch.
    pub async fn updates(&self, offset: Option<i64>, wait: Duration, grace: Duration) -> Result<RawUpdates, Failure> {
        let mut body = json!({"timeout": wait.as_secs(), "allowed_updates": ALLOWED_UPDATES});
        if let Some(offset) = offset {
            body["offset"] = offset.into();
        }
        let request = self.bot.client().post(Url::clone(&self.updates_url)).json(&body).timeout(wait + grace);
        let response = request.send().await?;
        let status = response.status();
        let body = response.bytes().await?;
        if status.is_success() {
            return serde_json::from_slice(&body).map(|Updates { result }| result).map_err(|_| Failure::garbled());
        }
        Err(match serde_json::from_slice(&body) {
            Ok(ErrorAnswer { parameters: Some(ResponseParameters::RetryAfter(wait)), .. }) => {
                Failure::RetryAfter(wait.duration())
            }
            Ok(_) if matches!(status.as_u16(), 401 | 404) => Failure::Token,
            Ok(ErrorAnswer { description, .. }) => Failure::described(description),
            Err(_) => Failure::Unavailable(format!("the server answered {status}")),
        })
    }
}

fn with_segments(mut url: Url, segments: &[&str]) -> Result<Url, BoxError> {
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
struct Updates {
    result: RawUpdates,
}

#[derive(Deserialize)]
struct ErrorAnswer {
    description: String,
    parameters: Option<ResponseParameters>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("the token was refused")]
    Token,
    #[error("rate limited for {0:?}")]
    RetryAfter(Duration),
    #[error("the group is now {0}")]
    Moved(ChatId),
    /// Someone else is taking this bot's updates.
    #[error("{0}")]
    Conflict(String),
    /// The same request would be refused again.
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Unavailable(String),
    /// The request may have been carried out.
    #[error("{0}")]
    NoAnswer(String),
}

impl Failure {
    fn timed_out() -> Self {
        Self::NoAnswer("the request timed out".into())
    }

    /// The body is left out: a proxy's error page can repeat the URL, and so the token.
    fn garbled() -> Self {
        Self::NoAnswer("the answer was not the Bot API's".into())
    }

    /// teloxide drops the error code, but a description starts with the code's name. What has no known name may pass.
    fn described(description: String) -> Self {
        match description.split_once(':') {
            Some(("Bad Request" | "Forbidden" | "Unauthorized", _)) => Self::Refused(description),
            Some(("Conflict", _)) => Self::Conflict(description),
            _ => Self::Unavailable(description),
        }
    }

    /// Whether this is a refusal whose reason contains one of these lower-case phrases.
    pub fn is_about(&self, phrases: &[&str]) -> bool {
        let Self::Refused(reason) = self else { return false };
        let reason = reason.to_lowercase();
        phrases.iter().any(|phrase| reason.contains(phrase))
    }
}

impl From<RequestError> for Failure {
    fn from(error: RequestError) -> Self {
        match error {
            RequestError::Api(ApiError::InvalidToken) => Self::Token,
            RequestError::Api(ApiError::Unknown(description)) => Self::described(description),
            RequestError::Api(known) => Self::Refused(known.to_string()),
            RequestError::RetryAfter(wait) => Self::RetryAfter(wait.duration()),
            RequestError::MigrateToChatId(chat) => Self::Moved(chat),
            RequestError::Network(error) => {
                let reason = causes(error.as_ref());
                if error.is_connect() { Self::Unavailable(reason) } else { Self::NoAnswer(reason) }
            }
            RequestError::InvalidJson { .. } => Self::garbled(),
            RequestError::Io(error) => Self::Unavailable(error.to_string()),
        }
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        RequestError::from(error.without_url()).into()
    }
}

fn causes(error: &dyn Error) -> String {
    iter::successors(Some(error), |&error| error.source()).map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

impl From<Failure> for SendError {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::RetryAfter(wait) => Self::RetryAfter(wait),
            Failure::Refused(_) | Failure::Moved(_) => Self::Refused(failure.into()),
            // A part outlives a refused token, which the owner can replace.
            Failure::Token | Failure::Conflict(_) | Failure::Unavailable(_) => Self::Unavailable(failure.into()),
            Failure::NoAnswer(_) => Self::Unconfirmed(failure.into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_lasting_refusal_gives_a_part_up() {
        let cases = [
            ("Bad Request: chat not found", true),
            ("Bad Request: SOMETHING_NEW", true),
            ("Forbidden: bot was kicked from the group chat", true),
            ("Request Entity Too Large", true),
            ("Unauthorized", false),
            ("Not Found", false),
            ("Bad Gateway", false),
            ("Internal Server Error: restart", false),
            ("Too Many Requests", false),
        ];
        for (description, given_up) in cases {
            let error = RequestError::Api(serde_json::from_value(description.into()).unwrap());
            assert_eq!(matches!(Failure::from(error).into(), SendError::Refused(_)), given_up, "{description}");
        }
    }

    #[test]
    fn an_api_root_may_have_a_path_and_a_final_slash() {
        for root in ["http://127.0.0.1/relay", "http://127.0.0.1/relay/"] {
            let url = with_segments(root.parse().unwrap(), &["bot1:a", "getUpdates"]).unwrap();
            assert_eq!(url.as_str(), "http://127.0.0.1/relay/bot1:a/getUpdates");
        }
        assert!(with_segments("localhost:8081".parse().unwrap(), &[]).is_err());
    }
}
