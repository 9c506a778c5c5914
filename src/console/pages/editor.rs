//! The editor for one file. A save is a change like the assistant's own, and is refused if the file is no longer as it
//! was shown.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use axum::{http::StatusCode, response::IntoResponse};
use maud::{Markup, html};
use pinchbot_base::{scope::Scope, text};
use pinchbot_engine::{
    edits::{self, Author},
    notice::visible,
};
use pinchbot_workspace::{Edit, FileError};
use serde::Deserialize;
use tokio::task::spawn_blocking;

use super::{PageContext, PageResult};
use crate::console::{layout::Page, markdown::diff};

pub const MAX_EDITED_BYTES: usize = 512 << 10;
const MAX_DIFF_LENGTH: usize = 20_000;

/// What the editor holds.
pub struct Draft {
    pub edit: Edit,
    /// The text is not the file's.
    pub is_unsaved: bool,
}

/// A file that is not there opens as an empty one.
pub async fn open(cx: &PageContext, path: &Path) -> Result<Result<Draft, FileError>> {
    let agent = cx.agent.clone();
    let path = path.to_owned();
    let as_it_is = |text: Option<&str>| Ok(text.unwrap_or_default().to_owned());
    let planned = spawn_blocking(move || agent.workspace.files(&Scope::Private).with_rooms().plan(&path, as_it_is));
    Ok(planned.await?.map(|edit| Draft { edit, is_unsaved: false }))
}

/// The form that saves a file.
#[derive(Deserialize)]
pub struct SaveForm {
    pub path: PathBuf,
    /// The [`version`] that the text was made from.
    from: i64,
    text: String,
}

/// Returns the draft, which is still unsaved if the file has changed since it was opened.
pub async fn save(cx: &PageContext, SaveForm { path, from, text }: SaveForm) -> Result<Draft> {
    let agent = cx.agent.clone();
    let planning = spawn_blocking(move || {
        // A browser sends CRLF whatever the file had.
        let text = text::unix_lines(text);
        agent.workspace.files(&Scope::Private).with_rooms().plan(&path, |before| {
            let had_crlf = before.is_some_and(|it| it.contains("\r\n"));
            Ok::<_, FileError>(if had_crlf { text.replace('\n', "\r\n") } else { text })
        })
    });
    let edit = planning.await?.with_context(|| cx.language.nothing_was_saved())?;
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
    match outcome {
        Ok(()) => Ok(Draft { edit, is_unsaved: false }),
        Err(FileError::Changed) => Ok(Draft { edit, is_unsaved: true }),
        Err(why) => Err(why).with_context(|| cx.language.nothing_was_saved()),
    }
}

/// Answers a save that was refused. `content` has the editor with the owner's text.
pub async fn show_clash(cx: &PageContext, page: Page, edit: &Edit, content: Markup) -> PageResult {
    let page = cx.surround(page, review(cx, &cx.language.file_has_changed(), edit), content).await;
    Ok((StatusCode::CONFLICT, page).into_response())
}

/// A hash of the text that the edit starts from. The brackets make leading and trailing whitespace count.
fn version(edit: &Edit) -> i64 {
    edit.before.as_ref().map_or(0, |text| text::fingerprint(&format!("[{text}]")))
}

pub fn review(cx: &PageContext, words: &str, edit: &Edit) -> Markup {
    html! { .notice.wary.stack { p { (words) } (changes(cx, &edit.diff())) } }
}

/// A diff, with the characters spelled out that could hide a part of it.
pub fn changes(cx: &PageContext, lines: &str) -> Markup {
    let left_out = lines.chars().count().saturating_sub(MAX_DIFF_LENGTH);
    html! {
        pre.diff { (diff(&visible(&text::clip(lines, MAX_DIFF_LENGTH)))) }
        @if left_out > 0 { p.notice.wary.small { (cx.language.diff_left_out(left_out)) } }
    }
}

/// A form's heading, its button, and the note that the script shows when it has put unsaved text back.
pub fn top(cx: &PageContext, title: &str, about: &str) -> Markup {
    let language = cx.language;
    html! {
        .between { .grow { h2 { (title) } p.soft.small { (about) } } button.primary { (language.save_button()) } }
        .restored.between.wary.small hidden {
            (language.draft_is_back()) button type="reset" { (language.discard_button()) }
        }
    }
}

pub fn form(cx: &PageContext, action: &str, Draft { edit, is_unsaved }: &Draft, title: &str, about: &str) -> Markup {
    // A browser would alter a NUL, and a much larger text would not fit in the form.
    if !is_unsaved && (edit.after.len() > MAX_EDITED_BYTES || edit.after.contains('\0')) {
        return html! { p.notice.wary { (title) ": " (cx.language.not_editable(MAX_EDITED_BYTES >> 10)) } };
    }
    let path = edit.path.to_string_lossy();
    html! {
        form.card.editor method="post" action=(action) data-draft={ "file " (cx.agent.id) " " (path) }
            data-unsaved[*is_unsaved] {
            input type="hidden" name="path" value=(path);
            input type="hidden" name="from" value=(version(edit)) data-base;
            (top(cx, title, about))
            // A browser drops a textarea's first line break, so one is added.
            textarea name="text" aria-label=(title) spellcheck="false" { "\n" (edit.after) }
        }
    }
}
