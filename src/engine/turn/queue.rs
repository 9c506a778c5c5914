//! Lets the other messages that wait in a session join a turn.

use anyhow::Result;
use pinchbot_store::{InternalMessage, Task, Waiting};

use super::{Halt, Turn};
use crate::gate;

pub(super) async fn refresh_queue(turn: &mut Turn) -> Result<(), Halt> {
    let db = turn.app.store.read();
    let mut queue = db.waiting(&turn.session).await?;
    let grants = db.grants().await?;
    queue.retain(|waiting| waiting.id != turn.lead.id && gate::still_admits(&turn.app, waiting, &grants));
    turn.queue = queue;
    Ok(())
}

pub(super) fn is_from_same_sender(turn: &Turn, other: &Waiting) -> bool {
    other.envelope.trusted.sender.id == turn.lead.envelope.trusted.sender.id
}

/// The waiting messages that could be answered together with the lead. None passes a reset or a compaction.
pub(super) fn joinable(turn: &Turn, queue: &[Waiting], fits: impl Fn(&Turn, &Waiting) -> bool) -> Vec<i64> {
    let untaken = queue.iter().filter(|waiting| !turn.progress.joined.contains(&waiting.id));
    let ahead = untaken
        .filter(|_| !turn.progress.takes_no_more)
        .take_while(|next| !matches!(next.ticket.task, Task::Reset { .. } | Task::Compact { .. }));
    let joins = |next: &&Waiting| {
        (matches!(next.ticket.task, Task::Answer(_))
            || (next.ticket.subagent().is_some() && next.ticket.task == Task::Internal(InternalMessage::Relay)))
            && (&next.account, &next.ticket.once, next.recipient())
                == (&turn.lead.account, &turn.lead.ticket.once, turn.lead.recipient())
            && next.envelope.trusted.interaction.is_none()
            && !next.ticket.wants_thread
            && fits(turn, next)
    };
    ahead.filter(joins).map(|next| next.id).collect()
}

pub(super) fn join(turn: &mut Turn, fits: impl Fn(&Turn, &Waiting) -> bool) -> Vec<i64> {
    let ids = joinable(turn, &turn.queue, fits);
    turn.progress.joined.extend(&ids);
    ids
}

/// Counts against a guest's turns a minute. A turn's `id` counts once however often it is begun, and `None` each time.
pub(super) async fn is_over_limit(turn: &Turn, id: Option<i64>) -> Result<bool> {
    if turn.lead.ticket.from_owner || turn.lead.is_internal() {
        return Ok(false);
    }
    let sender = &turn.lead.envelope.trusted.sender.id;
    let max = turn.app.config.settings.limits.guest_turns_per_minute;
    Ok(!turn.app.store.read().admit_turn(&turn.account.name, sender, id, max).await?)
}
