//! What it means when a model says nothing after a tool. It may have answered beside the call, or through the `message`
//! tool, or have done all that was asked. Or it has forgotten to answer.

use pinchbot_base::text::fingerprint_of_words;
use pinchbot_common::reply;
use pinchbot_host::tool_search;
use pinchbot_model::{Assistant, Completion, Message, ToolCall};
use serde_json::Value;

use super::Turn;
use crate::agent_loop::Effect;

const REMINDER: &str = "[You have not answered. Answer now, or write NO_REPLY.]";

/// Whether the turn can end as it is, with no further request.
pub(super) fn is_enough(turn: &Turn) -> bool {
    let is_awaited = !turn.is_unasked() && !turn.is_heartbeat();
    let has_spoken = !turn.progress.sent.is_empty() || !remarks(turn, is_an_action).is_empty();
    let ends_in_an_action =
        steps(turn).last().is_some_and(|step| step.calls.iter().any(|call| is_an_action(turn, call)));
    !is_awaited || (has_spoken && ends_in_an_action)
}

pub(super) fn remind(turn: &mut Turn) {
    turn.history.push(Message::User { text: REMINDER.into() });
}

/// Whether the turn has said or changed anything. If it has only looked things up, the question is still unanswered.
pub(super) fn has_outcome(turn: &Turn) -> bool {
    steps(turn).flat_map(|step| &step.calls).any(|call| turn.tools.effect(call) != Effect::Reads && worked(turn, call))
        || !remarks(turn, worked).is_empty()
}

/// Puts what the model said beside its calls in the place of its empty last words.
pub(super) fn with_remarks(turn: &Turn, empty: Completion) -> Completion {
    let mut said = remarks(turn, is_an_action);
    if said.is_empty() && !is_enough(turn) {
        said = remarks(turn, worked);
    }
    let text = if said.is_empty() { "NO_REPLY".to_owned() } else { said.join("\n\n") };
    Completion { assistant: Assistant { text, ..Assistant::default() }, ..empty }
}

fn steps(turn: &Turn) -> impl Iterator<Item = &Assistant> {
    let own = turn.history.since(turn.progress.start).iter();
    own.filter_map(|message| if let Message::Assistant(step) = message { Some(step) } else { None })
}

/// The words beside each step with such a call, since the chat was last sent a text. A repeat is quoted once.
fn remarks(turn: &Turn, is_wanted: fn(&Turn, &ToolCall) -> bool) -> Vec<&str> {
    let steps: Vec<_> = steps(turn).collect();
    let unsent = steps.rsplit(|step| step.calls.iter().any(|call| sent_words(turn, call))).next().unwrap_or_default();
    let wanted = unsent.iter().filter(|step| step.calls.iter().any(|call| is_wanted(turn, call)));
    let texts = wanted.map(|step| step.text.as_str());
    let mut remarks: Vec<_> = texts.filter(|text| !reply::parse(text).text.is_empty()).collect();
    remarks.dedup();
    remarks
}

/// A call that is made for what it does, like saving a note. A search or a command is made for its result, so the words
/// beside it cannot be the answer yet.
fn is_an_action(turn: &Turn, call: &ToolCall) -> bool {
    turn.tools.effect(call) != Effect::Reads && !turn.tools.may_take_long(call) && worked(turn, call)
}

fn worked(turn: &Turn, call: &ToolCall) -> bool {
    let is_its_result =
        |it: &Message| matches!(it, Message::ToolResult { call_id, failed: false, .. } if *call_id == call.id);
    turn.history.since(turn.progress.start).iter().any(is_its_result)
}

/// Whether the call has sent a text to this chat, and not only a file or a reaction.
fn sent_words(turn: &Turn, call: &ToolCall) -> bool {
    let arguments: Value = serde_json::from_str(&tool_search::meant(call).arguments).unwrap_or_default();
    let text = reply::parse(arguments["message"].as_str().unwrap_or_default()).text;
    !text.is_empty() && turn.progress.sent.contains(&fingerprint_of_words(&text))
}
