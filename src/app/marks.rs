//! The files and jobs that an exposed turn wrote. Whatever reads them is exposed too, until the owner clears the mark.

use std::path::{Path, PathBuf};

use anyhow::Result;
use pinchbot_base::scope::Scope;
use pinchbot_store::{Db, Job, OutsideMark};
use serde::Serialize;

use super::{Agent, App, Change};

/// Something that carries a mark, as the owner is shown it.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Marked {
    /// With the numbers of its marked changes, newest first. The path is empty while a command runs.
    File {
        path: PathBuf,
        changes: Vec<i64>,
    },
    Job {
        id: i64,
    },
}

impl App {
    /// The agent itself, and any other that has the same workspace.
    pub(super) fn agents_sharing<'a>(&'a self, agent: &'a Agent) -> impl Iterator<Item = &'a Agent> {
        self.agents.iter().map(AsRef::as_ref).filter(|other| other.workspace.root() == agent.workspace.root())
    }

    /// A mark is stored before its file is written, so a caller reads the file first and this second.
    pub async fn marked_paths(&self, db: &Db, agent: &Agent) -> Result<Vec<PathBuf>> {
        let mut paths = Vec::new();
        for sharer in self.agents_sharing(agent) {
            paths.extend(db.marked_paths(&sharer.id).await?);
        }
        Ok(paths)
    }
}

impl Change<'_> {
    pub async fn is_marked(&mut self, agent: &Agent, path: &Path) -> Result<bool> {
        Ok(agent.workspace.is_among(&self.app.marked_paths(&self.db, agent).await?, path))
    }

    /// The jobs, and then the files, of which the latest changed come first.
    pub async fn list_marks(&mut self, agent: &Agent) -> Result<Vec<Marked>> {
        let mut listed: Vec<_> = self.marked_jobs(agent).await?.iter().map(|job| Marked::Job { id: job.id }).collect();
        let mut marks = self.file_marks(agent).await?;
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
    pub async fn clear_marks(&mut self, agent: &Agent, name: &str) -> Result<bool> {
        let is_all = name.eq_ignore_ascii_case("all");
        let mut marks = self.file_marks(agent).await?;
        marks.retain(|mark| is_all || mark.path.starts_with(name));
        for mark in &marks {
            self.db.remove_outside_mark(mark.id).await?;
        }

        let mut jobs = self.marked_jobs(agent).await?;
        jobs.retain(|job| is_all || name.parse() == Ok(job.id));
        for job in &mut jobs {
            job.plan.origin.is_exposed = false;
            self.db.save_job(job).await?;
        }
        Ok(!marks.is_empty() || !jobs.is_empty())
    }

    async fn marked_jobs(&mut self, agent: &Agent) -> Result<Vec<Job>> {
        let chat = Scope::Private.first_session(&agent.id);
        let mut jobs = self.db.jobs(&chat, &chat, u32::MAX).await?;
        jobs.retain(|job| job.plan.origin.is_exposed);
        Ok(jobs)
    }

    pub(super) async fn file_marks(&mut self, agent: &Agent) -> Result<Vec<OutsideMark>> {
        let mut marks = Vec::new();
        for sharer in self.app.agents_sharing(agent) {
            marks.extend(self.db.outside_marks(&sharer.id).await?);
        }
        Ok(marks)
    }
}
