//! The tool calls in the owner's history. A model imitates them, so only those that would work here are kept.

use pinchbot_engine::tools;
use pinchbot_model::ToolCall;
use serde_json::{Value, json};

/// Returns the call as Pinchbot's model would make it, or `None` if there is no such tool.
pub fn translate(mut call: ToolCall) -> Option<ToolCall> {
    // OpenClaw's `tool_call` names its tool by an id such as `openclaw:core:cron`, and has other arguments than ours.
    if call.name == "tool_call" {
        let wrapper: Value = serde_json::from_str(&call.arguments).ok()?;
        wrapper["id"].as_str()?.rsplit(':').next()?.clone_into(&mut call.name);
        call.arguments = wrapper.get("args").filter(|it| it.is_object()).unwrap_or(&json!({})).to_string();
    }
    if call.name == "automations" {
        "cron".clone_into(&mut call.name);
    }
    let is_plain = call.name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    let is_an_mcp_servers = is_plain && call.name.contains("__");
    (is_an_mcp_servers || tools::ALL.iter().any(|tool| tool.name == call.name)).then_some(call)
}
