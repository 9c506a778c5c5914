//! Runs the jobs that are due. After downtime each runs once, late, and then keeps to its rule.

use std::sync::Arc;

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_common::markdown::escape;

use crate::{
    app::{App, Change},
    outbox::Letter,
    scope::Scope,
    store::{Errand, Grants, Job, Mission, Origin, Payload, Preferences, Task, Ticket},
    terminal,
};

/// So that a crowd of jobs does not keep messages from the database for long.
const JOBS_IN_A_TRANSACTION: u32 = 25;
const FAILURES_BEFORE_A_PAUSE: usize = 3;

impl App {
    /// Returns when the next job is due.
    pub(super) async fn fire_due_jobs(self: &Arc<Self>, now: DateTime<Utc>) -> Result<Option<DateTime<Utc>>> {
        loop {
            let next = self.store.read().await.next_job_at().await?;
            if next.is_none_or(|next| next > now) {
                return Ok(next);
            }
            let mut change = self.change().await?;
            let grants = change.db.grants().await?;
            for mut job in change.db.due_jobs(now, JOBS_IN_A_TRANSACTION).await? {
                job.next_at = job.plan.rule.next_after(now, job.plan.zone);
                change.db.save_job(&job).await?;
                change.fire(&job, now, &grants).await?;
            }
            change.commit().await?;
        }
    }
}

impl Change<'_> {
    pub(super) async fn fire(&mut self, job: &Job, now: DateTime<Utc>, grants: &Grants) -> Result<()> {
        let origin = self.place_of(job, grants);
        let Some((account, origin)) = origin.as_ref().and_then(|it| self.app.account(&it.account)).zip(origin) else {
            let run = self.db.begin_run(job.id, now, "").await?;
            return self.fail_run(run, "its chat or its maker is no longer let in").await;
        };
        match &job.plan.payload {
            Payload::Text(text) => {
                let run = Some(self.db.begin_run(job.id, now, "sent").await?);
                self.post(account, origin.recipient(), Letter { run, ..text.clone().into() }).await?;
                self.remember_saying(&origin, text).await
            }
            Payload::Prompt { prompt, model, thinking } => {
                let session = origin.session.aside(&format!("job-{}", job.id));
                if self.db.count_waiting(&session).await? > 0 {
                    return self.db.begin_run(job.id, now, "skipped, as the last run had not ended").await.map(drop);
                }
                let run = self.db.begin_run(job.id, now, "running").await?;
                let once = Preferences { model: model.clone(), think: *thinking, ..Preferences::default() };
                let mission = Some(Mission::Job { run, home: origin.session.clone() });
                let ticket = Ticket { mission, once, ..origin.ticket(Task::Errand(Errand::Begin)) };
                self.send_on_errand(&origin, session, ticket, prompt).await
            }
        }
    }

    /// The chat that made it. One made at the terminal goes to the owner's direct chat, unless that terminal is open.
    fn place_of(&self, job: &Job, grants: &Grants) -> Option<Origin> {
        let (app, origin) = (self.app, &job.plan.origin);
        let is_from_terminal = origin.account.starts_with(terminal::CONNECTOR.name) && origin.scope == Scope::Private;
        if is_from_terminal && app.account(&origin.account).is_none() {
            let agent = app.agent(&origin.agent)?;
            let anywhere = || app.accounts.iter().find_map(|it| app.find_owner(Some(agent), Some(it), grants));
            let (account, owner) = app.find_owner(Some(agent), None, grants).or_else(anywhere)?;
            return Some(Origin::of_owner(&agent.id, &account.name, owner));
        }
        app.admits(origin, grants).then(|| origin.clone())
    }

    pub async fn fail_run(&mut self, run: i64, why: &str) -> Result<()> {
        let Some(id) = self.db.end_run(run, &format!("failed: {why}"), true).await? else { return Ok(()) };
        let failures = self.db.runs(id).await?.iter().take_while(|run| run.has_failed).count();
        let Some(job) =
            self.db.job(id).await?.filter(|job| job.next_at.is_some() && failures >= FAILURES_BEFORE_A_PAUSE)
        else {
            return Ok(());
        };
        let (app, origin) = (self.app, &job.plan.origin);
        let notice = app.voice.job_paused(id, failures, &escape(why));
        self.tell_owner_of(
            app.agent(&origin.agent).map(AsRef::as_ref),
            app.served(&origin.account).map(AsRef::as_ref),
            notice,
        )
        .await?;
        self.db.save_job(&Job { next_at: None, is_paused: true, ..job }).await
    }
}
