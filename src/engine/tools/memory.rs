//! `memory_search` and `memory_get`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use pinchbot_base::scope::Scope;
use pinchbot_host::shell::Access;
use pinchbot_workspace::{FileError, Files};
use serde::Deserialize;
use serde_json::json;

use super::{
    InBackground, Offer, Output, Tool, ToolContext, arguments, on_disk,
    read::{BY_GUESTS, excerpt},
    set_up_if,
};
use crate::{
    agent_loop::Effect,
    config::RoomMemory,
    tool_policy::{Group, Reach, Withheld},
};

pub static MEMORY_SEARCH: Tool = Tool {
    name: "memory_search",
    description: "Search your notes by keywords. Gives the best passages as path#line.",
    parameters: |_| {
        json!({
            "type": "object",
            "properties": {"query": {"type": "string"}, "maxResults": {"type": "integer"}},
            "required": ["query"],
        })
    },
    group: Group::Memory,
    reach: Reach::Everywhere,
    in_background: InBackground::NotInSubagents,
    min_window: 0,
    check,
    effect: Effect::Reads,
    may_take_long: false,
    run: |context, call| Box::pin(async move { search(context, arguments(call)?).await }),
};

pub static MEMORY_GET: Tool = Tool {
    name: "memory_get",
    description: "Read part of a note that memory_search found.",
    parameters: |_| {
        json!({
            "type": "object",
            "properties": {
                "path": {"type": "string"},
                "from": {"type": "integer", "description": "First line"},
                "lines": {"type": "integer"},
            },
            "required": ["path"],
        })
    },
    group: Group::Memory,
    reach: Reach::Everywhere,
    in_background: InBackground::NotInSubagents,
    min_window: 0,
    check: |offer| {
        check(offer)?;
        // A room has one note, which is in view already.
        if offer.turn.policies.is_room && !offer.is_asked_for(&MEMORY_GET) {
            return Err(Withheld::NoUse);
        }
        Ok(())
    },
    effect: Effect::Reads,
    may_take_long: false,
    run: |context, call| {
        Box::pin(async move {
            let (text, path) =
                on_disk(context, call, |turn, arguments| get(turn.files(), arguments, turn.tool_output_bytes)).await?;
            context.text_from_files(text, vec![path]).await
        })
    },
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

pub async fn search(context: &ToolContext<'_>, search: Search) -> Result<Output> {
    let turn = context.turn;
    let hits = turn.agent.memory.search(&turn.scope, &search.query, search.max_results, search.min_score).await?;
    if hits.is_empty() {
        return Ok(Output::Text("Nothing found. Other words, or another language, may.".into()));
    }
    let passages: Vec<_> = hits.iter().map(|hit| format!("{}#{}\n{}", hit.path, hit.first_line, hit.snippet)).collect();
    let heading = if turn.scope == Scope::Private { "" } else { BY_GUESTS };
    let paths = hits.iter().map(|hit| PathBuf::from(&hit.path)).collect();
    context.text_from_files(heading.to_owned() + &passages.join("\n\n"), paths).await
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

fn check(offer: &Offer<'_>) -> Result<(), Withheld> {
    let turn = offer.turn;
    set_up_if(offer.settings.agents.defaults.memory_search.enabled, "memorySearch.enabled")?;
    if turn.policies.is_room && turn.room_memory == RoomMemory::Off {
        return Err(Withheld::NoUse);
    }
    if turn.access() == Access::None {
        return Err(Withheld::WorkspaceAccess);
    }
    Ok(())
}
