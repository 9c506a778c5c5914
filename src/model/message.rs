//! A conversation in no provider's terms.
//!
//! Sessions are stored in the serde form of [`Message`], so whatever was once written must stay readable.

use std::{borrow::Cow, fmt, path::PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{
    Value, json,
    value::{RawValue, to_raw_value},
};

use crate::thinking::Thinking;

/// One entry in a conversation with a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    User {
        text: String,
    },
    /// A picture follows the user's message that it came with, and is sent in the same turn.
    Picture(Picture),
    Assistant(Assistant),
    ToolResult {
        call_id: String,
        text: String,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        failed: bool,
    },
}

/// A picture that has been scaled for a model. Its file is read for each request, so it must not change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    pub path: PathBuf,
    pub media_type: String,
    /// The estimated cost in tokens.
    pub tokens: usize,
}

/// What a model wrote in one step: its text and its tool calls.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Assistant {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub native: Option<Native>,
}

/// A model's request to run a tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    /// The id is never empty, and is unique in the conversation.
    pub id: String,
    pub name: String,
    /// The arguments as the model wrote them. They may be invalid JSON.
    pub arguments: String,
}

impl ToolCall {
    /// An id for a call that came with none. Mistral accepts no other length.
    pub fn random_id() -> String {
        std::iter::repeat_with(fastrand::alphanumeric).take(9).collect()
    }
}

/// What a provider wants back beside the text and calls: thinking, signatures, phases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Native {
    /// The protocol and model that produced this data. It is sent to no other.
    pub(super) origin: String,
    /// The fingerprint of all that came before, where the provider signs that too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) prefix: Option<u64>,
    pub(super) parts: Vec<Part>,
}

/// One piece of an answer, in the provider's order. Text and calls are only pointed at, not stored twice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Part {
    /// The next `bytes` of the text.
    Text {
        bytes: usize,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        phase: Option<String>,
    },
    /// The next tool call.
    Call {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        signature: Option<String>,
    },
    /// Chat Completions' `reasoning_content`.
    Reasoning(String),
    /// A block or item that goes back as it came.
    Opaque(Value),
}

/// A tool as it is described to a model.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToolSpec {
    pub name: Cow<'static, str>,
    pub description: Cow<'static, str>,
    pub parameters: Schema,
    /// Someone else wrote its schema, so a server may refuse it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_foreign: bool,
}

/// A JSON Schema of type `object`. It is kept as text, which takes a tenth of the memory that a tree of values does.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Schema(Box<RawValue>);

impl Schema {
    pub fn as_str(&self) -> &str {
        self.0.get()
    }
}

impl ToolSpec {
    pub fn new(
        name: impl Into<Cow<'static, str>>,
        description: impl Into<Cow<'static, str>>,
        parameters: Value,
    ) -> Self {
        let parameters = Schema(to_raw_value(&parameters).expect("a JSON value can always be written"));
        Self { name: name.into(), description: description.into(), parameters, is_foreign: false }
    }

    /// The same tool with a schema that any server takes. The model reads the real one in the description.
    pub(super) fn with_schema_as_text(&self) -> Self {
        let description =
            format!("{}\nIts arguments follow this schema: {}", self.description, self.parameters.as_str());
        Self::new(
            self.name.clone(),
            description,
            json!({"type": "object", "properties": {}, "additionalProperties": true}),
        )
    }

    pub fn tokens(&self) -> usize {
        estimate_tokens(&format!("{} {} {}", self.name, self.description, self.parameters.as_str()))
    }
}

/// A callback that receives an answer's text while it is streamed.
pub type Watcher<'a> = &'a (dyn Fn(&str) + Send + Sync);

/// Everything that one model call sends.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub system: &'a str,
    /// If there are no tools, past calls and their results are sent as text.
    pub tools: &'a [ToolSpec],
    pub messages: &'a [Message],
    /// This routes a session's requests to one prompt cache. Only its hash is sent.
    pub session: &'a str,
    /// With `None`, the model uses its default level.
    pub thinking: Option<Thinking>,
    /// Asks for a readable summary of the reasoning, where one comes only on request.
    pub show_reasoning: bool,
    /// Asks that the tools and the system prompt stay cached for an hour, where that is on offer. Writing costs more.
    pub long_cache: bool,
    /// It is called with the answer's whole text whenever that grows, and with `""` when an attempt fails or turns out
    /// to call a tool.
    pub watcher: Option<Watcher<'a>>,
}

impl fmt::Debug for Request<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Request");
        fields.field("session", &self.session).field("messages", &self.messages).finish_non_exhaustive()
    }
}

/// A model's answer, with what it cost.
#[derive(Clone, Debug, PartialEq)]
pub struct Completion {
    pub assistant: Assistant,
    /// Whatever readable reasoning came with the answer.
    pub reasoning: String,
    /// The reference of the model that answered.
    pub model: String,
    pub usage: Usage,
    /// The cost in dollars, if the model has a price.
    pub cost: Option<f64>,
    /// Why the answer is not whole, if it is not.
    pub cut_short: Option<CutShort>,
    /// The request has pictures, but the model was shown none, because it takes only text or its server refused them.
    pub pictures_withheld: bool,
    pub wire: Wire,
}

/// Why an answer is not whole. Its tool calls must not run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CutShort {
    AtLimit,
    ByProvider,
}

/// How a request was worded for its server, so that its body can be made again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Wire {
    pub(super) quirks: u32,
    /// How many of the oldest pictures were left out.
    pub(super) skipped: usize,
    /// The longest answer that was asked for, if that was less than the model's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) max_output: Option<usize>,
    /// The fingerprint of the body.
    pub(super) fingerprint: u64,
}

/// Tokens, as the provider counted them, or estimated where it did not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// The whole prompt, tokens read from the cache and written to it included.
    pub input: u64,
    pub cached: u64,
    #[serde(default)]
    pub written: u64,
    /// The part of `written` that stays cached for an hour.
    #[serde(default)]
    pub written_long: u64,
    pub output: u64,
}

/// Estimates a quarter of a token for an ASCII character, about half for a Cyrillic or Arabic one, and one for a
/// Chinese one.
pub fn estimate_tokens(text: &str) -> usize {
    let characters = text.chars().count();
    (2 * characters + 3 * (text.len() - characters)).div_ceil(8)
}

impl Message {
    /// Returns the role and the text in a form for people to read.
    pub fn role_and_text(&self) -> (&'static str, String) {
        match self {
            Self::User { text } => ("user", text.clone()),
            Self::Picture(picture) => ("picture", picture.path.to_string_lossy().into()),
            Self::ToolResult { text, .. } => ("result", text.clone()),
            Self::Assistant(step) => {
                let calls: String =
                    step.calls.iter().map(|call| format!("\n{} {}", call.name, call.arguments)).collect();
                ("assistant", format!("{}{calls}", step.text).trim().to_owned())
            }
        }
    }
}

impl Assistant {
    /// Drops the reasoning that came with it. Providers need that back only within its own turn.
    pub fn drop_thinking(&mut self) {
        if let Some(native) = &mut self.native {
            native.parts.retain(|part| matches!(part, Part::Text { .. } | Part::Call { .. }));
        }
    }

    pub(super) fn estimated_tokens(&self) -> usize {
        let calls = self.calls.iter().map(|call| estimate_tokens(&call.name) + estimate_tokens(&call.arguments));
        estimate_tokens(&self.text) + calls.sum::<usize>()
    }
}

impl Request<'_> {
    pub(crate) fn estimated_tokens(&self) -> usize {
        let tools = self.tools.iter().map(ToolSpec::tokens);
        let messages = self.messages.iter().map(|message| match message {
            Message::User { text } | Message::ToolResult { text, .. } => estimate_tokens(text),
            Message::Picture(picture) => picture.tokens,
            Message::Assistant(assistant) => assistant.estimated_tokens(),
        });
        estimate_tokens(self.system) + tools.chain(messages).sum::<usize>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_sessions_stay_readable() {
        let stored = [
            r#"{"user":{"text":"hi"}}"#,
            r#"{"picture":{"path":"a/b.jpg","media_type":"image/jpeg","tokens":900}}"#,
            r#"{"assistant":{"text":"hello"}}"#,
            r#"{"assistant":{"calls":[{"id":"a","name":"read","arguments":"{"}]}}"#,
            r#"{"assistant":{"text":"x","native":{"origin":"chat a/b","prefix":7,"parts":[{"reasoning":"hm"},{"opaque":{"k":1}},{"text":{"bytes":1,"phase":"p"}},{"call":{"signature":"s"}}]}}}"#,
            r#"{"tool_result":{"call_id":"a","text":"done"}}"#,
            r#"{"tool_result":{"call_id":"a","text":"no","failed":true}}"#,
        ];
        for json in stored {
            assert_eq!(serde_json::to_string(&serde_json::from_str::<Message>(json).unwrap()).unwrap(), json);
        }
    }

    #[test]
    fn the_estimate_holds_beyond_english() {
        for (text, tokens) in [("", 0), ("a", 1), ("The oven is off.", 4), ("周五去牙医诊所复查", 9), ("привет", 4)]
        {
            assert_eq!(estimate_tokens(text), tokens, "{text}");
        }
    }
}
