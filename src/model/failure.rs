//! Classifies a provider's errors by what the caller should do about them.

use std::time::Duration;

use reqwest::header::HeaderMap;
use serde_json::Value;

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
}

/// The kind of a failure, which decides what is tried next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureClass {
    /// The provider limits requests. It may have said how long to wait.
    RateLimited(Option<Duration>),
    Unavailable,
    NoCredit,
    BadKey,
    /// The request is larger than the model's window.
    Overflow,
    /// Neither text nor a tool call came back.
    Empty,
    /// The model reached its output limit before it began an answer. A retry would cost as much again.
    OutputLimit,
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
            Self::Overflow => "was sent more than it can read",
            Self::Empty => "gave an empty answer",
            Self::OutputLimit => "reached its output limit with no answer",
            Self::Other => "failed",
        }
    }
}

const NO_CREDIT: &[&str] = &[
    "insufficient_quota",
    "credit_balance_exhausted",
    "spend_limit_",
    "usage_limit_exceeded",
    "billing_error",
    "credit balance is too low",
    "specified api usage limits",
    "insufficient balance",
    "exceeded_current_quota_error",
    "arrearage",
    "余额不足",
];
const RATE_LIMITED: &[&str] = &["rate_limit", "rate limit", "slow_down", "too many requests"];
const OVERFLOW: &[&str] = &[
    "context_length_exceeded",
    "exceed_context_size_error",
    "request_too_large",
    "prompt is too long",
    "exceeds the context window",
    "maximum context length",
    "exceed context limit",
    "input token count",
    "exceeds the available context size",
    "reduce the length of the messages",
    "exceeded model token limit",
    "range of input length",
    "prompt exceeds max length",
];
const BAD_KEY: &[&str] =
    &["authentication_error", "invalid_api_key", "api_key_invalid", "api key not valid", "valid api key"];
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

    pub fn into_failure<'a>(self, model: &str, secrets: impl Iterator<Item = &'a str>) -> Failure {
        let detail =
            secrets.filter(|secret| !secret.is_empty()).fold(self.detail, |text, key| text.replace(key, "***"));
        // Providers quote a wrong key with only its middle starred out.
        let words = detail.split_whitespace().map(|word| if word.contains("***") { "[key]" } else { word });
        let detail = words.collect::<Vec<_>>().join(" ").chars().take(MAX_DETAIL_CHARACTERS).collect();
        let is_overload = matches!(self.status, Some(503 | 529)) || self.lowercase_body.contains("overloaded");
        Failure { class: self.class, model: model.to_owned(), detail, wire: Default::default(), is_overload }
    }
}

fn mentions(lowercase_body: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| lowercase_body.contains(phrase))
}

/// The order matters: an empty account is reported as a rate limit, and rate limits speak of tokens as overflows do.
fn classify(status: Option<u16>, lowercase_body: &str, wait: Option<Duration>) -> FailureClass {
    if status == Some(402) && wait.is_some() {
        return FailureClass::RateLimited(wait);
    }
    if status == Some(402) || mentions(lowercase_body, NO_CREDIT) {
        return FailureClass::NoCredit;
    }
    if status == Some(429) || mentions(lowercase_body, RATE_LIMITED) {
        return FailureClass::RateLimited(wait);
    }
    if status == Some(413) || mentions(lowercase_body, OVERFLOW) {
        return FailureClass::Overflow;
    }
    if status == Some(403) && mentions(lowercase_body, &["moderation"]) {
        return FailureClass::Other;
    }
    if matches!(status, Some(401 | 403)) || mentions(lowercase_body, BAD_KEY) {
        return FailureClass::BadKey;
    }
    match status {
        None if mentions(lowercase_body, &["invalid_request", "invalid_prompt"]) => FailureClass::Other,
        None | Some(408 | 409 | 500..) => FailureClass::Unavailable,
        Some(_) => FailureClass::Other,
    }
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

fn retry_after(milliseconds: Option<&str>, seconds_or_date: Option<&str>) -> Option<Duration> {
    let number = |text: &str, per_second: f64| Duration::try_from_secs_f64(text.parse::<f64>().ok()? / per_second).ok();
    let date = |text| {
        let then = chrono::DateTime::parse_from_rfc2822(text).ok()?;
        Some((then.to_utc() - chrono::Utc::now()).to_std().unwrap_or_default())
    };
    let precise = milliseconds.and_then(|text| number(text, 1000.0));
    precise.or_else(|| seconds_or_date.and_then(|text| number(text, 1.0).or_else(|| date(text))))
}

#[cfg(test)]
mod tests {
    use super::{FailureClass::*, *};

    fn error(status: u16, headers: &[(&'static str, &str)], body: &str) -> RawFailure {
        let headers = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
        RawFailure::from_response(status, &headers, body)
    }

    #[test]
    fn each_providers_wording_leads_to_the_right_action() {
        let cases = [
            (400, r#"{"error":{"code":"context_length_exceeded"}}"#, Overflow),
            (400, r#"{"error":{"message":"prompt is too long: 210000 tokens"}}"#, Overflow),
            (400, r#"[{"error":{"message":"The input token count (9) exceeds the maximum"}}]"#, Overflow),
            (500, r#"{"error":{"code":500,"type":"exceed_context_size_error"}}"#, Overflow),
            (413, "<html>Too large</html>", Overflow),
            (
                413,
                r#"{"error":{"message":"reduce the length of the messages","code":"rate_limit_exceeded"}}"#,
                RateLimited(None),
            ),
            (
                429,
                r#"{"error":{"message":"You exceeded your current quota","status":"RESOURCE_EXHAUSTED"}}"#,
                RateLimited(None),
            ),
            (429, r#"{"error":{"type":"insufficient_quota"}}"#, NoCredit),
            (
                429,
                r#"{"error":{"type":"rate_limit_error","details":{"error_code":"enforced_spend_limit_reached"}}}"#,
                NoCredit,
            ),
            (400, r#"{"error":{"message":"Your credit balance is too low"}}"#, NoCredit),
            (402, "", NoCredit),
            (401, "", BadKey),
            (400, r#"[{"error":{"message":"API key not valid."}}]"#, BadKey),
            (403, r#"{"error":{"message":"Input was flagged by moderation"}}"#, Other),
            (529, r#"{"error":{"type":"overloaded_error"}}"#, Unavailable),
            (404, r#"{"error":"model not found"}"#, Other),
        ];
        for (status, body, class) in cases {
            assert_eq!(error(status, &[], body).class, class, "{status} {body}");
        }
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
