//! What a week of ordinary use costs in input, at a provider that reads its cache at 0.1 and writes it at 1.25.

use std::sync::Arc;

use pinchbot_fakes::model::{Seen, Step};
use serde_json::json;

use crate::{
    harness::{Bot, Platform::Discord, Seat, cue, fresh_person},
    scene::{self, prose},
};

const DAYS: usize = if cfg!(debug_assertions) { 2 } else { 7 };
const SITTINGS_A_DAY: usize = 8;
const CACHE_READ: f64 = 0.1;
const CACHE_WRITE: f64 = 1.25;
/// A summary is output, which costs five times as much as input.
const SUMMARY_COST: f64 = 5.0 * SUMMARY_BYTES as f64;
const SUMMARY_BYTES: usize = 2000;
const ASKS_FOR_A_SUMMARY: &str = "about to be replaced";

/// In each sitting the owner has four turns, and reads a file of 20 KB in every second one. A server's channel has 20
/// lines of chatter and two mentions.
pub async fn week(pruning: &str) -> String {
    let settings = json!({"contextPruning": {"mode": pruning}});
    let limits = json!({"limits": {"dailyTokens": {"group": 1e9, "rooms": 1e9}}});
    let builder = scene::bot().on([Discord]).open().defaults(settings).config(limits);
    let bot = builder.file("AGENTS.md", prose(4000)).file("MEMORY.md", prose(3000)).file("report.md", prose(20_000));
    let bot = bot.start().await;
    bot.model.otherwise(Step::text(prose(SUMMARY_BYTES)));
    let mut owner = scene::owner_seats(&bot, Discord);
    let channel = bot.group(Discord);

    let mut days = Vec::new();
    for _ in 0..DAYS {
        let mut bytes = 0.0;
        for sitting in 0..SITTINGS_A_DAY {
            for turn in 0..4 {
                let read = (turn == 0 && sitting % 2 == 0).then(|| Step::call("read", json!({"path": "report.md"})));
                exchange(&bot, owner.next().unwrap(), read).await;
            }
            for _ in 0..20 {
                bot.say(channel.by(fresh_person()), &prose(80));
            }
            for _ in 0..2 {
                exchange(&bot, channel.by(fresh_person()), None).await;
            }
            bot.pause(90).await;
            bytes += bill(&bot.model.take_requests());
        }
        days.push(format!("{:.0}", bytes / 1000.0));
    }
    format!("{} KB, day by day", days.join(", "))
}

async fn exchange(bot: &Bot, seat: Seat, first: Option<Step>) {
    let question = cue();
    let answer = cue();
    bot.model.script(&question, first.into_iter().chain([Step::text(format!("{} {answer}", prose(600)))]));
    bot.say(seat, &seat.addressed(&format!("{} {question}", prose(100))));
    bot.wait_for_text(seat, &answer).await;
}

/// For the requests of one sitting, which begins with a cold cache.
fn bill(requests: &[Arc<Seen>]) -> f64 {
    let cost = |(index, request): (usize, &Arc<Seen>)| {
        let shared =
            |earlier: &Arc<Seen>| earlier.raw.bytes().zip(request.raw.bytes()).take_while(|(a, b)| a == b).count();
        let cached = requests[..index].iter().map(shared).max().unwrap_or_default();
        let output = if request.contains(ASKS_FOR_A_SUMMARY) { SUMMARY_COST } else { 0.0 };
        cached as f64 * CACHE_READ + (request.raw.len() - cached) as f64 * CACHE_WRITE + output
    };
    requests.iter().enumerate().map(cost).sum()
}
