//! What a supervisor sees: probes, metrics and the log.

use std::time::{Duration, Instant};

use pinchbot_fakes::{
    TEST_TIMEOUT,
    model::{KEY, Step},
    telegram::Fault,
};
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use crate::{
    harness::{Bot, Builder, OWNER, Platform, Platform::Telegram, database::postgres_server},
    support::*,
};

const READY: (u16, &str) = (200, "ready");

fn probed() -> Builder {
    Bot::builder().env("PINCHBOT_HEALTH", "127.0.0.1:0")
}

struct Probe(String);

impl Probe {
    async fn of(bot: &Bot) -> Self {
        Self(bot.wait_for_log("metrics are at").await.rsplit(' ').next().unwrap().to_owned())
    }

    /// Polls until an answer has this status and text. A refused connection fails the test.
    async fn until(&self, path: &str, (status, text): (u16, &str)) -> String {
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        let start = Instant::now();
        loop {
            match client.get(format!("{}{path}", self.0)).send().await {
                Ok(response) => {
                    let got = response.status();
                    let body = response.text().await.unwrap();
                    if got == status && body.contains(text) {
                        return body;
                    }
                    assert!(start.elapsed() < TEST_TIMEOUT, "no {text:?} in {got} {body}");
                }
                Err(error) => assert!(!error.is_connect() && start.elapsed() < TEST_TIMEOUT, "{error:?}"),
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }

    async fn state(&self, account: &str, state: &str) {
        self.until("/metrics", (200, &format!("{{account=\"{account}\",state=\"{state}\"}} 1"))).await;
    }
}

#[tokio::test]
async fn a_running_bot_is_alive_and_ready() {
    let bot = probed().start().await;
    let probe = Probe::of(&bot).await;
    probe.until("/healthz", (200, "alive")).await;
    probe.until("/readyz", READY).await;
    probe.until("/", (404, "")).await;
}

#[tokio::test]
async fn the_figures_count_the_work_and_hold_nothing_private() {
    let bot = probed().start().await;
    let probe = Probe::of(&bot).await;
    probe.until("/readyz", READY).await;
    bot.turn(bot.owner(Telegram), "the gate code").await;
    let figures = probe.until("/metrics", (200, "pinchbot_handled_total{outcome=\"answered\"} 1\n")).await;
    assert_has(&figures, &["pinchbot_inbox_total 1\n", "pinchbot_model_calls_today 1\n", "pinchbot_ready 1\n"]);
    let names: String = figures.lines().filter_map(|line| Some(line.rsplit_once(' ')?.0)).collect();
    assert_lacks(&names, &["gate code", &OWNER.to_string(), "pinch_bot"]);
}

#[tokio::test]
async fn a_telegram_connection_shows_as_failing_until_it_is_back_and_the_bot_stays_ready() {
    let bot = probed().on(Platform::ALL).start().await;
    let probe = Probe::of(&bot).await;
    bot.telegram.fail_always(
        "getUpdates",
        None,
        Fault::Refuse(409, "Conflict: terminated by other getUpdates request"),
    );
    bot.say(bot.guest(Telegram), "this ends the poll that is being held");
    probe.state("telegram", "failing").await;
    probe.state("discord", "connected").await;
    probe.until("/readyz", READY).await;
    bot.telegram.heal();
    bot.turn(bot.owner(Telegram), "hello").await;
    probe.state("telegram", "connected").await;
}

#[tokio::test]
async fn a_discord_connection_shows_as_failing_until_it_is_back() {
    let bot = probed().on(Platform::ALL).start().await;
    let probe = Probe::of(&bot).await;
    probe.state("discord", "connected").await;
    bot.discord.fail_resumes(true);
    bot.discord.drop_socket(None);
    probe.state("discord", "failing").await;
    bot.discord.fail_resumes(false);
    probe.state("discord", "connected").await;
}

#[tokio::test]
async fn the_port_stays_open_through_new_settings() {
    let mut bot = Bot::builder().config(json!({"health": {"listen": "127.0.0.1:0"}})).start().await;
    let probe = Probe::of(&bot).await;
    bot.turn(bot.owner(Telegram), "hello").await;
    probe.until("/metrics", (200, "{outcome=\"answered\"} 1")).await;
    bot.configure(json!({"messages": {"responsePrefix": "auto"}}));
    probe.until("/metrics", (200, "{outcome=\"answered\"} 0")).await;
}

#[tokio::test]
async fn an_address_that_is_wrong_or_taken_is_named() {
    let bot = probed().start().await;
    let probe = Probe::of(&bot).await;
    for (address, complaint) in
        [("ninety", "is not an address"), (probe.0.trim_start_matches("http://"), "cannot listen")]
    {
        let other = Bot::builder().env("PINCHBOT_HEALTH", address).build().await;
        assert_has(&other.cli(&["run"]).await.failure(), &["PINCHBOT_HEALTH", complaint]);
    }
}

#[tokio::test]
async fn a_node_that_stands_by_is_ready_and_one_without_its_database_is_only_alive() {
    let Some(server) = postgres_server() else { return };
    let first = probed().start().await;
    let url = first.database_url().unwrap();
    let mut second = probed().env("DATABASE_URL", url).build().await;
    second.spawn();
    let probes = [Probe::of(&first).await, Probe::of(&second).await];
    probes[1].state("telegram", "standing by").await;
    probes[1].until("/readyz", READY).await;

    let name = url.rsplit('/').next().unwrap();
    let mut admin = PgConnection::connect(&format!("{server}/postgres")).await.unwrap();
    let mut run = async |sql: String| sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut admin).await.unwrap();
    run(format!("ALTER DATABASE {name} ALLOW_CONNECTIONS false")).await;
    run(format!("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'")).await;
    for probe in &probes {
        probe.until("/readyz", (503, "not ready")).await;
        probe.until("/healthz", (200, "alive")).await;
        probe.until("/metrics", (200, "pinchbot_ready 0\n")).await;
    }
    run(format!("ALTER DATABASE {name} ALLOW_CONNECTIONS true")).await;
    for probe in &probes {
        probe.until("/readyz", READY).await;
    }
}

#[tokio::test]
async fn a_json_log_has_one_scrubbed_object_on_each_line() {
    let bot = Bot::builder().env("PINCHBOT_LOG_FORMAT", "json").env("PINCHBOT_LOG", "debug").start().await;
    let complaint = "Bad Request: \"two\"\nlines and sk-fake-model-key-0123456789";
    bot.telegram.fail_next("sendMessage", None, Fault::Refuse(400, complaint));
    bot.ask(bot.owner(Telegram), [Step::text("Hello.")]);
    let line: Value = serde_json::from_str(&bot.wait_for_log("did not take a message").await).unwrap();
    assert_eq!(line["level"], "warn");
    assert_has(line["message"].as_str().unwrap(), &["\"two\"\nlines and [secret]"]);
    for line in bot.log().lines() {
        let line: Value = serde_json::from_str(line).unwrap();
        chrono::DateTime::parse_from_rfc3339(line["time"].as_str().unwrap()).unwrap();
    }
    assert!(complaint.contains(KEY) && !bot.log().contains(KEY));
}
