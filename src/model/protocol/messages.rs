//! Anthropic's Messages, with cache markers on the system prompt and the ends of the last two requests.

use std::{borrow::Cow, collections::BTreeMap};

use serde::Serialize;
use serde_json::{Value, value::RawValue};

use super::{CacheMarker, Decoder, Dialect, Progress, TextBlock, append, arguments, count, joined, list, text};
use crate::model::{
    ToolCall, Usage,
    draft::Draft,
    failure::Fault,
    history::{History, Input, Piece, Turn},
    pictures::Encoded,
};

#[derive(Serialize)]
pub(super) struct Body<'a> {
    model: &'a str,
    stream: bool,
    #[serde(flatten)]
    thinking: Option<Value>,
    max_tokens: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system: Option<[TextBlock<'a>; 1]>,
    messages: Vec<Message<'a>>,
}

#[derive(Serialize)]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    input_schema: &'a Value,
}

/// The server joins consecutive user messages itself, so one that was sent never has to change.
#[derive(Serialize)]
#[serde(tag = "role", content = "content", rename_all = "snake_case")]
enum Message<'a> {
    User(Vec<Block<'a>>),
    Assistant(Vec<Block<'a>>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block<'a> {
    Image {
        source: Source<'a>,
        #[serde(skip_serializing_if = "Option::is_none")]
        cache_control: Option<CacheMarker>,
    },
    ToolUse {
        id: &'a str,
        name: &'a str,
        input: &'a RawValue,
    },
    ToolResult {
        tool_use_id: &'a str,
        content: &'a str,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        is_error: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        cache_control: Option<CacheMarker>,
    },
    #[serde(untagged)]
    Text(TextBlock<'a>),
    #[serde(untagged)]
    Opaque(&'a Value),
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "base64")]
struct Source<'a> {
    media_type: &'a str,
    data: Encoded<'a>,
}

pub(super) fn body<'a>(dialect: &'a Dialect, history: &'a History, thinking: Option<Value>) -> Body<'a> {
    let cache_points = history.cache_points();
    let mut messages = Vec::new();
    for (at, turn) in history.turns.iter().enumerate() {
        let marked = cache_points.contains(&Some(at));
        match turn {
            Turn::User(inputs) => {
                let blocks =
                    inputs.iter().zip(1..).map(|(input, number)| said(input, marked && number == inputs.len()));
                messages.push(Message::User(blocks.collect()));
            }
            Turn::Assistant(answer) => {
                let blocks = answer.pieces().into_iter().map(|piece| match piece {
                    Piece::Text { text, .. } => Block::Text(TextBlock::new(text, false)),
                    Piece::Call(call) => Block::ToolUse { id: &call.id, name: call.name, input: call.arguments },
                    Piece::Opaque(block) => Block::Opaque(block),
                });
                messages.push(Message::Assistant(blocks.collect()));
                let results = answer.calls.iter().zip(1..).map(|(call, number)| Block::ToolResult {
                    tool_use_id: &call.id,
                    content: call.result,
                    is_error: call.failed,
                    cache_control: CacheMarker::when(marked && number == answer.calls.len()),
                });
                messages.extend((!answer.calls.is_empty()).then(|| Message::User(results.collect())));
            }
        }
    }
    let tools = history.tools.iter();
    Body {
        model: &dialect.model,
        stream: true,
        thinking,
        max_tokens: dialect.max_output,
        tools: tools
            .map(|tool| Tool { name: &tool.name, description: &tool.description, input_schema: &tool.parameters })
            .collect(),
        system: history.system.map(|text| [TextBlock::new(text, true)]),
        messages,
    }
}

fn said<'a>(input: &'a Input, marked: bool) -> Block<'a> {
    match input {
        Input::Text(text) => Block::Text(TextBlock::new(text, marked)),
        Input::Picture(shown) => Block::Image {
            source: Source { media_type: &shown.picture.media_type, data: Encoded::Base64(shown.picture) },
            cache_control: CacheMarker::when(marked),
        },
    }
}

#[derive(Default)]
pub(super) struct Blocks {
    draft: Draft,
    by_index: BTreeMap<u64, Value>,
    /// Uncached, written to the cache, read from it, and output. Each report is a running total.
    tokens: [u64; 4],
}

impl Decoder for Blocks {
    fn event(&mut self, event: Value) -> Result<Progress, Fault> {
        let (index, delta) = (count(&event["index"]), &event["delta"]);
        match text(&event["type"]) {
            "message_start" => self.tally(&event["message"]["usage"]),
            "content_block_start" => drop(self.by_index.insert(index, event["content_block"].clone())),
            "content_block_delta" => {
                for key in ["text", "partial_json", "thinking", "signature"] {
                    if let (Some(block), Some(more)) = (self.by_index.get_mut(&index), delta[key].as_str()) {
                        append(block, key, more);
                    }
                }
            }
            "message_delta" => {
                self.tally(&event["usage"]);
                self.draft.stop = text(&delta["stop_reason"]).to_owned();
            }
            "message_stop" => return Ok(Progress::Over),
            _ => {}
        }
        Ok(Progress::Partial)
    }

    fn whole(&mut self, message: Value) -> Result<(), Fault> {
        self.by_index = (0..).zip(list(&message["content"]).iter().cloned()).collect();
        self.tally(&message["usage"]);
        self.draft.stop = text(&message["stop_reason"]).to_owned();
        Ok(())
    }

    fn so_far(&self) -> Cow<'_, str> {
        let blocks = self.by_index.values();
        if blocks.clone().any(|block| block["type"] == "tool_use") {
            return Cow::default();
        }
        joined(blocks.filter(|block| block["type"] == "text").map(|block| text(&block["text"])))
    }

    fn finish(self: Box<Self>) -> Draft {
        let Self { mut draft, by_index, tokens: [uncached, written, cached, output] } = *self;
        draft.usage = Usage { input: uncached.saturating_add(written).saturating_add(cached), cached, written, output };
        for block in by_index.into_values() {
            match text(&block["type"]) {
                "text" => draft.text(text(&block["text"]), None),
                "tool_use" => {
                    let (id, name) = (text(&block["id"]).to_owned(), text(&block["name"]).to_owned());
                    let arguments = arguments(block.get("partial_json").unwrap_or(&block["input"]));
                    draft.call(ToolCall { id, name, arguments }, None);
                }
                "thinking" | "redacted_thinking" => {
                    draft.readable(text(&block["thinking"]));
                    draft.opaque(block);
                }
                _ => {}
            }
        }
        draft
    }
}

impl Blocks {
    fn tally(&mut self, usage: &Value) {
        let keys = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"];
        for (total, key) in self.tokens.iter_mut().zip(keys) {
            *total = count(&usage[key]).max(*total);
        }
    }
}
