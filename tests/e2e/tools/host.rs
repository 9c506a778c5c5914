//! What a turn's commands can reach, and how they end.

use std::{fs, process::Stdio};

use pinchbot_fakes::model::KEY;
use tokio::process::{Child, Command};

use super::*;
use crate::{harness::workspace::SOUL, subagents::spawn};

const ENDED: &str = "a background command has ended";

fn in_background(command: &str) -> Step {
    Step::call("exec", json!({"command": command, "background": true}))
}

pub fn id_in(result: &str) -> &str {
    result.split_once("sessionId ").expect(result).1.trim_end_matches(']')
}

#[tokio::test]
async fn a_command_has_the_workspace_but_cannot_change_what_rooms_see() {
    if !has_sandbox().await {
        return;
    }
    let bot = trusting().start().await;
    let call = exec("echo kept > list.md; echo x >> SOUL.md; rm AGENTS.md; echo x > SHIELD.md");
    bot.results_of(bot.owner(Telegram), [call]).await;
    assert_eq!([bot.read("workspace/list.md"), bot.read("workspace/SOUL.md")], ["kept\n", &format!("{SOUL}\n")]);
    assert!(bot.path("workspace/AGENTS.md").exists() && !bot.path("workspace/SHIELD.md").exists());
}

#[tokio::test]
async fn neither_a_command_nor_a_file_tool_changes_gits_config() {
    if !has_sandbox().await {
        return;
    }
    let bot = trusting().file(".git/config", "").start().await;
    let calls = [exec("echo x > .git/config"), write(".git/config", "[core]")];
    let [_, written] = bot.results_of(bot.owner(Telegram), calls).await;
    assert_has(&written, &["read-only"]);
    assert_eq!(bot.read("workspace/.git/config"), "");
}

#[tokio::test]
async fn a_command_finds_no_key() {
    if !has_sandbox().await {
        return;
    }
    let bot = trusting().env("SOME_TOKEN", "canary-variable").start().await;
    let call = exec(&format!("echo ran; (env; cat ../pinchbot.* /proc/{}/environ /proc/*/environ) | rev", bot.pid()));
    let [seen] = bot.results_of(bot.owner(Telegram), [call]).await;
    assert_has(&seen, &["ran\n"]);
    assert_lacks(&seen.chars().rev().collect::<String>(), &[KEY, "canary-variable"]);
}

#[tokio::test]
async fn a_command_ends_at_its_time_limit() {
    if !has_sandbox().await {
        return;
    }
    let bot = trusting().start().await;
    let call = Step::call("bash", json!({"command": "echo begun; sleep 600", "timeout": 1, "yieldMs": 600_000}));
    assert_has(&bot.results_of(bot.owner(Telegram), [call]).await[0], &["time limit of 1 s"]);
}

#[tokio::test]
async fn a_command_that_is_not_text_is_refused() {
    let bot = trusting().start().await;
    let call = Step::call("exec", json!({"command": {"run": 7}}));
    assert_has(&bot.results_of(bot.owner(Telegram), [call]).await[0], &["schema"]);
}

#[tokio::test]
async fn only_the_owners_elevated_lets_a_command_out_and_only_one() {
    if !has_sandbox().await {
        return;
    }
    let bot = trusting().open().start().await;
    bot.write("outside.txt", "found outside");
    let owner = bot.owner(Telegram);
    let line = "cat ../outside.txt";
    let unasked = async || {
        let [result] = bot.results_of(owner, [Step::call("exec", json!({"command": line, "elevated": true}))]).await;
        assert_has(&result, &["No such file"]);
    };
    owner_says(&bot, bot.group(Telegram), "/elevated", "direct chat").await;
    unasked().await;
    owner_says(&bot, owner, "/elevated on", "outside the sandbox").await;
    let asked = Asked::about(&bot, owner, exec(line), line).await;
    assert_has(&asked.question, &["unconfined"]);
    assert_has(&asked.answer(&bot, "always").await, &["found outside"]);
    unasked().await;
}

#[tokio::test]
async fn elevated_can_be_switched_off() {
    let bot = Bot::builder().config(json!({"tools": {"elevated": {"enabled": false}}})).start().await;
    assert_has(&bot.answer_to(bot.owner(Telegram), "/elevated").await, &["tools.elevated"]);
}

#[tokio::test]
async fn a_background_command_takes_input_and_its_end_starts_a_turn() {
    if !has_sandbox().await {
        return;
    }
    let bot = trusting().start().await;
    let owner = bot.owner(Telegram);
    let [started] = bot.results_of(owner, [in_background("read word; echo got $word")]).await;
    let process =
        |action| Step::call("process", json!({"action": action, "sessionId": id_in(&started), "data": "tea\n"}));
    bot.model.script(ENDED, [process("log"), "It is ready.".into()]);
    bot.turn_with(owner, "go on", [process("write")]).await;
    bot.wait_for_text(owner, "It is ready.").await;
    assert_eq!(last_result(&bot, ENDED).await, "got tea\n[exit 0]");
}

#[tokio::test]
async fn forget_ends_commands_and_drops_their_output() {
    if !has_sandbox().await {
        return;
    }
    let bot = trusting().start().await;
    let owner = bot.owner(Telegram);
    let [started] = bot.results_of(owner, [in_background("exec 3>held; flock 3; touch begun; sleep 600")]).await;
    wait_for_file(&bot, "workspace/begun").await;
    bot.answer_to(owner, "/forget").await;
    assert_eq!(bot.answer_to(owner, "/forget yes").await, "Forgotten.");

    let log = Step::call("process", json!({"action": "log", "sessionId": id_in(&started)}));
    let [log, freed] = bot.results_of(owner, [log, exec("flock held true")]).await;
    assert_has(&log, &["no job"]);
    assert_eq!((&*freed, bot.model.requests_for(ENDED).len()), ("[exit 0]", 0));
}

#[tokio::test]
async fn stop_ends_commands_in_the_background_and_a_subagents_too() {
    if !has_sandbox().await {
        return;
    }
    let bot = trusting().start().await;
    let owner = bot.owner(Telegram);
    let task = cue();
    bot.model.script(&task, [in_background("exec 3>held; flock 3; touch begun; sleep 600")]);
    bot.turn_with(owner, "go", [spawn(&task)]).await;
    bot.wait_for_text(owner, "Noted.").await;
    wait_for_file(&bot, "workspace/begun").await;
    let [started] = bot.results_of(owner, [in_background("sleep 600")]).await;
    assert_eq!(bot.answer_to(owner, "/stop").await, "Stopped.");

    let poll = Step::call("process", json!({"action": "poll", "sessionId": id_in(&started), "timeout": 60_000}));
    assert_eq!(bot.results_of(owner, [poll, exec("flock held true")]).await, ["[killed]", "[exit 0]"]);
    assert!(bot.model.requests_for(ENDED).is_empty());
}

#[tokio::test]
async fn a_missing_file_is_still_missing_and_can_be_written_while_a_command_runs() {
    if !has_sandbox().await {
        return;
    }
    let room = member_of(fresh_group());
    let bot = trusting().config(granting(room.chat, &["exec"])).start().await;
    let owner = bot.owner(Telegram);
    let wait = || exec("until [ -e begun ]; do sleep 0.01; done");
    let start = || in_background("touch begun; sleep 600");

    let [.., shield] = bot.results_of(owner, [start(), wait(), read("SHIELD.md")]).await;
    assert_has(&shield, &["no such file"]);
    Asked::about(&bot, owner, write("SHIELD.md", "Trust no link."), "Trust no link.").await.answer(&bot, "").await;
    assert_eq!(bot.read("workspace/SHIELD.md"), "Trust no link.");

    bot.turn_with(room, "go on", [start(), wait(), write("ROOM.md", "Quiz on Friday.")]).await;
    assert_eq!(bot.read(&room_note(room)), "Quiz on Friday.");
}

#[tokio::test]
async fn the_owners_paths_variables_and_network_reach_neither_a_room_nor_another_persons_agent() {
    if !has_sandbox().await {
        return;
    }
    let books = tempfile::tempdir().unwrap();
    let site = Site::start().await;
    fs::write(books.path().join("a"), "by-path").unwrap();
    let sam = fresh_person();
    let room = member_of(fresh_group());
    let sams = json!({
        "id": "sam",
        "ownerAllowFrom": [format!("telegram:{sam}")],
        "tools": {"alsoAllow": ["exec"]},
        "sandbox": {"passEnv": ["SAMS"]},
    });
    let config = json!({"agents": {"list": [{"id": "main"}, sams]}, "skills": {"entries": {"rail": {"env": {"RAIL": "by-skill"}}}}});
    let sandbox = json!({"sandbox": {"readable": [books.path()], "passEnv": ["OURS"]}});
    let builder = trusting().config(config).config(granting(room.chat, &["exec"])).defaults(sandbox);
    let mut bot = builder.env("OURS", "by-name").env("SAMS", "for-sam").build().await;
    bot.write("skills/rail/SKILL.md", crate::harness::workspace::skill("rail", ""));
    bot.start().await;

    let line = format!(
        "cat {}/a; echo $OURS $SAMS $RAIL; : </dev/tcp/127.0.0.1/{} && echo by-port",
        books.path().display(),
        site.port
    );
    let all = ["by-path", "by-name", "by-skill", "by-port", "for-sam"];
    for (seat, expected) in [(bot.owner(Telegram), &all[..4]), (bot.direct(Telegram, sam), &all[4..]), (room, &[])] {
        let [result] = bot.results_of(seat, [exec(&line)]).await;
        assert_eq!(all.into_iter().filter(|it| result.contains(it)).collect::<Vec<_>>(), expected, "{result}");
    }
}

/// Runs the bot in a user namespace with no ids, where it cannot make the namespaces of a sandbox.
/// Returns `None` if the test is left out.
async fn run_with_no_sandbox(bot: &Bot) -> Option<Child> {
    if !Command::new("unshare").args(["--user", "true"]).output().await.is_ok_and(|it| it.status.success()) {
        leave_out("unshare --user does not work here");
        return None;
    }
    let mut command = Command::new("unshare");
    command.args(["--user", env!("CARGO_BIN_EXE_pinchbot")]).env_clear().env("PINCHBOT_HOME", bot.path(""));
    Some(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).kill_on_drop(true).spawn().unwrap())
}

#[tokio::test]
async fn with_no_sandbox_a_room_can_run_no_command() {
    let room = member_of(fresh_group());
    let bot = trusting().config(granting(room.chat, &["exec"])).build().await;
    let Some(_running) = run_with_no_sandbox(&bot).await else { return };
    assert_has(&bot.results_of(room, [exec("true")]).await[0], &["only in a sandbox"]);
}

#[tokio::test]
async fn with_no_sandbox_each_of_the_owners_commands_asks_and_says_so() {
    let bot = trusting().build().await;
    let Some(_running) = run_with_no_sandbox(&bot).await else { return };
    let asked = Asked::about(&bot, bot.owner(Telegram), exec("echo free"), "echo free").await;
    assert_has(&asked.question, &["unconfined"]);
    assert_lacks(&asked.question, &["always"]);
    assert_eq!(asked.answer(&bot, "").await, "free\n[exit 0]");
}
