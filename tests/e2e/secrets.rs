//! No token or key appears in a log, a chat or a model request.

use std::{fs, os::unix::fs::PermissionsExt};

use pinchbot_fakes::{
    discord,
    model::{KEY, Step},
    telegram::{self, Fault},
};
use serde_json::json;

use crate::{
    harness::{
        Bot,
        Platform::{self, Discord, Telegram},
    },
    support::*,
};

#[tokio::test]
async fn no_secret_shows_even_when_all_goes_wrong_at_the_most_verbose_level() {
    let secrets = [telegram::TOKEN.split_once(':').unwrap().1, discord::TOKEN, KEY];
    let all = format!("{} {} {KEY}", telegram::TOKEN, discord::TOKEN);
    let mut bot =
        Bot::builder().on(Platform::ALL).open().env("PINCHBOT_LOG", "trace").file("keys.md", &all).build().await;
    for method in ["getUpdates", "sendMessage", "sendChatAction"] {
        bot.telegram.fail_next(method, None, Fault::LoseResponse);
    }
    bot.start().await;
    let owner = bot.owner(Telegram);
    let on_discord = bot.owner(Discord);
    let group = bot.group(Telegram);

    assert_lacks(&bot.turn_with(owner, "read my keys", [read("keys.md")]).await[1].raw, &secrets);
    bot.ask(owner, [Step::error(401, json!({"error": {"message": format!("Incorrect API key: {KEY}")}}))]);
    bot.wait_for_text(owner, "refused the API key").await;
    for seat in [on_discord, group] {
        bot.ask(seat, [Step::text(format!("They are {all}"))]);
        bot.wait_for_text(seat, "They are").await;
    }
    owner_says(&bot, group, "/new", "afresh").await;
    bot.stop().await;

    assert_has(&bot.log(), &["DEBUG", "Polling Telegram failed"]);
    assert_lacks(&bot.log(), &secrets);
    assert_lacks(&[owner, on_discord, group].map(|seat| bot.texts(seat).concat()).concat(), &secrets);
    if bot.database_url().is_none() {
        assert_eq!(fs::metadata(bot.path("pinchbot.db")).unwrap().permissions().mode() & 0o077, 0);
    }
}

#[tokio::test]
async fn a_key_that_was_pasted_into_a_workspace_file_is_not_sent_to_the_model() {
    let bot = Bot::builder().file("TOOLS.md", format!("The bot's token is {}.", telegram::TOKEN)).start().await;
    assert_lacks(&bot.cli(&["prompt"]).await.success(), &[telegram::TOKEN]);
    assert_lacks(&bot.turn(bot.owner(Telegram), "hello").await.raw, &[telegram::TOKEN]);
}
