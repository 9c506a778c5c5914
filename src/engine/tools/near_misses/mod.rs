//! Puts right a call whose name or arguments are nearly right.
//!
//! This happens once, before the call enters the history. So the policy, the guards and the owner's approval all see
//! the call that will run.

mod arguments;
mod name;

use pinchbot_common::reply::loose_json;
use pinchbot_host::tool_search;
use pinchbot_model::ToolCall;
use serde_json::{Value, json};

use super::{ALL, Toolset};
use crate::context::TurnContext;

/// Whether the name stands for a tool, even one that this turn may not use.
pub fn is_a_tool(tools: &Toolset, written: &str) -> bool {
    meant_name(tools, written).is_some()
}

/// A call that is right already stays as it was written, byte for byte.
pub fn correct(tools: &Toolset, turn: &TurnContext, call: &mut ToolCall) {
    if let Some(name) = meant_name(tools, &call.name) {
        call.name = name.to_owned();
    }
    let Some(written) = loose_json(&call.arguments) else { return };
    let arguments = corrected_arguments(tools, turn, &call.name, written);
    if serde_json::from_str::<Value>(&call.arguments).ok().as_ref() != Some(&arguments) {
        call.arguments = arguments.to_string();
    }
}

fn meant_name<'a>(tools: &'a Toolset, written: &str) -> Option<&'a str> {
    let built_in = ALL.iter().map(|tool| tool.name).chain([tool_search::SEARCH, tool_search::CALL]);
    let known: Vec<&str> = built_in.chain(tools.mcp.iter().map(|tool| tool.name.as_str())).collect();
    name::meant(written, &known)
}

fn corrected_arguments(tools: &Toolset, turn: &TurnContext, name: &str, written: Value) -> Value {
    if let Some(tool) = tools.find(name) {
        return arguments::without_nulls(arguments::fitted(written, &(tool.parameters)(turn)));
    }
    if let Some(tool) = tools.mcp.iter().find(|tool| tool.name == name) {
        return arguments::fitted(written, &tool.parameters);
    }
    let inner = written["name"].as_str().filter(|_| name == tool_search::CALL).and_then(|it| meant_name(tools, it));
    match (inner, written) {
        (Some(inner), Value::Object(mut fields)) if inner != tool_search::CALL => {
            fields.remove("name");
            // Models also put the arguments beside the name.
            let given = fields.remove("arguments").unwrap_or(fields.into());
            json!({"name": inner, "arguments": corrected_arguments(tools, turn, inner, given)})
        }
        (_, written) => written,
    }
}

/// A name without its case and punctuation.
fn letters(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The one of `known` that differs from `written` at most in case and punctuation.
fn only_match<'a>(written: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = letters(written);
    let mut matches = known.filter(|name| letters(name) == wanted);
    matches.next().filter(|_| matches.next().is_none())
}
