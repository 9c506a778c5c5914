//! Reads Anthropic's Messages, whose blocks arrive in pieces.

use std::{borrow::Cow, collections::BTreeMap};

use serde_json::Value;

use super::{Decoder, Progress, append, arguments, count, joined, list, text};
use crate::{
    draft::Draft,
    failure::RawFailure,
    message::{ToolCall, Usage},
};

/// The decoder for Anthropic's Messages.
#[derive(Default)]
pub(super) struct MessagesDecoder {
    draft: Draft,
    by_index: BTreeMap<u64, Value>,
    /// The counts of uncached input, cache writes, those of them for an hour, cache reads and output. Each report is a
    /// running total.
    tokens: [u64; 5],
}

impl Decoder for MessagesDecoder {
    fn event(&mut self, event: Value) -> Result<Progress, RawFailure> {
        let index = count(&event["index"]);
        let delta = &event["delta"];
        match text(&event["type"]) {
            "message_start" => self.read_usage(&event["message"]["usage"]),
            "content_block_start" => {
                self.by_index.insert(index, event["content_block"].clone());
            }
            "content_block_delta" => {
                for key in ["text", "partial_json", "thinking", "signature"] {
                    if let (Some(block), Some(more)) = (self.by_index.get_mut(&index), delta[key].as_str()) {
                        append(block, key, more);
                    }
                }
            }
            "message_delta" => {
                self.read_usage(&event["usage"]);
                self.draft.stop = text(&delta["stop_reason"]).to_owned();
            }
            "message_stop" => return Ok(Progress::Over),
            _ => {}
        }
        Ok(Progress::Partial)
    }

    fn whole(&mut self, message: Value) -> Result<(), RawFailure> {
        self.by_index = (0..).zip(list(&message["content"]).iter().cloned()).collect();
        self.read_usage(&message["usage"]);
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
        let Self { mut draft, by_index, tokens: [uncached, written, written_long, cached, output] } = *self;
        let input = uncached.saturating_add(written).saturating_add(cached);
        draft.usage = Usage { input, cached, written, written_long, output };
        for block in by_index.into_values() {
            match text(&block["type"]) {
                "text" if text(&block["text"]).is_empty() => draft.empty_text(),
                "text" => draft.text(text(&block["text"]), None),
                "tool_use" => {
                    let id = text(&block["id"]).to_owned();
                    let name = text(&block["name"]).to_owned();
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

impl MessagesDecoder {
    fn read_usage(&mut self, usage: &Value) {
        let counts = [
            &usage["input_tokens"],
            &usage["cache_creation_input_tokens"],
            &usage["cache_creation"]["ephemeral_1h_input_tokens"],
            &usage["cache_read_input_tokens"],
            &usage["output_tokens"],
        ];
        for (total, reported) in self.tokens.iter_mut().zip(counts) {
            *total = count(reported).max(*total);
        }
    }
}
