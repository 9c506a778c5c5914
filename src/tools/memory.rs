//! `memory_search` and `memory_get`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use pinchbot_base::scope::Scope;
use pinchbot_model::ToolSpec;
use pinchbot_workspace::{FileError, Files};
use serde::Deserialize;
use serde_json::json;

use super::{
    Caller, Output,
    read::{BY_GUESTS, excerpt},
};

/// The arguments of `memory_search`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Search {
    query: String,
    max_results: Option<usize>,
    min_score: Option<f32>,
}

/// The arguments of `memory_get`.
#[derive(Deserialize)]
pub struct Get {
    path: String,
    from: Option<usize>,
    lines: Option<usize>,
}

pub fn search_spec() -> ToolSpec {
    ToolSpec::new(
        "memory_search",
        "Search your notes by keywords. Gives the best passages as path#line.",
        json!({
            "type": "object",
            "properties": {"query": {"type": "string"}, "maxResults": {"type": "integer"}},
            "required": ["query"],
        }),
    )
}

pub fn get_spec() -> ToolSpec {
    ToolSpec::new(
        "memory_get",
        "Read part of a note that memory_search found.",
        json!({
            "type": "object",
            "properties": {
                "path": {"type": "string"},
                "from": {"type": "integer", "description": "First line"},
                "lines": {"type": "integer"},
            },
            "required": ["path"],
        }),
    )
}

pub async fn search(caller: &Caller<'_>, search: Search) -> Result<Output> {
    let context = caller.context;
    let hits = context.agent.memory.search(&context.scope, &search.query, search.max_results, search.min_score).await?;
    if hits.is_empty() {
        return Ok(Output::Text("Nothing found. Other words, or another language, may.".into()));
    }
    let passages: Vec<_> = hits.iter().map(|hit| format!("{}#{}\n{}", hit.path, hit.first_line, hit.snippet)).collect();
    let heading = if context.scope == Scope::Private { "" } else { BY_GUESTS };
    let paths = hits.iter().map(|hit| PathBuf::from(&hit.path)).collect();
    caller.text_from_files(heading.to_owned() + &passages.join("\n\n"), paths).await
}

/// Returns the lines, and the note that they are from.
pub fn get(files: Files, get: Get, max_bytes: usize) -> Result<(String, PathBuf)> {
    // A model often passes a source just as it was given.
    let source =
        get.path.rsplit_once('#').and_then(|(path, line)| Some((path, line.trim_start_matches('L').parse().ok()?)));
    let (path, from) = source.map_or((get.path.as_str(), None), |(path, line)| (path, Some(line)));
    let path = PathBuf::from(path);
    ensure!(files.is_note(&path), "that is not one of this chat's notes");
    let text = files.read_text(&path)?.ok_or(FileError::Missing)?;
    Ok((excerpt(text, get.from.or(from), get.lines, max_bytes)?, path))
}
