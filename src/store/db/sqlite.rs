//! All that is particular to SQLite: opening, taking the write lock, and noticing other processes.

use std::{path::Path, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use rusqlite::{Connection, OpenFlags, config::DbConfig};
use rustix::fs::statvfs;
use sqlx::{ConnectOptions, sqlite::SqliteConnectOptions};
use tempfile::NamedTempFile;
use tokio::time::{Instant, sleep};

use super::{
    Db,
    failure::is_disk_full,
    link::{BETWEEN_TRIES, BUSY_TIMEOUT, Link},
    migrations,
};

/// Takes the write lock at once. A transaction that asks for it later fails instead of waiting.
pub(crate) const BEGIN: &str = "BEGIN IMMEDIATE";

const STATEMENTS_KEPT: usize = 100;
/// How a checkpoint says that it could not finish.
const BUSY: i64 = 1;

const SET_UP: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;
    PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY;
    CREATE TEMP TABLE paces (who TEXT NOT NULL, turn BIGINT NOT NULL, at BIGINT NOT NULL);
    CREATE INDEX paces_by_who ON paces (who, at)";

pub(crate) async fn connect(path: &Path) -> Result<Connection> {
    let explain = |error| {
        let has_no_room =
            statvfs(path.parent().unwrap_or(path)).is_ok_and(|disk| disk.f_blocks > 0 && disk.f_bavail == 0);
        if has_no_room || is_disk_full(&error) {
            return error.context("its disk is full. Free some space there, and start again");
        }
        error
    };
    open_or_create(path).await.map_err(explain).with_context(|| format!("cannot open {}", path.display()))
}

async fn open_or_create(path: &Path) -> Result<Connection> {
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
        close(open(new.path()).await?)?;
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

async fn open(path: &Path) -> Result<Connection> {
    let connection =
        Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.execute_batch(SET_UP)?;
    // Only from its first read on does a connection keep the log from being deleted.
    connection.execute_batch("PRAGMA schema_version")?;
    // sqlx's migrator needs a connection and a thread of its own.
    if !migrations::are_done(&connection) {
        let mut own = SqliteConnectOptions::new().filename(path).disable_statement_logging().connect().await?;
        let migrated = migrations::run(&mut own, str::to_owned).await;
        sqlx::Connection::close(own).await?;
        migrated?;
    }
    // From here on the link waits for a lock, without holding up the thread.
    connection.busy_timeout(Duration::ZERO)?;
    // Or SQLite would plan many a statement afresh for each new value.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    connection.set_prepared_statement_cache_capacity(STATEMENTS_KEPT);
    Ok(connection)
}

pub(crate) fn check(connection: &Connection) -> Result<()> {
    let verdict: String = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    ensure!(verdict == "ok", "it is damaged: {}", verdict.lines().last().unwrap_or_default());
    Ok(())
}

/// This folds the write-ahead log into the file.
pub(crate) fn close(connection: Connection) -> Result<()> {
    Ok(connection.close().map_err(|(_, error)| error)?)
}

impl Db {
    /// Empties the write-ahead log, which still holds the text of deleted rows, into the database's own file.
    /// `false` if another process kept it from that.
    pub async fn empty_log(&self) -> Result<bool> {
        let began = Instant::now();
        while matches!(self.link, Link::Sqlite(_))
            && self.link.value("PRAGMA wal_checkpoint(TRUNCATE)", &[]).await? == Some(BUSY)
        {
            if began.elapsed() > BUSY_TIMEOUT {
                return Ok(false);
            }
            sleep(BETWEEN_TRIES).await;
        }
        Ok(true)
    }

    /// A number that changes whenever another process has written.
    pub async fn outside_writes(&self) -> Result<i64> {
        Ok(self.link.value("PRAGMA data_version", &[]).await?.unwrap_or_default())
    }
}
