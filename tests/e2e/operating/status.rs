//! `pinchbot status`.

use super::*;

#[tokio::test]
async fn status_shows_a_bot_that_has_never_run() {
    let bot = Bot::builder().build().await;
    assert_has(
        &bot.cli(&["status"]).await.success(),
        &["not running", &format!("main: fake/{MODEL}"), "telegram: offline"],
    );
}

/// One message is being answered, two jobs are set and a stranger waits. Returns the stranger's code too.
async fn with_work_waiting() -> (Bot, String) {
    let (zone, _) = far_zone();
    let mut bot = Bot::builder().defaults(json!({"userTimezone": zone})).build().await;
    bot.start().await;
    let owner = bot.owner(Telegram);
    let hold = Hold::new();
    bot.turn(owner, "hello").await;
    let code = code_in(&bot.answer_to(bot.guest(Telegram), "hello").await, 8);
    bot.wait_for_text(owner, "wants to talk").await;
    bot.model.wait_for(&bot.ask(owner, [Step::text("Late.").held(&hold)])).await;
    report(&bot, "cron add --every 2d --text Later").await;
    report(&bot, "cron add --every 1d --text Sooner").await;
    until(&bot, "status", |status| status["accounts"][0]["connection"]["state"] == "connected").await;
    (bot, code)
}

#[tokio::test]
async fn status_shows_a_running_bot_and_all_that_waits() {
    let (bot, code) = with_work_waiting().await;
    let shown = bot.cli(&["status"]).await.success();
    assert_in_order(&shown, &["is running", "connected", HANDLE, "1 to answer", "Sooner", "Later", "calls 1", &code]);
}

#[tokio::test]
async fn status_shows_a_killed_bot_as_offline_with_what_still_waits() {
    let (mut bot, code) = with_work_waiting().await;
    bot.kill();
    let status = until(&bot, "status", |status| status["running"] == false).await;
    assert_eq!(status["accounts"].as_array().unwrap().len(), 1);
    assert_eq!(status["accounts"][0]["connection"]["state"], "offline");
    assert_eq!((&status["inbox"]["waiting"], &status["approvals"][0]["code"]), (&json!(1), &json!(code)));
}
