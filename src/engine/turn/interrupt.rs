//! Cuts a turn's work short when the turn is no longer wanted.
//!
//! Callers box work that is rare, since every turn would otherwise take the memory for it.

use anyhow::Result;
use pinchbot_base::scope::SessionKey;
use pinchbot_store::{BackgroundRun, InternalMessage, Task, Waiting};

use super::{Halt, Turn, queue};
use crate::{app::App, gate, schedule::sleep_until};

/// Fails as soon as the turn is stopped, or runs out of time.
pub(super) async fn unless_stopped<T>(turn: &Turn, work: impl Future<Output = T>) -> Result<T, Halt> {
    unless_stopped_or_steered(turn, work, None).await?.ok_or(Halt::Stopped)
}

/// The same, and `None` if a message arrives for which `steers` holds.
pub(super) async fn unless_stopped_or_steered<T>(
    turn: &Turn,
    work: impl Future<Output = T>,
    steers: Option<fn(&Turn, &Waiting) -> bool>,
) -> Result<Option<T>, Halt> {
    let mut pokes = turn.pokes.clone();
    let watching = async {
        loop {
            pokes.next().await;
            // A read that fails says nothing about the turn, which goes on.
            let Ok(others) = queue_behind(&turn.app, &turn.session, turn.lead.id).await else { continue };
            let Some(others) = others else { return Err(Halt::Stopped) };
            let is_steered = steers.is_some_and(|steers| !queue::joinable(turn, &others, steers).is_empty());
            if is_steered && !queue::is_over_limit(turn, None).await? {
                return Ok(None);
            }
        }
    };
    tokio::select! {
        done = work => Ok(Some(done)),
        interruption = watching => interruption,
        () = sleep_until(turn.lead.ticket.subagent().map(|it| it.deadline)) => Err(Halt::OutOfTime),
    }
}

/// `None` if the message no longer waits, is no longer let in, or is a heartbeat or a summary that someone is waiting behind.
async fn queue_behind(app: &App, session: &SessionKey, id: i64) -> Result<Option<Vec<Waiting>>> {
    let db = app.store.read();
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
    if lead.ticket.task == Task::Internal(InternalMessage::Summarise) && !queue.is_empty() {
        return Ok(None);
    }
    Ok(gate::still_admits(app, &lead, &grants).then_some(queue))
}
