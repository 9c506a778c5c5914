//! Edits, deletions and `/forget` reach the record, and leave nothing behind.

use pinchbot_fakes::model::{DEFAULT_ANSWER, Hold, Step};
use serde_json::json;

use super::{chat_of, chats_holding, texts};
use crate::{
    harness::{
        Bot, OWNER,
        Platform::{self, Discord, Telegram},
        cue, eventually,
    },
    message_tool::message,
    support::*,
};

async fn wait_until_no_file_holds(bot: &Bot, text: &str) {
    eventually("the words to leave every file", async || bot.files_holding(text).is_empty()).await;
}

#[tokio::test]
async fn an_edit_replaces_the_words_of_chatter_and_of_an_answered_message() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for group in Platform::ALL.map(|platform| bot.group(platform)) {
        let remark = bot.say(group, "on Mnoday");
        let question = bot.say(group, "Wren, when?");
        bot.wait_for_text(group, DEFAULT_ANSWER).await;
        bot.wait_until_at_rest().await;
        bot.edit(group, remark, "on Friday");
        bot.edit(group, question, "Wren, where?");
        bot.turn(group, "thanks").await;
        let recorded = texts(&bot, group).await;
        assert_eq!(recorded[..3], ["on Friday", "Wren, where?", DEFAULT_ANSWER]);
        assert_eq!(recorded.len(), 5);
    }
}

#[tokio::test]
async fn a_deletion_removes_the_message() {
    let bot = Bot::builder().on([Discord]).open().start().await;
    let channel = bot.group(Discord);
    let ids = [bot.say(channel, "regretted"), bot.say(channel, "Wren, regretted too")];
    bot.wait_for_text(channel, DEFAULT_ANSWER).await;
    bot.discord.delete(channel.channel(), &ids.map(i64::cast_unsigned));
    bot.turn(channel, "well?").await;
    assert_eq!(chats_holding(&bot, "regretted").await, [""; 0]);
    assert_eq!(texts(&bot, channel).await.len(), 3);
}

#[tokio::test]
async fn the_bots_own_edit_and_deletion_reach_the_record() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for group in Platform::ALL.map(|platform| bot.group(platform)) {
        bot.results_of(group, [message(json!({"message": "Draft."}))]).await;
        let id = bot.shown(group)[0].id;
        bot.results_of(group, [message(json!({"action": "edit", "messageId": id, "message": "Final."}))]).await;
        assert_eq!(texts(&bot, group).await[1], "Final.");
        bot.results_of(group, [message(json!({"action": "delete", "messageId": id}))]).await;
        assert_lacks(&texts(&bot, group).await.concat(), &["Draft.", "Final."]);
    }
}

#[tokio::test]
async fn an_edit_or_deletion_leaves_another_rooms_message_with_the_same_id_alone() {
    let bot = Bot::builder().open().start().await;
    let [first, second] = [(); 2].map(|()| bot.group(Telegram).by(OWNER));
    bot.telegram.make_admin(second.chat);
    let id = bot.say(first, "in the first");
    bot.telegram.restart_message_ids(id);
    assert_eq!(bot.say(second, "in the second"), id);
    bot.edit(second, id, "changed");
    bot.results_of(second, [message(json!({"action": "delete", "messageId": id}))]).await;
    assert_eq!(chats_holding(&bot, "changed").await, [""; 0]);
    assert_eq!(texts(&bot, first).await, ["in the first"]);
}

#[tokio::test]
async fn someone_who_was_denied_cannot_write_by_editing() {
    let bot = Bot::builder().open().start().await;
    let group = bot.group(Telegram);
    let id = bot.say(group, "harmless");
    bot.answer_to(bot.owner(Telegram), &format!("/deny {}", group.sender)).await;
    bot.edit(group, id, "smuggled");
    assert_lacks(&bot.turn(group.by(OWNER), "hello").await.raw, &["smuggled"]);
    assert_lacks(&texts(&bot, group).await.concat(), &["harmless", "smuggled"]);
}

#[tokio::test]
async fn edited_and_deleted_chatter_is_in_no_file_afterwards_though_replies_quoted_it() {
    let bot = Bot::builder().on_sqlite().on([Discord]).open().start().await;
    let channel = bot.group(Discord);
    // The clean-up after the start wipes too, and can do that for only one of the rounds.
    for _ in 0..2 {
        let words = [cue(), cue()];
        let [edited, deleted] = words.each_ref().map(|word| bot.say(channel, &format!("my pin is {word}")));
        for id in [edited, deleted] {
            bot.discord.message(channel.channel(), channel.user(), "careful").reply_to(id.cast_unsigned()).send();
        }
        eventually("the words to be stored", async || words.iter().all(|it| !bot.files_holding(it).is_empty())).await;
        bot.edit(channel, edited, "never mind");
        bot.discord.delete(channel.channel(), &[deleted.cast_unsigned()]);
        for word in &words {
            wait_until_no_file_holds(&bot, word).await;
        }
    }
}

#[tokio::test]
async fn the_inbox_keeps_no_earlier_words_of_an_answered_message() {
    let bot = Bot::builder().open().start().await;
    let guest = bot.guest(Telegram);
    let id = bot.say(guest, "first-version");
    bot.wait_for_text(guest, DEFAULT_ANSWER).await;
    bot.edit(guest, id, "second-version");
    bot.edit(guest, id, "the last");
    bot.turn(guest, "so?").await;
    assert_eq!(bot.count_rows("SELECT count(*) FROM inbox WHERE envelope LIKE '%-version%'").await, 0);
}

#[tokio::test]
async fn a_message_that_is_deleted_while_it_is_being_answered_leaves_the_inbox_afterwards() {
    let bot = Bot::builder().on([Discord]).open().start().await;
    let channel = bot.group(Discord);
    let hold = Hold::new();
    bot.model.script("regretted", [Step::text("Too late.").held(&hold)]);
    let id = bot.say(channel, "Wren, regretted");
    bot.model.wait_for("regretted").await;
    bot.discord.delete(channel.channel(), &[id.cast_unsigned()]);
    bot.turn(bot.group(Discord), "hello").await;
    hold.release();
    bot.wait_until_at_rest().await;
    assert_eq!(bot.count_rows("SELECT count(*) FROM inbox WHERE envelope LIKE '%regretted%'").await, 0);
}

#[tokio::test]
async fn forgetting_erases_one_record_and_no_other() {
    let bot = Bot::builder().open().start().await;
    let [owner, club, other] = [bot.owner(Telegram), bot.group(Telegram), bot.group(Telegram)];
    for seat in [owner, club, other] {
        bot.turn(seat, "remember me").await;
    }
    for seat in [owner, club] {
        owner_says(&bot, seat, "/forget", "/forget yes").await;
        owner_says(&bot, seat, "/forget yes", "Forgotten").await;
        assert_eq!(texts(&bot, seat).await, [""; 0]);
    }
    assert_eq!(chats_holding(&bot, "remember me").await, [chat_of(other)]);
}
