//! The first-run interview, and BOOT.md at each start.

use std::fs;

use serde_json::json;

use crate::{
    harness::{Bot, Platform::Telegram, workspace::MEMORY_CANARY},
    support::*,
};

const INTERVIEW: &str = "First meeting";

#[tokio::test]
async fn the_interview_is_the_owners_alone() {
    let bot = Bot::builder().no_workspace().open().start().await;
    let owner = bot.owner(Telegram);
    for room in [bot.guest(Telegram), bot.group(Telegram).by(owner.sender)] {
        let requests = bot.turn_with(room, "hello", [read("BOOTSTRAP.md"), write("BOOTSTRAP.md", "")]).await;
        assert_lacks(&requests[2].raw, &[INTERVIEW]);
    }
    assert_has(&bot.turn(owner, "hello").await.system(), &[INTERVIEW]);
}

#[tokio::test]
async fn a_finished_interview_never_comes_back() {
    let mut bot = Bot::builder().no_workspace().open().start().await;
    let owner = bot.owner(Telegram);
    let script = bot.read("workspace/BOOTSTRAP.md");
    assert_has(&bot.turn_with(owner, "hello", [write("BOOTSTRAP.md", "")]).await[0].system(), &[INTERVIEW]);
    assert!(!bot.path("workspace/BOOTSTRAP.md").exists());

    bot.write("workspace/BOOTSTRAP.md", script);
    bot.restart().await;
    assert_lacks(&bot.turn(owner, "restored from a backup").await.system(), &[INTERVIEW]);
}

#[tokio::test]
async fn setup_adds_no_interview_to_a_workspace_in_use() {
    let used = Bot::builder().build().await;
    used.cli(&["setup"]).await.success();
    assert!(!used.path("workspace/BOOTSTRAP.md").exists());
}

#[tokio::test]
async fn a_workspace_that_was_set_up_in_openclaw_gets_no_interview() {
    let state = r#"{"version": 1, "setupCompletedAt": "2026-02-01T10:00:00.000Z"}"#;
    let imported = Bot::builder().file("BOOTSTRAP.md", INTERVIEW).file(".openclaw/workspace-state.json", state);
    assert_lacks(&imported.build().await.chat_turn("hello").await.system(), &[INTERVIEW]);
}

#[tokio::test]
async fn skip_bootstrap_writes_no_template_and_asks_nothing() {
    let bot = Bot::builder().no_workspace().defaults(json!({"skipBootstrap": true})).start().await;
    bot.turn(bot.owner(Telegram), "hello").await;
    assert_eq!(fs::read_dir(bot.path("workspace")).into_iter().flatten().count(), 0);

    bot.write("workspace/BOOTSTRAP.md", INTERVIEW);
    assert_lacks(&bot.turn(bot.owner(Telegram), "hello").await.system(), &[INTERVIEW]);
}

const TASK: &str = "check the boiler";

/// The bot has started, and has sent the owner its answer to BOOT.md.
async fn after_boot_md() -> Bot {
    let mut bot = Bot::builder().file("BOOT.md", format!("# At start\n\n- {TASK}\n")).build().await;
    let owner = bot.owner(Telegram);
    bot.model.script(TASK, ["The boiler is cold."]);
    bot.start().await;
    bot.wait_for_text(owner, "The boiler is cold.").await;
    bot
}

#[tokio::test]
async fn boot_md_is_a_private_turn_of_its_own() {
    let bot = after_boot_md().await;
    let owner = bot.owner(Telegram);
    assert!(bot.model.wait_for(TASK).await.contains(MEMORY_CANARY));
    let request = bot.turn(owner, "my bicycle is green").await;
    assert!(request.contains("The boiler is cold.") && !request.contains(TASK), "{}", request.raw);
}

#[tokio::test]
async fn boot_md_runs_afresh_at_each_start_and_may_stay_silent() {
    let mut bot = after_boot_md().await;
    let owner = bot.owner(Telegram);
    bot.turn(owner, "my bicycle is green").await;

    bot.model.script(TASK, ["NO_REPLY"]);
    bot.restart().await;
    assert_lacks(&bot.model.wait_for_count(TASK, 2).await[1].raw, &["bicycle", "is cold"]);
    bot.turn(owner, "hello").await;
    assert_eq!(bot.texts(owner).len(), 3);
}

#[tokio::test]
async fn boot_md_costs_nothing_when_it_holds_no_task_or_is_switched_off() {
    let off = json!({"hooks": {"internal": {"entries": {"boot-md": {"enabled": false}}}}});
    for (list, config) in [("# At start\n\n<!-- Add tasks. -->\n- [ ]\n", json!({})), ("Check the boiler.", off)] {
        let bot = Bot::builder().file("BOOT.md", list).config(config).start().await;
        bot.turn(bot.owner(Telegram), "hello").await;
        assert_eq!(bot.model.requests().len(), 1);
    }
}

#[tokio::test]
async fn an_unreadable_boot_md_is_named_and_stops_nothing() {
    let mut bot = Bot::builder().build().await;
    bot.write("workspace/BOOT.md", b"\x89PNG\0\0");
    bot.start().await;
    assert_has(&bot.wait_for_text(bot.owner(Telegram), "BOOT.md").await, &["UTF-8"]);
    bot.turn(bot.owner(Telegram), "hello").await;
    assert_has(&owner_says(&bot, bot.owner(Telegram), "/status", "Model:").await, &["BOOT.md", "UTF-8"]);
}

#[tokio::test]
async fn a_boot_md_in_an_old_encoding_is_run() {
    let mut bot = Bot::builder().build().await;
    bot.write("workspace/BOOT.md", b"Order a caf\xe9 au lait");
    bot.start().await;
    assert_has(bot.model.wait_for("au lait").await.newest_user_text(), &["Order a café"]);
}
