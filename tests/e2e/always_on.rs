//! Rooms in which every message gets a turn, and how the bot keeps quiet about those that did not address it.

use pinchbot_fakes::model::Step;
use serde_json::{Value, json};

use crate::{
    harness::{
        Bot, OWNER,
        Platform::{self, Discord, Telegram},
        Seat, cue, fresh_person,
    },
    support::*,
};

async fn bot_with(limits: Value) -> Bot {
    Bot::builder().on(Platform::ALL).open().config(json!({"limits": limits})).start().await
}

async fn always_on(bot: &Bot, platform: Platform) -> Seat {
    let room = bot.group(platform);
    owner_says(bot, room, "/activation always", "always").await;
    room
}

/// Says something that does not address the bot, and returns its cue.
fn chat(bot: &Bot, seat: Seat, step: impl Into<Step>) -> String {
    let cue = cue();
    bot.model.script(&cue, [step]);
    bot.say(seat, &cue);
    cue
}

fn typing_signs(bot: &Bot, room: Seat) -> usize {
    match room.platform {
        Telegram => bot.telegram.calls("sendChatAction").iter().filter(|it| it.chat() == Some(room.chat)).count(),
        Discord => bot.discord.calls(&format!("/channels/{}/typing", room.chat)).len(),
    }
}

#[tokio::test]
async fn a_message_that_did_not_address_the_bot_draws_no_typing_and_no_ack() {
    let bot = bot_with(json!({})).await;
    for platform in Platform::ALL {
        let room = always_on(&bot, platform).await;
        chat(&bot, room, "NO_REPLY");
        chat(&bot, room.by(fresh_person()), "Leeks go in in March.");
        bot.wait_for_text(room, "Leeks").await;
        assert_eq!(typing_signs(&bot, room), 0);
    }
    assert_eq!((bot.telegram.calls("setMessageReaction").len(), bot.discord.calls("/reactions/").len()), (0, 0));
}

#[tokio::test]
async fn a_message_that_addressed_it_there_draws_typing() {
    let bot = bot_with(json!({})).await;
    for platform in Platform::ALL {
        bot.ask(always_on(&bot, platform).await, [Step::stall()]);
    }
    bot.telegram.wait_for_calls("sendChatAction", 1).await;
    bot.discord.wait_for_calls("/typing", 1).await;
}

#[tokio::test]
async fn only_someone_who_addresses_the_bot_is_told_of_a_limit() {
    let cases = [(json!({"dailyTokens": {"guest": 1}}), "budget"), (json!({"guestTurnsPerMinute": 1}), "in a minute")];
    for (limits, notice) in cases {
        let bot = bot_with(limits).await;
        for platform in Platform::ALL {
            let room = always_on(&bot, platform).await;
            for _ in 0..3 {
                chat(&bot, room, "NO_REPLY");
                bot.turn(room.by(OWNER), "hello").await;
            }
            assert_eq!(bot.count(room, notice), 0);
            bot.ask(room, ["Yes."]);
            bot.wait_for_text(room, notice).await;
        }
    }
}

#[tokio::test]
async fn a_model_that_fails_at_chatter_draws_no_notice() {
    let bot = bot_with(json!({})).await;
    for platform in Platform::ALL {
        let room = always_on(&bot, platform).await;
        chat(&bot, room, refused());
        bot.turn(room.by(OWNER), "hello").await;
        assert_eq!(bot.texts(room).len(), 2, "{:?}", bot.texts(room));
    }
}

#[tokio::test]
async fn a_full_queue_is_not_announced_for_chatter() {
    let bot = bot_with(json!({"waitingMessages": 1})).await;
    for platform in Platform::ALL {
        let room = always_on(&bot, platform).await;
        bot.model.wait_for(&chat(&bot, room, Step::stall())).await;
        chat(&bot, room, "NO_REPLY");
        owner_says(&bot, room, "/stop", "Stopped").await;
        assert_eq!(bot.count(room, "are waiting"), 0);
    }
}

#[tokio::test]
async fn the_model_is_told_which_messages_did_not_address_it_and_only_in_such_a_room() {
    let bot = bot_with(json!({})).await;
    for platform in Platform::ALL {
        let room = always_on(&bot, platform).await;
        let overheard = bot.model.wait_for(&chat(&bot, room, "NO_REPLY")).await;
        assert_has(&overheard.raw, &["You hear every message here"]);
        assert_has(overheard.newest_user_text(), &[", unaddressed]"]);
        assert_lacks(bot.turn(room, "hello").await.newest_user_text(), &["unaddressed"]);
        for elsewhere in [bot.group(platform), bot.guest(platform)] {
            assert_lacks(&bot.turn(elsewhere, "hello").await.raw, &["unaddressed"]);
        }
    }
}
