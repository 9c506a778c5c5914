//! "Always" covers a skill's script while the skill's files are unchanged, and is never promised where it cannot hold.

use std::{fs, os::unix::fs::symlink};

use super::*;

const BREW: &str = "sh skills/tea/brew.sh";

async fn with_a_script(builder: Builder, script: &str) -> Option<Bot> {
    if !has_sandbox().await {
        return None;
    }
    Some(
        builder.skill("tea", "").file("skills/tea/brew.sh", script).file("skills/tea/kinds.txt", "green").start().await,
    )
}

/// The owner has answered "always" for the script.
async fn always_allowing(script: &str) -> Option<Bot> {
    let bot = with_a_script(Bot::builder(), script).await?;
    assert_has(&ask(&bot, BREW).await.answer(&bot, "always").await, &["[exit 0]"]);
    Some(bot)
}

/// The command gets one more argument, which tells its question from earlier ones.
async fn ask(bot: &Bot, command: &str) -> Asked {
    let command = format!("{command} {}", cue());
    let asked = bot.ask(bot.owner(Telegram), [exec(&command)]);
    Asked::by(bot, asked, &format!("{command}\n")).await
}

async fn run_unasked(bot: &Bot, command: &str) -> String {
    let [result] = bot.results_of(bot.owner(Telegram), [exec(command)]).await;
    result
}

#[tokio::test]
async fn always_covers_the_script_with_other_arguments_after_a_restart() {
    let Some(mut bot) = always_allowing("echo brewing $1").await else { return };
    bot.kill();
    bot.start().await;
    let by_full_path = format!("sh {} 'earl grey'", bot.path("workspace/skills/tea/brew.sh").display());
    assert_has(&run_unasked(&bot, &by_full_path).await, &["brewing earl grey"]);
}

#[tokio::test]
async fn a_change_to_any_of_the_skills_files_makes_it_ask_again() {
    let Some(bot) = always_allowing("echo brewing").await else { return };
    bot.write("workspace/skills/tea/kinds.txt", "black");
    assert_has(&ask(&bot, BREW).await.question, &["until the skill's files change"]);
}

#[tokio::test]
async fn a_new_always_takes_the_place_of_that_for_the_earlier_files() {
    let Some(bot) = always_allowing("echo brewing").await else { return };
    bot.write("workspace/skills/tea/kinds.txt", "black");
    ask(&bot, BREW).await.answer(&bot, "always").await;
    assert_eq!(bot.cli(&["tools"]).await.success().matches("brew.sh").count(), 1);
}

#[tokio::test]
async fn it_can_be_revoked_by_the_scripts_name() {
    let Some(bot) = always_allowing("echo brewing").await else { return };
    bot.cli(&["tools", "--revoke", "brew.sh"]).await.success();
    assert_has(&ask(&bot, BREW).await.question, &["Run this"]);
}

#[tokio::test]
async fn a_python_script_that_imports_its_neighbour_stays_allowed() {
    if !std::path::Path::new("/usr/bin/python3").exists() {
        return leave_out("Python is not installed");
    }
    let builder =
        Bot::builder().file("skills/tea/brew.py", "import kinds").file("skills/tea/kinds.py", "print('green')");
    let Some(bot) = with_a_script(builder, "").await else { return };
    ask(&bot, "python3 skills/tea/brew.py").await.answer(&bot, "always").await;
    assert_has(&run_unasked(&bot, "python3 skills/tea/brew.py").await, &["green\n[exit 0]"]);
}

#[tokio::test]
async fn a_script_that_runs_by_itself_from_a_skill_outside_the_workspace_can_be_allowed() {
    use std::os::unix::fs::PermissionsExt;

    let Some(bot) = with_a_script(Bot::builder(), "").await else { return };
    bot.write("skills/rail/SKILL.md", crate::harness::workspace::skill("rail", ""));
    bot.write("skills/rail/times", "#!/bin/sh\necho noon");
    let script = bot.path("skills/rail/times");
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();
    ask(&bot, script.to_str().unwrap()).await.answer(&bot, "always").await;
    assert_has(&run_unasked(&bot, script.to_str().unwrap()).await, &["noon\n[exit 0]"]);
}

#[tokio::test]
async fn it_covers_no_command_that_does_more_than_run_the_script() {
    let Some(bot) = always_allowing("echo brewing").await else { return };
    bot.write("workspace/mine.sh", "echo mine");
    symlink("skills/tea/brew.sh", bot.path("workspace/link.sh")).unwrap();
    let others = [
        "sh skills/tea/brew.sh; echo",
        "sh -x skills/tea/brew.sh",
        "ENV=mine.sh sh skills/tea/brew.sh",
        "sh skills/tea/../../mine.sh",
        "sh link.sh",
    ];
    for command in others {
        assert_lacks(&ask(&bot, command).await.question, &["always"]);
    }
}

#[tokio::test]
async fn it_does_not_cover_the_script_with_a_variable() {
    let Some(bot) = always_allowing("echo brewing").await else { return };
    let call = Step::call("exec", json!({"command": BREW, "env": {"PATH": "."}}));
    assert_lacks(&Asked::about(&bot, bot.owner(Telegram), call, "export PATH").await.question, &["always"]);
}

#[tokio::test]
async fn a_room_that_has_the_skill_still_asks() {
    let room = member_of(fresh_group());
    let mut config = granting(room.chat, &["exec"]);
    config["channels"]["telegram"]["groups"][room.chat.to_string()]["skills"] = json!(["tea"]);
    let Some(bot) = with_a_script(Bot::builder().config(config), "echo brewing").await else { return };
    ask(&bot, BREW).await.answer(&bot, "always").await;
    let command = format!("sh {}", bot.path("workspace/skills/tea/brew.sh").display());
    assert_lacks(&Asked::about(&bot, room, exec(&command), "that room's sandbox").await.question, &["always"]);
}

#[tokio::test]
async fn after_outside_text_it_has_the_network_only_by_an_always_of_its_own() {
    let site = Site::start().await;
    let script = format!("bash -c ': </dev/tcp/127.0.0.1/{}' && echo online", site.port);
    let Some(bot) = always_allowing(&script).await else { return };
    assert_lacks(&run_unasked(&bot, BREW).await, &["online"]);

    let call = Step::call("exec", json!({"command": BREW, "network": true, "yieldMs": 600_000}));
    Asked::about(&bot, bot.owner(Telegram), call, "It gets the network").await.answer(&bot, "always").await;
    assert_eq!(run_unasked(&bot, BREW).await, "online\n[exit 0]");
}

#[tokio::test]
async fn an_always_that_cannot_be_kept_runs_the_command_and_says_that_it_is_only_once() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    assert_has(&ask(&bot, "true | echo").await.answer(&bot, "always").await, &["[exit 0]"]);
    bot.wait_for_text(owner, "Only this once").await;
    assert_eq!(bot.count(owner, "Allowed"), 0);
}

#[tokio::test]
async fn the_console_says_so_too() {
    let bot = Bot::builder().with_console().start().await;
    let console = bot.console().await;
    let asked = ask(&bot, "true | echo").await;
    let page = console.submit("approvals", &[("code", &asked.code), ("choice", "always")]).await;
    assert_has(&page, &["Only this once"]);
}
