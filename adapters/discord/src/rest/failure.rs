//! Why a call failed, and what that means for a message.

use std::time::Duration;

use pinchbot_common::SendError;
use serde_json::Value;

pub(crate) const UNKNOWN_CHANNEL: u32 = 10003;
pub(crate) const UNKNOWN_MEMBER: u32 = 10007;
pub(crate) const UNKNOWN_MESSAGE: u32 = 10008;
pub(crate) const UNKNOWN_USER: u32 = 10013;
pub(crate) const UNKNOWN_EMOJI: u32 = 10014;
pub(crate) const UNKNOWN_WEBHOOK: u32 = 10015;
pub(crate) const TOO_LARGE: u32 = 40005;
pub(crate) const BLOCKED_BY_PROXY: u32 = 40333;
pub(crate) const MISSING_PERMISSIONS: u32 = 50013;
pub(crate) const WRONG_CHANNEL_TYPE: u32 = 50024;
pub(crate) const INVALID_WEBHOOK_TOKEN: u32 = 50027;
pub(crate) const INVALID_FORM: u32 = 50035;
pub(crate) const REPLY_NEEDS_HISTORY: u32 = 160_002;
pub(crate) const HAS_THREAD: u32 = 160_004;
pub(crate) const POLL_EXPIRED: u32 = 520_001;

const MAX_FIELD_ERRORS: usize = 5;

/// Why a REST call failed.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("rate limited for {0:?}")]
    RateLimited(Duration),
    #[error("Discord refused the token")]
    Token,
    #[error("{message} (Discord error {code})")]
    Refused { code: u32, message: String },
    #[error("the file is too large for Discord, which takes 20 MiB in most chats")]
    TooLarge,
    #[error("cannot read the file to send: {0}")]
    File(#[from] std::io::Error),
    /// Discord did not act on the request.
    #[error("cannot reach Discord: {0}")]
    Unreachable(String),
    /// Discord may have acted on the request.
    #[error("no proper answer from Discord: {0}")]
    Unanswered(String),
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        let kind = if error.is_connect() { Self::Unreachable } else { Self::Unanswered };
        let error: &dyn std::error::Error = &error.without_url();
        let cause = std::iter::successors(Some(error), |error| error.source()).last();
        kind(cause.unwrap_or(error).to_string())
    }
}

impl From<Failure> for SendError {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::RateLimited(wait) => Self::RetryAfter(wait),
            Failure::Refused { code, .. } => match forbidden_reason(code) {
                Some(reason) => Self::Forbidden(reason.to_owned()),
                None => Self::Refused(failure.into()),
            },
            Failure::TooLarge | Failure::File(_) => Self::Refused(failure.into()),
            Failure::Token | Failure::Unreachable(_) => Self::Unavailable(failure.into()),
            Failure::Unanswered(_) => Self::Unconfirmed(failure.into()),
        }
    }
}

/// Adds what Discord found wrong with each field, since its message says only "Invalid Form Body".
pub(super) fn with_field_errors(message: String, errors: &Value) -> String {
    field_errors(errors, "").iter().take(MAX_FIELD_ERRORS).fold(message, |all, error| format!("{all}; {error}"))
}

/// The errors are nested like the request, with a list named `_errors` at each field that is wrong.
fn field_errors(errors: &Value, path: &str) -> Vec<String> {
    let own = errors["_errors"].as_array().into_iter().flatten().filter_map(|error| error["message"].as_str());
    let own = own.map(|message| if path.is_empty() { message.to_owned() } else { format!("{path}: {message}") });
    let fields = errors.as_object().into_iter().flatten();
    own.chain(fields.flat_map(|(key, inner)| field_errors(inner, format!("{path}.{key}").trim_start_matches('.'))))
        .collect()
}

/// Explains the refusals that only a person can fix.
fn forbidden_reason(code: u32) -> Option<&'static str> {
    Some(match code {
        50001 => "the bot has no access to the channel; it needs View Channel, in Edit Channel > Permissions",
        MISSING_PERMISSIONS => "the bot lacks a permission in the channel",
        50007 | 50278 => "the person takes no direct messages from the bot",
        160_005 => "the thread is locked",
        _ => return None,
    })
}
