//! What comes of a check: nothing, a run that reports the change, or one notice that the watch fails.

use std::sync::Arc;

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use pinchbot_base::{provenance::Source, scope::Scope, secrets, text};
use pinchbot_store::{Job, Origin, OutboundMessage, OutputChange, OutsideMark, Payload, WatchState};

use super::Taken;
use crate::{
    account::Account,
    app::{App, Change},
    outbox, record,
    schedule::{self, NO_LONGER_LET_IN},
    sessions,
};

const MAX_FAILURE_LENGTH: usize = 1000;

/// `found` is the output, or why there is none. A change is stored together with the run that reports it.
pub(super) async fn store(app: &Arc<App>, taken: Taken, found: Result<&str, &str>, now: DateTime<Utc>) -> Result<()> {
    let mut change = app.change().await?;
    if change.db.end_check(taken.job, taken.until, now).await?
        && let Some(job) = change.db.job(taken.job).await?
        && let Some(state) = change.db.watch_state(job.id).await?
    {
        // Access may have been taken back while the check ran.
        match (found, schedule::chat_of(app, &job, &*change.db.grants().await?)) {
            (Ok(output), Some((account, origin))) => {
                note_success(&mut change, &job, &state).await?;
                compare(&mut change, &job, (account, &origin), comparable(output), now).await?;
            }
            (Ok(_), None) => note_failure(&mut change, &job, &state, NO_LONGER_LET_IN).await?,
            (Err(why), _) => note_failure(&mut change, &job, &state, why).await?,
        }
    }
    change.commit().await
}

/// The output as it is stored. Scripts that were written for OpenClaw print `NO_REPLY` when there is nothing to say.
fn comparable(output: &str) -> String {
    let output = text::unix_lines(secrets::scrub(&output.replace('\0', "")).into_owned());
    let output = output.trim_end().trim_start_matches('\n');
    if output == "NO_REPLY" { String::new() } else { output.to_owned() }
}

async fn compare(
    change: &mut Change<'_>,
    job: &Job,
    (account, origin): (&Account, &Origin),
    new: String,
    now: DateTime<Utc>,
) -> Result<()> {
    let Some(old) = change.db.watch_output(job.id).await? else {
        return change.db.set_watch_output(job.id, &new, None).await;
    };
    if old == new {
        return Ok(());
    }
    let output = OutputChange { old, new };
    let run = match &job.plan.payload {
        Payload::Watch { prompt: Some(prompt), .. } => schedule::start_prompt(change, job, origin, prompt, now).await?,
        _ => send(change, job, (account, origin), &output, now).await?,
    };
    change.db.set_watch_output(job.id, &output.new, Some(run)).await
}

/// Returns the id of the run that reports the change.
async fn send(
    change: &mut Change<'_>,
    job: &Job,
    (account, origin): (&Account, &Origin),
    output: &OutputChange,
    now: DateTime<Utc>,
) -> Result<i64> {
    let run = change.db.begin_run(job.id, now, "sent").await?;
    let markdown = change.app.senders_language(&account.name, &origin.message.sender).watch_change(job, output);
    sessions::note_forwarded(change, origin, "a watch", &markdown).await?;
    let recording = Some(record::recording_from(origin, Source::Outside));
    let outbound = OutboundMessage { run: Some(run), recording, ..markdown.into() };
    outbox::post(change, account, origin.recipient(), outbound).await?;
    Ok(run)
}

/// The owner is told once for as long as it fails. Of a watch that fails on and off, they hear at most once a day.
async fn note_failure(change: &mut Change<'_>, job: &Job, state: &WatchState, why: &str) -> Result<()> {
    let why = secrets::scrub(why);
    let why = text::clip(&why, MAX_FAILURE_LENGTH);
    let topic = format!("watch fails {} {}", job.id, state.set_at.timestamp_millis());
    let is_news = !state.is_told && change.db.is_news(&topic, TimeDelta::days(1)).await?;
    change.db.set_watch_failure(job.id, Some(&why), state.is_told || is_news).await?;
    if !is_news {
        return Ok(());
    }
    // The notice quotes outside text, and the owner may reply to it.
    let agent = &job.plan.origin.agent;
    change.db.note_exposure(&Scope::Private.first_session(agent)).await?;
    let notice = change.app.owners_language(change.app.agent(agent).map(AsRef::as_ref)).watch_failure(job, &why);
    tell_owner(change, job, notice).await
}

/// A command may exit with 0 though it reached nothing, and so miss every change. The owner hears once for each mark.
pub(super) async fn note_offline(app: &Arc<App>, job: &Job, mark: &OutsideMark) -> Result<()> {
    let topic = format!("watch offline {} {}", job.id, mark.marked_at.timestamp_millis());
    if !app.store.read().would_be_news(&topic, outbox::NEVER_AGAIN).await? {
        return Ok(());
    }
    let mut change = app.change().await?;
    if change.db.is_news(&topic, outbox::NEVER_AGAIN).await? {
        let agent = app.agent(&job.plan.origin.agent).map(AsRef::as_ref);
        tell_owner(&mut change, job, app.owners_language(agent).watch_kept_offline(job, &mark.path)).await?;
    }
    change.commit().await
}

async fn note_success(change: &mut Change<'_>, job: &Job, state: &WatchState) -> Result<()> {
    if state.failure.is_some() || state.is_told {
        change.db.set_watch_failure(job.id, None, false).await?;
    }
    if !state.is_told {
        return Ok(());
    }
    let agent = change.app.agent(&job.plan.origin.agent).map(AsRef::as_ref);
    let notice = change.app.owners_language(agent).watch_works_again(job.id);
    tell_owner(change, job, notice).await
}

async fn tell_owner(change: &mut Change<'_>, job: &Job, notice: String) -> Result<()> {
    let app = change.app;
    // With its agent gone, nothing says whose the job was, and so who may read of it.
    let Some(agent) = app.agent(&job.plan.origin.agent) else { return Ok(()) };
    outbox::tell_owner_of(change, Some(agent), app.served(&job.plan.origin.account).map(AsRef::as_ref), notice).await
}
