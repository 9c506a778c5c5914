//! Puts a note in the place of each message of a history that is lost.
//!
//! Every message keeps its position, and every tool call keeps its one result, since providers refuse anything else.

use std::collections::VecDeque;

use pinchbot_model::{Assistant, Message, ToolCall};

const MISSING: &str = "[A message is missing here: its stored copy is damaged]";
const MISSING_RESULT: &str = "[This result is missing: its stored copy is damaged]";

pub(crate) fn fill(messages: Vec<Option<Message>>) -> Vec<Message> {
    let mut filled = Vec::with_capacity(messages.len());
    let mut unanswered = VecDeque::new();
    let mut rest = messages.into_iter();
    while let Some(message) = rest.next() {
        let message = message.unwrap_or_else(|| stand_in(unanswered.front(), rest.as_slice()));
        match &message {
            Message::Assistant(answer) => unanswered = answer.calls.iter().map(|call| call.id.clone()).collect(),
            Message::ToolResult { .. } => _ = unanswered.pop_front(),
            _ => unanswered.clear(),
        }
        filled.push(message);
    }
    filled
}

fn stand_in(unanswered_call: Option<&String>, following: &[Option<Message>]) -> Message {
    if let Some(id) = unanswered_call {
        return Message::ToolResult { call_id: id.clone(), text: MISSING_RESULT.into(), failed: true };
    }
    let call_for = |message: &Option<Message>| match message {
        Some(Message::ToolResult { call_id, .. }) => {
            Some(ToolCall { id: call_id.clone(), name: "unknown".into(), arguments: "{}".into() })
        }
        _ => None,
    };
    let calls: Vec<_> = following.iter().map_while(call_for).collect();
    if calls.is_empty() {
        return Message::User { text: MISSING.into() };
    }
    Message::Assistant(Assistant { text: MISSING.into(), calls, ..Assistant::default() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whichever_messages_are_lost_each_call_has_its_result_and_the_rest_is_unchanged() {
        let user = || Message::User { text: "question".into() };
        let result = |id: &str| Message::ToolResult { call_id: id.into(), text: "read".into(), failed: false };
        let calling = |ids: &[&str]| {
            let call = |id: &&str| ToolCall { id: (*id).into(), name: "read".into(), arguments: "{}".into() };
            Message::Assistant(Assistant { calls: ids.iter().map(call).collect(), ..Assistant::default() })
        };
        let first_step = [user(), calling(&["a", "b", "c"]), result("a"), result("b"), result("c")];
        let whole = [&first_step[..], &[calling(&["d"]), result("d"), calling(&[]), user()]].concat();

        for lost in 0..1_u32 << whole.len() {
            let is_kept = |index: usize| lost & (1 << index) == 0;
            let filled = fill(whole.iter().enumerate().map(|(index, it)| is_kept(index).then(|| it.clone())).collect());
            assert_eq!(filled.len(), whole.len());
            let mut unanswered = VecDeque::new();
            for (index, message) in filled.iter().enumerate() {
                let is_a_note = format!("{message:?}").contains("is missing");
                assert!(if is_kept(index) { *message == whole[index] } else { is_a_note }, "{filled:?}");
                if let Message::ToolResult { call_id, .. } = message {
                    assert_eq!(unanswered.pop_front(), Some(call_id), "{filled:?}");
                    continue;
                }
                assert!(unanswered.is_empty(), "{filled:?}");
                if let Message::Assistant(answer) = message {
                    unanswered.extend(answer.calls.iter().map(|call| &call.id));
                }
            }
        }
    }
}
