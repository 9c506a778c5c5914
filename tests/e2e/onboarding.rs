//! `pinchbot onboard`, and a first `pinchbot run`, at a real pseudo-terminal and from a script.

mod services;

use std::{fs, os::unix::fs::PermissionsExt};

use axum::{Json, Router, routing::get};
use pinchbot_fakes::{
    discord,
    model::{DEFAULT_ANSWER, KEY},
    telegram::{self, HANDLE},
};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::{
    harness::{Bot, Builder, Platform::Telegram, Terminal},
    support::*,
};

const WRONG_KEY: &str = "sk-wrong-key-0123456789";
const WRONG_TOKEN: &str = "4200000042:AAHwrongwrongwrongwrongwrong";
const PROVIDER: &str = "Which provider?";
const ZONE: &str = "Your time zone";
const SEARCH: &str = "Which search service?";
const HEARING: &str = "What transcribes voice notes?";
const SPEAKING: &str = "What speaks the answer";
const START: &str = "Start Pinchbot here now?";

/// Nothing is set but the addresses, which lead to the fakes.
async fn blank(builder: Builder) -> Bot {
    let mut bot =
        builder.on([]).no_workspace().config(json!({"agents": null, "models": null, "commands": null})).build().await;
    bot.configure(json!({"models": {"providers": {"anthropic": {"baseUrl": bot.model.url}}}}));
    bot
}

fn config(bot: &Bot) -> Value {
    json5::from_str(&bot.read("pinchbot.json")).unwrap()
}

/// Serves JSON at each path, on loopback, until the test ends.
pub async fn server(pages: impl IntoIterator<Item = (&'static str, Value)>) -> String {
    let add = |router: Router, (path, page): (_, Value)| {
        router.route(path, get(move || std::future::ready(Json(page.clone()))))
    };
    let router = pages.into_iter().fold(Router::new(), add);
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    tokio::spawn(async move { axum::serve(listener, router).await });
    address
}

/// Serves a fake Ollama with two chat models, of which one is loaded. Returns its address.
pub async fn ollama() -> String {
    let models = json!({"data": [{"id": "nomic-embed-text:latest"}, {"id": "tiny:latest"}, {"id": "big:8b"}]});
    server([("/v1/models", models), ("/api/ps", json!({"models": [{"name": "big:8b", "context_length": 32_768}]}))])
        .await
}

async fn pass(terminal: &mut Terminal, questions: &[&str]) {
    for question in questions {
        terminal.answer(question, "").await;
    }
}

#[tokio::test]
async fn a_newcomer_gets_from_nothing_to_an_answer_past_a_wrong_key_and_a_wrong_token() {
    let bot = blank(Bot::builder()).await;
    bot.telegram.set_privacy_mode(true);
    let before = bot.read("pinchbot.json");
    let mut terminal = bot.at_terminal(&["onboard"]);
    pass(&mut terminal, &[PROVIDER, "Which model?"]).await;
    terminal.answer("Paste the key", WRONG_KEY).await;
    terminal.expect("refused the key").await;
    assert!(!bot.path(".env").exists() && bot.read("pinchbot.json") == before);
    terminal.answer("Paste the key", &format!(" {KEY} ")).await;
    terminal.answer("Paste the Telegram token", WRONG_TOKEN).await;
    terminal.expect("Telegram refused the token").await;
    terminal.answer("Paste the Telegram token", telegram::TOKEN).await;
    terminal.expect("privacy mode").await;
    terminal.answer("Paste the Discord token", discord::TOKEN).await;
    terminal.expect(&format!("https://discord.com/oauth2/authorize?client_id={}&", discord::BOT_ID)).await;
    terminal.answer(ZONE, "Atlantis").await;
    terminal.answer(ZONE, "lisbon").await;
    pass(&mut terminal, &["Which language?", SEARCH, HEARING, SPEAKING, START]).await;

    terminal.expect(&format!("https://t.me/{HANDLE}?start=")).await;
    terminal.expect("▀").await;
    let text = terminal.text();
    let person = bot.guest(Telegram);
    bot.say(person, &format!("/start {}", code_in(text.split_once("?start=").unwrap().1, 12)));
    bot.wait_for_text(person, "my owner").await;
    bot.turn(person, "hello").await;

    assert_lacks(&terminal.text(), &[KEY, WRONG_KEY, telegram::TOKEN, discord::TOKEN]);
    assert_eq!([bot.files_holding(WRONG_KEY), bot.files_holding(WRONG_TOKEN)].concat().len(), 0);
    assert_eq!([bot.files_holding(KEY), bot.files_holding(discord::TOKEN)], [[bot.path(".env")], [bot.path(".env")]]);
    assert_eq!(fs::metadata(bot.path(".env")).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(config(&bot)["agents"]["defaults"]["userTimezone"], "Europe/Lisbon");
}

#[tokio::test]
async fn a_first_run_can_skip_the_key_and_the_token_and_then_chats_with_the_preview() {
    let bot = blank(Bot::builder()).await;
    let mut terminal = bot.at_terminal(&[]);
    terminal.answer(PROVIDER, Terminal::UP).await;
    pass(&mut terminal, &["Paste the Telegram token", "Paste the Discord token", ZONE]).await;
    terminal.answer("Which language?", Terminal::DOWN).await;
    pass(&mut terminal, &[SEARCH, HEARING, SPEAKING]).await;
    terminal.expect("terminal chat").await;
    terminal.type_line("hello");
    terminal.expect("not a real model").await;
    assert!(!bot.read("workspace/SOUL.md").is_ascii() && !bot.path(".env").exists());
}

#[tokio::test]
async fn a_run_asks_only_for_what_it_lacks_and_again_for_a_token_that_was_revoked() {
    let bot = Bot::builder().on([]).build().await;
    for (saved, question) in [("", "Paste the Telegram token"), (WRONG_TOKEN, "Paste the new token")] {
        bot.write(".env", format!("TELEGRAM_BOT_TOKEN={saved}\n"));
        let mut terminal = bot.at_terminal(&["run"]);
        terminal.answer(question, telegram::TOKEN).await;
        pass(&mut terminal, &["Paste the Discord token", START][..if saved.is_empty() { 1 } else { 2 }]).await;
        terminal.expect("Telegram: connected").await;
        assert_lacks(&terminal.text(), &[PROVIDER, ZONE]);
        assert_eq!(bot.read(".env"), format!("TELEGRAM_BOT_TOKEN='{}'\n", telegram::TOKEN));
    }
}

#[tokio::test]
async fn run_again_it_shows_what_is_set_and_enter_keeps_it_all() {
    let bot = Bot::builder().env("NO_COLOR", "1").start().await;
    let before = bot.read("pinchbot.json");
    let mut terminal = bot.at_terminal(&["onboard"]);
    pass(&mut terminal, &[PROVIDER, "Paste the new token", "Paste the Discord token", ZONE, "Which language?"]).await;
    pass(&mut terminal, &[SEARCH, HEARING, SPEAKING]).await;
    assert!(terminal.wait_for_exit().await.success());
    assert_has(&terminal.text(), &["fake/scripted is ready", "@pinch_bot", "(UTC)", "The running bot"]);
    assert_lacks(&terminal.raw(), &["\x1b[32m", "\x1b[36m", "\x1b[1m"]);
    assert!(bot.read("pinchbot.json") == before && !bot.path(".env").exists());
}

#[tokio::test]
async fn a_local_server_lists_its_chat_models_and_gives_the_window() {
    let bot = blank(Bot::builder()).await;
    let address = ollama().await;
    let mut terminal = bot.at_terminal(&["onboard", "--only", "model"]);
    terminal.answer(PROVIDER, &Terminal::UP.repeat(3)).await;
    terminal.answer("Its address?", &address).await;
    terminal.answer("Which model?", Terminal::DOWN).await;
    terminal.answer(START, Terminal::DOWN).await;
    assert!(terminal.wait_for_exit().await.success());
    assert!(terminal.text().contains("tiny:latest") && !terminal.text().contains("embed"));

    let config = config(&bot);
    assert_eq!(config["agents"]["defaults"]["model"], "ollama/big:8b");
    let block = json!({"baseUrl": format!("http://{address}/"), "models": [{"id": "big:8b", "contextWindow": 32_768}]});
    assert_eq!(config["models"]["providers"]["ollama"], block);
}

#[tokio::test]
async fn another_server_is_asked_for_a_key_only_when_it_wants_one() {
    let bot = blank(Bot::builder()).await;
    let mut terminal = bot.at_terminal(&["onboard", "--only", "model"]);
    terminal.answer(PROVIDER, &Terminal::UP.repeat(2)).await;
    terminal.answer("Its address?", &bot.model.url).await;
    terminal.answer("The model's name?", "mine").await;
    terminal.answer("Paste the key", KEY).await;
    terminal.answer(START, "").await;
    terminal.expect("terminal chat").await;
    terminal.type_line("hello");
    terminal.expect(DEFAULT_ANSWER).await;
    assert_eq!(config(&bot)["models"]["providers"]["custom"]["apiKey"], "${CUSTOM_API_KEY}");
}

#[tokio::test]
async fn a_script_saves_its_secrets_and_the_code_that_it_shows_claims_a_bot_started_later() {
    let mut bot = blank(Bot::builder()).await;
    let input = format!("# keys\nANTHROPIC_API_KEY={KEY}\r\nexport TELEGRAM_BOT_TOKEN='{}'\n", telegram::TOKEN);
    let flags = ["onboard", "--secrets-stdin", "--timezone", "Asia/Tokyo", "--language", "en"];
    let shown = bot.cli_with_input(&flags, &input).await.success();
    assert_lacks(&shown, &["\x1b", "▀", KEY]);

    let person = bot.guest(Telegram);
    bot.say(person, &format!("/start {}", code_in(&shown, 12)));
    bot.spawn();
    bot.wait_for_text(person, "my owner").await;
    assert_has(&bot.turn(person, "hello").await.raw, &["Asia/Tokyo", "claude"]);
    assert_lacks(&bot.cli(&["onboard", "--non-interactive"]).await.success(), &["/start"]);
}

#[tokio::test]
async fn the_code_that_it_shows_claims_a_bot_that_is_running_already() {
    let bot = Bot::builder().config(json!({"commands": null})).start().await;
    let code = code_in(&bot.cli(&["onboard", "--non-interactive"]).await.success(), 12);
    bot.wait_for_log(&format!("/start {code}")).await;
    let person = bot.guest(Telegram);
    bot.say(person, &format!("/start {code}"));
    bot.wait_for_text(person, "my owner").await;
}

#[tokio::test]
async fn a_new_token_takes_the_place_of_one_in_the_config() {
    let bot = Bot::builder().env("TELEGRAM_BOT_TOKEN", telegram::SECOND_TOKEN).build().await;
    bot.cli(&["onboard", "--non-interactive"]).await.success();
    assert!(bot.files_holding(telegram::TOKEN).is_empty());
    let config = config(&bot);
    assert_eq!(config["channels"]["telegram"]["botToken"], "${TELEGRAM_BOT_TOKEN}");
    assert_has(&bot.read(".env"), &[telegram::SECOND_TOKEN]);
}

#[tokio::test]
async fn a_new_model_and_owner_leave_the_configs_comments_fallbacks_and_owners_in_place() {
    let bot = Bot::builder().env("TELEGRAM_BOT_TOKEN", telegram::SECOND_TOKEN);
    let bot = bot.defaults(json!({"model": {"fallbacks": ["fake/spare"]}})).build().await;
    bot.write("pinchbot.json", format!("// mine\n{}", bot.read("pinchbot.json")));
    bot.cli(&["onboard", "--model", "fake/other", "--owner", "telegram:55"]).await.success();

    let config = config(&bot);
    assert!(bot.read("pinchbot.json").starts_with("// mine\n"));
    assert_eq!(config["agents"]["defaults"]["model"], json!({"primary": "fake/other", "fallbacks": ["fake/spare"]}));
    assert_eq!(config["commands"]["ownerAllowFrom"][2], "telegram:55");
}

#[tokio::test]
async fn a_script_with_anything_wrong_names_the_cause_and_saves_nothing() {
    let bot = blank(Bot::builder()).await;
    let ollama = ollama().await;
    bot.discord.fail_always("users/@me", discord::Fault::Error { status: 503, code: 0 });
    let key = format!("ANTHROPIC_API_KEY={KEY}\n");
    let cases: [(&[&str], String, &str); 10] = [
        (&[], format!("ANTHROPIC_API_KEY={WRONG_KEY}"), "refused the key"),
        (&[], format!("{key}TELEGRAM_BOT_TOKEN={WRONG_TOKEN}"), "Telegram refused the token"),
        (&[], format!("{key}DISCORD_BOT_TOKEN={}", discord::TOKEN), "Discord cannot be reached (503"),
        (&[], format!("{key}{WRONG_KEY}"), "line 2 is not NAME=value"),
        (&[], format!("{key}TELEGRAM_TOKEN=1"), "TELEGRAM_TOKEN is neither"),
        (&["--timezone", "Atlantis"], key.clone(), "not a time zone"),
        (&["--owner", "@me"], key.clone(), "a user id"),
        (&["--model", "nowhere/x"], String::new(), "not a provider"),
        (&["--model", "ollama", "--base-url", &ollama], String::new(), "big:8b"),
        (&["--model", "ollama/absent", "--base-url", &ollama], String::new(), "no such model"),
    ];
    let before = bot.read("pinchbot.json");
    for (flags, input, cause) in cases {
        let error = bot.cli_with_input(&[&["onboard", "--secrets-stdin"], flags].concat(), &input).await.failure();
        assert_has(&error, &[cause, "nothing was saved"]);
        assert_lacks(&error, &[WRONG_KEY, WRONG_TOKEN]);
        assert!(bot.read("pinchbot.json") == before && !bot.path(".env").exists(), "{cause}");
    }
}

#[tokio::test]
async fn with_no_terminal_and_no_flags_it_points_to_the_help() {
    let bot = blank(Bot::builder()).await;
    assert_has(&bot.cli(&["onboard"]).await.failure(), &["no terminal", "--help"]);
}

#[tokio::test]
async fn a_broken_config_is_named_and_left_alone() {
    let bot = blank(Bot::builder()).await;
    bot.write("pinchbot.json", "{\n agents: { defau");
    assert_has(&bot.cli(&["onboard", "--language", "zh"]).await.failure(), &["pinchbot.json:2"]);
    assert_eq!(bot.read("pinchbot.json"), "{\n agents: { defau");
}

#[tokio::test]
async fn a_claim_code_that_could_be_guessed_stops_the_start() {
    let bot = Bot::builder().env("TELEGRAM_CLAIM_CODE", "hello").build().await;
    assert_has(&bot.cli(&["run"]).await.failure(), &["TELEGRAM_CLAIM_CODE must be"]);
}
