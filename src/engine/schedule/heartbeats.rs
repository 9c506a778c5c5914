//! Heartbeats. A heartbeat is a turn in a session of its own, so a quiet one leaves no trace in the chat's.

use std::{path::Path, sync::Arc};

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use pinchbot_base::{ids::Id, scope::Scope, text};
use pinchbot_common::{Address, ChatId, Sender, SenderKind, ThreadId, UserId, Venue};
use pinchbot_store::{BackgroundRun, Grants, InternalMessage, Origin, Preferences, Task, Ticket};
use tracing::warn;

use super::checklist::has_tasks;
use crate::{
    account::Account,
    agent::Agent,
    app::{App, Change},
    config::{DEFAULT_ACCOUNT, Heartbeat},
    edits,
    queues::HEARTBEAT_SESSION,
    sessions,
};

const LIST: &str = "HEARTBEAT.md";
const MAX_BACKOFF: TimeDelta = TimeDelta::hours(12);

/// Returns when to look again.
pub(super) async fn heartbeat_if_due(
    app: &Arc<App>,
    agent: &Arc<Agent>,
    now: DateTime<Utc>,
) -> Result<Option<DateTime<Utc>>> {
    let Some(settings) = agent.heartbeat.as_ref().filter(|it| !it.every().is_zero()) else { return Ok(None) };
    let every = settings.every().delta();
    let last = app.store.read().last_heartbeat(&agent.id).await?;
    if let Some((last, failures)) = last {
        let backed_off = every.checked_mul(1 << failures.min(16)).unwrap_or(every).min(MAX_BACKOFF).max(every);
        // A clock that has been set back must not hold the heartbeats off.
        let due = (last.min(now) + backed_off).max(now);
        let due = settings.active_hours.as_ref().map_or(due, |hours| hours.next_active(due, agent.zone()));
        if due > now && last <= now {
            return Ok(Some(due));
        }
    }
    let mut change = app.change().await?;
    // Another node may have got here first.
    if change.db.last_heartbeat(&agent.id).await?.map(|(at, _)| at) != last.map(|(at, _)| at) {
        return change.commit().await.map(|()| Some(now));
    }
    change.db.note_heartbeat(&agent.id, now).await?;
    if last.is_some_and(|(last, _)| last <= now) {
        queue_heartbeat(&mut change, agent, settings).await?;
    }
    change.commit().await?;
    Ok(Some(now + every))
}

async fn queue_heartbeat(change: &mut Change<'_>, agent: &Arc<Agent>, settings: &Heartbeat) -> Result<()> {
    let grants = change.db.grants().await?;
    let Some(origin) = target(change, agent, settings, &grants).await? else { return Ok(()) };
    let list = match agent.workspace.files(&origin.scope).read_text(Path::new(LIST)) {
        Ok(list) if list.as_deref().is_none_or(has_tasks) => list.unwrap_or_default(),
        Ok(_) => return Ok(()),
        Err(error) => {
            warn!("no heartbeat, since {LIST} cannot be read: {error}");
            return Ok(());
        }
    };
    let session = origin.session.background(HEARTBEAT_SESSION);
    if change.db.count_waiting(&session).await? > 0 {
        return Ok(());
    }
    let once = Preferences { model: settings.model.clone(), ..Preferences::default() };
    let background = Some(BackgroundRun::Heartbeat(origin.session.clone()));
    let is_exposed = edits::is_marked(change, agent, Path::new(LIST)).await?;
    let ticket = Ticket { background, once, is_exposed, ..origin.ticket(Task::Internal(InternalMessage::Begin)) };
    let max = change.app.config.settings.limits.room_memory_chars;
    sessions::send_internal(change, &origin, session, ticket, &text::clip(text::unix_lines(list).trim(), max)).await
}

/// `None` while there is no one to tell.
pub(super) async fn target(
    change: &mut Change<'_>,
    agent: &Arc<Agent>,
    settings: &Heartbeat,
    grants: &Grants,
) -> Result<Option<Origin>> {
    let app = change.app;
    let preferred = match settings.target() {
        "owner" | "none" => None,
        "last" => {
            let last = change.db.last_heard(&Scope::Private.first_session(&agent.id)).await?;
            let last = last.and_then(|it| Some((app.served(&it.account)?, it.envelope.trusted.sender.id)));
            if let Some((account, id)) = last.filter(|(account, id)| agent.owners(account, grants).contains(id)) {
                return Ok(Some(Origin::of_owner(&agent.id, &account.name, id)));
            }
            None
        }
        platform => {
            let wanted = settings.account_id.as_deref().unwrap_or(DEFAULT_ACCOUNT);
            let is_wanted =
                |it: &&Arc<Account>| it.connector.name == platform && it.id().unwrap_or(DEFAULT_ACCOUNT) == wanted;
            let account = app.accounts.iter().find(is_wanted).filter(|account| account.is_served);
            if let Some(to) = &settings.to {
                let Some(account) = account else { return Ok(None) };
                let to = to.as_str().map_or_else(|| to.to_string(), str::to_owned);
                return named_chat(change, agent, account, &to, grants).await;
            }
            account
        }
    };
    let found = app.find_owner(Some(agent), preferred.map(AsRef::as_ref), grants);
    Ok(found.map(|(account, owner)| Origin::of_owner(&agent.id, &account.name, owner)))
}

/// A heartbeat in a room is no one's but the room's: guests can write its list, so it has no owner's rights.
async fn named_chat(
    change: &mut Change<'_>,
    agent: &Arc<Agent>,
    account: &Arc<Account>,
    to: &str,
    grants: &Grants,
) -> Result<Option<Origin>> {
    let (chat, topic) = to.split_once(":topic:").map_or((to, None), |(chat, topic)| (chat, Some(ThreadId::new(topic))));
    let id = Id::parse(chat).value;
    let owners = agent.owners(account, grants);
    if owners.contains(&UserId::new(&id)) {
        return Ok(Some(Origin::of_owner(&agent.id, &account.name, UserId::new(&id))));
    }
    let Some(owner) = owners.first().cloned() else { return Ok(None) };
    let mut origin = Origin::of_owner(&agent.id, &account.name, owner.clone());
    match change.db.sample_of(&account.name, &ChatId::new(&id)).await? {
        Some(known) if known.trusted.venue == Venue::Direct => origin.message = known.trusted,
        Some(known) => {
            origin.message.venue = known.trusted.venue.server().cloned().map_or(Venue::Group, Venue::Channel)
        }
        None if !account.connector.has_servers => origin.message.venue = Venue::Group,
        None => {
            warn!("no heartbeat until someone has written in {to}");
            return Ok(None);
        }
    }
    if origin.message.venue != Venue::Direct {
        origin.message.sender = Sender { id: owner, kind: SenderKind::Person, roles: Vec::new(), locale: None };
    }
    origin.message.address = Address { chat: ChatId::new(&id), thread: topic };
    let first_id = grants.first_id(&account.name, &origin.message.address.chat);
    let is_owners = origin.message.venue == Venue::Direct && owners.contains(&origin.message.sender.id);
    let scope = Scope::of(account.connector.name, first_id, &origin.message, is_owners);
    let session = scope.session(&agent.id, account.id(), &origin.message);
    Ok(Some(Origin { scope, session, from_owner: is_owners, recipient: None, ..origin }))
}
