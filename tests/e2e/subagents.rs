//! Subagents: what they are given, who controls them, and how their results come back.

mod sessions;

use pinchbot_fakes::model::{Hold, Step};
use serde_json::json;

use crate::{
    harness::{
        Bot, MODEL, OWNER,
        Platform::Telegram,
        Seat, cue, fresh_person,
        workspace::{AGENTS, MEMORY_CANARY, SOUL, USER_CANARY},
    },
    support::*,
};

/// These words are in the internal message that brings a subagent's result.
pub const REPORT: &str = "has ended. No one else has seen this";

pub fn spawn(task: &str) -> Step {
    Step::call("sessions_spawn", json!({"task": task, "label": "research"}))
}

fn manage(action: &str, target: &str) -> Step {
    Step::call("subagents", json!({"action": action, "target": target, "message": "Count the hens too."}))
}

/// A task on which the model never ends its first call.
fn endless(bot: &Bot) -> String {
    let task = cue();
    bot.model.script(&task, [Step::text("Never.").held(&Hold::new())]);
    task
}

async fn start_endless(bot: &Bot, seat: Seat) -> String {
    let task = endless(bot);
    bot.turn_with(seat, "look into it", [spawn(&task)]).await;
    bot.model.wait_for(&task).await;
    task
}

async fn with_small_subagents() -> Bot {
    Bot::builder().defaults(json!({"subagents": {"model": "fake/small"}})).start().await
}

#[tokio::test]
async fn a_subagent_has_the_minimal_prompt_few_tools_and_its_own_model() {
    let bot = with_small_subagents().await;
    let owner = bot.owner(Telegram);
    let task = start_endless(&bot, owner).await;
    let first = bot.model.wait_for(&task).await;
    assert_has(&first.system(), &[AGENTS]);
    assert_lacks(&first.raw, &[SOUL, MEMORY_CANARY, USER_CANARY, "look into it"]);
    assert_eq!(
        (first.model(), first.tool_names()),
        ("small", vec!["edit", "exec", "process", "read", "web_fetch", "write"])
    );
}

#[tokio::test]
async fn a_subagents_result_wakes_the_parent_after_a_crash() {
    let mut bot = with_small_subagents().await;
    let owner = bot.owner(Telegram);
    let task = start_endless(&bot, owner).await;
    // Whatever was sent before this turn has been marked as delivered, and so is not sent again.
    bot.turn(owner, "still there?").await;
    bot.kill();
    bot.model.script(&task, ["There are 42 herons."]);
    bot.model.script(REPORT, ["It found 42."]);
    bot.start().await;
    bot.wait_for_text(owner, "It found 42.").await;
    assert_eq!(bot.answer_to(owner, "/subagents").await, "No subagent is running.");
    let [report] = &bot.model.requests_for(REPORT)[..] else { panic!("not one report") };
    assert_has(&report.raw, &["look into it", "There are 42 herons."]);
    assert_eq!((report.model(), bot.count(owner, "herons")), (MODEL, 0));
}

#[tokio::test]
async fn a_guests_subagent_has_the_rooms_scope_and_model() {
    let config = json!({"agents": {"defaults": {"models": {"fake/large": {}}}, "list": [
        {"id": "main", "subagents": {"allowAgents": ["*"]}},
        {"id": "work"},
    ]}});
    let bot = Bot::builder().open().config(config).start().await;
    let group = bot.group(Telegram);
    let task = cue();
    bot.model.script(&task, [read("MEMORY.md"), read("TOOLS.md"), "Nothing.".into()]);
    bot.model.script(REPORT, ["It found nothing."]);
    let calls = [json!({"task": task, "agentId": "work"}), json!({"task": task, "model": "fake/large"})];
    let [refusal, _] = bot.results_of(group, calls.map(|call| Step::call("sessions_spawn", call))).await;
    assert_has(&refusal, &["no such agent"]);
    bot.wait_for_text(group, "It found nothing.").await;
    for request in bot.model.requests() {
        assert_nothing_private(&request);
        assert_eq!(request.model(), MODEL);
        assert!(!request.tool_names().contains(&"sessions_list"));
    }
}

/// Subagent 1 is the owner's and subagent 2 a guest's, in one group. Returns the guest and their task too.
async fn with_two_subagents() -> (Bot, Seat, String) {
    let bot = Bot::builder().open().start().await;
    let guest = bot.group(Telegram);
    start_endless(&bot, guest.by(OWNER)).await;
    let task = start_endless(&bot, guest).await;
    (bot, guest, task)
}

#[tokio::test]
async fn a_guest_sees_the_owners_subagent_but_can_neither_steer_nor_stop_it() {
    let (bot, guest, _) = with_two_subagents().await;
    let calls = [manage("list", ""), manage("steer", "1"), manage("kill", "1")];
    let [listed, steered, killed] = bot.results_of(guest, calls).await;
    assert_in_order(&listed, &["1. research", "2. research"]);
    [steered, killed].iter().for_each(|result| assert_has(result, &["no such subagent"]));
}

#[tokio::test]
async fn a_guest_steers_their_own_subagent() {
    let (bot, guest, task) = with_two_subagents().await;
    bot.model.script("hens", ["Twelve."]);
    let [own] = bot.results_of(guest, [manage("steer", "2")]).await;
    assert_eq!(own, "Done.");
    assert!(bot.model.wait_for("hens").await.contains(&task));
    assert_has(bot.model.wait_for(REPORT).await.newest_user_text(), &["Twelve."]);
    owner_says(&bot, guest, "/subagents stop 1", "Stopped.").await;
    assert_eq!(bot.model.requests_for(REPORT).len(), 1);
}

#[tokio::test]
async fn the_command_stops_subagents_for_the_owner_but_not_for_a_bystander() {
    let (bot, guest, _) = with_two_subagents().await;
    bot.say(guest.by(fresh_person()), &guest.addressed("/subagents stop all"));
    bot.wait_for_text(guest, "No such subagent of yours").await;
    owner_says(&bot, guest, "/subagents stop 1", "Stopped.").await;
    assert_eq!(bot.answer_to(guest.by(OWNER), "/subagents stop all").await, "Stopped.");
    owner_says(&bot, guest, "/subagents", "No subagent is running.").await;
    assert_eq!(bot.model.requests_for(REPORT).len(), 0);
}

#[tokio::test]
async fn the_number_is_limited_and_stop_frees_the_places() {
    let bot = Bot::builder().defaults(json!({"subagents": {"maxConcurrent": 2}})).start().await;
    let owner = bot.owner(Telegram);
    let [_, second, third] = bot.results_of(owner, [(); 3].map(|()| spawn(&endless(&bot)))).await;
    assert_has(&second, &["Started"]);
    assert_has(&third, &["2 subagents are running"]);
    assert_eq!(bot.answer_to(owner, "/stop").await, "Stopped.");
    assert_has(&bot.results_of(owner, [spawn(&endless(&bot))]).await[0], &["Started"]);
}

#[tokio::test]
async fn one_that_runs_out_of_time_is_reported() {
    let bot = Bot::builder().defaults(json!({"subagents": {"runTimeoutSeconds": 1}})).start().await;
    let call = Step::call("sessions_spawn", json!({"task": endless(&bot), "runTimeoutSeconds": 9999}));
    bot.turn_with(bot.owner(Telegram), "look into it", [call]).await;
    assert_has(bot.model.wait_for(REPORT).await.newest_user_text(), &["It ran out of time."]);
}

#[tokio::test]
async fn a_subagent_of_another_agent_goes_only_as_deep_and_as_wide_as_allowed() {
    let agents = json!([{"id": "main", "subagents": {"allowAgents": ["work"]}}, {"id": "work"}, {"id": "closed"}]);
    let limits = json!({"subagents": {"maxSpawnDepth": 2, "maxConcurrent": 2}});
    let mut bot = Bot::builder().config(json!({"agents": {"list": agents, "defaults": limits}})).build().await;
    bot.write("workspace-work/AGENTS.md", "Mind the office.");
    bot.start().await;
    let middle = cue();
    let inner = cue();
    let hold = Hold::new();
    bot.model.script(&middle, [spawn(&inner), spawn("One too many."), "Waiting.".into()]);
    bot.model.script(&inner, [Step::text("Inner result.").held(&hold)]);
    bot.model.script("Inner result.", ["Middle result."]);
    bot.model.script("Middle result.", ["All done."]);
    let calls =
        [Step::call("agents_list", "{}"), Step::call("sessions_spawn", json!({"task": middle, "agentId": "work"}))];
    assert_eq!(bot.results_of(bot.owner(Telegram), calls).await[0], "main\nwork");

    assert_has(&bot.model.wait_for_count(&middle, 3).await[2].raw, &["Mind the office.", "2 subagents are running"]);
    assert!(!bot.model.wait_for(&inner).await.tool_names().contains(&"sessions_spawn"));
    hold.release();
    bot.wait_for_text(bot.owner(Telegram), "All done.").await;
    assert_eq!(bot.model.requests_for(REPORT).len(), 2);
}

#[tokio::test]
async fn results_that_keep_starting_subagents_come_to_an_end() {
    let bot = Bot::builder().start().await;
    bot.model.script(REPORT, (0..5).flat_map(|_| [spawn("Again."), "NO_REPLY".into()]));
    bot.turn_with(bot.owner(Telegram), "look into it", [spawn("Again.")]).await;
    bot.model.wait_until("the chain to be refused", |request| request.contains("gone on long enough")).await;
    assert_eq!(bot.model.requests().iter().filter(|request| !request.contains(SOUL)).count(), 5);
}

#[tokio::test]
async fn one_that_waits_for_its_model_runs_out_of_time_too() {
    let bot = Bot::builder().defaults(json!({"subagents": {"runTimeoutSeconds": 2}})).start().await;
    bot.model.script("Count.", [rate_limited()]);
    bot.turn_with(bot.owner(Telegram), "look into it", [spawn("Count.")]).await;
    assert_has(bot.model.wait_for(REPORT).await.newest_user_text(), &["It ran out of time."]);
}

#[tokio::test]
async fn someone_who_may_use_commands_cannot_steer_the_owners_subagent() {
    let manager = fresh_person();
    let bot = Bot::builder().open().config(json!({"commands": {"allowFrom": {"*": [manager]}}})).start().await;
    let group = bot.group(Telegram).by(manager);
    start_endless(&bot, group.by(OWNER)).await;
    assert_has(&bot.answer_to(group, &group.addressed("/subagents steer 1 Spend.")).await, &["No such subagent"]);
}

#[tokio::test]
async fn stopping_outside_a_topic_leaves_its_subagent_running() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let hold = Hold::new();
    let task = cue();
    bot.model.script(&task, [Step::text("Twelve hens.").held(&hold)]);
    bot.model.script("count them", [spawn(&task), "On it.".into()]);
    bot.telegram.message(owner.chat, owner.sender, "count them").topic(11).send();
    bot.wait_for_text(owner, "On it.").await;
    bot.answer_to(owner, "/stop").await;
    hold.release();
    assert_has(bot.model.wait_for(REPORT).await.newest_user_text(), &["Twelve hens."]);
}
