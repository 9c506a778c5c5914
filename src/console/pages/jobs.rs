//! Reminders and jobs.

use axum::Form;
use chrono::Utc;
use maud::html;
use pinchbot_base::{
    scope::{Scope, SessionKey},
    text,
};
use pinchbot_engine::{
    names,
    schedule::{JobRequest, Jobs},
};
use pinchbot_store::Payload;
use serde::Deserialize;

use super::{PageContext, PageResult};
use crate::console::layout::{Page, empty, heading};

const MAX_LISTED: usize = 100;
const MAX_EXCERPT_LENGTH: usize = 200;

pub async fn show(cx: PageContext) -> PageResult {
    let [first, last] = SessionKey::bounds_of(&cx.agent.id);
    let db = cx.app.store.read();
    let mut jobs = Vec::new();
    let format_time = cx.time_formatter();
    for job in db.jobs(&first, &last, MAX_LISTED as u32).await? {
        let chat = names::of_chat(&db, &job.plan.origin.session).await?;
        jobs.push((db.runs(job.id).await?.into_iter().next(), chat, job));
    }
    drop(db);
    jobs.sort_by_key(|(.., job)| (job.is_paused, job.next_at));
    let content = html! {
        (heading("Jobs", "Reminders and recurring work. To add one, ask in any chat."))
        @if jobs.is_empty() {
            (empty(Page::Jobs, "There are no jobs. Try “remind me at six to water the plants”."))
        } @else {
            ul.card.rows {
                @for (last_run, chat, job) in &jobs {
                    @let payload = &job.plan.payload;
                    @let words = payload.text().or(payload.prompt().map(|prompt| prompt.text.as_str()));
                    li {
                        @if let Some(next) = job.next_at { span.pill.good { (format_time(next)) } }
                        @else { span.pill { "paused" } }
                        @if let Some(name) = &job.plan.name { p { b { bdi { (name) } } } }
                        @if let Some(watch) = payload.watch() {
                            p { "Watches " code { bdi { (text::clip(watch.as_str(), MAX_EXCERPT_LENGTH)) } } }
                        }
                        @if let Some(words) = words { p { bdi { (text::clip(words, MAX_EXCERPT_LENGTH)) } } }
                        p.soft.small {
                            @if let Payload::Text(_) = job.plan.payload { "Reminder " } @else { "Task " }
                            (job.id) " · " (job.plan.rule.describe(job.plan.zone))
                            @if let Scope::Shared(room) = &job.plan.origin.scope {
                                " · in " bdi { (cx.app.language.plain_name(chat).unwrap_or_else(|| room.to_string())) }
                            }
                            @if let Some(run) = last_run {
                                " · last run " (format_time(run.at)) ": " span.failed[run.has_failed] { (run.outcome) }
                            }
                        }
                        form.actions.quiet method="post" action=(cx.link(Page::Jobs, &[])) {
                            input type="hidden" name="id" value=(job.id);
                            button name="action" value="run" { "Run now" }
                            @if job.is_paused { button name="action" value="resume" { "Resume" } }
                            @else { button name="action" value="pause" { "Pause" } }
                            details {
                                summary { "Remove" } button.failed name="action" value="remove" { "Yes, remove it" }
                            }
                        }
                    }
                }
            }
            @if jobs.len() == MAX_LISTED { p.soft { "Only " (MAX_LISTED) " are listed here; “pinchbot cron” reaches the rest." } }
        }
    };
    cx.show(Page::Jobs, content).await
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
}

pub async fn act(cx: PageContext, Form(JobForm { id, action }): Form<JobForm>) -> PageResult {
    let owner = cx.origin();
    let now = Utc::now();
    let mut jobs = Jobs::open(&cx.app, &owner).await?;
    let outcome = match action {
        JobAction::Run => jobs.run(id, now).await,
        JobAction::Remove => jobs.remove(id).await,
        JobAction::Pause | JobAction::Resume => {
            let request = JobRequest { enabled: Some(matches!(action, JobAction::Resume)), ..JobRequest::default() };
            jobs.update(id, &request, now).await.map(drop)
        }
    };
    jobs.finish(outcome).await?;
    cx.redirect_to(Page::Jobs, &[])
}
