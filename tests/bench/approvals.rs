//! Commands that run on an earlier yes: in an allowed task, or as a skill's script.

use pinchbot_fakes::model::Step;
use serde_json::json;

use crate::{
    harness::{self, Bot, Platform::Telegram},
    measure::{SAMPLES, percentiles},
    scene,
};

const BYTES_IN_A_FILE: usize = 10_000;

fn exec(command: &str) -> Step {
    Step::call("exec", json!({"command": command}))
}

/// Runs a turn with these commands, and presses a button on the first one's question. Returns the turn's cue.
async fn approve_first(bot: &Bot, commands: &[String], button: &str) -> String {
    let owner = bot.owner(Telegram);
    let cue = bot.ask(owner, commands.iter().map(|it| exec(it)).chain(["All done.".into()]));
    bot.press(owner, "Run this", button).await;
    bot.wait_for_text(owner, "All done.").await;
    cue
}

/// From one request to the model until the next.
pub async fn in_task() -> String {
    if !harness::machine_allows_a_sandbox() {
        return "No sandbox here".into();
    }
    let bot = scene::bot().config(json!({"limits": {"modelCallsPerTurn": SAMPLES + 2}})).start().await;
    let commands = Vec::from_iter((0..=SAMPLES).map(|number| format!("echo {number} >> counted")));
    let cue = approve_first(&bot, &commands, "Allow for this task").await;
    assert_eq!(bot.read("workspace/counted").lines().count(), commands.len());
    percentiles(bot.model.requests_for(&cue)[1..].windows(2).map(|pair| pair[1].at - pair[0].at).collect())
}

/// All of the skill's files are hashed before each run.
pub async fn script(files: usize) -> String {
    if !harness::machine_allows_a_sandbox() {
        return "No sandbox here".into();
    }
    let bot = scene::bot().skill("tea", "").file("skills/tea/brew.sh", "echo $1 >> brewed").start().await;
    for number in 0..files {
        bot.write(&format!("workspace/skills/tea/lib/{number}.txt"), "x".repeat(BYTES_IN_A_FILE));
    }
    let brew = |kind: &str| format!("sh skills/tea/brew.sh {kind}");
    approve_first(&bot, &[brew("first")], "Always").await;
    let script = |question: &str, answer: &str| bot.model.script(question, [exec(&brew(question)), answer.into()]);
    let result = scene::scripted_turns(&bot, Telegram, script).await;
    assert!(bot.read("workspace/brewed").lines().count() > SAMPLES, "the script did not run");
    result
}
