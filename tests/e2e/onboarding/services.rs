//! Web search and speech in `pinchbot onboard`.

use pinchbot_fakes::model::KEY;
use serde_json::json;

use super::{HEARING, SEARCH, SPEAKING, START, WRONG_KEY, config, server};
use crate::{
    harness::{Bot, Terminal},
    speech::programs::PRINT_WAV,
    support::*,
};

#[tokio::test]
async fn a_search_server_is_saved_only_once_it_has_answered() {
    let bot = Bot::builder().build().await;
    let blocked = server([("/search", json!({"results": [], "unresponsive_engines": [["google", "CAPTCHA"]]}))]).await;
    let working = server([("/search", json!({"results": []}))]).await;
    let mut terminal = bot.at_terminal(&["onboard", "--only", "search"]);
    for (address, outcome) in [(&blocked, "Nothing was saved"), (&working, "SearXNG answers")] {
        assert!(config(&bot)["tools"].is_null());
        terminal.answer(SEARCH, Terminal::UP).await;
        terminal.answer("Its address?", address).await;
        terminal.expect(outcome).await;
    }
    terminal.expect(START).await;
    let search = json!({"provider": "searxng", "baseUrl": format!("http://{working}")});
    assert_eq!(config(&bot)["tools"]["web"]["search"], search);
}

#[tokio::test]
async fn a_script_saves_a_search_key_to_the_env_file() {
    let address = server([("/res/v1/web/search", json!({}))]).await;
    let search = json!({"provider": "brave", "baseUrl": format!("http://{address}")});
    let bot = Bot::builder().config(json!({"tools": {"web": {"search": search}}})).build().await;
    let key = "brave-key-0123456789";
    let flags = ["onboard", "--secrets-stdin", "--search", "brave"];
    assert_has(&bot.cli_with_input(&flags, &format!("BRAVE_API_KEY={key}")).await.success(), &["Brave answers"]);
    assert_eq!(bot.files_holding(key), [bot.path(".env")]);
}

#[tokio::test]
async fn a_transcribing_service_and_a_speaking_program_are_tried_and_saved() {
    let mut bot = Bot::builder().build().await;
    bot.configure(json!({"models": {"providers": {"groq": {"baseUrl": bot.model.url}}}}));
    bot.add_program("mouth", PRINT_WAV);
    let mut terminal = bot.at_terminal(&["onboard", "--only", "speech"]);
    for (key, outcome) in [(WRONG_KEY, "refused the key"), (KEY, "transcribes.")] {
        terminal.answer(HEARING, Terminal::DOWN).await;
        terminal.answer("Paste the key", key).await;
        terminal.expect(outcome).await;
    }
    for (command, outcome) in [("absent", "absent was not found"), ("mouth", "Install ffmpeg")] {
        terminal.answer(SPEAKING, Terminal::UP).await;
        terminal.answer("Its command?", command).await;
        terminal.expect(outcome).await;
    }
    terminal.expect(START).await;

    let config = config(&bot);
    assert_eq!(bot.read(".env"), format!("GROQ_API_KEY='{KEY}'\n"));
    assert_eq!(config["tools"]["media"]["audio"]["models"], json!([{"provider": "groq"}]));
    assert_eq!(config["messages"]["tts"]["auto"], "inbound");
    assert_eq!(config["messages"]["tts"]["providers"]["tts-local-cli"]["command"], "mouth");
}

#[tokio::test]
async fn a_key_for_speech_does_not_change_the_model_that_the_keys_implied() {
    let builder = Bot::builder().config(json!({"agents": null, "models": null})).env("DEEPSEEK_API_KEY", KEY);
    let mut bot = builder.build().await;
    let here = json!({"baseUrl": bot.model.url, "api": "openai-completions"});
    bot.configure(json!({"models": {"providers": {"deepseek": here, "openrouter": here}}}));
    let flags = ["onboard", "--secrets-stdin", "--speak", "openrouter"];
    bot.cli_with_input(&flags, &format!("OPENROUTER_API_KEY={KEY}")).await.success();
    assert_has(&config(&bot)["agents"]["defaults"]["model"].to_string(), &["deepseek/"]);
}
