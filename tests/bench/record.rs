//! Searching, reading and indexing the record: ten groups of equal size, whose messages of 100 bytes span 300 days.
//!
//! A message is the start of a line of the quality set, and then made-up words whose frequency falls as that of real
//! words does. Half of them are in Chinese. The queries are the set's questions, so their terms are unusually common.

use std::time::{Duration, Instant};

use chrono::{TimeDelta, Utc};
use fastrand::Rng;
use serde_json::json;
use sqlx::SqliteConnection;
use tokio::time::sleep;

use crate::{
    harness::{Bot, OWNER, Platform::Telegram, Seat},
    measure, reading, scene, seed,
};

const ROOMS: usize = 10;
const MESSAGE_BYTES: usize = 100;
const BYTES_OF_A_LINE: usize = 60;
const WORDS: f64 = 50_000.0;
/// So many of a room's latest messages may stay out of the index.
const UNINDEXED: usize = 511;

/// Filling and indexing take a minute, so one install gives all the figures.
pub async fn search_and_index(messages: usize) -> String {
    let mut bot = scene::bot().open().on_sqlite().start().await;
    let room = bot.group(Telegram).by(OWNER);
    seed::fill(&mut bot, async |db| fill(db, room.chat, ROOMS, messages / ROOMS).await).await;

    let start = Instant::now();
    wait_until_indexed(&bot, ROOMS, messages).await;
    let microseconds = start.elapsed().as_micros() as usize / messages;
    let bytes = disk(&bot).await as usize / messages;
    bot.restart().await;
    // The clean-up and the indexer look at every record once after a start.
    sleep(Duration::from_secs(8)).await;

    let questions = include_str!("../search_quality/questions.txt").lines().filter_map(|line| line.split_once('|'));
    let (english, chinese): (Vec<_>, Vec<_>) = questions.map(|(_, it)| it).partition(|it| it.is_ascii());
    let idle = searches(&bot, room, &[""]).await;
    let memory = measure::extra_memory(bot.pid(), async {
        for query in english.iter().chain(&chinese).step_by(10) {
            search(&bot, room, query).await;
        }
    });
    format!(
        "Ten searches: {}<br>English: {}<br>Chinese: {}<br>A date: {}<br>With no query: {idle}<br>\
         Indexing: {microseconds} µs a message<br>Record and index: {bytes} bytes a message<br>{}",
        memory.await,
        searches(&bot, room, &english).await,
        searches(&bot, room, &chinese).await,
        searches(&bot, room, &["boiler last month"]).await,
        reading::figures(&bot, room).await,
    )
}

pub async fn wait_until_indexed(bot: &Bot, rooms: usize, messages: usize) {
    let indexed = "SELECT CAST(coalesce(sum(messages), 0) AS BIGINT) FROM record_segments";
    let start = Instant::now();
    while bot.count_rows(indexed).await < (messages - rooms * UNINDEXED) as i64 {
        assert!(start.elapsed() < Duration::from_secs(900), "the record is not being indexed");
        sleep(Duration::from_millis(200)).await;
    }
}

pub async fn fill(db: &mut SqliteConnection, chat: i64, rooms: usize, in_a_room: usize) {
    let lines = include_str!("../search_quality/notes.txt").lines().flat_map(|note| note.split('|').skip(1));
    let lines: Vec<_> = lines.collect();
    let mut random = Rng::with_seed(1);
    let texts: Vec<_> = (0..in_a_room).map(|_| message(lines[random.usize(..lines.len())], &mut random)).collect();
    let span = TimeDelta::days(300);
    // The join's order interleaves the rooms, as time would.
    let sql = "INSERT INTO record (chat, account, platform_chat, message, author, author_name, is_ours, said_at, source, text)
               SELECT 'main:telegram-' || ($1 - room.value), 'telegram', $1 - room.value, 100000 + said.key,
                   700000000 + said.key % 40, 'Member ' || (said.key % 40), 0, ($2 + said.key * $3) * 1000, 2, said.value
               FROM json_each($4) AS said CROSS JOIN json_each($5) AS room";
    let insert = sqlx::query(sql).bind(chat).bind((Utc::now() - span).timestamp());
    let insert = insert.bind(span.num_seconds() / in_a_room as i64).bind(json!(texts).to_string());
    insert.bind(json!(Vec::from_iter(0..rooms)).to_string()).execute(db).await.unwrap();
}

fn message(line: &str, random: &mut Rng) -> String {
    let mut text = line.split_at(line.floor_char_boundary(BYTES_OF_A_LINE)).0.to_owned();
    while text.len() < MESSAGE_BYTES {
        let mut letters = Rng::with_seed(WORDS.powf(random.f64()) as u64);
        if line.is_ascii() {
            text.push(' ');
            text.extend((0..5).map(|_| letters.lowercase()));
        } else {
            text.extend((0..2).map(|_| letters.char('\u{4e00}'..'\u{5a00}')));
        }
    }
    text.truncate(text.floor_char_boundary(MESSAGE_BYTES));
    text
}

/// The size of the whole database, of which the rest is a few hundred kilobytes.
async fn disk(bot: &Bot) -> i64 {
    let on_postgres = "SELECT CAST(sum(pg_total_relation_size(relid)) AS BIGINT) FROM pg_stat_user_tables";
    let on_sqlite = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
    bot.count_rows(if bot.database_url().is_some() { on_postgres } else { on_sqlite }).await
}

async fn searches(bot: &Bot, room: Seat, queries: &[&str]) -> String {
    let mut queries = queries.iter().cycle();
    let mut misses = 0;
    let times = measure::repeated(bot.pid(), async || {
        let query = queries.next().unwrap();
        let (time, result) = search(bot, room, query).await;
        misses += usize::from(!query.is_empty() && !result.contains("\"Member "));
        time
    });
    let times = times.await;
    // A few questions share no word with any message.
    assert!(misses <= measure::SAMPLES / 5, "{misses} searches found nothing");
    times
}

async fn search(bot: &Bot, room: Seat, query: &str) -> (Duration, String) {
    scene::timed_call(bot, room, "memory_search", &json!({"query": query})).await
}
