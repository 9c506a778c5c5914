//! The Marks page: what was written after outside text, to keep or to undo.

use anyhow::{Context, Result, anyhow};
use axum::Form;
use maud::{Markup, html};
use pinchbot_base::text::fingerprint;
use pinchbot_engine::{edits, notice::visible, schedule::Jobs};
use pinchbot_store::{Job, OutsideMark};
use serde::Deserialize;

use super::{PageContext, PageResult, editor, jobs};
use crate::console::layout::{Page, empty, heading};

const MAX_SHOWN: usize = 30;

pub async fn show(cx: PageContext) -> PageResult {
    let language = cx.language;
    let marked_jobs = edits::marked_jobs(&cx.app.store.read(), &cx.agent).await?;
    let mut marks = edits::file_marks(&cx.app.store.read(), &cx.app, &cx.agent).await?;
    let left_out = marks.drain(MAX_SHOWN.min(marks.len())..).count();
    let mut cards = Vec::new();
    for job in &marked_jobs {
        cards.push(job_card(&cx, job).await?);
    }
    for mark in &marks {
        cards.push(change_card(&cx, mark).await?);
    }
    let ids: Vec<_> = marks.iter().filter(|mark| !mark.is_of_a_running_command()).map(|it| it.id.to_string()).collect();
    let content = html! {
        (heading(&language.page_marks(), &language.marks_about()))
        #marks .live.stack {
            @if cards.is_empty() { (empty(Page::Marks, &language.nothing_is_marked())) }
            @for card in cards { (card) }
            @if left_out > 0 { p.soft { (language.more_marks(left_out)) } }
            @if ids.len() > 1 {
                form method="post" action=(cx.url("marks-keep", &[])) {
                    button name="marks" value=(ids.join(",")) { (language.keep_shown_button()) }
                }
            }
        }
    };
    cx.show(Page::Marks, content).await
}

async fn change_card(cx: &PageContext, mark: &OutsideMark) -> Result<Markup> {
    let language = cx.language;
    // There is nothing yet that the owner could vouch for.
    if mark.is_of_a_running_command() {
        return Ok(html! { p.notice.wary { (language.marked_workspace()) } });
    }
    let revision = if let Some(id) = mark.revision { cx.app.store.read().revision(id).await? } else { None };
    let path = mark.path.to_string_lossy();
    Ok(html! {
        section.card.padded {
            .between {
                h2 { a href=(cx.link(Page::Workspace, &[("path", &path)])) { (visible(&path)) } }
                span.soft.small.figure { (cx.time_formatter()(mark.marked_at)) }
            }
            @if let Some(revision) = &revision { (editor::changes(cx, &revision.splice.diff())) }
            @else { p.soft { (language.mark_has_no_diff()) } }
            form.actions method="post" action=(cx.url("marks-keep", &[])) {
                button name="marks" value=(mark.id) { (language.keep_button()) }
                @if revision.is_some() {
                    button formaction=(cx.url("marks-undo", &[])) name="mark" value=(mark.id) { (language.undo_button()) }
                }
            }
        }
    })
}

async fn job_card(cx: &PageContext, job: &Job) -> Result<Markup> {
    let language = cx.language;
    let payload = &job.plan.payload;
    let answer = cx.app.store.read().job_result(job.id).await?.filter(|result| result.is_exposed);
    Ok(html! {
        section.card.padded {
            h2 { a href=(cx.link(Page::Jobs, &[])) { (language.marked_job(job.id)) } }
            p.soft.small {
                @if let Some(name) = &job.plan.name { bdi { (visible(name)) } " · " } (jobs::times(cx, &job.plan))
            }
            @if let Some(watch) = payload.watch() { pre { (language.job_watches()) " " (visible(watch.as_str())) } }
            @if let Some(words) = payload.words() { pre { (visible(words)) } }
            @if let Some(answer) = answer { p.soft.small { (language.job_last_answer()) } pre { (visible(&answer.text)) } }
            form.actions method="post" action=(cx.url("marks-job", &[])) {
                input type="hidden" name="job" value=(job.id);
                input type="hidden" name="shown" value=(version(job));
                button name="keep" value="true" { (language.keep_button()) }
                button name="keep" value="false" { (language.remove_button()) }
            }
        }
    })
}

fn version(job: &Job) -> i64 {
    fingerprint(&format!("{:?}", job.plan))
}

/// The form that keeps changes. It names each, so that one which came after the page was shown stays marked.
#[derive(Deserialize)]
pub struct KeepForm {
    marks: String,
}

pub async fn keep(cx: PageContext, Form(form): Form<KeepForm>) -> PageResult {
    let ids = form.marks.split(',').map(str::parse).collect::<Result<Vec<i64>, _>>()?;
    let mut change = cx.app.change().await?;
    for mark in edits::file_marks(&change.db, &cx.app, &cx.agent).await? {
        if ids.contains(&mark.id) && !mark.is_of_a_running_command() {
            change.db.remove_outside_mark(mark.id).await?;
        }
    }
    change.commit().await?;
    cx.redirect_to(Page::Marks, &[])
}

/// The form that takes back a marked change.
#[derive(Deserialize)]
pub struct UndoForm {
    mark: i64,
}

pub async fn undo(cx: PageContext, Form(form): Form<UndoForm>) -> PageResult {
    let gone = || cx.language.no_longer_kept();
    let mut change = cx.app.change().await?;
    let undoing = async {
        let marks = edits::file_marks(&change.db, &cx.app, &cx.agent).await?;
        let id = marks.iter().find(|mark| mark.id == form.mark).and_then(|mark| mark.revision).with_context(gone)?;
        let revision = change.db.revision(id).await?.with_context(gone)?;
        edits::undo(&mut change, &revision).await
    };
    let outcome = undoing.await;
    if !change.finish(outcome).await? {
        return Err(anyhow!(cx.language.changed_again()).into());
    }
    cx.redirect_to(Page::Marks, &[])
}

/// The form that keeps or removes a marked job.
#[derive(Deserialize)]
pub struct JobForm {
    job: i64,
    /// The [`version`] that the owner has read. A job that has changed since stays marked.
    shown: i64,
    keep: bool,
}

pub async fn decide_on_job(cx: PageContext, Form(form): Form<JobForm>) -> PageResult {
    if form.keep {
        let mut change = cx.app.change().await?;
        let jobs = edits::marked_jobs(&change.db, &cx.agent).await?;
        if let Some(mut job) = jobs.into_iter().find(|job| job.id == form.job && version(job) == form.shown) {
            edits::clear_jobs_mark(&mut change, &mut job).await?;
        }
        change.commit().await?;
    } else {
        let owner = cx.origin();
        let mut jobs = Jobs::open(&cx.app, &owner).await?;
        let outcome = jobs.remove(form.job).await;
        jobs.finish(outcome).await?;
    }
    cx.redirect_to(Page::Marks, &[])
}
