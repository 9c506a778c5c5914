//! Measures a busy day under `listen`, with the default budgets. It takes minutes, so it runs only when asked for:
//!
//! `cargo test --workspace --test e2e listening::day -- --ignored --nocapture`
//!
//! A line comes every minute, and each is followed by a lull, which is the most looks that 1,000 lines can bring.
//! Time passes by moving the stored times back. The provider bills a token for every four bytes.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use chrono::Utc;
use pinchbot_fakes::model::Seen;

use super::*;

const LINES: usize = 1000;
const LINES_FOR_A_MENTION: usize = 50;
const DEFAULT_BUDGET: i64 = 1_000_000;
const CACHE_MINUTES: usize = 5;

/// An answer that reports this usage.
pub fn billed(text: &str, input: usize, cached: usize) -> Step {
    let usage = json!({
        "prompt_tokens": input, "completion_tokens": text.len().div_ceil(4),
        "prompt_tokens_details": {"cached_tokens": cached},
    });
    let event = json!({"choices": [{"index": 0, "delta": {"content": text}, "finish_reason": "stop"}], "usage": usage});
    Step::verbatim("text/event-stream", format!("data: {event}\n\ndata: [DONE]\n\n"))
}

fn prose(characters: usize) -> String {
    "The ferry leaves at nine, and the market closes before noon. ".chars().cycle().take(characters).collect()
}

fn is_a_look(request: &Seen) -> bool {
    request.system().starts_with("You decide whether")
        || request.newest_user_text().ends_with("clearly help with the above.]")
}

/// It stays silent in every look. Its cache has the start that a request shares with one of the last five minutes.
fn provider(minute: Arc<AtomicUsize>, has_cache: bool) -> impl FnMut(&Seen) -> Step {
    let mut recent = Vec::<(usize, String)>::new();
    move |request| {
        let now = minute.load(Relaxed);
        recent.retain(|(then, _)| has_cache && now - then < CACHE_MINUTES);
        let shared = |earlier: &str| earlier.bytes().zip(request.raw.bytes()).take_while(|(a, b)| a == b).count();
        let cached = recent.iter().map(|(_, earlier)| shared(earlier) / 4).max().unwrap_or_default();
        // Providers cache nothing shorter.
        let cached = if cached < 1024 { 0 } else { cached };
        recent.push((now, request.raw.clone()));
        let text = match request {
            _ if request.newest_user_text().contains(SUMMARISE) => prose(2000),
            _ if is_a_look(request) => "NO_REPLY".into(),
            _ => prose(600),
        };
        billed(&text, request.raw.len() / 4, cached)
    }
}

/// Queues a look like the first, without the five seconds of its lull.
async fn look_now(bot: &Bot, room: Seat, minute: usize) {
    let sql = format!(
        "INSERT INTO inbox (account, chat, message, bot, session, fate, received_at, envelope, ticket, kind)
         SELECT account, chat, 'look-{minute}', bot, session, 'waiting', received_at, envelope, ticket, kind
         FROM inbox WHERE kind = 1 ORDER BY id LIMIT 1"
    );
    bot.run_sql(&sql).await;
    // From a member who waits for nothing, this only wakes the room's worker.
    bot.say(room.by(fresh_person()), "/stop");
}

async fn pass_a_minute(bot: &Bot) {
    bot.wait_until_at_rest().await;
    // The bot's own minute between looks is left running, so that it adds no look of its own.
    bot.run_sql(
        "UPDATE notices SET quiet_until = quiet_until - 60000 WHERE topic NOT LIKE 'look %';
         UPDATE sessions SET active_at = active_at - 60000, summarise_at = summarise_at - 60000",
    )
    .await;
    let due = format!("SELECT count(*) FROM sessions WHERE summarise_at < {}", Utc::now().timestamp_millis());
    eventually("the summary", async || bot.count_rows(&due).await == 0).await;
    bot.wait_until_at_rest().await;
}

async fn measure(name: &str, has_cache: bool) {
    let bot = Bot::builder().on([Discord]).open().file("AGENTS.md", prose(4000)).start().await;
    let clock = Arc::new(AtomicUsize::new(0));
    bot.model.answer_with(provider(clock.clone(), has_cache));
    let room = listening(&bot, Discord).await;
    let members = [(); 10].map(|()| fresh_person());
    bot.say(room, "good morning");
    bot.model.wait_for("good morning").await;

    let mut looks = vec![0];
    for minute in 1..=LINES {
        pass_a_minute(&bot).await;
        clock.store(minute, Relaxed);
        let _ = bot.model.take_requests();
        let seat = room.by(members[minute % members.len()]);
        let is_a_mention = minute % LINES_FOR_A_MENTION == 0;
        let id = bot.say(seat, &if is_a_mention { seat.addressed(&prose(80)) } else { prose(80) });
        let stored = format!("SELECT count(*) FROM inbox WHERE message = '{id}'");
        eventually("the line", async || bot.count_rows(&stored).await == 1).await;
        if !is_a_mention {
            look_now(&bot, room, minute).await;
        }
        bot.wait_until_at_rest().await;
        looks.extend(bot.model.requests().iter().any(|it| is_a_look(it)).then_some(minute));
    }

    let tokens = bot.count_rows("SELECT tokens FROM purses WHERE purse LIKE 'server %'").await;
    let gaps = looks.iter().zip(looks.iter().skip(1).chain([&LINES])).map(|(one, next)| next - one);
    let longest_gap = gaps.max().unwrap();
    println!("{name}: {tokens} tokens, {} looks, at most {longest_gap} minutes apart", looks.len());
    assert!(tokens < DEFAULT_BUDGET / 2 && longest_gap <= 10);
}

#[tokio::test]
#[ignore = "a measurement"]
async fn a_busy_day_is_looked_at_to_its_end_with_a_cache() {
    measure("with a cache", true).await;
}

#[tokio::test]
#[ignore = "a measurement"]
async fn a_busy_day_is_looked_at_to_its_end_without_a_cache() {
    measure("without a cache", false).await;
}
