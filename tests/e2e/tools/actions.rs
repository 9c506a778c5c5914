//! A command waits for the owner, runs as it was shown, and runs at most once.

use pinchbot_fakes::model::{Hold, KEY};
use sqlx::Connection;

use super::*;
use crate::{
    harness::{Platform, workspace::MEMORY_CANARY},
    subagents::{REPORT, spawn},
};

const COUNT: &str = "echo ran | tee -a runs";

fn runs(bot: &Bot) -> usize {
    std::fs::read_to_string(bot.path("workspace/runs")).unwrap_or_default().lines().count()
}

async fn ask_to_count(bot: &Bot) -> Asked {
    let asked = Asked::about(bot, bot.owner(Telegram), exec(COUNT), COUNT).await;
    assert_eq!(runs(bot), 0);
    asked
}

#[tokio::test]
async fn a_command_runs_for_no_one_elses_press() {
    for platform in Platform::ALL {
        let bot = Bot::builder().on([platform]).open().start().await;
        let owner = bot.owner(platform);
        bot.ask(owner, [exec(COUNT)]);
        bot.press(owner.by(fresh_person()), COUNT, "Allow").await;
        bot.turn(bot.guest(platform), "meanwhile").await;
        assert_eq!(runs(&bot), 0);
    }
}

#[tokio::test]
async fn a_command_runs_once_however_often_the_owner_says_yes() {
    for platform in Platform::ALL {
        let bot = Bot::builder().on([platform]).open().start().await;
        let owner = bot.owner(platform);
        let cue = bot.ask(owner, [exec(COUNT)]);
        let code = code_in(&bot.wait_for_text(owner, COUNT).await, 8);
        bot.press(owner, COUNT, "Allow").await;
        bot.say(owner, &format!("/approve {code}"));
        assert_eq!(last_result(&bot, &cue).await, "ran\n[exit 0]");
        bot.turn(owner, "thanks").await;
        assert_eq!((runs(&bot), bot.model.requests_for(LATE).len()), (1, 0));
    }
}

#[tokio::test]
async fn a_no_a_stop_and_an_hour_each_end_the_request_for_good() {
    for way in ["deny", "stop", "expire"] {
        let mut bot = Bot::builder().start().await;
        let owner = bot.owner(Telegram);
        let asked = ask_to_count(&bot).await;
        match way {
            "deny" => assert_has(&asked.answer(&bot, "deny").await, &["declined"]),
            "stop" => _ = owner_says(&bot, owner, "/stop", "Stopped").await,
            _ => {
                assert!(bot.stop().await.success());
                let mut db = bot.database().await;
                sqlx::query("UPDATE approvals SET expires_at = expires_at - 3600000").execute(&mut db).await.unwrap();
                db.close().await.unwrap();
                bot.start().await;
                assert_has(&asked.result(&bot).await, &["in time"]);
            }
        }
        asked.say(&bot, "");
        bot.turn(owner, "and now?").await;
        assert_eq!((runs(&bot), bot.count(owner, "Allowed")), (0, 0), "{way}");
    }
}

/// The owner has allowed `head` for good.
async fn always_allowing_head() -> Bot {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let asked = Asked::about(&bot, owner, exec("head SOUL.md"), "head SOUL.md").await;
    bot.press(owner, "head SOUL.md", "Always").await;
    assert_has(&asked.result(&bot).await, &["[exit 0]"]);
    bot
}

#[tokio::test]
async fn always_covers_that_program_only_with_plain_arguments() {
    if !has_sandbox().await {
        return;
    }
    let bot = always_allowing_head().await;
    let owner = bot.owner(Telegram);
    assert_has(&bot.results_of(owner, [exec("head -n 1 MEMORY.md")]).await[0], &[MEMORY_CANARY]);

    for line in ["head *", "head SOUL.md; touch runs"] {
        assert_lacks(&Asked::about(&bot, owner, exec(line), line).await.question, &["always"]);
    }
}

#[tokio::test]
async fn always_lasts_until_it_is_revoked() {
    if !has_sandbox().await {
        return;
    }
    let bot = always_allowing_head().await;
    let owner = bot.owner(Telegram);
    assert_has(&bot.cli(&["tools"]).await.success(), &["Always allowed", "/head"]);
    bot.cli(&["tools", "--revoke", "head"]).await.success();
    assert_lacks(&bot.cli(&["tools"]).await.success(), &["Always allowed"]);
    Asked::about(&bot, owner, exec("head USER.md"), "head USER.md").await;
}

#[tokio::test]
async fn the_owner_sees_all_that_decides_what_a_command_does() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let command = "cat # ``` <think>**a**</think> [[reply_to_current]] <b>&amp; NO_REPLY";
    let call =
        json!({"command": format!("{command}\u{202e}"), "workdir": "memory", "env": {"A": "b"}, "background": true});
    let asked = Asked::about(&bot, owner, Step::call("exec", call), command).await;
    assert_has(&asked.question, &["\\u{202e}", "cd \"memory\"", "export A=\"b\"", "type into it"]);
    asked.answer(&bot, "deny").await;
}

#[tokio::test]
async fn a_command_that_cannot_be_shown_whole_is_refused() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let [secret, long] = bot.results_of(owner, [exec(&format!("echo {KEY}")), exec(&"\u{200b}".repeat(9000))]).await;
    assert_has(&secret, &["could not be shown"]);
    assert_has(&long, &["too long"]);
}

#[tokio::test]
async fn a_late_yes_runs_the_command_even_behind_another_question() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let first = ask_to_count(&bot).await;
    Asked::about(&bot, owner, exec("echo second"), "echo second").await;
    assert_has(&first.result(&bot).await, &["Not done yet"]);

    first.say(&bot, "");
    assert_has(bot.model.wait_for(LATE).await.newest_user_text(), &["ran", "[exit 0]"]);
    assert_eq!(runs(&bot), 1);
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn a_question_holds_up_neither_a_subagents_report_nor_another_chat() {
    let bot = Bot::builder().open().start().await;
    let task = cue();
    let hold = Hold::new();
    bot.model.script(&task, [Step::text("42 herons.").held(&hold)]);
    bot.turn_with(bot.owner(Telegram), "count", [spawn(&task)]).await;
    ask_to_count(&bot).await;
    bot.turn(bot.group(Telegram), "hello").await;
    hold.release();
    assert_has(bot.model.wait_for(REPORT).await.newest_user_text(), &["42 herons."]);
    assert_eq!(runs(&bot), 0);
}

/// Starts a subagent that wants to run the command, and waits for the question.
async fn ask_in_subagent(bot: &Bot, command: &str) -> Asked {
    let task = cue();
    bot.model.script(&task, [exec(command)]);
    bot.turn_with(bot.owner(Telegram), "go", [spawn(&task)]).await;
    Asked::by(bot, task, command).await
}

#[tokio::test]
async fn a_subagent_waits_for_its_yes() {
    let bot = Bot::builder().start().await;
    assert_eq!(ask_in_subagent(&bot, COUNT).await.answer(&bot, "").await, "ran\n[exit 0]");
}

#[tokio::test]
async fn a_yes_comes_too_late_for_a_subagent_that_has_ended() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let dropped = ask_in_subagent(&bot, "touch runs").await;
    owner_says(&bot, owner, "/subagents stop 1", "Stopped").await;
    owner_says(&bot, owner, &format!("/approve {}", dropped.code), "Too late").await;
    assert!(!bot.path("workspace/runs").exists());
}

#[tokio::test]
async fn a_question_outlives_a_crash_and_a_command_that_a_crash_cut_short_is_not_run_again() {
    for is_late in [false, true] {
        let mut bot = Bot::builder().start().await;
        let owner = bot.owner(Telegram);
        let asked = Asked::about(&bot, owner, exec(&format!("{COUNT}; touch begun; sleep 600")), COUNT).await;
        if is_late {
            bot.turn(owner, "something else").await;
        }
        bot.kill();
        bot.start().await;
        asked.say(&bot, "");
        wait_for_file(&bot, "workspace/begun").await;
        bot.kill();
        bot.start().await;
        bot.model.wait_until("the news", |seen| seen.contains("may or may not have run")).await;
        bot.turn(owner, "well?").await;
        assert_eq!(runs(&bot), 1);
    }
}

#[tokio::test]
async fn each_command_of_one_step_needs_its_own_yes() {
    let bot = Bot::builder().start().await;
    let calls = exec("touch one").and_call("exec", json!({"command": "touch two"}));
    let first = Asked::about(&bot, bot.owner(Telegram), calls, "touch one").await;
    first.say(&bot, "");
    let second = Asked::by(&bot, first.cue.clone(), "touch two").await;
    // By the time this command is answered the turn could have gone on, so the count shows that it has not.
    assert_has(&bot.answer_to(bot.owner(Telegram), "/approve").await, &["touch two"]);
    assert_eq!(bot.model.requests().len(), 1);
    first.say(&bot, "");
    assert_has(&second.answer(&bot, "deny").await, &["declined"]);
    assert_eq!(["one", "two"].map(|name| bot.path("workspace").join(name).exists()), [true, false]);
}

/// Returns a member of the room too.
async fn with_exec_in_a_room() -> (Bot, Seat) {
    let room = member_of(fresh_group());
    let bot = Bot::builder().config(granting(room.chat, &["exec"])).start().await;
    (bot, room)
}

#[tokio::test]
async fn a_granted_rooms_command_is_put_to_the_owner_alone() {
    if !has_sandbox().await {
        return;
    }
    let (bot, room) = with_exec_in_a_room().await;
    let asked = Asked::about(&bot, room, exec("touch made"), "touch made").await;
    assert_has(&asked.question, &[&room.chat.to_string()]);
    assert_lacks(&asked.question, &["always"]);
    assert_lacks(&bot.wait_for_text(room, "approval").await, &[&asked.code]);
    bot.say(room, &format!("/approve {} deny", asked.code));
    assert_eq!(asked.answer(&bot, "").await, "[exit 0]");
    assert!(bot.path(&format!("rooms/telegram-{}/made", room.chat)).exists());
}

#[tokio::test]
async fn a_room_has_few_open_requests() {
    if !has_sandbox().await {
        return;
    }
    let (bot, room) = with_exec_in_a_room().await;
    for number in 0..5 {
        bot.model.wait_for(&bot.ask(room, [exec(&format!("echo {number}"))])).await;
    }
    assert_has(&last_result(&bot, &bot.ask(room, [exec("echo more")])).await, &["earlier requests"]);
}

#[tokio::test]
async fn a_nodes_command_always_asks_and_then_goes_through_ssh() {
    use std::{fs, os::unix::fs::PermissionsExt};

    let folder = tempfile::tempdir().unwrap();
    let site = Site::start().await;
    fs::write(folder.path().join("ssh"), "#!/bin/sh\nprintf '<%s>' \"$@\"\n").unwrap();
    fs::set_permissions(folder.path().join("ssh"), fs::Permissions::from_mode(0o755)).unwrap();
    let nodes = json!({"nodes": {"pi": {"destination": "me@127.0.0.1", "port": site.port}}});
    let bot = trusting().config(nodes).env("PATH", folder.path().to_str().unwrap()).start().await;
    let call = |node| Step::call("nodes", json!({"node": node, "command": "uptime -p"}));

    assert_has(&bot.results_of(bot.owner(Telegram), [call("nas")]).await[0], &["the nodes are: pi"]);
    let asked = Asked::about(&bot, bot.owner(Telegram), call("pi"), "uptime -p").await;
    assert_has(&asked.question, &["on pi"]);
    assert_has(&asked.answer(&bot, "always").await, &["<me@127.0.0.1><uptime -p>"]);
    assert_lacks(&bot.cli(&["tools"]).await.success(), &["Always allowed"]);
}
