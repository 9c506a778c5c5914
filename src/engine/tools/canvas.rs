//! `canvas`: a page of HTML for the owner's console.

use anyhow::{Result, ensure};
use pinchbot_base::{secrets, text};
use pinchbot_common::MessageId;
use pinchbot_store::{Line, LineContent};
use serde::Deserialize;
use serde_json::json;

use super::{InBackground, Listed, Output, Tool, ToolContext, arguments, set_up_if};
use crate::{
    agent_loop::Effect,
    tool_policy::{Group, Reach},
};

/// For each agent. Further pages are refused until the owner removes some.
pub const MAX_CANVAS_PAGES: i64 = 200;
const MAX_BYTES: usize = 256 << 10;
const MAX_TITLE_LENGTH: usize = 60;

pub static CANVAS: Tool = Tool {
    name: "canvas",
    description: "Show a page in your owner's web console. HTML, CSS and SVG only: no scripts, links or URLs work.",
    parameters: |_| {
        json!({
            "type": "object",
            "properties": {"title": {"type": "string"}, "html": {"type": "string"}},
            "required": ["title", "html"],
        })
    },
    group: Group::Ui,
    reach: Reach::BotsOwner,
    in_background: InBackground::Always,
    listed: Listed::Never,
    min_window: 16_000,
    check: |offer| set_up_if(offer.settings.console.enabled, "console.enabled"),
    effect: Effect::Changes,
    may_take_long: false,
    run: |context, call| Box::pin(async move { run(context, arguments(call)?).await.map(Output::Text) }),
};

/// The arguments of the `canvas` tool.
#[derive(Deserialize)]
pub struct Arguments {
    #[serde(default)]
    title: String,
    html: String,
}

pub async fn run(context: &ToolContext<'_>, Arguments { title, html }: Arguments) -> Result<String> {
    ensure!(!html.trim().is_empty(), "html is empty");
    ensure!(html.len() <= MAX_BYTES, "a page has at most {} KB", MAX_BYTES >> 10);
    let title = Some(secrets::scrub(title.trim())).filter(|title| !title.is_empty()).unwrap_or("Untitled".into());
    let message = MessageId::new(format!("canvas-{:x}", fastrand::u64(..)));
    let line = Line::new(message, LineContent::Canvas(text::clip(&title, MAX_TITLE_LENGTH).into_owned()));
    let is_added = context.chats().add_canvas(&line, &secrets::scrub(&html), MAX_CANVAS_PAGES).await?;
    ensure!(
        is_added,
        "the canvas is full at {MAX_CANVAS_PAGES} pages; your owner can remove some on the console's Canvas page"
    );
    Ok("It is on the console's Canvas page.".into())
}
