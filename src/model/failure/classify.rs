//! Tells from an error's status and words what kind of failure it is. `tests/error_bodies.rs` has real samples.

use std::time::Duration;

use super::{FailureClass, figures, mentions};

const BAD_CALL: &[&str] = &["tool_use_failed", "output_parse_failed", "error parsing tool call"];
/// Qwen words a limit for each minute as an empty account. Only the link at the end differs.
const QWEN_RATE_LIMIT: &[&str] = &["#token-limit"];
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
    "credits are depleted",
    "used all available credits",
    "limit: 0,",
];
pub(super) const RATE_LIMITED: &[&str] = &["rate_limit", "rate limit", "slow_down", "too many requests"];
const OVERFLOW: &[&str] = &[
    "context_length_exceeded",
    "context length exceeded",
    "context window exceeded",
    "context window exceeds limit",
    "context_window_exceeded",
    "exceed_context_size_error",
    "request_too_large",
    "prompt is too long",
    "prompt too long",
    "input is too long",
    "exceeds the context window",
    "maximum context length",
    "maximum prompt length",
    "maximum allowed input length",
    "exceed context limit",
    "input token count",
    "prompt token count",
    "exceeds the available context size",
    "configured context size",
    "greater than the context length",
    "longer than the model's context length",
    "reduce the length of the messages",
    "exceeded model token limit",
    "range of input length",
    "prompt exceeds max length",
];
const WRONG_REGION: &[&str] = &[
    "unsupported_country_region_territory",
    "user location is not supported",
    "not available in your region",
    "request not allowed",
];
const NO_SUCH_MODEL: &[&str] = &[
    "model_not_found",
    "model_decommissioned",
    "invalid_model",
    "model not exist",
    "supported api model names",
    "is not a valid model id",
    "model not found",
    "unknown model",
    "no endpoints found for ",
];
/// With status 404 and the word "model", these mean the same.
const NOT_FOUND: &[&str] = &["not found", "not_found", "does not exist", "no longer available"];
const BAD_KEY: &[&str] = &[
    "authentication_error",
    "invalid_api_key",
    "api_key_invalid",
    "api key not valid",
    "valid api key",
    "incorrect api key",
];

/// `wait` is what the headers ask for.
///
/// The order matters: a refused tool call is quoted in its error, an empty account is reported as a rate limit, and
/// rate limits speak of tokens as overflows do.
pub(super) fn classify(status: Option<u16>, lowercase_body: &str, wait: Option<Duration>) -> FailureClass {
    let says = |phrases| mentions(lowercase_body, phrases);
    let rate_limited = || FailureClass::RateLimited(wait.or_else(|| figures::retry_delay(lowercase_body)));
    if says(BAD_CALL) {
        return FailureClass::BadCall;
    }
    if status == Some(413) || figures::exceeded_allowance(lowercase_body).is_some() {
        return FailureClass::Overflow;
    }
    if (status == Some(402) && wait.is_some()) || says(QWEN_RATE_LIMIT) {
        return rate_limited();
    }
    if status == Some(402) || says(NO_CREDIT) {
        return FailureClass::NoCredit;
    }
    if status == Some(429) || says(RATE_LIMITED) {
        return rate_limited();
    }
    if says(OVERFLOW) {
        return FailureClass::Overflow;
    }
    if says(WRONG_REGION) {
        return FailureClass::WrongRegion;
    }
    match status {
        // A gateway that has no server free for a model may say that there is no such model.
        None | Some(..500) if says(NO_SUCH_MODEL) => FailureClass::NoSuchModel,
        Some(404) if says(&["model"]) && says(NOT_FOUND) => FailureClass::NoSuchModel,
        Some(403) if says(&["moderation"]) => FailureClass::Other,
        Some(401 | 403) => FailureClass::BadKey,
        _ if says(BAD_KEY) => FailureClass::BadKey,
        None if says(&["invalid_request", "invalid_prompt"]) => FailureClass::Other,
        None | Some(408 | 409 | 500..) => FailureClass::Unavailable,
        Some(_) => FailureClass::Other,
    }
}
