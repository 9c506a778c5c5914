//! An answer as a decoder assembles it, and the checks that make it a [`Completion`].

use std::collections::HashSet;

use pinchbot_common::reply;
use serde_json::Value;

use crate::{
    failure::{FailureClass, RawFailure},
    message::{Assistant, Completion, Message, Native, Part, Request, ToolCall, Usage, estimate_tokens},
    spec::ModelSpec,
    stop::Stop,
};

/// An answer that is being assembled from a response.
#[derive(Default)]
pub(super) struct Draft {
    assistant: Assistant,
    parts: Vec<Part>,
    readable: String,
    pub usage: Usage,
    /// The cost that the provider reported.
    pub cost: Option<f64>,
    /// Why the model stopped, in the provider's word.
    pub stop: String,
}

impl Draft {
    pub fn text(&mut self, text: &str, phase: Option<&str>) {
        if !text.is_empty() {
            self.assistant.text.push_str(text);
            self.parts.push(Part::Text { bytes: text.len(), phase: phase.map(str::to_owned) });
        }
    }

    /// Keeps the place of a text block that has no text, since that may part two blocks of thinking.
    pub fn empty_text(&mut self) {
        self.parts.push(Part::Text { bytes: 0, phase: None });
    }

    pub fn call(&mut self, mut call: ToolCall, signature: Option<String>) {
        if call.arguments.trim().is_empty() {
            call.arguments = "{}".to_owned();
        }
        self.assistant.calls.push(call);
        self.parts.push(Part::Call { signature });
    }

    pub fn reasoning(&mut self, reasoning: String) {
        self.parts.push(Part::Reasoning(reasoning));
    }

    /// Adds a paragraph of reasoning for people to read. Only Ollama is sent it back.
    pub fn readable(&mut self, reasoning: &str) {
        let gap = if self.readable.is_empty() { "" } else { "\n\n" };
        if !reasoning.trim().is_empty() {
            self.readable.extend([gap, reasoning.trim()]);
        }
    }

    pub fn opaque(&mut self, value: Value) {
        self.parts.push(Part::Opaque(value));
    }

    /// Estimates the tokens of all that the model wrote, its reasoning included.
    pub fn estimated_tokens(&self) -> usize {
        self.assistant.estimated_tokens() + estimate_tokens(&self.readable)
    }

    pub fn into_completion(
        self,
        request: &Request,
        spec: &ModelSpec,
        prefix: Option<u64>,
        pictures_withheld: bool,
    ) -> Result<Completion, RawFailure> {
        let Self { mut assistant, mut parts, readable, usage, cost, stop } = self;
        let ending = Stop::named(&stop);
        let is_blank = || reply::parse(&assistant.text).is_blank();
        if let Some(class) = ending.failure(is_blank) {
            return Err(RawFailure::new(class, format!("it stopped with {stop}")));
        }
        if ending == Stop::Halted {
            assistant.calls.clear();
            parts.clear();
        }
        // It is normal for a model to stop after a tool with nothing to add. The caller decides what that means.
        let may_be_blank = ending == Stop::Whole && matches!(request.messages.last(), Some(Message::ToolResult { .. }));
        if !may_be_blank && assistant.calls.is_empty() && is_blank() {
            let detail = if stop.is_empty() { "no reason given".to_owned() } else { format!("it stopped with {stop}") };
            let class = match ending {
                Stop::WindowFull => FailureClass::Overflow,
                Stop::OutputLimit => FailureClass::OutputLimit,
                _ => FailureClass::Empty,
            };
            return Err(RawFailure::new(class, detail));
        }
        make_ids_unique(&mut assistant.calls, request.messages);
        let has_reasoning = parts.iter().any(|part| matches!(part, Part::Reasoning(_)));
        if spec.preset.is_ollama() && !assistant.calls.is_empty() && !readable.is_empty() && !has_reasoning {
            parts.insert(0, Part::Reasoning(readable.clone()));
        }
        // Servers refuse a thinking block that has no text or call after it.
        while matches!(parts.last(), Some(Part::Opaque(_))) {
            parts.pop();
        }
        if !parts.iter().all(|part| matches!(part, Part::Text { phase: None, .. } | Part::Call { signature: None })) {
            assistant.native = Some(Native { origin: spec.origin.clone(), prefix, parts });
        }
        let cut_short = ending.cut_short();
        let model = spec.reference.clone();
        let cost = spec.pricing.cost(usage, cost);
        Ok(Completion {
            assistant,
            reasoning: readable,
            model,
            usage,
            cost,
            cut_short,
            pictures_withheld,
            wire: Default::default(),
        })
    }
}

/// Some servers send no ids, and some count from zero in every answer.
fn make_ids_unique(calls: &mut [ToolCall], history: &[Message]) {
    if calls.is_empty() {
        return;
    }
    let earlier = history.iter().flat_map(|message| match message {
        Message::Assistant(assistant) => assistant.calls.as_slice(),
        _ => &[],
    });
    let mut taken: HashSet<&str> = earlier.map(|call| call.id.as_str()).chain([""]).collect();
    for call in calls {
        if taken.contains(call.id.as_str()) {
            call.id = ToolCall::random_id();
        }
        taken.insert(&call.id);
    }
}
