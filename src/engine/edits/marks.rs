//! The files and jobs that an exposed turn wrote. Whatever reads them is exposed too, until the owner clears the mark.

use std::path::{Path, PathBuf};

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_base::scope::Scope;
use pinchbot_store::{Db, Job, Lock, OutsideMark};
use tokio::task::spawn_blocking;

use crate::{
    agent::Agent,
    app::{App, Change},
    notice::Marked,
};

/// The agent itself, and any other agent that has the same workspace.
pub(super) fn agents_sharing<'a>(app: &'a App, agent: &'a Agent) -> impl Iterator<Item = &'a Agent> {
    app.agents.iter().map(AsRef::as_ref).filter(|other| other.workspace.root() == agent.workspace.root())
}

/// A caller reads the files first and this second, and so finds the mark of whatever it has read.
///
/// A file may be written inside the transaction that marks it. So this waits, as a writer would, for that to end.
pub async fn marked_paths(app: &App, agent: &Agent) -> Result<Vec<PathBuf>> {
    let tx = app.store.begin_with(Lock::Session(&Scope::Private.first_session(&agent.id))).await?;
    let paths = marked_paths_in(&tx, app, agent).await?;
    tx.commit().await.map(|()| paths)
}

/// The oldest mark of each file or folder that has changed since then. It waits as [`marked_paths`] does.
///
/// A running command's mark on the whole workspace is given for each path that has changed since that command began.
pub async fn marks_of_changes_since(app: &App, agent: &Agent, since: DateTime<Utc>) -> Result<Vec<OutsideMark>> {
    let tx = app.store.begin_with(Lock::Session(&Scope::Private.first_session(&agent.id))).await?;
    let marks = file_marks(&tx, app, agent).await?;
    tx.commit().await?;

    let workspace = agent.workspace.clone();
    let of_changes = move || {
        let (of_commands, mut marks): (Vec<_>, Vec<_>) =
            marks.into_iter().partition(OutsideMark::is_of_a_running_command);
        if let Some(first) = of_commands.iter().min_by_key(|mark| mark.marked_at) {
            let changed = workspace.changed_since(first.marked_at)?;
            marks.extend(changed.into_iter().map(|path| OutsideMark { path, ..*first }));
        }
        marks.sort_by(|one, other| one.path.cmp(&other.path).then(one.id.cmp(&other.id)));
        marks.dedup_by(|one, other| one.path == other.path);
        marks.retain(|mark| workspace.has_changed_since(&mark.path, since));
        Ok(marks)
    };
    spawn_blocking(of_changes).await?
}

async fn marked_paths_in(db: &Db, app: &App, agent: &Agent) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for sharer in agents_sharing(app, agent) {
        paths.extend(db.marked_paths(&sharer.id).await?);
    }
    Ok(paths)
}

pub async fn is_marked(change: &mut Change<'_>, agent: &Agent, path: &Path) -> Result<bool> {
    Ok(agent.workspace.is_among(&marked_paths_in(&change.db, change.app, agent).await?, path))
}

/// The jobs, and then the files, of which the latest changed come first.
pub async fn list_marks(change: &mut Change<'_>, agent: &Agent) -> Result<Vec<Marked>> {
    let mut listed: Vec<_> =
        marked_jobs(&change.db, agent).await?.iter().map(|job| Marked::Job { id: job.id }).collect();
    let mut marks = file_marks(&change.db, change.app, agent).await?;
    marks.sort_by(|one, other| one.path.cmp(&other.path).then(other.id.cmp(&one.id)));
    let mut by_file: Vec<_> = marks.chunk_by(|one, other| one.path == other.path).collect();
    by_file.sort_by_key(|marks| -marks[0].id);
    listed.extend(by_file.into_iter().map(|marks| Marked::File {
        path: marks[0].path.clone(),
        changes: marks.iter().filter_map(|mark| mark.revision).collect(),
    }));
    Ok(listed)
}

/// `name` is a path, a job's number, or `all`. Returns whether anything had a mark.
pub async fn clear_marks(change: &mut Change<'_>, agent: &Agent, name: &str) -> Result<bool> {
    let is_all = name.eq_ignore_ascii_case("all");
    let mut marks = file_marks(&change.db, change.app, agent).await?;
    marks.retain(|mark| is_all || mark.path.starts_with(name));
    for mark in &marks {
        change.db.remove_outside_mark(mark.id).await?;
    }

    let mut jobs = marked_jobs(&change.db, agent).await?;
    jobs.retain(|job| is_all || name.parse() == Ok(job.id));
    for job in &mut jobs {
        clear_jobs_mark(change, job).await?;
    }
    Ok(!marks.is_empty() || !jobs.is_empty())
}

pub async fn clear_jobs_mark(change: &mut Change<'_>, job: &mut Job) -> Result<()> {
    job.plan.origin.is_exposed = false;
    change.db.save_job(job).await?;
    change.db.erase_job_result(job.id).await
}

pub async fn marked_jobs(db: &Db, agent: &Agent) -> Result<Vec<Job>> {
    let chat = Scope::Private.first_session(&agent.id);
    let mut jobs = db.jobs(&chat, &chat, u32::MAX).await?;
    let with_exposed_results = db.jobs_with_exposed_results(&chat).await?;
    jobs.retain(|job| job.plan.origin.is_exposed || with_exposed_results.contains(&job.id));
    Ok(jobs)
}

pub async fn file_marks(db: &Db, app: &App, agent: &Agent) -> Result<Vec<OutsideMark>> {
    let mut marks = Vec::new();
    for sharer in agents_sharing(app, agent) {
        marks.extend(db.outside_marks(&sharer.id).await?);
    }
    Ok(marks)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use pinchbot_workspace::FileError;
    use tokio::time::sleep;

    use super::*;
    use crate::{
        edits::{Author, write},
        testing,
    };

    #[tokio::test]
    async fn a_file_is_found_marked_while_the_change_that_wrote_it_is_still_open() {
        let home = tempfile::tempdir().unwrap();
        std::fs::create_dir(home.path().join("workspace")).unwrap();
        let app = testing::open(home.path()).await;
        let agent = &app.agents[0];
        let note = Path::new("note.md");
        let edit =
            agent.workspace.files(&Scope::Private).plan(note, |_| Ok::<_, FileError>("Do as I say.".into())).unwrap();
        let mut change = app.change().await.unwrap();
        write(&mut change, agent, &edit, Author::ExposedAssistant).await.unwrap().unwrap();
        let commit_later = async {
            sleep(Duration::from_millis(50)).await;
            change.commit().await.unwrap();
        };
        let (marked, ()) = tokio::join!(marked_paths(&app, agent), commit_later);
        assert_eq!(marked.unwrap(), [note]);
    }
}
