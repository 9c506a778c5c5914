//! Reads Chat Completions from OpenAI and from every server that roughly imitates it.

use std::borrow::Cow;

use serde::de::IgnoredAny;
use serde_json::Value;

use super::{Decoder, Progress, append, arguments, count, list, text};
use crate::{
    draft::Draft,
    failure::RawFailure,
    message::{ToolCall, Usage},
};

const THOUGHT: &str = "<thought>";

/// The decoder for Chat Completions.
#[derive(Default)]
pub(super) struct ChatDecoder {
    draft: Draft,
    text: String,
    /// `reasoning_content`, which goes back to the server.
    reasoning: String,
    /// `reasoning`, which only Ollama wants back.
    unreturned_reasoning: String,
    /// OpenRouter's `reasoning_details`.
    details: Vec<Value>,
    calls: Vec<PartialCall>,
    /// A signature that arrived separately from its call.
    loose_signature: Option<String>,
}

#[derive(Default)]
struct PartialCall {
    index: Option<u64>,
    id: String,
    name: String,
    arguments: String,
    signature: Option<String>,
}

impl Decoder for ChatDecoder {
    fn event(&mut self, chunk: Value) -> Result<Progress, RawFailure> {
        let choice = &chunk["choices"][0];
        if !choice["error"].is_null() || choice["finish_reason"] == "error" {
            return Err(RawFailure::from_event(choice));
        }
        if let Some(usage) =
            [&chunk["usage"], &choice["usage"], &chunk["x_groq"]["usage"]].into_iter().find(|usage| usage.is_object())
        {
            self.read_usage(usage);
        }
        self.delta(choice.get("delta").filter(|delta| delta.is_object()).unwrap_or(&choice["message"]));
        match text(&choice["finish_reason"]) {
            "" => Ok(Progress::Partial),
            reason => {
                self.draft.stop = reason.to_owned();
                Ok(Progress::Answered)
            }
        }
    }

    fn done(&self) -> Progress {
        Progress::Over
    }

    fn whole(&mut self, body: Value) -> Result<(), RawFailure> {
        self.event(body).map(drop)
    }

    fn so_far(&self) -> Cow<'_, str> {
        let withheld = THOUGHT.starts_with(&self.text) || self.calls.iter().any(|call| !call.name.is_empty());
        if withheld {
            return Cow::default();
        }
        let (_, answer) = split_thought(&self.text);
        answer.into()
    }

    fn finish(self: Box<Self>) -> Draft {
        let Self { mut draft, text, reasoning, unreturned_reasoning, details, calls, mut loose_signature } = *self;
        let (thought, text) = split_thought(&text);
        let detailed: String =
            details.iter().filter_map(|part| part["text"].as_str().or(part["summary"].as_str())).collect();
        // Some servers send the same reasoning in several of these fields.
        draft.readable(
            [&reasoning, &unreturned_reasoning, &detailed, thought]
                .into_iter()
                .find(|said| !said.is_empty())
                .unwrap_or_default(),
        );
        if !reasoning.is_empty() {
            draft.reasoning(reasoning);
        }
        details.into_iter().for_each(|detail| draft.opaque(detail));
        draft.text(text, None);
        let (calls, nameless): (Vec<_>, Vec<_>) = calls.into_iter().partition(|call| !call.name.is_empty());
        loose_signature = loose_signature.or(nameless.into_iter().find_map(|call| call.signature));
        for PartialCall { id, name, arguments, signature, .. } in calls {
            draft.call(ToolCall { id, name, arguments }, signature.or(loose_signature.take()));
        }
        draft
    }
}

impl ChatDecoder {
    fn read_usage(&mut self, usage: &Value) {
        let details = &usage["prompt_tokens_details"];
        let cached = [&details["cached_tokens"], &usage["prompt_cache_hit_tokens"], &usage["cached_tokens"]];
        let input = count(&usage["prompt_tokens"]);
        self.draft.usage = Usage {
            input,
            cached: cached.into_iter().find_map(Value::as_u64).unwrap_or_default(),
            written: count(&details["cache_write_tokens"]),
            written_long: 0,
            // Gemini counts its thinking only in the total.
            output: count(&usage["completion_tokens"]).max(count(&usage["total_tokens"]).saturating_sub(input)),
        };
        // With the owner's own key behind OpenRouter, `cost` is only its fee.
        let upstream = usage["cost_details"]["upstream_inference_cost"].as_f64().filter(|_| usage["is_byok"] == true);
        self.draft.cost = usage["cost"].as_f64().map(|cost| cost + upstream.unwrap_or_default());
    }

    fn delta(&mut self, delta: &Value) {
        // Mistral's content is a list, with its thinking among the parts.
        let parts = list(&delta["content"]).iter().filter(|part| part["type"] == "text").map(|part| &part["text"]);
        self.text.extend(parts.chain([&delta["content"], &delta["refusal"]]).map(text));
        self.reasoning.push_str(text(&delta["reasoning_content"]));
        self.unreturned_reasoning.push_str(text(&delta["reasoning"]));
        list(&delta["reasoning_details"]).iter().for_each(|detail| self.detail(detail));
        list(&delta["tool_calls"]).iter().for_each(|piece| self.call(piece));
        self.loose_signature = signature(delta).or(self.loose_signature.take());
    }

    /// Text comes in fragments, which must go back joined for the signature to hold.
    fn detail(&mut self, detail: &Value) {
        let continued = |last: &&mut Value| {
            last["type"] == detail["type"]
                && last["index"] == detail["index"]
                && detail["type"] != "reasoning.encrypted"
        };
        match self.details.last_mut().filter(continued) {
            Some(last) => {
                for key in ["text", "summary", "signature"] {
                    if let Some(more) = detail[key].as_str() {
                        append(last, key, more);
                    }
                }
            }
            None => self.details.push(detail.clone()),
        }
    }

    /// Not every server numbers its calls, and some give them all the same number.
    fn call(&mut self, piece: &Value) {
        let index = piece["index"].as_u64();
        let id = text(&piece["id"]);
        let name = text(&piece["function"]["name"]);
        let more = arguments(&piece["function"]["arguments"]);
        let latest = self.calls.iter().rposition(|call| index.is_none() || call.index == index);
        let begins_another = |call: &PartialCall| {
            let other_id = !id.is_empty() && !call.id.is_empty() && id != call.id;
            let was_whole =
                || call.arguments.ends_with('}') && serde_json::from_str::<IgnoredAny>(&call.arguments).is_ok();
            !name.is_empty()
                && !call.name.is_empty()
                && (other_id || name != call.name || (more.starts_with('{') && was_whole()))
        };
        let at = latest.filter(|at| !begins_another(&self.calls[*at])).unwrap_or_else(|| {
            self.calls.push(PartialCall { index, ..PartialCall::default() });
            self.calls.len() - 1
        });
        let call = &mut self.calls[at];
        for (field, value) in [(&mut call.id, id), (&mut call.name, name)] {
            if field.is_empty() {
                field.push_str(value);
            }
        }
        call.arguments.push_str(&more);
        call.signature = signature(piece).or(call.signature.take());
    }
}

/// Gemini puts its summary in a tag ahead of the answer.
fn split_thought(content: &str) -> (&str, &str) {
    content.strip_prefix(THOUGHT).map_or(("", content), |rest| rest.split_once("</thought>").unwrap_or((rest, "")))
}

fn signature(holder: &Value) -> Option<String> {
    holder["extra_content"]["google"]["thought_signature"].as_str().map(str::to_owned)
}
