//! `memory_search` and `memory_get`.

use std::{path::PathBuf, sync::Arc};

use anyhow::{Result, ensure};
use chrono::Utc;
use pinchbot_base::{
    provenance::{Provenance, Source},
    scope::Scope,
};
use pinchbot_host::shell::Access;
use pinchbot_workspace::{
    FileError, Files,
    memory::{self, FilesToSearch, Query},
};
use serde::Deserialize;
use serde_json::json;

use super::{
    InBackground, Listed, Offer, Output, Tool, ToolContext, arguments,
    memory_hits::Headings,
    on_disk,
    read::{BY_GUESTS, excerpt},
    set_up_if,
};
use crate::{
    agent_loop::Effect,
    config::RoomMemory,
    context::TurnContext,
    tool_policy::{Group, Reach, Withheld},
};

pub static MEMORY_SEARCH: Tool = Tool {
    name: "memory_search",
    description: "Search notes and past messages by keywords, names or dates.",
    parameters: |turn| {
        let mut properties = json!({"query": {"type": "string"}});
        if turn.scope == Scope::Private {
            properties["sessionKey"] = json!({"type": "string", "description": "A room to search instead"});
        }
        json!({"type": "object", "properties": properties, "required": ["query"]})
    },
    group: Group::Memory,
    reach: Reach::Everywhere,
    in_background: InBackground::NotInSubagents,
    listed: Listed::NotInHeartbeats,
    min_window: 0,
    check: is_enabled,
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
    listed: Listed::Never,
    min_window: 0,
    check: |offer| {
        is_enabled(offer)?;
        may_read_notes(offer.turn)?;
        // A room's main note is in view already.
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
    session_key: Option<String>,
    /// Models write 0 when they mean no value.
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
    let query = Arc::new(Query::new(&search.query, Utc::now().with_timezone(&turn.zone)));
    let (chat, picked) = context.search_records(search.session_key.as_deref(), &query).await?;
    let is_own_chat = chat == context.origin.chat();
    let files = match may_read_notes(turn) {
        _ if !is_own_chat => FilesToSearch::None,
        Ok(()) => FilesToSearch::All,
        Err(Withheld::NoUse) => FilesToSearch::Received,
        Err(_) => FilesToSearch::None,
    };
    let memory = &turn.agent.memory;
    let found = memory.search(memory::Search {
        query: &query,
        scope: &turn.scope,
        files,
        messages: picked.candidates,
        is_in_a_room: !chat.is_private(),
        min_score: search.min_score,
    });
    let max_hits = [search.max_results, memory.max_results()].into_iter().flatten().find(|max| *max > 0);
    let shown = Headings { turn, chat: &chat, messages: &picked.messages }.show(&found.await?, max_hits);

    let mut provenance = shown.provenance;
    if !shown.paths.is_empty() {
        provenance.add(match context.text_from_files(shown.from_files, shown.paths).await? {
            Output::Sourced(_, of_notes) => of_notes,
            _ => Provenance::of(Source::Outside),
        });
    }
    let heading = if provenance.source == Source::Outside { BY_GUESTS } else { "" };
    Ok(Output::Sourced(heading.to_owned() + &shown.text, provenance))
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

fn is_enabled(offer: &Offer<'_>) -> Result<(), Withheld> {
    set_up_if(offer.settings.agents.defaults.memory_search.enabled, "memorySearch.enabled")
}

fn may_read_notes(turn: &TurnContext) -> Result<(), Withheld> {
    if turn.access() == Access::None {
        return Err(Withheld::WorkspaceAccess);
    }
    if turn.policies.is_room && turn.room_memory == RoomMemory::Off {
        return Err(Withheld::NoUse);
    }
    Ok(())
}
