//! The one way in which the assistant changes its workspace, so that each change can be taken back.

use anyhow::Result;
use pinchbot_base::scope::{Scope, SessionKey};
use pinchbot_store::{Outcome, Request};
use pinchbot_workspace::{Edit, FileError, Identity, Splice};
use tracing::warn;

use super::{Account, Agent, Change};
use crate::notice::plain;

/// Who makes a change to a workspace.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Author {
    Owner,
    Assistant,
    /// The assistant, in a turn that outside text has reached.
    ExposedAssistant,
}

impl Author {
    pub fn assistant(is_exposed: bool) -> Self {
        if is_exposed { Self::ExposedAssistant } else { Self::Assistant }
    }
}

impl Change<'_> {
    /// Returns the revision's number. The outer error is the database's.
    pub async fn write(&mut self, agent: &Agent, edit: &Edit, author: Author) -> Result<Result<i64, FileError>> {
        if let Err(error) = agent.workspace.files(&Scope::Private).apply(edit) {
            return Ok(Err(error));
        }
        if let Err(error) = agent.workspace.end_interview_on(edit) {
            warn!("cannot remove the interview: {error}");
        }
        let revision = self.db.add_revision(&agent.id, &edit.path, &Splice::of(edit)).await?;
        // Taking text away brings none in.
        if author == Author::ExposedAssistant && !edit.after.trim().is_empty() {
            self.db.add_outside_mark(&agent.id, &edit.path, Some(revision)).await?;
        }
        Ok(Ok(revision))
    }

    /// None is made unless all can be. Returns the revisions' numbers.
    pub async fn write_all(
        &mut self,
        agent: &Agent,
        edits: &[Edit],
        author: Author,
    ) -> Result<Result<Vec<i64>, FileError>> {
        let files = agent.workspace.files(&Scope::Private);
        if let Some(error) = edits.iter().find_map(|edit| files.is_due(edit).err()) {
            return Ok(Err(error));
        }
        if author != Author::Owner && !edits.is_empty() {
            self.lapse_approvals_in_workspace(agent).await?;
        }
        let is_protected =
            |edit| agent.shows_rooms(edit) || (author == Author::ExposedAssistant && agent.acts_on(edit));
        if edits.iter().any(is_protected) {
            // A running command could write to the new file, which its sandbox does not protect.
            self.app.kit.shell.kill_in(agent.workspace.root()).await;
        }
        let mut revisions = Vec::new();
        for edit in edits {
            match self.write(agent, edit, author).await? {
                Ok(revision) => revisions.push(revision),
                Err(error) => return Ok(Err(error)),
            }
        }
        Ok(Ok(revisions))
    }

    /// The owner hears from code, not from the model, when it has changed who it is or how it works.
    pub async fn report_write(
        &mut self,
        agent: &Agent,
        account: &Account,
        edit: &Edit,
        author: Author,
        revision: i64,
    ) -> Result<()> {
        let language = self.app.language;
        if author == Author::ExposedAssistant && (agent.acts_on(edit) || agent.shows_rooms(edit)) {
            return self.tell_owner_of(Some(agent), Some(account), language.exposed_edit(edit, revision)).await;
        }
        let name = |text: &str| Identity::parse(text).name;
        let notice = match ["SOUL.md", "AGENTS.md", "IDENTITY.md"].into_iter().find(|file| edit.is_of(file)) {
            Some("IDENTITY.md") if name(&edit.after) == edit.before.as_deref().and_then(name) => return Ok(()),
            Some("IDENTITY.md") if let Some(name) = name(&edit.after) => language.renamed(&plain(&name), revision),
            Some(file) => language.changed_itself(file, revision),
            None => return Ok(()),
        };
        self.tell_owner_of(Some(agent), Some(account), notice).await
    }

    pub(super) async fn lapse_approvals_in_workspace(&mut self, agent: &Agent) -> Result<()> {
        let chats: Vec<_> = self.app.agents_sharing(agent).map(|it| Scope::Private.first_session(&it.id)).collect();
        self.lapse_approvals(&chats).await
    }

    /// The owner may have read a script before saying yes to its command, so a yes does not outlast a change of files.
    pub async fn lapse_approvals(&mut self, chats: &[SessionKey]) -> Result<()> {
        for approval in self.db.actions_not_begun().await? {
            if let Request::Action { session, action, .. } = approval.request
                && action.depends_on_files()
                && chats.iter().any(|chat| session.is_within(chat))
            {
                self.db.close_approval(&approval.code, &Outcome::Lapsed).await?;
                self.afterwards(|app| app.wake_session(session));
            }
        }
        Ok(())
    }
}
