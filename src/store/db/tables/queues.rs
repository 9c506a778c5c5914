//! How much waits in the inbox and the outbox.

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::db::{Db, time};

/// How many items wait, and since when.
#[derive(Serialize)]
pub struct Queue {
    pub waiting: i64,
    pub since: Option<DateTime<Utc>>,
}

impl Db {
    /// Messages without an answer, and parts that are not sent.
    pub async fn queues(&self) -> Result<(Queue, Queue)> {
        let inbox = self.queue("SELECT count(*), min(received_at) FROM inbox WHERE fate = 'waiting'").await?;
        Ok((inbox, self.queue("SELECT count(*), min(queued_at) FROM outbox WHERE state = 'pending'").await?))
    }

    async fn queue(&self, sql: &'static str) -> Result<Queue> {
        let (waiting, since): (_, Option<i64>) = self.link.row(sql, &[]).await?.unwrap_or_default();
        Ok(Queue { waiting, since: since.map(time) })
    }
}
