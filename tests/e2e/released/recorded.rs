//! What a release had stored is read into the record.

use chrono::{TimeDelta, Utc};

use super::{
    release::{DEFAULT_DOWNTIME, Release},
    scene::*,
};
use crate::{
    harness::{Bot, eventually},
    record::{OUTSIDE, column},
};

pub async fn wait_for_backfill(bot: &Bot) {
    eventually("the record to be filled", async || bot.count_rows("SELECT count(*) FROM backfills").await == 0).await;
}

async fn count(bot: &Bot, condition: &str) -> i64 {
    bot.count_rows(&format!("SELECT count(*) FROM record WHERE {condition}")).await
}

/// Adds a session to what the release left. Each row is a text with its role.
async fn add_history(bot: &Bot, session: &str, rows: impl IntoIterator<Item = (String, &str)>) {
    let saved_at = Utc::now().timestamp_millis();
    let rows = rows.into_iter().enumerate().map(|(position, (text, role))| {
        format!("('{session}', {position}, '{}', {saved_at})", serde_json::json!({role: {"text": text}}))
    });
    let rows = rows.collect::<Vec<_>>().join(", ");
    bot.run_sql(&format!("INSERT INTO history (session, position, message, saved_at) VALUES {rows}")).await;
    bot.run_sql(&format!("INSERT INTO sessions (session, active_at) VALUES ('{session}', {saved_at})")).await;
}

fn header(id: impl std::fmt::Display, minutes: i64, fields: &str) -> String {
    let time = Utc::now() - TimeDelta::days(100) + TimeDelta::minutes(minutes);
    format!("[#{id} {}, \"Kim\" id 7{fields}]", time.format("%a %F %R"))
}

#[tokio::test]
async fn messages_and_answers_are_recorded_once_and_nothing_internal_is() {
    for release in Release::all() {
        let Scene { bot, .. } = &release.start().await;
        wait_for_backfill(bot).await;
        let talk = column::<String>(bot, "main:telegram-101", "text").await;
        assert_eq!(talk[0], "This is my bicycle. [picture]");
        assert!(talk.contains(&"A fine green bicycle.".to_owned()), "{talk:?}");
        for text in ["Note the shed.", "The plan is drawn.", "Six hens.", "I have a role.", "I keep bees."] {
            assert_eq!(count(bot, &format!("text = '{text}'")).await, 1, "{text}");
        }
        for text in ["Let me note that", "Saved.", "Do your rounds", "two hives", "Check the boiler", "NO_REPLY"] {
            assert_eq!(count(bot, &format!("text LIKE '%{text}%'")).await, 0, "{text}");
        }
    }
}

#[tokio::test]
async fn the_owners_history_is_read_where_the_inbox_has_expired_and_counts_as_outside_text() {
    let mut scene = Release::named("0.1.0").install(DEFAULT_DOWNTIME).await;
    let bot = &mut scene.bot;
    bot.run_sql("DELETE FROM inbox WHERE fate <> 'waiting'").await;
    bot.start().await;
    wait_for_backfill(bot).await;
    for text in ["Note the shed.", "Done: Note the shed.", "Six hens."] {
        assert_eq!(count(bot, &format!("chat = 'main:main' AND text = '{text}' AND source = {OUTSIDE}")).await, 1);
    }
}

#[tokio::test]
async fn an_edit_holds_and_a_deleted_message_does_not_come_back() {
    let mut scene = Release::named("0.1.0").install(DEFAULT_DOWNTIME).await;
    let bot = &mut scene.bot;
    let session = "main:discord-55";
    let said = [(1, "", "on Mnoday"), (2, "", "regretted")]
        .map(|(id, fields, text)| (format!("{}\n> {text}", header(id, id, fields)), "user"));
    let edit = (format!("{}\n> on Friday", header("-", 1, ", has edited #1")), "user");
    add_history(bot, session, said.into_iter().chain([edit])).await;
    let now = Utc::now().timestamp_millis();
    bot.run_sql(&format!(
        "INSERT INTO inbox (account, chat, message, bot, session, fate, received_at)
         VALUES ('discord', '55', '2', '1', '{session}', 'answered', {now})"
    ))
    .await;
    bot.start().await;
    wait_for_backfill(bot).await;
    assert_eq!(column::<String>(bot, session, "text").await, ["on Friday"]);
}

#[tokio::test]
async fn a_long_history_with_copies_is_read_once_across_a_crash_and_by_several_nodes() {
    const TURNS: i64 = 1500;
    let mut scene = Release::named("0.1.0").install(DEFAULT_DOWNTIME).await;
    let bot = &mut scene.bot;
    let session = "main:telegram-55";
    let turns: Vec<_> = (0..TURNS)
        .map(|id| [(format!("{}\n> question {id}", header(id, id, "")), "user"), ("The same.".into(), "assistant")])
        .collect();
    // A compaction appends the turns that it keeps once more.
    let summary = ("[Your summary of the conversation before this]\n> so far".to_owned(), "user");
    add_history(bot, session, turns.concat().into_iter().chain([summary]).chain(turns[1400..].concat())).await;

    bot.start().await;
    eventually("a start", async || count(bot, &format!("chat = '{session}'")).await > 0).await;
    bot.kill();
    let _other = bot.database_url().is_some().then(|| bot.spawn_node());
    bot.spawn();
    wait_for_backfill(bot).await;
    let expected: Vec<_> = (0..TURNS).flat_map(|id| [format!("question {id}"), "The same.".into()]).collect();
    assert!(column::<String>(bot, session, "text").await == expected);
}
