//! Requests in Anthropic's Messages, with cache markers on the system prompt and the ends of the last two requests.

use serde::Serialize;
use serde_json::{Map, Value, value::RawValue};

use super::{CacheMarker, TextBlock};
use crate::{
    history::{History, Input, Piece, Turn},
    message::Schema,
    pictures::Encoded,
    spec::ModelSpec,
};

/// The JSON body of a Messages request.
#[derive(Serialize)]
pub(super) struct Body<'a> {
    model: &'a str,
    stream: bool,
    #[serde(flatten)]
    options: Map<String, Value>,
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
    input_schema: &'a Schema,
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

pub(super) fn body<'a>(
    spec: &'a ModelSpec,
    history: &'a History,
    options: Map<String, Value>,
    max_output: usize,
) -> Body<'a> {
    let cache_points = history.cache_points();
    let mut messages = Vec::new();
    for (at, turn) in history.turns.iter().enumerate() {
        let marked = cache_points.contains(&Some(at));
        match turn {
            Turn::User(inputs) => {
                let blocks =
                    inputs.iter().zip(1..).map(|(input, number)| input_block(input, marked && number == inputs.len()));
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
        model: &spec.model,
        stream: true,
        options,
        max_tokens: max_output,
        tools: tools
            .map(|tool| Tool { name: &tool.name, description: &tool.description, input_schema: &tool.parameters })
            .collect(),
        system: history.system.map(|text| [TextBlock::system(text, history)]),
        messages,
    }
}

fn input_block<'a>(input: &'a Input, marked: bool) -> Block<'a> {
    match input {
        Input::Text(text) => Block::Text(TextBlock::new(text, marked)),
        Input::Picture(shown) => Block::Image {
            source: Source { media_type: &shown.picture.media_type, data: Encoded::Base64(shown.picture) },
            cache_control: CacheMarker::when(marked),
        },
    }
}
