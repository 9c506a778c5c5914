//! Several nodes on PostgreSQL: the given server, or else one of the row's own.

use std::time::{Duration, Instant};

use pinchbot_fakes::model::{DEFAULT_ANSWER, Step};
use rustix::process::Signal;
use serde_json::json;

use crate::{
    harness::{
        Bot, Builder, Database,
        Platform::{self, Telegram},
    },
    measure, scene,
};

const TURNS_AT_ONCE: usize = 8;
const MODEL_TIME: Duration = Duration::from_secs(1);
const GUESTS: usize = 240;
const TAKEOVERS: usize = 5;

async fn start(builder: Builder) -> Bot {
    builder.open().on_database(Database::postgres().await.expect("PostgreSQL is installed")).start().await
}

pub async fn throughput() -> String {
    let one = turns_a_second(1).await;
    let three = turns_a_second(3).await;
    let setting = format!("{TURNS_AT_ONCE} turns at once on each, {MODEL_TIME:?} for each");
    format!("{:.2} times: {three:.1} turns a second against {one:.1}; {setting}", three / one)
}

/// From the first message until the last answer. Three nodes stay under Telegram's thirty messages a second.
async fn turns_a_second(nodes: usize) -> f64 {
    let bot = start(scene::bot().defaults(json!({"maxConcurrent": TURNS_AT_ONCE}))).await;
    let mut others = Vec::new();
    for _ in 1..nodes {
        others.push(bot.add_node().await);
    }
    bot.model.otherwise(Step::text(DEFAULT_ANSWER).after(MODEL_TIME));
    let guests: Vec<_> = (0..GUESTS).map(|_| bot.guest(Telegram)).collect();
    let start = Instant::now();
    for guest in &guests {
        bot.say(*guest, "hello");
    }
    for guest in guests {
        bot.wait_for_text(guest, DEFAULT_ANSWER).await;
    }
    assert_eq!(bot.model.requests().len(), GUESTS, "a turn ran twice");
    GUESTS as f64 / start.elapsed().as_secs_f64()
}

/// From the signal until another node has answered a new message on each platform.
pub async fn takeover(signal: Signal) -> String {
    let mut times = Vec::new();
    for _ in 0..TAKEOVERS {
        let bot = start(scene::bot().on(Platform::ALL)).await;
        let _node = bot.add_node().await;
        let [one, other] = Platform::ALL.map(|platform| bot.group(platform));
        let turns = async || tokio::join!(bot.turn(one, "hello"), bot.turn(other, "hello"));
        turns().await;
        let start = Instant::now();
        bot.signal(signal);
        turns().await;
        times.push(start.elapsed());
    }
    measure::percentiles(times)
}
