//! `autoThread`, forums, and talk with other bots.

use pinchbot_fakes::{
    discord::{self, BOT_ID},
    model::DEFAULT_ANSWER,
    telegram,
};
use serde_json::json;

use crate::{
    harness::{
        Bot, Builder,
        Platform::{self, Discord, Telegram},
        Seat, cue, fresh_person,
    },
    message_tool::message,
    support::*,
};

fn with_threads() -> Builder {
    let rules = json!({"*": {"autoThread": true}});
    let channels = json!({"telegram": {"groups": rules}, "discord": {"guilds": rules}});
    Bot::builder().on(Platform::ALL).open().config(json!({"channels": channels}))
}

fn say_as_bot(bot: &Bot, seat: Seat, text: &str) {
    let id = fresh_person();
    if seat.platform == Discord {
        bot.discord.message(seat.channel(), id.cast_unsigned(), text).bot().send();
    } else {
        let mut from = telegram::user(id);
        from["is_bot"] = true.into();
        bot.telegram.message(seat.chat, id, text).with("from", from).send();
    }
}

/// Asks about bees in a channel, and waits for the answer in the thread that this opens. Returns the question's id.
async fn ask_about_bees(bot: &Bot, channel: Seat) -> u64 {
    bot.model.script("about bees", [message(json!({"action": "react", "emoji": "🐝"})), "Two hives.".into()]);
    let question = bot.say(channel, &format!("<@{BOT_ID}> about bees")).cast_unsigned();
    let thread = channel.in_thread(question);
    bot.wait_for_text(thread, "Two hives.").await;
    question
}

#[tokio::test]
async fn a_conversation_on_discord_gets_a_thread_in_which_no_mention_is_needed() {
    let bot = with_threads().start().await;
    let channel = bot.group(Discord);
    let question = ask_about_bees(&bot, channel).await;
    let thread = channel.in_thread(question);
    assert_eq!(bot.discord.threads(channel.channel()), [(question, "about bees".into())]);
    assert_eq!(bot.answer_to(thread, "and honey?").await, DEFAULT_ANSWER);
    assert!(bot.model.wait_for("and honey?").await.contains("Two hives."));
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn a_reaction_from_the_new_thread_reaches_the_question_in_the_channel() {
    let bot = with_threads().start().await;
    let channel = bot.group(Discord);
    let question = ask_about_bees(&bot, channel).await;
    assert!(bot.discord.reactions(question).contains(&"🐝".into()));
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn each_question_in_the_channel_gets_a_thread_of_its_own() {
    let bot = with_threads().start().await;
    let channel = bot.group(Discord);
    ask_about_bees(&bot, channel).await;
    bot.say(channel, "not for the bot");
    let other = channel.in_thread(bot.say(channel, "Wren, about money").cast_unsigned());
    bot.wait_for_text(other, DEFAULT_ANSWER).await;
    assert_lacks(&bot.model.wait_for("about money").await.raw, &["bees"]);
    assert_eq!((bot.texts(channel).len(), bot.discord.threads(channel.channel()).len()), (0, 2));
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn a_conversation_in_a_telegram_forum_gets_a_topic() {
    let bot = with_threads().start().await;
    let forum = bot.group(Telegram);
    bot.telegram.make_forum(forum.chat);
    bot.telegram.make_admin(forum.chat);
    bot.say(forum, &forum.addressed("about bees"));
    let topic = bot.telegram.wait_for_text(forum.chat, DEFAULT_ANSWER).await.topic.unwrap();
    assert_eq!(bot.telegram.topics(forum.chat), [(topic, "about bees".into())]);
    bot.telegram.message(forum.chat, forum.sender, "and honey?").topic(topic).send();
    assert!(bot.model.wait_for("and honey?").await.contains("about bees"));
}

#[tokio::test]
async fn without_the_right_to_open_threads_the_channel_is_answered_and_the_owner_told_once() {
    let bot = with_threads().start().await;
    bot.discord.fail_always("/threads", discord::Fault::Error { status: 403, code: 50013 });
    let channel = bot.group(Discord);
    let owner = bot.owner(Discord);
    bot.turn(channel, "hello").await;
    bot.turn(channel, "again").await;
    bot.wait_for_text(owner, "can't open threads").await;
    bot.turn(owner, "why?").await;
    assert_eq!(bot.count(owner, "can't open threads"), 1);
}

#[tokio::test]
async fn a_forum_post_is_answered_in_the_post() {
    let bot = Bot::builder().on([Discord]).open().start().await;
    let post = bot.group(Discord).in_thread(bot.discord.thread(bot.discord.forum("help"), "slugs"));
    assert_has(&bot.turn(post, "what now?").await.system(), &[&post.chat.to_string()]);
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn allowed_bots_get_a_few_rounds_until_a_person_speaks() {
    let limits = json!({"limits": {"botRounds": 2}});
    let bot = Bot::builder().on(Platform::ALL).open().channels(json!({"allowBots": true})).config(limits).start().await;
    for group in Platform::ALL.map(|platform| bot.group(platform)) {
        let cues = [cue(), cue(), cue(), cue(), cue()];
        cues[..4].iter().for_each(|cue| say_as_bot(&bot, group, &group.addressed(cue)));
        bot.turn(group, "enough").await;
        assert_eq!(bot.texts(group).len(), 3);
        say_as_bot(&bot, group, &group.addressed(&cues[4]));
        assert_has(bot.model.wait_for(&cues[4]).await.newest_user_text(), &["(bot)"]);
    }
}

#[tokio::test]
async fn with_mentions_only_a_bot_cannot_wake_ours_by_name_or_give_it_commands() {
    let bot = Bot::builder().on([Discord]).open().channels(json!({"allowBots": "mentions"})).start().await;
    let channel = bot.group(Discord);
    say_as_bot(&bot, channel, "Wren, hello");
    say_as_bot(&bot, channel, &channel.addressed("/status"));
    bot.turn(channel, "hello").await;
    assert_eq!(bot.texts(channel)[0], DEFAULT_ANSWER);
    assert_eq!(bot.texts(channel).len(), 2);
}
