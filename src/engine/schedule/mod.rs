//! What happens without being asked: jobs, heartbeats, BOOT.md, looks at chatter and the summaries of silent chats.
//!
//! Code decides whether there is work before any model is called. The scheduler sleeps until the next thing is due,
//! and each firing is recorded in the same transaction as the message or turn that it causes, so it happens once.

mod boot;
mod checklist;
mod correction;
mod firing;
mod heartbeats;
mod jobs;
mod looks;
mod reminders;
mod request;
mod summaries;
mod target;
#[cfg(test)]
mod tests;
mod wording;

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use chrono::{DateTime, Utc};
use tokio::time::sleep;

use crate::{agent::Agent, app::App, startup::Role};

pub use self::{
    boot::boot,
    firing::{NO_LONGER_LET_IN, chat_of, session_of, start_prompt},
    jobs::Jobs,
    looks::{count_unasked_answer, look_after_a_lull, look_later},
    request::JobRequest,
    target::{owners_chat, target_in},
    wording::{describe, describe_in_full},
};

/// Timers stand still while a machine is suspended, so a long sleep looks at the wall clock this often.
const MAX_SLEEP: Duration = Duration::from_secs(60);

/// Only the bot has a heartbeat. The terminal chat keeps jobs going too, since it may be all that runs.
pub async fn run_scheduler(app: Arc<App>, role: Role) {
    // The clock may have been put back while nothing ran, so the first round allows for that too.
    let mut last_seen = DateTime::<Utc>::MAX_UTC;
    loop {
        let now = Utc::now();
        if now < std::mem::replace(&mut last_seen, now) {
            _ = app.wait_out("allow for a change of the clock", || correction::correct_due_times(&app, now)).await;
        }
        let pause = match app.wait_out("run the schedule", || tick(&app, Utc::now(), role)).await {
            Ok(next) => next.map(|next| (next - Utc::now()).to_std().unwrap_or_default().min(MAX_SLEEP)),
            Err(_) => Some(MAX_SLEEP),
        };
        tokio::select! {
            () = app.queues.schedule_changed.notified() => {}
            () = sleep(pause.unwrap_or_default()), if pause.is_some() => {}
        }
    }
}

/// Does what is due, and returns when something next is.
pub(crate) async fn tick(app: &Arc<App>, now: DateTime<Utc>, role: Role) -> Result<Option<DateTime<Utc>>> {
    let mut times = Vec::new();
    if app.config.settings.cron.enabled {
        times.extend(firing::fire_due_jobs(app, now, role).await?);
    }
    times.extend(looks::start_if_due(app, now).await?);
    if role == Role::Bot {
        times.extend(summaries::start_if_due(app, now).await?);
        for agent in &app.agents {
            times.extend(heartbeat_or_skip(app, agent, now).await?);
        }
    }
    Ok(times.into_iter().min())
}

/// A heartbeat that cannot be started is skipped. The next one serves as its retry.
async fn heartbeat_or_skip(app: &Arc<App>, agent: &Arc<Agent>, now: DateTime<Utc>) -> Result<Option<DateTime<Utc>>> {
    if let Ok(next) = app.wait_out("begin a heartbeat", || heartbeats::heartbeat_if_due(app, agent, now)).await {
        return Ok(next);
    }
    let mut tx = app.store.begin().await?;
    tx.note_heartbeat(&agent.id, now).await?;
    tx.commit().await.map(|()| Some(now + MAX_SLEEP))
}

pub async fn sleep_until(time: Option<DateTime<Utc>>) {
    let Some(time) = time else { return std::future::pending().await };
    while let Ok(left) = (time - Utc::now()).to_std() {
        sleep(left.min(MAX_SLEEP)).await;
    }
}
