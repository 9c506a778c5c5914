use chrono::TimeDelta;
use sqlx::{Connection, SqliteConnection};

use super::*;
use crate::store::{Location, Store, postgres};

/// How each migration's checksum begins, on SQLite and on PostgreSQL. A released line never changes.
const PINNED: &[[&str; 2]] = &[["82794a2ddaafa7c6", "8d12d5170673e321"]];

#[test]
fn no_migration_differs_from_what_databases_have_run() {
    let start =
        |migration: Migration| format!("{:016x}", u64::from_be_bytes(*migration.checksum.first_chunk().unwrap()));
    let both = all(str::to_owned).into_iter().zip(all(postgres::in_dialect));
    assert_eq!(both.map(|(sqlite, postgres)| [sqlite, postgres].map(start)).collect::<Vec<_>>(), PINNED);
}

#[tokio::test]
async fn a_database_of_each_earlier_schema_opens_with_its_rows() {
    for count in 1..=MIGRATIONS.len() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("old.db");
        let mut old = SqliteConnection::connect(&format!("sqlite://{}?mode=rwc", path.display())).await.unwrap();
        let earlier = all(str::to_owned).into_iter().take(count).collect();
        Migrator::with_migrations(earlier).run_direct(None, &mut old, false).await.unwrap();
        let row = sqlx::query("INSERT INTO notices (topic, quiet_until) VALUES ('told', $1)");
        row.bind(i64::MAX).execute(&mut old).await.unwrap();
        old.close().await.unwrap();

        let store = Store::open(Location::File(path)).await.unwrap();
        assert!(
            !store.begin().await.unwrap().is_news("told", TimeDelta::hours(1)).await.unwrap(),
            "from schema {count}"
        );
    }
}
