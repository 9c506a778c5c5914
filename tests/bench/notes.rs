//! Searching years of daily notes, 5,500 bytes each.
//!
//! A note is lines of the quality set drawn at random, each with a made-up word, and the queries are that set's
//! questions. Their terms are therefore far more common than in real notes.
//!
//! A skill's command goes straight to `memory_search`, so no model and no history is timed. With no query it returns
//! at once, which shows what the way there and back costs.

use std::time::{Duration, Instant};

use chrono::NaiveDate;
use fastrand::Rng;
use pinchbot_fakes::model::KEY;
use serde_json::json;
use tokio::time::sleep;

use crate::{
    harness::{Bot, Platform::Telegram, cue, workspace::NOTE_CANARY},
    measure, scene,
};

const NOTE_BYTES: usize = 5450;
const WORDS: u64 = 50_000;
/// Those of OpenAI's small model.
const DIMENSIONS: usize = 1536;
const FIRST_DAY: NaiveDate = NaiveDate::from_ymd_opt(2016, 1, 1).unwrap();
const A_HIT: &str = ".md#";

pub async fn by_keyword(notes: usize) -> String {
    let mut bot = install(notes).await;
    index(&mut bot).await;
    answers_to_questions(&bot).await
}

/// The fake endpoint's time for the query is included.
pub async fn hybrid(notes: usize) -> String {
    let mut bot = install(notes).await;
    bot.model.embed_in(DIMENSIONS);
    bot.model.synonyms(&["zeppelin", "dirigible"]);
    bot.write("workspace/memory/airships.md", "Zeppelin");
    let remote = json!({"baseUrl": format!("{}/v1", bot.model.url), "apiKey": KEY});
    bot.configure(json!({"agents": {"defaults": {"memorySearch": {"remote": remote}}}}));
    index(&mut bot).await;
    wait_until_embedded(&bot, notes).await;
    assert!(bot.answer_to(bot.owner(Telegram), "/recall dirigible").await.contains("Zeppelin"), "meaning is unused");
    answers_to_questions(&bot).await
}

pub async fn after_an_edit(notes: usize) -> String {
    let mut bot = install(notes).await;
    index(&mut bot).await;
    let path = format!("workspace/memory/{FIRST_DAY}.md");
    let note = bot.read(&path);
    let mut word = String::new();
    let edited = searches(&bot, || {
        word = cue();
        bot.write(&path, format!("{note}- {word}\n"));
        (word.clone(), word.clone())
    });
    format!("{}<br>With no edit: {}", edited.await, searches(&bot, || (word.clone(), word.clone())).await)
}

/// One sample, since it takes seconds.
pub async fn indexing(notes: usize) -> String {
    let mut bot = install(notes).await;
    format!("{}; {}", measure::milliseconds(index(&mut bot).await), measure::memory(bot.pid()))
}

async fn install(notes: usize) -> Bot {
    let bot = scene::bot().skill("recall", "command-dispatch: tool\ncommand-tool: memory_search").build().await;
    let lines = include_str!("../search_quality/notes.txt").lines().flat_map(|note| note.split('|').skip(1));
    let lines = lines.collect::<Vec<_>>();
    let mut random = Rng::with_seed(1);
    for day in FIRST_DAY.iter_days().take(notes) {
        let mut note = format!("# {day}\n\n");
        while note.len() < NOTE_BYTES {
            let mut letters = Rng::with_seed(random.u64(..WORDS));
            let word: String = (0..7).map(|_| letters.lowercase()).collect();
            note += &format!("- {} {word}\n", random.choice(&lines).unwrap());
        }
        bot.write(&format!("workspace/memory/{day}.md"), note);
    }
    bot
}

/// Starts the bot. Its first search has to wait for the index.
async fn index(bot: &mut Bot) -> Duration {
    let start = Instant::now();
    bot.start().await;
    assert!(bot.answer_to(bot.owner(Telegram), &format!("/recall {NOTE_CANARY}")).await.contains("spare key"));
    start.elapsed()
}

/// The bot does not say when it has finished, so this waits for a second in which it asks for nothing.
async fn wait_until_embedded(bot: &Bot, notes: usize) {
    let embedded_bytes = || bot.model.embedded().iter().map(String::len).sum::<usize>();
    loop {
        let before = embedded_bytes();
        sleep(Duration::from_secs(1)).await;
        if embedded_bytes() == before {
            break;
        }
    }
    assert!(embedded_bytes() >= notes * NOTE_BYTES, "not every note was embedded");
}

async fn answers_to_questions(bot: &Bot) -> String {
    let questions = include_str!("../search_quality/questions.txt").lines().filter_map(|line| line.split_once('|'));
    let mut questions: Vec<_> = questions.map(|(_, question)| question).collect();
    // The set has one language after the other.
    Rng::with_seed(1).shuffle(&mut questions);
    let asked = searches(bot, || (questions.pop().unwrap().into(), A_HIT.into())).await;
    format!("{asked}<br>With no query: {}", searches(bot, || (String::new(), "Nothing found".into())).await)
}

/// `next` gives a query, and what its answer must contain.
async fn searches(bot: &Bot, mut next: impl FnMut() -> (String, String)) -> String {
    let mut seats = scene::owner_seats(bot, Telegram);
    let mut misses = Vec::new();
    let times = measure::repeated(bot.pid(), async || {
        let (query, expected) = next();
        let start = Instant::now();
        let answer = bot.answer_to(seats.next().unwrap(), &format!("/recall {query}")).await;
        let time = start.elapsed();
        misses.extend((!answer.contains(&expected)).then_some((query, answer)));
        time
    });
    let times = times.await;
    // A few questions share no word with any note.
    assert!(misses.len() <= measure::SAMPLES / 10, "{misses:?}");
    times
}

/// From the answer that finds the file nearly full, until Telegram has the report. The model keeps every other line.
pub async fn upkeep() -> String {
    let facts = |step| (0..600).step_by(step).map(|n| format!("- Shelf {n} holds jam and honey\n")).collect::<String>();
    let bot = scene::bot().start().await;
    let mut seats = scene::owner_seats(&bot, Telegram);
    measure::repeated(bot.pid(), async || {
        let seat = seats.next().unwrap();
        bot.write("workspace/MEMORY.md", facts(1));
        bot.run_sql("DELETE FROM notices WHERE topic = 'upkeep main'").await;
        bot.model.script("Shelf 599", [format!("<shorter>{}</shorter>", facts(2)).as_str()]);
        let earlier = bot.texts(seat).len();
        bot.ask(seat, ["Hello."]);
        let sent = bot.telegram.wait_for_sent(seat.chat, earlier + 2).await;
        assert!(sent[earlier + 1].text.contains("shortened"), "{}", sent[earlier + 1].text);
        sent[earlier + 1].at - sent[earlier].at
    })
    .await
}
