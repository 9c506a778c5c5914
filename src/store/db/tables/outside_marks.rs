//! Which files of a workspace an exposed turn has changed. A mark stays until its change is undone or the owner clears
//! it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use chrono::{DateTime, Utc};

use crate::db::{Db, now, storable, time};

/// One change that an exposed turn made.
#[derive(Clone)]
pub struct OutsideMark {
    pub id: i64,
    /// Of a file, or of a folder with all that is in it. It is empty for the whole workspace, while a command runs.
    pub path: PathBuf,
    /// A change that a command made has none.
    pub revision: Option<i64>,
    pub marked_at: DateTime<Utc>,
}

impl OutsideMark {
    /// Such a mark covers the whole workspace, since what the command changes is not known yet.
    pub fn is_of_a_running_command(&self) -> bool {
        self.path.as_os_str().is_empty()
    }
}

impl Db {
    /// Returns the mark's id.
    pub async fn add_outside_mark(&mut self, agent: &str, path: &Path, revision: Option<i64>) -> Result<i64> {
        let sql = "INSERT INTO outside_marks (agent, path, revision, marked_at) VALUES ($1, $2, $3, $4) RETURNING id";
        let path = storable(&path.to_string_lossy());
        Ok(self.link.value(sql, &[&agent, &path, &revision, &now()]).await?.unwrap_or_default())
    }

    pub async fn marked_paths(&self, agent: &str) -> Result<Vec<PathBuf>> {
        let sql = "SELECT DISTINCT path FROM outside_marks WHERE agent = $1";
        Ok(self.link.column::<String>(sql, &[&agent]).await?.into_iter().map(PathBuf::from).collect())
    }

    /// Newest first.
    pub async fn outside_marks(&self, agent: &str) -> Result<Vec<OutsideMark>> {
        let sql = "SELECT id, path, revision, marked_at FROM outside_marks WHERE agent = $1 ORDER BY id DESC";
        let read = |(id, path, revision, marked_at): (i64, String, Option<i64>, i64)| OutsideMark {
            id,
            path: path.into(),
            revision,
            marked_at: time(marked_at),
        };
        Ok(self.link.rows(sql, &[&agent]).await?.into_iter().map(read).collect())
    }

    pub async fn remove_outside_mark(&mut self, id: i64) -> Result<()> {
        self.link.execute("DELETE FROM outside_marks WHERE id = $1", &[&id]).await.map(drop)
    }

    pub async fn unmark_revision(&mut self, revision: i64) -> Result<()> {
        self.link.execute("DELETE FROM outside_marks WHERE revision = $1", &[&revision]).await.map(drop)
    }
}
