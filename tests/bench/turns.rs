//! One turn at a time. Unless a row says otherwise, it is the owner's, on Telegram, over Chat Completions.

use std::{
    process::Stdio,
    time::{Duration, Instant},
};

use pinchbot_fakes::{
    TEST_TIMEOUT,
    model::{DEFAULT_ANSWER, Protocol, Step},
};
use serde_json::json;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::Command,
    time::timeout,
};

use crate::{
    harness::{
        Bot, Builder,
        Platform::{self, Telegram},
        workspace::{NOTE, NOTE_CANARY},
    },
    measure, scene, text,
};

const CHARACTERS_IN_A_TOKEN: usize = 4;

pub async fn plain(platform: Platform, protocol: Protocol) -> String {
    scene::turns(&scene::bot().on([platform]).protocol(protocol).start().await, platform).await
}

pub async fn by_webhook() -> String {
    let bot = scene::bot().by_webhook().start().await;
    let result = scene::turns(&bot, Telegram).await;
    assert_eq!(bot.telegram.polls(), 0, "the bot polled");
    drop(bot);
    format!("{result}<br>By polling: {}", plain(Telegram, Protocol::Chat).await)
}

pub async fn in_terminal(protocol: Protocol) -> String {
    let bot = scene::bot().protocol(protocol).build().await;
    let mut command = Command::from(bot.command(&["chat"]));
    let mut chat = command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
    let mut keyboard = chat.stdin.take().unwrap();
    let mut screen = BufReader::new(chat.stdout.take().unwrap()).lines();
    measure::turns(chat.id().unwrap(), &bot.model, async || {
        let start = Instant::now();
        keyboard.write_all(b"hello\n").await.unwrap();
        assert_eq!(timeout(TEST_TIMEOUT, screen.next_line()).await.unwrap().unwrap().unwrap(), DEFAULT_ANSWER);
        start.elapsed()
    })
    .await
}

pub async fn with_tool_call() -> String {
    let bot = scene::bot().start().await;
    let read = Step::call("read", json!({"path": NOTE}));
    let script = |question: &str, answer: &str| bot.model.script(question, [read.clone(), answer.into()]);
    let result = scene::scripted_turns(&bot, Telegram, script).await;
    assert!(next_request(&bot).await.contains(NOTE_CANARY), "the tool failed");
    result
}

/// The history is made in the terminal, which shares the owner's session and has no pace to keep.
pub async fn in_long_session(tokens: usize) -> String {
    const TOKENS_IN_A_TURN: usize = 500;
    let mut bot = scene::bot().build().await;
    let characters = TOKENS_IN_A_TURN * CHARACTERS_IN_A_TOKEN;
    bot.model.otherwise(Step::text(scene::prose(characters * 4 / 5)));
    let typed = format!("{}\n", scene::prose(characters / 5)).repeat(tokens / TOKENS_IN_A_TURN);
    bot.chat(&typed).await;
    bot.model.otherwise(DEFAULT_ANSWER);
    bot.start().await;
    turns_that_send(&bot, tokens * CHARACTERS_IN_A_TOKEN).await
}

pub async fn with_large_workspace(characters: usize) -> String {
    turns_that_send(&large_workspace(characters).start().await, characters).await
}

/// What it takes beyond the plain turn is the cost of building the prompt, and of sending it.
pub async fn with_large_workspace_and_skills(characters: usize) -> String {
    let skills = characters / 1000;
    let description = scene::prose(150);
    let skill = format!("---\ndescription: {description}\n---\n{}", scene::prose(4000));
    let add = |builder: Builder, number| builder.file(&format!("skills/craft{number}/SKILL.md"), &skill);
    let bot = (0..skills).fold(large_workspace(characters), add).start().await;
    let result = turns_that_send(&bot, characters).await;
    assert_eq!(next_request(&bot).await.matches("- craft").count(), skills, "some skills were left out");
    drop(bot);
    format!("{result}<br>The plain turn: {}", plain(Telegram, Protocol::Chat).await)
}

fn large_workspace(characters: usize) -> Builder {
    let names = ["AGENTS", "SOUL", "TOOLS", "SHIELD", "IDENTITY", "USER", "HEARTBEAT", "MEMORY"];
    let text = scene::prose(characters / names.len());
    names.iter().fold(scene::bot(), |builder, name| builder.file(&format!("{name}.md"), &text))
}

/// The answer comes as one event, because the fake's own short deltas would cost more than all that is timed.
/// Each sample has a new bot, since the rest of a reply would use up the pace.
pub async fn with_long_reply(bytes: usize) -> String {
    let choice = json!({"delta": {"content": text::markdown(bytes)}, "finish_reason": "stop"});
    let stream = format!("data: {}\n\ndata: [DONE]\n\n", json!({"choices": [choice]}));
    let mut times: Vec<Duration> = Vec::new();
    for _ in 0..measure::SAMPLES {
        let bot = scene::bot().start().await;
        let seat = bot.owner(Telegram);
        bot.turn(seat, "warm up").await;
        bot.model.otherwise(Step::verbatim("text/event-stream", &stream));
        let start = Instant::now();
        bot.say(seat, "tell me everything");
        let first = bot.telegram.wait_for_sent(seat.chat, 2).await.swap_remove(1);
        assert!(first.text.starts_with("Crossing"), "{}", first.text);
        times.push(first.at - start);
    }
    measure::percentiles(times)
}

async fn turns_that_send(bot: &Bot, bytes: usize) -> String {
    let result = scene::turns(bot, Telegram).await;
    assert!(next_request(bot).await.len() >= bytes, "the request was cut");
    result
}

async fn next_request(bot: &Bot) -> String {
    bot.turn(bot.owner(Telegram), "and now").await.raw.clone()
}
