//! Starts the summary of a chat that has fallen silent. Each turn sets the time anew, so one pause gets one summary.

use std::sync::Arc;

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_base::scope::SessionKey;
use pinchbot_store::{InternalMessage, Origin, Task};

use crate::{
    app::App,
    history::{self, History},
    sessions,
};

/// Starts the first that is due, and returns when to look again.
pub(super) async fn start_if_due(app: &Arc<App>, now: DateTime<Utc>) -> Result<Option<DateTime<Utc>>> {
    let Some((session, due)) = app.store.read().next_summary().await? else { return Ok(None) };
    if due > now {
        return Ok(Some(due));
    }
    // A conversation that cannot be read gets no summary, or it would hold up all the others and the heartbeats.
    let origin = app.wait_out("prepare a summary", || origin_if_needed(app, &session)).await.unwrap_or_default();

    let mut change = app.change().await?;
    let is_still_silent = change.db.take_summary(&session, due).await? && change.db.count_waiting(&session).await? == 0;
    if let Some(origin) = origin.filter(|_| is_still_silent) {
        let ticket = origin.ticket(Task::Internal(InternalMessage::Summarise));
        sessions::send_internal(&mut change, &origin, session, ticket, "Summarise the conversation").await?;
    }
    change.commit().await.map(|()| Some(now))
}

/// That of the last turn, whose model and prompt the provider has cached. `None` if there is too little to summarise.
async fn origin_if_needed(app: &App, session: &SessionKey) -> Result<Option<Origin>> {
    let db = app.store.read();
    let history = History::load(&db, session, &db.session(session).await?).await?;
    let max_tokens = app.config.settings.agents.defaults.compaction.idle_tokens;
    if history::to_summarise_when_idle(history.messages(), max_tokens).is_none() {
        return Ok(None);
    }
    let last = db.last_heard(session).await?;
    Ok(last.filter(|last| app.served(&last.account).is_some()).map(|last| last.origin(session)))
}
