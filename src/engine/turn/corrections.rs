//! Carries edits and deletions into a session's stored history. It runs between turns, so none can write the old words back.

use std::sync::Arc;

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_base::scope::SessionKey;
use pinchbot_store::Lock;

use crate::{app::App, history::Corrector};

/// How far a platform's clock may be ahead of ours.
const MAX_CLOCK_SKEW: TimeDelta = TimeDelta::minutes(1);

/// The caller must hold the session's claim. Every message keeps its position, so a paused turn can go on.
pub(super) async fn correct_history(app: &Arc<App>, session: &SessionKey) -> Result<()> {
    let db = app.store.read();
    let (ids, corrections): (Vec<i64>, Vec<_>) = db.corrections(session).await?.into_iter().unzip();
    let Some((last_id, earliest)) = ids.last().zip(corrections.iter().map(|it| it.said_at).min()) else {
        return Ok(());
    };
    let mut corrector = Corrector::new(&corrections);
    let mut position = db.last_position_before(session, earliest - MAX_CLOCK_SKEW).await?;
    let mut rewrites = Vec::new();
    loop {
        let rows = db.history_after(session, position).await?;
        let Some((last, _)) = rows.last() else { break };
        position = *last;
        rewrites
            .extend(rows.into_iter().filter_map(|(position, message)| Some((position, corrector.correct(message?)?))));
    }

    let mut change = app.change_with(Lock::Session(session)).await?;
    for (position, message) in &rewrites {
        change.db.rewrite_history(session, *position, message).await?;
    }
    change.db.remove_corrections(session, *last_id).await?;
    change.wipe_afterwards();
    change.commit().await
}
