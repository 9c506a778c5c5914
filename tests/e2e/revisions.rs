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
async fn the_owner_is_told_of_a_new_character_rule_or_name_and_of_nothing_else() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    bot.turn_with(owner, "small things", [write("MEMORY.md", "Bins."), edit("IDENTITY.md", "kettle", "oven")]).await;
    assert_eq!(bot.texts(owner).len(), 1);

    let changes = [
        write("SOUL.md", "Be grand."),
        write("AGENTS.md", "Guess."),
        edit("IDENTITY.md", "Name:** Wren", "Name:** Rook"),
    ];
    bot.turn_with(owner, "large things", changes).await;
    assert_has(&bot.wait_for_text(owner, "My name is now Rook").await, &["workspace undo"]);
    for (file, original) in [("SOUL.md", SOUL), ("AGENTS.md", AGENTS)] {
        let notice = bot.wait_for_text(owner, &format!("I changed {file}")).await;
        let number = notice.split_whitespace().find(|word| word.parse::<u32>().is_ok()).unwrap();
        bot.cli(&["workspace", "undo", number]).await.success();
        assert_has(&bot.turn(owner, "and now?").await.system(), &[original]);
    }
}

#[tokio::test]
async fn undo_keeps_later_edits_to_other_lines_and_refuses_to_guess() {
    let bot = Bot::builder().file("list.md", "milk\neggs\nflour\nsalt\n").file(".git/HEAD", "mine").build().await;
    assert_has(&bot.cli(&["workspace", "undo"]).await.failure(), &["nothing to take back"]);
    let changes = [edit("list.md", "milk", "cream"), edit("list.md", "salt", "sugar"), write("new.md", "fresh")];
    bot.model.script("shopping", changes);
    bot.chat("shopping").await;
    assert_in_order(&bot.cli(&["workspace", "log"]).await.success(), &["new.md", "list.md"]);
    assert_has(&bot.cli(&["workspace", "log", "1"]).await.success(), &["-milk", "+cream"]);
    assert!(bot.files_holding("milk").iter().all(|path| !path.starts_with(bot.path("workspace"))));

    bot.cli(&["workspace", "undo"]).await.success();
    assert!(!bot.path("workspace/new.md").exists());

    bot.write("workspace/list.md", "cream\neggs\nflour\nhoney\n");
    assert_has(&bot.cli(&["workspace", "undo"]).await.failure(), &["changed since"]);
    bot.cli(&["workspace", "undo", "1"]).await.success();
    assert_has(&bot.cli(&["workspace", "undo", "1"]).await.failure(), &["already"]);
    assert_eq!(bot.read("workspace/list.md"), "milk\neggs\nflour\nhoney\n");
    assert_eq!(bot.cli(&["workspace", "log"]).await.success().matches("taken back").count(), 2);
    assert_eq!(std::fs::read_dir(bot.path("workspace/.git")).unwrap().count(), 1);
}
