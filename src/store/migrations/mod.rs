//! The schema, written once in SQLite's words. A released migration is never edited: its checksum is in users' databases.

use anyhow::{Result, bail};
use sqlx::{
    AnyConnection, AssertSqlSafe, SqlSafeStr,
    migrate::{MigrateError, Migration, MigrationType, Migrator},
};

pub(super) const MIGRATIONS: &[(&str, &str)] = &[("start", include_str!("0001_start.sql"))];

pub(super) async fn run(connection: &mut AnyConnection, in_dialect: fn(&str) -> String) -> Result<()> {
    let migrations = MIGRATIONS.iter().zip(1..).map(|(&(name, sql), version)| {
        Migration::new(
            version,
            name.into(),
            MigrationType::Simple,
            AssertSqlSafe(in_dialect(sql)).into_sql_str(),
            false,
        )
    });
    match Migrator::with_migrations(migrations.collect()).run_direct(None, connection, false).await {
        Ok(()) => Ok(()),
        Err(MigrateError::VersionMissing(_)) => bail!("a newer Pinchbot has used it; upgrade this one"),
        Err(error) => Err(error.into()),
    }
}
