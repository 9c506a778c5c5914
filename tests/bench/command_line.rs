//! Every command whose work does not grow with the data, beside a bot with a long past.

use std::time::Instant;

use serde_json::Value;

use crate::{
    harness::{Bot, Platform::Telegram},
    long_used,
    measure::{SAMPLES, milliseconds},
};

/// CHAT and TURN are filled in.
const COMMANDS: [&str; 23] = [
    "status",
    "why",
    "why --chat CHAT",
    "prompt",
    "prompt --turn TURN --json",
    "sessions list",
    "sessions show",
    "sessions reset main",
    "cron add --every 1d --text Bins",
    "cron list",
    "cron update 1 --name Bins",
    "usage",
    "pairing list",
    "workspace log",
    "skills list",
    "skills check",
    "tools",
    "setup",
    "config get",
    "config check",
    "config schema",
    "send --wait 0 Hello",
    "config set messages.ackReaction 🔥",
];

pub async fn each(messages: usize) -> String {
    let bot = long_used::install(messages).await;
    let latest: Value = serde_json::from_str(&bot.cli(&["why", "--json"]).await.success()).unwrap();
    let (chat, turn) = (latest[0]["chat"].as_str().unwrap(), latest[0]["turn"].to_string());
    bot.turn(bot.owner(Telegram), "hello").await;
    let mut results = Vec::new();
    for command in COMMANDS {
        results
            .push(format!("`{command}` {}", median(&bot, &command.replace("CHAT", chat).replace("TURN", &turn)).await));
    }
    results.join(", ")
}

async fn median(bot: &Bot, command: &str) -> String {
    let (arguments, mut times) = (command.split(' ').collect::<Vec<_>>(), Vec::new());
    for _ in 0..SAMPLES {
        let start = Instant::now();
        assert_ne!(bot.cli(&arguments).await.success(), "");
        times.push(start.elapsed());
    }
    times.sort_unstable();
    milliseconds(times[times.len() / 2])
}
