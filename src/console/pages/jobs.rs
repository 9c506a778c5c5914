//! Reminders, recurring work and watches.

use anyhow::Result;
use axum::Form;
use chrono::Utc;
use maud::{Markup, html};
use pinchbot_base::{clock::Rule, scope::SessionKey, text};
use pinchbot_engine::{
    names,
    notice::{Language, visible},
    schedule::{self, JobRequest, Jobs},
    why::{self, Tone},
};
use pinchbot_store::{Filter, Job, JobPlan, Run, WatchState};
use serde::Deserialize;

use super::{PageContext, PageResult};
use crate::console::layout::{Page, empty, heading};

const MAX_LISTED: u32 = 100;
const MAX_EXCERPT_LENGTH: usize = 200;

pub async fn show(cx: PageContext) -> PageResult {
    let language = cx.language;
    let [first, last] = SessionKey::bounds_of(&cx.agent.id);
    let mut jobs = cx.app.store.read().jobs(&first, &last, MAX_LISTED + 1).await?;
    let is_cut = jobs.len() > MAX_LISTED as usize;
    jobs.truncate(MAX_LISTED as usize);
    jobs.sort_by_key(|job| (job.is_paused, job.next_at));
    let mut rows = Vec::new();
    for job in &jobs {
        rows.push(row(&cx, job).await?);
    }
    let content = html! {
        (heading(&language.page_jobs(), &language.jobs_about(&cx.agent.zone().to_string())))
        #jobs .live.card.rows {
            @if rows.is_empty() { (empty(Page::Jobs, &language.jobs_is_empty())) }
            @for row in rows { (row) }
            @if is_cut { p.soft { (language.jobs_are_cut(MAX_LISTED)) } }
        }
    };
    cx.show(Page::Jobs, content).await
}

async fn row(cx: &PageContext, job: &Job) -> Result<Markup> {
    let language = cx.language;
    let payload = &job.plan.payload;
    let excerpt = |typed: &str| text::clip(typed, MAX_EXCERPT_LENGTH).into_owned();
    let place = place(cx, job).await?;
    let last_run = last_run(cx, job).await?;
    let watch_state = if payload.watch().is_some() { cx.app.store.read().watch_state(job.id).await? } else { None };
    Ok(html! {
        div {
            @if let Some(next) = job.next_at { span.pill.good { (cx.time_formatter()(next)) } }
            @else { span.pill { (language.job_is_paused()) } }
            @if let Some(name) = &job.plan.name { p { b { bdi { (name) } } } }
            @if let Some(watch) = payload.watch() {
                p { (language.job_watches()) " " code { bdi { (excerpt(watch.as_str())) } } }
            }
            @if let Some(words) = payload.words() { p { bdi { (excerpt(words)) } } }
            p.soft.small { (language.marked_job(job.id)) " · " (times(cx, &job.plan)) (place) }
            @if let Some(state) = &watch_state { (last_check(cx, state)) }
            (last_run)
            (buttons(cx, job))
        }
    })
}

/// When the job runs. A time of day comes with its zone, if that is not the owner's.
pub fn times(cx: &PageContext, JobPlan { rule, zone, .. }: &JobPlan) -> Markup {
    let language = cx.language;
    let other_zone = html! { @if *zone != cx.agent.zone() { " (" (zone) ")" } };
    html! {
        @match (rule, rule.time_of_day(*zone)) {
            (Rule::At(at), _) => { (language.job_once()) " " (cx.time_formatter()(*at)) },
            (Rule::Every { period, .. }, Some(time)) => {
                (language.job_every_at(&period.to_string(), &time.format("%R").to_string())) (other_zone)
            },
            (Rule::Every { period, .. }, None) => (language.job_every(&period.to_string())),
            (Rule::Cron { expr }, _) => { "cron " code { (expr) } (other_zone) },
        }
    }
}

/// The room that the job goes to, and the guest who has set it.
async fn place(cx: &PageContext, job: &Job) -> Result<Markup> {
    let origin = &job.plan.origin;
    if origin.session.is_private() {
        return Ok(html! {});
    }
    let room = cx.chat_name(&origin.session).await?;
    let mut guest = None;
    if !origin.from_owner {
        guest = Some(names::of_person(&cx.app.store.read(), &origin.account, &origin.message.sender.id).await?);
    }
    Ok(html! { " · " bdi { (room) } @if let Some(guest) = guest { " · " bdi { (cx.person_label(&guest)) } } })
}

fn last_check(cx: &PageContext, state: &WatchState) -> Markup {
    let language = cx.language;
    html! {
        p.soft.small {
            @if let Some(at) = state.checked_at { (language.job_last_check()) " " (cx.time_formatter()(at)) }
            @else { (language.job_not_checked()) }
        }
        @if let Some(why) = &state.failure { p.notice.bad.small.said { (visible(&language.reason(why))) } }
    }
}

async fn last_run(cx: &PageContext, job: &Job) -> Result<Markup> {
    let language = cx.language;
    let Some(run) = cx.app.store.read().runs(job.id).await?.into_iter().next() else { return Ok(html! {}) };
    let (outcome, failure) = match run.outcome.split_once(": ") {
        Some((outcome, why)) => (outcome, Some(cause(cx, job, &run).await?.unwrap_or_else(|| language.reason(why)))),
        None => (run.outcome.as_str(), None),
    };
    Ok(html! {
        p.soft.small {
            (language.job_last_run()) " " (cx.time_formatter()(run.at)) " · " (outcome_in_words(language, outcome))
        }
        @if let Some(why) = failure { p.notice.bad.small { (why) } }
    })
}

/// An outcome is stored in English: one of these words, a message's status, or why the run was skipped.
fn outcome_in_words(language: Language, outcome: &str) -> String {
    match outcome {
        "sent" => language.run_is_sent(),
        "running" => language.run_is_running(),
        "answered" => language.run_is_answered(),
        skipped if skipped.starts_with("skipped") => language.reason(skipped),
        status => language.why_outcome(&status.replace(' ', "_")),
    }
}

/// Why the run's turn failed. The run itself does not say, since a room can list its jobs' runs.
async fn cause(cx: &PageContext, job: &Job, run: &Run) -> Result<Option<String>> {
    let session = schedule::session_of(job, &job.plan.origin);
    let filter = Filter { session: Some(session.as_str()), before: Some(i64::MAX), max: 1, ..Filter::default() };
    let latest = why::recent(&cx.app, cx.language, &filter).await?.pop();
    let failed = latest.filter(|entry| entry.at >= run.at && matches!(entry.tone(), Tone::Bad));
    Ok(failed.map(|entry| entry.failure.unwrap_or(entry.reason)).filter(|why| !why.is_empty()))
}

fn buttons(cx: &PageContext, job: &Job) -> Markup {
    let language = cx.language;
    let needs_a_time = job.is_paused && job.plan.rule.next_after(Utc::now(), job.plan.zone).is_none();
    html! {
        form.actions.quiet method="post" action=(cx.link(Page::Jobs, &[])) {
            input type="hidden" name="id" value=(job.id);
            // Enter in the field presses the first button.
            @if needs_a_time {
                label.soft.small {
                    (language.job_new_time(&job.plan.zone.to_string())) " " input type="datetime-local" name="at" required;
                }
            }
            @if job.is_paused { button name="action" value="resume" { (language.resume_button()) } }
            @else { button name="action" value="pause" { (language.pause_button()) } }
            button name="action" value="run" formnovalidate { (language.run_now_button()) }
            details {
                summary { (language.remove_button()) }
                button.failed name="action" value="remove" formnovalidate { (language.confirm_removal()) }
            }
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum JobAction {
    Run,
    Pause,
    Resume,
    Remove,
}

/// The form that runs, pauses, resumes or removes a job.
#[derive(Deserialize)]
pub struct JobForm {
    id: i64,
    action: JobAction,
    /// For resuming a job whose only time has passed.
    at: Option<String>,
}

pub async fn act(cx: PageContext, Form(JobForm { id, action, at }): Form<JobForm>) -> PageResult {
    let owner = cx.origin();
    let now = Utc::now();
    let mut jobs = Jobs::open(&cx.app, &owner).await?;
    let outcome = match action {
        JobAction::Run => jobs.run(id, now).await,
        JobAction::Remove => jobs.remove(id).await,
        JobAction::Pause | JobAction::Resume => {
            let request =
                JobRequest { enabled: Some(matches!(action, JobAction::Resume)), at, ..JobRequest::default() };
            jobs.update(id, &request, now).await.map(drop)
        }
    };
    jobs.finish(outcome).await?;
    cx.redirect_to(Page::Jobs, &[])
}
