//! `tool_search` and `tool_call`, which stand in for tools whose schemas are not worth sending with every request.

use std::borrow::Cow;

use anyhow::{Context, Result, bail};
use pinchbot_base::text;
use pinchbot_model::{ToolCall, ToolSpec};
use pinchbot_workspace::memory::coverages;
use serde::Deserialize;
use serde_json::{Map, Value, json};

pub const SEARCH: &str = "tool_search";
pub const CALL: &str = "tool_call";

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
struct CallArguments {
    name: String,
    #[serde(default)]
    arguments: Value,
}

/// A tool that a search can find.
pub struct Findable {
    pub name: String,
    /// Its name as its maker wrote it, which may have more words.
    pub title: String,
    pub description: String,
    pub parameters: Value,
}

/// It names the tools or their servers, so that the model knows what is worth looking for.
pub fn search_spec(subjects: &[&str]) -> ToolSpec {
    ToolSpec::new(
        SEARCH,
        format!("Get the schema of another tool: {}", subjects.join(" ")),
        json!({"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}),
    )
}

pub fn call_spec() -> ToolSpec {
    ToolSpec::new(
        CALL,
        "Run a tool that tool_search found.",
        json!({
            "type": "object",
            "properties": {"name": {"type": "string"}, "arguments": {"type": "object", "additionalProperties": true}},
        }),
    )
}

/// Gives the call that a `tool_call` stands for, so that every rule holds for it as for a direct one.
pub fn unwrap_call(call: &ToolCall) -> Result<Cow<'_, ToolCall>> {
    if call.name != CALL {
        return Ok(Cow::Borrowed(call));
    }
    let inner: CallArguments = serde_json::from_str(&call.arguments).context("give the tool's name and arguments")?;
    let arguments = as_object(inner.arguments)?.to_string();
    Ok(Cow::Owned(ToolCall { id: call.id.clone(), name: inner.name, arguments }))
}

/// As [`unwrap_call`], but a `tool_call` that makes no sense stands for itself. It will run nothing.
pub fn meant(call: &ToolCall) -> Cow<'_, ToolCall> {
    unwrap_call(call).unwrap_or(Cow::Borrowed(call))
}

/// Models leave out empty arguments, and write nested ones as a string of JSON.
pub fn as_object(arguments: Value) -> Result<Value> {
    let arguments = match arguments {
        Value::Null => Map::new().into(),
        Value::String(json) => serde_json::from_str(&json).unwrap_or_default(),
        other => other,
    };
    if arguments.is_object() { Ok(arguments) } else { bail!("the arguments must be a JSON object") }
}

/// Returns the best few tools as a line of JSON each, followed by the names of others to try.
pub fn search(tools: &[Findable], query: &str) -> String {
    let ranked = rank(tools, query.trim());
    if ranked.is_empty() {
        return format!("No tool matches. There are: {}", names(tools.iter()));
    }
    let mut lines = Vec::new();
    let mut bytes = 0;
    for Findable { name, description, parameters, .. } in ranked.iter().take(MAX_HITS) {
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

fn rank<'a>(tools: &'a [Findable], query: &str) -> Vec<&'a Findable> {
    if let Some(named) = tools.iter().find(|tool| tool.name == query) {
        return vec![named];
    }
    let names: Vec<String> = tools.iter().map(|tool| words(&tool.title)).collect();
    let with_details = |(tool, name): (&Findable, &String)| {
        let properties = tool.parameters["properties"].as_object().into_iter().flatten();
        properties.fold(format!("{name} {}", tool.description), |all, (property, _)| all + " " + &words(property))
    };
    let texts: Vec<String> = tools.iter().zip(&names).map(with_details).collect();
    let query = words(query);
    let scores = coverages(&query, &names).into_iter().zip(coverages(&query, &texts));
    let scores = scores.map(|(of_name, of_all)| NAME_WEIGHT * of_name + of_all);
    let mut hits: Vec<_> = scores.zip(tools).filter(|(score, _)| *score > 0.0).collect();
    hits.sort_by(|(score_a, a), (score_b, b)| score_b.total_cmp(score_a).then(a.title.len().cmp(&b.title.len())));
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

fn names<'a>(tools: impl Iterator<Item = &'a Findable>) -> String {
    text::clip(&tools.map(|tool| tool.name.as_str()).collect::<Vec<_>>().join(", "), MAX_NAMES_LENGTH).into_owned()
}
