//! Makes ordinary calls of those that a model wrote as text, or nearly right.

use pinchbot_common::reply::{self, WrittenCall};
use pinchbot_host::tool_search;
use pinchbot_model::{Assistant, Message, ToolCall};

use super::Turn;
use crate::tools::near_misses;

pub(super) fn recover(turn: &Turn, step: &mut Assistant) {
    // Beside real calls, one in the text is a copy.
    if step.calls.is_empty()
        && let Some((remark, calls)) = calls_in(turn, &step.text)
    {
        *step = if calls.iter().any(|call| is_quoted(turn, call)) {
            Assistant { text: reply::with_calls_as_code(&step.text), ..Assistant::default() }
        } else {
            Assistant { text: remark, calls: calls.into_iter().map(as_call).collect(), native: None }
        };
    }
    for call in &mut step.calls {
        near_misses::correct(&turn.tools, &turn.context, call);
    }
}

/// What the model said beside its calls, and the calls.
fn calls_in(turn: &Turn, output: &str) -> Option<(String, Vec<WrittenCall>)> {
    let reply = reply::parse(output);
    if !reply.calls.is_empty() {
        return Some((reply.text, reply.calls));
    }
    let (remark, calls) = reply::bare_calls(&reply.text)?;
    let names_a_tool = |call: &WrittenCall| match call {
        WrittenCall::Read { name, .. } => near_misses::is_a_tool(&turn.tools, name),
        WrittenCall::Unreadable => false,
    };
    calls.iter().all(names_a_tool).then(|| (remark.to_owned(), calls))
}

/// Whether a person, a page or a file has spelled the call out. To repeat it is not to make it.
fn is_quoted(turn: &Turn, call: &WrittenCall) -> bool {
    turn.history.messages().iter().any(|message| match message {
        Message::User { text } | Message::ToolResult { text, .. } => reply::spells_out(text, call),
        Message::Assistant(_) | Message::Picture(_) => false,
    })
}

fn as_call(written: WrittenCall) -> ToolCall {
    let (name, arguments) = match written {
        WrittenCall::Read { name, arguments } if arguments.is_null() => (name, "{}".to_owned()),
        WrittenCall::Read { name, arguments } => (name, arguments.to_string()),
        // This runs nothing, and its error asks the model for a name and arguments.
        WrittenCall::Unreadable => (tool_search::CALL.to_owned(), "{}".to_owned()),
    };
    ToolCall { id: ToolCall::random_id(), name, arguments }
}
