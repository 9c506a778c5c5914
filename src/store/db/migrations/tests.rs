use chrono::TimeDelta;
use pinchbot_base::scope::SessionKey;
use pinchbot_common::UserId;
use sqlx::{Connection, SqliteConnection};
use tempfile::TempDir;

use super::*;
use crate::{
    db::{Location, Store, postgres},
    types::{Breakdown, MessageKind, Permit, Spent},
};

/// How each migration's checksum begins, on SQLite and on PostgreSQL. A released line never changes.
const PINNED: &[[&str; 2]] = &[
    ["82794a2ddaafa7c6", "8d12d5170673e321"],
    ["41e985b5b4cfbc27", "41e985b5b4cfbc27"],
    ["7ac54fb6853eb93f", "d07a9b1ad17403a5"],
    ["90c90c8c14f0b799", "c1930d673c28c008"],
    ["85462e89769398f6", "50a16a945a10d731"],
    ["790a619022c91b16", "4bfe8807a29f6d38"],
    ["f5d41e712beec788", "013b75f785026d2f"],
    ["e0ca63a79b174530", "85e36921c535bed3"],
    ["b3fcea4b6c9704d2", "64ba9c41809239bb"],
    ["4b9659eb49a0daba", "b79e1f254a356277"],
    ["b8f75cf8f36e8c91", "b54004372f06dd25"],
    ["8c396d95c4b413bf", "55122a97869babf7"],
    ["0961af667cd16bdc", "4301038978cfd821"],
    ["cee4ff6cd53d4ad9", "3d19c7fa3628015e"],
    ["5d05287ad5fcc3d0", "4141c88b8885d711"],
    ["793e10404403c069", "b333350fb837a7a9"],
];

#[test]
fn no_migration_differs_from_what_databases_have_run() {
    let start =
        |migration: Migration| format!("{:016x}", u64::from_be_bytes(*migration.checksum.first_chunk().unwrap()));
    let both = all(str::to_owned).into_iter().zip(all(postgres::in_dialect));
    assert_eq!(both.map(|(sqlite, postgres)| [sqlite, postgres].map(start)).collect::<Vec<_>>(), PINNED);
}

/// As it is opened today, after `rows` went in under the first so many migrations.
async fn written_under(migrations: usize, rows: &'static str) -> (TempDir, Store) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("old.db");
    let mut old = SqliteConnection::connect(&format!("sqlite://{}?mode=rwc", path.display())).await.unwrap();
    let earlier = all(str::to_owned).into_iter().take(migrations).collect();
    Migrator::with_migrations(earlier).run_direct(None, &mut old, false).await.unwrap();
    sqlx::raw_sql(rows).execute(&mut old).await.unwrap();
    old.close().await.unwrap();
    (folder, Store::open(Location::File(path)).await.unwrap())
}

#[tokio::test]
async fn a_database_of_each_earlier_schema_opens_with_its_rows() {
    for count in 1..=MIGRATIONS.len() {
        let rows = "INSERT INTO notices VALUES ('told', (unixepoch() + 3600) * 1000)";
        let (_folder, store) = written_under(count, rows).await;
        let is_news = store.begin().await.unwrap().is_news("told", TimeDelta::hours(1)).await.unwrap();
        assert!(!is_news, "from schema {count}");
    }
}

#[tokio::test]
async fn usage_from_before_there_were_totals_is_counted_once() {
    let rows = "INSERT INTO usage VALUES ('2026-01-01', 'a', 'm', 'chat', 1, 10, 2, 3, 0.5),
        ('2026-01-01', 'b', 'm', 'chat', 2, 20, 0, 4, 0.25), ('2026-01-02', 'b', 'm', 'job', 4, 40, 0, 0, 0)";
    let (_folder, store) = written_under(1, rows).await;
    let db = store.read();
    let since = "2026-01-01".parse().unwrap();
    assert_eq!(db.spent(since, None).await.unwrap(), Spent { calls: 7, input: 70, cached: 2, output: 7, cost: 0.75 });
    let chats = db.spent_by(Breakdown::Chat, since, None).await.unwrap();
    assert_eq!(
        chats.iter().map(|(chat, spent)| (chat.as_str(), spent.calls)).collect::<Vec<_>>(),
        [("b", 6), ("a", 1)]
    );
}

#[tokio::test]
async fn messages_from_before_there_were_kinds_get_theirs() {
    let rows = "INSERT INTO inbox (account, chat, message, bot, session, fate, received_at)
        VALUES ('a', '1', '7', 'b', 's', 'waiting', 0), ('a', '1', 'errand-7', 'b', 's', 'waiting', 0)";
    let (_folder, store) = written_under(4, rows).await;
    let kinds: Vec<i64> = store.read().link.column("SELECT kind FROM inbox ORDER BY id", &[]).await.unwrap();
    assert_eq!(kinds, [MessageKind::Received as i64, MessageKind::Internal as i64]);
}

#[tokio::test]
async fn sessions_from_before_there_were_kinds_get_theirs() {
    let rows = "INSERT INTO sessions (session) VALUES ('a:main'), ('b:telegram-1'), ('c:main:~job-1')";
    let (_folder, store) = written_under(4, rows).await;
    let sql = "SELECT kind FROM sessions ORDER BY session";
    let kinds: Vec<String> = store.read().link.column(sql, &[]).await.unwrap();
    assert_eq!(kinds, ["main", "room", "background"]);
}

#[tokio::test]
async fn permits_that_were_kept_as_notices_still_hold() {
    let rows = "INSERT INTO notices VALUES ('elevated a:main', (unixepoch() + 3600) * 1000),
        ('forget a:telegram-1 7', (unixepoch() + 3600) * 1000)";
    let (_folder, store) = written_under(4, rows).await;
    let mut tx = store.begin().await.unwrap();
    assert!(tx.take_permit(Permit::Elevation(&SessionKey("a:main".into()))).await.unwrap());
    assert!(tx.take_permit(Permit::Forgetting(&SessionKey("a:telegram-1".into()), &UserId::new(7))).await.unwrap());
}
