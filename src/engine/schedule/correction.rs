//! Brings forward the due times that were stored while the clock was ahead.

use std::sync::Arc;

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_store::Job;

use crate::{app::App, approvals::lifetime};

pub(super) async fn correct_due_times(app: &Arc<App>, now: DateTime<Utc>) -> Result<()> {
    let mut change = app.change().await?;
    for (job, saved_at) in change.db.jobs_saved_after(now).await? {
        if let Some(job) = corrected(job, saved_at, now) {
            change.db.save_job(&job).await?;
        }
    }
    let mut has_shortened = false;
    for approval in change.db.open_approvals().await? {
        has_shortened |= change.db.expire_approval_by(&approval.code, now + lifetime(&approval.request)).await?;
    }
    change.commit().await?;
    // A turn that waits for an approval sleeps until that expires.
    if has_shortened { app.queues.look_at_everything(&app.store).await } else { Ok(()) }
}

/// `None` if at most one run lies before the stored time. That run has been made early, and is not repeated.
fn corrected(mut job: Job, saved_at: DateTime<Utc>, now: DateTime<Utc>) -> Option<Job> {
    let zone = job.plan.zone;
    let rule = job.plan.rule.set_back(saved_at, now, zone);
    let next = rule.next_after(now, zone)?;
    if rule.next_after(next, zone)? >= job.next_at? {
        return None;
    }
    job.plan.rule = rule;
    job.next_at = Some(next);
    Some(job)
}
