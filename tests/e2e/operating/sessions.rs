//! `pinchbot sessions`.

use super::*;
use crate::harness::Seat;

/// The owner has had a turn, and then a group, which has also chatted. Returns the group and its session's key too.
async fn with_two_sessions() -> (Bot, Seat, String) {
    let (zone, _) = far_zone();
    let bot = Bot::builder().open().defaults(json!({"userTimezone": zone})).start().await;
    let owner = bot.owner(Telegram);
    let group = bot.group(Telegram);
    assert_eq!(report(&bot, "sessions").await, json!([]));
    bot.turn_with(owner, "the shed code", [read("SOUL.md")]).await;
    bot.turn(group, "the picnic").await;
    bot.say(group, "lovely weather");
    until(&bot, "why", |entries| entries[0]["text"] == "lovely weather").await;
    let key = format!("main:telegram-{}", group.chat);
    (bot, group, key)
}

#[tokio::test]
async fn sessions_are_listed_latest_first() {
    let (bot, _, key) = with_two_sessions().await;
    assert_in_order(&bot.cli(&["sessions"]).await.success(), &[&key, "main:main"]);
}

#[tokio::test]
async fn a_sessions_messages_are_shown() {
    let (bot, _, key) = with_two_sessions().await;
    assert_in_order(&bot.cli(&["sessions", "show"]).await.success(), &["the shed code", "read {", "Done"]);
    assert_eq!(report(&bot, &format!("sessions show {key} -n 1")).await[0]["role"], "assistant");
}

#[tokio::test]
async fn resetting_an_unknown_session_fails() {
    let bot = Bot::builder().build().await;
    assert_has(&bot.cli(&["sessions", "reset", "main:nowhere"]).await.failure(), &["no session"]);
}

#[tokio::test]
async fn a_session_is_reset_without_a_word_to_the_chat() {
    let (bot, group, key) = with_two_sessions().await;
    report(&bot, &format!("sessions reset {key}")).await;
    assert_lacks(&bot.turn(group, "afresh").await.raw, &["picnic", "lovely weather"]);
    assert_eq!(bot.texts(group).len(), 2);
}

#[tokio::test]
async fn the_owners_session_is_reset_only_once_nothing_waits_and_its_talk_is_saved() {
    let (bot, ..) = with_two_sessions().await;
    let (_, note) = far_zone();
    let owner = bot.owner(Telegram);
    let hold = Hold::new();
    bot.model.wait_for(&bot.ask(owner, [Step::text("Late.").held(&hold)])).await;
    assert_has(&bot.cli(&["sessions", "reset", "main"]).await.failure(), &["nothing was reset", "waiting"]);
    hold.release();
    bot.wait_for_text(owner, "Late.").await;
    report(&bot, "sessions reset main").await;
    assert_has(&bot.read(&format!("workspace/{note}")), &["the shed code"]);
    assert!(bot.turn(owner, "afresh").await.assistant_texts().is_empty());
}
