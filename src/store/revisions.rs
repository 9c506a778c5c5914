//! Each change that the assistant made to a workspace. No tool reaches it, and the user's own git is left alone.

use std::path::{Path, PathBuf};

use anyhow::Result;
use chrono::{DateTime, Utc};

use super::{Db, from_json, now, time, to_json};
use crate::workspace::Splice;

pub struct Revision {
    pub id: i64,
    pub agent: String,
    pub path: PathBuf,
    pub splice: Splice,
    pub made_at: DateTime<Utc>,
    pub is_undone: bool,
}

impl Db {
    pub async fn add_revision(&mut self, agent: &str, path: &Path, splice: &Splice) -> Result<i64> {
        let sql = "INSERT INTO revisions (agent, path, splice, made_at) VALUES ($1, $2, $3, $4) RETURNING id";
        let query =
            sqlx::query_scalar(sql).bind(agent).bind(path.to_string_lossy().into_owned()).bind(to_json(splice)?);
        Ok(query.bind(now()).fetch_all(&mut self.connection).await?.pop().unwrap_or_default())
    }

    /// Newest first, from this id down.
    pub async fn revisions(&mut self, from: i64, most: u32) -> Result<Vec<Revision>> {
        let sql =
            "SELECT id, agent, path, splice, made_at, undone FROM revisions WHERE id <= $1 ORDER BY id DESC LIMIT $2";
        let query = sqlx::query_as(sql).bind(from).bind(i64::from(most));
        let read = |(id, agent, path, splice, made_at, undone): (_, _, String, String, _, i64)| {
            Ok(Revision {
                id,
                agent,
                path: path.into(),
                splice: from_json(&splice)?,
                made_at: time(made_at),
                is_undone: undone != 0,
            })
        };
        query.fetch_all(&mut self.connection).await?.into_iter().map(read).collect()
    }

    pub async fn last_standing_revision(&mut self) -> Result<Option<i64>> {
        let query = sqlx::query_scalar("SELECT id FROM revisions WHERE undone = 0 ORDER BY id DESC LIMIT 1");
        Ok(query.fetch_optional(&mut self.connection).await?)
    }

    pub async fn mark_undone(&mut self, id: i64) -> Result<()> {
        sqlx::query("UPDATE revisions SET undone = 1 WHERE id = $1").bind(id).execute(&mut self.connection).await?;
        Ok(())
    }
}
