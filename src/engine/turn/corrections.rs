//! Carries corrections into a session's stored history. It runs between turns, so none can write the old words back.

use std::sync::Arc;

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_base::scope::SessionKey;
use pinchbot_model::Message;
use pinchbot_store::{Correction, CorrectionKind, Lock, TurnRecord};
use tokio::task::spawn_blocking;
use tracing::warn;

use crate::{
    app::App,
    history::{self, Corrector},
    media,
};

/// An earlier copy of a summary is looked for among so many messages. If none is found, the summary counts as new.
const MAX_LOOKED_BACK: i64 = 2000;

/// The caller must hold the session's claim. Every message keeps its position, so a paused turn can go on.
pub(super) async fn correct_history(app: &Arc<App>, session: &SessionKey) -> Result<()> {
    let (ids, corrections): (Vec<i64>, Vec<_>) = app.store.read().corrections(session).await?.into_iter().unzip();
    let Some(last_id) = ids.last() else { return Ok(()) };
    let rewrites = rewrites(app, session, &corrections).await?;
    let refused = corrected_refusals(app, session, &corrections).await?;
    let has_lost_room_memory = corrections.iter().any(Correction::forgets);
    if let Err(error) = erase_files(app, session, corrections).await {
        warn!("cannot delete the files of a deleted message: {error:#}");
    }

    let mut change = app.change_with(Lock::Session(session)).await?;
    for (position, message) in &rewrites {
        change.db.rewrite_history(session, *position, message).await?;
    }
    for (id, record) in &refused {
        change.db.rewrite_turn(*id, record).await?;
    }
    if has_lost_room_memory {
        change.db.forget_room_memory(session).await?;
    }
    change.db.remove_corrections(session, *last_id).await?;
    change.wipe_afterwards();
    change.commit().await
}

/// Each position whose message changes, with what is to stand there.
async fn rewrites(app: &App, session: &SessionKey, corrections: &[Correction]) -> Result<Vec<(i64, Message)>> {
    let db = app.store.read();
    let mut read_through = db.last_position_before(session, earliest(corrections)).await?;
    let mut first_shown = read_through;
    let mut corrector = Corrector::new(corrections);
    let mut rewrites = Vec::new();
    loop {
        let rows = db.history_after(session, read_through).await?;
        let Some((last, _)) = rows.last() else { return Ok(rewrites) };
        read_through = *last;
        for (position, message) in rows {
            let Some(message) = message else { continue };
            if !corrector.was_shown() {
                first_shown = position;
            } else if history::is_summary(&message)
                && db.history_holds(session, first_shown - MAX_LOOKED_BACK..=first_shown, &message).await?
            {
                // It is older than the words, and was only stored again when the history was pruned.
                continue;
            }
            rewrites.extend(corrector.correct(message).map(|corrected| (position, corrected)));
        }
    }
}

/// What a provider refused is not in the history, but is kept with its turn. Returns the turns that change.
async fn corrected_refusals(
    app: &App,
    session: &SessionKey,
    corrections: &[Correction],
) -> Result<Vec<(i64, TurnRecord)>> {
    let mut turns = app.store.read().failed_turns(session, earliest(corrections)).await?;
    turns.retain_mut(|(_, record)| {
        let mut corrector = Corrector::new(corrections);
        let mut has_changed = false;
        for message in record.asked.iter_mut().flat_map(|asked| &mut asked.withdrawn) {
            if let Some(corrected) = corrector.correct(message.clone()) {
                *message = corrected;
                has_changed = true;
            }
        }
        has_changed
    });
    Ok(turns)
}

/// Nothing that was saved before this can hold the old words.
fn earliest(corrections: &[Correction]) -> DateTime<Utc> {
    corrections.iter().map(Correction::earliest).min().unwrap_or_default()
}

/// A room's search covers its received files, so those of a deleted message must go with it.
async fn erase_files(app: &App, session: &SessionKey, corrections: Vec<Correction>) -> Result<()> {
    let if_deleted = |correction: Correction| match correction.kind {
        CorrectionKind::Message { id, new_text: None } => Some(id),
        _ => None,
    };
    let deleted: Vec<_> = corrections.into_iter().filter_map(if_deleted).collect();
    let Some((agent, room)) = app.agent(session.agent()).cloned().zip(session.room()) else { return Ok(()) };
    if !deleted.is_empty() {
        spawn_blocking(move || media::erase_files_of(&agent, room, &deleted)).await??;
    }
    Ok(())
}
