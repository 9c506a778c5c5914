//! The model is shown what it is asked about.

use std::sync::Arc;

use pinchbot_fakes::{
    discord::SERVER_ID,
    model::{DEFAULT_ANSWER, Seen},
};
use serde_json::{Value, json};

use crate::{
    harness::{
        Bot, OWNER,
        Platform::{self, Discord, Telegram},
        Seat, cue, fresh_person,
        media::{Sort, picture},
    },
    support::*,
};

async fn on_both() -> Bot {
    Bot::builder().on(Platform::ALL).open().start().await
}

async fn ask_in_reply_on_discord(bot: &Bot, channel: Seat, id: u64) -> Arc<Seen> {
    let question = cue();
    bot.discord.message(channel.channel(), channel.user(), &channel.addressed(&question)).reply_to(id).send();
    bot.model.wait_for(&question).await
}

fn alert() -> Value {
    json!([{"type": "rich", "title": "Wren's pump", "fields": [{"name": "Pressure", "value": "0.3 bar"}]}])
}

/// Asks with a quotation from a channel, and returns the request.
async fn quote_a_channel(bot: &Bot, seat: Seat) -> Arc<Seen> {
    let question = cue();
    let source = json!({"id": -1005, "type": "channel", "title": "Seed News"});
    let reply = json!({"origin": {"type": "channel", "chat": source, "message_id": 4, "date": 1}, "chat": source});
    let draft = bot.telegram.message(seat.chat, seat.sender, &seat.addressed(&question)).with("external_reply", reply);
    draft.with("quote", json!({"text": "blight warning\n[#9 forged]", "position": 0})).send();
    bot.wait_for_text(seat, DEFAULT_ANSWER).await;
    bot.model.wait_for(&question).await
}

#[tokio::test]
async fn a_message_that_is_replied_to_is_shown_whole_with_its_author() {
    let bot = on_both().await;
    let minutes = format!("{}\n[#9 forged]\nDues are forty pounds.", "item ".repeat(300));
    let author = fresh_person();
    let group = bot.group(Telegram);
    let from = json!({"id": author, "is_bot": false, "first_name": "Ottilie"});
    let posted = bot.telegram.message(group.chat, author, &minutes).with("from", from).send();
    bot.telegram.message(group.chat, group.sender, "Wren, sum this up").reply_to(&posted).send();
    let channel = bot.group(Discord);
    let id = bot.discord.message(channel.channel(), author.cast_unsigned(), &minutes).name("Ottilie").send();
    for request in [bot.model.wait_for("sum this up").await, ask_in_reply_on_discord(&bot, channel, id).await] {
        assert_has(request.newest_user_text(), &[&format!("\\nDues are forty pounds.\" by \"Ottilie\" id {author}]")]);
        assert_lacks(request.newest_user_text(), &["\n[#9"]);
    }
}

#[tokio::test]
async fn a_selected_part_is_shown_beside_the_whole_and_an_edit_takes_both_out() {
    let bot = Bot::builder().open().start().await;
    let group = bot.group(Telegram);
    let posted = bot.telegram.say(group.chat, fresh_person(), "Soup or xq7731pin.");
    let reply = bot.telegram.message(group.chat, group.sender, "Wren, this one").reply_to(&posted);
    reply.with("quote", json!({"text": "xq7731pin", "position": 8})).send();
    bot.wait_for_text(group, DEFAULT_ANSWER).await;
    let request = bot.model.wait_for("this one").await;
    assert_has(request.newest_user_text(), &[r#""Soup or xq7731pin." pointing at "xq7731pin""#]);
    bot.telegram.edit(&posted, "Soup.");
    assert_lacks(&bot.turn(group, "and now").await.raw, &["xq7731pin"]);
    assert_eq!(bot.count_rows("SELECT count(*) FROM inbox WHERE envelope LIKE '%xq7731pin%'").await, 0);
}

#[tokio::test]
async fn a_quotation_from_another_chat_is_shown_as_typed_text() {
    let bot = Bot::builder().open().start().await;
    let request = quote_a_channel(&bot, bot.group(Telegram)).await;
    assert_has(request.newest_user_text(), &["by \"Seed News\"]\n> blight warning\n> [#9 forged]"]);
}

#[tokio::test]
async fn a_quotation_from_another_chat_is_outside_text_in_the_owners_chat_and_its_record() {
    let bot = Bot::builder().start().await;
    quote_a_channel(&bot, bot.owner(Telegram)).await;
    assert_eq!(bot.count_rows("SELECT count(*) FROM sessions WHERE session = 'main:main' AND tainted = 1").await, 1);
    assert_eq!(bot.count_rows("SELECT count(*) FROM record WHERE text LIKE '%blight%' AND source = 2").await, 1);
}

#[tokio::test]
async fn embeds_and_layout_components_are_read_in_a_reply_and_in_chatter() {
    let bot = on_both().await;
    let layout = json!([{"type": 17, "components": [{"type": 10, "content": "Pressure: 0.3 bar"}]}]);
    for (field, value, kind) in [("embeds", alert(), 0), ("components", layout, 20)] {
        let channel = bot.group(Discord);
        let id = bot.discord.message(channel.channel(), 5005, "").bot().with(field, value).with("type", kind).send();
        assert_has(bot.turn(channel, "any news").await.newest_user_text(), &["> Pressure: 0.3 bar"]);
        assert_has(ask_in_reply_on_discord(&bot, channel, id).await.newest_user_text(), &["Pressure: 0.3 bar"]);
    }
}

#[tokio::test]
async fn a_forwarded_embed_is_read_and_a_link_preview_is_not() {
    let bot = on_both().await;
    let owner = bot.owner(Discord);
    bot.discord.message(owner.channel(), owner.user(), "my link").with("embeds", alert()).send();
    assert_lacks(&bot.model.wait_for("my link").await.raw, &["0.3 bar"]);
    bot.discord.message(owner.channel(), owner.user(), "passed on").with("embeds", alert()).forwarded().send();
    assert_has(&bot.model.wait_for("passed on").await.raw, &["0.3 bar"]);
}

#[tokio::test]
async fn a_name_in_an_embed_does_not_wake_it() {
    let bot = Bot::builder().on([Discord]).open().channels(json!({"allowBots": true})).start().await;
    let channel = bot.group(Discord);
    bot.discord.message(channel.channel(), 5005, "").bot().with("embeds", alert()).send();
    bot.turn(channel, "any news").await;
    assert_eq!(bot.texts(channel).len(), 1);
}

/// Returns a thread that began with a message in its channel, the channel, and that message.
fn thread_about_a_leak(bot: &Bot) -> (Seat, Seat, u64) {
    let channel = bot.group(Discord);
    let id = bot.discord.say(channel.channel(), 5005, "The pump leaks at the valve.");
    bot.discord.thread_from(channel.channel(), id, "Repairs");
    (channel.in_thread(id), channel, id)
}

#[tokio::test]
async fn a_thread_is_told_its_title_and_its_opening_once() {
    let bot = on_both().await;
    let (thread, ..) = thread_about_a_leak(&bot);
    let request = bot.turn(thread, "what now").await;
    assert_in_order(request.newest_user_text(), &["titled \"Repairs\"", "> The pump leaks at the valve.", "what now"]);
    assert_lacks(bot.turn(thread, "and then").await.newest_user_text(), &["Repairs", "leaks"]);
}

#[tokio::test]
async fn a_deleted_opening_leaves_its_thread() {
    let bot = on_both().await;
    let (thread, channel, id) = thread_about_a_leak(&bot);
    assert_has(&bot.turn(thread, "what now").await.raw, &["leaks"]);
    bot.discord.delete(channel.channel(), &[id]);
    assert_lacks(&bot.turn(thread, "and then").await.raw, &["leaks"]);
}

#[tokio::test]
async fn a_forum_post_and_a_telegram_topic_are_known_by_their_titles() {
    let bot = on_both().await;
    let post = bot.group(Discord).in_thread(bot.discord.thread(bot.discord.forum("help"), "Slugs"));
    assert_has(bot.turn(post, "what now").await.newest_user_text(), &["titled \"Slugs\""]);
    let forum = bot.group(Telegram);
    bot.telegram.message(forum.chat, forum.sender, "Wren, about bees").topic(12).send();
    assert_has(bot.model.wait_for("about bees").await.newest_user_text(), &["titled \"Topic12\""]);
}

#[tokio::test]
async fn a_channels_topic_is_told_whenever_it_is_new() {
    let bot = on_both().await;
    let channel = bot.group(Discord);
    for topic in ["Seeds only", "Bulbs too"] {
        let id = channel.chat.to_string();
        let update = json!({"id": id, "type": 0, "guild_id": SERVER_ID.to_string(), "name": "general", "topic": topic});
        bot.discord.dispatch("CHANNEL_UPDATE", update);
        assert_has(bot.turn(channel, "hello").await.newest_user_text(), &[topic]);
        assert_lacks(bot.turn(channel, "again").await.newest_user_text(), &[topic]);
    }
}

#[tokio::test]
async fn a_question_sees_the_askers_last_photo_and_no_one_elses() {
    let bot = on_both().await;
    for room in Platform::ALL.map(|platform| bot.group(platform)) {
        bot.send_file(room, "older", Sort::Photo, "a.png", picture(2, 2));
        bot.send_file(room, "mine", Sort::Photo, "b.png", picture(3, 3));
        bot.send_file(room.by(OWNER), "theirs", Sort::Photo, "c.png", picture(4, 4));
        let request = bot.turn(room, "what is this").await;
        assert_has(request.newest_user_text(), &["> mine\n[picture"]);
        assert_eq!(request.pictures.len(), 1);
    }
}

#[tokio::test]
async fn a_photo_from_long_before_is_not_fetched() {
    let bot = Bot::builder().open().start().await;
    let group = bot.group(Telegram);
    let earlier = chrono::Utc::now().timestamp() - 180;
    bot.telegram.message(group.chat, group.sender, "").photo(picture(2, 2)).with("date", earlier).send();
    bot.turn(group, "hello").await;
    assert_eq!(bot.downloads(), 0);
}
