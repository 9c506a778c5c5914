//! A server's tool, under a name and with a schema that every provider accepts.

use pinchbot_base::text;
use pinchbot_model::Fingerprint;
use serde_json::{Map, Value, json};

use crate::tool_search::Findable;

const MAX_NAME_LENGTH: usize = 64;
const MAX_LABEL_LENGTH: usize = 32;
const MAX_DESCRIPTION_LENGTH: usize = 2000;

/// A tool of an MCP server, as the model is offered it.
#[derive(Clone, Debug, PartialEq)]
pub struct McpTool {
    /// `server__tool`. It depends on no other tool, so a rule that names it always means this one.
    pub name: String,
    /// Its key under `mcp.servers`.
    pub server: String,
    pub description: String,
    /// A JSON Schema of type `object`.
    pub parameters: Value,
    /// The server says that the tool only reads. This is only as reliable as the server, so it never gives a room the
    /// tool.
    pub is_read_only: bool,
    pub(super) own_name: String,
}

impl McpTool {
    pub fn findable(&self) -> Findable {
        Findable {
            name: self.name.clone(),
            title: format!("{} {}", self.server, self.own_name),
            description: self.description.clone(),
            parameters: self.parameters.clone(),
        }
    }

    /// Returns `None` for a tool that has no name, or that runs only as a task that must be polled.
    pub(super) fn new(server: &str, described: &Value) -> Option<Self> {
        let own_name = described["name"].as_str().filter(|name| !name.is_empty())?;
        let description = [&described["description"], &described["title"]].into_iter().find_map(Value::as_str);
        let prefix = format!("{}__", label(server));
        let fitted = fit(own_name, own_name.replace(is_odd, "_"), MAX_NAME_LENGTH - prefix.len());
        (described["execution"]["taskSupport"] != "required").then(|| Self {
            name: prefix + &fitted,
            server: server.to_owned(),
            description: text::clip(description.unwrap_or(own_name).trim(), MAX_DESCRIPTION_LENGTH).into_owned(),
            parameters: object_schema(&described["inputSchema"]),
            is_read_only: described["annotations"]["readOnlyHint"] == true,
            own_name: own_name.to_owned(),
        })
    }
}

/// Makes a server's name usable in a tool's or a file's name. The result has no `__`, and starts with a letter as
/// Gemini demands.
pub(super) fn label(server: &str) -> String {
    let words: Vec<&str> = server.split(|c| is_odd(c) || c == '_').filter(|word| !word.is_empty()).collect();
    let plain = words.join("_");
    let plain = if plain.starts_with(|c: char| c.is_ascii_alphabetic()) { plain } else { format!("mcp{plain}") };
    fit(server, plain, MAX_LABEL_LENGTH)
}

fn is_odd(character: char) -> bool {
    !character.is_ascii_alphanumeric() && !matches!(character, '_' | '-')
}

/// A name that had to change gets a hash of the original at its end, so that two names never become the same.
fn fit(name: &str, mut plain: String, max_length: usize) -> String {
    if plain == name && name.len() <= max_length {
        return plain;
    }
    let mark = format!("-{:06x}", Fingerprint::of(name).0 >> 40);
    plain.truncate(max_length - mark.len());
    plain + &mark
}

/// A provider refuses a whole request for one schema that it dislikes. The server still checks each call.
fn object_schema(given: &Value) -> Value {
    let mut schema = given.as_object().cloned().unwrap_or_default();
    let properties_of = |schema: &Value| schema["properties"].as_object().cloned().unwrap_or_default();
    let mut properties = Map::new();
    for branches in ["allOf", "anyOf", "oneOf"].into_iter().filter_map(|key| schema.remove(key)) {
        for (name, property) in branches.as_array().into_iter().flatten().flat_map(properties_of) {
            let known = properties.entry(name).or_insert_with(|| property.clone());
            let is_same = *known == property;
            match known.get_mut("anyOf").and_then(Value::as_array_mut) {
                Some(choices) if choices.contains(&property) => {}
                Some(choices) => choices.push(property),
                None if is_same => {}
                None => *known = json!({"anyOf": [known, property]}),
            }
        }
    }
    properties.extend(properties_of(given));
    schema.retain(|key, value| match key.as_str() {
        "$schema" | "enum" | "not" => false,
        "required" => value.is_array(),
        _ => true,
    });
    schema.extend([("type".into(), "object".into()), ("properties".into(), properties.into())]);
    let mut schema = schema.into();
    give_arrays_items(&mut schema);
    schema
}

fn give_arrays_items(schema: &mut Value) {
    match schema {
        Value::Array(schemas) => schemas.iter_mut().for_each(give_arrays_items),
        Value::Object(fields) => {
            let is_array =
                |kind: &Value| kind == "array" || kind.as_array().is_some_and(|it| it.contains(&"array".into()));
            if fields.get("type").is_some_and(is_array) {
                fields.entry("items").or_insert_with(|| json!({}));
            }
            for (keyword, inner) in fields {
                match (keyword.as_str(), inner) {
                    ("const" | "enum", _) => {}
                    // These keys are the arguments' names, which may be spelt like keywords.
                    ("properties", Value::Object(arguments)) => arguments.values_mut().for_each(give_arrays_items),
                    (_, inner) => give_arrays_items(inner),
                }
            }
        }
        _ => {}
    }
}
