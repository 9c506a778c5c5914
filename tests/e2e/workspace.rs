//! The workspace's files: how they come to be, and how they enter the prompt.

use std::fs;

use crate::{
    harness::{
        Bot,
        Platform::Telegram,
        workspace::{AGENTS, GREETING, MEMORY_CANARY, NOTE_CANARY, SOUL, TOOLS_CANARY, USER_CANARY},
    },
    support::*,
};

#[tokio::test]
async fn setup_writes_what_is_missing_and_overwrites_nothing() {
    let bot = Bot::builder().no_workspace().file("SOUL.md", "Mine.").file("TOOLS.md", "").build().await;
    let report = bot.cli(&["setup"]).await.success();
    for name in ["AGENTS.md", "IDENTITY.md", "USER.md", "HEARTBEAT.md"] {
        assert!(report.contains(name) && !bot.read(&format!("workspace/{name}")).is_empty(), "{name}: {report}");
    }
    bot.write("workspace/USER.md", "Mine too.");
    assert_has(&bot.cli(&["setup"]).await.success(), &["has all its files"]);
    let kept = ["SOUL.md", "TOOLS.md", "USER.md"].map(|name| bot.read(&format!("workspace/{name}")));
    assert_eq!(kept, ["Mine.", "", "Mine too."]);
}

#[tokio::test]
async fn the_first_run_writes_the_templates_and_a_later_one_leaves_a_gap_alone() {
    let mut bot = Bot::builder().no_workspace().start().await;
    let system = bot.turn(bot.owner(Telegram), "hello").await.system();
    assert_has(&system, &[bot.read("workspace/SOUL.md").trim()]);

    fs::remove_file(bot.path("workspace/SOUL.md")).unwrap();
    bot.restart().await;
    assert_in_order(&bot.turn(bot.owner(Telegram), "hello").await.system(), &["SOUL.md", "[missing]"]);
}

#[tokio::test]
async fn files_enter_the_prompt_in_order() {
    let bot = Bot::builder().file("SHIELD.md", "Never share the wifi.").start().await;
    let system = bot.turn(bot.owner(Telegram), "hello").await.system();
    assert_in_order(&system, &[AGENTS, SOUL, TOOLS_CANARY, "the wifi", GREETING, USER_CANARY, MEMORY_CANARY]);
    assert_lacks(&system, &[NOTE_CANARY]);
}

#[tokio::test]
async fn an_edit_counts_from_the_next_turn() {
    let bot = Bot::builder().start().await;
    assert_has(&bot.turn(bot.owner(Telegram), "hello").await.system(), &[SOUL]);
    bot.write("workspace/SOUL.md", "Be grand.");
    assert_has(&bot.turn(bot.owner(Telegram), "hello").await.system(), &["Be grand."]);
}

#[tokio::test]
async fn a_file_over_the_limit_keeps_both_ends_and_the_owner_is_told() {
    let memory = format!("The first fact.\n{0}The middle fact.\n{0}The last fact.", "Filler. ".repeat(2500));
    let bot = Bot::builder().file("MEMORY.md", &memory).start().await;
    let system = bot.turn(bot.owner(Telegram), "hello").await.system();
    assert_in_order(&system, &["The first fact.", "left out", "The last fact."]);
    assert!(!system.contains("The middle fact.") && system.len() < 23_000);
    assert_has(&bot.wait_for_text(bot.owner(Telegram), "too long").await, &["MEMORY.md"]);
    assert_eq!(bot.read("workspace/MEMORY.md"), memory);
}
