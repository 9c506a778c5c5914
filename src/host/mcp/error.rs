//! Why a request to a server failed, and whether the server may have acted on it.

use pinchbot_base::{secrets, text};

pub(super) const MAX_MESSAGE_BYTES: usize = 8 << 20;
pub(super) const TOO_LARGE: &str = "it sent a message of over 8 MB";
const MAX_QUOTE_LENGTH: usize = 1000;

/// Why a request to a server failed.
#[derive(Debug, thiserror::Error)]
pub(super) enum RequestError {
    /// The server certainly did not act on the request, so it may be sent again.
    #[error("{0}")]
    Unsent(String),
    /// No request will work until the owner signs in.
    #[error("{0}")]
    SignedOut(String),
    #[error("{0}")]
    Refused(String),
    /// The server may have acted on it.
    #[error("{0}")]
    Unanswered(String),
}

/// Fits a server's text to one line of a log. It is scrubbed before it is cut, since half a secret would be missed.
pub(super) fn quoted(words: &str) -> String {
    text::clip(secrets::scrub(words).trim(), MAX_QUOTE_LENGTH).replace(char::is_control, " ")
}

/// Returns the root cause without the URL, which may hold a key.
pub(super) fn cause(error: reqwest::Error) -> String {
    anyhow::Error::new(error.without_url()).root_cause().to_string()
}
