//! `pinchbot doctor`.

use std::{
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
};

use axum::{Json, Router, http::header::DATE};
use chrono::{TimeDelta, Utc};
use pinchbot_fakes::{
    discord,
    model::{DOWN_MODEL, KEY, Protocol},
    telegram::{self, Fault},
};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::{
    harness::{Bot, Platform, Platform::Telegram},
    onboarding::{ollama, server},
    speech::programs::{PRINT_WAV, speaking, transcribing},
    support::*,
};

/// Each finding as `status check: detail | fix`. The exit status and the fixes are checked on the way.
async fn findings(bot: &Bot) -> String {
    let output = bot.cli(&["doctor", "--json"]).await;
    let report: Value = serde_json::from_str(&output.stdout).unwrap_or_else(|_| panic!("{output:#?}"));
    let findings = report["findings"].as_array().unwrap();
    let is_well = findings.iter().all(|finding| finding["status"] != "failed");
    assert_eq!((output.status.code(), &report["ok"]), (Some(i32::from(!is_well)), &json!(is_well)), "{output:#?}");
    assert_lacks(&output.stdout, &[KEY, telegram::TOKEN, discord::TOKEN]);
    let line = |finding: &Value| {
        let [status, check, detail, fix] =
            ["status", "check", "detail", "fix"].map(|it| finding[it].as_str().unwrap_or(""));
        assert_eq!(fix.is_empty(), matches!(status, "ok" | "skipped"), "{finding}");
        format!("{status} {check}: {detail} | {fix}\n")
    };
    findings.iter().map(line).collect()
}

fn set_mode(bot: &Bot, path: &str, mode: u32) {
    fs::set_permissions(bot.path(path), Permissions::from_mode(mode)).unwrap();
}

async fn healthy() -> Bot {
    let bot = Bot::builder().on(Platform::ALL).start().await;
    set_mode(&bot, "", 0o700);
    bot.telegram.wait_for_polls(1).await;
    bot
}

#[tokio::test]
async fn beside_a_healthy_bot_all_is_well() {
    let bot = healthy().await;
    let found = findings(&bot).await;
    for check in
        ["config", "token", "owner", "hearing", "clock", "model", "context", "workspace", "permissions", "database"]
    {
        assert_has(&found, &[&format!("ok {check}: ")]);
    }
    assert_has(&found, &["ok token: Discord", "skipped delivery", " sandbox: "]);
    assert_has(&bot.cli(&["doctor"]).await.success(), &["✔ token       Telegram: the bot is @pinch_bot"]);
}

#[tokio::test]
async fn a_running_bot_is_not_disturbed() {
    let bot = healthy().await;
    let polls = bot.telegram.polls();
    findings(&bot).await;
    bot.cli(&["doctor"]).await.success();
    assert_eq!((bot.telegram.polls(), bot.discord.identifies()), (polls, 1));
    bot.turn(bot.owner(Telegram), "still there?").await;
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn a_waiting_message_is_left_for_the_bot() {
    let mut bot = Bot::builder().on_sqlite().build().await;
    let cue = bot.ask(bot.owner(Telegram), ["Still here."]);
    assert_has(&findings(&bot).await, &["ok delivery", "skipped database"]);
    let poll = &bot.telegram.calls("getUpdates")[0].params;
    assert!(poll["offset"].is_null() && poll["allowed_updates"].is_null(), "{poll}");
    bot.start().await;
    bot.model.wait_for(&cue).await;
}

#[tokio::test]
async fn no_file_is_made() {
    let bot = Bot::builder().on_sqlite().build().await;
    let files = bot.files_holding("");
    assert_has(&findings(&bot).await, &["ok delivery", "skipped database"]);
    assert_eq!(bot.files_holding(""), files);
}

#[tokio::test]
async fn what_keeps_messages_from_the_bot_is_named_with_its_fix() {
    let bot = Bot::builder().on(Platform::ALL).config(json!({"commands": null})).build().await;
    bot.telegram.set_privacy_mode(true);
    bot.telegram.set_webhook(true);
    bot.discord.deny_content(true);
    let found = findings(&bot).await;
    assert_has(&found, &["/setprivacy", "Message Content Intent", "warning owner", "failed delivery", "other.example"]);
    assert!(!found.contains("secret-path") && bot.telegram.calls("deleteWebhook").is_empty());
}

#[tokio::test]
async fn a_platform_that_is_down_is_told_apart_from_one_that_refuses_the_token() {
    let bot = Bot::builder().on(Platform::ALL).config(json!({"commands": null})).build().await;
    bot.telegram.fail_always("getMe", None, Fault::Refuse(502, "Bad Gateway"));
    bot.discord.fail_always("users/@me", discord::Fault::Error { status: 401, code: 0 });
    let expected =
        ["Telegram cannot be reached: Bad Gateway", "Discord refused the token | Get a new one", "skipped clock"];
    assert_has(&findings(&bot).await, &expected);
}

#[tokio::test]
async fn a_second_poller_is_found() {
    let rival = Bot::builder().start().await;
    let bot = Bot::builder().on_sqlite().build().await;
    bot.write("pinchbot.json", rival.read("pinchbot.json"));
    rival.telegram.wait_for_polls(1).await;
    assert_has(&findings(&bot).await, &["failed delivery: Telegram: Another program is polling"]);
    rival.turn(rival.owner(Telegram), "still there?").await;
}

#[tokio::test]
async fn a_clock_that_is_off_is_found_by_the_platforms_date() {
    let bot = Bot::builder().build().await;
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let root = format!("http://{}", listener.local_addr().unwrap());
    let answer = async || {
        let date = (Utc::now() + TimeDelta::hours(1)).format("%a, %d %b %Y %T GMT").to_string();
        ([(DATE, date)], Json(json!({"ok": true, "result": {"id": 1, "username": "later_bot"}})))
    };
    tokio::spawn(async move { axum::serve(listener, Router::new().fallback(answer)).await });
    bot.write("pinchbot.json", bot.read("pinchbot.json").replace(bot.telegram.url(), &root));
    assert_has(&findings(&bot).await, &["warning clock", "behind Telegram's", "timedatectl"]);
}

#[tokio::test]
async fn each_model_is_tried_and_its_context_compared_with_the_servers() {
    let mut bot = Bot::builder().on([]).build().await;
    let models = json!([{"id": "big:8b", "contextWindow": 100_000}]);
    let fallbacks = json!([format!("fake/{DOWN_MODEL}"), "stale/x", "ollama/big:8b", "ollama/tiny", "ollama/absent"]);
    bot.configure(json!({
        "agents": {"defaults": {"model": {"fallbacks": fallbacks}}},
        "models": {"providers": {
            "stale": {"baseUrl": bot.model.url, "apiKey": "sk-stale-0123456789"},
            "ollama": {"baseUrl": format!("http://{}", ollama().await), "models": models},
        }},
    }));
    let expected = [
        "failed token: No platform has a bot token",
        "ok model: fake/scripted",
        "failed model: fake/always-down is unavailable",
        "failed model: stale/x refused the key",
        "failed context: ollama/big:8b reads 32768 tokens, but Pinchbot sends up to 100000",
        "warning context: ollama/tiny has 4096 tokens",
        "ollama pull absent",
    ];
    assert_has(&findings(&bot).await, &expected);
}

#[tokio::test]
async fn a_workspace_file_that_is_unreadable_or_too_long_is_reported() {
    let bot = Bot::builder().on([]).file("MEMORY.md", "long ".repeat(5000)).build().await;
    bot.write("workspace/SOUL.md", b"\x89PNG\0\0");
    assert_has(&findings(&bot).await, &["SOUL.md is left out of the prompt", "MEMORY.md is too long"]);
}

#[tokio::test]
async fn damaged_and_exposed_files_are_reported_even_with_a_broken_config() {
    let bot = Bot::builder().on([]).build().await;
    bot.write("pinchbot.json", "{\n agents: { defau");
    bot.write("pinchbot.db", "not a database ".repeat(100));
    bot.write(".env", "A=b\n");
    set_mode(&bot, "", 0o755);
    set_mode(&bot, ".env", 0o644);
    let expected =
        ["failed config", "pinchbot.json:2", "skipped token", "failed database", ".env | chmod 700", " sandbox: "];
    assert_has(&findings(&bot).await, &expected);
    assert!(bot.read("pinchbot.db").starts_with("not a database"));
}

#[tokio::test]
async fn search_and_speech_that_are_not_set_up_are_named_with_the_way_to_set_them_up() {
    let found = findings(&Bot::builder().on([]).build().await).await;
    assert_has(&found, &["skipped search", "--only search", "skipped speech: Voice notes", "skipped speech: Answers"]);
}

#[tokio::test]
async fn web_search_is_tried() {
    for (down, expected) in [(json!([]), "ok search: SearXNG"), (json!([["google", "CAPTCHA"]]), "failed search")] {
        let address = server([("/search", json!({"results": [], "unresponsive_engines": down}))]).await;
        let config = json!({"tools": {"web": {"search": {"baseUrl": format!("http://{address}")}}}});
        assert_has(&findings(&Bot::builder().on([]).config(config).build().await).await, &[expected]);
    }
}

#[tokio::test]
async fn speech_programs_are_tried() {
    let builder = Bot::builder().on([]).config(transcribing("absent", &["{{MediaPath}}"]));
    let mut bot = builder.config(speaking(json!({"command": "mouth"}))).build().await;
    bot.add_program("mouth", PRINT_WAV);
    assert_has(&findings(&bot).await, &["absent was not found | Check the command", "mouth speaks", "Install ffmpeg"]);
}

#[tokio::test]
async fn a_speech_model_whose_end_is_announced_is_a_warning() {
    let mut bot = Bot::builder().on([]).config(json!({"messages": {"tts": {"auto": "always"}}})).build().await;
    bot.configure(json!({"models": {"providers": {"openai": bot.model.provider(Protocol::Chat)}}}));
    let expected = ["ok speech: openai/gpt-transcribe", "warning speech: openai/gpt-4o-mini-tts", "2027-01-06"];
    assert_has(&findings(&bot).await, &expected);
}
