//! Records that a run of a job has failed, and pauses a job that keeps failing.

use anyhow::Result;
use pinchbot_common::markdown::escape;
use pinchbot_store::Job;

use crate::{app::Change, outbox};

const FAILURES_BEFORE_A_PAUSE: usize = 3;

/// The outcome of a run that was skipped. It counts as neither a success nor a failure.
pub const SKIPPED: &str = "skipped until the last run had ended";

pub async fn fail_run(change: &mut Change<'_>, run: i64, why: &str) -> Result<()> {
    let Some(id) = change.db.end_run(run, &format!("failed: {why}"), true).await? else { return Ok(()) };
    let runs = change.db.runs(id).await?;
    let failures = runs.iter().filter(|run| run.outcome != SKIPPED).take_while(|run| run.has_failed).count();
    if failures < FAILURES_BEFORE_A_PAUSE {
        return Ok(());
    }
    let Some(job) = change.db.job(id).await?.filter(|job| job.next_at.is_some()) else { return Ok(()) };
    let app = change.app;
    let origin = &job.plan.origin;
    let notice = app.language.job_paused(id, failures, &escape(why));
    let agent = app.agent(&origin.agent);
    let account = app.served(&origin.account);
    outbox::tell_owner_of(change, agent.map(AsRef::as_ref), account.map(AsRef::as_ref), notice).await?;
    change.db.save_job(&Job { next_at: None, is_paused: true, ..job }).await
}
