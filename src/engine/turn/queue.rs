//! Lets the other messages that wait in a session join a turn, and notices when the turn is no longer wanted.

use anyhow::Result;
use pinchbot_base::scope::SessionKey;
use pinchbot_store::{BackgroundRun, InternalMessage, Task, Waiting};

use super::{Halt, Turn};
use crate::{app::App, gate, schedule::sleep_until};

pub(super) async fn refresh_queue(turn: &mut Turn) -> Result<(), Halt> {
    let db = turn.app.store.read().await;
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
    Ok(!turn.app.store.read().await.admit_turn(&turn.account.name, sender, id, max).await?)
}

/// Fails as soon as the turn is no longer wanted. `None` if its sender has written again and `may_yield`.
/// Callers box work that is rare, since every turn would otherwise take the memory for it.
pub(super) async fn unless_interrupted<T>(
    turn: &Turn,
    work: impl Future<Output = T>,
    may_yield: bool,
) -> Result<Option<T>, Halt> {
    let mut pokes = turn.pokes.clone();
    let watching = async {
        loop {
            pokes.next().await;
            // A look that fails says nothing about the turn, which goes on.
            let Ok(queue) = queue_behind(&turn.app, &turn.session, turn.lead.id).await else { continue };
            let Some(queue) = queue else { return Err(Halt::Stopped) };
            if may_yield
                && !joinable(turn, &queue, is_from_same_sender).is_empty()
                && !is_over_limit(turn, None).await?
            {
                return Ok(None);
            }
        }
    };
    tokio::select! {
        done = work => Ok(Some(done)),
        news = watching => news,
        () = sleep_until(turn.lead.ticket.subagent().map(|it| it.deadline)) => Err(Halt::OutOfTime),
    }
}

/// `None` if the message no longer waits, is no longer let in, or is a heartbeat that a person is waiting behind.
async fn queue_behind(app: &App, session: &SessionKey, id: i64) -> Result<Option<Vec<Waiting>>> {
    let db = app.store.read().await;
    let mut queue = db.waiting(session).await?;
    let grants = db.grants().await?;
    let Some(lead) = queue.iter().position(|waiting| waiting.id == id).map(|index| queue.remove(index)) else {
        return Ok(None);
    };
    if let Some(BackgroundRun::Heartbeat(watched)) = &lead.ticket.background
        && db.count_waiting(watched).await? > 0
    {
        return Ok(None);
    }
    Ok(gate::still_admits(app, &lead, &grants).then_some(queue))
}
