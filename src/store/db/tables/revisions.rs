//! Each change that the assistant made to a workspace. No tool reaches it, and the user's own git is left alone.

use std::path::{Path, PathBuf};

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_workspace::Splice;

use crate::{
    db::{Db, Json, Store, now, storable, time, to_json},
    types::DamagedRow,
};

/// One change to a file in a workspace.
#[derive(Clone)]
pub struct Revision {
    pub id: i64,
    pub agent: String,
    pub path: PathBuf,
    pub splice: Splice,
    pub made_at: DateTime<Utc>,
    pub is_undone: bool,
}

type Row = (i64, String, String, Json<Splice>, i64, i64);

fn stored(path: &Path) -> String {
    storable(&path.to_string_lossy())
}

impl Store {
    /// A handful at a time, so that nothing else waits long for the database.
    pub async fn prune_revisions(&self, before: DateTime<Utc>) -> Result<()> {
        let sql = "DELETE FROM revisions WHERE id IN (SELECT id FROM revisions WHERE made_at < $1 LIMIT 100)";
        let mut has_deleted = false;
        loop {
            let tx = self.begin().await?;
            let deleted = tx.link.execute(sql, &[&before.timestamp_millis()]).await?;
            tx.commit().await?;
            if deleted == 0 {
                break;
            }
            has_deleted = true;
        }
        if has_deleted {
            self.read().empty_log().await?;
        }
        Ok(())
    }
}

impl Db {
    fn read_revisions(&self, rows: Vec<Row>) -> Vec<Revision> {
        let read = |(id, agent, path, splice, made_at, undone): Row| {
            let splice = self.readable(splice, || DamagedRow::Revision(id))?;
            Some(Revision { id, agent, path: path.into(), splice, made_at: time(made_at), is_undone: undone != 0 })
        };
        rows.into_iter().filter_map(read).collect()
    }

    pub async fn add_revision(&mut self, agent: &str, path: &Path, splice: &Splice) -> Result<i64> {
        let sql = "INSERT INTO revisions (agent, path, splice, made_at) VALUES ($1, $2, $3, $4) RETURNING id";
        Ok(self.link.value(sql, &[&agent, &stored(path), &to_json(splice)?, &now()]).await?.unwrap_or_default())
    }

    /// Newest first, from this id down.
    pub async fn revisions(&self, from: i64, max: u32) -> Result<Vec<Revision>> {
        let sql =
            "SELECT id, agent, path, splice, made_at, undone FROM revisions WHERE id <= $1 ORDER BY id DESC LIMIT $2";
        Ok(self.read_revisions(self.link.rows(sql, &[&from, &i64::from(max)]).await?))
    }

    pub async fn revision(&self, id: i64) -> Result<Option<Revision>> {
        Ok(self.revisions(id, 1).await?.pop().filter(|revision| revision.id == id))
    }

    /// Newest first.
    pub async fn revisions_of(&self, agent: &str, path: &Path, max: i64) -> Result<Vec<Revision>> {
        let sql = "SELECT id, agent, path, splice, made_at, undone FROM revisions
                   WHERE agent = $1 AND path = $2 ORDER BY id DESC LIMIT $3";
        Ok(self.read_revisions(self.link.rows(sql, &[&agent, &stored(path), &max]).await?))
    }

    pub async fn last_standing_revision(&self) -> Result<Option<i64>> {
        self.link.value("SELECT id FROM revisions WHERE undone = 0 ORDER BY id DESC LIMIT 1", &[]).await
    }

    pub async fn mark_undone(&mut self, id: i64) -> Result<()> {
        self.link.execute("UPDATE revisions SET undone = 1 WHERE id = $1", &[&id]).await.map(drop)
    }
}
