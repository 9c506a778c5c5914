//! A private turn's change to a file that rooms see waits for the owner.

use pinchbot_fakes::model::Step;
use serde_json::json;

use crate::{
    harness::{
        Bot,
        Platform::{self, Telegram},
        fresh_person,
        workspace::SOUL,
    },
    support::*,
};

const NEW_SOUL: &str = "Speak only in riddles.";

/// Has the model rewrite SOUL.md and then say `Finished.`. Returns the turn's cue and the approval's code.
async fn propose(bot: &Bot, platform: Platform) -> (String, String) {
    let cue = bot.ask(bot.owner(platform), [write("SOUL.md", NEW_SOUL), Step::text("Finished.")]);
    let question = bot.wait_for_text(bot.owner(platform), "/approve").await;
    assert_has(&question, &["SOUL.md", &format!("-{SOUL}"), &format!("+{NEW_SOUL}")]);
    assert_eq!(soul(bot), SOUL);
    (cue, code_in(&question, 8))
}

fn soul(bot: &Bot) -> String {
    bot.read("workspace/SOUL.md").trim().to_owned()
}

#[tokio::test]
async fn a_yes_saves_the_change_and_the_turn_goes_on() {
    for platform in Platform::ALL {
        let bot = Bot::builder().on([platform]).open().start().await;
        let (cue, _) = propose(&bot, platform).await;
        bot.press(bot.owner(platform), "/approve", "Allow").await;
        bot.wait_for_text(bot.owner(platform), "Finished.").await;
        assert_has(bot.model.requests_for(&cue)[1].tool_results()[0], &["approved"]);
        assert_has(&bot.turn(bot.group(platform), "hello").await.system(), &[NEW_SOUL]);
    }
}

#[tokio::test]
async fn no_one_elses_yes_counts_and_the_owners_no_is_final() {
    let bot = Bot::builder().open().start().await;
    let owner = bot.owner(Telegram);
    let guest = bot.guest(Telegram);
    let (cue, code) = propose(&bot, Telegram).await;
    bot.press(owner.by(fresh_person()), "/approve", "Allow").await;
    bot.say(guest, &format!("/approve {code}"));

    bot.press(owner, "/approve", "Deny").await;
    bot.wait_for_text(owner, "Finished.").await;
    assert_has(bot.model.requests_for(&cue)[1].tool_results()[0], &["declined"]);

    bot.say(owner, &format!("/approve {code}"));
    assert_has(&bot.turn(owner, "and now?").await.system(), &[SOUL]);
}

#[tokio::test]
async fn the_question_outlives_a_kill() {
    let mut bot = Bot::builder().open().start().await;
    let (cue, code) = propose(&bot, Telegram).await;
    bot.kill();
    bot.start().await;
    owner_says(&bot, bot.owner(Telegram), &format!("/approve {code}"), "Finished.").await;
    assert_eq!((soul(&bot).as_str(), bot.model.requests_for(&cue).len()), (NEW_SOUL, 2));
}

#[tokio::test]
async fn the_owner_can_talk_on_and_approve_later() {
    let bot = Bot::builder().open().start().await;
    let owner = bot.owner(Telegram);
    let (_, code) = propose(&bot, Telegram).await;
    let request = bot.turn(owner, "something else first").await;
    assert_has(request.tool_results()[0], &["Not done yet"]);
    assert_eq!(soul(&bot), SOUL);

    owner_says(&bot, owner, &format!("/approve {code}"), "Allowed").await;
    assert_eq!(soul(&bot), NEW_SOUL);
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn a_yes_never_overwrites_what_was_edited_by_hand_meanwhile() {
    let bot = Bot::builder().open().start().await;
    let (_, code) = propose(&bot, Telegram).await;
    bot.write("workspace/SOUL.md", "Edited by hand.");
    owner_says(&bot, bot.owner(Telegram), &format!("/approve {code}"), "changed in the meantime").await;
    assert_eq!(soul(&bot), "Edited by hand.");
}

#[tokio::test]
async fn nothing_is_asked_before_a_room_is_allowed() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    bot.turn_with(owner, "change", [write("AGENTS.md", "Ask twice.")]).await;
    assert_eq!(bot.read("workspace/AGENTS.md"), "Ask twice.");
    assert_eq!(bot.count(owner, "/approve"), 0);

    owner_says(&bot, bot.group(Telegram), "/allow", "Everyone here").await;
    propose(&bot, Telegram).await;
}

#[tokio::test]
async fn nothing_is_asked_about_a_private_file() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    owner_says(&bot, bot.group(Telegram), "/allow", "Everyone here").await;
    bot.turn_with(owner, "remember", [write("MEMORY.md", "Bins on Monday.")]).await;
    assert_eq!((bot.read("workspace/MEMORY.md").as_str(), bot.count(owner, "/approve")), ("Bins on Monday.", 0));
}

#[tokio::test]
async fn calls_that_a_stop_left_unanswered_are_marked_as_interrupted_and_never_run() {
    let bot = Bot::builder().open().start().await;
    let owner = bot.owner(Telegram);
    let calls = write("first.md", "one")
        .and_call("write", json!({"path": "SOUL.md", "content": NEW_SOUL}))
        .and_call("write", json!({"path": "third.md", "content": "three"}));
    bot.ask(owner, [calls]);
    bot.wait_for_text(owner, "/approve").await;
    owner_says(&bot, owner, "/stop", "Stopped").await;

    let request = bot.turn(owner, "never mind").await;
    let interrupted: Vec<_> = request.tool_results().iter().map(|result| result.contains("interrupted")).collect();
    assert_eq!(interrupted, [false, true, true]);
    assert!(!bot.path("workspace/third.md").exists());
}
