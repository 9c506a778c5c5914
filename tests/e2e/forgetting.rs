//! `/forget` asks first, and then leaves no trace on disk.

use std::path::PathBuf;

use pinchbot_fakes::model::Step;
use serde_json::json;

use crate::{
    harness::{
        Bot, OWNER,
        Platform::Telegram,
        cue, fresh_person,
        workspace::{MEMORY_CANARY, NOTE},
    },
    support::*,
};

/// A kill, since an orderly stop might tidy up what a running bot leaves lying.
fn assert_no_file_holds(bot: &mut Bot, text: &str) {
    bot.kill();
    assert_eq!(bot.files_holding(text), [] as [PathBuf; 0]);
}

#[tokio::test]
async fn a_rooms_history_chatter_topics_and_files_are_in_no_file_afterwards() {
    let mut bot = Bot::builder().on_sqlite().open().start().await;
    let (club, other, secret) = (bot.group(Telegram), bot.group(Telegram), cue());
    bot.turn(other, "the picnic is on Sunday").await;
    bot.model.script("in a topic", [Step::text(format!("Echo {secret}"))]);
    bot.telegram.message(club.chat, club.sender, &format!("Wren, {secret} in a topic")).topic(12).send();
    bot.wait_for_text(club, "Echo").await;
    bot.turn_with(club, &secret, [write("ROOM.md", &secret), write("plans/long.md", &secret.repeat(2000))]).await;
    bot.model.script(SUMMARISE, [Step::text(format!("In short, {secret}"))]);
    owner_says(&bot, club, "/compact", "Compacted").await;
    bot.say(club, &format!("chatter {secret}"));
    owner_says(&bot, club, "/forget", "/forget yes").await;
    assert!(bot.files_holding(&secret).len() >= 3);

    owner_says(&bot, club, "/forget yes", "Forgotten").await;
    assert!(bot.turn(other, "when?").await.contains("on Sunday"));
    assert_lacks(&bot.turn(club, "what do you know?").await.raw, &[&secret]);
    assert_no_file_holds(&mut bot, &secret);
}

#[tokio::test]
async fn the_owners_history_goes_and_the_workspace_stays() {
    let mut bot = Bot::builder().start().await;
    let (owner, secret) = (bot.owner(Telegram), cue());
    bot.turn(owner, &secret).await;
    bot.chat(&format!("from my desk, {secret}")).await;
    assert_has(&bot.answer_to(owner, "/forget").await, &["MEMORY.md"]);
    assert_eq!(bot.answer_to(owner, "/forget yes").await, "Forgotten.");

    let request = bot.turn(owner, "what do you know?").await;
    assert!(request.contains(MEMORY_CANARY) && bot.path(&format!("workspace/{NOTE}")).exists());
    assert_no_file_holds(&mut bot, &secret);
}

#[tokio::test]
async fn only_a_yes_from_whoever_was_asked_in_that_chat_counts() {
    let steward = fresh_person();
    let bot = Bot::builder().open().config(json!({"commands": {"allowFrom": {"*": [steward]}}})).start().await;
    let (club, other) = (bot.group(Telegram), bot.group(Telegram));
    bot.turn(club, "the picnic is on Sunday").await;
    bot.answer_to(club.by(OWNER), "/forget").await;
    for seat in [club.by(steward), other.by(OWNER)] {
        assert_has(&bot.answer_to(seat, "/forget yes").await, &["to go ahead"]);
    }
    assert!(bot.turn(club, "when?").await.contains("on Sunday"));
}
