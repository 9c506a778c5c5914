//! Opens the file, and says what to do about one that cannot be opened.

use std::{path::Path, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use rustix::fs::statvfs;
use sqlx::{
    ConnectOptions, Connection, SqliteConnection,
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous},
};
use tempfile::NamedTempFile;
use url::Url;

use crate::db::{
    failure::{is_damaged_file, is_disk_full},
    migrations,
};

/// How long another process may keep the file locked.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

/// For a connection to a file that is already there. Opening it changes nothing.
pub(crate) fn options(path: &Path) -> Result<SqliteConnectOptions> {
    // sqlx takes only names in UTF-8, and a URL can spell any name that way.
    let url = Url::from_file_path(std::path::absolute(path)?).ok().context("its path cannot be used")?;
    Ok(SqliteConnectOptions::new()
        .filename(url.as_str())
        .busy_timeout(BUSY_TIMEOUT)
        .pragma("temp_store", "MEMORY")
        .disable_statement_logging())
}

/// Makes the file if there is none, and brings its schema up to date.
pub(crate) async fn connect(path: &Path) -> Result<SqliteConnection> {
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

async fn open_or_create(path: &Path) -> Result<SqliteConnection> {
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
    open(path).await.map_err(|error| {
        if is_damaged_file(&error) { anyhow!("it is damaged ({}). {WHAT_NOW}", error.root_cause()) } else { error }
    })
}

async fn open(path: &Path) -> Result<SqliteConnection> {
    let durable = options(path)?.journal_mode(SqliteJournalMode::Wal).synchronous(SqliteSynchronous::Full);
    let mut connection = durable.foreign_keys(true).pragma("secure_delete", "ON").connect().await?;
    if let Err(error) = migrations::run(&mut connection, str::to_owned).await {
        _ = connection.close().await;
        return Err(error);
    }
    Ok(connection)
}

/// Reads the whole file, and fails if it is damaged.
pub(crate) async fn check(connection: &mut SqliteConnection) -> Result<()> {
    let verdict: String = sqlx::query_scalar("PRAGMA quick_check(1)").fetch_one(connection).await?;
    ensure!(verdict == "ok", "it is damaged: {}", verdict.lines().last().unwrap_or_default());
    Ok(())
}
