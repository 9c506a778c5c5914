//! Reads OpenAI's Responses, whose items each come once more, whole, when they are done.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::{Decoder, Progress, arguments, count, joined, list, text};
use crate::{
    draft::Draft,
    failure::RawFailure,
    message::{ToolCall, Usage},
};

/// The decoder for OpenAI's Responses.
#[derive(Default)]
pub(super) struct ResponsesDecoder {
    draft: Draft,
    /// The finished items. The copy in an `added` event can be partial.
    done: Vec<Value>,
    /// The text of a message that has not been finished.
    unfinished: String,
    /// The item that was begun last, which tells what that text is.
    begun: Value,
}

impl Decoder for ResponsesDecoder {
    fn event(&mut self, event: Value) -> Result<Progress, RawFailure> {
        match text(&event["type"]) {
            "response.output_text.delta" => self.unfinished.push_str(text(&event["delta"])),
            "response.output_item.added" => self.begun = event["item"].clone(),
            "response.output_item.done" => {
                if event["item"]["type"] == "message" {
                    self.unfinished.clear();
                }
                self.done.push(event["item"].clone());
            }
            "response.failed" => return Err(RawFailure::from_event(&event["response"]["error"])),
            "response.completed" | "response.incomplete" => {
                self.conclude(&event["response"]);
                return Ok(Progress::Over);
            }
            _ => {}
        }
        Ok(Progress::Partial)
    }

    fn whole(&mut self, response: Value) -> Result<(), RawFailure> {
        self.conclude(&response);
        Ok(())
    }

    fn so_far(&self) -> Cow<'_, str> {
        if self.done.iter().chain([&self.begun]).any(|item| item["type"] == "function_call") {
            return Cow::default();
        }
        let unfinished = (self.begun["phase"] != "commentary").then_some(self.unfinished.as_str());
        joined(self.done.iter().filter(|item| is_answer(item)).flat_map(words).chain(unfinished))
    }

    fn finish(self: Box<Self>) -> Draft {
        let Self { mut draft, done, unfinished, .. } = *self;
        let has_final_answer = done.iter().any(is_answer);
        for item in done {
            match text(&item["type"]) {
                "message" => {
                    let said: String = words(&item).collect();
                    match item["phase"].as_str() {
                        Some(phase @ "commentary") if has_final_answer => {
                            draft.opaque(
                                json!({"type": "message", "role": "assistant", "content": said, "phase": phase}),
                            );
                        }
                        phase => draft.text(&said, phase),
                    }
                }
                "function_call" => {
                    let id = text(&item["call_id"]).to_owned();
                    let name = text(&item["name"]).to_owned();
                    draft.call(ToolCall { id, name, arguments: arguments(&item["arguments"]) }, None);
                }
                "reasoning" => {
                    let summary = list(&item["summary"]);
                    let readable = if summary.is_empty() { list(&item["content"]) } else { summary };
                    readable.iter().for_each(|part| draft.readable(text(&part["text"])));
                    // Without its encrypted content an item is a reference to something that was never stored.
                    if item["encrypted_content"].is_string() {
                        draft.opaque(json!({
                            "type": "reasoning",
                            "id": item["id"],
                            "summary": summary,
                            "encrypted_content": item["encrypted_content"],
                        }));
                    }
                }
                _ => {}
            }
        }
        draft.text(&unfinished, None);
        draft
    }
}

fn is_answer(item: &Value) -> bool {
    item["type"] == "message" && item["phase"] != "commentary"
}

fn words(message: &Value) -> impl Iterator<Item = &str> {
    list(&message["content"]).iter().flat_map(|part| [&part["text"], &part["refusal"]]).map(text)
}

impl ResponsesDecoder {
    fn conclude(&mut self, response: &Value) {
        let output = list(&response["output"]);
        if output.len() > self.done.len() {
            self.done = output.to_vec();
            self.unfinished.clear();
        }
        let usage = &response["usage"];
        let cached = count(&usage["input_tokens_details"]["cached_tokens"]);
        let written = count(&usage["input_tokens_details"]["cache_write_tokens"]);
        self.draft.usage = Usage {
            input: count(&usage["input_tokens"]),
            cached,
            written,
            written_long: 0,
            output: count(&usage["output_tokens"]),
        };
        let status = response["status"].as_str().filter(|status| ["incomplete", "cancelled"].contains(status));
        self.draft.stop = response["incomplete_details"]["reason"].as_str().or(status).unwrap_or_default().to_owned();
    }
}
