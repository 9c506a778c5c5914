//! The way in. A batch is judged by the gate and stored with its verdicts in one transaction, and only then is the
//! platform told that we have it. A repeat finds its row already there and sets nothing in motion.

mod act;
mod derive;
mod listen;
mod newcomers;
mod ordinary;
mod queue;
#[cfg(test)]
mod tests;
mod verdict;

use self::{act::act, verdict::judge};
use crate::{approvals, commands, outbox};
pub use listen::listen;

use std::{collections::HashMap, mem::take, sync::Arc};

use anyhow::Result;
use async_trait::async_trait;
use chrono::TimeDelta;
use pinchbot_common::{Batch, Bot, Cursor, Envelope, Event, Inbox};
use pinchbot_store::Decision;
use tracing::{Instrument, error, error_span};

use crate::{
    account::Account,
    app::App,
    gate::{self, Gate},
};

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
        if (batch.events.is_empty() && batch.cursors.is_empty()) || self.try_store(&batch).await {
            return;
        }
        // The batch has failed. Its events are stored one at a time, so that the one at fault holds up no other.
        for event in batch.events {
            self.store_or_skip(event).await;
        }
        self.try_store(&Batch { events: Vec::new(), cursors: batch.cursors }).await;
    }

    async fn cursors(&self) -> Vec<Cursor> {
        let read = || async { self.app.store.read().await.cursors(&self.account.name).await };
        self.app.wait_out("read the cursors", read).await.unwrap_or_default()
    }

    async fn connected(&self, bot: Bot) {
        self.app.health.introduce(&self.account, &bot);
        _ = self.app.wait_out("note a connection", || listen::announce(&self.app, &self.account, &bot)).await;
        commands::publish_menu(&self.app, &self.account);
    }

    fn report(&self, trouble: Option<&str>) {
        self.app.health.report(&self.account, trouble);
    }
}

impl Intake {
    async fn store(&self, batch: &Batch) -> Result<()> {
        if ordinary::try_store(&self.app, &self.account, batch).await? {
            return Ok(());
        }
        self.store_in_order(batch).await
    }

    /// Each event is dealt with before the next is judged, since it may change who is let in.
    async fn store_in_order(&self, batch: &Batch) -> Result<()> {
        let app = &self.app;
        let account = &self.account;
        let mut personas = HashMap::new();
        let mut change = self.app.change().await?;
        let mut grants = change.db.grants().await?;
        // Most of a busy group's messages set nothing in motion, and those are stored many at a time.
        let mut quiet = Vec::new();
        for event in &batch.events {
            if !matches!(event, Event::Message(_)) {
                change.db.receive_all(&account.name, &take(&mut quiet)).await?;
            }
            let derived = self.message_in(&mut change, event).await?;
            let envelope = if let Event::Message(envelope) = event { Some(&**envelope) } else { derived.as_ref() };
            let route = |it: &Envelope| gate::route(&app.config.settings, &app.agents, account, &grants, &it.trusted);
            let agent = envelope.map_or(&app.agents[0], route);
            let persona = personas.entry(&agent.id).or_insert_with(|| agent.persona());
            let gate =
                Gate { settings: &app.config.settings, models: &app.models, account, grants: &grants, agent, persona };
            match (event, &derived) {
                (Event::Message(envelope), _) => {
                    let judged = judge(&gate, envelope).limit_bot_talk(&app.bot_talk);
                    if judged.is_quiet() {
                        quiet.push(judged.arrival());
                        continue;
                    }
                    change.db.receive_all(&account.name, &take(&mut quiet)).await?;
                    let may_change_grants = !judged.is_for_a_turn();
                    act(&gate, &mut change, judged).await?;
                    if !may_change_grants {
                        continue;
                    }
                }
                (_, Some(envelope)) => {
                    act(&gate, &mut change, judge(&gate, envelope).limit_bot_talk(&app.bot_talk)).await?
                }
                (Event::Press { envelope, data }, _) => {
                    approvals::take_press(&gate, &mut change, &envelope.trusted, data.as_typed()).await?
                }
                (Event::Joined { chat, title }, _) => newcomers::joined(&gate, &mut change, chat, title).await?,
                (Event::Moved { from, to }, _) => {
                    change.db.decide(&account.name, &Decision::Move { from: from.clone(), to: to.clone() }).await?;
                }
                (Event::Deleted { chat, message }, _) => change.db.forget_message(&account.name, chat, message).await?,
                (Event::Edited(_) | Event::Reaction(_), None) => {}
            }
            grants = change.db.grants().await?;
        }
        change.db.receive_all(&account.name, &quiet).await?;
        for cursor in &batch.cursors {
            change.db.move_cursor(&account.name, cursor).await?;
        }
        change.commit().await
    }

    /// Stores a batch, unless the batch itself is to blame. While the database fails, nothing is confirmed and the
    /// platform keeps the messages for us.
    async fn try_store(&self, batch: &Batch) -> bool {
        let span = error_span!("batch", account = self.account.name);
        self.app.wait_out("store new messages", || self.store(batch)).instrument(span).await.is_ok()
    }

    async fn store_or_skip(&self, event: Event) {
        let alone = Batch { events: vec![event], cursors: Vec::new() };
        for _ in 0..MAX_TRIES {
            if self.try_store(&alone).await {
                return;
            }
        }
        _ = self.app.wait_out("report a skipped event", || self.report_skipping()).await;
    }

    async fn report_skipping(&self) -> Result<()> {
        let notice = self.app.language.unreadable_event(&self.account.title());
        let mut change = self.app.change().await?;
        error!("{notice}");
        outbox::tell_owner_once(&mut change, &self.account, TimeDelta::hours(1), notice).await?;
        change.commit().await
    }
}
