//! The running bot takes up a changed config, and keeps the last good one when it must.

use super::*;

pub const WRONG_TOKEN: &str = "4242:not-the-token-0123456789";

/// Waits until the bot has started `number` times, counting its first start.
pub async fn wait_for_start(bot: &Bot, number: usize) {
    bot.telegram.wait_for_calls("getMe", number).await;
}

#[tokio::test]
async fn a_good_change_is_taken_up_and_a_waiting_question_survives_it() {
    let mut bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let asked = Asked::about(&bot, owner, exec("echo kept"), "echo kept").await;
    bot.configure(json!({"tools": {"deny": ["write"]}}));
    wait_for_start(&bot, 2).await;
    assert_eq!(asked.answer(&bot, "").await, "kept\n[exit 0]");
    assert!(!bot.turn(owner, "hello").await.tool_names().contains(&"write"));
}

#[tokio::test]
async fn a_yes_does_not_run_a_tool_that_a_change_has_taken_away() {
    let mut bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let asked = Asked::about(&bot, owner, exec("echo dropped"), "echo dropped").await;
    bot.configure(json!({"tools": {"deny": ["exec"]}}));
    wait_for_start(&bot, 2).await;
    assert_has(&asked.answer(&bot, "").await, &["taken away"]);
}

#[tokio::test]
async fn a_config_cut_off_mid_line_is_named_and_left_alone() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let cut = "{\n  agents: {\n    defaults: { model: \"fa";
    bot.write("pinchbot.json", cut);
    assert_has(&bot.wait_for_text(owner, "last one that worked").await, &["pinchbot.json:3"]);
    bot.turn(owner, "still there?").await;
    assert_eq!(bot.read("pinchbot.json"), cut);
}

#[tokio::test]
async fn a_refused_token_in_either_file_leaves_the_bot_on_its_last_good_one() {
    for file in ["pinchbot.json", ".env"] {
        let mut bot = Bot::builder().build().await;
        if file == ".env" {
            bot.configure(json!({"channels": {"telegram": {"botToken": "${BOT_TOKEN}"}}}));
            bot.write(".env", format!("BOT_TOKEN={}\n", pinchbot_fakes::telegram::TOKEN));
        }
        bot.start().await;
        let changed = bot.read(file).replace(pinchbot_fakes::telegram::TOKEN, WRONG_TOKEN);
        bot.write(file, &changed);
        bot.wait_for_text(bot.owner(Telegram), "last one that worked").await;
        bot.turn(bot.owner(Telegram), "still there?").await;
        assert_eq!(bot.read(file), changed);
    }
}
