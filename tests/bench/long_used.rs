//! An install with a long past: a group for every hundred messages, each allowed by the owner and with a few turns.

use serde_json::Value;
use sqlx::{AssertSqlSafe, SqliteConnection};

use crate::{
    harness::{Bot, Builder, OWNER, Platform::Telegram, Seat},
    scene, seed,
};

const MESSAGES_IN_A_CHAT: usize = 100;
/// With the answer to `/allow`, they stay within a group's burst.
const TURNS_IN_A_CHAT: usize = 5;
/// Those that grow with a chat.
const TABLES: [&str; 7] = ["inbox", "history", "sessions", "outbox", "grants", "usage", "prompts"];

pub async fn turn(messages: usize) -> String {
    scene::turns(&install(scene::bot(), messages).await, Telegram).await
}

pub async fn install(builder: Builder, messages: usize) -> Bot {
    let mut bot = builder.on_sqlite().start().await;
    let group = bot.group(Telegram);
    let copies = (messages / MESSAGES_IN_A_CHAT - 1) as i64;
    bot.say(group.by(OWNER), "/allow");
    for _ in 1 + TURNS_IN_A_CHAT..MESSAGES_IN_A_CHAT {
        bot.say(group, &scene::prose(80));
    }
    for _ in 0..TURNS_IN_A_CHAT {
        bot.turn(group, "hello").await;
    }

    seed::fill(&mut bot, async |db| copy_chat(db, group.chat, copies).await.unwrap()).await;
    assert_eq!(bot.count_rows("SELECT count(*) FROM inbox").await, messages as i64);
    let in_last_copy = bot.turn(Seat { chat: group.chat - copies, ..group }, "still there?").await;
    assert_eq!(in_last_copy.assistant_texts().len(), TURNS_IN_A_CHAT, "the bot does not know the copies");
    bot
}

/// The chat and the number of the latest turn.
pub async fn latest_turn(bot: &Bot) -> (String, String) {
    let heard: Value = serde_json::from_str(&bot.cli(&["why", "--json"]).await.success()).unwrap();
    (heard[0]["chat"].as_str().unwrap().to_owned(), heard[0]["turn"].to_string())
}

/// The copies have the ids below the chat's own.
async fn copy_chat(db: &mut SqliteConnection, chat: i64, copies: i64) -> sqlx::Result<()> {
    for table in TABLES {
        let columns = sqlx::query_scalar("SELECT name FROM pragma_table_info($1) WHERE name <> 'id'").bind(table);
        let columns: Vec<String> = columns.fetch_all(&mut *db).await?;
        let renamed: Vec<_> = columns.iter().map(|column| format!("replace({column}, $1, $1 - n)")).collect();
        let columns = columns.join(", ");
        let renamed = renamed.join(", ");
        // The join's order interleaves the chats, as time would.
        let sql = format!(
            "WITH RECURSIVE copy (n) AS MATERIALIZED (SELECT 1 UNION ALL SELECT n + 1 FROM copy WHERE n < $2),
                 original AS MATERIALIZED (SELECT * FROM {table} WHERE instr(concat({columns}), $1))
             INSERT INTO {table} ({columns}) SELECT {renamed} FROM original CROSS JOIN copy"
        );
        sqlx::query(AssertSqlSafe(sql)).bind(chat).bind(copies).execute(&mut *db).await?;
    }
    // As if each of a chat's turns had been on another day.
    let sql =
        "INSERT INTO usage SELECT date(day, -value || ' days'), chat, model, cause, calls, input, cached, output, cost
               FROM usage, json_each($1)";
    sqlx::query(sql).bind(format!("{:?}", Vec::from_iter(1..TURNS_IN_A_CHAT))).execute(db).await?;
    Ok(())
}
