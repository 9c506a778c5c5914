//! What stands in the place of the model's own words, where they may repeat someone who is to leave the context.

use pinchbot_model::{Assistant, Message, ToolCall};

const ANSWER: &str = "[you answered; that is not shown, since it may repeat words that were removed]";
const ARGUMENTS: &str = r#"{"removed":true}"#;

/// Its calls stay, with no arguments, since each has a result. An answer becomes a note, which the model does not copy.
pub(super) fn erased_step(step: &Assistant) -> Message {
    if step.calls.is_empty() {
        return Message::User { text: ANSWER.into() };
    }
    let calls = step.calls.iter().map(|call| ToolCall { arguments: ARGUMENTS.into(), ..call.clone() }).collect();
    Message::Assistant(Assistant { calls, ..Assistant::default() })
}

pub(super) fn is_erased_answer(message: &Message) -> bool {
    matches!(message, Message::User { text } if text == ANSWER)
}
