//! What Health, `/status`, `pinchbot status` and `doctor` say while a model fails.

use super::*;
use crate::{
    harness::{Platform::Telegram, eventually},
    support::*,
};

/// Has the model refuse everything, and waits until Health says so.
async fn fail(bot: &Bot, console: &Console, status: u16, words: &str) -> String {
    bot.model.otherwise(refusal(status, words));
    bot.say(bot.owner(Telegram), "hello");
    console.until("health", words).await
}

async fn until_saved(bot: &Bot, rows: i64) {
    eventually("the outages", async || bot.count_rows("SELECT count(*) FROM model_outages").await == rows).await;
}

#[tokio::test]
async fn every_report_gives_the_cause_of_a_models_failure() {
    let cases = [
        (503, "Back soon", "is down", ": down"),
        (402, "Insufficient credits", "out of credit", "out of credit"),
        (404, "The model does not exist", "not on offer", "not on offer"),
        (401, "Incorrect API key", "refused the API key", "key refused"),
    ];
    for (status, words, diagnosis, cause) in cases {
        let (bot, console) = start().await;
        assert_has(&text_of(&fail(&bot, &console, status, words).await, ".notice.bad"), &[diagnosis]);
        bot.say(bot.owner(Telegram), "/status");
        assert_has(&bot.wait_for_text(bot.owner(Telegram), "At its last request").await, &[diagnosis, words]);
        until_saved(&bot, 1).await;
        assert_has(&bot.cli(&["status"]).await.success(), &[cause, words]);
        assert_has(&bot.cli(&["doctor"]).await.stdout, &[words]);
    }
}

#[tokio::test]
async fn a_failure_is_reported_across_a_restart_until_the_model_answers() {
    let (mut bot, console) = start().await;
    fail(&bot, &console, 402, "Insufficient credits").await;
    until_saved(&bot, 1).await;
    bot.model.otherwise("Noted.");
    bot.restart().await;
    let console = bot.console().await;
    assert_has(&console.page("health").await, &["out of credit"]);
    assert_has(&bot.cli(&["doctor"]).await.stdout, &["is ready", "failed its last request"]);

    bot.turn(bot.owner(Telegram), "and now?").await;
    assert_lacks(&console.page("health").await, &["out of credit"]);
    until_saved(&bot, 0).await;
}

#[tokio::test]
async fn a_room_learns_that_the_model_fails_and_not_why() {
    let bot = Bot::builder().with_console().open().start().await;
    fail(&bot, &bot.console().await, 402, "Insufficient credits").await;
    let status = bot.answer_to(bot.guest(Telegram), "/status").await;
    assert_has(&status, &["My model is failing"]);
    assert_lacks(&status, &["credit"]);
}

#[tokio::test]
async fn a_failure_that_a_fallback_covers_is_reported() {
    let model = json!({"model": {"primary": "fake/scripted", "fallbacks": ["fake/spare"]}});
    let bot = Bot::builder().with_console().defaults(model).start().await;
    bot.turn_with(bot.owner(Telegram), "hello", [refusal(402, "Insufficient credits")]).await;
    assert_has(&text_of(&bot.console().await.page("health").await, ".notice.bad"), &["fake/scripted is out of credit"]);
}

#[tokio::test]
async fn the_owner_can_have_the_models_tried_from_any_state() {
    let (bot, console) = start().await;
    assert_has(&console.page("health").await, &["not asked yet"]);
    bot.model.otherwise(refusal(401, "Incorrect API key"));
    assert_has(&console.submit("health", &[]).await, &["refused the API key"]);
    assert_eq!(text_of(&console.page("jobs").await, "nav [href=health] .badge"), "1");
    bot.model.otherwise("ok");
    assert_has(&console.submit("health", &[]).await, &[">answering<"]);
}
