//! A real model answers through the Telegram adapter. `tests/real_model/run` starts its server and runs these.
//!
//! The model is tiny, so its questions are easy and only one word of each answer is checked.

use serde_json::json;

use crate::harness::{Bot, Platform::Telegram};

const OVERFLOW: &str = "exceeds the available context size";

/// The config claims a larger window than the server has, so only the server can report an overflow.
/// Answers are capped because the model tends to repeat itself without end.
async fn start() -> Bot {
    let url = std::env::var("LLAMA_SERVER_URL").expect("tests/real_model/run sets LLAMA_SERVER_URL");
    let models = json!([{"id": "smollm2", "contextWindow": 32_768, "maxTokens": 48}]);
    let config = json!({
        "agents": {"defaults": {"model": {"primary": "llama/smollm2"}}},
        "models": {"providers": {"llama": {"baseUrl": format!("{url}/v1"), "api": "openai-completions", "models": models}}},
    });
    Bot::builder().config(config).start().await
}

/// The answer as the owner reads it, which is also printed.
async fn ask(bot: &Bot, question: &str) -> String {
    let owner = bot.owner(Telegram);
    let earlier = bot.texts(owner).len();
    bot.say(owner, question);
    let answer = bot.telegram.wait_for_sent(owner.chat, earlier + 1).await.swap_remove(earlier).text;
    println!("\n  asked: {question:.80}\n  heard: {answer:?}");
    answer
}

#[tokio::test]
#[ignore = "needs a model server: tests/real_model/run"]
async fn a_streamed_answer_reaches_telegram() {
    let bot = start().await;
    assert!(ask(&bot, "What is the capital of France?").await.contains("Paris"));
    assert_eq!(bot.telegram.refusals(), [""; 0]);
}

#[tokio::test]
#[ignore = "needs a model server: tests/real_model/run"]
async fn the_model_recalls_an_earlier_turn() {
    let bot = start().await;
    ask(&bot, "My dog is called Biscuit.").await;
    assert!(ask(&bot, "What is my dog called?").await.contains("Biscuit"));
}

#[tokio::test]
#[ignore = "needs a model server: tests/real_model/run"]
async fn a_chat_that_outgrows_the_servers_window_is_still_answered() {
    let bot = start().await;
    // The model takes a token for each digit, so the server has room for one such message and not for two.
    let numbers = "1234567890".repeat(90);
    ask(&bot, &format!("My ticket number is {numbers}.")).await;
    assert!(!bot.log().contains(OVERFLOW));
    let answer = ask(&bot, &format!("My other ticket number is {numbers}.\nWhat is the capital of France?")).await;
    println!("  {}", bot.wait_for_log(OVERFLOW).await);
    assert!(answer.contains("Paris"));
}
