//! `tool_search` and `tool_call`, which stand in for a list of tools that would fill the prompt.

use std::collections::BTreeSet;

use pinchbot_base::text;
use pinchbot_model::ToolSpec;
use pinchbot_workspace::memory::coverages;
use serde::Deserialize;
use serde_json::{Value, json};

use super::McpTool;

const MAX_HITS: usize = 5;
/// The best hit is given even if it is larger than this.
const MAX_HITS_BYTES: usize = 12 << 10;
const MAX_NAMES_LENGTH: usize = 2000;
const NAME_WEIGHT: f32 = 2.0;

/// The arguments of `tool_search`.
#[derive(Deserialize)]
pub struct SearchArguments {
    pub query: String,
}

/// The arguments of `tool_call`.
#[derive(Deserialize)]
pub struct CallArguments {
    pub name: String,
    #[serde(default)]
    pub arguments: Value,
}

/// It names the servers, so that the model knows what is worth looking for.
pub fn search_spec(tools: &[McpTool]) -> ToolSpec {
    let servers: Vec<&str> = tools.iter().map(|it| it.server.as_str()).collect::<BTreeSet<_>>().into_iter().collect();
    let query = format!("Keywords. There are tools for: {}", servers.join(", "));
    ToolSpec::new(
        "tool_search",
        "Find more tools, and their schemas, for tool_call.",
        json!({
            "type": "object",
            "properties": {"query": {"type": "string", "description": query}},
            "required": ["query"],
        }),
    )
}

pub fn call_spec() -> ToolSpec {
    ToolSpec::new(
        "tool_call",
        "Run a tool that tool_search found.",
        json!({
            "type": "object",
            "properties": {"name": {"type": "string"}, "arguments": {"type": "object", "additionalProperties": true}},
            "required": ["name", "arguments"],
        }),
    )
}

/// Returns the best few tools as a line of JSON each, followed by the names of others to try.
pub fn search(tools: &[McpTool], query: &str) -> String {
    let ranked = rank(tools, query.trim());
    if ranked.is_empty() {
        return format!("No tool matches. There are: {}", names(tools.iter()));
    }
    let mut lines = Vec::new();
    let mut bytes = 0;
    for McpTool { name, description, parameters, .. } in ranked.iter().take(MAX_HITS) {
        let line = format!(r#"{{"name":"{name}","description":{},"parameters":{parameters}}}"#, json!(description));
        bytes += line.len();
        if bytes > MAX_HITS_BYTES && !lines.is_empty() {
            break;
        }
        lines.push(line);
    }
    if ranked.len() > lines.len() {
        lines.push(format!("Search by name for: {}", names(ranked.into_iter().skip(lines.len()))));
    }
    lines.join("\n")
}

fn rank<'a>(tools: &'a [McpTool], query: &str) -> Vec<&'a McpTool> {
    if let Some(named) = tools.iter().find(|tool| tool.name == query) {
        return vec![named];
    }
    let names: Vec<String> = tools.iter().map(|tool| words(&format!("{} {}", tool.server, tool.own_name))).collect();
    let with_details = |(tool, name): (&McpTool, &String)| {
        let properties = tool.parameters["properties"].as_object().into_iter().flatten();
        properties.fold(format!("{name} {}", tool.description), |all, (property, _)| all + " " + &words(property))
    };
    let texts: Vec<String> = tools.iter().zip(&names).map(with_details).collect();
    let query = words(query);
    let scores = coverages(&query, &names).into_iter().zip(coverages(&query, &texts));
    let scores = scores.map(|(of_name, of_all)| NAME_WEIGHT * of_name + of_all);
    let mut hits: Vec<_> = scores.zip(tools).filter(|(score, _)| *score > 0.0).collect();
    hits.sort_by(|(score_a, a), (score_b, b)| score_b.total_cmp(score_a).then(a.own_name.len().cmp(&b.own_name.len())));
    hits.into_iter().map(|(_, tool)| tool).collect()
}

/// Returns the text twice, the second time with `camelCase` split, since `GitHub` is one word and `listIssues` is two.
fn words(text: &str) -> String {
    let mut words = format!("{text} ");
    for character in text.chars() {
        if character.is_uppercase() && words.ends_with(char::is_lowercase) {
            words.push(' ');
        }
        words.push(character);
    }
    words
}

fn names<'a>(tools: impl Iterator<Item = &'a McpTool>) -> String {
    text::clip(&tools.map(|tool| tool.name.as_str()).collect::<Vec<_>>().join(", "), MAX_NAMES_LENGTH).into_owned()
}
