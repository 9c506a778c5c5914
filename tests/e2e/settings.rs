//! Settings that are missing or wrong.

use pinchbot_fakes::telegram;
use serde_json::json;

use crate::{
    harness::{Bot, Platform::Telegram},
    support::*,
};

#[tokio::test]
async fn without_a_terminal_what_is_missing_is_named() {
    let mut bot = Bot::builder().on([]).build().await;
    let error = bot.cli(&[]).await.failure();
    assert_has(&error, &["TELEGRAM_BOT_TOKEN", "BotFather", "DISCORD_BOT_TOKEN"]);
    assert_lacks(&error, &["API_KEY"]);

    bot.configure(json!({"agents": null, "models": null}));
    assert_has(&bot.cli(&["run"]).await.failure(), &["ANTHROPIC_API_KEY", "TELEGRAM_BOT_TOKEN"]);

    bot.configure(json!({"channels": {"telegram": {"botToken": telegram::TOKEN}}}));
    let error = bot.cli(&["run"]).await.failure();
    assert!(error.contains("ANTHROPIC_API_KEY") && !error.contains("BOT_TOKEN"), "{error}");
    assert!(bot.telegram.all_calls().is_empty());
}

#[tokio::test]
async fn a_config_error_names_the_file_the_line_and_the_key_and_leaves_the_file_alone() {
    let bot = Bot::builder().build().await;
    let cases: [(&str, &[&str]); 4] = [
        ("{\n channels: { telegram: {\n  dmPolicy: 'opne' } } }", &["pinchbot.json:3", "channels.telegram.dmPolicy"]),
        ("{ channels: { telegram: {\n alowFrom: [] } } }", &["pinchbot.json:2", "alowFrom", "`allowFrom`"]),
        ("{ channels: { discord: {\n token: '${UNSET}' } } }", &["pinchbot.json:2", "discord.token", "UNSET"]),
        ("// mine\n{\n agents: { defau", &["pinchbot.json:3"]),
    ];
    for (config, expected) in cases {
        bot.write("pinchbot.json", config);
        assert_has(&bot.cli(&["run"]).await.failure(), expected);
        assert_eq!(bot.read("pinchbot.json"), config);
    }
}

#[tokio::test]
async fn a_harmless_unknown_key_only_warns() {
    let bot = Bot::builder().config(json!({"messages": {"ackReacton": "🔥"}})).start().await;
    assert_has(&bot.wait_for_log("ackReacton").await, &["pinchbot.json:", "`ackReaction`"]);
    bot.turn(bot.owner(Telegram), "hello").await;
}

#[tokio::test]
async fn a_reference_to_a_variable_is_filled_in() {
    let config = json!({"channels": {"telegram": {"botToken": "${MY_TOKEN}"}}});
    let bot = Bot::builder().config(config).env("MY_TOKEN", telegram::TOKEN).start().await;
    bot.turn(bot.owner(Telegram), "hello").await;
}

#[tokio::test]
async fn a_limit_on_the_workspace_that_the_sandboxs_mode_undoes_draws_a_warning() {
    let bot = Bot::builder().defaults(json!({"sandbox": {"mode": "off", "workspaceAccess": "ro"}})).start().await;
    assert_has(&bot.wait_for_log("workspaceAccess").await, &["agents.defaults.sandbox", "agent main"]);
}
