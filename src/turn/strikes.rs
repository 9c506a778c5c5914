//! Keeps one message from crashing the bot for ever, without blaming it for a crash that it merely lived through.
//!
//! A turn that is taken up late says so on disk. If that is still there next time, the process died under it, and it is
//! tried with no other turn running. Only a crash then, or a panic in the turn itself, is a strike.

use std::{panic::AssertUnwindSafe, pin::pin, sync::Arc, time::Duration};

use anyhow::{Result, bail};
use chrono::{TimeDelta, Utc};
use futures::FutureExt;
use tokio::time::timeout;
use tracing::error;

use crate::{
    app::{App, Next},
    store::{Attempt, Fate, Waiting},
};

const STRIKES: i64 = 3;
/// How long everyone else may be kept waiting, both to clear the floor and for the try itself.
const PATIENCE: Duration = Duration::from_secs(20);
/// A message that has waited longer may have been another node's.
const FRESH_FOR: TimeDelta = TimeDelta::seconds(5);

pub(super) async fn watch<F: Future<Output = Result<Next>>>(
    app: &Arc<App>,
    lead: Waiting,
    turn: impl FnOnce(Waiting) -> F,
) -> Result<Next> {
    let (id, floor) = (lead.id, &app.turns.floor);
    let is_late = lead.received_at < app.turns.opened_at || Utc::now() - lead.received_at > FRESH_FOR;
    let before = if is_late { app.store.read().await.attempt(id).await? } else { Attempt::None };
    let alone = if before == Attempt::None { None } else { timeout(PATIENCE, floor.write()).await.ok() };
    let _among_others = if alone.is_none() { Some(floor.read().await) } else { None };
    if is_late {
        let attempt = if alone.is_some() { Attempt::Alone } else { Attempt::AmongOthers };
        if !note(app, id, attempt, before == Attempt::Alone).await? {
            return Ok(Next::Again);
        }
    }

    let mut turn = pin!(AssertUnwindSafe(turn(lead)).catch_unwind());
    let outcome = match alone {
        None => turn.await,
        Some(alone) => match timeout(PATIENCE, &mut turn).await {
            Ok(outcome) => outcome,
            Err(_) => {
                let noting = async {
                    let noted = note(app, id, Attempt::AmongOthers, false).await;
                    (noted, alone.downgrade())
                };
                // Together, since the turn may be in the middle of using the database.
                tokio::join!(turn, noting).0
            }
        },
    };
    match outcome {
        Ok(Ok(Next::Again)) if !is_late || !app.store.read().await.is_waiting(id).await? => Ok(Next::Again),
        Ok(next) if is_late => note(app, id, Attempt::None, false).await.and(next),
        Ok(next) => next,
        Err(_) if note(app, id, Attempt::None, true).await? => bail!("a turn panicked"),
        Err(_) => Ok(Next::Again),
    }
}

/// `false` if that was its last strike, and it has been set aside.
async fn note(app: &Arc<App>, id: i64, attempt: Attempt, is_a_strike: bool) -> Result<bool> {
    let mut change = app.change().await?;
    let is_out = change.db.note_attempt(id, attempt, is_a_strike).await? >= STRIKES;
    if is_out && let Some(waiting) = change.db.waiting_by_id(id).await? {
        error!("message {id} has crashed the bot {STRIKES} times, and is set aside");
        change.settle(&waiting, Fate::SetAside).await?;
        if !waiting.is_errand() {
            change.post_for(&waiting, app.voice.set_aside()).await?;
        }
        let notice = app.voice.set_aside_in(waiting.envelope.trusted.address.chat.as_str(), id);
        change.tell_owner_of(None, None, notice).await?;
    }
    change.commit().await.map(|()| !is_out)
}
