//! The ack and the typing sign.

use pinchbot_fakes::{
    model::{Hold, Step},
    telegram::{Fault, Posted},
};
use serde_json::json;

use crate::{
    harness::{
        Bot,
        Platform::{self, Discord, Telegram},
        Seat, cue,
        workspace::EMOJI,
    },
    support::*,
};

fn post(bot: &Bot, seat: Seat, step: impl Into<Step>) -> Posted {
    let cue = cue();
    bot.model.script(&cue, [step]);
    bot.telegram.say(seat.chat, seat.sender, &seat.addressed(&cue))
}

async fn ack_on(bot: &Bot, message: &Posted) -> String {
    bot.telegram.wait_for_reactions(message, 1).await.swap_remove(0).unwrap()
}

#[tokio::test]
async fn the_ack_and_typing_show_while_the_model_thinks() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    let group = bot.group(Telegram);
    let channel = bot.group(Discord);
    bot.model.otherwise(Step::stall());

    let question = bot.telegram.say(group.chat, group.sender, "Wren?");
    assert_eq!(ack_on(&bot, &question).await, EMOJI);
    let typing = bot.telegram.wait_for_calls("sendChatAction", 1).await.remove(0);
    assert_eq!((typing.chat(), typing.params["action"].as_str()), (Some(group.chat), Some("typing")));

    let question = bot.discord.say(channel.channel(), channel.user(), "Wren?");
    bot.discord.wait_for_reactions(question, &[EMOJI]).await;
    bot.discord.wait_for_calls(&format!("/channels/{}/typing", channel.chat), 1).await;
}

#[tokio::test]
async fn the_ack_is_the_setting_else_the_identitys_emoji_else_eyes() {
    let mut bot = Bot::builder().open().start().await;
    for identity in ["Emoji: 🦀", "Name: Wren"] {
        bot.write("workspace/IDENTITY.md", identity);
        assert_eq!(ack_on(&bot, &post(&bot, bot.group(Telegram), "Yes.")).await, "👀", "{identity}");
    }
    bot.configure(json!({"messages": {"ackReaction": "🔥"}, "identity": {"emoji": EMOJI}}));
    bot.restart().await;
    assert_eq!(ack_on(&bot, &post(&bot, bot.group(Telegram), "Yes.")).await, "🔥");
    assert!(!bot.telegram.refusals().concat().contains("REACTION_INVALID"));
}

#[tokio::test]
async fn the_scope_says_which_messages_get_the_ack() {
    let mut bot = Bot::builder().open().build().await;
    bot.configure(json!({"channels": {"telegram": {"groups": {"*": {"requireMention": false}}}}}));
    let cases = [
        (None, [false, true, false]),
        (Some("group-all"), [false, true, true]),
        (Some("direct"), [true, false, false]),
        (Some("all"), [true, true, true]),
        (Some("off"), [false, false, false]),
    ];
    for (scope, expected) in cases {
        bot.configure(json!({"messages": {"ackReactionScope": scope}}));
        bot.restart().await;
        let direct = bot.guest(Telegram);
        let group = bot.group(Telegram);
        let messages = [(direct, "direct"), (group, "Wren, a mention"), (group, "no mention")]
            .map(|(seat, text)| bot.telegram.say(seat.chat, seat.sender, text));
        for (message, _) in messages.iter().zip(expected).filter(|(_, is_acked)| *is_acked) {
            ack_on(&bot, message).await;
        }
        // Silence in a direct chat gets an ack under any scope, and that one is sent after these would have been.
        ack_on(&bot, &post(&bot, bot.guest(Telegram), "NO_REPLY")).await;
        assert_eq!(messages.map(|message| bot.telegram.reaction(&message).is_some()), expected, "{scope:?}");
    }
}

/// Its ack is set to go once the turn has ended.
async fn removing_acks() -> Bot {
    let removal = json!({"messages": {"removeAckAfterReply": true}});
    Bot::builder().on(Platform::ALL).open().config(removal).start().await
}

async fn assert_ack_came_and_went(bot: &Bot, question: &Posted) {
    assert_eq!(bot.telegram.wait_for_reactions(question, 2).await, [Some(EMOJI.to_owned()), None]);
}

#[tokio::test]
async fn the_ack_is_removed_after_an_answer_a_silence_or_a_failure() {
    let bot = removing_acks().await;
    for ending in ["Yes.".into(), "NO_REPLY".into(), Step::error(400, "no")] {
        assert_ack_came_and_went(&bot, &post(&bot, bot.group(Telegram), ending)).await;
    }
}

#[tokio::test]
async fn the_ack_is_removed_on_discord_too() {
    let bot = removing_acks().await;
    let channel = bot.group(Discord);
    let hold = Hold::new();
    bot.model.script("on Discord", [Step::text("Yes.").held(&hold)]);
    let question = bot.discord.say(channel.channel(), channel.user(), "Wren, on Discord");
    bot.discord.wait_for_reactions(question, &[EMOJI]).await;
    hold.release();
    bot.discord.wait_for_reactions(question, &[]).await;
}

#[tokio::test]
async fn the_ack_is_removed_after_a_stop() {
    let bot = removing_acks().await;
    let group = bot.group(Telegram);
    let stopped = post(&bot, group, Step::stall());
    ack_on(&bot, &stopped).await;
    owner_says(&bot, group, "/stop", "Stopped").await;
    assert_ack_came_and_went(&bot, &stopped).await;
}

#[tokio::test]
async fn the_ack_is_removed_even_after_a_kill() {
    let mut bot = removing_acks().await;
    let group = bot.group(Telegram);
    bot.model.script("crash", [Step::stall()]);
    let interrupted = bot.telegram.say(group.chat, group.sender, "Wren, crash");
    ack_on(&bot, &interrupted).await;
    bot.model.wait_for("crash").await;
    bot.kill();
    bot.start().await;
    assert_ack_came_and_went(&bot, &interrupted).await;
}

#[tokio::test]
async fn a_reaction_or_typing_that_fails_or_hangs_does_not_hold_up_the_answer() {
    let bot = Bot::builder().open().config(json!({"messages": {"removeAckAfterReply": true}})).start().await;
    for fault in [Fault::Refuse(400, "Bad Request: REACTION_INVALID"), Fault::Hang, Fault::RateLimit(3600)] {
        let group = bot.group(Telegram);
        for method in ["setMessageReaction", "sendChatAction"] {
            bot.telegram.fail_always(method, Some(group.chat), fault.clone());
        }
        bot.turn(group, "hello").await;
        bot.turn(group, "hello again").await;
    }
}
