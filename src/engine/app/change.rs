//! A transaction, with the things that must happen only once it is on disk.

use std::sync::Arc;

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_base::scope::SessionKey;
use pinchbot_store::{Lock, Tx, is_from_a_statement};

use super::App;

type Followup = Box<dyn FnOnce(&Arc<App>) + Send>;

/// An open transaction, and the work that follows its commit.
pub struct Change<'a> {
    pub app: &'a Arc<App>,
    pub db: Tx<'a>,
    /// The outbox rows that it has added.
    pub posted: Vec<i64>,

    followups: Vec<Followup>,
}

impl App {
    /// Every other writer waits until the change is committed or dropped, so do nothing slow in it.
    pub async fn change<'a>(self: &'a Arc<Self>) -> Result<Change<'a>> {
        self.change_with(Lock::Everything).await
    }

    /// For the writes that every message needs. On PostgreSQL, only writers with the same lock wait for it.
    pub async fn change_with<'a>(self: &'a Arc<Self>, lock: Lock<'_>) -> Result<Change<'a>> {
        let db = self.store.begin_with(lock).await?;
        Ok(Change { app: self, db, posted: Vec::new(), followups: Vec::new() })
    }

    /// `true` at most once in each period for a topic.
    pub async fn is_news(&self, topic: &str, period: TimeDelta) -> Result<bool> {
        let mut tx = self.store.begin().await?;
        let is_news = tx.is_news(topic, period).await?;
        tx.commit().await.map(|()| is_news)
    }
}

impl Change<'_> {
    /// The work is done once the change is on disk, and never if it fails.
    pub fn afterwards(&mut self, followup: impl FnOnce(&Arc<App>) + Send + 'static) {
        self.followups.push(Box::new(followup));
    }

    /// Has the session's worker look at it, once the change is committed.
    pub fn wake_session(&mut self, session: SessionKey) {
        self.afterwards(|app| app.queues.wake_session(session));
    }

    /// Has what the change deletes wiped from SQLite's log, a moment after it is committed.
    pub fn wipe_afterwards(&mut self) {
        self.afterwards(|app| app.wipe.notify_one());
    }

    /// Commits, also after a refusal, which has written nothing. Only a failed statement abandons the change.
    pub async fn finish<T>(self, outcome: Result<T>) -> Result<T> {
        if !outcome.as_ref().is_err_and(is_from_a_statement) {
            self.commit().await?;
        }
        outcome
    }

    /// Once it has begun, the commit and its followups go on even if the caller is dropped.
    pub async fn commit(self) -> Result<()> {
        let Self { app, db, followups, .. } = self;
        let app = app.clone();
        db.commit_then(move || followups.into_iter().for_each(|followup| followup(&app))).await
    }
}
