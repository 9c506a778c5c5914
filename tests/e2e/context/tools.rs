//! Tools that are seldom used are found by `tool_search`, and the same rules hold however one is called.

use pinchbot_fakes::model::Step;
use serde_json::{Value, json};

use crate::{
    harness::{Bot, Platform::Telegram, media::Sort},
    support::*,
};

fn indirectly(name: &str, arguments: Value) -> Step {
    Step::call("tool_call", json!({"name": name, "arguments": arguments}))
}

fn search_tools(query: &str) -> Step {
    Step::call("tool_search", json!({"query": query}))
}

#[tokio::test]
async fn a_tool_that_is_seldom_used_is_named_without_its_schema() {
    let bot = Bot::builder().start().await;
    let request = bot.turn(bot.owner(Telegram), "hi").await;
    assert!(request.tool_names().contains(&"sessions_spawn") && !request.listed_tools().contains(&"sessions_spawn"));
}

#[tokio::test]
async fn a_search_gives_its_schema() {
    let bot = Bot::builder().start().await;
    let [found] = bot.results_of(bot.owner(Telegram), [search_tools("hand off a long task")]).await;
    let best = json_of(found.lines().next().unwrap());
    assert_eq!((&best["name"], &best["parameters"]["required"]), (&json!("sessions_spawn"), &json!(["task"])));
}

#[tokio::test]
async fn it_runs_by_its_name_and_through_tool_call() {
    let bot = Bot::builder().start().await;
    let calls = [Step::call("session_status", json!({})), indirectly("session_status", json!({}))];
    for result in bot.results_of(bot.owner(Telegram), calls).await {
        assert_has(&result, &["This chat today"]);
    }
}

#[tokio::test]
async fn a_tool_that_the_config_names_is_listed() {
    let bot = Bot::builder().config(json!({"tools": {"alsoAllow": ["sessions_spawn"]}})).start().await;
    assert!(bot.turn(bot.owner(Telegram), "hi").await.listed_tools().contains(&"sessions_spawn"));
}

#[tokio::test]
async fn a_withheld_tool_is_neither_found_nor_run() {
    let bot = Bot::builder().open().start().await;
    let calls = [search_tools("exec"), indirectly("exec", json!({"command": "true"}))];
    let [found, run] = bot.results_of(bot.group(Telegram), calls).await;
    assert!(!found.contains("exec") && run.contains("no such tool"), "{found}\n{run}");
}

#[tokio::test]
async fn a_made_up_address_needs_approval_through_tool_call_too() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    bot.send_file(owner, "read this", Sort::Document, "letter.txt", "From a stranger.");
    bot.wait_for_shown(owner, 1).await;
    bot.ask(owner, [indirectly("web_fetch", json!({"url": "http://made-up.invalid/7314"}))]);
    bot.wait_for_text(owner, "made-up.invalid").await;
}
