//! Makes an event's text out of its body.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use crate::config::Webhook;

/// Where senders that were made for Slack, Discord or OpenClaw put their words.
const TEXT_FIELDS: [&str; 3] = ["text", "content", "message"];

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{\s*([^{}\s]+)\s*\}\}").expect("it is a valid pattern"));

/// The error is for the sender.
pub(super) fn of(webhook: &Webhook, body: &[u8]) -> Result<String, &'static str> {
    let body = str::from_utf8(body).map_err(|_| "the body is not UTF-8 text")?;
    let text = match &webhook.template {
        Some(template) => fill_in(template, body)?,
        // The model may need any of the fields.
        None if webhook.prompt.is_some() => body.to_owned(),
        None => text_field(body).unwrap_or_else(|| body.to_owned()),
    };
    if text.trim().is_empty() && webhook.prompt.is_none() {
        return Err("there is no text to deliver");
    }
    Ok(text.trim().to_owned())
}

fn text_field(body: &str) -> Option<String> {
    let json: Value = serde_json::from_str(body).ok()?;
    TEXT_FIELDS.iter().filter_map(|name| json[name].as_str()).find(|text| !text.trim().is_empty()).map(str::to_owned)
}

fn fill_in(template: &str, body: &str) -> Result<String, &'static str> {
    if !PLACEHOLDER.is_match(template) {
        return Ok(template.to_owned());
    }
    let json: Value = serde_json::from_str(body).map_err(|_| "this webhook takes JSON, and the body is not JSON")?;
    let value_of = |found: &Captures| {
        let path = &found[1];
        // OpenClaw's templates write `items[0]` for `items.0`.
        let pointer = format!("/{}", path.replace(['.', '['], "/").replace(']', ""));
        match json.pointer(&pointer) {
            Some(Value::String(text)) => text.clone(),
            Some(Value::Null) | None => format!("[no {path}]"),
            Some(other) => other.to_string(),
        }
    };
    Ok(PLACEHOLDER.replace_all(template, value_of).into_owned())
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;
    use serde_json::json;

    use super::*;

    fn text_of(webhook: &Value, body: &str) -> Result<String, &'static str> {
        of(&Webhook::deserialize(webhook).unwrap(), body.as_bytes())
    }

    #[test]
    fn a_template_takes_its_fields_from_the_body_and_marks_a_missing_one() {
        let body = r#"{"run": {"id": 7, "ok": false, "by": "{{run.id}}", "at": null}, "tags": ["a", "語"]}"#;
        let cases = [
            ("#{{run.id}}: {{ run.ok }}", "#7: false"),
            ("{{tags.1}} {{tags[0]}} {{tags}}", r#"語 a ["a","語"]"#),
            ("{{run.at}} {{run.id.more}}", "[no run.at] [no run.id.more]"),
            ("{{run.by}}", "{{run.id}}"),
        ];
        for (template, expected) in cases {
            assert_eq!(text_of(&json!({"template": template}), body).unwrap(), expected);
        }
    }

    #[test]
    fn with_no_template_a_chat_gets_the_words_and_a_model_the_whole_body() {
        let body = r#"{"level":3,"message":"Tank low"}"#;
        assert_eq!(text_of(&json!({}), body).unwrap(), "Tank low");
        assert_eq!(text_of(&json!({}), r#"{"level":3}"#).unwrap(), r#"{"level":3}"#);
        assert_eq!(text_of(&json!({"prompt": "Judge it"}), body).unwrap(), body);
    }

    #[test]
    fn an_empty_body_will_do_where_nothing_is_taken_from_it() {
        assert_eq!(text_of(&json!({"template": "The doorbell rang"}), "").unwrap(), "The doorbell rang");
        assert_eq!(text_of(&json!({"prompt": "Greet me"}), "").unwrap(), "");
        assert!(text_of(&json!({}), " \n").is_err());
        assert!(text_of(&json!({"template": "{{who}} rang"}), "").is_err());
    }
}
