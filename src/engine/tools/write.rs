//! `write`: creates or replaces a file.

use std::path::PathBuf;

use anyhow::Result;
use chrono::NaiveDate;
use pinchbot_base::text;
use pinchbot_workspace::{Edit, FileError, Files};
use serde::Deserialize;
use serde_json::json;

use super::{InBackground, Listed, Output, Tool, on_disk};
use crate::{
    agent_loop::Effect,
    tool_policy::{Group, Reach},
};

pub static WRITE: Tool = Tool {
    name: "write",
    description: "Create or replace a file. Appends to memory/DATE.md.",
    parameters: |_| {
        json!({
            "type": "object",
            "properties": {"path": {"type": "string"}, "content": {"type": "string"}},
            "required": ["path", "content"],
        })
    },
    group: Group::Fs,
    reach: Reach::Everywhere,
    in_background: InBackground::Always,
    listed: Listed::NotInHeartbeats,
    min_window: 0,
    check: |offer| offer.check_write_access(),
    effect: Effect::Changes,
    may_take_long: false,
    run: |context, call| {
        Box::pin(async move {
            on_disk(context, call, |turn, write| plan(turn.files().with_rooms(), write)).await.map(Output::edit)
        })
    },
};

/// The arguments of the `write` tool.
#[derive(Deserialize)]
pub struct Arguments {
    #[serde(alias = "file_path")]
    path: PathBuf,
    content: String,
}

pub fn plan(files: Files, arguments: Arguments) -> Result<Edit> {
    let edit = files.plan(&arguments.path, |_| Ok::<_, FileError>(arguments.content))?;
    // The model is not shown a day's note, and code adds to it too, so a write that does not keep it is an addition.
    let is_days_note = edit.is_under("memory")
        && edit.path.file_stem().and_then(|it| it.to_str()?.parse::<NaiveDate>().ok()).is_some();
    let before = text::unix_lines(edit.before.clone().unwrap_or_default());
    if is_days_note && !edit.after.contains(before.trim()) {
        return Ok(files.plan_append(&edit.path, edit.after.trim())?);
    }
    Ok(edit)
}
