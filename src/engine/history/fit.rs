//! Measures messages, and fits them into the space that a model's window leaves.

use std::borrow::Cow;

use pinchbot_base::text::{self, Limit};
use pinchbot_model::{Message, estimate_tokens};
use serde_json::json;

use super::{erased::is_erased_answer, summary::is_summary};

const TOKENS_AROUND_A_MESSAGE: usize = 8;
const MIN_CUT_LENGTH: usize = 400;

/// Stands in the place of messages that the model is not shown.
pub fn left_out(count: usize) -> Message {
    Message::User { text: format!("[{count} earlier messages not shown]") }
}

pub fn size(messages: &[Message]) -> usize {
    messages.iter().map(tokens).sum()
}

/// Each place where the messages may be cut in two without parting a call from its result, with the size before it.
pub fn cut_points(messages: &[Message]) -> Vec<(usize, usize)> {
    let sizes = messages.iter().scan(0, |size, message| Some(std::mem::replace(size, *size + tokens(message))));
    let places = messages.iter().zip(sizes).enumerate();
    places
        .filter(|(_, (message, _))| matches!(message, Message::User { .. }))
        .map(|(index, (_, size))| (index, size))
        .collect()
}

/// Where each exchange begins: at the first message from a user, and at each that follows an answer.
pub fn exchange_starts(messages: &[Message]) -> Vec<usize> {
    let ends_one = |message: &Message| match message {
        Message::Assistant(step) => step.calls.is_empty(),
        other => is_summary(other) || is_erased_answer(other),
    };
    let starts_one = |index: &usize| {
        matches!(messages[*index], Message::User { .. })
            && !is_summary(&messages[*index])
            && messages[..*index].last().is_none_or(ends_one)
    };
    (0..messages.len()).filter(starts_one).collect()
}

/// What can be shown of the messages within `max_tokens`, for one request. The present turn begins at `own`.
///
/// Old tool calls and results shrink first, then earlier turns are left out, then the oldest pictures that tools have
/// brought, and last every long text is shortened.
pub fn fit(messages: &[Message], max_tokens: usize, own: usize) -> Cow<'_, [Message]> {
    let mut total = size(messages);
    if total <= max_tokens {
        return messages.into();
    }
    let mut shown = messages.to_vec();
    let latest_step = shown.iter().rposition(|message| matches!(message, Message::Assistant(_))).unwrap_or_default();
    for message in
        shown[..latest_step].iter_mut().filter(|message| !matches!(message, Message::User { .. } | Message::Picture(_)))
    {
        if total > max_tokens {
            total -= tokens(message);
            shorten(message, MIN_CUT_LENGTH);
            total += tokens(message);
        }
    }

    let first = usize::from(own > 0 && shown.first().is_some_and(is_summary));
    let cut_points = cut_points(&shown[first..]);
    let mut earlier = cut_points.iter().filter(|(index, _)| first + index <= own);
    let cut_point = earlier
        .clone()
        .find(|(_, before)| total - before + size(&[left_out(own)]) <= max_tokens)
        .or(earlier.next_back());
    if let Some(&(count @ 1.., _)) = cut_point {
        shown.splice(first..first + count, [left_out(count)]);
    }
    leave_out_pictures(&mut shown, max_tokens);

    let mut shortened = shown.clone();
    let mut max_bytes = max_tokens * 6;
    while size(&shortened) > max_tokens && max_bytes > MIN_CUT_LENGTH {
        max_bytes = (max_bytes * 2 / 3).max(MIN_CUT_LENGTH);
        shortened.clone_from(&shown);
        shortened.iter_mut().for_each(|message| shorten(message, max_bytes));
    }
    shortened.into()
}

/// A picture cannot be shortened. Those that came with the question stay, and so does the latest.
fn leave_out_pictures(messages: &mut [Message], max_tokens: usize) {
    let is_picture = |message: &Message| matches!(message, Message::Picture(_));
    let first_step = messages.iter().position(|message| matches!(message, Message::Assistant(_)));
    let (Some(first_step), Some(latest)) = (first_step, messages.iter().rposition(is_picture)) else { return };
    for index in first_step..latest {
        // Pictures may keep half of the space, so that one long text does not push them all out.
        let size_of_pictures = || messages.iter().filter(|it| is_picture(it)).map(tokens).sum::<usize>();
        if is_picture(&messages[index]) && size_of_pictures() > max_tokens / 2 && size(messages) > max_tokens {
            messages[index] = Message::User { text: "[picture not shown, for lack of space]".into() };
        }
    }
}

fn shorten(message: &mut Message, max_bytes: usize) {
    let cut = |text: &str| text::head_and_tail(text, Limit::Bytes(max_bytes));
    match message {
        Message::User { text } | Message::ToolResult { text, .. } => {
            cut(text).into_iter().for_each(|short| *text = short)
        }
        Message::Picture(_) => {}
        Message::Assistant(answer) => {
            for call in &mut answer.calls {
                cut(&call.arguments)
                    .into_iter()
                    .for_each(|short| call.arguments = json!({"truncated": short}).to_string());
            }
        }
    }
}

pub(super) fn tokens(message: &Message) -> usize {
    TOKENS_AROUND_A_MESSAGE
        + match message {
            Message::User { text } | Message::ToolResult { text, .. } => estimate_tokens(text),
            Message::Picture(picture) => picture.tokens,
            Message::Assistant(assistant) => {
                let calls =
                    assistant.calls.iter().map(|call| estimate_tokens(&call.arguments) + TOKENS_AROUND_A_MESSAGE);
                estimate_tokens(&assistant.text) + calls.sum::<usize>()
            }
        }
}
