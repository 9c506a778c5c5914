//! Events that other programs report by webhook.
//!
//! An event is stored in one transaction with its delivery id, and only then is its sender told that we have it. Its
//! body is never read as a command, and only the config says where it goes.

mod chat;
mod event_text;
mod forward;

use std::sync::Arc;

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_common::UserId;
use pinchbot_store::{BackgroundRun, Db, Destination, InternalMessage, Origin, Preferences, Task, Ticket};

use crate::{
    app::{App, Change},
    config::Webhook,
    notice::plain,
    outbox, sessions,
};

pub(crate) use self::forward::forward_unanswered;

/// Senders give up on a delivery well within this time.
const DELIVERY_ID_LIFETIME: TimeDelta = TimeDelta::days(7);
const MAX_DELIVERY_ID_BYTES: usize = 200;

/// What a sender that has shown the webhook's token reports.
pub struct Event<'a> {
    pub name: &'a str,
    pub webhook: &'a Webhook,
    /// The sender gives a retry the same one.
    pub delivery_id: Option<&'a str>,
    pub body: &'a [u8],
}

/// What has become of an event.
#[derive(Debug, PartialEq, Eq)]
pub enum Receipt {
    /// It is on disk.
    Accepted,
    /// One with its delivery id was accepted before.
    Repeat,
    /// Its body cannot be used, for this reason.
    Malformed(&'static str),
    OverRateLimit,
    /// Too much still waits for the model, or to be sent to the chat.
    QueueFull,
    /// The bot does not know the webhook's chat, or is not let in there.
    NoChat,
}

pub async fn accept(app: &Arc<App>, event: &Event<'_>) -> Result<Receipt> {
    if event.delivery_id.is_some_and(|id| id.len() > MAX_DELIVERY_ID_BYTES) {
        return Ok(Receipt::Malformed("the delivery id is too long"));
    }
    let text = match event_text::of(event.webhook, event.body) {
        Ok(text) => text,
        Err(why) => return Ok(Receipt::Malformed(why)),
    };
    // A retry must learn that its event is safe, even while new ones are over the limit.
    if event.is_a_repeat(&app.store.read()).await? {
        return Ok(Receipt::Repeat);
    }
    if !app.store.read().admit("webhook", &UserId::new(event.name), event.webhook.events_per_minute()).await? {
        return Ok(Receipt::OverRateLimit);
    }
    let mut change = app.change().await?;
    let receipt = store(&mut change, event, &text).await?;
    change.commit().await.map(|()| receipt)
}

async fn store(change: &mut Change<'_>, event: &Event<'_>, text: &str) -> Result<Receipt> {
    let Some(origin) = chat::find(change, event.webhook).await? else {
        return report_missing_chat(change, event.name).await.map(|()| Receipt::NoChat);
    };
    let session = origin.session.background(&format!("webhook-{}", event.name));
    let destination = Destination { account: origin.account.clone(), recipient: origin.recipient() };
    let waiting = change.db.count_waiting(&session).await? + change.db.count_unsent(&destination).await?;
    if waiting >= change.app.config.settings.limits.waiting_messages.into() {
        return Ok(Receipt::QueueFull);
    }
    // This comes after every refusal, so that the retry of a refused event is not taken for a repeat.
    if let Some(topic) = event.topic()
        && !change.db.is_news(&topic, DELIVERY_ID_LIFETIME).await?
    {
        return Ok(Receipt::Repeat);
    }
    match &event.webhook.prompt {
        Some(prompt) => sessions::send_internal(change, &origin, session, event.ticket(&origin, prompt), text).await?,
        None => forward::forward(change, &origin, event.name, text).await?,
    }
    Ok(Receipt::Accepted)
}

async fn report_missing_chat(change: &mut Change<'_>, name: &str) -> Result<()> {
    if change.db.is_news(&format!("no chat for webhook {name}"), TimeDelta::days(1)).await? {
        let notice = change.app.owners_language(None).webhook_has_no_chat(&plain(name));
        outbox::tell_owner_of(change, None, None, notice).await?;
    }
    Ok(())
}

impl Event<'_> {
    /// The name under which its delivery id is remembered.
    fn topic(&self) -> Option<String> {
        self.delivery_id.map(|id| format!("delivery to webhook {} {id}", self.name))
    }

    async fn is_a_repeat(&self, db: &Db) -> Result<bool> {
        let Some(topic) = self.topic() else { return Ok(false) };
        Ok(!db.would_be_news(&topic, DELIVERY_ID_LIFETIME).await?)
    }

    fn ticket(&self, origin: &Origin, prompt: &str) -> Ticket {
        let run =
            BackgroundRun::Webhook { name: self.name.into(), prompt: prompt.into(), home: origin.session.clone() };
        let Webhook { model, thinking, .. } = self.webhook;
        let once = Preferences { model: model.clone(), think: *thinking, ..Preferences::default() };
        Ticket { background: Some(run), once, ..origin.ticket(Task::Internal(InternalMessage::Begin)) }
    }
}
