//! Tells a chat that one of its background commands has ended.

use std::sync::Arc;

use anyhow::Result;
use pinchbot_base::scope::{Scope, SessionKey};
use pinchbot_host::shell::JobEnded;
use pinchbot_store::{InternalMessage, Task, Ticket};
use tracing::error;

use crate::{
    app::App,
    sessions::{self, MAX_HOPS},
};

/// A background command's end starts a turn in the chat that began it.
pub(super) async fn report_ended_commands(app: &Arc<App>) {
    let mut ended = app.kit.ended.lock().await;
    while let Some(job) = ended.recv().await {
        report_end(app, job).await.unwrap_or_else(|why| error!("cannot report a command's end: {why:#}"));
    }
}

async fn report_end(app: &Arc<App>, JobEnded { owner, text, .. }: JobEnded) -> Result<()> {
    let session = SessionKey(owner);
    let mut change = app.change().await?;
    if let Some(origin) = change.db.last_heard(&session).await?.map(|last| last.origin(&session)) {
        // In a room the turn gets no owner's rights, since whoever spoke last need not be who asked.
        let from_owner = origin.scope == Scope::Private;
        let hops = change.db.internal_turns_in_a_row(&session).await?;
        if hops < MAX_HOPS {
            let ticket =
                Ticket { from_owner, hops: hops + 1, ..origin.ticket(Task::Internal(InternalMessage::CommandEnded)) };
            sessions::send_internal(&mut change, &origin, session, ticket, &text).await?;
        }
    }
    change.commit().await
}
