//! The tools that reach other sessions.

use super::*;

/// A group has had one turn. Returns the group and its session's key too.
async fn with_a_groups_session() -> (Bot, Seat, String) {
    let bot = Bot::builder().open().start().await;
    let group = bot.group(Telegram);
    bot.turn(group, "we meet on Fridays").await;
    let key = format!("main:telegram-{}", group.chat);
    (bot, group, key)
}

#[tokio::test]
async fn the_owner_reads_the_other_sessions_of_their_agent() {
    let (bot, _, key) = with_a_groups_session().await;
    let owner = bot.owner(Telegram);
    let history = |key: &str| Step::call("sessions_history", json!({"sessionKey": key}));
    let calls = [Step::call("sessions_list", "{}"), history(&key), history("work:main")];
    let [listed, read, foreign] = bot.results_of(owner, calls).await;
    assert_has(&listed, &[&key]);
    assert_has(&read, &["we meet on Fridays"]);
    assert_has(&foreign, &["no such conversation"]);
}

#[tokio::test]
async fn session_status_gives_the_time_the_model_and_the_usage() {
    let bot = Bot::builder().start().await;
    let [status] = bot.results_of(bot.owner(Telegram), [Step::call("session_status", "{}")]).await;
    assert_has(&status, &["UTC", "fake/scripted", "1 call"]);
}

#[tokio::test]
async fn the_owner_sends_to_a_room_only_by_approval() {
    let (bot, group, key) = with_a_groups_session().await;
    let owner = bot.owner(Telegram);
    bot.model.script("Say that I am late.", ["Sam is late."]);
    bot.ask(owner, [Step::call("sessions_send", json!({"sessionKey": key, "message": "Say that I am late."}))]);
    let code = code_in(&bot.wait_for_text(owner, "Say that I am late.").await, 8);
    assert!(!bot.turn(group, "any news?").await.contains("I am late"));
    bot.say(owner, &format!("/approve {code}"));
    bot.wait_for_text(group, "Sam is late.").await;
    assert_nothing_private(&bot.model.requests_for("Say that I am late.")[0]);
}
