//! An install with a long past: a group for every hundred messages, each allowed by the owner and with a few turns.
//!
//! The bot itself writes one group's rows, and SQL copies them to the others. At the platform's pace it would take
//! most of an hour.

use std::{fs::File, path::Path, time::Instant};

use sqlx::{AssertSqlSafe, Connection, SqliteConnection, sqlite::SqliteConnectOptions};

use crate::{
    harness::{Bot, OWNER, Platform::Telegram, Seat},
    measure, scene,
};

const MESSAGES_IN_A_CHAT: usize = 100;
/// With the answer to `/allow`, they stay within a group's burst.
const TURNS_IN_A_CHAT: usize = 5;
/// Those that grow with a chat.
const TABLES: [&str; 7] = ["inbox", "history", "sessions", "outbox", "grants", "usage", "prompts"];

pub async fn turn(messages: usize) -> String {
    scene::turns(&install(messages).await, Telegram).await
}

pub async fn pairing_list(messages: usize) -> String {
    command(&install(messages).await, &["pairing", "list"]).await
}

pub async fn prompt(messages: usize) -> String {
    command(&install(messages).await, &["prompt"]).await
}

async fn command(bot: &Bot, arguments: &[&str]) -> String {
    let mut times = Vec::new();
    for _ in 0..measure::SAMPLES {
        let start = Instant::now();
        bot.cli(arguments).await.success();
        times.push(start.elapsed());
    }
    measure::percentiles(times)
}

pub async fn install(messages: usize) -> Bot {
    let mut bot = scene::bot().on_sqlite().start().await;
    let (group, copies) = (bot.group(Telegram), (messages / MESSAGES_IN_A_CHAT - 1) as i64);
    bot.say(group.by(OWNER), "/allow");
    for _ in 1 + TURNS_IN_A_CHAT..MESSAGES_IN_A_CHAT {
        bot.say(group, &scene::prose(80));
    }
    for _ in 0..TURNS_IN_A_CHAT {
        bot.turn(group, "hello").await;
    }
    assert!(bot.stop().await.success());

    assert_eq!(copy_chat(&bot.path("pinchbot.db"), group.chat, copies).await.unwrap(), messages as i64);
    bot.start().await;
    let in_last_copy = bot.turn(Seat { chat: group.chat - copies, ..group }, "still there?").await;
    assert_eq!(in_last_copy.assistant_texts().len(), TURNS_IN_A_CHAT, "the bot does not know the copies");
    bot
}

/// The copies have the ids below the chat's own. Returns how many messages the inbox then has.
async fn copy_chat(database: &Path, chat: i64, copies: i64) -> sqlx::Result<i64> {
    let options = SqliteConnectOptions::new().filename(database);
    let options = options.pragma("journal_mode", "OFF").pragma("cache_size", "-500000");
    let mut db = SqliteConnection::connect_with(&options).await?;
    for table in TABLES {
        let columns = sqlx::query_scalar("SELECT name FROM pragma_table_info($1) WHERE name <> 'id'").bind(table);
        let columns: Vec<String> = columns.fetch_all(&mut db).await?;
        let renamed: Vec<_> = columns.iter().map(|column| format!("replace({column}, $1, $1 - n)")).collect();
        let (columns, renamed) = (columns.join(", "), renamed.join(", "));
        // The join's order interleaves the chats, as time would.
        let sql = format!(
            "WITH RECURSIVE copy (n) AS MATERIALIZED (SELECT 1 UNION ALL SELECT n + 1 FROM copy WHERE n < $2),
                 original AS MATERIALIZED (SELECT * FROM {table} WHERE instr(concat({columns}), $1))
             INSERT INTO {table} ({columns}) SELECT {renamed} FROM original CROSS JOIN copy"
        );
        sqlx::query(AssertSqlSafe(sql)).bind(chat).bind(copies).execute(&mut db).await?;
    }
    let messages = sqlx::query_scalar("SELECT count(*) FROM inbox").fetch_one(&mut db).await?;
    db.close().await?;
    // Writes left for later would slow the syncs that are timed.
    File::open(database)?.sync_all()?;
    Ok(messages)
}
