//! An edit or a deletion reaches what the model has been shown already.

use pinchbot_fakes::model::{DEFAULT_ANSWER, Hold, Step};
use serde_json::json;

use crate::{
    harness::{
        Bot, OWNER,
        Platform::{self, Discord},
        Seat, eventually,
        media::{Sort, picture},
    },
    jobs::{act, add},
    support::*,
};

const REGRETTED: &str = "xq7731pin";

async fn in_a_channel() -> (Bot, Seat) {
    let bot = Bot::builder().on([Discord]).open().start().await;
    let channel = bot.group(Discord);
    (bot, channel)
}

fn delete(bot: &Bot, channel: Seat, id: i64) {
    bot.discord.delete(channel.channel(), &[id.cast_unsigned()]);
}

#[tokio::test]
async fn a_deleted_message_leaves_the_context_and_the_rest_stays() {
    let (bot, channel) = in_a_channel().await;
    let ids = [bot.say(channel, REGRETTED), bot.say(channel, "kept"), bot.say(channel, &format!("Wren, {REGRETTED}"))];
    bot.wait_for_text(channel, DEFAULT_ANSWER).await;
    delete(&bot, channel, ids[0]);
    delete(&bot, channel, ids[2]);
    let request = bot.turn(channel, "well?").await;
    assert!(request.raw.matches("[deleted]").count() == 2 && request.contains("> kept"), "{}", request.raw);
    assert_lacks(&request.raw, &[REGRETTED]);
}

#[tokio::test]
async fn an_edited_message_has_only_its_new_words() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for seat in Platform::ALL.into_iter().flat_map(|platform| [bot.group(platform), bot.owner(platform)]) {
        let earlier = bot.texts(seat).len();
        let id = bot.say(seat, &format!("Wren, it is {REGRETTED}"));
        bot.wait_for_shown(seat, earlier + 1).await;
        bot.edit(seat, id, "Wren, it is secret");
        let request = bot.turn(seat, "well?").await;
        assert!(request.contains("it is secret") && !request.contains(REGRETTED), "{}", request.raw);
    }
}

#[tokio::test]
async fn a_message_that_is_deleted_while_it_is_answered_leaves_afterwards() {
    let (bot, channel) = in_a_channel().await;
    let hold = Hold::new();
    bot.model.script(REGRETTED, [Step::text("Slow.").held(&hold)]);
    let id = bot.say(channel, &format!("Wren, {REGRETTED}"));
    bot.model.wait_for(REGRETTED).await;
    delete(&bot, channel, id);
    eventually("the deletion", async || bot.count_rows("SELECT count(*) FROM corrections").await == 1).await;
    hold.release();
    assert_lacks(&bot.turn(channel.by(OWNER), "well?").await.raw, &[REGRETTED]);
}

#[tokio::test]
async fn a_deleted_picture_is_no_longer_shown() {
    let (bot, channel) = in_a_channel().await;
    let id = bot.send_file(channel, "Wren, look", Sort::Photo, "photo.png", picture(20, 20));
    bot.wait_for_text(channel, DEFAULT_ANSWER).await;
    delete(&bot, channel, id);
    assert_eq!(bot.turn(channel, "well?").await.pictures.len(), 0);
}

#[tokio::test]
async fn a_summary_or_a_result_that_may_quote_it_goes_too() {
    let (bot, channel) = in_a_channel().await;
    bot.model.script(SUMMARISE, [Step::text(format!("Someone said {REGRETTED}. <save></save>"))]);
    let id = bot.say(channel, &format!("the code is {REGRETTED}"));
    bot.turn(channel, "hello").await;
    bot.answer_to(channel.by(OWNER), "/compact").await;
    bot.turn_with(channel, "look it up", [Step::call("sessions_history", json!({})), search("code")]).await;
    delete(&bot, channel, id);
    let request = bot.turn(channel, "well?").await;
    assert!(request.contains("earlier messages not shown") && !request.contains(REGRETTED), "{}", request.raw);
}

#[tokio::test]
async fn no_file_keeps_the_words_though_the_model_saw_them_and_no_turn_follows() {
    let bot = Bot::builder().on([Discord]).on_sqlite().open().start().await;
    let channel = bot.group(Discord);
    let id = bot.say(channel, &format!("Wren, {REGRETTED}"));
    bot.wait_for_text(channel, DEFAULT_ANSWER).await;
    bot.say(channel, "chatter");
    bot.turn(channel, "one").await;
    // The history is rebuilt, so it holds the message twice.
    bot.pause(90).await;
    bot.turn(channel, "two").await;
    delete(&bot, channel, id);
    eventually("the words to go", async || bot.files_holding(REGRETTED).is_empty()).await;
}

#[tokio::test]
async fn a_summary_goes_if_the_model_had_only_looked_the_message_up() {
    let (bot, channel) = in_a_channel().await;
    bot.model.script(SUMMARISE, [Step::text(format!("Someone said {REGRETTED}. <save></save>"))]);
    let id = bot.say(channel, &format!("the code is {REGRETTED}"));
    bot.answer_to(channel.by(OWNER), "/new").await;
    bot.turn_with(channel, "look it up", [Step::call("sessions_history", json!({}))]).await;
    bot.answer_to(channel.by(OWNER), "/compact").await;
    delete(&bot, channel, id);
    assert_lacks(&bot.turn(channel, "well?").await.raw, &[REGRETTED]);
}

#[tokio::test]
async fn a_dropped_summary_is_not_taken_for_a_failed_request() {
    let (bot, channel) = in_a_channel().await;
    let id = bot.say(channel, REGRETTED);
    bot.turn(channel, "hello").await;
    bot.answer_to(channel.by(OWNER), "/compact").await;
    delete(&bot, channel, id);
    assert_lacks(&bot.turn(channel, "well?").await.raw, &["stopped or failed"]);
}

#[tokio::test]
async fn a_summary_that_is_older_than_the_message_stays() {
    let (bot, channel) = in_a_channel().await;
    bot.model.script(SUMMARISE, ["We spoke of bicycles."]);
    bot.turn(channel, "hello").await;
    bot.answer_to(channel.by(OWNER), "/compact").await;
    bot.wait_until_at_rest().await;
    bot.run_sql("UPDATE history SET saved_at = saved_at - 3600000").await;
    let id = bot.say(channel, REGRETTED);
    bot.turn(channel, "one").await;
    // The history is rebuilt, so the summary is stored again after the message.
    bot.pause(90).await;
    bot.turn(channel, "two").await;
    delete(&bot, channel, id);
    assert_has(&bot.turn(channel, "well?").await.raw, &["We spoke of bicycles."]);
}

#[tokio::test]
async fn a_deleted_poll_and_the_name_of_a_deleted_file_leave_the_context() {
    let (bot, channel) = in_a_channel().await;
    let poll = bot.discord.message(channel.channel(), channel.user(), "").poll(REGRETTED, &["yes", "no"]).send();
    let file = bot.send_file(channel, "", Sort::Document, &format!("{REGRETTED}.txt"), "words");
    assert_eq!(bot.turn(channel, "hello").await.raw.matches(REGRETTED).count(), 2);
    delete(&bot, channel, poll.cast_signed());
    delete(&bot, channel, file);
    assert_lacks(&bot.turn(channel, "well?").await.raw, &[REGRETTED]);
}

#[tokio::test]
async fn a_deleted_file_leaves_the_reply_that_had_it_read() {
    let (bot, channel) = in_a_channel().await;
    let id = bot.send_file(channel, "", Sort::Document, "pin.txt", REGRETTED);
    bot.discord.message(channel.channel(), channel.user(), "Wren, read it").reply_to(id.cast_unsigned()).send();
    bot.model.wait_for(REGRETTED).await;
    bot.wait_for_text(channel, DEFAULT_ANSWER).await;
    delete(&bot, channel, id);
    let request = bot.turn(channel, "well?").await;
    assert!(request.contains("read it") && !request.contains(REGRETTED), "{}", request.raw);
}

#[tokio::test]
async fn a_search_finds_no_file_of_a_deleted_message_and_still_finds_the_others() {
    let (bot, channel) = in_a_channel().await;
    let id = bot.send_file(channel, "Wren, one", Sort::Document, "pin.txt", format!("the code is {REGRETTED}"));
    bot.wait_for_shown(channel, 1).await;
    bot.send_file(channel, "Wren, two", Sort::Document, "pin.txt", "the code is kept");
    bot.wait_for_shown(channel, 2).await;
    delete(&bot, channel, id);
    let found = bot.results_of(channel, [search("code")]).await.concat();
    assert!(found.contains("the code is kept") && !found.contains(REGRETTED), "{found}");
}

#[tokio::test]
async fn a_deleted_message_leaves_what_is_kept_of_a_refused_request() {
    let (bot, channel) = in_a_channel().await;
    bot.model.otherwise(refused());
    let id = bot.say(channel, &format!("Wren, {REGRETTED}"));
    bot.wait_for_shown(channel, 1).await;
    let holding =
        async || bot.count_rows(&format!("SELECT count(*) FROM turns WHERE record LIKE '%{REGRETTED}%'")).await;
    assert_eq!(holding().await, 1);
    delete(&bot, channel, id);
    eventually("the words to go", async || holding().await == 0).await;
}

#[tokio::test]
async fn another_bots_edit_leaves_the_summary_alone() {
    let (bot, channel) = in_a_channel().await;
    bot.model.script(SUMMARISE, ["A song was playing. <save></save>"]);
    let id = bot.discord.message(channel.channel(), 5005, "Now playing: one").bot().send();
    bot.turn(channel, "hello").await;
    bot.answer_to(channel.by(OWNER), "/compact").await;
    bot.discord.edit(channel.channel(), id, "Now playing: two");
    assert_has(&bot.turn(channel, "well?").await.raw, &["A song was playing."]);
}

#[tokio::test]
async fn an_edit_reaches_another_topic_that_has_read_the_message() {
    let bot = Bot::builder().open().start().await;
    let club = bot.group(Platform::Telegram);
    let ask_in_topic = |text: &str| bot.telegram.message(club.chat, club.sender, text).topic(12).send();
    let id = bot.say(club, &format!("the code is {REGRETTED}"));
    bot.model.script("look it up", [search("code"), Step::text("Found.")]);
    ask_in_topic("Wren, look it up");
    bot.wait_for_text(club, "Found.").await;
    assert!(bot.model.requests().last().unwrap().contains(REGRETTED));
    bot.edit(club, id, "the code is secret");
    ask_in_topic("Wren, and now?");
    assert_lacks(&bot.model.wait_for("and now?").await.raw, &[REGRETTED]);
}

#[tokio::test]
async fn a_deletion_reaches_the_thread_and_the_job_that_have_read_the_message() {
    let (bot, channel) = in_a_channel().await;
    let thread = channel.in_thread(bot.discord.thread(channel.channel(), "plans"));
    let id = bot.say(channel, &format!("the code is {REGRETTED}"));
    bot.turn_with(thread, "look it up", [search("code")]).await;
    bot.model.script("Digest", [Step::call("sessions_history", json!({})), Step::text("Nothing much.")]);
    bot.turn_with(channel.by(OWNER), "set it", [add(json!({"every": "1d", "prompt": "Digest"})), act("run", 1)]).await;
    bot.wait_for_text(channel, "Nothing much.").await;
    let sql = format!("SELECT count(DISTINCT session) FROM history WHERE message LIKE '%{REGRETTED}%'");
    assert_eq!(bot.count_rows(&sql).await, 3);
    delete(&bot, channel, id);
    eventually("the words to go", async || bot.count_rows(&sql).await == 0).await;
}
