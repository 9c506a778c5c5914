//! What the assistant writes in its workspace is reported, recorded and can be taken back.

use crate::{
    harness::{
        Bot,
        Platform::Telegram,
        workspace::{AGENTS, SOUL},
    },
    support::*,
};

#[tokio::test]
async fn the_owner_is_not_told_of_a_small_change() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    bot.turn_with(owner, "small things", [write("MEMORY.md", "Bins."), edit("IDENTITY.md", "kettle", "oven")]).await;
    assert_eq!(bot.texts(owner).len(), 1);
}

/// The model changes its character, its rules and its name.
async fn after_large_changes() -> Bot {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let changes = [
        write("SOUL.md", "Be grand."),
        write("AGENTS.md", "Guess."),
        edit("IDENTITY.md", "Name:** Wren", "Name:** Rook"),
    ];
    bot.turn_with(owner, "large things", changes).await;
    bot
}

#[tokio::test]
async fn the_owner_is_told_of_a_new_name() {
    let bot = after_large_changes().await;
    let owner = bot.owner(Telegram);
    assert_has(&bot.wait_for_text(owner, "My name is now Rook").await, &["workspace undo", "I now wake on: Rook"]);
}

#[tokio::test]
async fn the_owner_is_told_of_a_new_character_or_rule_with_the_number_that_undoes_it() {
    let bot = after_large_changes().await;
    let owner = bot.owner(Telegram);
    for (file, original) in [("SOUL.md", SOUL), ("AGENTS.md", AGENTS)] {
        let notice = bot.wait_for_text(owner, &format!("I changed {file}")).await;
        let number = notice.split_whitespace().find(|word| word.parse::<u32>().is_ok()).unwrap();
        bot.cli(&["workspace", "undo", number]).await.success();
        assert_has(&bot.turn(owner, "and now?").await.system(), &[original]);
    }
}

/// Changes 1 and 2 are to the first and last line of `list.md`, and change 3 makes `new.md`.
async fn after_three_changes() -> Bot {
    let bot = Bot::builder().file("list.md", "milk\neggs\nflour\nsalt\n").file(".git/HEAD", "mine").build().await;
    let changes = [edit("list.md", "milk", "cream"), edit("list.md", "salt", "sugar"), write("new.md", "fresh")];
    bot.model.script("shopping", changes);
    bot.chat("shopping").await;
    bot
}

#[tokio::test]
async fn undo_says_when_there_is_nothing_to_take_back() {
    let bot = Bot::builder().build().await;
    assert_has(&bot.cli(&["workspace", "undo"]).await.failure(), &["nothing to take back"]);
}

#[tokio::test]
async fn the_log_lists_each_change_and_shows_what_it_did() {
    let bot = after_three_changes().await;
    assert_in_order(&bot.cli(&["workspace", "log"]).await.success(), &["new.md", "list.md"]);
    assert_has(&bot.cli(&["workspace", "log", "1"]).await.success(), &["-milk", "+cream"]);
}

#[tokio::test]
async fn revisions_are_kept_outside_the_workspace() {
    let bot = after_three_changes().await;
    assert!(bot.files_holding("milk").iter().all(|path| !path.starts_with(bot.path("workspace"))));
    bot.cli(&["workspace", "undo"]).await.success();
    assert_eq!(std::fs::read_dir(bot.path("workspace/.git")).unwrap().count(), 1);
}

#[tokio::test]
async fn undo_removes_a_file_that_the_change_made() {
    let bot = after_three_changes().await;
    bot.cli(&["workspace", "undo"]).await.success();
    assert!(!bot.path("workspace/new.md").exists());
}

#[tokio::test]
async fn undo_keeps_later_edits_to_other_lines_and_refuses_to_guess() {
    let bot = after_three_changes().await;
    bot.cli(&["workspace", "undo"]).await.success();
    bot.write("workspace/list.md", "cream\neggs\nflour\nhoney\n");
    assert_has(&bot.cli(&["workspace", "undo"]).await.failure(), &["changed since"]);
    bot.cli(&["workspace", "undo", "1"]).await.success();
    assert_has(&bot.cli(&["workspace", "undo", "1"]).await.failure(), &["already"]);
    assert_eq!(bot.read("workspace/list.md"), "milk\neggs\nflour\nhoney\n");
    assert_eq!(bot.cli(&["workspace", "log"]).await.success().matches("taken back").count(), 2);
    assert_eq!(std::fs::read_dir(bot.path("workspace/.git")).unwrap().count(), 1);
}
