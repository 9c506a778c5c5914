//! Takes a change to a workspace back.

use anyhow::{Context, Result, anyhow, ensure};
use pinchbot_base::scope::Scope;
use pinchbot_store::{Db, Revision};
use pinchbot_workspace::{Edit, Workspace};
use tokio::task::spawn_blocking;

use super::upkeep::{MEMORY, pause_upkeep};
use crate::app::Change;

pub async fn find_revision(db: &Db, number: i64) -> Result<Option<Revision>> {
    Ok(db.revisions(number, 1).await?.pop().filter(|revision| revision.id == number))
}

/// Later edits to other lines are kept. It fails if the same lines have changed.
pub async fn undo(change: &mut Change<'_>, revision: &Revision) -> Result<()> {
    let Revision { id, agent, splice, .. } = revision;
    ensure!(!revision.is_undone, "change {id} has been taken back already");
    let agent = change.app.agent(agent).with_context(|| format!("the agent {agent} is no longer in the config"))?;
    let workspace = agent.workspace.clone();
    let own_revision = revision.clone();
    let edit = spawn_blocking(move || restore(&workspace, &own_revision)).await??;
    // The owner wants these lines, so the next upkeep must not take them out again.
    if edit.is_of(MEMORY) && splice.old.len() > splice.new.len() {
        pause_upkeep(&mut change.db, agent).await?;
    }
    change.db.mark_undone(*id).await?;
    change.db.unmark_revision(*id).await
}

fn restore(workspace: &Workspace, Revision { id, path, splice, .. }: &Revision) -> Result<Edit> {
    let files = workspace.files(&Scope::Private);
    let edit = files.plan(path, |text| {
        let hint = format!("`pinchbot workspace log {id}` shows what they were");
        splice
            .undo(text.unwrap_or_default())
            .ok_or_else(|| anyhow!("those lines of {} have changed since; {hint}", path.display()))
    })?;
    files.apply(&edit)?;
    if splice.made_the_file && edit.after.is_empty() {
        files.remove(path)?;
    }
    Ok(edit)
}
