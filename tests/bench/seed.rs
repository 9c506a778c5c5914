//! Databases that would take the bot most of an hour to fill at a platform's pace.
//!
//! The bot writes a few rows to SQLite, and SQL copies them. Where the rows run on PostgreSQL, `pinchbot db move` then
//! carries it all there.

use std::fs::File;

use sqlx::{Connection, SqliteConnection, sqlite::SqliteConnectOptions};

use crate::harness::Bot;

/// The bot must be running on SQLite. It is stopped for `copy`, and started again.
pub async fn fill(bot: &mut Bot, copy: impl AsyncFnOnce(&mut SqliteConnection)) {
    assert!(bot.stop().await.success());
    let file = bot.path("pinchbot.db");
    let options = SqliteConnectOptions::new().filename(&file);
    let options = options.pragma("journal_mode", "OFF").pragma("cache_size", "-500000");
    let mut db = SqliteConnection::connect_with(&options).await.unwrap();
    copy(&mut db).await;
    db.close().await.unwrap();

    // Writes left for later would slow the syncs that are timed.
    File::open(file).unwrap().sync_all().unwrap();
    if bot.move_to_given_server().await {
        let mut db = bot.database().await;
        // In an install that grew slowly, autovacuum has done this.
        sqlx::raw_sql("VACUUM ANALYZE").execute(&mut db).await.unwrap();
        sqlx::raw_sql("CHECKPOINT").execute(&mut db).await.unwrap();
    }
    bot.start().await;
}
