//! The Workspace page: a folder's names, and one file with its history.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use axum::{Form, extract::Query};
use maud::{Markup, html};
use pinchbot_base::scope::Scope;
use pinchbot_store::Revision;
use pinchbot_workspace::{Content, FileError, PROMPT_FILES};
use serde::Deserialize;
use tokio::task::spawn_blocking;

use super::{
    PageContext, PageResult, avatar,
    editor::{self, Draft, SaveForm},
    uploads,
};
use crate::console::layout::{Page, heading};

const MAX_LISTED: usize = 200;
const REVISIONS: i64 = 20;

/// The query of the Workspace page.
#[derive(Deserialize)]
pub struct Params {
    #[serde(default)]
    path: PathBuf,
    saved: Option<String>,
    /// The folder is listed whole, however long it is.
    all: Option<String>,
    /// A revision to undo in the editor's text, for the owner to review and save.
    without: Option<i64>,
    /// A revision to undo in the editor, together with all that came after it.
    before: Option<i64>,
}

pub async fn show(cx: PageContext, Query(params): Query<Params>) -> PageResult {
    let language = cx.language;
    let path = &params.path;
    let content = if path.as_os_str().is_empty() {
        desk(&cx, path, None, params.all.is_some()).await?
    } else if is_a_picture(&cx, path).await? {
        let name = path.to_string_lossy();
        let picture = html! {
            figure.card.padded { h2 { (name) } img src=(cx.url("picture", &[("path", &name)])) alt=(name); }
        };
        desk(&cx, &parent(path), Some((path, picture)), false).await?
    } else {
        match editor::open(&cx, path).await? {
            Err(FileError::NotAFile) => desk(&cx, path, None, params.all.is_some()).await?,
            opened => {
                let mut draft = opened.with_context(|| language.cannot_open_path(&path.to_string_lossy()))?;
                take_back(&cx, &mut draft, &params).await?;
                let notice = html! {
                    @if draft.is_unsaved { (editor::review(&cx, &language.not_saved_yet(), &draft.edit)) }
                    @else if params.saved.is_some() { p #saved .notice role="status" { (language.is_saved()) } }
                };
                with_editor(&cx, &draft, notice).await?
            }
        }
    };
    cx.show(Page::Workspace, content).await
}

/// Undoes in the draft the revisions that the query names.
async fn take_back(cx: &PageContext, draft: &mut Draft, params: &Params) -> Result<()> {
    let Some(oldest) = params.without.or(params.before) else { return Ok(()) };
    let mut revisions = history(cx, &draft.edit.path).await?;
    revisions.retain(|it| !it.is_undone && (it.id == oldest || (params.before.is_some() && it.id > oldest)));
    revisions.last().filter(|it| it.id == oldest).with_context(|| cx.language.no_longer_kept())?;
    for revision in revisions {
        draft.edit.after = revision.splice.undo(&draft.edit.after).with_context(|| cx.language.changed_again())?;
    }
    draft.is_unsaved = true;
    Ok(())
}

pub async fn save(cx: PageContext, Form(form): Form<SaveForm>) -> PageResult {
    let draft = editor::save(&cx, form).await?;
    if draft.is_unsaved {
        let content = with_editor(&cx, &draft, html! {}).await?;
        return editor::show_clash(&cx, Page::Workspace, &draft.edit, content).await;
    }
    cx.redirect_to(Page::Workspace, &[("path", &draft.edit.path.to_string_lossy()), ("saved", "1")])
}

pub async fn picture(cx: PageContext, Query(Params { path, .. }): Query<Params>) -> PageResult {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let file = spawn_blocking(move || cx.agent.workspace.files(&Scope::Private).open(&path)).await??;
    Ok(uploads::as_response(file.into(), &name).await?)
}

async fn is_a_picture(cx: &PageContext, path: &Path) -> Result<bool> {
    let agent = cx.agent.clone();
    let path = path.to_owned();
    let judging = spawn_blocking(move || {
        let mut head = [0; 12];
        agent.workspace.files(&Scope::Private).open(&path).ok()?.read_exact(&mut head).ok()?;
        avatar::picture_type(&head)
    });
    Ok(judging.await?.is_some())
}

fn parent(path: &Path) -> PathBuf {
    path.parent().unwrap_or(path).to_owned()
}

async fn history(cx: &PageContext, path: &Path) -> Result<Vec<Revision>> {
    cx.app.store.read().revisions_of(&cx.agent.id, path, REVISIONS).await
}

async fn with_editor(cx: &PageContext, draft: &Draft, notice: Markup) -> Result<Markup> {
    let language = cx.language;
    let edit = &draft.edit;
    let path = edit.path.to_string_lossy();
    let is_read_by_groups = cx.agent.shows_rooms(edit) || cx.agent.workspace.room_of(edit).is_some();
    let readers = if is_read_by_groups { language.groups_can_read() } else { language.groups_cannot_read() };
    let about = if edit.before.is_none() { format!("{} {readers}", language.file_is_new()) } else { readers };
    let revisions = history(cx, &edit.path).await?;
    let link = |how, id: &i64| cx.link(Page::Workspace, &[("path", &path), (how, &id.to_string())]);
    let shown = html! {
        (notice)
        (editor::form(cx, &cx.link(Page::Workspace, &[]), draft, &path, &about))
        @if !revisions.is_empty() {
            section.card.padded {
                h2 { (language.revisions_heading()) }
                @for Revision { id, splice, made_at, is_undone, .. } in &revisions {
                    details.revision {
                        summary {
                            (language.revision_number(*id))
                            span.soft {
                                " · " (cx.time_formatter()(*made_at))
                                @if *is_undone { " · " (language.revision_is_undone()) }
                            }
                        }
                        (editor::changes(cx, &splice.diff()))
                        @if !is_undone {
                            .actions.small {
                                a href=(link("without", id)) { (language.revision_take_back()) }
                                a href=(link("before", id)) { (language.revision_restore()) }
                            }
                        }
                    }
                }
            }
        }
    };
    desk(cx, &parent(&edit.path), Some((&edit.path, shown)), false).await
}

/// The folder's names, beside the file that is open.
async fn desk(cx: &PageContext, folder: &Path, open: Option<(&Path, Markup)>, lists_all: bool) -> Result<Markup> {
    let language = cx.language;
    let agent = cx.agent.clone();
    let path = folder.to_owned();
    let names = match spawn_blocking(move || agent.workspace.files(&Scope::Private).read(&path)).await? {
        Ok(Content::Listing(names)) => names,
        _ => Vec::new(),
    };
    let is_a_prompt_file = |name: &String| folder.as_os_str().is_empty() && PROMPT_FILES.contains(&name.as_str());
    let (first, mut rest): (Vec<_>, Vec<_>) =
        names.into_iter().filter(|it| !it.starts_with('.')).partition(is_a_prompt_file);
    let folders: Vec<_> = rest.extract_if(.., |name| name.ends_with('/')).collect();
    // A long folder usually holds daily notes, whose last names are the newest, so the first names are dropped.
    let left_out = if lists_all { 0 } else { rest.drain(..rest.len().saturating_sub(MAX_LISTED)).count() };
    let link = |path: &Path| cx.link(Page::Workspace, &[("path", &path.to_string_lossy())]);
    let entry = |name: &String| {
        let path = folder.join(name);
        html! {
            a href=(link(&path)) aria-current=(open.as_ref().is_some_and(|(open, _)| *open == path)) {
                span.cut { (name) }
                @if cx.agent.workspace.shared().contains(&path) {
                    span.pill title=(language.groups_can_read()) { (language.file_is_shared()) }
                }
            }
        }
    };
    Ok(html! {
        (heading(&language.page_workspace(), &language.workspace_about()))
        .desk {
            @if let Some((_, shown)) = &open { .stack { (shown) } }
            #files .live.card.files {
                @if let Some(above) = folder.parent() { a.soft href=(link(above)) { "← " (folder.display()) } }
                @for name in first.iter().chain(&folders) { (entry(name)) }
                @if left_out > 0 {
                    a.soft href=(cx.link(Page::Workspace, &[("path", &folder.to_string_lossy()), ("all", "1")])) {
                        (language.show_all_names(left_out))
                    }
                }
                @for name in &rest { (entry(name)) }
                form action=(Page::Workspace.path()) {
                    input type="hidden" name="agent" value=(cx.agent.id);
                    input name="path" aria-label=(language.path_placeholder()) required
                        placeholder=(language.path_placeholder());
                }
            }
        }
    })
}
