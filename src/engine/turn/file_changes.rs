//! Makes the changes that a tool has planned, or puts them to the owner.

use std::collections::HashSet;

use anyhow::{Context, Result, anyhow, ensure};
use pinchbot_base::{
    scope::{Scope, SessionKey},
    secrets,
    text::fingerprint,
};
use pinchbot_common::UserId;
use pinchbot_model::ToolCall;
use pinchbot_store::Request;
use pinchbot_workspace::{Edit, Identity, ROOM_NOTE};
use tokio::task::spawn_blocking;

use super::{Halt, Turn, ask_owner, saving, tool_results};
use crate::{
    agent::Agent,
    config::RoomMemory,
    edits::{self, Author},
    tools,
};

const SAVED: &str = "Saved.";

pub(super) async fn make_edits(turn: &mut Turn, call: &ToolCall, mut edits: Vec<Edit>) -> Result<(), Halt> {
    let app = turn.app.clone();
    let agent = turn.context.agent.clone();
    edits.retain(|edit| !edit.changes_nothing());
    if turn.context.scope != Scope::Private {
        if turn.tools.has(&tools::EXEC) && !edits.is_empty() {
            let mut change = app.change().await?;
            edits::lapse_approvals(&mut change, &[turn.context.scope.first_session(&agent.id)]).await?;
            change.commit().await?;
        }
        let askers = turn.taken().map(|waiting| waiting.envelope.trusted.sender.id.clone()).collect();
        let outcome = write_in_room(turn, edits, &askers).await;
        tool_results::take_result(turn, call, outcome.map(|()| SAVED.into()));
        return saving::save(turn).await;
    }
    // Git's settings and hooks name programs, which the owner's own git would run outside the sandbox.
    if edits.iter().flat_map(|edit| &edit.path).any(|part| part.eq_ignore_ascii_case(".git")) {
        tool_results::take_result(turn, call, Err(anyhow!("the files in .git are read-only")));
        return saving::save(turn).await;
    }
    let room = match room_to_change(turn, &edits).await? {
        Ok(room) => room,
        Err(why) => {
            tool_results::take_result(turn, call, Err(why));
            return saving::save(turn).await;
        }
    };
    let is_moving_outside_text = may_move_outside_text(turn, &edits).await?;
    // The question shows the lines around the change, which guests wrote and the owner may quote.
    if is_moving_outside_text || (room.is_some() && edits.iter().any(|edit| edit.before.is_some())) {
        turn.history.expose();
    }

    let is_shared =
        room.is_some() || (edits.iter().any(|edit| agent.shows_rooms(edit)) && has_readers_outside(turn).await?);
    let has_new_outside_text = is_moving_outside_text || tool_results::caller(turn).has_new_outside_text();
    if is_shared || (has_new_outside_text && edits.iter().any(|edit| agent.acts_on(edit))) {
        let request = Request::Edit {
            agent: agent.id.clone(),
            edits,
            session: turn.session.clone(),
            is_exposed: turn.is_exposed(),
            is_private: !is_shared,
            room,
        };
        return ask_owner::ask_owner(turn, call, request).await;
    }
    write_in_workspace(turn, call, &edits).await
}

/// The room in whose folder the owner's chat has planned any of these edits. The inner error is for the model.
async fn room_to_change(turn: &Turn, edits: &[Edit]) -> Result<Result<Option<SessionKey>>> {
    let agent = &turn.context.agent;
    let mut rooms = edits.iter().filter_map(|edit| agent.workspace.room_of(edit));
    let Some(room) = rooms.next() else { return Ok(Ok(None)) };
    if rooms.any(|other| other != room) {
        return Ok(Err(anyhow!("change the files of one group at a time")));
    }
    // The question would show it masked, and the file would not.
    if edits.iter().any(|edit| secrets::scrub(&edit.after) != edit.after) {
        return Ok(Err(anyhow!("this holds a secret, which no group may be given")));
    }
    let scope = Scope::Shared(room);
    let chat = scope.first_session(&agent.id);
    let has_folder = agent.workspace.files(&scope).own_root().exists();
    if !has_folder && turn.app.store.read().recorded_chats(&agent.id).await?.iter().all(|(it, _)| *it != chat) {
        return Ok(Err(anyhow!("no group has that folder; it is named like the end of the group's session key")));
    }
    Ok(Ok(Some(chat)))
}

/// Whether anyone but the owner may be answered from the files that rooms see.
async fn has_readers_outside(turn: &Turn) -> Result<bool> {
    let db = turn.app.store.read();
    Ok(turn.app.allows_a_room(&*db.grants().await?) || db.has_had_a_call().await?)
}

/// A patch can move a file's text to another name without the model's reading it.
async fn may_move_outside_text(turn: &Turn, edits: &[Edit]) -> Result<bool> {
    if edits.iter().all(|edit| edit.removes) || !edits.iter().any(|edit| edit.removes) {
        return Ok(false);
    }
    let agent = &turn.context.agent;
    let marked = edits::marked_paths(&turn.app, agent).await?;
    let mut removed = edits.iter().filter(|edit| edit.removes).map(|edit| &edit.path);
    let files = turn.context.files();
    Ok(removed
        .any(|path| files.was_received(path) || files.is_from_rooms(path) || agent.workspace.is_among(&marked, path)))
}

async fn write_in_workspace(turn: &mut Turn, call: &ToolCall, edits: &[Edit]) -> Result<(), Halt> {
    let app = turn.app.clone();
    let agent = turn.context.agent.clone();
    let author = Author::assistant(turn.is_exposed());
    let mut early_marks = Vec::new();
    if author == Author::ExposedAssistant {
        let mut change = app.change().await?;
        early_marks = edits::mark_early(&mut change, &agent, edits).await?;
        change.commit().await?;
    }

    let mut change = app.change().await?;
    if change.db.is_waiting(turn.lead.id).await? {
        let written = edits::write_all(&mut change, &agent, edits, author).await?;
        for (edit, revision) in edits.iter().zip(written.iter().flatten()) {
            edits::report_write(&mut change, &agent, &turn.account, edit, author, *revision).await?;
        }
        tool_results::take_result(turn, call, written.map(|_| saved(&agent, edits)).map_err(Into::into));
    }
    edits::remove_early_marks(&mut change, early_marks).await?;
    saving::save_with(turn, change).await
}

/// After a change of identity, it also says which words the file is understood to give.
fn saved(agent: &Agent, edits: &[Edit]) -> String {
    let Some(edit) = edits.iter().find(|edit| edit.is_under("IDENTITY.md")) else { return SAVED.into() };
    let words = agent.wake_words(&Identity::parse(&edit.after));
    if words.is_empty() { SAVED.into() } else { format!("{SAVED} In groups you wake on: {}", words.join(", ")) }
}

/// `people` are those whose words the new lines may hold.
pub(super) async fn write_in_room(turn: &mut Turn, edits: Vec<Edit>, people: &HashSet<UserId>) -> Result<()> {
    let memory = edits.iter().find(|edit| edit.is_under(ROOM_NOTE));
    match turn.context.room_memory {
        RoomMemory::Off if memory.is_some() => anyhow::bail!("this chat keeps no memory"),
        RoomMemory::Owner if memory.is_some() && !tool_results::caller(turn).origin.from_owner => {
            anyhow::bail!("only the owner can have {ROOM_NOTE} changed here")
        }
        _ => {}
    }
    let prints = memory.map(|it| (fingerprint(it.before.as_deref().unwrap_or_default()), fingerprint(&it.after)));
    if prints.is_some() {
        // A running command could write to the new file, which its sandbox does not protect.
        turn.app.kit.shell.kill_in(&turn.context.files().own_root()).await;
    }
    note_lines(turn, &edits, people).await?;
    let context = turn.context.clone();
    let write = move || {
        edits.iter().try_for_each(|edit| context.files().is_due(edit).map(drop))?;
        edits.iter().try_for_each(|edit| context.files().apply(edit))
    };
    spawn_blocking(write).await.context("the tool crashed")??;
    // The model need not be shown what it has just written.
    if let Some((_, after)) = prints.filter(|(before, _)| turn.history.positions.room_memory == *before) {
        turn.history.positions.room_memory = after;
    }
    Ok(())
}

async fn note_lines(turn: &Turn, edits: &[Edit], people: &HashSet<UserId>) -> Result<()> {
    let mut change = turn.app.change().await?;
    // Whoever asked may have been forgotten since.
    ensure!(change.db.is_waiting(turn.lead.id).await?, "the request has been stopped");
    for edit in edits {
        edits::note_lines(&mut change.db, &turn.session.chat(), edit, people).await?;
    }
    change.commit().await
}
