//! What the endpoints beside chat share: the key, and the shape of an answer.

use axum::{
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
};
use serde_json::json;

use super::KEY;

/// The status and body for a wrong key, or for the first rule that does not hold.
pub(super) fn refusal(headers: &HeaderMap, rules: &[(bool, u16, &str)]) -> Option<(u16, String)> {
    let has_key = headers.get("authorization").is_some_and(|key| *key == format!("Bearer {KEY}"));
    let key_rule = (has_key, 401, "Incorrect API key");
    let (_, status, message) = [&key_rule].into_iter().chain(rules).find(|(holds, ..)| !holds)?;
    Some((*status, json!({"error": {"message": message, "type": "invalid_request_error"}}).to_string()))
}

pub(super) fn answer(status: u16, body: String) -> Response {
    (StatusCode::from_u16(status).unwrap(), [("content-type", "application/json")], body).into_response()
}
