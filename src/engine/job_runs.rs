//! Records what a run of a job has sent or that it has failed, and pauses a job that keeps failing.

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_base::secrets;
use pinchbot_common::markdown::escape;
use pinchbot_store::{BackgroundRun, Job, Origin, OutboundMessage};

use crate::{account::Account, app::Change, outbox};

const FAILURES_BEFORE_A_PAUSE: usize = 3;

/// The outcome of a run that was skipped. It counts as neither a success nor a failure.
pub const SKIPPED: &str = "skipped until the last run had ended";

/// Keeps what a job's turn sends, for its next run. Other background work keeps nothing.
pub async fn save_result(
    change: &mut Change<'_>,
    background: Option<&BackgroundRun>,
    origin: &Origin,
    text: &str,
) -> Result<()> {
    let Some(BackgroundRun::Job { run, .. }) = background.filter(|_| !text.is_empty()) else { return Ok(()) };
    change.db.save_job_result(*run, &secrets::scrub(text), origin.is_exposed).await
}

/// Returns the run's job, if that still exists.
pub async fn fail_run(change: &mut Change<'_>, run: i64, why: &str) -> Result<Option<Job>> {
    let Some(id) = change.db.end_run(run, &format!("failed: {why}"), true).await? else { return Ok(None) };
    change.db.take_back_change(run).await?;
    pause_if_failing(change, id, why).await?;
    change.db.job(id).await
}

/// For a private reminder that its person's direct chat has refused. The group is not shown its text.
pub async fn ping_in_the_group(change: &mut Change<'_>, account: &Account, job: &Job, run: i64) -> Result<()> {
    // Each part of a long reminder is refused by itself.
    if !change.db.is_news(&format!("private reminder refused {run}"), TimeDelta::days(1)).await? {
        return Ok(());
    }
    let notice = change.app.senders_language(&account.name, &job.plan.origin.message.sender).private_reminder_refused();
    let outbound = OutboundMessage { ping: job.plan.notify.ping().cloned(), ..notice.into() };
    outbox::post(change, account, job.plan.origin.recipient(), outbound).await
}

async fn pause_if_failing(change: &mut Change<'_>, id: i64, why: &str) -> Result<()> {
    let runs = change.db.runs(id).await?;
    let failures = runs.iter().filter(|run| run.outcome != SKIPPED).take_while(|run| run.has_failed).count();
    if failures < FAILURES_BEFORE_A_PAUSE {
        return Ok(());
    }
    let Some(job) = change.db.job(id).await?.filter(|job| job.next_at.is_some()) else { return Ok(()) };
    let app = change.app;
    let origin = &job.plan.origin;
    let agent = app.agent(&origin.agent).map(AsRef::as_ref);
    let language = app.owners_language(agent);
    let notice = language.job_paused(id, failures, &escape(&language.reason(why)));
    let account = app.served(&origin.account);
    outbox::tell_owner_of(change, agent, account.map(AsRef::as_ref), notice).await?;
    change.db.save_job(&Job { next_at: None, is_paused: true, ..job }).await
}
