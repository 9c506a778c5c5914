//! `/forget me` in a room whose record is full and indexed, while the owner goes on talking in their own chat.

use std::time::{Duration, Instant};

use sqlx::SqliteConnection;
use tokio::time::sleep;

use crate::{
    harness::{Bot, Platform::Telegram, Seat, cue},
    measure::milliseconds,
    record, scene, seed,
};

/// One message in so many is the leaver's.
const SHARE: usize = 20;
const ERASED: &str = "I have erased";

pub async fn one_member(messages: usize) -> String {
    let mut bot = scene::bot().open().on_sqlite().start().await;
    let leaver = bot.group(Telegram);
    bot.turn(leaver, "hello").await;
    let fill = async |db: &mut SqliteConnection| {
        record::fill(db, leaver.chat, 1, messages - 2).await;
        let sql = "UPDATE record SET author = $1 WHERE id % $2 = 0 AND is_ours = 0";
        sqlx::query(sql).bind(leaver.sender.to_string()).bind(SHARE as i64).execute(db).await.unwrap();
    };
    seed::fill(&mut bot, fill).await;
    record::wait_until_indexed(&bot, 1, messages).await;
    // The clean-up looks at every record once after a start.
    sleep(Duration::from_secs(6)).await;

    let start = Instant::now();
    bot.say(leaver, "/forget me");
    let mut turns = Vec::new();
    for owner in scene::owner_seats(&bot, Telegram) {
        turns.push(timed_turn(&bot, owner).await);
        if bot.count(leaver, ERASED) > 0 {
            break;
        }
        // So that no chat is sent more than Telegram's pace allows.
        sleep(Duration::from_millis(50)).await;
    }
    let time = bot.telegram.wait_for_text(leaver.chat, ERASED).await.at - start;

    let left = bot.count_rows(&format!("SELECT count(*) FROM record WHERE chat LIKE '%{}'", leaver.chat)).await;
    assert_eq!(left as usize, messages - messages / SHARE - 2);
    let slowest = milliseconds(turns.iter().max().copied().unwrap());
    format!("{}<br>The slowest of {} turns meanwhile: {slowest}", milliseconds(time), turns.len())
}

async fn timed_turn(bot: &Bot, seat: Seat) -> Duration {
    let answer = cue();
    let start = Instant::now();
    bot.ask(seat, [answer.as_str()]);
    bot.telegram.wait_for_text(seat.chat, &answer).await.at - start
}
