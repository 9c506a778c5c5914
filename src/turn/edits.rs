//! Makes the changes that a tool has planned, or puts them to the owner where rooms would see them.

use anyhow::{Context, Result, anyhow};
use tokio::task::spawn_blocking;

use super::{Halt, Turn};
use crate::{
    config::RoomMemory,
    model::ToolCall,
    scope::Scope,
    store::Request,
    text::fingerprint,
    workspace::{Edit, ROOM_NOTE},
};

const SAVED: &str = "Saved.";

impl Turn {
    pub(super) async fn make_edits(&mut self, call: &ToolCall, mut edits: Vec<Edit>) -> Result<(), Halt> {
        let (app, agent) = (self.app.clone(), self.situation.agent.clone());
        edits.retain(|edit| !edit.changes_nothing());
        if self.situation.scope != Scope::Private {
            let outcome = self.write_in_room(edits).await;
            self.take_result(call, outcome.map(|()| SAVED.into()));
            return self.save().await;
        }
        // Its settings and hooks name programs, which the owner's own git would run outside the sandbox.
        if edits.iter().flat_map(|edit| &edit.path).any(|part| part.eq_ignore_ascii_case(".git")) {
            self.take_result(call, Err(anyhow!("the files in .git are read-only")));
            return self.save().await;
        }
        if edits.iter().any(|edit| agent.shows_rooms(edit))
            && app.allows_a_room(&*app.store.read().await.grants().await?)
        {
            let request = Request::Edit { agent: agent.id.clone(), edits, session: self.session.clone() };
            return self.ask_owner(call, request).await;
        }
        let mut change = app.change().await?;
        if change.db.is_waiting(self.lead.id).await? {
            let written = change.write_all(&agent, &edits).await?;
            for (edit, revision) in edits.iter().zip(written.iter().flatten()) {
                change.report_write(&agent, &self.account, edit, *revision).await?;
            }
            self.take_result(call, written.map(|_| SAVED.into()).map_err(Into::into));
        }
        self.save_with(change).await
    }

    pub(super) async fn write_in_room(&mut self, edits: Vec<Edit>) -> Result<()> {
        let memory = edits.iter().find(|edit| edit.is_under(ROOM_NOTE));
        match self.situation.room_memory {
            RoomMemory::Off if memory.is_some() => anyhow::bail!("this chat keeps no memory"),
            RoomMemory::Owner if memory.is_some() && !self.caller("").origin.from_owner => {
                anyhow::bail!("only the owner can have {ROOM_NOTE} changed here")
            }
            _ => {}
        }
        let prints = memory.map(|it| (fingerprint(it.before.as_deref().unwrap_or_default()), fingerprint(&it.after)));
        if prints.is_some() {
            // A running command could write to the new file, which its sandbox does not protect.
            self.app.kit.shell.kill_in(&self.situation.files().own_root()).await;
        }
        let situation = self.situation.clone();
        let write = move || {
            edits.iter().try_for_each(|edit| situation.files().is_due(edit).map(drop))?;
            edits.iter().try_for_each(|edit| situation.files().apply(edit))
        };
        spawn_blocking(write).await.context("the tool crashed")??;
        // The model need not be shown what it has just written.
        if let Some((_, after)) = prints.filter(|(before, _)| self.history.marks.room_memory == *before) {
            self.history.marks.room_memory = after;
        }
        Ok(())
    }
}
