//! Begins a new turn: makes the history ready, and puts the messages that the turn answers into it.

use std::time::Duration;

use anyhow::Result;
use chrono::{TimeDelta, Utc};
use pinchbot_model::Message;
use pinchbot_store::{BackgroundRun, InternalMessage, QueueMode, Task};

use super::{Halt, Turn, input, pause, pieces, queue, reset, surroundings};

const BACKLOG: &str = "[What follows was written while you were offline. Answer it all at once and briefly, and skip what is out of date.]";

/// Returns whether there is anything for a model to answer.
pub(super) async fn begin(turn: &mut Turn, task: &Task) -> Result<bool, Halt> {
    prepare_history(turn, task).await?;
    pause::prune_before_turn(turn);
    turn.progress.start = turn.history.end();
    turn.progress.heard_before = turn.history.positions.heard_through;
    let ids = gather_messages(turn, task).await?;
    let surroundings = surroundings::unless_known(turn).await?;
    input::add_messages_in(turn, surroundings, &ids).await
}

async fn prepare_history(turn: &mut Turn, task: &Task) -> Result<(), Halt> {
    turn.history.interrupt_open_calls();
    match task {
        Task::Internal(InternalMessage::Begin) => {
            turn.history.clear();
            // A heartbeat is shown the end of its chat.
            if let Some(BackgroundRun::Heartbeat(watched)) = &turn.lead.ticket.background
                && turn.app.store.read().session(watched).await?.is_exposed
            {
                turn.history.expose();
            }
        }
        Task::Internal(InternalMessage::Report(_) | InternalMessage::CommandEnded | InternalMessage::Relay) => {
            turn.visits.close()
        }
        Task::Internal(_) | Task::CatchUp { .. } | Task::ForgetSender => {}
        Task::Reset { .. } => reset::reset(turn, turn.lead.id).await?,
        Task::Answer(_) | Task::Skill { .. } | Task::Compact { .. } => {
            if reset::is_stale(turn) {
                reset::reset(turn, turn.history.positions.heard_through).await?;
            }
        }
    }
    Ok(())
}

/// The lead, and the waiting messages that are answered together with it.
async fn gather_messages(turn: &mut Turn, task: &Task) -> Result<Vec<i64>, Halt> {
    let mut ids = vec![turn.lead.id];
    ids.extend(pieces::join(turn).await?);
    if matches!(task, Task::Answer(_)) && turn.lead.came_late() {
        // A platform hands over a backlog in batches, so the turn waits a moment for the rest.
        if Utc::now() - turn.lead.received_at < TimeDelta::seconds(1) {
            tokio::time::sleep(Duration::from_secs(1)).await;
            queue::refresh_queue(turn).await?;
        }
        ids.extend(queue::join(turn, |_, next| next.came_late()));
        turn.history.push(Message::User { text: BACKLOG.into() });
    }
    if turn.context.queue_mode != QueueMode::Followup && matches!(task, Task::Answer(_)) {
        ids.extend(queue::join(turn, queue::is_from_same_sender));
    }
    // After a crash the lead is tried without the others, since one of those may have caused it.
    if ids.len() > 1 && turn.app.store.read().strikes(turn.lead.id).await? > 0 {
        ids.truncate(1);
        turn.progress.joined.clear();
    }
    Ok(ids)
}
