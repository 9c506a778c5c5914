//! The editor. A save is a revision like the assistant's own, and is refused if the file is no longer as it was shown.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use axum::{Form, extract::Query, http::StatusCode, response::IntoResponse};
use maud::{Markup, html};
use pinchbot_base::{scope::Scope, text};
use pinchbot_engine::edits::{self, Author};
use pinchbot_store::Revision;
use pinchbot_workspace::{Content, Edit, FileError};
use serde::Deserialize;
use tokio::task::spawn_blocking;

use super::{PageContext, PageResult};
use crate::console::{
    layout::{Page, heading},
    markdown::diff,
};

pub const MAX_EDITED_BYTES: usize = 512 << 10;
const MAX_LISTED: usize = 200;
const REVISIONS: i64 = 20;
const MAX_DIFF_LENGTH: usize = 20_000;
const CHANGED: &str = "This file has changed since you opened it, so nothing was saved. Your text is still below, \
    and saving it again would make these changes:";

/// The query of the Workspace page.
#[derive(Deserialize)]
pub struct Params {
    #[serde(default)]
    path: PathBuf,
    saved: Option<String>,
    /// A revision to undo in the editor's text, for the owner to review and save.
    without: Option<i64>,
}

/// What the editor holds.
struct Draft {
    edit: Edit,
    notice: Option<Markup>,
}

pub async fn show(cx: PageContext, Query(params): Query<Params>) -> PageResult {
    let agent = cx.agent.clone();
    let path = params.path.clone();
    let opened = spawn_blocking(move || {
        if path.as_os_str().is_empty() {
            return Ok(None);
        }
        match agent.workspace.files(&Scope::Private).plan(&path, |text| Ok(text.unwrap_or_default().to_owned())) {
            Err(FileError::NotAFile) => Ok(None),
            planned => planned.map(Some),
        }
    });
    let Some(mut edit) = opened.await?.with_context(|| format!("Cannot open {}", params.path.display()))? else {
        return page(&cx, &params.path, None).await;
    };
    let mut notice = params.saved.map(|_| html! { p.notice role="status" { "Saved." } });
    if let Some(id) = params.without {
        let revision = history(&cx, &edit.path).await?.into_iter().find(|revision| revision.id == id);
        let undone = revision.and_then(|revision| revision.splice.undo(&edit.after));
        edit.after = undone.context("Those lines have been changed again since, so it cannot be taken back.")?;
        notice = Some(review("Nothing is saved yet. Saving will make these changes:", &edit));
    }
    page(&cx, &parent(&edit.path), Some(Draft { edit, notice })).await
}

/// The form that saves a file.
#[derive(Deserialize)]
pub struct SaveForm {
    path: PathBuf,
    /// The [`version`] that the text was made from.
    from: i64,
    text: String,
}

pub async fn save(cx: PageContext, Form(saved): Form<SaveForm>) -> PageResult {
    let agent = cx.agent.clone();
    let path = saved.path.clone();
    let from = saved.from;
    let planning = spawn_blocking(move || {
        // A browser sends CRLF whatever the file had.
        let text = text::unix_lines(saved.text);
        agent.workspace.files(&Scope::Private).plan(&saved.path, |before| {
            let had_crlf = before.is_some_and(|it| it.contains("\r\n"));
            Ok::<_, FileError>(if had_crlf { text.replace('\n', "\r\n") } else { text })
        })
    });
    let edit = planning.await?.with_context(|| format!("Cannot save {}", path.display()))?;
    let outcome = if edit.changes_nothing() {
        Ok(())
    } else if version(&edit) != from {
        Err(FileError::Changed)
    } else {
        let mut change = cx.app.change().await?;
        let written = edits::write_all(&mut change, &cx.agent, std::slice::from_ref(&edit), Author::Owner).await?;
        change.commit().await?;
        written.map(drop)
    };
    let notice = match outcome {
        Ok(()) => return cx.redirect_to(Page::Workspace, &[("path", &edit.path.to_string_lossy()), ("saved", "1")]),
        Err(FileError::Changed) => review(CHANGED, &edit),
        Err(why) => html! { p.notice.wary role="alert" { "Nothing was saved: " (why) } },
    };
    let page = page(&cx, &parent(&edit.path), Some(Draft { edit, notice: Some(notice) })).await?;
    Ok((StatusCode::CONFLICT, page).into_response())
}

/// A hash of the text that the edit starts from. The brackets make leading and trailing whitespace count.
fn version(edit: &Edit) -> i64 {
    edit.before.as_ref().map_or(0, |text| text::fingerprint(&format!("[{text}]")))
}

fn parent(path: &Path) -> PathBuf {
    path.parent().unwrap_or(path).to_owned()
}

fn review(words: &str, edit: &Edit) -> Markup {
    html! { .notice.wary.stack role="alert" { p { (words) } pre { (diff(&edit.diff())) } } }
}

async fn history(cx: &PageContext, path: &Path) -> Result<Vec<Revision>> {
    cx.app.store.read().revisions_of(&cx.agent.id, path, REVISIONS).await
}

async fn page(cx: &PageContext, folder: &Path, draft: Option<Draft>) -> PageResult {
    let agent = cx.agent.clone();
    let path = folder.to_owned();
    let mut names = match spawn_blocking(move || agent.workspace.files(&Scope::Private).read(&path)).await? {
        Ok(Content::Listing(names)) => names,
        _ => Vec::new(),
    };
    names.retain(|name| !name.starts_with('.'));
    // A long folder usually holds daily notes, whose last names are the newest, so the first names are dropped.
    let left_out = names.drain(..names.len().saturating_sub(MAX_LISTED)).count();
    let link = |path: &Path| cx.link(Page::Workspace, &[("path", &path.to_string_lossy())]);
    let editor = match &draft {
        Some(draft) => Some(editor(cx, draft, &history(cx, &draft.edit.path).await?)),
        None => None,
    };
    let content = html! {
        (heading("Workspace", "The files that make the assistant. A change counts from the next message."))
        .desk {
            @if let Some(editor) = editor { .stack { (editor) } }
            .card.files {
                @if let Some(above) = folder.parent() { a.soft href=(link(above)) { "← " (folder.display()) } }
                @if left_out > 0 { p.soft.small { (left_out) " earlier names are left out" } }
                @for name in &names {
                    @let path = folder.join(name);
                    a href=(link(&path)) aria-current=(draft.as_ref().is_some_and(|it| it.edit.path == path)) {
                        span.cut { (name) }
                        @if cx.agent.workspace.shared().contains(&path) {
                            span.pill title="Groups can read it" { "shared" }
                        }
                    }
                }
                form action=(Page::Workspace.path()) {
                    input type="hidden" name="agent" value=(cx.agent.id);
                    input name="path" aria-label="Path to open or create" required
                        placeholder="Open or create a path…";
                }
            }
        }
    };
    cx.show(Page::Workspace, content).await
}

fn editor(cx: &PageContext, Draft { edit, notice }: &Draft, revisions: &[Revision]) -> Markup {
    let path = edit.path.to_string_lossy();
    let format_time = cx.time_formatter();
    // A browser would alter a NUL, and a much larger text would not fit in the form.
    let is_editable = notice.is_some() || (edit.after.len() <= MAX_EDITED_BYTES && !edit.after.contains('\0'));
    let readers =
        if cx.agent.shows_rooms(edit) { "Groups can read this file." } else { "Groups cannot read this file." };
    html! {
        @if let Some(notice) = notice { (notice) }
        @if is_editable {
            form.card.editor method="post" action=(cx.link(Page::Workspace, &[])) {
                input type="hidden" name="path" value=(path);
                input type="hidden" name="from" value=(version(edit));
                .between {
                    .grow { h2 { (path) } p.soft.small { @if edit.before.is_none() { "New. " } (readers) } }
                    button.primary { "Save" }
                }
                // A browser drops a textarea's first line break, so one is added.
                textarea name="text" aria-label=(path) spellcheck="false" { "\n" (edit.after) }
            }
        } @else {
            p.notice.wary {
                (path) " is not plain text of at most " (MAX_EDITED_BYTES >> 10) " KB, so it cannot be edited here."
            }
        }
        @if !revisions.is_empty() {
            section.card.padded {
                h2 { "History" }
                @for Revision { id, splice, made_at, is_undone, .. } in revisions {
                    details.revision {
                        summary {
                            "Change " (id) span.soft { " · " (format_time(*made_at)) @if *is_undone { " · taken back" } }
                        }
                        pre { (diff(&text::clip(&splice.diff(), MAX_DIFF_LENGTH))) }
                        @if !is_undone {
                            a.small href=(cx.link(Page::Workspace, &[("path", &path), ("without", &id.to_string())])) {
                                "Take this back…"
                            }
                        }
                    }
                }
            }
        }
    }
}
