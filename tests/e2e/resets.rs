//! Starting afresh: on request, each day, or after a silence.

use chrono::{Timelike, Utc};
use chrono_tz::Tz;
use serde_json::json;
use sqlx::Connection;

use crate::{
    harness::{
        Bot,
        Platform::{self, Discord, Telegram},
        Seat,
        workspace::GREETING,
    },
    support::*,
};

/// Restarts the bot with every conversation that much older.
async fn let_minutes_pass(bot: &mut Bot, minutes: i64) {
    assert!(bot.stop().await.success());
    let mut db = bot.database().await;
    sqlx::query("UPDATE sessions SET active_at = active_at - $1")
        .bind(minutes * 60_000)
        .execute(&mut db)
        .await
        .unwrap();
    db.close().await.unwrap();
    bot.start().await;
}

async fn starts_afresh(bot: &Bot, seat: Seat) -> bool {
    bot.turn(seat, "hello").await.assistant_texts().is_empty()
}

/// The owner has had one turn, and today's note has one line. Returns that note's path too.
async fn after_a_turn() -> (Bot, String) {
    let (zone, note) = far_zone();
    let bot = Bot::builder().defaults(json!({"userTimezone": zone})).file(&note, "paid the plumber").build().await;
    bot.model.script("booked the vet", ["Good for the cat."]);
    bot.chat("booked the vet").await;
    (bot, format!("workspace/{note}"))
}

#[tokio::test]
async fn a_reset_greets_with_no_model_call() {
    let (bot, _) = after_a_turn().await;
    assert_eq!(bot.chat("/reset\n/new").await.matches(GREETING).count(), 2);
    assert_eq!(bot.model.requests().len(), 1);
}

#[tokio::test]
async fn a_reset_appends_the_talk_to_the_note_of_the_owners_day() {
    let (bot, note) = after_a_turn().await;
    bot.chat("/reset\n/new").await;
    let saved = bot.read(&note);
    assert_in_order(&saved, &["paid the plumber\n", "booked the vet", "Good for the cat."]);
    assert_eq!(saved.matches("## ").count(), 1, "{saved}");
}

#[tokio::test]
async fn with_session_memory_switched_off_a_reset_saves_nothing() {
    let (mut bot, note) = after_a_turn().await;
    let saved = bot.read(&note);
    bot.configure(json!({"hooks": {"internal": {"entries": {"session-memory": {"enabled": false}}}}}));
    bot.chat("sold the boat\n/new").await;
    assert_eq!(bot.read(&note), saved);
}

#[tokio::test]
async fn a_rooms_talk_never_enters_the_owners_notes() {
    let bot = Bot::builder().open().start().await;
    let guest = bot.guest(Telegram);
    bot.turn(guest, "the gift is a kite").await;
    assert_has(&bot.answer_to(guest, "/new").await, &[GREETING]);
    assert!(bot.files_holding("a kite").iter().all(|path| !path.starts_with(bot.path("workspace"))));
}

#[tokio::test]
async fn new_takes_a_first_message() {
    let bot = Bot::builder().build().await;
    bot.chat("my bicycle is green").await;
    let request = bot.chat_turn("/new what colour?").await;
    assert!(request.contains("what colour?") && !request.contains("bicycle"), "{}", request.raw);
}

#[tokio::test]
async fn new_takes_a_model() {
    let bot = Bot::builder().defaults(json!({"models": {"fake/large": {"alias": "big"}}})).build().await;
    bot.chat("my bicycle is green").await;
    assert_has(&bot.chat("/new big").await, &["afresh", "fake/large"]);
    let request = bot.chat_turn("hello").await;
    assert_eq!((request.model(), request.user_texts().len()), ("large", 1));
}

#[tokio::test]
async fn by_default_a_conversation_never_ends() {
    let mut bot = Bot::builder().defaults(json!({"userTimezone": "Asia/Tokyo"})).start().await;
    let owner = bot.owner(Telegram);
    bot.turn(owner, "my bicycle is green").await;
    let_minutes_pass(&mut bot, 100 * 24 * 60).await;
    assert!(!starts_afresh(&bot, owner).await);
}

#[tokio::test]
async fn a_daily_reset_ends_a_conversation_at_the_owners_hour() {
    let mut bot = Bot::builder().defaults(json!({"userTimezone": "Asia/Tokyo"})).start().await;
    let owner = bot.owner(Telegram);
    bot.turn(owner, "my bicycle is green").await;
    let half_a_day_ago = (Utc::now().with_timezone(&Tz::Asia__Tokyo).hour() + 12) % 24;
    bot.configure(json!({"session": {"reset": {"mode": "daily", "atHour": half_a_day_ago}}}));
    for (hours, expected) in [(11, false), (14, true)] {
        let_minutes_pass(&mut bot, hours * 60).await;
        assert_eq!(starts_afresh(&bot, owner).await, expected, "after {hours} hours");
    }
    assert!(bot.files_holding("bicycle").iter().any(|path| path.starts_with(bot.path("workspace/memory"))));
}

#[tokio::test]
async fn a_silence_ends_a_conversation_by_the_rule_of_its_platform_else_its_type_else_the_general_one() {
    let idle = |minutes| json!({"mode": "idle", "idleMinutes": minutes});
    let session =
        json!({"reset": idle(60), "resetByType": {"group": idle(120)}, "resetByChannel": {"discord": idle(180)}});
    let mut bot = Bot::builder().on(Platform::ALL).open().config(json!({"session": session})).start().await;
    let seats = [bot.owner(Telegram), bot.group(Telegram), bot.group(Discord)];
    for seat in seats {
        bot.turn(seat, "hello").await;
    }
    for (minutes, ended) in [(30, 0), (90, 1), (150, 2), (210, 3)] {
        let_minutes_pass(&mut bot, minutes).await;
        for (index, seat) in seats.into_iter().enumerate() {
            assert_eq!(starts_afresh(&bot, seat).await, index < ended, "{seat:?} after {minutes} minutes");
        }
    }
}
