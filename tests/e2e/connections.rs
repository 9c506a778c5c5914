//! The ways to and from a platform: webhooks, proxies, shards, a server of one's own, and chats that move or close.

use std::time::Duration;

use pinchbot_fakes::{
    discord,
    model::Step,
    proxy::Proxy,
    telegram::{self, Bar},
};
use serde_json::json;

use crate::{
    harness::{
        Bot, OWNER,
        Platform::{self, Discord, Telegram},
        Seat, fresh_group,
        media::Sort,
    },
    support::*,
};

/// What each of Telegram, Discord's gateway, its REST API and the model is sent.
const TRAFFIC: [&str; 4] = [telegram::TOKEN, "upgrade: websocket", "/api/v10/channels/", "/v1/chat/completions"];

async fn webhook_secret(bot: &Bot) -> String {
    bot.telegram.wait_for_webhook().await;
    bot.telegram.calls("setWebhook")[0].params["secret_token"].as_str().unwrap().to_owned()
}

#[tokio::test]
async fn a_webhook_takes_only_telegrams_calls() {
    let mut bot = Bot::builder().by_webhook().start().await;
    let owner = bot.owner(Telegram);
    let url = bot.telegram.wait_for_webhook().await;
    let secret = webhook_secret(&bot).await;
    assert_eq!(secret.len(), 32);

    let message =
        json!({"message_id": 5, "chat": telegram::chat(OWNER), "from": telegram::user(OWNER), "text": "forged"});
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    for guess in ["", "wrong"] {
        let call = client.post(&url).header("X-Telegram-Bot-Api-Secret-Token", guess);
        assert_eq!(call.json(&json!({"update_id": 1, "message": message})).send().await.unwrap().status(), 401);
    }
    assert_lacks(&bot.turn(owner, "hello").await.raw, &["forged"]);

    assert!(bot.stop().await.success());
    assert_lacks(&bot.log(), &[&secret]);
}

#[tokio::test]
async fn a_webhook_loses_nothing_across_a_restart() {
    let mut bot = Bot::builder().by_webhook().start().await;
    let owner = bot.owner(Telegram);
    bot.turn(owner, "hello").await;
    assert!(bot.stop().await.success());
    bot.ask(owner, ["Back again."]);
    bot.start().await;
    bot.wait_for_text(owner, "Back again.").await;
    assert_eq!((bot.texts(owner).len(), bot.telegram.polls()), (2, 0));
}

#[tokio::test]
async fn a_blank_webhook_secret_stops_the_start() {
    let blank = json!({"channels": {"telegram": {"webhookSecret": ""}}});
    let mut bot = Bot::builder().by_webhook().config(blank).build().await;
    bot.spawn();
    assert!(!bot.wait_for_exit().await.success());
    assert_has(&bot.log(), &["channels.telegram.webhookSecret"]);
}

#[tokio::test]
async fn a_proxy_from_the_config_or_the_usual_variables_carries_everything() {
    for (scheme, variable) in
        [("http", None), ("socks5h", None), ("http", Some("HTTP_PROXY")), ("socks5", Some("ALL_PROXY"))]
    {
        let proxy = Proxy::start().await;
        let builder = Bot::builder().on(Platform::ALL);
        let builder = match variable {
            Some(variable) => builder.env(variable, &proxy.url(scheme)),
            None => builder.config(json!({"proxy": proxy.url(scheme)})),
        };
        let bot = builder.start().await;
        for platform in Platform::ALL {
            bot.turn(bot.owner(platform), "hello").await;
        }

        assert_eq!(TRAFFIC.map(|text| proxy.carried(text) > 0), [true; 4], "{scheme} {variable:?}");
    }
}

#[tokio::test]
async fn no_proxy_exempts_a_host() {
    let proxy = Proxy::start().await;
    let bot = Bot::builder().config(json!({"proxy": proxy.url("http")})).env("NO_PROXY", "127.0.0.1").start().await;
    bot.turn(bot.owner(Telegram), "hello").await;
    assert_eq!(proxy.passages().len(), 0);
}

#[tokio::test]
async fn a_platform_can_have_a_proxy_of_its_own() {
    let proxy = Proxy::start().await;
    let own = json!({"channels": {"discord": {"proxy": proxy.url("socks5h")}}});
    let bot = Bot::builder().on(Platform::ALL).config(own).start().await;
    bot.turn(bot.owner(Discord), "hello").await;
    assert_eq!(TRAFFIC.map(|text| proxy.carried(text) > 0), [false, true, true, false]);
}

#[tokio::test]
async fn a_chat_that_shuts_the_bot_out_is_not_tried_again_and_the_owner_is_told_once() {
    let bot = Bot::builder().on(Platform::ALL).open().channels(json!({"textChunkLimit": 500})).start().await;
    let group = bot.group(Telegram);
    let guest = bot.guest(Telegram);
    let channel = bot.group(Discord);
    // Each answer has two parts and only two sends are refused, so a retry of either part would arrive.
    for _ in 0..2 {
        for (seat, why) in [
            (group, "Forbidden: bot was kicked from the supergroup chat"),
            (guest, "Forbidden: bot was blocked by the user"),
        ] {
            bot.telegram.fail_next("sendMessage", Some(seat.chat), telegram::Fault::Refuse(403, why));
        }
        let route = format!("POST /channels/{}/messages", channel.chat);
        bot.discord.fail_next(&route, discord::Fault::Error { status: 403, code: 50013 });
    }
    for (seat, why) in
        [(group, "removed from the chat"), (guest, "has blocked the bot"), (channel, "lacks a permission")]
    {
        let owner = bot.owner(seat.platform);
        bot.ask(seat, [Step::text("word ".repeat(150))]);
        assert_has(&bot.wait_for_text(owner, why).await, &[&seat.chat.to_string()]);
        bot.turn(seat, "let in again").await;
        bot.turn(owner, "hello").await;
        assert_eq!((bot.texts(seat).len(), bot.count(owner, why)), (1, 1));
    }
}

#[tokio::test]
async fn an_owner_who_has_blocked_the_bot_starts_no_loop_of_notices() {
    let bot = Bot::builder().open().start().await;
    bot.telegram.bar(OWNER, Bar::Blocked);
    bot.say(bot.owner(Telegram), "hello");
    bot.telegram.wait_for_calls("sendMessage", 3).await;
    bot.turn(bot.guest(Telegram), "hello").await;
    assert_eq!(bot.telegram.calls("sendMessage").len(), 4);
}

#[tokio::test]
async fn a_job_follows_its_group_to_the_new_id() {
    let bot = Bot::builder().start().await;
    let old = bot.group(Telegram).by(OWNER);
    let new = Seat { chat: fresh_group(), ..old };
    let cron = |arguments| Step::call("cron", arguments);
    owner_says(&bot, old, "/allow", "Everyone here").await;
    bot.turn_with(old, "remind us", [cron(json!({"action": "add", "every": "1d", "text": "Water the beans."}))]).await;
    bot.telegram.migrate(old.chat, new.chat, OWNER);
    let [list, _] =
        bot.results_of(new, [cron(json!({"action": "list"})), cron(json!({"action": "run", "id": 1}))]).await;
    assert_has(&list, &["Water the beans."]);
    bot.wait_for_text(new, "Water the beans.").await;
}

#[tokio::test]
async fn an_anonymous_admin_is_answered_and_is_never_the_owner() {
    let bot = Bot::builder().open().start().await;
    let group = bot.group(Telegram);
    for text in ["/deny", "Wren, who am I?"] {
        bot.telegram.message(group.chat, 1_087_968_824, text).with("sender_chat", telegram::chat(group.chat)).send();
    }
    assert_has(bot.model.wait_for("who am I").await.newest_user_text(), &[&format!("id {} (anonymous)", group.chat)]);
}

#[tokio::test]
async fn a_self_hosted_server_hands_over_files_on_disk() {
    let bot = Bot::builder().start().await;
    let folder = tempfile::tempdir().unwrap();
    bot.telegram.host_locally(folder.path());
    bot.send_file(bot.owner(Telegram), "read this", Sort::Document, "a.txt", "three beds dug");
    assert_has(bot.model.wait_for("read this").await.newest_user_text(), &["> three beds dug"]);
}

#[tokio::test]
async fn every_shard_that_discord_asks_for_is_heard() {
    let mut bot = Bot::builder().on([Discord]).open().build().await;
    bot.discord.recommend_shards(2, 2, Duration::ZERO);
    let near = bot.group(Discord);
    let far = bot.discord.channel_in(bot.discord.add_server(), "far");
    bot.start().await;
    bot.discord.wait_for_shards(2).await;
    for seat in [near, Seat { chat: far.cast_signed(), ..near }] {
        bot.turn(seat, "hello").await;
        assert_eq!(bot.texts(seat).len(), 1);
    }
}
