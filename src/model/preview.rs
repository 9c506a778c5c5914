//! The stand-in that answers when no model is set. It uses no network, and never passes for a real one.

use crate::message::{Assistant, Completion, Message, Request, Usage, estimate_tokens};

pub(super) const REFERENCE: &str = "preview";

pub(super) fn answer(request: &Request) -> Completion {
    let files = request.system.lines().filter_map(|line| line.strip_prefix("<file name=\"")?.strip_suffix("\">"));
    let files = listed(files);
    let tools = listed(request.tools.iter().map(|tool| &*tool.name));
    let messages = request.messages.len();
    let tokens = request.estimated_tokens();
    let text = format!(
        "This is Pinchbot's preview, not a real model. To get real answers, put a key such as `ANTHROPIC_API_KEY` \
         in the environment or in `.env` in Pinchbot's home folder, and start it again.\n\n\
         A model would have been sent:\n\
         - Files: {files}\n\
         - Tools: {tools}\n\
         - Messages: {messages}\n\
         - Tokens: about {tokens}"
    );
    let usage = Usage { input: tokens as u64, output: estimate_tokens(&text) as u64, ..Usage::default() };
    Completion {
        assistant: Assistant { text, ..Assistant::default() },
        reasoning: String::new(),
        model: REFERENCE.to_owned(),
        usage,
        cost: None,
        cut_short: None,
        pictures_withheld: request.messages.iter().any(|message| matches!(message, Message::Picture(_))),
        wire: Default::default(),
    }
}

fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.map(|name| format!("`{name}`")).collect();
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}
