//! What happens without being asked: jobs, heartbeats and BOOT.md.
//!
//! Code decides whether there is work before any model is called. The scheduler sleeps until the next thing is due,
//! and each firing is recorded in the same transaction as the message or turn that it causes, so it happens once.

mod beats;
mod boot;
mod checklist;
mod firing;
mod orders;
#[cfg(test)]
mod tests;

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
pub use orders::{Order, describe};
use tokio::time::sleep;
use tracing::error;

use crate::{app::App, startup::Role};

/// Timers stand still while a machine is suspended, so a long sleep looks at the wall clock this often.
const LONGEST_NAP: Duration = Duration::from_secs(60);
const AFTER_A_FAILURE: TimeDelta = TimeDelta::seconds(5);

impl App {
    /// Only the bot has a heartbeat. The terminal chat keeps jobs going too, since it may be all that runs.
    pub async fn keep_schedule(self: Arc<Self>, role: Role) {
        loop {
            let next = self.tick(Utc::now(), role).await.unwrap_or_else(|error| {
                error!("cannot run the schedule: {error:#}");
                Some(Utc::now() + AFTER_A_FAILURE)
            });
            tokio::select! {
                () = self.schedule_changed.notified() => {}
                () = sleep_until(next) => {}
            }
        }
    }

    /// Does what is due, and returns when something next is.
    async fn tick(self: &Arc<Self>, now: DateTime<Utc>, role: Role) -> Result<Option<DateTime<Utc>>> {
        let mut times = Vec::new();
        if self.config.settings.cron.enabled {
            times.extend(self.fire_due_jobs(now, role).await?);
        }
        if role == Role::Bot {
            for agent in &self.agents {
                times.extend(self.beat_if_due(agent, now).await?);
            }
        }
        Ok(times.into_iter().min())
    }
}

pub async fn sleep_until(time: Option<DateTime<Utc>>) {
    let Some(time) = time else { return std::future::pending().await };
    while let Ok(left) = (time - Utc::now()).to_std() {
        sleep(left.min(LONGEST_NAP)).await;
    }
}
