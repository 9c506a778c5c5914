//! Requests in OpenAI's Chat Completions, with only the fields that compatible servers share unless a quirk adds one.

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::TextBlock;
use crate::{
    history::{Answer, History, Input, Turn},
    message::{Part, Schema},
    pictures::Encoded,
    quirks::{Quirk, Quirks},
    spec::ModelSpec,
    wording::Wording,
};

/// Gemini accepts this signature on a call that it did not make itself.
const UNSIGNED: &str = "skip_thought_signature_validator";

/// The JSON body of a Chat Completions request.
#[derive(Serialize)]
pub(super) struct Body<'a> {
    model: &'a str,
    stream: bool,
    #[serde(flatten)]
    options: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stream_options: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_completion_tokens: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt_cache_key: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    messages: Vec<Message<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    function: Definition<'a>,
}

#[derive(Serialize)]
struct Definition<'a> {
    name: &'a str,
    description: &'a str,
    parameters: &'a Schema,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
enum Message<'a> {
    System {
        content: Content<'a>,
    },
    User {
        content: Content<'a>,
    },
    Assistant {
        content: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning_content: Option<&'a str>,
        /// Ollama's name for the same.
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning: Option<&'a str>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        reasoning_details: Vec<&'a Value>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<Call<'a>>,
    },
    Tool {
        tool_call_id: &'a str,
        content: Content<'a>,
    },
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Plain(&'a str),
    /// Only a block can carry a cache marker.
    Blocks(Vec<Block<'a>>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block<'a> {
    ImageUrl {
        image_url: Link<'a>,
    },
    #[serde(untagged)]
    Text(TextBlock<'a>),
}

#[derive(Serialize)]
struct Link<'a> {
    url: Encoded<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Call<'a> {
    id: &'a str,
    function: Invocation<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extra_content: Option<Extra<'a>>,
}

#[derive(Serialize)]
struct Invocation<'a> {
    name: &'a str,
    arguments: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Extra<'a> {
    Google { thought_signature: &'a str },
}

pub(super) fn body<'a>(
    spec: &'a ModelSpec,
    history: &'a History,
    options: Map<String, Value>,
    cache_key: String,
    wording: Wording,
) -> Body<'a> {
    let Wording { quirks, max_output, .. } = wording;
    let content_of = |block: TextBlock<'a>| {
        if quirks.has(Quirk::Claude) { Content::Blocks(vec![Block::Text(block)]) } else { Content::Plain(block.text) }
    };
    let content = |text, marked| content_of(TextBlock::new(text, marked));
    let cache_points = history.cache_points();
    let system = history.system.map(|text| Message::System { content: content_of(TextBlock::system(text, history)) });
    let mut messages = Vec::from_iter(system);
    for (at, turn) in history.turns.iter().enumerate() {
        let marked = cache_points.contains(&Some(at));
        match turn {
            Turn::User(inputs) => messages.push(Message::User {
                content: match inputs.as_slice() {
                    [Input::Text(text)] => content(text, marked),
                    _ => blocks(inputs, marked && quirks.has(Quirk::Claude)),
                },
            }),
            Turn::Assistant(answer) => {
                messages.push(assistant(answer, spec, quirks));
                messages.extend(answer.calls.iter().zip(1..).map(|(call, number)| Message::Tool {
                    tool_call_id: &call.id,
                    content: content(call.result, marked && number == answer.calls.len()),
                }));
            }
        }
    }
    let tools = history.tools.iter().map(|tool| Tool {
        function: Definition { name: &tool.name, description: &tool.description, parameters: &tool.parameters },
    });
    Body {
        model: &spec.model,
        stream: true,
        options,
        stream_options: (!quirks.has(Quirk::NoStreamOptions)).then(|| json!({"include_usage": true})),
        max_tokens: (!quirks.has(Quirk::MaxCompletionTokens)).then_some(max_output),
        max_completion_tokens: quirks.has(Quirk::MaxCompletionTokens).then_some(max_output),
        prompt_cache_key: quirks.has(Quirk::CacheKey).then_some(cache_key),
        tools: tools.collect(),
        messages,
    }
}

/// OpenRouter takes a cache marker only on text.
fn blocks<'a>(inputs: &'a [Input], marked: bool) -> Content<'a> {
    let last_text = inputs.iter().rposition(|input| matches!(input, Input::Text(_)));
    let blocks = inputs.iter().enumerate().map(|(at, input)| match input {
        Input::Text(text) => Block::Text(TextBlock::new(text, marked && last_text == Some(at))),
        Input::Picture(shown) => Block::ImageUrl { image_url: Link { url: Encoded::DataUrl(shown.picture) } },
    });
    Content::Blocks(blocks.collect())
}

fn assistant<'a>(answer: &'a Answer, spec: &ModelSpec, quirks: Quirks) -> Message<'a> {
    let parts = answer.parts().iter();
    let reasoning =
        parts.clone().find_map(|part| if let Part::Reasoning(text) = part { Some(text.as_str()) } else { None });
    let mut signatures =
        parts.filter_map(|part| if let Part::Call { signature } = part { Some(signature.as_deref()) } else { None });
    // Gemini signs only the first of several calls.
    let mut stand_in = quirks.has(Quirk::SignedCalls).then_some(UNSIGNED);
    let calls = answer.calls.iter().map(|call| {
        let signature = signatures.next().flatten().or(stand_in.take());
        Call {
            id: &call.id,
            function: Invocation { name: call.name, arguments: call.arguments.get() },
            extra_content: signature.map(|thought_signature| Extra::Google { thought_signature }),
        }
    });
    Message::Assistant {
        content: Some(&*answer.text).filter(|text| !text.is_empty()),
        reasoning_content: if quirks.has(Quirk::ReasoningAlways) {
            reasoning.or(Some(""))
        } else {
            reasoning.filter(|_| !spec.preset.is_ollama())
        },
        reasoning: reasoning.filter(|_| spec.preset.is_ollama()),
        reasoning_details: answer.opaque().collect(),
        tool_calls: calls.collect(),
    }
}
