//! Several agents in one bot, their tools, and what a room's rule sets for it alone.

use serde_json::json;

use crate::{
    harness::{
        Bot, MODEL, OWNER,
        Platform::{self, Discord, Telegram},
        Seat, fresh_group, fresh_person,
        workspace::{MEMORY_CANARY, SOUL, skill},
    },
    support::*,
};

#[tokio::test]
async fn each_agent_has_its_own_workspace_identity_model_skills_memory_and_sessions() {
    let list = json!([
        {"id": "work", "model": "fake/large", "thinkingDefault": "high", "identity": {"name": "Rook"}},
        {"id": "home", "default": true},
    ]);
    let config = json!({"agents": {"list": list}, "bindings": [{"agentId": "work", "match": {"channel": "discord"}}]});
    let mut bot = Bot::builder().on(Platform::ALL).open().config(config).skill("seeds", "").build().await;
    bot.write("workspace-work/MEMORY.md", "The office gate code is 5150.");
    bot.write("workspace-work/skills/slides/SKILL.md", skill("slides", ""));
    bot.start().await;

    let home = bot.turn(bot.owner(Telegram), "my bicycle is green").await;
    assert_has(&home.system(), &[SOUL, MEMORY_CANARY, "About seeds."]);
    assert_lacks(&home.raw, &["5150", "slides"]);
    let calls = [search("gate code"), read("../workspace/MEMORY.md"), write("todo.md", "budget")];
    let work = bot.turn_with(bot.owner(Discord), "at my desk", calls).await.pop().unwrap();
    assert_has(work.tool_results()[0], &["5150"]);
    assert_has(&work.system(), &["About slides."]);
    assert_nothing_private(&work);
    assert_lacks(&work.raw, &[SOUL, "seeds", "bicycle"]);
    assert_eq!((home.model(), work.model(), &work.body["reasoning_effort"]), (MODEL, "large", &json!("high")));
    assert_eq!(bot.read("workspace-work/todo.md"), "budget");

    let channel = bot.group(Discord);
    bot.say(channel, "Wren, not you");
    bot.model.script("Rook, you", ["Caw."]);
    assert_eq!(bot.answer_to(channel, "Rook, you").await, "Caw.");

    bot.cli_with_input(&["chat", "--agent", "work"], "in the terminal").await.success();
    assert!(bot.model.wait_for("in the terminal").await.contains("at my desk"));
    assert_has(&bot.cli(&["prompt", "--agent", "work"]).await.success(), &["5150"]);
    assert_has(&bot.cli(&["skills", "list", "--agent", "work"]).await.success(), &["slides"]);
    assert_has(&bot.cli(&["prompt", "--agent", "play"]).await.failure(), &["no such agent", "work"]);
}

#[tokio::test]
async fn an_agent_with_its_own_owner_is_private_to_them_and_the_bots_owner_is_its_guest() {
    const DIARY: &str = "canary-diary-8812";
    let sam = fresh_person();
    let list = json!([{"id": "main"}, {"id": "sam", "ownerAllowFrom": [format!("telegram:{sam}")]}]);
    let config = json!({"agents": {"list": list}, "bindings": [{"agentId": "sam", "match": {"channel": "discord"}}]});
    let mut bot = Bot::builder().on(Platform::ALL).config(config).build().await;
    bot.write("workspace-sam/MEMORY.md", DIARY);
    bot.start().await;
    let owner = bot.owner(Telegram);
    let group = bot.group(Telegram).by(sam);
    let sam = bot.direct(Telegram, sam);

    let request = bot.turn(sam, "my secret plan").await;
    assert!(request.contains(DIARY));
    assert_nothing_private(&request);
    for seat in [owner, bot.owner(Discord)] {
        let request =
            bot.turn_with(seat, "hello", [search("diary"), write("ROOM.md", "A visit.")]).await.pop().unwrap();
        assert_lacks(&request.raw, &[DIARY, "secret plan"]);
    }
    assert!(bot.files_holding("A visit.").iter().any(|path| path.starts_with(bot.path("agents/sam/rooms"))));

    bot.say(group, "/allow");
    bot.say(sam, &format!("/allow {}", group.chat));
    bot.say(group.by(fresh_person()), &group.addressed("may I?"));
    bot.press(owner, "staying silent", "Allow").await;
    bot.wait_for_text(owner, "Allowed").await;
    assert_eq!((bot.texts(group).len(), bot.texts(sam).len()), (0, 1));

    bot.ask(sam, [write("SOUL.md", "Be grand."), "Finished.".into()]);
    let approve = format!("/approve {}", code_in(&bot.wait_for_text(sam, "/approve").await, 8));
    assert_lacks(&bot.answer_to(owner, "/approve").await, &["SOUL.md"]);
    assert_has(&bot.answer_to(owner, &approve).await, &["unknown"]);
    bot.say(sam, &approve);
    bot.wait_for_text(sam, "Finished.").await;
    assert_eq!(bot.read("workspace-sam/SOUL.md"), "Be grand.");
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

#[tokio::test]
async fn a_group_topic_or_channel_has_the_prompt_skills_and_model_of_its_rule() {
    let mut bot = Bot::builder().on(Platform::ALL).open().skill("seeds", "").build().await;
    let forum = bot.group(Telegram);
    let channel = bot.group(Discord);
    let mapped = Seat { chat: fresh_group(), ..forum };
    let plain = bot.group(Telegram);
    let garden = json!({"systemPrompt": "Talk of gardens.", "skills": ["seeds"], "model": "fake/garden"});
    let mut with_topic = garden.clone();
    with_topic["topics"] = json!({"12": {"systemPrompt": "Talk of bees.", "skills": []}});
    bot.configure(json!({"channels": {
        "telegram": {"groups": {"*": {}, forum.chat.to_string(): with_topic}},
        "discord": {"guilds": {"*": {"channels": {channel.chat.to_string(): garden}}}},
        "modelByChannel": {"telegram": {mapped.chat.to_string(): "fake/mapped"}},
    }}));
    bot.start().await;

    for room in [forum, channel] {
        let request = bot.turn(room, "hello").await;
        assert_has(&request.system(), &["Talk of gardens.", "About seeds."]);
        assert_eq!(request.model(), "garden");
    }
    bot.telegram.message(forum.chat, forum.sender, "Wren, in a topic").topic(12).send();
    let request = bot.model.wait_for("in a topic").await;
    assert_has(&request.system(), &["Talk of bees.", "fake/garden"]);
    assert_lacks(&request.system(), &["About seeds."]);
    for (room, model) in [(mapped, "mapped"), (plain, MODEL)] {
        let request = bot.turn(room, "hello").await;
        assert_eq!((request.model(), request.contains("Talk of")), (model, false));
    }

    bot.answer_to(channel.by(OWNER), "/model fake/chosen").await;
    let requests = bot.turn_with(channel, "hello", [refused()]).await;
    assert_eq!([requests[0].model(), requests[1].model()], ["chosen", MODEL]);
}
