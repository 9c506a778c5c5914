//! What the owner sends to a chat through the bot belongs to that chat.

use serde_json::json;

use super::{chat_of, chats_holding};
use crate::{
    harness::{
        Bot,
        Platform::{self, Discord, Telegram},
        Seat,
    },
    message_tool::message,
    support::*,
};

fn target_of(seat: Seat) -> String {
    format!("{:?}:{}", seat.platform, seat.chat).to_lowercase()
}

async fn send(bot: &Bot, to: &str, text: &str) {
    bot.cli(&["send", "--to", to, text]).await.success();
}

#[tokio::test]
async fn a_post_that_the_owner_has_approved_is_recorded_and_heard_in_that_group_alone() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    let owner = bot.owner(Telegram);
    for (group, words) in [(bot.group(Telegram), "Late today"), (bot.group(Discord), "Early tomorrow")] {
        bot.turn(group, "hello").await;
        bot.ask(owner, [message(json!({"target": target_of(group), "message": words})), "Posted.".into()]);
        bot.press(owner, words, "Allow").await;
        bot.wait_for_text(group, words).await;
        assert_eq!(chats_holding(&bot, words).await, [chat_of(group)]);
        assert_has(bot.turn(group, "when?").await.newest_user_text(), &[words]);
    }
}

#[tokio::test]
async fn what_pinchbot_send_delivers_is_in_the_record_of_the_chat_that_showed_it() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    let guest = bot.guest(Discord);
    let group = bot.group(Telegram);
    let cases = [
        ("telegram".to_owned(), "to the owner", bot.owner(Telegram)),
        (target_of(bot.owner(Telegram)), "by their id", bot.owner(Telegram)),
        (format!("discord:user:{}", guest.sender), "to a guest", guest),
        (target_of(group), "to a quiet group", group),
    ];
    for (to, text, seat) in cases {
        send(&bot, &to, text).await;
        assert_eq!(chats_holding(&bot, text).await, [chat_of(seat)], "{to}");
    }
}

#[tokio::test]
async fn a_post_to_a_private_thread_stays_out_of_its_channels_record() {
    let bot = Bot::builder().on([Discord]).open().start().await;
    let channel = bot.group(Discord);
    let [known, unknown] =
        ["a", "b"].map(|name| channel.in_thread(bot.discord.private_thread(channel.channel(), name)));
    bot.turn(channel, "hello").await;
    bot.turn(known, "hello").await;
    let by_channel = |thread: Seat| format!("{}:topic:{}", target_of(channel), thread.chat);

    for (to, text) in [(target_of(known), "by its id"), (by_channel(known), "by its channel")] {
        send(&bot, &to, text).await;
        assert_eq!(chats_holding(&bot, text).await, [chat_of(known)]);
        assert_has(bot.turn(known, "and?").await.newest_user_text(), &[text]);
    }
    send(&bot, &by_channel(unknown), "to who knows whom").await;
    assert_eq!(chats_holding(&bot, "to who knows whom").await, [""; 0]);
}
