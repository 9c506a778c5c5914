//! What people do to a message after it is sent: edit it, react to it, delete it.

use pinchbot_fakes::model::DEFAULT_ANSWER;

use crate::{
    harness::{
        Bot,
        Platform::{self, Discord},
    },
    support::*,
};

#[tokio::test]
async fn an_edit_replaces_chatter_and_can_wake_the_bot_once() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for group in Platform::ALL.map(|platform| bot.group(platform)) {
        let remark = bot.say(group, "we meet on Mnoday");
        let question = bot.say(group, "when?");
        bot.edit(group, remark, "we meet on Friday");
        bot.edit(group, question, "Wren, when?");
        bot.wait_for_text(group, DEFAULT_ANSWER).await;
        bot.edit(group, question, "Wren, when and where?");
        let request = bot.turn(group, "thanks").await;
        assert_in_order(&request.raw, &["Friday", "when and where", "has edited"]);
        assert_lacks(&request.raw, &["Mnoday", "Wren, when?"]);
        assert_eq!(bot.texts(group).len(), 2);
    }
}

#[tokio::test]
async fn an_edit_in_a_direct_chat_is_context_and_never_a_command() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for guest in Platform::ALL.map(|platform| bot.guest(platform)) {
        let id = bot.say(guest, "my bicycle is green");
        bot.wait_for_text(guest, DEFAULT_ANSWER).await;
        bot.edit(guest, id, "/new");
        assert_has(&bot.turn(guest, "what colour?").await.raw, &[DEFAULT_ANSWER, &format!("has edited #{id}")]);
        assert_eq!(bot.texts(guest).len(), 2);
    }
}

#[tokio::test]
async fn a_reaction_to_the_bots_message_is_context_and_costs_no_model_call() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for group in Platform::ALL.map(|platform| bot.group(platform)) {
        bot.telegram.make_admin(group.chat);
        bot.turn(group, "hello").await;
        let ours = bot.shown(group)[0].id;
        let theirs = bot.say(group, "nice day");
        bot.react(group, ours, "👎");
        bot.react(group, theirs, "🔥");
        let request = bot.turn(group, "well?").await;
        assert_has(request.newest_user_text(), &[&format!("reacts to your #{ours}"), "> 👎"]);
        assert_lacks(&request.raw, &["🔥"]);
    }
    assert_eq!(bot.model.requests().len(), 4);
}

#[tokio::test]
async fn a_deleted_message_reaches_no_model_and_takes_its_later_edits_along() {
    let bot = Bot::builder().on([Discord]).open().start().await;
    let channel = bot.group(Discord);
    let question = bot.say(channel, "Wren, hello");
    bot.wait_for_text(channel, DEFAULT_ANSWER).await;
    bot.edit(channel, question, "Wren, my pin is 7731 x");
    let ids = [question, bot.say(channel, "regretted")];
    bot.say(channel, "still here");
    bot.discord.delete(channel.channel(), &ids.map(i64::cast_unsigned));
    let request = bot.turn(channel, "well?").await;
    assert_has(&request.raw, &["still here"]);
    assert_lacks(&request.raw, &["my pin", "regretted"]);
}
