//! The HTTP headers in which the stateless protocol repeats parts of a request.

use base64::{Engine, prelude::BASE64_STANDARD};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;

use super::http::VERSION;

/// `schema` is that of the tool, if the request calls one.
pub(super) fn headers(version: &str, request: &Value, schema: &Value) -> HeaderMap {
    let mut headers = HeaderMap::new();
    add(&mut headers, VERSION, &version.into());
    add(&mut headers, "mcp-method", &request["method"]);
    add(&mut headers, "mcp-name", &request["params"]["name"]);
    add_arguments(&mut headers, schema, &request["params"]["arguments"]);
    headers
}

fn add_arguments(headers: &mut HeaderMap, schema: &Value, value: &Value) {
    if let Some(name) = schema["x-mcp-header"].as_str() {
        add(headers, &format!("mcp-param-{name}"), value);
    }
    for (name, schema) in schema["properties"].as_object().into_iter().flatten() {
        add_arguments(headers, schema, &value[name]);
    }
}

fn add(headers: &mut HeaderMap, name: &str, value: &Value) {
    let text = match value {
        Value::String(text) if is_plain(text) => text.clone(),
        Value::String(text) => format!("=?base64?{}?=", BASE64_STANDARD.encode(text)),
        Value::Number(_) | Value::Bool(_) => value.to_string(),
        _ => return,
    };
    if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(text)) {
        _ = headers.try_insert(name, value);
    }
}

fn is_plain(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' '..=b'~')) && text.trim() == text && !text.starts_with("=?base64?")
}
