//! The one way in which the assistant changes its workspace, so that each change can be taken back.

use anyhow::Result;
use pinchbot_base::scope::{Scope, SessionKey};
use pinchbot_store::{Outcome, PendingAction, Request};
use pinchbot_workspace::{Edit, FileError, Identity, ROOM_NOTE, Splice, Workspace};
use tokio::task::spawn_blocking;
use tracing::warn;

use super::marks;
use crate::{
    account::Account,
    agent::Agent,
    app::Change,
    notice::{Language, plain},
    outbox,
};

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

/// These marks are to be committed before the files change, so that a crash in between leaves no file without its mark.
pub async fn mark_early<'e>(
    change: &mut Change<'_>,
    agent: &Agent,
    edits: impl IntoIterator<Item = &'e Edit>,
) -> Result<Vec<i64>> {
    let mut marks = Vec::new();
    for edit in edits {
        marks.push(change.db.add_outside_mark(&agent.id, &edit.path, None).await?);
    }
    Ok(marks)
}

/// Call it in the transaction that writes the files, since that gives them their own marks.
pub async fn remove_early_marks(change: &mut Change<'_>, marks: Vec<i64>) -> Result<()> {
    for mark in marks {
        change.db.remove_outside_mark(mark).await?;
    }
    Ok(())
}

/// Returns the revision's number. The outer error is the database's.
pub async fn write(
    change: &mut Change<'_>,
    agent: &Agent,
    edit: &Edit,
    author: Author,
) -> Result<Result<i64, FileError>> {
    let workspace = agent.workspace.clone();
    let own_edit = edit.clone();
    if let Err(error) = spawn_blocking(move || apply(&workspace, &own_edit)).await? {
        return Ok(Err(error));
    }
    let revision = change.db.add_revision(&agent.id, &edit.path, &Splice::of(edit)).await?;
    // An emptied file holds no outside text, so it needs no mark.
    if author == Author::ExposedAssistant && !edit.after.trim().is_empty() {
        change.db.add_outside_mark(&agent.id, &edit.path, Some(revision)).await?;
    }
    Ok(Ok(revision))
}

/// None is made unless all can be. Returns the numbers of the revisions, which only the workspace's files have.
pub async fn write_all(
    change: &mut Change<'_>,
    agent: &Agent,
    edits: &[Edit],
    author: Author,
) -> Result<Result<Vec<i64>, FileError>> {
    let placed: Vec<_> = edits.iter().map(|edit| agent.workspace.in_its_scope(edit)).collect();
    if let Some(error) = placed.iter().find_map(|(scope, edit)| agent.workspace.files(scope).is_due(edit).err()) {
        return Ok(Err(error));
    }
    if author != Author::Owner && !edits.is_empty() {
        lapse_approvals_in_workspace(change, agent).await?;
    }
    let is_protected = |edit| agent.shows_rooms(edit) || (author == Author::ExposedAssistant && agent.acts_on(edit));
    if edits.iter().any(is_protected) {
        // A running command could write to the new file, which its sandbox does not protect.
        change.app.kit.shell.kill_in(agent.workspace.root()).await;
    }
    let mut revisions = Vec::new();
    for (scope, edit) in placed {
        let written = match scope {
            Scope::Private => write(change, agent, &edit, author).await?.map(|revision| revisions.push(revision)),
            room => write_in_room(change, agent, room, edit).await?,
        };
        if let Err(error) = written {
            return Ok(Err(error));
        }
    }
    Ok(Ok(revisions))
}

/// It leaves no revision, since that would keep the members' lines after they are forgotten.
async fn write_in_room(
    change: &mut Change<'_>,
    agent: &Agent,
    room: Scope,
    edit: Edit,
) -> Result<Result<(), FileError>> {
    lapse_approvals(change, &[room.first_session(&agent.id)]).await?;
    if edit.is_under(ROOM_NOTE) {
        // A running command could write to the new file, which its sandbox does not protect.
        change.app.kit.shell.kill_in(&agent.workspace.files(&room).own_root()).await;
    }
    let workspace = agent.workspace.clone();
    Ok(spawn_blocking(move || workspace.files(&room).apply(&edit)).await?)
}

/// The owner hears from code, not from the model, when it has changed who it is or how it works.
pub async fn report_write(
    change: &mut Change<'_>,
    agent: &Agent,
    account: &Account,
    edit: &Edit,
    author: Author,
    revision: i64,
) -> Result<()> {
    let language = change.app.owners_language(Some(agent));
    if author == Author::ExposedAssistant && (agent.acts_on(edit) || agent.shows_rooms(edit)) {
        return outbox::tell_owner_of(change, Some(agent), Some(account), language.exposed_edit(edit, revision)).await;
    }
    let notice = match ["SOUL.md", "AGENTS.md", "IDENTITY.md"].into_iter().find(|file| edit.is_of(file)) {
        Some("IDENTITY.md") => match identity_notice(language, agent, edit, revision) {
            Some(notice) => notice,
            None => return Ok(()),
        },
        Some(file) => language.changed_itself(file, revision),
        None => return Ok(()),
    };
    outbox::tell_owner_of(change, Some(agent), Some(account), notice).await
}

/// `None` if the names are the same as before.
fn identity_notice(language: Language, agent: &Agent, edit: &Edit, revision: i64) -> Option<String> {
    let identity = Identity::parse(&edit.after);
    if identity.names().eq(Identity::parse(edit.before.as_deref().unwrap_or_default()).names()) {
        return None;
    }
    let Some(name) = &identity.name else { return Some(language.changed_itself("IDENTITY.md", revision)) };
    let renamed = language.renamed(&plain(name), revision);
    let words = agent.wake_words(&identity).join(", ");
    Some(if words.is_empty() { renamed } else { format!("{renamed}\n{}", language.wakes_on(&plain(&words))) })
}

pub async fn lapse_approvals_in_workspace(change: &mut Change<'_>, agent: &Agent) -> Result<()> {
    let chats: Vec<_> =
        marks::agents_sharing(change.app, agent).map(|it| Scope::Private.first_session(&it.id)).collect();
    lapse_approvals(change, &chats).await
}

/// The owner may have read a script before saying yes to its command, so a yes does not outlast a change of files.
pub async fn lapse_approvals(change: &mut Change<'_>, chats: &[SessionKey]) -> Result<()> {
    for approval in change.db.actions_not_begun().await? {
        if let Request::Action { session, action, .. } = approval.request
            && matches!(
                action,
                PendingAction::Command { .. }
                    | PendingAction::JobChange { runs_command: true, .. }
                    | PendingAction::Update(_)
                    | PendingAction::Picture { .. }
            )
            && chats.iter().any(|chat| session.is_within(chat))
        {
            change.db.close_approval(&approval.code, &Outcome::Lapsed).await?;
            change.wake_session(session);
        }
    }
    Ok(())
}

fn apply(workspace: &Workspace, edit: &Edit) -> Result<(), FileError> {
    workspace.files(&Scope::Private).apply(edit)?;
    if let Err(error) = workspace.end_interview_on(edit) {
        warn!("cannot remove the interview: {error}");
    }
    Ok(())
}
