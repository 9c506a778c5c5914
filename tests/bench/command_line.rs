//! The commands, beside a bot with a long past.
//!
//! Left out are `run`, `chat` and `import`, which have rows of their own; `onboard` and `doctor`, which use the network;
//! `backup`, `restore` and `db`, which copy all the data; and what changes the machine's services.

use std::time::Instant;

use pinchbot_fakes::model::Step;
use serde_json::{Value, json};

use crate::{
    harness::{Bot, Platform::Telegram, cue, workspace},
    long_used,
    measure::{SAMPLES, milliseconds, percentile},
    scene,
};

/// CHAT, TURN and CODE are filled in, and ROUND counts a command's runs from 1. Those that give the bot work come last.
const COMMANDS: &[&str] = &[
    "status",
    "why",
    "why --chat CHAT",
    "prompt",
    "prompt --turn TURN --json",
    "sessions list",
    "sessions show",
    "sessions reset main",
    "usage",
    "workspace undo",
    "workspace log",
    "skills install --force home/trains",
    "skills list",
    "skills check",
    "tools",
    "setup",
    "console",
    "completions bash",
    "service install --print",
    "config get",
    "config check",
    "config schema",
    "pairing list",
    "cron add --every 1d --text Bins",
    "cron list",
    "cron update ROUND --name Bins",
    "cron run ROUND",
    "cron remove ROUND",
    "pairing approve CODE",
    "pairing deny CODE",
    "send --wait 0 Hello",
    "config set limits.jobsInRoom ROUND",
    "config unset limits.jobsInRoom",
];

pub async fn each(messages: usize) -> String {
    let bot = long_used::install(scene::bot().with_console(), messages).await;
    let (chat, turn) = long_used::latest_turn(&bot).await;
    bot.turn(bot.owner(Telegram), "hello").await;
    bot.write("trains/SKILL.md", workspace::skill("trains", ""));
    let mut results = Vec::new();
    for command in COMMANDS {
        let time = median(&bot, &command.replace("CHAT", &chat).replace("TURN", &turn)).await;
        results.push(format!("`{command}` {time}"));
    }
    results.join(", ")
}

async fn median(bot: &Bot, command: &str) -> String {
    let mut times = Vec::new();
    for round in 1..=SAMPLES {
        let command = prepare(bot, command).await.replace("ROUND", &round.to_string());
        let arguments = Vec::from_iter(command.split(' '));
        let start = Instant::now();
        assert_ne!(bot.cli(&arguments).await.success(), "", "{command}");
        times.push(start.elapsed());
    }
    milliseconds(percentile(&mut times, 50))
}

/// Makes what one run of the command uses up, and returns the command to run.
async fn prepare(bot: &Bot, command: &str) -> String {
    if command == "workspace undo" {
        let request = cue();
        let write = Step::call("write", json!({"path": "list.md", "content": request}));
        bot.model.script(&request, [write, Step::text("Noted.")]);
        bot.chat(&request).await;
    } else if let Some(key) = command.strip_prefix("config unset ") {
        bot.cli(&["config", "set", key, "1"]).await.success();
    } else if command.contains("CODE") {
        bot.answer_to(bot.guest(Telegram), "hello").await;
        let waiting: Value = serde_json::from_str(&bot.cli(&["pairing", "list", "--json"]).await.success()).unwrap();
        return command.replace("CODE", waiting[0]["code"].as_str().unwrap());
    }
    command.to_owned()
}
