use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use serde_json::json;

use crate::{
    model::ToolSpec,
    workspace::{Edit, FileError, Files},
};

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

pub fn spec() -> ToolSpec {
    ToolSpec {
        name: "edit",
        description: "Replace oldText, which must occur exactly once in the file, with newText.",
        parameters: json!({
            "type": "object",
            "properties": {"path": {"type": "string"}, "oldText": {"type": "string"}, "newText": {"type": "string"}},
            "required": ["path", "oldText", "newText"],
        }),
    }
}

pub fn plan(files: Files, arguments: Arguments) -> Result<Edit> {
    ensure!(!arguments.old_text.is_empty(), "oldText is empty");
    files.plan(&arguments.path, |before| {
        let before = before.ok_or(FileError::Missing)?;
        // The model is shown every file with Unix line endings.
        let ending = if before.contains("\r\n") { "\r\n" } else { "\n" };
        let as_in_file = |text: &str| text.replace("\r\n", "\n").replace('\n', ending);
        let old =
            if before.contains(&arguments.old_text) { arguments.old_text } else { as_in_file(&arguments.old_text) };
        match before.matches(&old).count() {
            0 => bail!("oldText is not in the file"),
            1 => Ok(before.replace(&old, &as_in_file(&arguments.new_text))),
            _ => bail!("oldText occurs more than once; include more of the text around it"),
        }
    })
}
