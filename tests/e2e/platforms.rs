//! Trouble with one update, one chat or one platform stays there.

use pinchbot_fakes::{discord, telegram::Fault};
use serde_json::json;

use crate::{
    harness::{
        Bot,
        Platform::{self, Discord, Telegram},
    },
    support::*,
};

#[tokio::test]
async fn an_update_that_cannot_be_understood_is_logged_and_blocks_nothing() {
    let mut bot = Bot::builder().on(Platform::ALL).build().await;
    bot.telegram.push(json!({"message": {"message_id": "not a number", "chat": []}}));
    bot.telegram.push(json!({"something_new": {}}));
    bot.ask(bot.owner(Telegram), ["Heard."]);
    bot.start().await;
    bot.wait_for_text(bot.owner(Telegram), "Heard.").await;
    bot.telegram.wait_until_confirmed().await;
    bot.wait_for_log("could not be read").await;

    bot.discord.dispatch("MESSAGE_CREATE", json!({"id": []}));
    bot.turn(bot.owner(Discord), "hello").await;
}

#[tokio::test]
async fn a_second_poller_brings_one_warning_and_polling_recovers_unaided() {
    let mut bot = Bot::builder().build().await;
    for _ in 0..2 {
        bot.telegram.fail_next(
            "getUpdates",
            None,
            Fault::Refuse(409, "Conflict: terminated by other getUpdates request"),
        );
    }
    bot.start().await;
    bot.turn(bot.owner(Telegram), "hello").await;
    bot.stop().await;
    assert_eq!(bot.log().matches("Another program is polling").count(), 1);
}

#[tokio::test]
async fn a_stuck_chat_holds_up_no_other_and_gets_its_answers_in_order_later() {
    let bot = Bot::builder().open().start().await;
    let [hung, limited, blocked, healthy] = [(); 4].map(|()| bot.guest(Telegram));
    bot.telegram.fail_always("sendMessage", Some(hung.chat), Fault::Hang);
    bot.telegram.fail_next("sendMessage", Some(limited.chat), Fault::RateLimit(1));
    bot.telegram.fail_next(
        "sendMessage",
        Some(blocked.chat),
        Fault::Refuse(403, "Forbidden: bot was blocked by the user"),
    );
    for seat in [hung, limited, blocked] {
        bot.ask(seat, ["First."]);
    }
    bot.telegram.wait_for_calls("sendMessage", 3).await;

    for seat in [healthy, limited, blocked] {
        bot.turn(seat, "hello").await;
    }
    assert_eq!((bot.texts(limited)[0].as_str(), bot.count(blocked, "First.")), ("First.", 0));
}

#[tokio::test]
async fn a_refused_token_names_the_platform_and_where_to_get_one_while_the_other_answers() {
    let cases = [
        (json!({"telegram": {"botToken": "1234:wrong-token-wrong-token"}}), Discord, ["Telegram", "BotFather"]),
        (json!({"discord": {"token": "wrong.token.wrong-token"}}), Telegram, ["Discord", "discord.com/developers"]),
    ];
    for (channels, working, advice) in cases {
        let mut bot = Bot::builder().on([working]).config(json!({"channels": channels})).start().await;
        assert_has(&bot.wait_for_log("refused the bot token").await, &advice);
        assert_has(&bot.wait_for_text(bot.owner(working), "refused the bot token").await, &advice);
        bot.turn(bot.owner(working), "hello").await;

        bot.kill();
        bot.configure(json!({"channels": {format!("{working:?}").to_lowercase(): {"enabled": false}}}));
        let error = bot.cli(&["run"]).await.failure();
        assert_has(&error, &advice);
        assert_lacks(&error, &["wrong-token"]);
    }
}

#[tokio::test]
async fn a_platform_that_is_down_at_start_leaves_the_other_running_and_joins_later() {
    let mut bot = Bot::builder().on(Platform::ALL).build().await;
    bot.discord.fail_always("", discord::Fault::Error { status: 503, code: 0 });
    bot.spawn();
    bot.turn(bot.owner(Telegram), "hello").await;
    bot.discord.wait_for_calls("", 1).await;
    bot.discord.heal();
    bot.wait_for_log("Discord: connected").await;
    bot.turn(bot.owner(Discord), "hello").await;
}

#[tokio::test]
async fn nothing_is_missed_when_discord_drops_the_connection_or_ends_the_session() {
    let bot = Bot::builder().on([Discord]).start().await;
    let owner = bot.owner(Discord);
    bot.turn(owner, "hello").await;
    bot.discord.drop_socket(None);
    bot.turn(owner, "during a resume").await;
    assert_eq!((bot.discord.identifies(), bot.discord.resumes()), (1, 1));
    bot.discord.invalidate_session();
    bot.turn(owner, "between two sessions").await;
    assert_eq!((bot.discord.identifies(), bot.texts(owner).len()), (2, 3));
}

#[tokio::test]
async fn close_code_4014_names_the_switch_and_telegram_still_answers() {
    let mut bot = Bot::builder().on(Platform::ALL).build().await;
    bot.discord.deny_content(true);
    bot.start().await;
    bot.discord.drop_socket(Some(4014));
    assert_has(&bot.wait_for_log("Discord has stopped").await, &["Message Content Intent"]);
    bot.turn(bot.owner(Telegram), "hello").await;
    assert_eq!((bot.discord.identifies(), bot.discord.resumes()), (1, 0));
}
