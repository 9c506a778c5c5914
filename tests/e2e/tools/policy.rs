//! Which tools are offered, what the file tools may change, and how a step's calls are run.

use super::*;
use crate::{
    harness::workspace::{MEMORY_CANARY, SOUL},
    subagents::spawn,
};

#[tokio::test]
async fn each_layer_can_take_a_tool_away_and_the_tools_command_names_it() {
    let room = member_of(fresh_group());
    let in_room = |tools| json!({"channels": {"telegram": {"groups": {room.chat.to_string(): {"tools": tools}}}}});
    let cases = [
        (json!({"tools": {"deny": ["WR*"]}}), "it is in tools.deny"),
        (json!({"tools": {"profile": "messaging"}}), "it is not in tools.profile"),
        (json!({"tools": {"byProvider": {"fake": {"allow": ["read"]}}}}), "it is not in tools.byProvider.allow"),
        (json!({"agents": {"list": [{"id": "main", "tools": {"deny": ["group:fs"]}}]}}), "the agent's tools.deny"),
        (in_room(json!({"allow": ["group:web"]})), "the room's tools.allow"),
        (json!({"agents": {"defaults": {"sandbox": {"mode": "all", "workspaceAccess": "ro"}}}}), "workspaceAccess"),
    ];
    for (config, why) in cases {
        let bot = Bot::builder().open().config(config).file("TOOLS.md", "You may use write.").start().await;
        let request = bot.turn_with(room, "try", [write("list.md", "buy quinces")]).await.pop().unwrap();
        assert!(
            !request.tool_names().contains(&"write") && request.tool_results()[0].contains("no such tool"),
            "{why}"
        );
        assert!(!bot.path(&format!("rooms/telegram-{}/list.md", room.chat)).exists(), "{why}");

        let shown = bot.cli(&["tools", "--as", "group", "--room", &format!("telegram:{}", room.chat)]).await.success();
        assert_has(shown.lines().find(|line| line.starts_with("no   write")).unwrap(), &[why]);
        let offered: Vec<_> = shown.lines().filter_map(|line| line.strip_prefix("yes  ")).collect();
        assert_eq!(offered, request.tool_names());
    }
}

#[tokio::test]
async fn a_tool_setting_that_would_limit_nothing_stops_the_start() {
    for (tools, why) in [(json!({"deny": ["group:runtim"]}), "runtime"), (json!({"denny": ["exec"]}), "`deny`")] {
        let bot = Bot::builder().config(json!({"tools": tools})).build().await;
        assert_has(&bot.cli(&["run"]).await.failure(), &[why]);
    }
}

#[tokio::test]
async fn workspace_access_binds_the_file_tools_as_it_does_commands() {
    let bot = Bot::builder().defaults(json!({"sandbox": {"mode": "non-main"}})).skill("seeds", "").start().await;
    let owner = bot.owner(Telegram);
    let task = cue();
    let calls = read("MEMORY.md")
        .and_call("read", json!({"path": "skills/seeds/SKILL.md"}))
        .and_call("write", json!({"path": "list.md", "content": "milk"}));
    bot.model.script(&task, [calls]);
    assert_has(&bot.results_of(owner, [read("MEMORY.md"), spawn(&task)]).await[0], &[MEMORY_CANARY]);
    let request = bot.model.wait_for_count(&task, 2).await.swap_remove(1);
    assert_in_order(&request.tool_results().concat(), &["workspaceAccess", "Steps for seeds", "no such tool"]);
    assert!(!request.contains(MEMORY_CANARY) && !bot.path("workspace/list.md").exists());
}

async fn with_patches() -> Bot {
    let config = json!({"tools": {"exec": {"applyPatch": {"enabled": true}}}});
    Bot::builder().open().config(config).file("old.md", "one\n").start().await
}

/// A patch that adds `new.md`, and then does what `body` says.
fn patch(body: &str) -> Step {
    let input = format!("*** Begin Patch\n*** Add File: new.md\n+fresh\n{body}\n*** End Patch");
    Step::call("apply_patch", json!({"input": input}))
}

#[tokio::test]
async fn a_patch_changes_all_its_files_or_none() {
    let bot = with_patches().await;
    let owner = bot.owner(Telegram);
    let calls = [patch("*** Update File: old.md\n-absent\n+two"), patch("*** Delete File: ../pinchbot.json")];
    assert_in_order(&bot.results_of(owner, calls).await.concat(), &["old.md", "outside"]);
    assert_has(&bot.results_of(bot.group(Telegram), [patch("*** Delete File: SOUL.md")]).await[0], &["read-only"]);
    assert!(!bot.path("workspace/new.md").exists());
    assert_eq!(bot.read("workspace/SOUL.md").trim(), SOUL);
}

#[tokio::test]
async fn a_whole_patch_waits_if_rooms_would_see_one_of_its_files() {
    let bot = with_patches().await;
    let owner = bot.owner(Telegram);
    let is_made = || bot.path("workspace/new.md").exists();
    let moving = patch("*** Update File: old.md\n*** Move to: SHIELD.md\n-one\n+two");
    let asked = Asked::about(&bot, owner, moving, "SHIELD.md").await;
    assert_has(&asked.question, &["+fresh", "+two"]);
    assert!(!is_made());
    asked.answer(&bot, "").await;
    assert!(is_made() && !bot.path("workspace/old.md").exists());
    assert_eq!([bot.read("workspace/SHIELD.md").trim(), bot.read("workspace/SOUL.md").trim()], ["two", SOUL]);
}

#[tokio::test]
async fn reads_run_side_by_side_and_a_write_keeps_its_place() {
    let site = Site::start().await;
    let bot = site.bot().start().await;
    let calls = fetch(&site.url("/in-pairs"))
        .and_call("read", json!({"path": "list.md"}))
        .and_call("web_fetch", json!({"url": site.url("/in-pairs")}))
        .and_call("write", json!({"path": "list.md", "content": "milk"}))
        .and_call("read", json!({"path": "list.md"}));
    let request = bot.turn_with(bot.owner(Telegram), "go", [calls]).await.pop().unwrap();
    for (result, expected) in request.tool_results().iter().zip([PAGE_TEXT, "no such file", PAGE_TEXT, "Saved", "milk"])
    {
        assert_has(result, &[expected]);
    }
}

#[tokio::test]
async fn a_model_that_repeats_itself_is_warned_and_then_stopped() {
    let bot = Bot::builder().start().await;
    bot.model.otherwise(read("SOUL.md"));
    assert_has(&bot.answer_to(bot.owner(Telegram), "go").await, &["kept repeating"]);
    let warned: Vec<_> = bot.model.requests().iter().map(|it| it.contains("You are repeating")).collect();
    assert_eq!((warned.iter().position(|it| *it), warned.len()), (Some(4), 11));
    bot.turn(bot.owner(Telegram), "never mind").await;
}
