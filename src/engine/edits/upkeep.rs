//! Puts a shorter MEMORY.md in the place of one that is nearly full.
//!
//! Every line that it loses is first added to a note that search covers, so no fact depends on the model's care.

use std::{path::Path, sync::Arc};

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_base::scope::Scope;
use pinchbot_store::Db;
use pinchbot_workspace::{Edit, FileError};
use tokio::task::spawn_blocking;

use super::{
    dropped_lines::dropped_lines,
    marks::is_marked,
    write::{Author, write},
};
use crate::{agent::Agent, app::Change};

pub const MEMORY: &str = "MEMORY.md";
/// Where the lost lines go. Its name holds no date, or search would take old facts for that day's news.
pub const ARCHIVE: &str = "memory/archive.md";
pub const UPKEEP_PAUSE: TimeDelta = TimeDelta::days(30);

/// The two changes of an upkeep.
pub struct Trim {
    /// `None` if no line is lost, as when only repeats are taken out.
    archive: Option<Edit>,
    pub memory: Edit,
}

impl Trim {
    /// `shown` is the text that the model made `shorter` from. What has been added at its end since is kept, and after
    /// any other change this fails with [`FileError::Changed`].
    pub async fn plan(agent: &Arc<Agent>, shown: String, shorter: String) -> Result<Result<Self, FileError>> {
        let agent = agent.clone();
        Ok(spawn_blocking(move || Self::plan_on_disk(&agent, &shown, &shorter)).await?)
    }

    fn plan_on_disk(agent: &Agent, shown: &str, shorter: &str) -> Result<Self, FileError> {
        let files = agent.workspace.files(&Scope::Private);
        let memory = files.plan(Path::new(MEMORY), |now| {
            let added = now.and_then(|now| now.strip_prefix(shown)).ok_or(FileError::Changed)?;
            Ok::<_, FileError>(format!("{shorter}\n{added}"))
        })?;
        let dropped = dropped_lines(memory.before.as_deref().unwrap_or_default(), &memory.after);
        let entry = format!("# Taken out of {MEMORY} on {}\n\n{dropped}", agent.today());
        let archive = (!dropped.is_empty()).then(|| files.plan_append(Path::new(ARCHIVE), &entry)).transpose()?;
        let trim = Self { archive, memory };

        // Either name may be a link: to a file that rooms see, to one that search does not cover, or to the other.
        let is_misplaced = |archive: &Edit| !files.is_note(&archive.path) || archive.path == trim.memory.path;
        if trim.archive.as_ref().is_some_and(is_misplaced)
            || trim.edits().any(|edit| agent.shows_rooms(edit) || agent.acts_on(edit))
        {
            return Err(FileError::Outside);
        }
        Ok(trim)
    }

    /// The archive comes first, so that a crash between the two loses nothing.
    pub fn edits(&self) -> impl Iterator<Item = &Edit> {
        self.archive.iter().chain([&self.memory])
    }

    /// The model was shown nothing but MEMORY.md, so its words are exposed exactly if that is marked.
    pub async fn author(change: &mut Change<'_>, agent: &Agent) -> Result<Author> {
        Ok(Author::assistant(is_marked(change, agent, Path::new(MEMORY)).await?))
    }

    /// Returns the number of the change to MEMORY.md. The outer error is the database's.
    pub async fn write(
        &self,
        change: &mut Change<'_>,
        agent: &Agent,
        author: Author,
    ) -> Result<Result<i64, FileError>> {
        if let Some(archive) = &self.archive
            && let Err(error) = write(change, agent, archive, author).await?
        {
            return Ok(Err(error));
        }
        write(change, agent, &self.memory, author).await
    }
}

fn pause_topic(agent: &Agent) -> String {
    format!("upkeep paused {}", agent.id)
}

pub async fn pause_upkeep(db: &mut Db, agent: &Agent) -> Result<()> {
    db.is_news(&pause_topic(agent), UPKEEP_PAUSE).await.map(drop)
}

pub async fn is_upkeep_paused(db: &Db, agent: &Agent) -> Result<bool> {
    Ok(!db.would_be_news(&pause_topic(agent), UPKEEP_PAUSE).await?)
}
