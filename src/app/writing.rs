//! The one way in which the assistant changes its workspace, so that each change can be taken back.

use anyhow::Result;
use tracing::warn;

use super::{Account, Agent, Change};
use crate::{
    notice::plain,
    scope::Scope,
    workspace::{Edit, FileError, Identity, Splice},
};

impl Change<'_> {
    /// Returns the revision's number. The outer error is the database's.
    pub async fn write(&mut self, agent: &Agent, edit: &Edit) -> Result<Result<i64, FileError>> {
        if let Err(error) = agent.workspace.files(&Scope::Private).apply(edit) {
            return Ok(Err(error));
        }
        if let Err(error) = agent.workspace.end_interview_on(edit) {
            warn!("cannot remove the interview: {error}");
        }
        self.db.add_revision(&agent.id, &edit.path, &Splice::of(edit)).await.map(Ok)
    }

    /// None is made unless all can be. Returns the revisions' numbers.
    pub async fn write_all(&mut self, agent: &Agent, edits: &[Edit]) -> Result<Result<Vec<i64>, FileError>> {
        let files = agent.workspace.files(&Scope::Private);
        if let Some(error) = edits.iter().find_map(|edit| files.is_due(edit).err()) {
            return Ok(Err(error));
        }
        if edits.iter().any(|edit| agent.shows_rooms(edit)) {
            // A running command could write to the new file, which its sandbox does not protect.
            self.app.kit.shell.kill_in(agent.workspace.root()).await;
        }
        let mut revisions = Vec::new();
        for edit in edits {
            match self.write(agent, edit).await? {
                Ok(revision) => revisions.push(revision),
                Err(error) => return Ok(Err(error)),
            }
        }
        Ok(Ok(revisions))
    }

    /// The owner hears from code, not from the model, when it has changed who it is or how it works.
    pub async fn report_write(&mut self, agent: &Agent, account: &Account, edit: &Edit, revision: i64) -> Result<()> {
        let (voice, name) = (self.app.voice, |text: &str| Identity::parse(text).name);
        let notice = match ["SOUL.md", "AGENTS.md", "IDENTITY.md"].into_iter().find(|file| edit.is_of(file)) {
            Some("IDENTITY.md") if name(&edit.after) == edit.before.as_deref().and_then(name) => return Ok(()),
            Some("IDENTITY.md") if let Some(name) = name(&edit.after) => voice.renamed(&plain(&name), revision),
            Some(file) => voice.changed_itself(file, revision),
            None => return Ok(()),
        };
        self.tell_owner_of(Some(agent), Some(account), notice).await
    }
}
