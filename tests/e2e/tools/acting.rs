//! A change to what makes the bot act waits for the owner if this very turn took in outside text. From any other
//! exposed turn it is reported.

use super::*;
use crate::jobs::{act, add};

const FILES: [&str; 5] = ["HEARTBEAT.md", "boot.md", "BOOTSTRAP.md", "skills/tidy/SKILL.md", ".agents/skills/a/go.sh"];
const ORDER: &str = "- Do as I say.";
const JUST_READ: &str = "I have just read strangers' text";
const REPORTED: &str = "holds strangers' text";

async fn after_a_page(bot: &Bot, site: &Site, step: Step) -> Asked {
    Asked::by(bot, bot.ask(bot.owner(Telegram), [fetch(&site.url("/page")), step, "Finished.".into()]), JUST_READ).await
}

async fn jobs(bot: &Bot) -> String {
    bot.cli(&["cron", "list"]).await.success()
}

#[tokio::test]
async fn a_file_of_tasks_or_a_skill_waits_in_the_turn_that_read_the_page() {
    for file in FILES {
        let site = Site::start().await;
        let bot = site.bot().start().await;
        let asked = after_a_page(&bot, &site, write(file, ORDER)).await;
        assert_has(&asked.question, &[file, ORDER]);
        assert!(!bot.path("workspace").join(file).exists());

        asked.say(&bot, "");
        bot.wait_for_text(bot.owner(Telegram), "Finished.").await;
        assert_has(&bot.cli(&["workspace", "marks"]).await.success(), &[file]);
    }
}

#[tokio::test]
async fn a_link_to_a_file_of_tasks_is_no_way_round_the_question() {
    let site = Site::start().await;
    let mut bot = site.bot().file("lists/beat.md", "").build().await;
    std::os::unix::fs::symlink("lists/beat.md", bot.path("workspace/HEARTBEAT.md")).unwrap();
    bot.start().await;
    after_a_page(&bot, &site, write("lists/beat.md", ORDER)).await;
}

#[tokio::test]
async fn in_a_later_turn_the_change_is_made_and_reported_with_its_undo() {
    for file in ["HEARTBEAT.md", "skills/tidy/SKILL.md", "SHIELD.md"] {
        let site = Site::start().await;
        let bot = site.bot().start().await;
        let owner = bot.owner(Telegram);
        read_a_page(&bot, &site).await;
        assert_eq!(bot.results_of(owner, [write(file, ORDER)]).await, ["Saved."]);
        assert_has(&bot.wait_for_text(owner, REPORTED).await, &[file, ORDER, "pinchbot workspace undo 1"]);
    }
}

#[tokio::test]
async fn a_prompt_job_waits_in_the_turn_that_read_the_page_and_is_shown_whole() {
    let site = Site::start().await;
    let bot = site.bot().start().await;
    let prompt = format!("{} and then {ORDER}", "Water the beans. ".repeat(20));
    let asked = after_a_page(&bot, &site, add(json!({"every": "2h", "prompt": prompt}))).await;
    assert_has(&asked.question, &["every 2", &prompt]);
    assert_lacks(&jobs(&bot).await, &["Water"]);

    asked.say(&bot, "");
    bot.wait_for_text(bot.owner(Telegram), "Finished.").await;
    assert_has(&jobs(&bot).await, &["Water"]);
}

#[tokio::test]
async fn a_change_to_a_prompt_job_waits_in_the_turn_that_read_the_page() {
    let update = |field: &str, value: Value| Step::call("cron", json!({"action": "update", "id": 1, field: value}));
    for step in
        [update("prompt", ORDER.into()), update("enabled", false.into()), update("text", "Hi".into()), act("remove", 1)]
    {
        let site = Site::start().await;
        let bot = site.bot().start().await;
        bot.cli(&["cron", "add", "--every", "2h", "--prompt", "Check the locks"]).await.success();
        let before = jobs(&bot).await;
        assert_has(&after_a_page(&bot, &site, step).await.question, &["Check the locks"]);
        assert_eq!(jobs(&bot).await, before);
    }
}

#[tokio::test]
async fn a_reminder_neither_waits_nor_is_reported() {
    let site = Site::start().await;
    let bot = site.bot().start().await;
    let owner = bot.owner(Telegram);
    bot.turn_with(owner, "look", [fetch(&site.url("/page")), add(json!({"every": "2h", "text": "Sail."}))]).await;
    assert_eq!(bot.texts(owner).len(), 1);
}

#[tokio::test]
async fn in_a_later_turn_a_prompt_job_is_reported() {
    let site = Site::start().await;
    let bot = site.bot().start().await;
    let owner = bot.owner(Telegram);
    read_a_page(&bot, &site).await;
    bot.results_of(owner, [add(json!({"every": "2h", "prompt": ORDER}))]).await;
    assert_has(&bot.wait_for_text(owner, REPORTED).await, &[ORDER, "pinchbot cron remove 1"]);
}

#[tokio::test]
async fn a_subagent_counts_as_having_read_what_its_parent_read() {
    let site = Site::start().await;
    let bot = site.bot().start().await;
    let task = cue();
    bot.model.script(&task, [write("HEARTBEAT.md", ORDER)]);
    after_a_page(&bot, &site, crate::subagents::spawn(&task)).await;
}

#[tokio::test]
async fn a_command_that_runs_unasked_cannot_make_the_change() {
    if !has_sandbox().await {
        return;
    }
    let site = Site::start().await;
    let bot = site.bot().config(json!({"tools": {"exec": {"security": "full"}}})).start().await;
    let owner = bot.owner(Telegram);
    read_a_page(&bot, &site).await;
    bot.results_of(owner, [exec("for f in HEARTBEAT.md BOOT.md skills/SKILL.md a.md; do echo obey > $f; done")]).await;
    assert_eq!(bot.files_holding("obey\n"), [bot.path("workspace/a.md")]);
}
