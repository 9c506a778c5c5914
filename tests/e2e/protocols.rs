//! The agent loop, on each of the three protocols.

use std::sync::Arc;

use pinchbot_fakes::{
    model::{KEY, NO_TOOLS_MODEL, Protocol, Seen, Step},
    telegram,
};
use serde_json::json;

use crate::{
    harness::{Bot, OWNER, Platform::Telegram, workspace::NOTE},
    support::*,
};

/// A turn in which the model thinks, writes a file, and then edits and reads it in one step. Returns its requests.
async fn make_a_list(bot: &Bot) -> Vec<Arc<Seen>> {
    let steps = [
        write("shop/list.md", "milk\n").reasoning("a private thought"),
        edit("shop/list.md", "milk", "oat milk").and_call("read", json!({"path": "shop/list.md"})),
    ];
    bot.turn_with(bot.owner(Telegram), "note it", steps).await
}

#[tokio::test]
async fn tools_run_on_each_protocol() {
    for protocol in Protocol::ALL {
        let bot = Bot::builder().protocol(protocol).start().await;
        let requests = make_a_list(&bot).await;
        assert_eq!(requests[0].protocol, protocol);
        assert!(["read", "write", "edit"].iter().all(|tool| requests[0].tool_names().contains(tool)));
        assert_eq!(requests[2].tool_results(), ["Saved.", "Saved.", "oat milk\n"]);
        assert_eq!(bot.read("workspace/shop/list.md"), "oat milk\n");
        assert_eq!(bot.model.refusals(), [""; 0]);
    }
}

#[tokio::test]
async fn reasoning_stays_out_of_the_chat() {
    for protocol in Protocol::ALL {
        let bot = Bot::builder().protocol(protocol).start().await;
        let owner = bot.owner(Telegram);
        make_a_list(&bot).await;
        assert_eq!(bot.count(owner, "a private thought"), 0);
    }
}

#[tokio::test]
async fn every_request_extends_the_last_even_across_a_restart() {
    for protocol in Protocol::ALL {
        let mut bot = Bot::builder().protocol(protocol).start().await;
        let owner = bot.owner(Telegram);
        make_a_list(&bot).await;
        bot.restart().await;
        let last = bot.turn(owner, "thank you").await;
        assert_eq!(last.raw.contains("cache_control"), protocol == Protocol::Messages);
        for pair in bot.model.requests().windows(2) {
            assert!(pair[1].extends(&pair[0]), "{}\ndoes not extend\n{}", pair[1].raw, pair[0].raw);
        }
        assert_eq!(bot.model.refusals(), [""; 0]);
    }
}

#[tokio::test]
async fn a_rooms_requests_only_grow_too() {
    let bot = Bot::builder().open().start().await;
    let group = bot.group(Telegram);
    let first = bot.turn(group, "hello").await;
    bot.say(group, "some chatter");
    assert!(bot.turn(group.by(OWNER), "hello").await.extends(&first));
}

#[tokio::test]
async fn reasoning_goes_back_unchanged_to_a_server_that_demands_it() {
    let bot = Bot::builder().start().await;
    bot.model.demand_reasoning();
    let requests = bot.turn_with(bot.owner(Telegram), "look", [read(NOTE).reasoning("First, the notes.")]).await;
    assert_has(&requests[1].raw, &[r#""reasoning_content":"First, the notes.""#]);
    bot.turn(bot.owner(Telegram), "thank you").await;
    assert_eq!(bot.texts(bot.owner(Telegram)).len(), 2);
}

#[tokio::test]
async fn a_call_that_cannot_be_carried_out_is_an_error_for_the_model_to_read() {
    for protocol in Protocol::ALL {
        let bot = Bot::builder().protocol(protocol).start().await;
        let steps = [Step::call("teleport", "{}"), Step::call("write", "{\"path\": \"a"), read("nowhere.md")];
        let request = bot.turn_with(bot.owner(Telegram), "try", steps).await.pop().unwrap();
        assert_eq!(request.tool_results().iter().filter(|result| result.starts_with("Error")).count(), 3);
        assert_nothing_refused(&bot);
    }
}

#[tokio::test]
async fn a_model_without_tools_still_chats_in_a_session_that_used_them() {
    let mut bot = Bot::builder().start().await;
    bot.turn_with(bot.owner(Telegram), "look it up", [read(NOTE)]).await;
    bot.configure(json!({"agents": {"defaults": {"model": format!("fake/{NO_TOOLS_MODEL}")}}}));
    bot.restart().await;
    let request = bot.turn(bot.owner(Telegram), "hello").await;
    assert!(request.tool_names().is_empty() && request.contains("look it up"));
    assert_eq!(bot.turn_with(bot.owner(Telegram), "again", []).await.len(), 1);
}

#[tokio::test]
async fn a_token_and_a_presets_key_in_the_environment_are_enough() {
    let unset = json!({"agents": null, "models": null, "channels": {"telegram": {"botToken": null}}});
    let builder = Bot::builder().config(unset).env("TELEGRAM_BOT_TOKEN", telegram::TOKEN);
    let mut bot = builder.build().await;
    bot.configure(json!({"models": {"providers": {"anthropic": {"baseUrl": bot.model.url}}}}));
    bot.write(".env", format!("ANTHROPIC_API_KEY={KEY}\n"));
    bot.start().await;
    let request = bot.turn(bot.owner(Telegram), "hello").await;
    assert_eq!(request.protocol, Protocol::Messages);
    assert_has(request.model(), &["claude"]);
}
