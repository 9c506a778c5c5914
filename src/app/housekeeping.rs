//! The background work that no message asks for.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use tokio::{task::spawn_blocking, time::sleep};
use tracing::error;

use super::App;
use crate::{
    media::{self, Expiry},
    tools::Tool,
};

impl App {
    /// Takes up what an earlier run left, then what other processes add, and deletes what has expired.
    pub async fn keep_house(self: Arc<Self>) {
        tokio::join!(
            self.follow_other_processes(),
            self.set_damaged_rows_aside(),
            self.index_notes(),
            self.prune_hourly(),
            self.report_ended_commands()
        );
    }

    async fn index_notes(&self) {
        sleep(Duration::from_secs(2)).await;
        for agent in self.agents.iter().filter(|agent| agent.lacks(Tool::MemorySearch).is_none()) {
            agent.memory.warm_up().await;
        }
    }

    async fn prune_hourly(self: &Arc<Self>) {
        // Not at once, so that start-up does not wait for it.
        sleep(Duration::from_secs(5)).await;
        loop {
            // A platform may repeat a message for a day, and only its row shows that it is a repeat.
            let before = Utc::now() - TimeDelta::days(self.config.settings.limits.chatter_days.max(1).into());
            if let Err(error) = self.prune_files(before).await {
                error!("cannot prune the received files: {error:#}");
            }
            if let Err(error) = self.prune_database(before).await {
                error!("cannot prune the database: {error:#}");
            }
            sleep(Duration::from_secs(3600)).await;
        }
    }

    async fn prune_database(&self, before: DateTime<Utc>) -> Result<()> {
        self.store.prune(before).await?;
        if self.store.was_upgraded_since(before).await? {
            return Ok(());
        }
        self.store.prune_revisions(before).await
    }

    async fn prune_files(self: &Arc<Self>, before: DateTime<Utc>) -> Result<()> {
        let unsent_since = self.store.read().await.oldest_unsent().await?.unwrap_or_else(Utc::now);
        // The owner gets time to move what they had kept there.
        let keeps_received = self.store.was_upgraded_since(before).await?;
        let expiry = Expiry { before: before.into(), keeps_received };
        let app = self.clone();
        Ok(spawn_blocking(move || media::prune(&app, expiry, unsent_since)).await??)
    }
}
