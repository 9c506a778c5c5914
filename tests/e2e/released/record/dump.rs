//! Turns a database and a home folder into files that can be read and compared.

use std::{fs, path::Path, process::Command};

use chrono::{SecondsFormat, Utc};
use sqlx::{AssertSqlSafe, ConnectOptions, SqliteConnection, sqlite::SqliteConnectOptions};

use crate::{
    harness::{Bot, Database},
    released::{
        release::{HOME, RECORDED_AT, SITE, files_under},
        scene::{Scene, TALKERS},
    },
};

pub async fn open(bot: &Bot) -> SqliteConnection {
    SqliteConnectOptions::new().filename(bot.path("pinchbot.db")).connect().await.unwrap()
}

pub async fn texts(database: &mut SqliteConnection, sql: &str) -> Vec<String> {
    sqlx::query_scalar(AssertSqlSafe(sql)).fetch_all(database).await.unwrap()
}

/// Without the addresses of this run.
pub fn portable(scene: &Scene, text: &str) -> String {
    text.replace(scene.bot.path("").to_str().unwrap(), &format!("{HOME}/")).replace(&scene.site, SITE)
}

/// The tables, and the record of the migrations that made them.
pub async fn sqlite_schema(bot: &Bot) -> String {
    let mut database = open(bot).await;
    let sql = "SELECT sql || ';\n' FROM sqlite_master WHERE sql IS NOT NULL AND name NOT LIKE 'sqlite%' ORDER BY rowid";
    texts(&mut database, sql).await.concat() + &insert(&mut database, "_sqlx_migrations", "TRUE").await
}

pub async fn postgres_schema() -> String {
    let bot = Bot::builder().on_database(Database::postgres().await.unwrap()).build().await;
    bot.cli(&["cron"]).await.success();
    let arguments = ["--inserts", "--no-owner", "--no-privileges", "--no-comments", bot.database_url().unwrap()];
    let dump = Command::new("pg_dump").args(arguments).output().unwrap();
    assert!(dump.status.success(), "{dump:?}");
    // What is left is plain SQL for any version of the server.
    let is_noise =
        |line: &str| line.is_empty() || ["--", "\\", "SET ", "SELECT "].iter().any(|it| line.starts_with(it));
    String::from_utf8(dump.stdout).unwrap().split_inclusive('\n').filter(|line| !is_noise(line.trim_end())).collect()
}

/// In SQL that both databases accept. Only an upgrade fills `backfills`, and the bot makes the record's index again.
pub async fn rows(bot: &Bot) -> String {
    let mut database = open(bot).await;
    let sql = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'
               AND name NOT IN ('_sqlx_migrations', 'samples', 'backfills', 'record_segments', 'record_terms') ORDER BY rowid";
    let mut rows = format!("{RECORDED_AT}{}\n", Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true));
    for table in texts(&mut database, sql).await {
        // Prompts are large and all of one shape, so one chat's stand for the rest.
        let one_chat = format!("chat = 'main:telegram-{}'", TALKERS[0].1.chat);
        rows += &insert(&mut database, &table, if table == "prompts" { &one_chat } else { "TRUE" }).await;
    }
    rows
}

async fn insert(database: &mut SqliteConnection, table: &str, condition: &str) -> String {
    let columns = texts(database, &format!("SELECT name FROM pragma_table_info('{table}')")).await;
    let values: Vec<_> = columns.iter().map(|column| format!("quote({column})")).collect();
    let sql = format!("SELECT '(' || concat_ws(', ', {}) || ')' FROM {table} WHERE {condition}", values.join(", "));
    let rows = texts(database, &sql).await;
    assert!(!rows.is_empty(), "nothing was stored in {table}");
    format!("\nINSERT INTO {table} ({}) VALUES\n{};\n", columns.join(", "), rows.join(",\n"))
}

/// But for the database, and what the bot makes again by itself.
pub fn copy_home(bot: &Bot, to: &Path) {
    for file in files_under(&bot.path("")) {
        let name = file.to_str().unwrap();
        if [".db", ".lock", "/browser/"].iter().any(|it| name.contains(it)) {
            continue;
        }
        let copy = to.join(&file);
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::write(copy, fs::read(bot.path(name)).unwrap()).unwrap();
    }
}
