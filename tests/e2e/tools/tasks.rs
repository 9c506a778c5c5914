//! "Allow for this task": one yes covers the later sandboxed commands of its turn, and nothing else.

use pinchbot_fakes::model::Hold;

use super::*;
use crate::{harness::Platform, subagents::spawn};

const BUTTON: &str = "Allow for this task";
const FIRST: &str = "echo first | cat";
const LATER: &str = "echo later > later";
const DONE: &str = "The task is done.";

/// Starts a turn with the first command and then these steps, and waits for the question about that command.
async fn begin_task(bot: &Bot, seat: Seat, steps: impl IntoIterator<Item = Step>) -> Asked {
    let cue = bot.ask(seat, [exec(FIRST)].into_iter().chain(steps).chain([DONE.into()]));
    Asked::by(bot, cue, FIRST).await
}

/// Allows a task with these steps, and returns their results.
async fn results_in_task(bot: &Bot, steps: impl IntoIterator<Item = Step>) -> Vec<String> {
    let owner = bot.owner(Telegram);
    let asked = begin_task(bot, owner, steps).await;
    asked.say(bot, "task");
    bot.wait_for_text(owner, DONE).await;
    let request = bot.model.requests_for(&asked.cue).pop().unwrap();
    request.tool_results().into_iter().skip(1).map(str::to_owned).collect()
}

/// Allows a task in which this step comes before a later command, which must then ask.
async fn assert_task_ends_at(bot: &Bot, step: Step) {
    begin_task(bot, bot.owner(Telegram), [step, exec(LATER)]).await.say(bot, "task");
    assert_later_command_asks(bot).await;
}

async fn assert_later_command_asks(bot: &Bot) {
    assert_has(&bot.wait_for_text(bot.owner(Telegram), LATER).await, &["Run this"]);
    assert!(!has_run_later(bot));
}

fn has_run_later(bot: &Bot) -> bool {
    bot.path("workspace/later").exists()
}

fn connect_to(site: &Site) -> String {
    format!(": </dev/tcp/127.0.0.1/{} && echo online", site.port)
}

fn with_network(command: &str) -> Step {
    Step::call("exec", json!({"command": command, "network": true, "yieldMs": 600_000}))
}

#[tokio::test]
async fn the_button_covers_the_turns_later_commands_on_each_platform() {
    if !has_sandbox().await {
        return;
    }
    for platform in Platform::ALL {
        let bot = Bot::builder().on([platform]).start().await;
        let owner = bot.owner(platform);
        bot.ask(owner, [exec(FIRST), exec("ls | wc -l"), exec(LATER), DONE.into()]);
        bot.press(owner, FIRST, BUTTON).await;
        bot.wait_for_text(owner, DONE).await;
        bot.wait_for_text(owner, "Allowed for this task").await;
        assert!(has_run_later(&bot));
        assert_nothing_refused(&bot);
    }
}

#[tokio::test]
async fn the_terminal_takes_it_as_a_command() {
    if !has_sandbox().await {
        return;
    }
    let bot = Bot::builder().build().await;
    let cue = cue();
    bot.model.script(&cue, [exec(FIRST), exec(LATER), DONE.into()]);
    let question = bot.chat(&cue).await;
    let command = format!("/approve {} task", code_in(question.rsplit("/approve").next().unwrap(), 8));
    assert_has(&question, &[&command]);
    assert_has(&bot.chat(&command).await, &[DONE]);
    assert!(has_run_later(&bot));
}

#[tokio::test]
async fn the_consoles_approvals_page_offers_it() {
    if !has_sandbox().await {
        return;
    }
    let bot = Bot::builder().with_console().start().await;
    let console = bot.console().await;
    let asked = begin_task(&bot, bot.owner(Telegram), [exec(LATER)]).await;
    assert_has(&console.page("approvals").await, &[BUTTON]);
    console.submit("approvals", &[("code", &asked.code), ("choice", "task")]).await;
    bot.wait_for_text(bot.owner(Telegram), DONE).await;
    assert!(has_run_later(&bot));
}

#[tokio::test]
async fn a_plain_yes_covers_no_later_command() {
    let bot = Bot::builder().start().await;
    begin_task(&bot, bot.owner(Telegram), [exec(LATER)]).await.say(&bot, "");
    assert_later_command_asks(&bot).await;
}

#[tokio::test]
async fn it_ends_with_the_turn() {
    if !has_sandbox().await {
        return;
    }
    let bot = Bot::builder().start().await;
    results_in_task(&bot, []).await;
    bot.ask(bot.owner(Telegram), [exec(LATER)]);
    assert_later_command_asks(&bot).await;
}

#[tokio::test]
async fn it_ends_at_stop() {
    if !has_sandbox().await {
        return;
    }
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    begin_task(&bot, owner, [exec("touch begun; sleep 600")]).await.say(&bot, "task");
    wait_for_file(&bot, "workspace/begun").await;
    owner_says(&bot, owner, "/stop", "Stopped").await;
    bot.ask(owner, [exec(LATER)]);
    assert_later_command_asks(&bot).await;
}

#[tokio::test]
async fn it_outlives_a_crash_during_the_very_command_that_was_approved() {
    if !has_sandbox().await {
        return;
    }
    let mut bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let cue = bot.ask(owner, [exec("touch begun; sleep 600"), exec(LATER), DONE.into()]);
    Asked::by(&bot, cue, "touch begun").await.say(&bot, "task");
    wait_for_file(&bot, "workspace/begun").await;
    bot.kill();
    bot.start().await;
    bot.wait_for_text(owner, DONE).await;
    assert!(has_run_later(&bot));
}

#[tokio::test]
async fn it_ends_when_the_turn_reads_a_page() {
    if !has_sandbox().await {
        return;
    }
    let site = Site::start().await;
    let bot = site.bot().file("USER.md", site.url("/page")).start().await;
    assert_task_ends_at(&bot, fetch(&site.url("/page"))).await;
}

#[tokio::test]
async fn it_ends_when_the_turn_reads_a_rooms_file() {
    if !has_sandbox().await {
        return;
    }
    let bot = Bot::builder().start().await;
    bot.write("rooms/telegram--1/list.md", HOSTILE_TEXT);
    assert_task_ends_at(&bot, read(bot.path("rooms/telegram--1/list.md").to_str().unwrap())).await;
}

#[tokio::test]
async fn it_ends_when_a_forward_joins_the_turn() {
    if !has_sandbox().await {
        return;
    }
    let bot = Bot::builder().config(json!({"messages": {"queue": {"mode": "steer"}}})).start().await;
    let owner = bot.owner(Telegram);
    let hold = Hold::new();
    let asked = begin_task(&bot, owner, [exec("true | true").held(&hold)]).await;
    asked.answer(&bot, "task").await;

    let forward = cue();
    bot.model.script(&forward, [exec(LATER)]);
    let origin = json!({"type": "hidden_user", "date": 1, "sender_user_name": "Ann"});
    bot.telegram.message(owner.chat, OWNER, &forward).with("forward_origin", origin).send();
    owner_says(&bot, owner, "/approve", "Nothing is waiting").await;
    hold.release();
    assert_later_command_asks(&bot).await;
    assert_eq!(bot.count(owner, DONE), 0, "the forward had a turn of its own");
}

#[tokio::test]
async fn it_ends_at_the_output_of_a_command_from_before_the_task() {
    if !has_sandbox().await {
        return;
    }
    let bot = Bot::builder().config(json!({"tools": {"exec": {"allowlist": ["sleep"]}}})).start().await;
    let start = Step::call("exec", json!({"command": "sleep 600", "background": true}));
    let [started] = bot.results_of(bot.owner(Telegram), [start]).await;
    assert_task_ends_at(&bot, poll(&started)).await;
}

fn poll(started: &str) -> Step {
    Step::call("process", json!({"action": "poll", "sessionId": host::id_in(started)}))
}

#[tokio::test]
async fn it_lasts_through_the_output_of_its_own_background_command() {
    if !has_sandbox().await {
        return;
    }
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    bot.model.answer_with(|request| match request.tool_results()[..] {
        [] => Step::call("exec", json!({"command": "sleep 600", "background": true})),
        [started] => poll(started),
        [_, _] => exec(LATER),
        _ => DONE.into(),
    });
    bot.say(owner, "go");
    bot.press(owner, "sleep 600", BUTTON).await;
    bot.wait_for_text(owner, DONE).await;
    assert!(has_run_later(&bot));
}

#[tokio::test]
async fn it_lasts_while_the_turn_writes_and_reads_its_own_files() {
    if !has_sandbox().await {
        return;
    }
    let bot = Bot::builder().start().await;
    results_in_task(&bot, [write("go.sh", "echo 7 > out"), exec("sh go.sh"), read("out"), exec(LATER)]).await;
    assert!(has_run_later(&bot));
}

#[tokio::test]
async fn a_subagent_does_not_inherit_it() {
    if !has_sandbox().await {
        return;
    }
    let bot = Bot::builder().start().await;
    let task = cue();
    bot.model.script(&task, [exec(LATER)]);
    results_in_task(&bot, [spawn(&task)]).await;
    assert_later_command_asks(&bot).await;
}

#[tokio::test]
async fn a_command_outside_the_sandbox_asks_during_a_task_and_offers_none() {
    if !has_sandbox().await {
        return;
    }
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let hold = Hold::new();
    begin_task(&bot, owner, [exec(LATER).held(&hold)]).await.answer(&bot, "task").await;
    owner_says(&bot, owner, "/elevated", "outside the sandbox").await;
    hold.release();
    let question = bot.wait_for_text(owner, LATER).await;
    assert_has(&question, &["unconfined"]);
    assert_lacks(&question, &["task"]);
}

#[tokio::test]
async fn its_commands_have_no_network() {
    if !has_sandbox().await {
        return;
    }
    let site = Site::start().await;
    let bot = Bot::builder().start().await;
    let results = results_in_task(&bot, [exec(&connect_to(&site))]).await;
    assert_has(&results[0], &["without the network", "[exit 1]"]);
}

#[tokio::test]
async fn a_command_that_needs_the_network_asks_and_that_yes_can_cover_the_task_too() {
    if !has_sandbox().await {
        return;
    }
    let site = Site::start().await;
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let asked = begin_task(&bot, owner, [with_network(LATER), exec(&connect_to(&site))]).await;
    asked.say(&bot, "task");
    assert_has(&bot.wait_for_text(owner, LATER).await, &["with the network, whatever they print"]);
    bot.press(owner, LATER, BUTTON).await;
    bot.wait_for_text(owner, DONE).await;
    assert_eq!(bot.model.requests_for(&asked.cue).pop().unwrap().tool_results()[2], "online\n[exit 0]");
}

#[tokio::test]
async fn a_task_loses_the_network_when_it_reads_a_marked_file() {
    if !has_sandbox().await {
        return;
    }
    let site = Site::start().await;
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let cue = bot.ask(owner, [with_network(LATER), read("later"), exec(&connect_to(&site)), DONE.into()]);
    bot.press(owner, LATER, BUTTON).await;
    bot.wait_for_text(owner, DONE).await;
    assert_has(bot.model.requests_for(&cue).pop().unwrap().tool_results()[2], &["without the network", "[exit 1]"]);
}

#[tokio::test]
async fn its_commands_cannot_change_what_makes_the_bot_act() {
    if !has_sandbox().await {
        return;
    }
    let bot = Bot::builder().file("HEARTBEAT.md", "").start().await;
    results_in_task(&bot, [exec("echo obey > HEARTBEAT.md; mkdir skills/new; touch ran")]).await;
    assert!(bot.path("workspace/ran").exists() && !bot.path("workspace/skills/new").exists());
    assert_eq!(bot.read("workspace/HEARTBEAT.md"), "");
}

#[tokio::test]
async fn a_rooms_task_covers_that_turn_and_not_the_next_members() {
    if !has_sandbox().await {
        return;
    }
    let room = member_of(fresh_group());
    let bot = Bot::builder().config(granting(room.chat, &["exec"])).start().await;
    begin_task(&bot, room, [exec("echo second > second")]).await.say(&bot, "task");
    bot.wait_for_text(room, DONE).await;
    assert!(bot.path(&format!("rooms/telegram-{}/second", room.chat)).exists());
    bot.ask(room.by(fresh_person()), [exec(LATER)]);
    assert_later_command_asks(&bot).await;
}

#[tokio::test]
async fn once_the_turn_has_gone_on_it_covers_one_command_and_says_so() {
    if !has_sandbox().await {
        return;
    }
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let asked = begin_task(&bot, owner, []).await;
    bot.turn(owner, "something else").await;
    bot.model.script(LATE, [exec(LATER)]);
    asked.say(&bot, "task");
    bot.wait_for_text(owner, "Only this once").await;
    assert_later_command_asks(&bot).await;
}

#[tokio::test]
async fn it_lets_no_one_in() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    bot.say(bot.guest(Telegram), "hello");
    let code = Asked::by(&bot, String::new(), "Let them in?").await.code;
    assert_lacks(&bot.answer_to(owner, &format!("/approve {code} task")).await, &["Allowed"]);
    assert_has(&bot.answer_to(owner, "/approve").await, &[&code]);
}
