//! A recorded request, read the same way whichever protocol carried it.

use std::time::Instant;

use axum::http::HeaderMap;
use serde_json::Value;

use super::pictures::{self, Picture};

/// Servers count a picture by its pixels, not by its bytes.
const PICTURE_WEIGHT: usize = 4000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Chat,
    Responses,
    Messages,
}

impl Protocol {
    pub const ALL: [Self; 3] = [Self::Chat, Self::Responses, Self::Messages];

    /// Its name in a provider's `api` setting.
    pub fn api(self) -> &'static str {
        match self {
            Self::Chat => "openai-completions",
            Self::Responses => "openai-responses",
            Self::Messages => "anthropic-messages",
        }
    }
}

#[derive(Debug)]
pub struct Seen {
    pub protocol: Protocol,
    pub headers: HeaderMap,
    /// The whole body, as sent.
    pub raw: String,
    /// The whole body, parsed.
    pub body: Value,
    /// Those of every message, in order.
    pub pictures: Vec<Picture>,
    /// Why the fake refused it, unless a script told it to.
    pub refusal: Option<String>,
    /// When it arrived.
    pub at: Instant,
    pub(super) entries: Vec<Entry>,
}

#[derive(Debug)]
pub(super) enum Entry {
    System(String),
    User(String),
    Assistant(String),
    Call { id: String, name: String, arguments: String },
    Result { id: String, text: String },
}

impl Seen {
    pub(super) fn new(protocol: Protocol, headers: HeaderMap, raw: String) -> Self {
        let body: Value = serde_json::from_str(&raw).unwrap_or_default();
        let system = ["system", "instructions"].into_iter().filter_map(|key| body.get(key));
        let mut entries: Vec<_> = system.map(|system| Entry::System(text_of(system))).collect();
        for message in messages(&body) {
            read_message(message, &mut entries);
        }
        let pictures = pictures::read(protocol, &body);
        Self { protocol, headers, raw, body, pictures, refusal: None, at: Instant::now(), entries }
    }

    pub fn model(&self) -> &str {
        self.body["model"].as_str().unwrap_or_default()
    }

    /// The longest answer that it asks for, in tokens.
    pub fn max_output(&self) -> usize {
        let fields = ["max_tokens", "max_completion_tokens", "max_output_tokens"];
        fields.iter().find_map(|field| self.body[field].as_u64()).unwrap_or_default() as usize
    }

    pub fn system(&self) -> String {
        self.pick(|entry| if let Entry::System(text) = entry { Some(text) } else { None }).join("\n")
    }

    /// The tools whose schemas were sent.
    pub fn listed_tools(&self) -> Vec<&str> {
        self.tool_definitions().filter_map(|tool| tool["name"].as_str()).collect()
    }

    /// The tools that the model was told of, by their schemas or in that of `tool_search`, sorted.
    pub fn tool_names(&self) -> Vec<&str> {
        let search = self.tool_definitions().find(|tool| tool["name"] == "tool_search");
        let named = search.and_then(|tool| tool["description"].as_str()?.split_once(": "));
        let mut names = self.listed_tools();
        names.retain(|name| !matches!(*name, "tool_search" | "tool_call"));
        names.extend(named.into_iter().flat_map(|(_, names)| names.split(' ')));
        names.sort_unstable();
        names
    }

    fn tool_definitions(&self) -> impl Iterator<Item = &Value> {
        list(&self.body["tools"]).iter().map(|tool| tool.get("function").unwrap_or(tool))
    }

    pub fn user_texts(&self) -> Vec<&str> {
        self.pick(|entry| if let Entry::User(text) = entry { Some(text) } else { None })
    }

    /// It passes over the line before a tool's pictures, and a job's last result, so that a script goes on after them.
    pub fn newest_user_text(&self) -> &str {
        let is_added =
            |text: &str| text == "[the pictures in those results]" || text.starts_with("[what this job last sent");
        self.user_texts().into_iter().rfind(|text| !is_added(text)).unwrap_or_default()
    }

    pub fn assistant_texts(&self) -> Vec<&str> {
        self.pick(|entry| if let Entry::Assistant(text) = entry { Some(text) } else { None })
    }

    pub fn tool_results(&self) -> Vec<&str> {
        self.pick(|entry| if let Entry::Result { text, .. } = entry { Some(text) } else { None })
    }

    /// Whether `text` stands anywhere in the request.
    pub fn contains(&self, text: &str) -> bool {
        let quoted = Value::from(text).to_string();
        self.raw.contains(quoted.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap())
    }

    /// Whether this is `earlier`, byte for byte, with messages added. Cache markers may move.
    pub fn extends(&self, earlier: &Self) -> bool {
        let unmarked = |seen: &Self| seen.raw.replace(r#","cache_control":{"type":"ephemeral"}"#, "");
        unmarked(earlier).strip_suffix("]}").is_some_and(|start| unmarked(self).starts_with(start))
    }

    /// Four for each token.
    pub(super) fn weight(&self) -> usize {
        let encoded: usize = self.pictures.iter().map(Picture::encoded_bytes).sum();
        self.raw.len() - encoded + self.pictures.len() * PICTURE_WEIGHT
    }

    fn pick(&self, text: impl Fn(&Entry) -> Option<&String>) -> Vec<&str> {
        self.entries.iter().filter_map(text).map(String::as_str).collect()
    }
}

pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn messages(body: &Value) -> &[Value] {
    list(body.get("input").unwrap_or(&body["messages"]))
}

/// Content is a string, or a list of parts.
pub(super) fn text_of(content: &Value) -> String {
    let parts = || list(content).iter().filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n");
    content.as_str().map_or_else(parts, str::to_owned)
}

fn read_message(message: &Value, entries: &mut Vec<Entry>) {
    let call = |id, name, arguments| Entry::Call { id: text_of(id), name: text_of(name), arguments };
    let result = |id, content| Entry::Result { id: text_of(id), text: text_of(content) };
    let said = |text: String| match message["role"].as_str() {
        Some("user") => Entry::User(text),
        Some("assistant") => Entry::Assistant(text),
        _ => Entry::System(text),
    };
    match (message["role"].as_str().or(message["type"].as_str()), &message["content"]) {
        (Some("tool"), content) => entries.push(result(&message["tool_call_id"], content)),
        (Some("function_call"), _) => {
            entries.push(call(&message["call_id"], &message["name"], text_of(&message["arguments"])))
        }
        (Some("function_call_output"), _) => entries.push(result(&message["call_id"], &message["output"])),
        (Some("reasoning"), _) => {}
        (_, Value::String(text)) => entries.push(said(text.clone())),
        (Some("user"), parts) if list(parts).iter().any(pictures::is_picture) => entries.push(said(text_of(parts))),
        (_, blocks) => entries.extend(list(blocks).iter().filter_map(|block| match block["type"].as_str() {
            Some("tool_use") => Some(call(&block["id"], &block["name"], block["input"].to_string())),
            Some("tool_result") => Some(result(&block["tool_use_id"], &block["content"])),
            _ => block["text"].as_str().map(|text| said(text.to_owned())),
        })),
    }
    for made in list(&message["tool_calls"]) {
        entries.push(call(&made["id"], &made["function"]["name"], text_of(&made["function"]["arguments"])));
    }
}
