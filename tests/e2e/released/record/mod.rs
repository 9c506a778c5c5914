//! Makes a release's fixtures by using its binary, which `PINCHBOT_BIN` names. It needs Chromium, a sandbox and
//! PostgreSQL's programs.

mod archive;
mod club;
mod dump;
mod finished;
mod samples;
mod short_lived;
mod sign_in;
mod unfinished;

use std::{env, fs};

use pinchbot_fakes::{
    discord,
    model::{KEY, Step},
    telegram,
};
use serde_json::{Value, json};

use super::{
    release::Release,
    scene::{OWNERS_CHAT, Scene, answer_approval, approval_code, wait_for_row},
};
use crate::harness::{Bot, Builder, Platform, Seat};

/// The start of a file that passes for sound.
const SOUND: &str = "ID3\x03 a tune";

#[tokio::test]
#[ignore = "it writes the fixtures of a new release"]
async fn record_the_fixtures() {
    assert!(env::var_os("PINCHBOT_BIN").is_some(), "set PINCHBOT_BIN to the released binary");
    let builder = Bot::builder()
        .on(Platform::ALL)
        .skill("brew", "")
        .file("skills/brew/brew.sh", "echo brewing $1\n")
        .file("tune.mp3", SOUND);
    let mut scene = new_scene(builder, include_str!("pinchbot.json5")).await;
    let version = scene.bot.cli(&["--version"]).await.success();
    let release = Release::named(version.split_whitespace().nth(1).unwrap());
    assert!(!release.0.join("rows.sql").exists(), "a release's fixtures are never made again");

    // Any command that opens the database makes it.
    scene.bot.cli(&["cron"]).await.success();
    let empty_sqlite = dump::sqlite_schema(&scene.bot).await;
    samples::watch(&scene.bot).await;
    let living = async {
        finished::live(&mut scene).await;
        unfinished::leave(&mut scene).await;
        samples::lines(&scene).await
    };
    let (lines, more_lines) = tokio::join!(living, short_lived::samples());

    fs::create_dir_all(&release.0).unwrap();
    let texts = [
        ("sqlite.sql", empty_sqlite),
        ("postgres.sql", dump::postgres_schema().await),
        ("samples.txt", samples::choose([lines, more_lines].concat())),
        ("rows.sql", dump::portable(&scene, &dump::rows(&scene.bot).await)),
    ];
    for (name, text) in texts {
        fs::write(release.0.join(name), text).unwrap();
    }
    dump::copy_home(&scene.bot, &release.0.join("home"));
    archive::record(&release).await;
    sign_in::record(&release).await;
}

async fn new_scene(builder: Builder, config: &str) -> Scene {
    let mut scene = Scene::around(builder.file("list.txt", "Seeds and twine.\n").on_sqlite().build().await).await;
    scene.bot.set_env("ZONE", "UTC");
    scene.bot.write("pinchbot.json", config);
    let keys = [("TELEGRAM_BOT_TOKEN", telegram::TOKEN), ("DISCORD_BOT_TOKEN", discord::TOKEN), ("MODEL_KEY", KEY)];
    scene.bot.write(".env", keys.map(|(name, key)| format!("{name}={key}\n")).concat());
    scene
}

/// Addresses the bot with `text`, on which the model takes these steps. Waits for nothing.
fn begin(bot: &Bot, seat: Seat, text: &str, steps: impl IntoIterator<Item = Step>) {
    bot.model.script(text, steps);
    bot.say(seat, &seat.addressed(text));
}

/// As [`begin`], and waits for the answer, which is `Done: TEXT`.
async fn exchange(bot: &Bot, seat: Seat, text: &str, steps: impl IntoIterator<Item = Step>) {
    let answer = format!("Done: {text}");
    begin(bot, seat, text, steps.into_iter().chain([Step::text(&answer)]));
    bot.wait_for_text(seat, &answer).await;
}

/// Has the model make a call that waits for the owner. `words` stand in the stored request.
async fn propose(bot: &Bot, seat: Seat, call: Step, words: &str) {
    let number = bot.count_rows("SELECT count(*) FROM approvals").await;
    begin(bot, seat, &format!("request {number}."), [call]);
    approval_code(bot, words).await;
}

/// As [`propose`], in the owner's chat. The owner answers with `word`, and the turn ends.
async fn settle(bot: &Bot, call: Step, words: &str, word: &str) {
    propose(bot, OWNERS_CHAT, call, words).await;
    answer_approval(bot, words, word).await;
    bot.wait_until_at_rest().await;
}

async fn wait_for_sample(bot: &Bot, words: &str) {
    wait_for_row(bot, "samples", &format!("line LIKE '%{words}%'")).await;
}

/// Posts exactly this text, and waits until it is stored and no longer waits. Returns its id.
async fn post(bot: &Bot, seat: Seat, text: &str) -> i64 {
    let id = bot.say(seat, text);
    wait_for_row(bot, "inbox", &format!("message = '{id}' AND fate <> 'waiting'")).await;
    id
}

fn message(arguments: Value) -> Step {
    Step::call("message", arguments)
}

fn exec(command: &str) -> Step {
    Step::call("exec", json!({"command": command, "yieldMs": 600_000}))
}

fn add_job(mut order: Value) -> Step {
    order["action"] = "add".into();
    Step::call("cron", order)
}
