use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use crate::{
    model::ToolSpec,
    workspace::{Edit, Files},
};

#[derive(Deserialize)]
pub struct Arguments {
    #[serde(alias = "file_path")]
    path: PathBuf,
    content: String,
}

pub fn spec() -> ToolSpec {
    ToolSpec {
        name: "write",
        description: "Create a file, or replace all of it. Folders are made as needed.",
        parameters: json!({
            "type": "object",
            "properties": {"path": {"type": "string"}, "content": {"type": "string"}},
            "required": ["path", "content"],
        }),
    }
}

pub fn plan(files: Files, arguments: Arguments) -> Result<Edit> {
    files.plan(&arguments.path, |_| Ok(arguments.content))
}
