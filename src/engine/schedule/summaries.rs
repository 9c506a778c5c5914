//! Starts the summary of a chat that has fallen silent. Each turn sets the time anew, so one pause gets one summary.

use std::sync::Arc;

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_base::scope::SessionKey;
use pinchbot_store::{Db, InternalMessage, Origin, Task};

use crate::{
    app::App,
    history::{self, History},
    sessions,
};

/// Starts the first that is due, and returns when to look again.
pub(super) async fn start_if_due(app: &Arc<App>, now: DateTime<Utc>) -> Result<Option<DateTime<Utc>>> {
    let db = app.store.read();
    let Some((session, due)) = db.next_summary().await? else { return Ok(None) };
    if due > now {
        return Ok(Some(due));
    }
    let history = History::load(&db, &session, &db.session(&session).await?).await?;
    let max_tokens = app.config.settings.agents.defaults.compaction.idle_tokens;
    let is_needed = history::to_summarise_when_idle(history.messages(), max_tokens).is_some();
    let origin = origin(app, &db, &session).await?.filter(|_| is_needed);

    let mut change = app.change().await?;
    let is_still_silent = change.db.take_summary(&session, due).await? && change.db.count_waiting(&session).await? == 0;
    if let Some(origin) = origin.filter(|_| is_still_silent) {
        let ticket = origin.ticket(Task::Internal(InternalMessage::Summarise));
        sessions::send_internal(&mut change, &origin, session, ticket, "Summarise the conversation").await?;
    }
    change.commit().await.map(|()| Some(now))
}

/// That of the last turn, whose model and prompt the provider has cached.
async fn origin(app: &App, db: &Db, session: &SessionKey) -> Result<Option<Origin>> {
    let last = db.last_heard(session).await?;
    Ok(last.filter(|last| app.served(&last.account).is_some()).map(|last| last.origin(session)))
}
