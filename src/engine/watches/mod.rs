//! Checks the watches that the scheduler has queued. No model is called here.
//!
//! A check runs outside any transaction, in a task of its own, so a slow one holds up nothing else. It is taken for a
//! limited time, so only one process runs it, and it is run again if that process dies.

mod outcome;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use anyhow::{Context, Result};
use chrono::{DateTime, TimeDelta, Utc};
use tokio::task::JoinSet;

use crate::{
    app::{App, catch_panic},
    schedule::{NO_LONGER_LET_IN, sleep_until},
    tools::watch,
};

/// Further checks wait for one of these to end.
const MAX_AT_ONCE: usize = 32;
/// The time for a check to start and to store its outcome, beside its time limit.
const MARGIN: TimeDelta = TimeDelta::seconds(30);
const PAUSE_AFTER_A_FAULT: TimeDelta = TimeDelta::minutes(1);

/// A check that is this process's to run.
#[derive(Clone, Copy)]
struct Taken {
    job: i64,
    until: DateTime<Utc>,
}

pub async fn run_watches(app: Arc<App>) {
    if !app.config.settings.cron.enabled {
        return;
    }
    let mut running = JoinSet::new();
    loop {
        let free = MAX_AT_ONCE - running.len();
        let (taken, look_again) = app
            .wait_out("take the watches that are due", || take_due(&app, Utc::now(), free))
            .await
            .unwrap_or_else(|_| (Vec::new(), Some(Utc::now() + PAUSE_AFTER_A_FAULT)));
        for taken in taken {
            running.spawn(check(app.clone(), taken));
        }
        tokio::select! {
            () = app.queues.check_queued.notified() => {}
            () = sleep_until(look_again), if running.len() < MAX_AT_ONCE => {}
            Some(_) = running.join_next() => {}
        }
    }
}

/// Also returns when to look again.
async fn take_due(app: &Arc<App>, now: DateTime<Utc>, max: usize) -> Result<(Vec<Taken>, Option<DateTime<Utc>>)> {
    let term = TimeDelta::from_std(app.config.settings.limits.watch_time())? + MARGIN;
    let until = now + term;
    let next = app.store.read().next_check_at().await?;
    // No check is put off for this long, unless the clock has been put back since.
    let is_stranded = next.is_some_and(|next| next > until + term);
    if max == 0 || (next.is_none_or(|next| next > now) && !is_stranded) {
        return Ok((Vec::new(), next));
    }
    let mut change = app.change().await?;
    if is_stranded {
        change.db.bring_checks_forward(now).await?;
    }
    let jobs = change.db.take_checks(now, until, max.try_into()?).await?;
    let next = change.db.next_check_at().await?;
    change.commit().await?;
    Ok((jobs.into_iter().map(|job| Taken { job, until }).collect(), next))
}

async fn check(app: Arc<App>, taken: Taken) {
    let found = catch_panic(output_of(&app, taken.job)).await.map_err(|why| format!("{why:#}"));
    let store = async |found| app.wait_out("store a check", || outcome::store(&app, taken, found, Utc::now())).await;
    // What cannot be stored counts as a failed check, so that it is not run over and over.
    if let Err(why) = store(found.as_deref().map_err(String::as_str)).await {
        _ = store(Err(&format!("{why:#}"))).await;
    }
}

async fn output_of(app: &Arc<App>, id: i64) -> Result<String> {
    let job = app.store.read().job(id).await?.context("the job is gone")?;
    let check = watch::prepare(app, &job).await?.context(NO_LONGER_LET_IN)?;
    app.store.wait_for_lease().await;
    let mark = check.kept_offline_by().cloned();
    let output = check.run(app).await?;
    if let Some(mark) = mark {
        outcome::note_offline(app, &job, &mark).await?;
    }
    Ok(output)
}
