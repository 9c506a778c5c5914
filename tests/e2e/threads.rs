//! Topics and threads: each is its own conversation, and only a private thread is its own room.

use pinchbot_fakes::model::Step;

use crate::{
    harness::{
        Bot,
        Platform::{Discord, Telegram},
        Seat,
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
