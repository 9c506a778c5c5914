//! A server's tool, under a name and with a schema that every provider accepts.

use pinchbot_base::text;
use pinchbot_model::{Fingerprint, ToolSpec};
use serde_json::Value;

use super::schema::object_schema;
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
    pub fn spec(&self) -> ToolSpec {
        let spec = ToolSpec::new(self.name.clone(), self.description.clone(), self.parameters.clone());
        ToolSpec { is_foreign: true, ..spec }
    }

    pub fn findable(&self) -> Findable {
        Findable {
            name: self.name.clone(),
            title: format!("{} {}", self.server, self.own_name),
            description: self.description.clone(),
            parameters: self.parameters.clone(),
        }
    }

    /// Returns `None` for a tool that has no name.
    pub(super) fn new(server: &str, described: &Value) -> Option<Self> {
        let own_name = described["name"].as_str().filter(|name| !name.is_empty())?;
        let description = [&described["description"], &described["title"]].into_iter().find_map(Value::as_str);
        let prefix = format!("{}__", label(server));
        let fitted = fit(own_name, own_name.replace(is_odd, "_"), MAX_NAME_LENGTH - prefix.len());
        Some(Self {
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
