//! Takes the bulk out of earlier turns, with no model: tool results, pictures and chatter. The talk stays as it was.

use pinchbot_base::text::{self, Limit};
use pinchbot_model::{Assistant, Message};
use serde_json::Value;

use crate::header;

/// A shorter result or argument is not worth a note in its place.
const MAX_KEPT_BYTES: usize = 400;
const START_OF_A_RESULT: usize = 60;
const START_OF_AN_ARGUMENT: usize = 200;

/// What is taken out.
#[derive(Clone, Copy, PartialEq)]
pub enum Bulk {
    All,
    Pictures,
}

/// Returns what stands in a message's place, or `None` if it stays as it is.
pub(super) fn pruned(message: &Message, bulk: Bulk) -> Option<Message> {
    match (message, bulk) {
        (Message::Picture(_), _) => {
            Some(Message::User { text: "[picture not shown again; read its file, or reply to its message]".into() })
        }
        (_, Bulk::Pictures) => None,
        (Message::User { text }, _) => header::without_chatter(text).map(|text| Message::User { text }),
        (Message::ToolResult { call_id, text, failed }, _) => (text.len() > MAX_KEPT_BYTES).then(|| {
            let start = text::clip(text.lines().next().unwrap_or_default(), START_OF_A_RESULT);
            Message::ToolResult { call_id: call_id.clone(), text: note_for_result(text, &start), failed: *failed }
        }),
        (Message::Assistant(step), _) => {
            Some(pruned_step(step)).filter(|pruned| pruned != step).map(Message::Assistant)
        }
    }
}

fn note_for_result(result: &str, start: &str) -> String {
    let note = format!("[{} bytes not shown again; to see them repeat the call, if that does no harm]", result.len());
    if start.is_empty() { note } else { format!("{start}\n{note}") }
}

fn pruned_step(step: &Assistant) -> Assistant {
    let mut step = step.clone();
    step.drop_thinking();
    for call in step.calls.iter_mut().filter(|call| call.arguments.len() > MAX_KEPT_BYTES) {
        let mut arguments = serde_json::from_str(&call.arguments).unwrap_or(Value::Null);
        if shorten_strings(&mut arguments) || arguments.is_null() {
            call.arguments = arguments.to_string();
        }
    }
    step
}

/// The keys and the short values stay, so that the model still sees which file it wrote.
fn shorten_strings(value: &mut Value) -> bool {
    match value {
        Value::String(long) if long.len() > MAX_KEPT_BYTES => {
            text::head_and_tail(long, Limit::Bytes(START_OF_AN_ARGUMENT)).map(|short| *long = short).is_some()
        }
        Value::Array(items) => items.iter_mut().map(shorten_strings).filter(|is_cut| *is_cut).count() > 0,
        Value::Object(fields) => fields.values_mut().map(shorten_strings).filter(|is_cut| *is_cut).count() > 0,
        _ => false,
    }
}

/// The tokens that the messages would take once they are pruned.
pub fn size_of_talk(messages: &[Message]) -> usize {
    let size = |message: &Message| super::fit::tokens(pruned(message, Bulk::All).as_ref().unwrap_or(message));
    messages.iter().map(size).sum()
}

#[cfg(test)]
mod tests {
    use pinchbot_model::ToolCall;
    use serde_json::json;

    use super::*;

    #[test]
    fn what_is_pruned_once_is_not_pruned_again() {
        let long = "字".repeat(1000);
        let call = |arguments: String| ToolCall { id: "a".into(), name: "write".into(), arguments };
        let calls = vec![call(json!({"path": "plan.md", "content": long}).to_string()), call(long.clone())];
        let messages = [
            Message::Assistant(Assistant { calls, ..Assistant::default() }),
            Message::ToolResult { call_id: "a".into(), text: long, failed: false },
        ];
        for message in messages {
            let once = pruned(&message, Bulk::All).unwrap();
            assert!(once.role_and_text().1.len() < MAX_KEPT_BYTES, "{once:?}");
            assert_eq!(pruned(&once, Bulk::All), None);
        }
    }
}
