//! Reading a chat's record in order: `sessions_history`, digests and `/catchup`.

mod access;
mod catch_up;
mod digests;
mod history;

use std::sync::Arc;

use pinchbot_fakes::model::{Seen, Step};
use serde_json::{Value, json};

use crate::{
    harness::{
        Bot, Builder, OWNER,
        Platform::{self, Discord, Telegram},
        Seat, eventually, fresh_person,
    },
    support::*,
};

/// These words are in the system prompt of every request for a summary of messages.
const MISSED_THEM: &str = "who missed them";
const HOUR_MS: i64 = 3_600_000;

fn open() -> Builder {
    Bot::builder().on(Platform::ALL).open()
}

pub fn history(arguments: Value) -> Step {
    Step::call("sessions_history", arguments)
}

pub fn key_of(seat: Seat) -> String {
    format!("main:{:?}-{}", seat.platform, seat.chat).to_lowercase()
}

/// Says something that does not wake the bot. Returns its handle once it is in the record.
pub async fn overhear(bot: &Bot, seat: Seat, text: &str) -> String {
    bot.say(seat, text);
    handle_of(bot, text).await
}

pub async fn handle_of(bot: &Bot, text: &str) -> String {
    let sql = format!("SELECT coalesce(max(id), 0) FROM record WHERE text LIKE '%{text}%'");
    eventually("the message to be recorded", async || bot.count_rows(&sql).await > 0).await;
    format!("@{}", bot.count_rows(&sql).await)
}

/// Moves the messages that hold this text into the past.
async fn age(bot: &Bot, text: &str, hours: i64) {
    bot.run_sql(&format!("UPDATE record SET said_at = said_at - {} WHERE text LIKE '%{text}%'", hours * HOUR_MS)).await;
}

/// Puts `line 1.` to `line COUNT.` into a room's record, a second apart and an hour ago, each padded to this length.
async fn fill(bot: &Bot, seat: Seat, count: usize, length: usize) {
    let start = (chrono::Utc::now().timestamp() - 3600 - count as i64) * 1000;
    let sql = format!(
        "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})
         INSERT INTO record (chat, account, author, author_name, is_ours, said_at, source, text)
         SELECT '{}', '', '5', 'Talker', 0, {start} + n * 1000, 2, 'line ' || n || '. {}' FROM numbers",
        key_of(seat),
        "x".repeat(length)
    );
    bot.run_sql(&sql).await;
}

/// The numbers of the lines from [`fill`] that a text holds.
fn lines_in(text: &str) -> Vec<usize> {
    text.split("\"line ").skip(1).filter_map(|rest| rest.split_once('.')?.0.parse().ok()).collect()
}

fn summary_requests(bot: &Bot) -> Vec<Arc<Seen>> {
    bot.model.requests().into_iter().filter(|request| request.system().contains(MISSED_THEM)).collect()
}

/// The lines from [`fill`] that the model was asked to summarise, in order.
fn lines_summarised(bot: &Bot) -> Vec<usize> {
    summary_requests(bot).iter().rev().flat_map(|request| lines_in(request.newest_user_text())).collect()
}
