//! What a pause does to a conversation.
//!
//! While the provider has it cached, old messages cost a tenth, and changing one would make all after it cost in full.
//! So it is made smaller at two moments only: it is summarised just before the cache expires, and pruned after that.

use anyhow::Result;
use chrono::{TimeDelta, Utc};
use pinchbot_model::Message;
use pinchbot_store::MessageStatus;

use super::{
    Halt, Turn,
    allowance::Allowance,
    compaction::{self, Reason},
    ending, exposure, saving,
    summary_time::idle_tokens,
};
use crate::{
    history::{self, Bulk},
    prompt::Prompt,
};

/// Until then the next message is likely to be about the last one's picture or result.
const LAST_EXCHANGE_STAYS_WHOLE: TimeDelta = TimeDelta::hours(1);
/// Pictures are uploaded with every request, cached or not.
const MAX_EARLIER_PICTURES: usize = 4;
/// A conversation that missed its summary gets it at its next turn, if it has grown to this many times the limit.
const OVERDUE_FACTOR: usize = 4;

/// Prunes the history before a new turn's messages are added to it.
pub(super) fn prune_before_turn(turn: &mut Turn) {
    if is_cold(turn) {
        return prune(turn);
    }
    let count = start_of_last_exchange(turn.history.messages());
    let pictures = turn.history.messages()[..count].iter().filter(|it| matches!(it, Message::Picture(_)));
    if pictures.count() > MAX_EARLIER_PICTURES {
        turn.history.prune(count, Bulk::Pictures);
    }
}

/// The turn of an `InternalMessage::Summarise`. It gives way to anyone who writes, and says nothing in the chat.
pub(super) async fn summarise_idle_chat(turn: &mut Turn) -> Result<(), Halt> {
    turn.history.is_idle = true;
    // A turn with progress has asked the model before a crash, and is not paid for twice.
    let is_first_try = turn.progress.model_calls == 0;
    if is_first_try && turn.untaken().next().is_none() && !is_cold(turn) {
        turn.history.interrupt_open_calls();
        turn.progress.start = turn.history.end();
        turn.progress.model_calls = 1;
        let prompt = exposure::open_prompt(turn).await?;
        saving::save(turn).await?;
        if compaction::compact(turn, &prompt, &mut Allowance::of(&prompt), Reason::Pause).await?.has_replaced {
            prune(turn);
        }
    }
    ending::end(turn, MessageStatus::Command, None).await
}

/// For a conversation that fell silent while no bot was running, as after a terminal chat or an upgrade.
pub(super) async fn summarise_if_overdue(turn: &mut Turn, prompt: &Prompt) -> Result<(), Halt> {
    let earlier = &turn.history.messages()[..turn.history.index(turn.progress.start)];
    let is_new_turn = turn.progress.model_calls == 0;
    if is_new_turn && is_cold(turn) && history::size(earlier) > idle_tokens(turn).saturating_mul(OVERDUE_FACTOR) {
        Box::pin(compaction::compact(turn, prompt, &mut Allowance::of(prompt), Reason::Pause)).await?;
    }
    Ok(())
}

fn is_cold(turn: &Turn) -> bool {
    turn.context.cache_lifetime.is_some_and(|lifetime| silence(turn) >= lifetime)
}

fn silence(turn: &Turn) -> TimeDelta {
    Utc::now() - turn.history.active_at
}

fn prune(turn: &mut Turn) {
    let messages = turn.history.messages();
    let is_recent = silence(turn) < LAST_EXCHANGE_STAYS_WHOLE;
    let count = if is_recent { start_of_last_exchange(messages) } else { messages.len() };
    turn.history.prune(count, Bulk::All);
}

fn start_of_last_exchange(messages: &[Message]) -> usize {
    history::exchange_starts(messages).last().copied().unwrap_or_default()
}
