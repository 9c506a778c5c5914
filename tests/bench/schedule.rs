//! The scheduler with many jobs, each a daily reminder in a group of its own.
//!
//! A sample of them is brought forward, to come due at a rate that stays under Telegram's overall pace, so that what is
//! late is the scheduler's doing.

use std::time::{Duration, Instant};

use chrono::Utc;
use pinchbot_fakes::model::Step;
use serde_json::json;

use crate::{
    harness::{Bot, Platform::Telegram},
    measure, process, scene, seed,
};

const REMINDER: &str = "Water the beans.";
const SAMPLE: i64 = if cfg!(debug_assertions) { 100 } else { 500 };
const GAP_MS: i64 = 53;
/// The bot notices another process's write within a second.
const LEAD_MS: i64 = 3000;

/// From the time that a job is due until Telegram has its message.
pub async fn lateness(jobs: usize) -> String {
    let (bot, chat) = install(jobs).await;
    let start = Instant::now();
    let start_ms = Utc::now().timestamp_millis();
    let stride = jobs as i64 / SAMPLE;
    let sql = "UPDATE jobs SET next_at = $1 + id / $2 * $3 WHERE id % $2 = 0";
    let query = sqlx::query(sql).bind(start_ms + LEAD_MS).bind(stride).bind(GAP_MS);
    assert_eq!(query.execute(&mut bot.database().await).await.unwrap().rows_affected(), SAMPLE as u64);

    let cpu_before = measure::cpu_time(bot.pid());
    let mut times = Vec::new();
    for place in 1..=SAMPLE {
        let due = start + Duration::from_millis((LEAD_MS + place * GAP_MS) as u64);
        times.push(bot.telegram.wait_for_text(chat - (place * stride - 1), REMINDER).await.at - due);
    }
    let cpu = (measure::cpu_time(bot.pid()) - cpu_before) / SAMPLE as u32;
    assert_eq!(bot.telegram.calls("sendMessage").len(), 1 + SAMPLE as usize, "not just the sample was sent");
    assert!(bot.model.requests().is_empty());
    let [median, tail] = [50, 99].map(|percent| measure::milliseconds(measure::percentile(&mut times, percent)));
    format!("p50 {median}, p99 {tail} late; CPU {}", measure::milliseconds(cpu))
}

pub async fn idle(jobs: usize) -> String {
    let (bot, _) = install(jobs).await;
    format!("{}; {}", process::watch(&bot).await, measure::memory(bot.pid()))
}

/// Job `n` is in the group whose id is `n - 1` below the one returned. All are due between one and 24 hours from now.
async fn install(jobs: usize) -> (Bot, i64) {
    // One guest has made them all.
    let limits = json!({"limits": {"guestRemindersPerDay": SAMPLE}});
    let mut bot = scene::bot().on_sqlite().open().config(limits).start().await;
    let group = bot.group(Telegram);
    bot.turn_with(group, "remind us", [Step::call("cron", json!({"action": "add", "every": "1d", "text": REMINDER}))])
        .await;
    bot.model.take_requests();

    let sql = "WITH RECURSIVE copy (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copy WHERE n < $2 - 1)
               INSERT INTO jobs (chat, plan, next_at, changed_at)
               SELECT replace(chat, $1, $1 - n), replace(plan, $1, $1 - n), next_at - n * 7919 % 82800 * 1000, changed_at
               FROM copy CROSS JOIN jobs ORDER BY n";
    let copy = sqlx::query(sql).bind(group.chat).bind(jobs as i64);
    seed::fill(&mut bot, async |db| _ = copy.execute(db).await.unwrap()).await;
    assert_eq!(bot.count_rows("SELECT count(*) FROM jobs").await, jobs as i64);
    (bot, group.chat)
}
