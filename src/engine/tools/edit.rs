//! `edit`: replaces one piece of a file.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use pinchbot_workspace::{Edit, FileError, Files};
use serde::Deserialize;
use serde_json::json;

use super::{InBackground, Listed, Output, Tool, on_disk};
use crate::{
    agent_loop::Effect,
    tool_policy::{Group, Reach},
};

pub static EDIT: Tool = Tool {
    name: "edit",
    description: "Replace oldText, which must occur exactly once in the file, with newText.",
    parameters: |_| {
        json!({
            "type": "object",
            "properties": {"path": {"type": "string"}, "oldText": {"type": "string"}, "newText": {"type": "string"}},
            "required": ["path", "oldText", "newText"],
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
            on_disk(context, call, |turn, edit| plan(turn.files().with_rooms(), edit)).await.map(Output::edit)
        })
    },
};

/// The arguments of the `edit` tool.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Arguments {
    #[serde(alias = "file_path")]
    path: PathBuf,
    #[serde(alias = "old_string")]
    old_text: String,
    #[serde(alias = "new_string")]
    new_text: String,
}

pub fn plan(files: Files, arguments: Arguments) -> Result<Edit> {
    files.plan(&arguments.path, |before| {
        replace(before.ok_or(FileError::Missing)?, &arguments.old_text, &arguments.new_text)
    })
}

fn replace(text: &str, old: &str, new: &str) -> Result<String> {
    ensure!(!old.is_empty(), "oldText is empty");
    // The model is shown every file with Unix line endings.
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let as_in_file = |typed: &str| typed.replace("\r\n", "\n").replace('\n', ending);
    let old = Some(as_in_file(old)).filter(|converted| text.contains(converted)).unwrap_or_else(|| old.to_owned());
    let first = text.find(&old).context("oldText is not in the file")?;
    // A count of matches would miss those that overlap.
    ensure!(text.rfind(&old) == Some(first), "oldText occurs more than once; include more of the text around it");
    Ok(text.replace(&old, &as_in_file(new)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_needs_exactly_one_match_and_keeps_the_line_endings() {
        let cases = [
            ("a\nb\n", "b", "c", "a\nc\n"),
            ("a\r\nb\r\n", "\nb", "\nc\nd", "a\r\nc\r\nd\r\n"),
            ("a a", "a", "b", "oldText occurs more than once; include more of the text around it"),
            ("a\na\na", "a\na", "b", "oldText occurs more than once; include more of the text around it"),
            ("a", "z", "b", "oldText is not in the file"),
            ("a", "", "b", "oldText is empty"),
        ];
        for (text, old, new, expected) in cases {
            assert_eq!(replace(text, old, new).unwrap_or_else(|error| error.to_string()), expected);
        }
    }
}
