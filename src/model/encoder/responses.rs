//! Requests in OpenAI's Responses, with nothing stored on the server: reasoning travels encrypted, in the history.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::{
    history::{History, Input, Piece, Turn},
    message::Schema,
    pictures::Encoded,
    quirks::Quirk,
    spec::ModelSpec,
    wording::Wording,
};

/// The JSON body of a Responses request.
#[derive(Serialize)]
pub(super) struct Body<'a> {
    model: &'a str,
    stream: bool,
    #[serde(flatten)]
    options: Map<String, Value>,
    store: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    include: Option<[&'a str; 1]>,
    max_output_tokens: usize,
    prompt_cache_key: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    instructions: Option<&'a str>,
    input: Vec<Item<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    parameters: &'a Schema,
    strict: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item<'a> {
    Message {
        role: &'a str,
        content: Content<'a>,
        #[serde(skip_serializing_if = "Option::is_none")]
        phase: Option<&'a str>,
    },
    FunctionCall {
        call_id: &'a str,
        name: &'a str,
        arguments: &'a str,
    },
    FunctionCallOutput {
        call_id: &'a str,
        output: &'a str,
    },
    #[serde(untagged)]
    Opaque(&'a Value),
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Plain(&'a str),
    Parts(Vec<InputPart<'a>>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum InputPart<'a> {
    InputText { text: &'a str },
    InputImage { image_url: Encoded<'a>, detail: &'a str },
}

pub(super) fn body<'a>(
    spec: &'a ModelSpec,
    history: &'a History,
    options: Map<String, Value>,
    cache_key: String,
    wording: Wording,
) -> Body<'a> {
    let Wording { quirks, max_output, .. } = wording;
    let mut input = Vec::new();
    for turn in &history.turns {
        match turn {
            Turn::User(inputs) => input.push(Item::Message { role: "user", content: content(inputs), phase: None }),
            Turn::Assistant(answer) => {
                input.extend(answer.pieces().into_iter().map(|piece| match piece {
                    Piece::Text { text, phase } => {
                        Item::Message { role: "assistant", content: Content::Plain(text), phase }
                    }
                    Piece::Call(call) => {
                        Item::FunctionCall { call_id: &call.id, name: call.name, arguments: call.arguments.get() }
                    }
                    Piece::Opaque(item) => Item::Opaque(item),
                }));
                input.extend(
                    answer.calls.iter().map(|call| Item::FunctionCallOutput { call_id: &call.id, output: call.result }),
                );
            }
        }
    }
    let tools = history.tools.iter();
    Body {
        model: &spec.model,
        stream: true,
        options,
        store: false,
        include: (!quirks.has(Quirk::NoEncryptedReasoning)).then_some(["reasoning.encrypted_content"]),
        max_output_tokens: max_output,
        prompt_cache_key: cache_key,
        tools: tools
            .map(|tool| Tool {
                name: &tool.name,
                description: &tool.description,
                parameters: &tool.parameters,
                strict: false,
            })
            .collect(),
        instructions: history.system,
        input,
    }
}

fn content<'a>(inputs: &'a [Input]) -> Content<'a> {
    let parts = inputs.iter().map(|input| match input {
        Input::Text(text) => InputPart::InputText { text },
        Input::Picture(shown) => InputPart::InputImage { image_url: Encoded::DataUrl(shown.picture), detail: "auto" },
    });
    if let [Input::Text(text)] = inputs { Content::Plain(text) } else { Content::Parts(parts.collect()) }
}
