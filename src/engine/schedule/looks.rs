//! `/activation listen`: after a lull in a room's chatter, the model gets a turn to look at it, and may join in.
//!
//! The caps are for a room with all its threads. They are kept in the database, so they hold across restarts and nodes.

use std::sync::Arc;

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use pinchbot_base::scope::SessionKey;
use pinchbot_common::SenderKind;
use pinchbot_store::{Db, InternalMessage, LATE, Origin, Task, Ticket};

use crate::{
    app::{App, Change},
    gate::{self, Gate, Incoming},
    sessions,
};

const LULL: TimeDelta = TimeDelta::seconds(5);
const BETWEEN_LOOKS: TimeDelta = TimeDelta::minutes(1);
const MAX_ANSWERS_AN_HOUR: usize = 6;
const HOUR: TimeDelta = TimeDelta::hours(1);

/// For a message that did not wake the bot. Each one puts the look off.
pub fn look_after_a_lull(gate: &Gate<'_>, change: &mut Change<'_>, message: &Incoming<'_>) {
    let trusted = &message.envelope.trusted;
    let is_a_persons = trusted.form.is_message() && trusted.sender.kind != SenderKind::Bot;
    if !is_a_persons || !gate.listens(trusted) || Utc::now() - trusted.sent_at > LATE {
        return;
    }
    // No one has asked, so the look has no one's rights but a guest's.
    let origin = Origin {
        agent: gate.agent.id.clone(),
        account: gate.account.name.clone(),
        message: trusted.clone(),
        scope: message.scope.clone(),
        session: message.session.clone(),
        from_owner: false,
        recipient: None,
        is_exposed: false,
    };
    change.afterwards(|app| look_later(app, LULL, origin));
}

/// Takes the place of the look that the conversation was waiting for.
pub fn look_later(app: &App, wait: TimeDelta, origin: Origin) {
    if app.lulls.look_at(Utc::now() + wait, origin) {
        app.queues.schedule_changed.notify_one();
    }
}

/// Returns when the next look is due.
pub(super) async fn start_if_due(app: &Arc<App>, now: DateTime<Utc>) -> Result<Option<DateTime<Utc>>> {
    for origin in app.lulls.take_due(now) {
        let db = app.store.read();
        if !is_worth_a_look(app, &db, &origin).await? {
            continue;
        }
        let topic = format!("look {}", origin.chat().as_str());
        if !db.would_be_news(&topic, BETWEEN_LOOKS).await? {
            app.lulls.look_at(Utc::now() + LULL, origin);
            continue;
        }
        drop(db);
        let mut change = app.change().await?;
        // Another node may have looked meanwhile.
        if change.db.is_news(&topic, BETWEEN_LOOKS).await? {
            let ticket = Ticket { is_unaddressed: true, ..origin.ticket(Task::Internal(InternalMessage::Look)) };
            sessions::send_internal(&mut change, &origin, origin.session.clone(), ticket, "Look at the chatter")
                .await?;
        }
        change.commit().await?;
    }
    Ok(app.lulls.next_time())
}

/// Whether the bot still listens there, may speak, and has not heard the chatter in a turn since.
async fn is_worth_a_look(app: &App, db: &Db, origin: &Origin) -> Result<bool> {
    let grants = db.grants().await?;
    let gate = gate::gate_for(app, &origin.account, &origin.agent, &grants);
    if !gate.is_some_and(|gate| gate.listens(&origin.message)) || free_answer(db, &origin.chat()).await?.is_none() {
        return Ok(false);
    }
    let heard_through = db.session(&origin.session).await?.positions.heard_through;
    Ok(db.count_chatter(&origin.session, heard_through, i64::MAX).await?.0 > 0)
}

/// For a look that has led the model to speak.
pub async fn count_unasked_answer(db: &mut Db, chat: &SessionKey) -> Result<()> {
    let Some(topic) = free_answer(db, chat).await? else { return Ok(()) };
    db.is_news(&topic, HOUR).await.map(drop)
}

/// Each answer that a room may get unasked has a topic, which stays taken for an hour.
async fn free_answer(db: &Db, chat: &SessionKey) -> Result<Option<String>> {
    for number in 0..MAX_ANSWERS_AN_HOUR {
        let topic = format!("unasked answer {number} {}", chat.as_str());
        if db.would_be_news(&topic, HOUR).await? {
            return Ok(Some(topic));
        }
    }
    Ok(None)
}
