//! Several agents in one bot, their tools, and what a room's rule sets for it alone.

mod owners;

use serde_json::json;

use crate::{
    harness::{
        Bot, MODEL, OWNER,
        Platform::{self, Discord, Telegram},
        Seat, fresh_person,
        workspace::{MEMORY_CANARY, SOUL, skill},
    },
    support::*,
};

/// A Telegram group that `modelByChannel` names, and that has no rule of its own.
const MAPPED_GROUP: i64 = -1_002_000_000_000;

/// The agent `work` has Discord, and the default agent has Telegram.
async fn with_work_agent() -> Bot {
    let list = json!([
        {"id": "work", "model": "fake/large", "thinkingDefault": "high", "identity": {"name": "Rook"}},
        {"id": "home", "default": true},
    ]);
    let config = json!({"agents": {"list": list}, "bindings": [{"agentId": "work", "match": {"channel": "discord"}}]});
    let mut bot = Bot::builder().on(Platform::ALL).open().config(config).skill("seeds", "").build().await;
    bot.write("workspace-work/MEMORY.md", "The office gate code is 5150.");
    bot.write("workspace-work/skills/slides/SKILL.md", skill("slides", ""));
    bot.start().await;
    bot
}

#[tokio::test]
async fn an_agent_sees_its_own_files_and_history_but_not_another_agents() {
    let bot = with_work_agent().await;
    let home = bot.turn(bot.owner(Telegram), "my bicycle is green").await;
    assert_has(&home.system(), &[SOUL, MEMORY_CANARY, "About seeds."]);
    assert_lacks(&home.raw, &["5150", "slides"]);
    let calls = [search("gate code"), read("../workspace/MEMORY.md"), write("todo.md", "budget")];
    let work = bot.turn_with(bot.owner(Discord), "at my desk", calls).await.pop().unwrap();
    assert_has(work.tool_results()[0], &["5150"]);
    assert_has(&work.system(), &["About slides."]);
    assert_nothing_private(&work);
    assert_lacks(&work.raw, &[SOUL, "seeds", "bicycle"]);
    assert_eq!(bot.read("workspace-work/todo.md"), "budget");
}

#[tokio::test]
async fn each_agent_has_its_own_model_settings() {
    let bot = with_work_agent().await;
    let home = bot.turn(bot.owner(Telegram), "hello").await;
    let work = bot.turn(bot.owner(Discord), "hello").await;
    assert_eq!((home.model(), work.model(), &work.body["reasoning_effort"]), (MODEL, "large", &json!("high")));
}

#[tokio::test]
async fn each_agent_wakes_to_its_own_name() {
    let bot = with_work_agent().await;
    let channel = bot.group(Discord);
    bot.say(channel, "Wren, not you");
    bot.model.script("Rook, you", ["Caw."]);
    assert_eq!(bot.answer_to(channel, "Rook, you").await, "Caw.");
}

#[tokio::test]
async fn the_terminal_chat_joins_the_conversation_of_the_named_agent() {
    let bot = with_work_agent().await;
    bot.turn(bot.owner(Discord), "at my desk").await;
    bot.cli_with_input(&["chat", "--agent", "work"], "in the terminal").await.success();
    assert!(bot.model.wait_for("in the terminal").await.contains("at my desk"));
}

#[tokio::test]
async fn the_command_line_reports_on_the_named_agent() {
    let bot = with_work_agent().await;
    assert_has(&bot.cli(&["prompt", "--agent", "work"]).await.success(), &["5150"]);
    assert_has(&bot.cli(&["skills", "list", "--agent", "work"]).await.success(), &["slides"]);
    assert_has(&bot.cli(&["prompt", "--agent", "play"]).await.failure(), &["no such agent", "work"]);
}

#[tokio::test]
async fn an_agents_tools_only_narrow_the_general_ones_and_a_denied_tool_does_not_run() {
    let cases = [
        (json!({}), json!({}), "edit memory_get memory_search read write"),
        (json!({"deny": ["memory_*"]}), json!({"deny": ["write"]}), "edit read"),
        (json!({"allow": ["group:memory"]}), json!({"allow": ["memory_get", "write"]}), "memory_get"),
        (json!({"profile": "minimal", "alsoAllow": ["read"]}), json!({}), "read"),
        (json!({"deny": ["group:fs"]}), json!({"alsoAllow": ["write"]}), "memory_get memory_search"),
        (json!({"allow": ["read"]}), json!({"alsoAllow": ["write"]}), "read"),
        (json!({"profile": "minimal"}), json!({}), ""),
    ];
    for (general, own, expected) in cases {
        let config = json!({"tools": general, "agents": {"list": [{"id": "main", "tools": own}]}});
        let bot = Bot::builder().config(config.clone()).build().await;
        bot.model.script("try it", [write("list.md", "milk")]);
        let request = bot.chat_turn("try it").await;
        let mut offered = request.tool_names();
        offered.retain(|name| ["edit", "memory_get", "memory_search", "read", "write"].contains(name));
        assert_eq!(offered.join(" "), expected, "{config}");
        assert_eq!(bot.path("workspace/list.md").exists(), expected.contains("write"), "{config}");
    }
}

/// Returns the Telegram forum and the Discord channel whose rules are about gardens.
async fn with_garden_rules() -> (Bot, Seat, Seat) {
    let mut bot = Bot::builder().on(Platform::ALL).open().skill("seeds", "").build().await;
    let forum = bot.group(Telegram);
    let channel = bot.group(Discord);
    let garden = json!({"systemPrompt": "Talk of gardens.", "skills": ["seeds"], "model": "fake/garden"});
    let mut with_topic = garden.clone();
    with_topic["topics"] = json!({"12": {"systemPrompt": "Talk of bees.", "skills": []}});
    bot.configure(json!({"channels": {
        "telegram": {"groups": {"*": {}, forum.chat.to_string(): with_topic}},
        "discord": {"guilds": {"*": {"channels": {channel.chat.to_string(): garden}}}},
        "modelByChannel": {"telegram": {MAPPED_GROUP.to_string(): "fake/mapped"}},
    }}));
    bot.start().await;
    (bot, forum, channel)
}

#[tokio::test]
async fn a_group_topic_or_channel_has_the_prompt_skills_and_model_of_its_rule() {
    let (bot, forum, channel) = with_garden_rules().await;
    for room in [forum, channel] {
        let request = bot.turn(room, "hello").await;
        assert_has(&request.system(), &["Talk of gardens.", "About seeds."]);
        assert_eq!(request.model(), "garden");
    }
    bot.telegram.message(forum.chat, forum.sender, "Wren, in a topic").topic(12).send();
    let request = bot.model.wait_for("in a topic").await;
    assert_has(&request.system(), &["Talk of bees.", "fake/garden"]);
    assert_lacks(&request.system(), &["About seeds."]);
}

#[tokio::test]
async fn a_group_without_a_rule_has_the_model_that_is_mapped_to_it_or_else_the_default() {
    let (bot, forum, _) = with_garden_rules().await;
    let mapped = Seat { chat: MAPPED_GROUP, ..forum };
    let plain = bot.group(Telegram);
    for (room, model) in [(mapped, "mapped"), (plain, MODEL)] {
        let request = bot.turn(room, "hello").await;
        assert_eq!((request.model(), request.contains("Talk of")), (model, false));
    }
}

#[tokio::test]
async fn a_model_chosen_in_a_room_beats_its_rule_and_falls_back_to_the_default() {
    let (bot, _, channel) = with_garden_rules().await;
    bot.answer_to(channel.by(OWNER), "/model fake/chosen").await;
    let requests = bot.turn_with(channel, "hello", [refused()]).await;
    assert_eq!([requests[0].model(), requests[1].model()], ["chosen", MODEL]);
}
