//! All that is particular to SQLite: opening, taking the write lock, and noticing other processes.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use sqlx::{AnyConnection, Connection};
use tempfile::NamedTempFile;
use url::Url;

use super::{Db, Engine, migrations};

/// Takes the write lock at once. A transaction that asks for it later fails instead of waiting.
pub(super) const BEGIN: &str = "BEGIN IMMEDIATE";

const SET_UP: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;
    PRAGMA temp_store = MEMORY; CREATE TEMP TABLE paces (who TEXT NOT NULL, turn BIGINT NOT NULL, at BIGINT NOT NULL);
    CREATE INDEX paces_by_who ON paces (who, at)";

pub(super) async fn connect(path: &Path) -> Result<AnyConnection> {
    const WHAT_NOW: &str = "`pinchbot restore` brings back a backup; to start afresh, move it and its -wal file away";
    if !path.exists() {
        let moved = path.with_extension("db.moved");
        ensure!(
            !moved.exists(),
            "it was moved to PostgreSQL; set DATABASE_URL, or remove {} to start afresh",
            moved.display()
        );
        let log = path.with_extension("db-wal");
        ensure!(!log.metadata().is_ok_and(|it| it.len() > 0), "it is gone, and only its -wal file is left. {WHAT_NOW}");
        // It gets its name only when it is whole, so an empty file is always a damaged one.
        let new = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        open(new.path()).await?.close().await?;
        _ = new.persist_noclobber(path);
    }
    ensure!(path.metadata()?.len() > 0, "it has been emptied. {WHAT_NOW}");
    open(path).await.map_err(|error| match format!("{error:#}") {
        why if why.contains("malformed") || why.contains("not a database") => {
            anyhow!("it is damaged ({why}). {WHAT_NOW}")
        }
        _ => error,
    })
}

async fn open(path: &Path) -> Result<AnyConnection> {
    let file = Url::from_file_path(path).map_err(|()| anyhow!("the path is not absolute"))?;
    let mut connection = AnyConnection::connect(&format!("sqlite://{}", file.path())).await?;
    sqlx::raw_sql(SET_UP).execute(&mut connection).await?;
    migrations::run(&mut connection, str::to_owned).await?;
    Ok(connection)
}

impl Db {
    /// Empties the write-ahead log, which still holds the text of deleted rows.
    pub async fn wipe_deleted(&mut self) -> Result<()> {
        if self.engine == Engine::Sqlite { self.run("PRAGMA wal_checkpoint(TRUNCATE)").await } else { Ok(()) }
    }

    /// A number that changes whenever another process has written.
    pub async fn outside_writes(&mut self) -> Result<i64> {
        Ok(sqlx::query_scalar("PRAGMA data_version").fetch_one(&mut self.connection).await?)
    }
}
