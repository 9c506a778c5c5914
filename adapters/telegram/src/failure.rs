//! Classifies failed requests by how they should be handled. No failure contains the token.

use std::{error::Error, iter, time::Duration};

use pinchbot_common::SendError;
use teloxide::{ApiError, RequestError, types::ChatId};

use crate::switches::{self, Switch};

/// The phrases of refusals that only a person can fix, with what the owner is told. The first match counts.
const FORBIDDEN_REASONS: [(&[&str], &str); 6] = [
    (&["bot was kicked", "bot is not a member"], "the bot was removed from the chat"),
    (&["bot was blocked"], "the person has blocked the bot"),
    (&["user is deactivated"], "the person's account was deleted"),
    (&["group is deactivated", "chat was deactivated", "chat was deleted"], "the group was deleted"),
    (&["can't initiate conversation"], "the person has not started a chat with the bot"),
    (&[" rights", "_forbidden", "chat_admin_required", "chat_restricted"], "the bot lacks a permission in the chat"),
];

/// Why a request to Telegram failed.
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
    pub fn timed_out() -> Self {
        Self::NoAnswer("the request timed out".into())
    }

    /// The body is left out: a proxy's error page can repeat the URL, and so the token.
    pub fn invalid_response() -> Self {
        Self::NoAnswer("the answer was not the Bot API's".into())
    }

    /// Classifies an error by its description, which starts with the name of the code that teloxide drops. An unknown
    /// name counts as temporary.
    pub fn from_description(description: String) -> Self {
        match description.split_once(':') {
            Some(("Bad Request" | "Forbidden" | "Unauthorized" | "Not Found", _)) => Self::Refused(description),
            Some(("Conflict", _)) => Self::Conflict(description),
            _ => Self::Unavailable(description),
        }
    }

    /// Whether this is a refusal whose reason contains one of these lower-case phrases.
    pub fn mentions(&self, phrases: &[&str]) -> bool {
        let Self::Refused(reason) = self else { return false };
        let reason = reason.to_lowercase();
        phrases.iter().any(|phrase| reason.contains(phrase))
    }

    pub fn is_message_gone(&self) -> bool {
        self.mentions(&["message_id_invalid"]) || (self.mentions(&["message to "]) && self.mentions(&["not found"]))
    }

    /// Telegram refuses a change that has been made already, which to us is a success.
    pub fn unless_unchanged(self) -> Result<(), Self> {
        if self.mentions(&["not modified", "not_modified"]) { Ok(()) } else { Err(self) }
    }

    /// The switch that would have let the request through.
    pub fn switch(&self) -> Option<Switch> {
        switches::BY_REFUSAL.iter().find(|(phrase, _)| self.mentions(&[phrase])).map(|(_, switch)| *switch)
    }

    /// Explains why the bot may not act in the chat, if that is the reason for the refusal.
    fn forbidden_reason(&self) -> Option<String> {
        if let Some(switch) = self.switch() {
            return Some(switch.advice());
        }
        let (_, meaning) = FORBIDDEN_REASONS.iter().find(|(phrases, _)| self.mentions(phrases))?;
        Some(format!("{meaning} ({self})"))
    }
}

impl From<RequestError> for Failure {
    fn from(error: RequestError) -> Self {
        match error {
            RequestError::Api(ApiError::InvalidToken) => Self::Token,
            RequestError::Api(ApiError::Unknown(description)) => Self::from_description(description),
            RequestError::Api(known) => Self::Refused(known.to_string()),
            RequestError::RetryAfter(wait) => Self::RetryAfter(wait.duration()),
            RequestError::MigrateToChatId(chat) => Self::Moved(chat),
            RequestError::Network(error) => {
                let reason = causes(error.as_ref());
                if error.is_connect() { Self::Unavailable(reason) } else { Self::NoAnswer(reason) }
            }
            RequestError::InvalidJson { .. } => Self::invalid_response(),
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
            Failure::Refused(_) | Failure::Moved(_) => {
                failure.forbidden_reason().map_or_else(|| Self::Refused(failure.into()), Self::Forbidden)
            }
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
            let error = Failure::from(error).into();
            assert_eq!(matches!(error, SendError::Refused(_) | SendError::Forbidden(_)), given_up, "{description}");
        }
    }
}
