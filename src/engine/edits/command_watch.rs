//! Marks what a command changes in the workspace.
//!
//! That is known only once the command has ended. Until then the whole workspace carries a mark, which is stored
//! first, so that neither a crash nor a turn that runs beside the command finds a changed file without one.

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result};
use chrono::{DateTime, TimeDelta, Utc};
use tokio::{
    sync::oneshot,
    task::{JoinHandle, spawn_blocking},
};
use tokio_util::sync::{CancellationToken, DropGuard};
use tracing::error;

use super::{marks, write};
use crate::{agent::Agent, app::App};

/// A command is killed at its time limit. This much later it has certainly ended.
const KILL_TIMEOUT: TimeDelta = TimeDelta::minutes(1);

/// The task that marks a command's changes once it has ended.
pub struct CommandWatch {
    ended: CancellationToken,
    task: JoinHandle<()>,
}

impl CommandWatch {
    /// Waits for the marks, unless the command has gone to the background.
    pub async fn finish_if_ended(self) {
        if self.ended.is_cancelled() {
            _ = self.task.await;
        }
    }
}

/// To be called before the command starts. The guard is to be dropped when it has ended.
pub async fn watch_command(app: &Arc<App>, agent: Arc<Agent>) -> Result<(DropGuard, CommandWatch)> {
    let ended = CancellationToken::new();
    let running = ended.clone().drop_guard();
    let (report, is_marked) = oneshot::channel();
    // The mark must be narrowed even if the caller is dropped, so one task both sets and narrows it.
    let task = tokio::spawn(follow_command(app.clone(), agent, ended.clone(), report));
    is_marked.await??;
    Ok((running, CommandWatch { ended, task }))
}

async fn follow_command(
    app: Arc<App>,
    agent: Arc<Agent>,
    ended: CancellationToken,
    report: oneshot::Sender<Result<()>>,
) {
    let mark = match mark_workspace(&app, &agent).await {
        Ok(mark) => mark,
        Err(error) => {
            _ = report.send(Err(error));
            return;
        }
    };
    let began = Utc::now();
    _ = report.send(Ok(()));
    ended.cancelled().await;
    if let Err(error) = narrow_mark(&app, &agent, mark, began).await {
        error!("the whole workspace stays marked for now: {error:#}");
    }
}

async fn mark_workspace(app: &Arc<App>, agent: &Agent) -> Result<i64> {
    let mut change = app.change().await?;
    let mark = change.db.add_outside_mark(&agent.id, Path::new(""), None).await?;
    change.commit().await.map(|()| mark)
}

/// Replaces the mark on the whole workspace by marks on what has changed.
async fn narrow_mark(app: &Arc<App>, agent: &Agent, mark: i64, began: DateTime<Utc>) -> Result<()> {
    let workspace = agent.workspace.clone();
    let changed = spawn_blocking(move || workspace.changed_since(began)).await?.context("cannot list the workspace")?;

    let mut change = app.change().await?;
    if !changed.is_empty() {
        let known = marks::file_marks(&change.db, change.app, agent).await?;
        for path in &changed {
            if !known.iter().any(|it| it.path == *path && it.revision.is_none()) {
                change.db.add_outside_mark(&agent.id, path, None).await?;
            }
        }
        write::lapse_approvals_in_workspace(&mut change, agent).await?;
    }
    change.db.remove_outside_mark(mark).await?;
    change.commit().await
}

/// Finishes for the commands whose process ended before they did.
pub async fn narrow_abandoned_marks(app: &Arc<App>, agent: &Agent) -> Result<()> {
    let marks = app.store.read().outside_marks(&agent.id).await?;
    let latest_start = Utc::now() - TimeDelta::seconds(agent.exec.seconds(None).into()) - KILL_TIMEOUT;
    for mark in marks.iter().filter(|mark| mark.is_of_a_running_command() && mark.marked_at < latest_start) {
        narrow_mark(app, agent, mark.id, mark.marked_at).await?;
    }
    Ok(())
}
