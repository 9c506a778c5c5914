//! How much of a conversation is summarised when its chat falls silent.

use pinchbot_model::Message;

use super::{fit::exchange_starts, prune::size_of_talk, summary::is_summary};

/// So many exchanges stay word for word, however long they are.
const MIN_EXCHANGES_KEPT: usize = 2;

/// How many of the first messages to summarise. `None` if the talk is within `max_tokens`, or too little of it is new.
pub fn to_summarise_when_idle(messages: &[Message], max_tokens: usize) -> Option<usize> {
    if size_of_talk(messages) <= max_tokens {
        return None;
    }
    let mut count = messages.len();
    let mut kept_tokens = 0;
    for (exchanges_kept, start) in exchange_starts(messages).into_iter().rev().enumerate() {
        kept_tokens += size_of_talk(&messages[start..count]);
        if exchanges_kept >= MIN_EXCHANGES_KEPT && kept_tokens > max_tokens / 4 {
            break;
        }
        count = start;
    }
    let new = messages[..count].get(usize::from(messages.first().is_some_and(is_summary))..)?;
    (size_of_talk(new) > max_tokens / 3).then_some(count)
}
