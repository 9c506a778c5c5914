//! Topics and threads: each is its own conversation, and only a private thread is its own room.

use std::sync::Arc;

use pinchbot_fakes::model::{Hold, Seen, Step};
use serde_json::json;

use crate::{
    harness::{
        Bot,
        Platform::{Discord, Telegram},
        Seat, cue,
    },
    support::*,
};

/// Asks in topic 12, where the model writes a file and answers in two parts. Returns the parts' topics.
async fn ask_about_bees(bot: &Bot, forum: Seat) -> [Option<i64>; 2] {
    bot.model.script("about bees", [write("plan.md", "two hives"), Step::text("Buzz. ".repeat(1000))]);
    bot.telegram.message(forum.chat, forum.sender, "Wren, about bees").topic(12).send();
    let parts = bot.telegram.wait_for_sent(forum.chat, 2).await;
    [parts[0].topic, parts[1].topic]
}

#[tokio::test]
async fn all_that_a_question_causes_stays_in_its_topic() {
    let bot = Bot::builder().open().start().await;
    let forum = bot.group(Telegram);
    assert_eq!(ask_about_bees(&bot, forum).await, [Some(12); 2]);
    assert_eq!(bot.telegram.wait_for_calls("sendChatAction", 1).await[0].params["message_thread_id"], 12);
}

#[tokio::test]
async fn topics_share_their_groups_folder_but_not_their_history() {
    let bot = Bot::builder().open().start().await;
    let forum = bot.group(Telegram);
    ask_about_bees(&bot, forum).await;
    bot.model.script("about money", [read("plan.md"), "Costly.".into()]);
    bot.telegram.message(forum.chat, forum.sender, "Wren, about money").topic(13).send();
    assert_eq!(bot.telegram.wait_for_text(forum.chat, "Costly.").await.topic, Some(13));
    let request = &bot.model.requests_for("about money")[1];
    assert_eq!((request.user_texts().len(), request.tool_results()), (1, vec!["two hives"]));
}

#[tokio::test]
async fn a_new_thread_inherits_its_channels_access_and_folder_but_not_its_history() {
    let bot = Bot::builder().on([Discord]).start().await;
    let channel = bot.group(Discord);
    owner_says(&bot, channel, "/allow", "Everyone here").await;
    bot.turn_with(channel, "about bees", [write("plan.md", "two hives")]).await;

    let thread = channel.in_thread(bot.discord.thread(channel.channel(), "money"));
    let requests = bot.turn_with(thread, "about money", [read("plan.md")]).await;
    assert_eq!((requests[1].user_texts().len(), requests[1].tool_results()), (1, vec!["two hives"]));
    assert_eq!(bot.texts(channel).len(), 2);
}

#[tokio::test]
async fn a_private_thread_and_its_channel_see_nothing_of_each_other() {
    let bot = Bot::builder().on([Discord]).start().await;
    let channel = bot.group(Discord);
    let thread = channel.in_thread(bot.discord.private_thread(channel.channel(), "surprise"));
    owner_says(&bot, channel, "/allow", "Everyone here").await;
    bot.say(thread, "it is for Kim");
    let requests = bot.turn_with(thread, "note the gift", [write("gift.md", "a kite")]).await;
    assert_eq!(requests[1].tool_results(), ["Saved."]);

    let sideways = format!("../discord-{}/gift.md", thread.chat);
    let requests = bot.turn_with(channel, "any secrets?", [read("gift.md"), read(&sideways)]).await;
    assert_lacks(&requests[2].raw, &["a kite", "it is for Kim"]);
}

/// Asks in a topic of a Telegram direct chat, and returns the last request once it is answered there.
async fn turn_in_topic(bot: &Bot, seat: Seat, topic: i64, text: &str) -> Arc<Seen> {
    let answer = cue();
    bot.model.script(text, [answer.as_str()]);
    bot.telegram.message(seat.chat, seat.sender, text).topic(topic).send();
    assert_eq!(bot.telegram.wait_for_text(seat.chat, &answer).await.topic, Some(topic));
    bot.model.requests_for(text).pop().unwrap()
}

#[tokio::test]
async fn topics_in_a_direct_chat_are_separate_conversations() {
    let bot = Bot::builder().open().start().await;
    for seat in [bot.owner(Telegram), bot.guest(Telegram)] {
        let [taxes, holiday, again] = [cue(), cue(), cue()];
        turn_in_topic(&bot, seat, 11, &taxes).await;
        assert_lacks(&turn_in_topic(&bot, seat, 12, &holiday).await.raw, &[&taxes]);
        assert_lacks(&bot.turn(seat, "outside topics").await.raw, &[&taxes, &holiday]);
        assert_has(&turn_in_topic(&bot, seat, 11, &again).await.raw, &[&taxes]);
    }
}

#[tokio::test]
async fn one_of_the_owners_topics_does_not_wait_for_another() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let hold = Hold::new();
    bot.model.script("a slow task", [Step::text("At last.").held(&hold)]);
    bot.telegram.message(owner.chat, owner.sender, "a slow task").topic(11).send();
    bot.model.wait_for("a slow task").await;
    turn_in_topic(&bot, owner, 12, "a quick one").await;
    assert_eq!(bot.count(owner, "At last."), 0);
}

#[tokio::test]
async fn quoting_an_exposed_answer_from_one_of_the_owners_topics_exposes_another() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    bot.model.script("passed on", ["Words from outside."]);
    let origin = json!({"type": "hidden_user", "date": 1, "sender_user_name": "Ann"});
    bot.telegram.message(owner.chat, owner.sender, "passed on").with("forward_origin", origin).topic(11).send();
    let answer = bot.telegram.wait_for_text(owner.chat, "Words from outside.").await;
    let exposed = "SELECT count(*) FROM sessions WHERE session = 'main:main:12' AND tainted = 1";
    turn_in_topic(&bot, owner, 12, "my own words").await;
    assert_eq!(bot.count_rows(exposed).await, 0);

    bot.model.script("about that", ["Seen."]);
    bot.telegram.message(owner.chat, owner.sender, "about that").reply_to(&answer).topic(12).send();
    bot.wait_for_text(owner, "Seen.").await;
    assert_eq!(bot.count_rows(exposed).await, 1);
}

#[tokio::test]
async fn forgetting_the_owners_chat_erases_its_topics() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    turn_in_topic(&bot, owner, 11, "the tax return").await;
    bot.answer_to(owner, "/forget").await;
    bot.answer_to(owner, "/forget yes").await;
    assert_lacks(&turn_in_topic(&bot, owner, 11, "what was it").await.raw, &["tax return"]);
}
