//! `canvas`: a page of HTML for the owner's console.

use anyhow::{Result, bail, ensure};
use chrono::TimeDelta;
use pinchbot_base::{secrets, text};
use pinchbot_common::MessageId;
use pinchbot_model::ToolSpec;
use pinchbot_store::{Line, Said};
use serde::Deserialize;
use serde_json::json;

use super::Caller;
use crate::{app::Change, console::MAX_CANVAS_PAGES};

const MAX_BYTES: usize = 256 << 10;
const MAX_TITLE_LENGTH: usize = 60;

/// The arguments of the `canvas` tool.
#[derive(Deserialize)]
pub struct Arguments {
    #[serde(default)]
    title: String,
    html: String,
}

pub fn spec() -> ToolSpec {
    ToolSpec::new(
        "canvas",
        "Show a page in your owner's web console. HTML, CSS and SVG only: no scripts, links or URLs work.",
        json!({
            "type": "object",
            "properties": {"title": {"type": "string"}, "html": {"type": "string"}},
            "required": ["title", "html"],
        }),
    )
}

pub async fn run(change: &mut Change<'_>, caller: &Caller<'_>, Arguments { title, html }: Arguments) -> Result<String> {
    ensure!(!html.trim().is_empty(), "html is empty");
    ensure!(html.len() <= MAX_BYTES, "a page has at most {} KB", MAX_BYTES >> 10);
    let chat = caller.origin.chat();
    if change.db.count_canvases(&chat).await? >= MAX_CANVAS_PAGES {
        if let Some(account) = caller.app.account(&caller.origin.account) {
            let notice = caller.app.language.canvas_full(MAX_CANVAS_PAGES);
            change.tell_owner_once(account, TimeDelta::days(1), notice).await?;
        }
        bail!(
            "the canvas is full at {MAX_CANVAS_PAGES} pages; your owner can remove some on the console's Canvas page"
        );
    }
    let title = Some(secrets::scrub(title.trim())).filter(|title| !title.is_empty()).unwrap_or("Untitled".into());
    let message = MessageId::new(format!("canvas-{:x}", fastrand::u64(..)));
    let line = Line::new(message, Said::Canvas(text::clip(&title, MAX_TITLE_LENGTH).into_owned()));
    change.db.add_line(&chat, &line, Some(&secrets::scrub(&html))).await?;
    Ok("It is on the console's Canvas page.".into())
}
