//! The message that stands for all before it.

use pinchbot_model::Message;

use crate::header;

/// How the title of a summary begins.
pub const SUMMARY: &str = "Your summary of the conversation before this";

/// `replaced` are the messages that it stands for, of which the first may be an earlier summary.
pub fn summary(text: &str, replaced: &[Message]) -> Message {
    let count: usize = replaced.iter().map(stands_for).sum();
    Message::User { text: header::titled(&format!("{SUMMARY}; {count} earlier messages not shown"), text) }
}

pub fn is_summary(message: &Message) -> bool {
    after_title(message).is_some()
}

/// How many messages of the chat it stands for.
fn stands_for(message: &Message) -> usize {
    if let Some(rest) = after_title(message) {
        return rest.split(' ').nth(1).and_then(|count| count.parse().ok()).unwrap_or(1);
    }
    match message {
        Message::User { text } => header::count_messages(text),
        Message::Assistant(step) => step.calls.is_empty().into(),
        Message::ToolResult { .. } | Message::Picture(_) => 0,
    }
}

fn after_title(message: &Message) -> Option<&str> {
    let Message::User { text } = message else { return None };
    text.lines().next()?.strip_prefix('[')?.strip_prefix(SUMMARY)
}
