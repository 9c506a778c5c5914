//! Takes back one change to a workspace, and its mark with it.

use anyhow::{Context, Result, ensure};
use pinchbot_base::scope::Scope;
use pinchbot_store::Revision;
use pinchbot_workspace::FileError;
use tokio::task::spawn_blocking;

use super::upkeep::{MEMORY, pause_upkeep};
use crate::app::Change;

/// Later edits to other lines are kept. `false` if its own lines have been changed again, and then nothing is done.
pub async fn undo(change: &mut Change<'_>, revision: &Revision) -> Result<bool> {
    let Revision { id, agent, .. } = revision;
    ensure!(!revision.is_undone, "change {id} has been taken back already");
    let agent = change.app.agent(agent).with_context(|| format!("the agent {agent} is no longer in the config"))?;
    let workspace = agent.workspace.clone();
    let path = revision.path.clone();
    let splice = revision.splice.clone();
    let undoing = spawn_blocking(move || {
        let files = workspace.files(&Scope::Private);
        let edit = files.plan(&path, |text| splice.undo(text.unwrap_or_default()).ok_or(FileError::Changed))?;
        files.apply(&edit)?;
        if splice.made_the_file && edit.after.is_empty() {
            files.remove(&path)?;
        }
        Ok(edit)
    });
    let edit = match undoing.await? {
        Err(FileError::Changed) => return Ok(false),
        outcome => outcome?,
    };
    // The owner wants these lines, so the next upkeep must not take them out again.
    if edit.is_of(MEMORY) && revision.splice.old.len() > revision.splice.new.len() {
        pause_upkeep(&mut change.db, agent).await?;
    }
    change.db.mark_undone(*id).await?;
    change.db.unmark_revision(*id).await?;
    Ok(true)
}
