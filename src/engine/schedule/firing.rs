//! Runs the jobs that are due. After downtime each runs once, late, and then keeps to its rule.

use std::sync::Arc;

use anyhow::{Error, Result, bail};
use chrono::{DateTime, TimeDelta, Utc};
use pinchbot_base::scope::{Scope, SessionKey};
use pinchbot_store::{
    BackgroundRun, Destination, Grants, InternalMessage, Job, JobPrompt, LATE, Origin, Payload, Preferences, Recipient,
    Task, Ticket,
};

use super::reminders::{self, Reminder};
use crate::{
    account::{Account, AccountKind},
    app::{App, Change},
    gate,
    job_runs::{self, SKIPPED},
    notice::plain,
    outbox, sessions,
    startup::Role,
};

/// A transaction fires only so many jobs, so that new messages do not wait long for the database.
const JOBS_IN_A_TRANSACTION: i64 = 25;
/// The bot and the terminal chat may both be running. For this long a job is left to the one that serves its chat.
const HEAD_START: TimeDelta = TimeDelta::seconds(1);
pub const NO_LONGER_LET_IN: &str = "its chat or its maker is no longer let in";
const OVER_LIMIT: &str = "skipped, as its maker has had a day's reminders";

/// The jobs that are due, and are not this process's to run for now.
#[derive(Clone, Copy, Default)]
struct PassedOver {
    count: i64,
    look_again: Option<DateTime<Utc>>,
}

/// Returns when to look again.
pub(super) async fn fire_due_jobs(app: &Arc<App>, now: DateTime<Utc>, role: Role) -> Result<Option<DateTime<Utc>>> {
    let mut passed = PassedOver::default();
    let mut at_once = JOBS_IN_A_TRANSACTION;
    loop {
        let next = app.store.read().next_job_at(passed.count).await?;
        if next.is_none_or(|next| next > now) {
            return Ok(next.into_iter().chain(passed.look_again).min());
        }
        match app.wait_out("run the jobs that are due", || fire_some(app, now, role, passed, at_once)).await {
            Ok(further) => passed = further,
            // One at a time, so that the job which is to blame holds up no other.
            Err(_) if at_once > 1 => at_once = 1,
            Err(error) => pause_next_job(app, now, passed, &error).await?,
        }
    }
}

async fn fire_some(
    app: &Arc<App>,
    now: DateTime<Utc>,
    role: Role,
    mut passed: PassedOver,
    max: i64,
) -> Result<PassedOver> {
    let mut change = app.change().await?;
    let grants = change.db.grants().await?;
    for job in change.db.due_jobs(now, passed.count, max).await? {
        let Some(mut job) = job else {
            // It is damaged. Setting it aside takes it out of the count, and the schedule is then looked at again.
            passed.count += 1;
            continue;
        };
        let ours_at = job.next_at.filter(|_| !serves(app, &job, role)).map(|due| due + HEAD_START);
        if ours_at > Some(now) {
            passed.count += 1;
            passed.look_again = passed.look_again.or(ours_at);
            continue;
        }
        let due = job.next_at.unwrap_or(now);
        job.next_at = job.plan.rule.next_after(now, job.plan.zone);
        change.db.save_job(&job).await?;
        fire(&mut change, &job, due, now, &grants).await?;
    }
    change.commit().await.map(|()| passed)
}

async fn pause_next_job(app: &Arc<App>, now: DateTime<Utc>, passed: PassedOver, why: &Error) -> Result<()> {
    let mut change = app.change().await?;
    let Some(Some(job)) = change.db.due_jobs(now, passed.count, 1).await?.pop() else {
        change.commit().await?;
        bail!("no job is to blame for this: {why:#}");
    };
    change.db.pause_job(job.id).await?;
    outbox::tell_owner_of(
        &mut change,
        None,
        None,
        app.owners_language(None).job_given_up(job.id, &plain(&format!("{why:#}"))),
    )
    .await?;
    change.commit().await
}

/// Whether this process is to run the job. One from `pinchbot cron` has no chat of its own, so the bot runs it.
fn serves(app: &App, job: &Job, role: Role) -> bool {
    let account = &job.plan.origin.account;
    app.served(account).is_some() || (role == Role::Bot && AccountKind::of(account) == AccountKind::CommandLine)
}

/// `false` if it is skipped, as the last run is still being worked on or has yet to be delivered.
pub(super) async fn fire(
    change: &mut Change<'_>,
    job: &Job,
    due: DateTime<Utc>,
    now: DateTime<Utc>,
    grants: &Grants,
) -> Result<bool> {
    let Some((account, origin)) = chat_of(change.app, job, grants) else {
        let run = change.db.begin_run(job.id, now, "").await?;
        return job_runs::fail_run(change, run, NO_LONGER_LET_IN).await.map(|_| true);
    };
    let session = session_of(job, &origin);
    let runs = change.db.runs(job.id).await?;
    let recipient = job.plan.notify.private_recipient().cloned().map_or_else(|| origin.recipient(), Recipient::Person);
    let destination = Destination { account: origin.account.clone(), recipient };
    if let Some(last) = runs.iter().find(|run| run.outcome != SKIPPED)
        && (change.db.count_waiting(&session).await? > 0 || change.db.is_undelivered(last.id, &destination).await?)
    {
        // One line stands for them all, or they would push the real runs out of the history.
        if runs.first().is_some_and(|newest| newest.id == last.id) {
            change.db.begin_run(job.id, now, SKIPPED).await?;
        }
        return Ok(false);
    }
    // A check that finds no change sends nothing, so it is no reminder.
    if job.plan.payload.watch().is_none() && !is_within_daily_limit(change, account, &origin, now).await? {
        return change.db.begin_run(job.id, now, OVER_LIMIT).await.map(|_| true);
    }
    match &job.plan.payload {
        Payload::Text(text) => {
            let run = change.db.begin_run(job.id, now, "sent").await?;
            let language = change.app.senders_language(&account.name, &origin.message.sender);
            let late = (now - due > LATE)
                .then(|| language.reminder_is_late(&plain(&language.date_and_time(due.with_timezone(&job.plan.zone)))));
            reminders::send(change, account, &origin, &job.plan.notify, Reminder { run, text, late }).await?;
        }
        Payload::Prompt(prompt) => _ = start_prompt(change, job, &origin, prompt, now).await?,
        Payload::Watch { .. } => queue_check(change, job.id, now).await?,
    }
    Ok(true)
}

/// The session in which the job's prompt runs.
pub fn session_of(job: &Job, origin: &Origin) -> SessionKey {
    origin.session.background(&format!("job-{}", job.id))
}

/// Queues the job's turn, and returns its run.
pub async fn start_prompt(
    change: &mut Change<'_>,
    job: &Job,
    origin: &Origin,
    prompt: &JobPrompt,
    now: DateTime<Utc>,
) -> Result<i64> {
    let run = change.db.begin_run(job.id, now, "running").await?;
    let once = Preferences { model: prompt.model.clone(), think: prompt.thinking, ..Preferences::default() };
    let background = Some(BackgroundRun::Job { run, home: origin.session.clone() });
    let ticket = Ticket { background, once, ..origin.ticket(Task::Internal(InternalMessage::Begin)) };
    sessions::send_internal(change, origin, session_of(job, origin), ticket, &prompt.text).await?;
    Ok(run)
}

pub(super) async fn queue_check(change: &mut Change<'_>, job: i64, now: DateTime<Utc>) -> Result<()> {
    change.afterwards(|app| app.queues.check_queued.notify_one());
    change.db.queue_check(job, now).await
}

/// Counts a guest's reminder. The first one too many brings the notice in its place.
async fn is_within_daily_limit(
    change: &mut Change<'_>,
    account: &Account,
    origin: &Origin,
    now: DateTime<Utc>,
) -> Result<bool> {
    if origin.from_owner {
        return Ok(true);
    }
    let max = change.app.config.settings.limits.guest_reminders_per_day;
    let guest = format!("{} {}", account.connector.name, origin.message.sender.id);
    let day = now.with_timezone(&change.app.agents[0].zone()).date_naive();
    let excess = change.db.count_reminder(&guest, day).await? - i64::from(max);
    if excess == 1 {
        let language = change.app.senders_language(&account.name, &origin.message.sender);
        outbox::post(change, account, origin.recipient(), language.too_many_reminders(max)).await?;
    }
    Ok(excess <= 0)
}

/// The chat that a job goes to, which is the one that made it. A job made at the terminal goes to the owner's direct
/// chat, unless that terminal is open.
pub fn chat_of<'a>(app: &'a App, job: &Job, grants: &Grants) -> Option<(&'a Account, Origin)> {
    let origin = &job.plan.origin;
    let is_local = match AccountKind::of(&origin.account) {
        AccountKind::Platform => false,
        AccountKind::Console => true,
        AccountKind::TerminalChat | AccountKind::CommandLine => origin.scope == Scope::Private,
    };
    if is_local && app.account(&origin.account).is_none() {
        let agent = app.agent(&origin.agent)?;
        // A command serves no account, so it picks one that the bot will, as far as it can see the tokens.
        let anywhere = || {
            let mut accounts: Vec<_> = app.accounts.iter().zip(&app.config.accounts).collect();
            accounts.sort_by_key(|(_, settings)| !matches!(app.config.token(settings), Ok(Some(_))));
            accounts.into_iter().find_map(|(account, _)| app.find_owner(Some(agent), Some(account), grants))
        };
        let (account, owner) = app.find_owner(Some(agent), None, grants).or_else(anywhere)?;
        let direct_chat = Origin::of_owner(&agent.id, &account.name, owner);
        return Some((account, Origin { is_exposed: origin.is_exposed, ..direct_chat }));
    }
    let account = app.account(&origin.account)?;
    gate::admits(app, origin, grants).then(|| (account.as_ref(), origin.clone()))
}
