//! All that is particular to SQLite: opening, migrations, taking the write lock, and noticing other processes.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use sqlx::{
    AnyConnection, Connection, SqlStr,
    migrate::{MigrateError, Migration, MigrationType, Migrator},
};
use url::Url;

use super::Db;
use crate::home::open_private;

/// Takes the write lock at once. A transaction that asks for it later fails instead of waiting.
pub(super) const BEGIN: &str = "BEGIN IMMEDIATE";

const SET_UP: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON";

/// A released migration is never edited: its checksum is in users' databases.
const MIGRATIONS: &[(&str, &str)] = &[("start", include_str!("migrations/sqlite/0001_start.sql"))];

pub(super) async fn connect(path: &Path) -> Result<AnyConnection> {
    sqlx::any::install_default_drivers();
    if !path.exists() {
        open_private(path)?;
    }
    let file = Url::from_file_path(path).map_err(|()| anyhow!("the path is not absolute"))?;
    let mut connection = AnyConnection::connect(&format!("sqlite://{}", file.path())).await?;
    sqlx::raw_sql(SET_UP).execute(&mut connection).await?;

    let migrations = MIGRATIONS.iter().zip(1..).map(|(&(name, sql), version)| {
        Migration::new(version, name.into(), MigrationType::Simple, SqlStr::from_static(sql), false)
    });
    match Migrator::with_migrations(migrations.collect()).run_direct(None, &mut connection, false).await {
        Ok(()) => Ok(connection),
        Err(MigrateError::VersionMissing(_)) => bail!("a newer Pinchbot has used it; upgrade this one"),
        Err(error) => Err(error.into()),
    }
}

impl Db {
    /// Empties the write-ahead log, which still holds the text of deleted rows.
    pub async fn wipe_deleted(&mut self) -> Result<()> {
        self.run("PRAGMA wal_checkpoint(TRUNCATE)").await
    }

    /// A number that changes whenever another process has written.
    pub async fn outside_writes(&mut self) -> Result<i64> {
        Ok(sqlx::query_scalar("PRAGMA data_version").fetch_one(&mut self.connection).await?)
    }
}
