//! Calls from anywhere. Each is one turn in a room of its own, which is erased when the call ends.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use pinchbot_base::scope::{Room, Scope, SessionKey};
use pinchbot_store::{Destination, Waiting};
use tokio::{task::spawn_blocking, time::sleep};
use tracing::{debug, error};

use crate::{
    account::Account,
    app::{App, Change},
    outbox,
};

/// How long a call waits for a model or a platform that is down. Discord takes an answer for 15 minutes, and this
/// leaves the time to say that there is none.
pub const MAX_WAIT: TimeDelta = TimeDelta::minutes(10);

const PLACEHOLDER: &str = "…";

/// The chat under which all calls on a platform stand in the usage figures.
pub fn chat_for_usage(agent: &str, platform: &str) -> SessionKey {
    Scope::Shared(Room::new(platform, "anywhere")).first_session(agent)
}

/// Posts a placeholder if the call with this id gets no answer in time. Asking for it twice posts only one.
pub fn post_placeholder_later(app: &Arc<App>, account: &Arc<Account>, id: i64, received_at: DateTime<Utc>) {
    let Some(delay) = account.platform.call_limits().placeholder_after else { return };
    let waited = (Utc::now() - received_at).to_std().unwrap_or(Duration::ZERO);
    let app = app.clone();
    let account = account.clone();
    tokio::spawn(async move {
        sleep(delay.saturating_sub(waited)).await;
        post_placeholder(&app, &account, id).await.inspect_err(|error| debug!("cannot post a placeholder: {error:#}"))
    });
}

async fn post_placeholder(app: &Arc<App>, account: &Account, id: i64) -> Result<()> {
    let mut change = app.change().await?;
    let Some(call) = change.db.waiting_by_id(id).await? else { return Ok(()) };
    let trusted = &call.envelope.trusted;
    let destination = Destination { account: account.name.clone(), recipient: call.recipient() };
    if change.db.next_unsent(&destination).await?.is_none()
        && change.db.last_sent_to(&account.name, &trusted.address.chat).await?.is_none()
    {
        outbox::reply_to(&mut change, account, trusted, PLACEHOLDER.to_owned()).await?;
    }
    change.commit().await
}

/// For a call that has stopped waiting. The files go before the commit, so that a crash leaves none behind.
pub async fn erase(change: &mut Change<'_>, call: &Waiting) -> Result<()> {
    let scope = call.ticket.scope.clone();
    change.db.erase_call(&scope.first_session(&call.ticket.agent), &call.envelope.trusted.sender.id).await?;
    change.wipe_afterwards();
    let Some(agent) = change.app.agent(&call.ticket.agent).cloned() else { return Ok(()) };
    if let Err(error) = spawn_blocking(move || agent.workspace.files(&scope).erase()).await? {
        error!("cannot delete the files of a call: {error}");
    }
    Ok(())
}
