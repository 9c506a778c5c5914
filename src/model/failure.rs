//! Classifies a provider's errors by what the caller should do about them.

mod classify;
mod figures;

use std::time::Duration;

use reqwest::header::HeaderMap;
use serde_json::Value;

use self::{
    classify::{RATE_LIMITED, classify},
    figures::{ExceededAllowance, retry_after},
};
use crate::message::Wire;

/// A model call that gave no answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{model} {}: {detail}", .class.description())]
pub struct Failure {
    pub class: FailureClass,
    pub model: String,
    /// The provider's explanation. It is short, on one line, and holds no key.
    pub detail: String,
    pub wire: Wire,
    /// The provider says that it has too much to do, so a small request may work while a larger one fails.
    pub is_overload: bool,
    /// The request is larger than the account's rate limit. That says nothing of what another provider would take.
    pub is_over_allowance: bool,
}

/// The kind of a failure, which decides what is tried next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureClass {
    /// The provider limits requests. It may have said how long to wait.
    RateLimited(Option<Duration>),
    Unavailable,
    NoCredit,
    BadKey,
    /// The provider does not have the model, or has withdrawn it.
    NoSuchModel,
    /// The provider does not serve the country that the request came from.
    WrongRegion,
    /// The server's certificate is not trusted.
    Untrusted,
    /// The request is larger than the model's window, or than a rate limit ever allows.
    Overflow,
    /// Neither text nor a tool call came back.
    Empty,
    /// The model reached its output limit before it began an answer. The same request would cost as much again.
    OutputLimit,
    /// The server could not read a tool call that the model wrote.
    BadCall,
    Other,
}

impl FailureClass {
    /// Whether the failure is temporary, so that waiting is enough.
    pub fn is_temporary(self) -> bool {
        matches!(self, Self::RateLimited(_) | Self::Unavailable)
    }

    pub(super) fn description(self) -> &'static str {
        match self {
            Self::RateLimited(_) => "is rate limited",
            Self::Unavailable => "is unavailable",
            Self::NoCredit => "is out of credit",
            Self::BadKey => "refused the key",
            Self::NoSuchModel => "is not on offer",
            Self::WrongRegion => "is not offered in this country",
            Self::Untrusted => "cannot be reached safely",
            Self::BadCall => "wrote a tool call that could not be read",
            Self::Overflow => "was sent more than it can read",
            Self::Empty => "gave an empty answer",
            Self::OutputLimit => "reached its output limit with no answer",
            Self::Other => "failed",
        }
    }
}

const MAX_DETAIL_CHARACTERS: usize = 300;

/// A failure as the server reported it. It may still hold a key, so it leaves this crate only as a [`Failure`].
pub(super) struct RawFailure {
    pub class: FailureClass,
    pub status: Option<u16>,
    /// The server went silent, and may have been working on the request all the while.
    pub is_timeout: bool,
    detail: String,
    /// All that the server said, in lower case.
    lowercase_body: String,
}

impl RawFailure {
    pub fn new(class: FailureClass, detail: impl Into<String>) -> Self {
        Self { class, status: None, is_timeout: false, detail: detail.into(), lowercase_body: String::new() }
    }

    pub fn from_response(status: u16, headers: &HeaderMap, body: &str) -> Self {
        let json = serde_json::from_str(body).unwrap_or(Value::Null);
        let lowercase_body = body.to_lowercase();
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
        let wait = retry_after(header("retry-after-ms"), header("retry-after"));
        let class = match (classify(Some(status), &lowercase_body, wait), header("x-should-retry")) {
            (FailureClass::Other, Some("true")) => FailureClass::Unavailable,
            (class, Some("false")) if class.is_temporary() => FailureClass::Other,
            (class, _) => class,
        };
        let detail = format!("HTTP {status} {}", message(&json).unwrap_or(body));
        Self { class, status: Some(status), is_timeout: false, detail, lowercase_body }
    }

    /// Reads an error that came with status 200, in the body or in an event.
    pub fn from_event(event: &Value) -> Self {
        let error = error_in(event);
        let whole = event.to_string();
        let status = error["code"].as_u64().filter(|code| (400..600).contains(code)).map(|code| code as u16);
        let lowercase_body = whole.to_lowercase();
        let detail = message(event).map_or(whole, str::to_owned);
        Self { class: classify(status, &lowercase_body, None), status, is_timeout: false, detail, lowercase_body }
    }

    /// Whether the server may be refusing how the request is worded. llama.cpp does so with status 500.
    pub fn may_be_refusal(&self) -> bool {
        matches!(self.class, FailureClass::Other | FailureClass::Unavailable)
    }

    pub fn mentions(&self, phrases: &[&str]) -> bool {
        mentions(&self.lowercase_body, phrases)
    }

    pub fn exceeded_allowance(&self) -> Option<ExceededAllowance> {
        figures::exceeded_allowance(&self.lowercase_body)
    }

    /// The whole numbers in the server's message.
    pub fn numbers(&self) -> impl Iterator<Item = usize> {
        self.detail.split(|c: char| !c.is_alphanumeric() && c != '-').filter_map(|word| word.parse().ok())
    }

    pub fn into_failure<'a>(self, model: &str, secrets: impl Iterator<Item = &'a str>) -> Failure {
        let is_over_allowance = self.class == FailureClass::Overflow && self.mentions(RATE_LIMITED);
        let detail =
            secrets.filter(|secret| !secret.is_empty()).fold(self.detail, |text, key| text.replace(key, "***"));
        // Providers quote a wrong key with only its middle starred out.
        let words = detail.split_whitespace().map(|word| if word.contains("***") { "[key]" } else { word });
        let detail = words.collect::<Vec<_>>().join(" ").chars().take(MAX_DETAIL_CHARACTERS).collect();
        let is_overload = matches!(self.status, Some(503 | 529)) || self.lowercase_body.contains("overloaded");
        Failure {
            class: self.class,
            model: model.to_owned(),
            detail,
            wire: Default::default(),
            is_overload,
            is_over_allowance,
        }
    }
}

fn mentions(lowercase_body: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| lowercase_body.contains(phrase))
}

/// Gemini wraps its error in an array, and some servers do not wrap it at all.
fn error_in(body: &Value) -> &Value {
    let body = body.get(0).unwrap_or(body);
    body.get("error").unwrap_or(body)
}

fn message(body: &Value) -> Option<&str> {
    let error = error_in(body);
    // OpenRouter's own message is only "Provider returned error".
    [&error["metadata"]["raw"], &error["message"], error].into_iter().find_map(Value::as_str)
}

#[cfg(test)]
mod tests {
    use super::{FailureClass::*, *};

    fn error(status: u16, headers: &[(&'static str, &str)], body: &str) -> RawFailure {
        let headers = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
        RawFailure::from_response(status, &headers, body)
    }

    #[test]
    fn headers_say_whether_and_how_long_to_wait() {
        let after = |milliseconds| RateLimited(Some(Duration::from_millis(milliseconds)));
        let cases: &[(u16, &[_], FailureClass)] = &[
            (429, &[("retry-after", "1.5")], after(1500)),
            (429, &[("retry-after", "9"), ("retry-after-ms", "250")], after(250)),
            (429, &[("retry-after", "Wed, 21 Oct 2015 07:28:00 GMT")], after(0)),
            (429, &[("retry-after", "-1")], RateLimited(None)),
            (429, &[("retry-after", "1e99")], RateLimited(None)),
            (402, &[("retry-after", "2")], after(2000)),
            (500, &[("x-should-retry", "false")], Other),
            (400, &[("x-should-retry", "true")], Unavailable),
        ];
        for (status, headers, class) in cases {
            assert_eq!(error(*status, headers, "").class, *class, "{status} {headers:?}");
        }
    }

    #[test]
    fn a_failure_shows_no_part_of_a_key() {
        let body = format!(r#"{{"error":{{"message":"Bad key sk-secret\nor sk-se****et. {}"}}}}"#, "語".repeat(5000));
        let failure = error(401, &[], &body).into_failure("a/b", ["sk-secret"].into_iter());
        assert!(
            failure.to_string().starts_with("a/b refused the key: HTTP 401 Bad key [key] or [key] 語"),
            "{failure}"
        );
    }

    #[test]
    fn a_failure_is_short() {
        let body = format!(r#"{{"error":{{"message":"Bad key sk-secret\nor sk-se****et. {}"}}}}"#, "語".repeat(5000));
        let failure = error(401, &[], &body).into_failure("a/b", ["sk-secret"].into_iter());
        assert_eq!(failure.detail.chars().count(), MAX_DETAIL_CHARACTERS);
    }
}
