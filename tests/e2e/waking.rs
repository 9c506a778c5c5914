//! What wakes the bot in a group, and what it makes of the rest.

use pinchbot_fakes::{
    discord::{BOT_ID, BOT_ROLE},
    model::DEFAULT_ANSWER,
};
use serde_json::json;

use crate::{
    harness::{
        Bot, OWNER,
        Platform::{self, Discord, Telegram},
        Seat, fresh_person,
        workspace::EMOJI,
    },
    support::*,
};

/// Whether what was just posted in a new room woke the bot. Someone else asks, since one sender's turns may be joined.
async fn woke(bot: &Bot, room: Seat) -> bool {
    bot.turn(room.by(fresh_person()), "anything?").await;
    bot.count(room, DEFAULT_ANSWER) > 0
}

async fn wakes(bot: &Bot, platform: Platform, text: &str) -> bool {
    let room = bot.group(platform);
    bot.say(room, text);
    woke(bot, room).await
}

#[tokio::test]
async fn the_name_and_the_emoji_wake_it_and_near_misses_do_not() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    let cases = [
        ("wren, lunch?", true),
        (EMOJI, true),
        ("pass me the wrench", false),
        ("see https://example.com/wren", false),
        ("@everyone lunch", false),
    ];
    for platform in Platform::ALL {
        for (text, expected) in cases {
            assert_eq!(wakes(&bot, platform, text).await, expected, "{platform:?}: {text}");
        }
    }
}

#[tokio::test]
async fn an_edit_to_the_identity_counts_at_once_however_it_is_typed() {
    let bot = Bot::builder().open().start().await;
    assert!(wakes(&bot, Telegram, "Wren?").await);
    let cases = [
        ("\u{feff}- 名字：墨\r\n- Emoji: _(pick one)_\r\n", "@墨 几点了", "Wren?"),
        ("NAME: Éva", "éva, lunch?", "Maéva called"),
        ("- **Name:** `Robin`\n- **Emoji:** 🐈", "robin, hi", "my 🐈\u{200d}⬛ sleeps"),
        ("- **Emoji:** ☀", "☀\u{fe0f} hello", "robin, hi"),
    ];
    for (identity, waking, other) in cases {
        bot.write("workspace/IDENTITY.md", identity);
        assert!(wakes(&bot, Telegram, waking).await, "{waking}");
        assert!(!wakes(&bot, Telegram, other).await, "{other}");
    }
}

#[tokio::test]
async fn each_name_wakes_it_under_a_label_in_any_language() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    bot.write("workspace/IDENTITY.md", "- **Nombre:** Nora (小诺), the garden helper");
    for platform in Platform::ALL {
        for (text, expected) in [("Nora?", true), ("小诺，你好", true), ("ask the garden helper", false)] {
            assert_eq!(wakes(&bot, platform, text).await, expected, "{platform:?}: {text}");
        }
    }
}

#[tokio::test]
async fn a_reply_to_the_bot_wakes_it() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    let group = bot.group(Telegram);
    let channel = bot.group(Discord);
    bot.turn(group, "hello").await;
    bot.telegram.message(group.chat, group.sender, "why?").reply_to(&bot.telegram.sent(group.chat)[0]).send();
    assert!(woke(&bot, group).await);

    bot.turn(channel, "hello").await;
    let answer = bot.discord.sent(channel.channel())[0].id;
    bot.discord.message(channel.channel(), channel.user(), "why?").reply_to(answer).send();
    assert!(woke(&bot, channel).await);
}

#[tokio::test]
async fn neither_a_topics_opening_nor_an_edit_wakes_it() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    let forum = bot.group(Telegram);
    bot.telegram.message(forum.chat, OWNER, "in a topic that the bot opened").topic(12).send();
    let mut question = bot.telegram.message(forum.chat, forum.sender, "Wren?").topic(12).send().json;
    bot.wait_for_text(forum, DEFAULT_ANSWER).await;
    question["text"] = "Wren? (edited)".into();
    bot.telegram.push(json!({"edited_message": question}));
    bot.model.script("the last", ["The end."]);
    bot.telegram.message(forum.chat, OWNER, "Wren, the last").topic(12).send();
    bot.wait_for_text(forum, "The end.").await;
    assert_eq!(bot.texts(forum).len(), 2);
}

#[tokio::test]
async fn its_own_role_wakes_it() {
    let bot = Bot::builder().on([Discord]).open().start().await;
    let by_role = bot.group(Discord);
    let message = bot.discord.message(by_role.channel(), by_role.user(), &format!("<@&{BOT_ROLE}> hello"));
    message.with("mention_roles", json!([BOT_ROLE.to_string()])).send();
    assert!(woke(&bot, by_role).await);
}

#[tokio::test]
async fn another_bot_never_wakes_it() {
    let bot = Bot::builder().on([Discord]).open().start().await;
    let by_bot = bot.group(Discord);
    bot.discord.message(by_bot.channel(), by_bot.user(), &format!("<@{BOT_ID}> Wren, hello")).bot().send();
    assert!(!woke(&bot, by_bot).await);
}

#[tokio::test]
async fn a_groups_rule_narrows_or_widens_the_triggers() {
    let mut bot = Bot::builder().open().build().await;
    let narrow = bot.group(Telegram);
    let wide = bot.group(Telegram);
    bot.configure(json!({"channels": {"telegram": {"groups": {
        narrow.chat.to_string(): {"wakeOn": ["mention", "name"]},
        wide.chat.to_string(): {"requireMention": false},
        "*": {},
    }}}}));
    bot.start().await;
    for (room, text, expected) in [(narrow, EMOJI, false), (narrow, "Wren?", true), (wide, "nice weather", true)] {
        bot.say(room, text);
        assert_eq!(woke(&bot, room).await, expected, "{text}");
    }
}

#[tokio::test]
async fn mention_patterns_replace_the_name() {
    let mut bot = Bot::builder().open().build().await;
    bot.configure(json!({"messages": {"groupChat": {"mentionPatterns": ["\\bbutler\\b"]}}}));
    bot.start().await;
    assert!(wakes(&bot, Telegram, "Butler, tea").await);
    assert!(!wakes(&bot, Telegram, "Wren, tea").await);
}

#[tokio::test]
async fn the_latest_fifty_other_messages_are_context_once_and_cost_no_model_call() {
    let mut bot = Bot::builder().open().env("PINCHBOT_LOG", "debug").start().await;
    let group = bot.group(Telegram);
    let ids: Vec<_> = (1..=52).map(|number| bot.say(group, &format!("remark {number}."))).collect();
    assert_has(&bot.wait_for_log(&format!("message {} ", ids[51])).await.to_lowercase(), &["not addressed"]);
    bot.telegram.wait_until_confirmed().await;
    bot.restart().await;

    let request = bot.turn(group, "what did I miss?").await;
    assert_in_order(request.newest_user_text(), &["remark 3.", "remark 52.", "what did I miss?"]);
    assert_lacks(&request.raw, &["remark 2."]);
    assert_lacks(bot.turn(group, "and now?").await.newest_user_text(), &["remark"]);
    assert_eq!(bot.model.requests().len(), 2);
}

/// The chatter that a turn hears is limited to two messages. Returns a channel too.
async fn with_short_history() -> (Bot, Seat) {
    let limit = json!({"messages": {"groupChat": {"historyLimit": 2}}});
    let bot = Bot::builder().on([Discord]).open().config(limit).start().await;
    let channel = bot.group(Discord);
    (bot, channel)
}

#[tokio::test]
async fn chatter_keeps_to_the_configured_limit() {
    let (bot, channel) = with_short_history().await;
    for text in ["too old", "apples", "pears"] {
        bot.say(channel, text);
    }
    let request = bot.turn(channel, "well?").await;
    assert_has(&request.raw, &["apples", "pears"]);
    assert_lacks(&request.raw, &["too old"]);
}

#[tokio::test]
async fn deleted_chatter_is_not_heard_and_takes_no_place() {
    let (bot, channel) = with_short_history().await;
    let [.., regretted] = ["apples", "pears", "regretted"].map(|text| bot.say(channel, text));
    bot.discord.delete(channel.channel(), &[regretted.cast_unsigned()]);
    let request = bot.turn(channel, "well?").await;
    assert_has(&request.raw, &["apples", "pears"]);
    assert_lacks(&request.raw, &["regretted"]);
}

#[tokio::test]
async fn an_agent_may_have_its_own_limit_on_chatter() {
    let agents = json!({"agents": {"list": [{"id": "main", "groupChat": {"historyLimit": 1}}]}});
    let bot = Bot::builder().on([Discord]).open().config(agents).start().await;
    let channel = bot.group(Discord);
    for text in ["too old", "apples"] {
        bot.say(channel, text);
    }
    let request = bot.turn(channel, "well?").await;
    assert_has(&request.raw, &["apples"]);
    assert_lacks(&request.raw, &["too old"]);
}
