//! The way in. A batch is judged by the gate and stored with its verdicts in one transaction, and only then is the
//! platform told that we have it. A repeat finds its row already there and sets nothing in motion.

mod act;
mod derive;
mod follow_ups;
mod in_order;
mod joins;
mod listen;
mod locales;
mod newcomers;
mod ordinary;
mod permissions;
mod queue;
mod ranks;
#[cfg(test)]
mod tests;
mod verdict;
mod votes;

use std::sync::Arc;

use anyhow::Result;
use async_trait::async_trait;
use chrono::TimeDelta;
use pinchbot_common::{Batch, Bot, ChatId, Cursor, Event, Inbox};
use tracing::{Instrument, error, error_span};

use crate::{account::Account, app::App, commands, gate::Gate, moderation, outbox};

pub use self::listen::listen;

/// How often an event is tried that fails while the database works.
const MAX_TRIES: usize = 3;

/// The inbox of one account.
pub struct Intake {
    pub app: Arc<App>,
    pub account: Arc<Account>,
}

#[async_trait]
impl Inbox for Intake {
    async fn accept(&self, batch: Batch) {
        self.app.queues.indexing.count_new(batch.events.len());
        if (batch.events.is_empty() && batch.cursors.is_empty()) || self.store_through_outages(&batch).await {
            return;
        }
        // The batch has failed. Its events are stored one at a time, so that the one at fault holds up no other.
        for event in batch.events {
            self.store_or_skip(event).await;
        }
        self.store_through_outages(&Batch { events: Vec::new(), cursors: batch.cursors }).await;
    }

    async fn cursors(&self) -> Vec<Cursor> {
        let read = || async { self.app.store.read().cursors(&self.account.name).await };
        self.app.wait_out("read the cursors", read).await.unwrap_or_default()
    }

    async fn connected(&self, bot: Bot) {
        self.app.health.introduce(&self.account, &bot);
        _ = self.app.wait_out("note a connection", || listen::announce(&self.app, &self.account, &bot)).await;
        commands::publish_menu(&self.app, &self.account);
        moderation::report_interrupted(&self.app, &self.account);
    }

    async fn counts_votes_in(&self, poll: &str) -> bool {
        let read = || async { self.app.store.read().poll(&self.account.name, poll).await };
        self.app.wait_out("look for a poll", read).await.is_ok_and(|poll| poll.is_some())
    }

    fn lacks_permission(&self, chat: &ChatId, advice: &str) {
        permissions::report_missing(&self.app, &self.account, chat, advice);
    }

    fn report(&self, trouble: Option<&str>) {
        self.app.health.report(&self.account, trouble);
    }
}

impl Intake {
    async fn store(&self, batch: &Batch) -> Result<()> {
        if ordinary::store_if_ordinary(&self.app, &self.account, batch).await? {
            return Ok(());
        }
        in_order::store(&self.app, &self.account, batch).await
    }

    /// Stores a batch, unless the batch itself is to blame. While the database fails, nothing is confirmed and the
    /// platform keeps the messages for us.
    async fn store_through_outages(&self, batch: &Batch) -> bool {
        let span = error_span!("batch", account = self.account.name);
        self.app.wait_out("store new messages", || self.store(batch)).instrument(span).await.is_ok()
    }

    async fn store_or_skip(&self, event: Event) {
        let alone = Batch { events: vec![event], cursors: Vec::new() };
        for _ in 0..MAX_TRIES {
            if self.store_through_outages(&alone).await {
                return;
            }
        }
        _ = self.app.wait_out("report a skipped event", || self.report_skipping()).await;
    }

    async fn report_skipping(&self) -> Result<()> {
        let notice = self.app.owners_language(None).unreadable_event(&self.account.title());
        let mut change = self.app.change().await?;
        error!("{}: skipped an event that could not be stored", self.account.title());
        outbox::tell_owner_once(&mut change, &self.account, TimeDelta::hours(1), notice).await?;
        change.commit().await
    }
}
