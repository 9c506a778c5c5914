//! Runs the jobs that are due. After downtime each runs once, late, and then keeps to its rule.

use std::sync::Arc;

use anyhow::{Error, Result, bail};
use chrono::{DateTime, TimeDelta, Utc};
use pinchbot_base::scope::Scope;
use pinchbot_common::markdown::{escape, reveal_links};
use pinchbot_store::{
    BackgroundRun, Destination, Grants, InternalMessage, Job, Origin, OutboundMessage, Payload, Preferences, Task,
    Ticket,
};

use crate::{
    app::{Account, App, Change},
    console,
    notice::plain,
    startup::Role,
    terminal,
};

/// So that a crowd of jobs does not keep messages from the database for long.
const JOBS_IN_A_TRANSACTION: i64 = 25;
const FAILURES_BEFORE_A_PAUSE: usize = 3;
/// The bot and the terminal chat may both be running. For this long a job is left to the one that serves its chat.
const HEAD_START: TimeDelta = TimeDelta::seconds(1);
const SKIPPED: &str = "skipped until the last run had ended";
const OVER_LIMIT: &str = "skipped, as its maker has had a day's reminders";

/// The jobs that are due, and are not this process's to run for now.
#[derive(Clone, Copy, Default)]
struct PassedOver {
    count: i64,
    look_again: Option<DateTime<Utc>>,
}

impl App {
    /// Returns when to look again.
    pub(super) async fn fire_due_jobs(
        self: &Arc<Self>,
        now: DateTime<Utc>,
        role: Role,
    ) -> Result<Option<DateTime<Utc>>> {
        let mut passed = PassedOver::default();
        let mut at_once = JOBS_IN_A_TRANSACTION;
        loop {
            let next = self.store.read().await.next_job_at(passed.count).await?;
            if next.is_none_or(|next| next > now) {
                return Ok(next.into_iter().chain(passed.look_again).min());
            }
            match self.wait_out("run the jobs that are due", || self.fire_some(now, role, passed, at_once)).await {
                Ok(further) => passed = further,
                // One at a time, so that the job which is to blame holds up no other.
                Err(_) if at_once > 1 => at_once = 1,
                Err(error) => self.pause_next_job(now, passed, &error).await?,
            }
        }
    }

    async fn fire_some(
        self: &Arc<Self>,
        now: DateTime<Utc>,
        role: Role,
        mut passed: PassedOver,
        max: i64,
    ) -> Result<PassedOver> {
        let mut change = self.change().await?;
        let grants = change.db.grants().await?;
        for job in change.db.due_jobs(now, passed.count, max).await? {
            let Some(mut job) = job else {
                // It is damaged. Setting it aside takes it out of the count, and the schedule is then looked at again.
                passed.count += 1;
                continue;
            };
            let ours_at = job.next_at.filter(|_| !self.serves(&job, role)).map(|due| due + HEAD_START);
            if ours_at > Some(now) {
                passed.count += 1;
                passed.look_again = passed.look_again.or(ours_at);
                continue;
            }
            job.next_at = job.plan.rule.next_after(now, job.plan.zone);
            change.db.save_job(&job).await?;
            change.fire(&job, now, &grants).await?;
        }
        change.commit().await.map(|()| passed)
    }

    async fn pause_next_job(self: &Arc<Self>, now: DateTime<Utc>, passed: PassedOver, why: &Error) -> Result<()> {
        let mut change = self.change().await?;
        let Some(Some(job)) = change.db.due_jobs(now, passed.count, 1).await?.pop() else {
            change.commit().await?;
            bail!("no job is to blame for this: {why:#}");
        };
        change.db.pause_job(job.id).await?;
        change.tell_owner_of(None, None, self.language.job_given_up(job.id, &plain(&format!("{why:#}")))).await?;
        change.commit().await
    }

    /// One from `pinchbot cron` has no chat of its own, and is the bot's.
    fn serves(&self, job: &Job, role: Role) -> bool {
        let account = &job.plan.origin.account;
        self.served(account).is_some() || (role == Role::Bot && account == terminal::CONNECTOR.name)
    }
}

impl Change<'_> {
    /// `false` if it is skipped, as the last run is still being worked on or has yet to be delivered.
    pub(super) async fn fire(&mut self, job: &Job, now: DateTime<Utc>, grants: &Grants) -> Result<bool> {
        let origin = self.place_of(job, grants);
        let Some((account, origin)) = origin.as_ref().and_then(|it| self.app.account(&it.account)).zip(origin) else {
            let run = self.db.begin_run(job.id, now, "").await?;
            return self.fail_run(run, "its chat or its maker is no longer let in").await.map(|()| true);
        };
        let session = origin.session.background(&format!("job-{}", job.id));
        let runs = self.db.runs(job.id).await?;
        let destination = Destination { account: origin.account.clone(), recipient: origin.recipient() };
        if let Some(last) = runs.iter().find(|run| run.outcome != SKIPPED)
            && (self.db.count_waiting(&session).await? > 0 || self.db.is_undelivered(last.id, &destination).await?)
        {
            // One line stands for them all, or they would push the real runs out of the history.
            if runs.first().is_some_and(|newest| newest.id == last.id) {
                self.db.begin_run(job.id, now, SKIPPED).await?;
            }
            return Ok(false);
        }
        if !self.is_within_daily_limit(account, &origin, now).await? {
            return self.db.begin_run(job.id, now, OVER_LIMIT).await.map(|_| true);
        }
        match &job.plan.payload {
            Payload::Text(text) => {
                let run = Some(self.db.begin_run(job.id, now, "sent").await?);
                let is_exposed = origin.is_exposed && origin.scope == Scope::Private;
                let markdown = if is_exposed { reveal_links(text, |_| false) } else { text.clone() };
                self.post(account, destination.recipient, OutboundMessage { run, ..markdown.into() }).await?;
                self.remember_saying(&origin, text).await?;
            }
            Payload::Prompt { prompt, model, thinking } => {
                let run = self.db.begin_run(job.id, now, "running").await?;
                let once = Preferences { model: model.clone(), think: *thinking, ..Preferences::default() };
                let background = Some(BackgroundRun::Job { run, home: origin.session.clone() });
                let ticket = Ticket { background, once, ..origin.ticket(Task::Internal(InternalMessage::Begin)) };
                self.send_internal(&origin, session, ticket, prompt).await?;
            }
        }
        Ok(true)
    }

    /// Counts a guest's reminder. The first one too many brings the notice in its place.
    async fn is_within_daily_limit(&mut self, account: &Account, origin: &Origin, now: DateTime<Utc>) -> Result<bool> {
        if origin.from_owner {
            return Ok(true);
        }
        let max = self.app.config.settings.limits.guest_reminders_per_day;
        let guest = format!("{} {}", account.connector.name, origin.message.sender.id);
        let day = now.with_timezone(&self.app.agents[0].zone()).date_naive();
        let excess = self.db.count_reminder(&guest, day).await? - i64::from(max);
        if excess == 1 {
            self.post(account, origin.recipient(), self.app.language.too_many_reminders(max)).await?;
        }
        Ok(excess <= 0)
    }

    /// The chat that made it. One made at the terminal goes to the owner's direct chat, unless that terminal is open.
    fn place_of(&self, job: &Job, grants: &Grants) -> Option<Origin> {
        let app = self.app;
        let origin = &job.plan.origin;
        let is_from_terminal = origin.account.starts_with(terminal::CONNECTOR.name) && origin.scope == Scope::Private;
        if (is_from_terminal || origin.account == console::CONNECTOR.name) && app.account(&origin.account).is_none() {
            let agent = app.agent(&origin.agent)?;
            // A command serves no account, so it picks one that the bot will, as far as it can see the tokens.
            let anywhere = || {
                let mut accounts: Vec<_> = app.accounts.iter().zip(&app.config.accounts).collect();
                accounts.sort_by_key(|(_, settings)| !matches!(app.config.token(settings), Ok(Some(_))));
                accounts.into_iter().find_map(|(account, _)| app.find_owner(Some(agent), Some(account), grants))
            };
            let (account, owner) = app.find_owner(Some(agent), None, grants).or_else(anywhere)?;
            return Some(Origin { is_exposed: origin.is_exposed, ..Origin::of_owner(&agent.id, &account.name, owner) });
        }
        app.admits(origin, grants).then(|| origin.clone())
    }

    pub async fn fail_run(&mut self, run: i64, why: &str) -> Result<()> {
        let Some(id) = self.db.end_run(run, &format!("failed: {why}"), true).await? else { return Ok(()) };
        let runs = self.db.runs(id).await?;
        let failures = runs.iter().filter(|run| run.outcome != SKIPPED).take_while(|run| run.has_failed).count();
        if failures < FAILURES_BEFORE_A_PAUSE {
            return Ok(());
        }
        let Some(job) = self.db.job(id).await?.filter(|job| job.next_at.is_some()) else { return Ok(()) };
        let app = self.app;
        let origin = &job.plan.origin;
        let notice = app.language.job_paused(id, failures, &escape(why));
        let agent = app.agent(&origin.agent);
        let account = app.served(&origin.account);
        self.tell_owner_of(agent.map(AsRef::as_ref), account.map(AsRef::as_ref), notice).await?;
        self.db.save_job(&Job { next_at: None, is_paused: true, ..job }).await
    }
}
