//! What a watch costs, when it finds a change and when it does not.

use std::time::{Duration, Instant};

use axum::{Router, response::Html, routing::get};
use chrono::Utc;
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

use crate::{
    harness::{self, Bot, OWNER, eventually},
    measure::{self, SAMPLES},
    process, scene,
};

/// The bot notices another process's write within a second, and a chat is sent one message a second.
const LEAD: Duration = Duration::from_millis(1500);
/// At one check every ten minutes.
const CHECKS_IN_A_DAY: u32 = 24 * 6;

pub async fn command() -> String {
    if !harness::machine_allows_a_sandbox() {
        return "No sandbox here".into();
    }
    until_its_message(&scene::bot().start().await, "date +%s%N").await
}

pub async fn page() -> String {
    let socket = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/", socket.local_addr().unwrap());
    let text = format!("<p>{}</p>", scene::prose(200)).repeat(100);
    let router = Router::new().route("/", get(async move || Html(format!("{text}<p>{}</p>", harness::cue()))));
    let _site = AbortOnDropHandle::new(tokio::spawn(axum::serve(socket, router).into_future()));
    let config = serde_json::json!({"tools": {"web": {"allowHosts": ["127.0.0.1"]}}});
    until_its_message(&scene::bot().config(config).start().await, &url).await
}

/// From the time that a watch is due until Telegram has its change.
async fn until_its_message(bot: &Bot, watch: &str) -> String {
    bot.cli(&["cron", "add", "--every", "1d", "--watch", watch]).await.success();
    wait_for_the_check(bot).await;
    let mut times = Vec::new();
    for count in 1..=SAMPLES {
        let due = Instant::now() + LEAD;
        bot.run_sql(&format!("UPDATE jobs SET next_at = {}", (Utc::now() + LEAD).timestamp_millis())).await;
        let sent = bot.telegram.wait_for_sent(OWNER, count).await.swap_remove(count - 1);
        assert!(sent.text.contains("has found a change"), "{}", sent.text);
        times.push(sent.at - due);
    }
    measure::percentiles(times)
}

/// The day's checks come a second apart. The CPU time is the bot's own, without that of the commands.
pub async fn unchanged_day() -> String {
    if !harness::machine_allows_a_sandbox() {
        return "No sandbox here".into();
    }
    let bot = scene::bot().file("level.txt", "tank at 80").start().await;
    bot.cli(&["cron", "add", "--every", "1d", "--watch", "cat level.txt", "--prompt", "Tell me."]).await.success();
    wait_for_the_check(&bot).await;
    let between_checks = process::watch(&bot).await;

    bot.cli(&["cron", "update", "1", "--every", "1s"]).await.success();
    let before = measure::cpu_time(bot.pid());
    let checked_at = async || bot.count_rows("SELECT checked_at FROM watches WHERE failure IS NULL").await;
    for _ in 0..CHECKS_IN_A_DAY {
        let last = checked_at().await;
        eventually("the next check", async || checked_at().await > last).await;
    }
    let cpu = measure::milliseconds(measure::cpu_time(bot.pid()) - before);
    let requests = bot.model.requests().len();
    format!("{CHECKS_IN_A_DAY} checks: CPU {cpu}, {requests} model requests<br>Between checks: {between_checks}")
}

async fn wait_for_the_check(bot: &Bot) {
    let done = "SELECT count(*) FROM watches WHERE output IS NOT NULL";
    eventually("the first check", async || bot.count_rows(done).await == 1).await;
}
