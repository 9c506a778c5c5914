//! Plays a step as one protocol's events, in deltas so short that they cut words and tags apart.

use serde_json::{Value, json};

use super::{
    Hold, OLLAMA_MODEL, Protocol, Seen, Step,
    rules::{sealed, signature},
    seen::{list, messages},
    step::Ending,
};

const DELTA_CHARACTERS: usize = 3;
const OUTPUT_TOKENS: usize = 10;

/// Usage is a token for every four bytes of the request, half of them cached.
pub(super) struct Answer<'a> {
    pub seen: &'a Seen,
    pub step: &'a Step,
    /// One for each of the step's calls.
    pub ids: &'a [String],
}

/// The events that carry content, and those that close the stream.
type Events = (Vec<Value>, Vec<Value>);

impl Answer<'_> {
    /// The stream in runs of events, each to be sent after its hold.
    pub fn runs(&self) -> Vec<(Option<Hold>, String)> {
        let (mut events, closing) = match self.seen.protocol {
            Protocol::Chat => self.chat(),
            Protocol::Responses => self.responses(),
            Protocol::Messages => self.messages(),
        };
        if matches!(self.step.ending, Ending::Whole | Ending::OutputLimit | Ending::Reason(_)) {
            events.extend(closing);
        }
        let frame = |event: &Value| match (event.as_str(), event["type"].as_str()) {
            (Some(bare), _) => format!("data: {bare}\n\n"),
            (_, Some(name)) => format!("event: {name}\ndata: {event}\n\n"),
            _ => format!("data: {event}\n\n"),
        };
        let mut holds = self.step.pieces.iter().map(|(hold, _)| hold);
        let mut runs = vec![(None, String::new())];
        for event in &events {
            if carries_text(event)
                && let Some(Some(hold)) = holds.next()
            {
                runs.push((Some(hold.clone()), String::new()));
            }
            runs.last_mut().unwrap().1.push_str(&frame(event));
        }
        runs
    }

    fn text(&self) -> Vec<String> {
        match self.step.pieces.as_slice() {
            [] => pieces(&self.step.text),
            given => given.iter().map(|(_, piece)| piece.clone()).collect(),
        }
    }

    fn calls(&self) -> impl Iterator<Item = (&String, &String, &String)> {
        self.ids.iter().zip(&self.step.calls).map(|(id, (name, arguments))| (id, name, arguments))
    }

    fn input_tokens(&self) -> (usize, usize) {
        (self.seen.weight() / 4, self.seen.weight() / 8)
    }

    fn reason(&self, [stop, calls, limit]: [&'static str; 3]) -> &'static str {
        match self.step.ending {
            Ending::OutputLimit => limit,
            Ending::Reason(reason) => reason,
            _ if self.ids.is_empty() => stop,
            _ => calls,
        }
    }

    fn chat(&self) -> Events {
        let chunk =
            |delta, finish: Option<&str>| json!({"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]});
        let mut deltas = vec![json!({"role": "assistant", "content": null})];
        let field = if self.seen.model() == OLLAMA_MODEL { "reasoning" } else { "reasoning_content" };
        deltas.extend(pieces(&self.step.reasoning).iter().map(|piece| json!({field: piece})));
        deltas.extend(self.text().iter().map(|piece| json!({"content": piece})));
        for (index, (id, name, arguments)) in self.calls().enumerate() {
            let function = json!({"name": name, "arguments": ""});
            deltas.push(json!({"tool_calls": [{"index": index, "id": id, "type": "function", "function": function}]}));
            deltas.extend(
                pieces(arguments)
                    .iter()
                    .map(|piece| json!({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})),
            );
        }
        let mut closing = vec![chunk(json!({}), Some(self.reason(["stop", "tool_calls", "length"])))];
        if self.seen.body["stream_options"]["include_usage"] == true {
            let (input, cached) = self.input_tokens();
            let details = json!({"cached_tokens": cached});
            let usage = json!({
                "prompt_tokens": input,
                "completion_tokens": OUTPUT_TOKENS,
                "total_tokens": input + OUTPUT_TOKENS + self.step.hidden_tokens,
                "prompt_tokens_details": details,
            });
            closing.push(json!({"choices": [], "usage": usage}));
        }
        closing.push(json!("[DONE]"));
        (deltas.into_iter().map(|delta| chunk(delta, None)).collect(), closing)
    }

    fn responses(&self) -> Events {
        let mut items = Vec::new();
        if !self.step.reasoning.is_empty() {
            let asked = list(&self.seen.body["include"]).contains(&json!("reasoning.encrypted_content"));
            let summary = json!([{"type": "summary_text", "text": self.step.reasoning}]);
            let item =
                json!({"type": "reasoning", "summary": summary, "encrypted_content": asked.then(|| sealed(self.seen))});
            items.push((item, "response.reasoning_summary_text.delta", pieces(&self.step.reasoning)));
        }
        if !self.step.text.is_empty() {
            let phase = if self.ids.is_empty() { "final_answer" } else { "commentary" };
            let content = json!([{"type": "output_text", "text": self.step.text, "annotations": []}]);
            let item = json!({"type": "message", "role": "assistant", "phase": phase, "content": content});
            items.push((item, "response.output_text.delta", self.text()));
        }
        for (id, name, arguments) in self.calls() {
            let item = json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments});
            items.push((item, "response.function_call_arguments.delta", pieces(arguments)));
        }
        let mut events =
            vec![json!({"type": "response.created", "response": {"status": "in_progress", "error": null}})];
        for (index, (item, delta, text)) in items.iter_mut().enumerate() {
            item["id"] = json!(format!("item_{index}"));
            let begun = json!({"type": item["type"], "id": item["id"], "phase": item["phase"]});
            events.push(json!({"type": "response.output_item.added", "output_index": index, "item": begun}));
            events.extend(text.iter().map(|piece| json!({"type": delta, "output_index": index, "delta": piece})));
            events.push(json!({"type": "response.output_item.done", "output_index": index, "item": item}));
        }
        let (input, cached) = self.input_tokens();
        let reason = self.reason(["", "", "max_output_tokens"]);
        let status = if reason.is_empty() { "completed" } else { "incomplete" };
        let response = json!({
            "status": status,
            "error": null,
            "incomplete_details": (status == "incomplete").then(|| json!({"reason": reason})),
            "output": items.iter().map(|(item, ..)| item).collect::<Vec<_>>(),
            "usage": {"input_tokens": input, "input_tokens_details": {"cached_tokens": cached}, "output_tokens": OUTPUT_TOKENS},
        });
        (events, vec![json!({"type": format!("response.{status}"), "response": response})])
    }

    fn messages(&self) -> Events {
        let deltas = |kind: &str, key: &str, text: Vec<String>| {
            text.iter().map(|piece| json!({"type": kind, key: piece})).collect::<Vec<_>>()
        };
        let thought = |reasoning: &str| {
            let mut thinking = deltas("thinking_delta", "thinking", pieces(reasoning));
            let signature = signature(self.seen, messages(&self.seen.body).len(), reasoning);
            thinking.push(json!({"type": "signature_delta", "signature": signature}));
            (json!({"type": "thinking", "thinking": ""}), thinking)
        };
        let mut blocks = Vec::new();
        if !self.step.reasoning.is_empty() {
            blocks.push(thought(&self.step.reasoning));
        }
        if let Some((blank, reasoning)) = &self.step.second_thought {
            blocks.push((json!({"type": "text", "text": ""}), deltas("text_delta", "text", pieces(blank))));
            blocks.push(thought(reasoning));
        }
        if !self.step.text.is_empty() {
            blocks.push((json!({"type": "text", "text": ""}), deltas("text_delta", "text", self.text())));
        }
        for (id, name, arguments) in self.calls() {
            let start = json!({"type": "tool_use", "id": id, "name": name, "input": {}});
            blocks.push((start, deltas("input_json_delta", "partial_json", pieces(arguments))));
        }
        let (input, cached) = self.input_tokens();
        let usage = json!({"input_tokens": 1, "cache_read_input_tokens": cached, "cache_creation_input_tokens": input - cached - 1});
        let mut events =
            vec![json!({"type": "message_start", "message": {"content": [], "usage": usage}}), json!({"type": "ping"})];
        for (index, (start, deltas)) in blocks.into_iter().enumerate() {
            events.push(json!({"type": "content_block_start", "index": index, "content_block": start}));
            events.extend(
                deltas.into_iter().map(|delta| json!({"type": "content_block_delta", "index": index, "delta": delta})),
            );
            events.push(json!({"type": "content_block_stop", "index": index}));
        }
        let stop = json!({"stop_reason": self.reason(["end_turn", "tool_use", "max_tokens"])});
        let delta = json!({"type": "message_delta", "delta": stop, "usage": {"output_tokens": OUTPUT_TOKENS}});
        (events, vec![delta, json!({"type": "message_stop"})])
    }
}

fn carries_text(event: &Value) -> bool {
    event["choices"][0]["delta"]["content"].is_string()
        || event["type"] == "response.output_text.delta"
        || event["delta"]["type"] == "text_delta"
}

fn pieces(text: &str) -> Vec<String> {
    let mut characters = text.chars();
    std::iter::from_fn(move || {
        Some(characters.by_ref().take(DELTA_CHARACTERS).collect::<String>()).filter(|piece| !piece.is_empty())
    })
    .collect()
}
