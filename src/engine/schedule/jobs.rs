//! Adding, changing and listing jobs, for the `cron` tool and `pinchbot cron` alike.
//!
//! A room sees only its own jobs. A guest may set only text, which costs no model call, and touch only what they set.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use chrono::{DateTime, TimeDelta, Utc};
use pinchbot_base::{
    clock::{self, Rule},
    scope::{Scope, SessionKey},
};
use pinchbot_common::{Ping, Venue};
use pinchbot_store::{Job, JobPlan, Notify, Origin, Payload};

use super::{
    firing,
    request::{JobRequest, given},
    wording::{describe, last_check},
};
use crate::{
    app::{App, Change},
    names,
    notice::Language,
    outbox,
};

const MAX_LISTED: u32 = 200;

/// Only a text that a person sets in a group pings, or can go privately.
fn notify(asker: &Origin, asked_by: Option<&Ping>, payload: &Payload, is_private: bool) -> Result<Notify> {
    if asker.message.venue == Venue::Direct {
        return Ok(Notify::NoOne);
    }
    let Some(ping) = asked_by.cloned() else {
        ensure!(!is_private, "it is not certain who is asking, so it cannot go privately");
        return Ok(Notify::NoOne);
    };
    Ok(match (payload, is_private) {
        (Payload::Text(_), false) => Notify::InChat(ping),
        (Payload::Text(_), true) => Notify::Privately(ping),
        (_, false) => Notify::NoOne,
        (_, true) => bail!("only a text can go privately; a prompt or a watch is answered in this chat"),
    })
}

fn repeats_within(minutes: u32, plan: &JobPlan, now: DateTime<Utc>) -> bool {
    plan.rule.shortest_gap(plan.zone, now).is_some_and(|gap| gap < TimeDelta::minutes(minutes.into()))
}

/// The jobs as one asker may see and change them, within a transaction.
pub struct Jobs<'a> {
    change: Change<'a>,
    asker: &'a Origin,
}

impl<'a> Jobs<'a> {
    pub async fn open(app: &'a Arc<App>, asker: &'a Origin) -> Result<Self> {
        Ok(Self { change: app.change().await?, asker })
    }

    /// Commits what was done, and passes its outcome on.
    pub async fn finish<T>(self, outcome: Result<T>) -> Result<T> {
        self.change.finish(outcome).await
    }

    /// Tells the owner of a change that an exposed turn has made.
    pub async fn report_exposed_change(&mut self, id: i64, is_new: bool, diff: &str) -> Result<()> {
        let app = self.change.app;
        let agent = app.agent(&self.asker.agent).map(AsRef::as_ref);
        let account = app.served(&self.asker.account).map(AsRef::as_ref);
        outbox::tell_owner_of(
            &mut self.change,
            agent,
            account,
            app.owners_language(agent).exposed_job_change(id, is_new, diff),
        )
        .await
    }

    pub async fn add(&mut self, request: &JobRequest, now: DateTime<Utc>) -> Result<Job> {
        let mut job = self.draft(request, now).await?;
        job.id = self.change.db.add_job(&job.plan, job.next_at.unwrap_or(now)).await?;
        if job.is_paused {
            self.change.db.save_job(&job).await?;
        }
        self.follow_watch(None, &job, now).await?;
        self.change.afterwards(|app| app.queues.schedule_changed.notify_one());
        Ok(job)
    }

    /// The job that the request would add. Nothing is stored, and it has no id yet.
    pub async fn draft(&mut self, request: &JobRequest, now: DateTime<Utc>) -> Result<Job> {
        ensure!(
            self.change.app.config.settings.cron.enabled,
            "jobs are turned off by cron.enabled, so it would never run"
        );
        let now = request.asked_at.unwrap_or(now);
        let agent = self.change.app.agent(&self.asker.agent).context("there is no such agent")?;
        let zone = given(&request.tz).map(clock::zone).transpose()?.unwrap_or_else(|| agent.zone());
        let rule = Rule::parse(&request.wish(), zone, now)?;
        let payload = request.payload(self.change.app, agent, None)?;
        let notify = notify(self.asker, request.asked_by.as_ref(), &payload, request.private == Some(true))?;
        let origin = request.target.as_ref().unwrap_or(self.asker).clone();
        let plan = JobPlan { name: request.name(), rule, zone, payload, origin, notify };
        self.check_rights(&plan, now)?;
        self.check_pace(request, &plan, now)?;
        self.check_job_limit(&plan.origin).await?;
        let next_at = plan.rule.next_after(now, zone).context("that would never run")?;
        let is_paused = request.enabled == Some(false);
        Ok(Job { id: 0, next_at: (!is_paused).then_some(next_at), is_paused, plan })
    }

    pub async fn update(&mut self, id: i64, request: &JobRequest, now: DateTime<Utc>) -> Result<Job> {
        let job = self.draft_update(id, request, now).await?;
        let before = self.get(id).await?;
        self.change.db.forgive_runs(id).await?;
        self.change.db.save_job(&job).await?;
        self.follow_watch(Some(&before), &job, now).await?;
        self.change.afterwards(|app| app.queues.schedule_changed.notify_one());
        Ok(job)
    }

    /// A watch with nothing to compare with is checked at once, so that its first run can already find a change.
    async fn follow_watch(&mut self, before: Option<&Job>, job: &Job, now: DateTime<Utc>) -> Result<()> {
        let db = &mut self.change.db;
        let watch = job.plan.payload.watch();
        match (before.and_then(|before| before.plan.payload.watch()), watch) {
            (None, None) => return Ok(()),
            (Some(_), None) => return db.end_watch(job.id).await,
            (old, new) if old != new => db.begin_watch(job.id, now).await?,
            _ => {}
        }
        if job.is_paused {
            db.cancel_check(job.id).await?;
        } else if db.watch_output(job.id).await?.is_none() {
            firing::queue_check(&mut self.change, job.id, now).await?;
        }
        Ok(())
    }

    /// The job as the request would leave it. Nothing is stored.
    pub async fn draft_update(&mut self, id: i64, request: &JobRequest, now: DateTime<Utc>) -> Result<Job> {
        let now = request.asked_at.unwrap_or(now);
        let mut job = self.get_to_change(id).await?;
        let agent = self.change.app.agent(&job.plan.origin.agent).context("the job's agent is gone")?;
        let plan = &mut job.plan;
        ensure!(
            request.target.as_ref().is_none_or(|target| target.session == plan.origin.session),
            "a job cannot move to another chat; add it there, and remove this one"
        );
        let wish = request.wish();
        let payload = request.payload(self.change.app, agent, Some(&plan.payload))?;
        // Otherwise the private chat could put private words into a job that a room will hear.
        let changes_words = payload != plan.payload || request.name().is_some();
        ensure!(
            !changes_words || self.asker.scope == plan.origin.scope,
            "a job's words can be changed only in the chat that it goes to"
        );
        let was_private = plan.notify.private_recipient().is_some();
        let is_private = request.private.unwrap_or(was_private);
        // Whoever changes what a reminder says, or where it goes, is the one whom it then reaches.
        let is_set_anew =
            payload != plan.payload || (is_private != was_private && self.asker.scope == plan.origin.scope);
        if is_set_anew {
            plan.notify = notify(self.asker, request.asked_by.as_ref(), &payload, is_private)?;
        }
        plan.payload = payload;
        plan.origin.is_exposed |= changes_words && self.asker.is_exposed;
        plan.name = request.name().or(plan.name.take());
        plan.zone = given(&request.tz).map(clock::zone).transpose()?.unwrap_or(plan.zone);
        let has_new_time = wish.at.or(wish.every).or(wish.cron).is_some();
        if has_new_time {
            plan.rule = Rule::parse(&wish, plan.zone, now)?;
        }
        if is_set_anew && self.asker.from_owner {
            plan.origin.from_owner = true;
            plan.origin.message.sender = self.asker.message.sender.clone();
        }
        self.check_rights(plan, now)?;
        if changes_words || has_new_time {
            self.check_pace(request, plan, now)?;
        }
        if job.next_at.is_none() && !job.is_paused {
            ensure!(has_new_time || request.enabled != Some(false), "job {id} is done, so there is nothing to pause");
            self.check_job_limit(&plan.origin).await?;
        }

        job.is_paused = request.enabled.map_or(job.is_paused, |enabled| !enabled);
        let moves = has_new_time || given(&request.tz).is_some() || job.next_at.is_none();
        if job.is_paused {
            job.next_at = None;
        } else if moves {
            job.next_at = Some(plan.rule.next_after(now, plan.zone).context("its time has passed; give it a new one")?);
        }
        Ok(job)
    }

    pub async fn remove(&mut self, id: i64) -> Result<()> {
        self.get_to_change(id).await?;
        self.change.db.remove_job(id).await
    }

    /// Runs the job once now, and leaves its schedule as it is.
    pub async fn run(&mut self, id: i64, now: DateTime<Utc>) -> Result<()> {
        ensure!(self.asker.from_owner, "only the owner can run a job out of turn");
        let job = self.get_to_change(id).await?;
        let grants = self.change.db.grants().await?;
        ensure!(firing::fire(&mut self.change, &job, now, now, &grants).await?, "job {id}'s last run has not ended");
        Ok(())
    }

    /// Every job that the asker may see, or one with its latest runs.
    pub async fn list(&mut self, id: Option<i64>) -> Result<String> {
        if let Some(id) = id {
            let job = self.get(id).await?;
            let runs = self.change.db.runs(id).await?;
            let runs = runs.iter().map(|run| format!("\n{}: {}", clock::local(run.at, job.plan.zone), run.outcome));
            let runs: String = runs.collect();
            let state = self.change.db.watch_state(id).await?;
            let check = state.map(|state| format!("\n{}", last_check(&job, &state))).unwrap_or_default();
            return Ok(self.describe_with_names(&job).await? + &check + &runs);
        }
        let jobs = self.visible().await?;
        let mut lines = Vec::new();
        for job in jobs.iter().take(MAX_LISTED as usize) {
            lines.push(self.describe_with_names(job).await?);
        }
        lines.extend((lines.len() < jobs.len()).then(|| format!("Only the first {MAX_LISTED} are listed.")));
        Ok(if lines.is_empty() { "There are no jobs.".into() } else { lines.join("\n") })
    }

    /// Only another chat's job has names. Guests write those, and such a job counts as outside text already.
    async fn describe_with_names(&mut self, job: &Job) -> Result<String> {
        let origin = &job.plan.origin;
        let mut line = describe(job, self.asker);
        if job.plan.payload.watch().is_some() && self.is_failing(job.id).await? {
            line += ", failing";
        }
        if origin.scope != self.asker.scope {
            let db = &self.change.db;
            let room = Language::English.plain_name(&names::of_chat(db, &origin.session).await?);
            let author = names::of_person(db, &origin.account, &origin.message.sender.id).await?;
            line.extend(Language::English.plain_name(&author).map(|author| format!(", set by {author}")));
            line.extend(room.map(|room| format!(", for {room}")));
        }
        Ok(line)
    }

    /// Whether the job is a watch whose last check has failed.
    pub async fn is_failing(&mut self, id: i64) -> Result<bool> {
        Ok(self.change.db.watch_state(id).await?.is_some_and(|state| state.failure.is_some()))
    }

    /// The jobs that the asker may see. Past the limit of a list there is one more, which shows that the list is cut.
    pub async fn visible(&mut self) -> Result<Vec<Job>> {
        let [first, last] = match self.asker.scope {
            Scope::Private => SessionKey::bounds_of(&self.asker.agent),
            Scope::Shared(_) => [self.asker.chat(), self.asker.chat()],
        };
        self.change.db.jobs(&first, &last, MAX_LISTED + 1).await
    }

    pub async fn get(&mut self, id: i64) -> Result<Job> {
        let is_visible = |job: &Job| {
            job.plan.origin.agent == self.asker.agent
                && (self.asker.scope == Scope::Private || self.asker.scope == job.plan.origin.scope)
        };
        self.change.db.job(id).await?.filter(is_visible).with_context(|| format!("there is no job {id}"))
    }

    pub async fn get_to_change(&mut self, id: i64) -> Result<Job> {
        let job = self.get(id).await?;
        let is_theirs =
            !job.plan.origin.from_owner && job.plan.origin.message.sender.id == self.asker.message.sender.id;
        ensure!(self.asker.from_owner || is_theirs, "only the owner, or whoever set it, can change job {id}");
        Ok(job)
    }

    fn check_rights(&self, plan: &JobPlan, now: DateTime<Utc>) -> Result<()> {
        if self.asker.from_owner {
            return Ok(());
        }
        let least = self.change.app.config.settings.limits.guest_job_minutes;
        ensure!(
            matches!(plan.payload, Payload::Text(_)),
            "only the owner can set a prompt or a watch; a text is possible"
        );
        ensure!(!repeats_within(least, plan, now), "a guest's job can repeat at most every {least} minutes");
        Ok(())
    }

    /// Each run of a prompt is paid for, and each check may burden a site, so only the owner in person can set one to run more often.
    fn check_pace(&self, request: &JobRequest, plan: &JobPlan, now: DateTime<Utc>) -> Result<()> {
        let minutes = self.change.app.config.settings.limits.prompt_job_minutes;
        let is_limited = request.is_from_model && plan.payload.text().is_none();
        ensure!(
            !(is_limited && repeats_within(minutes, plan, now)),
            "a prompt job or a watch can repeat at most every {minutes} minutes"
        );
        Ok(())
    }

    async fn check_job_limit(&mut self, origin: &Origin) -> Result<()> {
        let max = self.change.app.config.settings.limits.jobs_in_room;
        let chat = origin.chat();
        let is_full =
            origin.scope != Scope::Private && self.change.db.jobs(&chat, &chat, max).await?.len() >= max as usize;
        ensure!(!is_full, "this chat has its {max} jobs; remove one first");
        Ok(())
    }
}
