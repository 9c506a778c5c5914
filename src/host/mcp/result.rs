//! A call's result as text for the model.

use anyhow::{Result, bail, ensure};
use serde_json::Value;

pub(super) fn text(result: &Value) -> Result<String> {
    ensure!(result["resultType"] != "input_required", "the tool asks for more input, which Pinchbot cannot give it");
    let blocks = result["content"].as_array().map(Vec::as_slice).unwrap_or_default();
    let mut parts: Vec<String> = blocks.iter().map(block).filter(|part| !part.is_empty()).collect();
    // Most servers give their structured content as text as well, whole or as its only field.
    let structured = &result["structuredContent"];
    let only_field = structured.as_object().filter(|fields| fields.len() == 1).and_then(|it| it.values().next());
    let is_told = |value: &Value| {
        let is_in = |part: &String| value == part || serde_json::from_str::<Value>(part).is_ok_and(|it| it == *value);
        parts.iter().any(is_in) || *value == result["content"]
    };
    if !structured.is_null() && !is_told(structured) && !only_field.is_some_and(is_told) {
        parts.push(structured.to_string());
    }
    match (result["isError"] == true, parts.is_empty()) {
        (true, true) => bail!("the tool failed, and did not say why"),
        (true, false) => bail!("{}", parts.join("\n")),
        (false, true) => Ok("Done, with no output.".into()),
        (false, false) => Ok(parts.join("\n")),
    }
}

fn block(block: &Value) -> String {
    let fields =
        |of: &Value, keys: &[&str]| keys.iter().filter_map(|key| of[key].as_str()).collect::<Vec<_>>().join(", ");
    let resource = &block["resource"];
    match (block["type"].as_str(), resource["text"].as_str()) {
        (Some("text"), _) => fields(block, &["text"]),
        (Some("resource_link"), _) => format!("[link: {}]", fields(block, &["uri", "name", "description"])),
        (Some("resource"), Some(text)) => format!("[resource: {}]\n{text}", fields(resource, &["uri"])),
        (Some("resource"), None) => format!("[not shown: {}]", fields(resource, &["uri", "mimeType"])),
        _ => format!("[not shown: {}]", fields(block, &["type", "mimeType"])),
    }
}
