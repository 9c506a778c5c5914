//! The schema, written once in SQLite's words. A released migration is never edited: its checksum is in users'
//! databases.
//!
//! To change the schema, add a file to `MIGRATIONS` and its checksums to `PINNED` in the tests.

#[cfg(test)]
mod tests;

use anyhow::{Result, bail};
use sqlx::{
    AssertSqlSafe, SqlSafeStr,
    migrate::{Migrate, MigrateError, Migration, MigrationType, Migrator},
};

pub(crate) const MIGRATIONS: &[(&str, &str)] = &[
    ("start", include_str!("0001_start.sql")),
    ("usage totals", include_str!("0002_usage_totals.sql")),
    ("outside text", include_str!("0003_outside_text.sql")),
    ("tries and reminders", include_str!("0004_tries_and_reminders.sql")),
    ("kinds", include_str!("0005_kinds.sql")),
    ("record", include_str!("0006_record.sql")),
    ("catch-ups", include_str!("0007_catch_ups.sql")),
    ("backfill", include_str!("0008_backfill.sql")),
    ("record index", include_str!("0009_record_index.sql")),
    ("context", include_str!("0010_context.sql")),
    ("open questions", include_str!("0011_open_questions.sql")),
    ("polls", include_str!("0012_polls.sql")),
    ("people", include_str!("0013_people.sql")),
    ("admins", include_str!("0014_admins.sql")),
    ("watches", include_str!("0015_watches.sql")),
    ("model outages", include_str!("0016_model_outages.sql")),
];

fn all(in_dialect: fn(&str) -> String) -> Vec<Migration> {
    let migration = |(&(name, sql), version): (&(&'static str, &str), i64)| {
        Migration::new(
            version,
            name.into(),
            MigrationType::Simple,
            AssertSqlSafe(in_dialect(sql)).into_sql_str(),
            false,
        )
    };
    MIGRATIONS.iter().zip(1..).map(migration).collect()
}

pub(crate) async fn run(connection: &mut impl Migrate, in_dialect: fn(&str) -> String) -> Result<()> {
    match Migrator::with_migrations(all(in_dialect)).run_direct(None, connection, false).await {
        Ok(()) => Ok(()),
        Err(MigrateError::VersionMissing(_)) => bail!("a newer Pinchbot has used it; upgrade this one"),
        Err(error) => Err(error.into()),
    }
}
