//! The record's index follows the record, and moves with it.

use super::*;
use crate::harness::{Database, eventually};

const SEGMENTS: &str = "SELECT count(*) FROM record_segments WHERE version IS NOT NULL";

/// Fills a group until it is indexed. Returns the id of its first message, which is about a zeppelin.
async fn indexed_group(bot: &Bot) -> (Seat, i64) {
    let club = bot.group(Telegram);
    let first = bot.say(club, "the zeppelin is at Lindau");
    (0..600).for_each(|number| _ = bot.say(club, &format!("nice weather {number}")));
    wait_until_indexed(bot).await;
    (club, first)
}

async fn wait_until_indexed(bot: &Bot) {
    eventually("the record to be indexed", async || bot.count_rows(SEGMENTS).await == 1).await;
}

/// The index holds hashes, so this gives its bytes for a scan of the files to look for.
async fn parts(bot: &Bot) -> Vec<Vec<u8>> {
    let parts = sqlx::query_scalar("SELECT entries FROM record_terms WHERE length(entries) >= 4");
    parts.fetch_all(&mut bot.database().await).await.unwrap()
}

fn holds(all: &[u8], bytes: &[u8]) -> bool {
    all.windows(bytes.len()).any(|window| window == bytes)
}

fn is_on_disk(bot: &Bot, bytes: &[u8]) -> bool {
    let files = ["pinchbot.db", "pinchbot.db-wal"].map(|name| std::fs::read(bot.path(name)).unwrap_or_default());
    files.iter().any(|file| holds(file, bytes))
}

#[tokio::test]
async fn an_edit_reaches_the_index() {
    let bot = Bot::builder().open().start().await;
    let (club, first) = indexed_group(&bot).await;
    assert_has(&found(&bot, club, "zeppelin").await, &["at Lindau"]);
    bot.edit(club, first, "the balloon is at Bern");
    let [new, old] = bot.results_of(club, [search("balloon"), search("zeppelin")]).await;
    assert_has(&new, &["at Bern"]);
    assert_has(&old, &[NOTHING]);
    wait_until_indexed(&bot).await;
    assert_has(&found(&bot, club, "balloon").await, &["at Bern"]);
}

#[tokio::test]
async fn an_edit_leaves_no_bytes_of_the_old_words_or_their_hashes() {
    let bot = Bot::builder().on_sqlite().open().start().await;
    let (club, first) = indexed_group(&bot).await;
    let mut gone = parts(&bot).await;
    bot.edit(club, first, "the balloon is at Bern");
    found(&bot, club, "balloon").await;
    wait_until_indexed(&bot).await;
    let now = parts(&bot).await.concat();
    gone.retain(|part| !holds(&now, part));
    assert!(!gone.is_empty());
    let is_wiped = async || !gone.iter().any(|it| is_on_disk(&bot, it)) && bot.files_holding("zeppelin").is_empty();
    eventually("the wipe", is_wiped).await;
}

#[tokio::test]
async fn a_deletion_takes_its_segment_with_it() {
    let mut bot = Bot::builder().open().start().await;
    indexed_group(&bot).await;
    bot.kill();
    bot.run_sql("DELETE FROM record WHERE text LIKE '%zeppelin%'").await;
    assert_eq!(bot.count_rows("SELECT count(*) FROM record_terms").await, 0);
}

#[tokio::test]
async fn forgetting_leaves_no_bytes_of_the_record_or_its_index() {
    let bot = Bot::builder().on_sqlite().open().start().await;
    let (club, _) = indexed_group(&bot).await;
    let bytes = parts(&bot).await.into_iter().max_by_key(Vec::len).unwrap();
    assert!(is_on_disk(&bot, &bytes));
    for command in ["/forget", "/forget yes"] {
        bot.answer_to(club.by(OWNER), command).await;
    }
    eventually("the wipe", async || !is_on_disk(&bot, &bytes) && bot.files_holding("zeppelin").is_empty()).await;
}

#[tokio::test]
async fn an_index_that_is_lost_is_made_again_at_the_start() {
    let mut bot = Bot::builder().open().start().await;
    indexed_group(&bot).await;
    bot.kill();
    bot.run_sql("DELETE FROM record_segments").await;
    bot.start().await;
    wait_until_indexed(&bot).await;
}

#[tokio::test]
async fn the_index_moves_to_postgres_with_the_record() {
    let Some(database) = Database::postgres().await else { return };
    let mut bot = Bot::builder().on_sqlite().open().start().await;
    let (club, _) = indexed_group(&bot).await;
    assert!(bot.stop().await.success());
    bot.set_database_url(&database.url);
    bot.cli(&["db", "move"]).await.success();
    assert_eq!(bot.count_rows(SEGMENTS).await, 1);
    bot.start().await;
    assert_has(&found(&bot, club, "zeppelin").await, &["at Lindau"]);
}
