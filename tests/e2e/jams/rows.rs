//! Rows that cannot be read.

use pinchbot_fakes::{
    model::{Protocol, Step},
    telegram::Fault,
};

use crate::{
    harness::{Bot, Platform::Telegram, console::Console},
    support::*,
};

const REPORT: &str = "can't read these rows";
const APOLOGY: &str = "damaged in my storage";

#[tokio::test]
async fn a_damaged_history_row_is_marked_for_the_model_and_every_call_keeps_its_result() {
    for protocol in Protocol::ALL {
        let bot = Bot::builder().protocol(protocol).file("beans.md", "Beans like sun.").start().await;
        let owner = bot.owner(Telegram);
        for text in ["first", "second"] {
            bot.turn_with(owner, text, [read("beans.md")]).await;
        }
        // The first turn's call, and the second turn's result.
        bot.run_sql("UPDATE history SET message = '{' WHERE position IN (1, 6)").await;

        let request = bot.turn(owner, "third").await;
        assert_in_order(&request.raw, &["first", "A message is missing", "Beans like sun.", "result is missing"]);
        assert_nothing_refused(&bot);
    }
}

#[tokio::test]
async fn a_history_row_that_is_deleted_by_hand_leaves_a_note() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    bot.turn(owner, "first").await;
    bot.run_sql("DELETE FROM history WHERE position = 0").await;
    assert_has(&bot.turn(owner, "second").await.raw, &["A message is missing"]);
}

#[tokio::test]
async fn a_row_that_is_not_even_text_costs_no_more_than_another() {
    let bot = Bot::builder().on_sqlite().start().await;
    let owner = bot.owner(Telegram);
    bot.turn(owner, "first").await;
    bot.run_sql("UPDATE history SET message = CAST(x'ff00fe' AS TEXT) WHERE position = 1").await;
    assert_in_order(&bot.turn(owner, "second").await.raw, &["first", "A message is missing"]);
}

#[tokio::test]
async fn a_damaged_row_is_kept_and_the_owner_hears_of_it_once_even_across_a_restart() {
    let mut bot = Bot::builder().open().start().await;
    let owner = bot.owner(Telegram);
    let guest = bot.guest(Telegram);
    bot.turn(guest, "hello").await;
    bot.run_sql("UPDATE history SET message = '{' WHERE position = 1").await;
    for _ in 0..2 {
        bot.restart().await;
        bot.turn(guest, "again").await;
        assert_has(&bot.wait_for_text(owner, REPORT).await, &["history", &guest.chat.to_string()]);
        bot.turn(owner, "hello").await;
    }
    assert_eq!(bot.count(owner, REPORT), 1);
    assert_eq!(bot.count_rows("SELECT count(*) FROM history WHERE message = '{'").await, 1);
}

/// Each table that holds JSON, with a column of it.
const JSON_COLUMNS: [(&str, &str); 12] = [
    ("approvals", "request"),
    ("connections", "report"),
    ("console_lines", "line"),
    ("grants", "decision"),
    ("history", "message"),
    ("inbox", "envelope"),
    ("jobs", "plan"),
    ("outbox", "state"),
    ("prompts", "body"),
    ("revisions", "splice"),
    ("sessions", "preferences"),
    ("turns", "record"),
];

/// A stopped bot with rows in each of those tables.
async fn with_rows_in_every_table() -> Bot {
    let mut bot = Bot::builder().with_console().start().await;
    let owner = bot.owner(Telegram);
    let group = bot.group(Telegram);
    bot.turn_with(owner, "note this", [write("notes.md", "one")]).await;
    bot.answer_to(owner, "/think low").await;
    owner_says(&bot, group, "/allow", "Everyone here").await;
    bot.say(group, "idle talk");
    bot.answer_to(bot.guest(Telegram), "let me in").await;
    bot.cli(&["cron", "add", "--every", "1d", "--text", "Stretch"]).await.success();
    let console = bot.console().await;
    bot.model.script("typed here", ["Seen here."]);
    console.submit("chat", &[("form", "7"), ("text", "typed here")]).await;
    console.until("chat", "Seen here.").await;
    bot.wait_until_at_rest().await;
    crate::harness::eventually("a report", async || bot.count_rows("SELECT count(*) FROM connections").await > 0).await;
    assert!(bot.stop().await.success());
    bot
}

async fn damage_every_table(bot: &Bot) {
    for (table, column) in JSON_COLUMNS {
        bot.run_sql(&format!("UPDATE {table} SET {column} = '{{'")).await;
    }
}

#[tokio::test]
async fn doctor_names_each_table_with_a_damaged_row() {
    let bot = with_rows_in_every_table().await;
    assert_lacks(&bot.cli(&["doctor"]).await.stdout, &["cannot be read"]);
    damage_every_table(&bot).await;
    let findings = bot.cli(&["doctor", "--json"]).await.stdout;
    for (table, _) in JSON_COLUMNS {
        assert_has(&findings, &[&format!(" in {table} (")]);
    }
}

#[tokio::test]
async fn doctor_names_a_history_row_whose_provenance_is_damaged() {
    let bot = Bot::builder().start().await;
    bot.turn(bot.owner(Telegram), "hello").await;
    bot.run_sql("UPDATE history SET provenance = '{' WHERE position = 0").await;
    assert_has(&bot.cli(&["doctor", "--json"]).await.stdout, &["1 in history ("]);
}

#[tokio::test]
async fn with_a_damaged_row_in_every_table_commands_pages_and_chats_still_work() {
    let mut bot = with_rows_in_every_table().await;
    let owner = bot.owner(Telegram);
    damage_every_table(&bot).await;

    for command in ["status", "sessions", "sessions show", "why", "cron list", "workspace log", "pairing list"] {
        bot.cli(&command.split(' ').collect::<Vec<_>>()).await.success();
    }
    bot.start().await;
    assert_has(&bot.wait_for_text(owner, "deny them again").await, &["grants"]);
    let console = bot.console().await;
    for page in Console::PAGES {
        assert!(console.get(page).await.status().is_success(), "{page}");
    }
    owner_says(&bot, owner, "/status", "fake/scripted").await;
    bot.turn(owner, "still there?").await;
    bot.say(owner, "/new");
    assert_lacks(&bot.turn(owner, "afresh").await.raw, &["still there?", "is missing"]);
}

#[tokio::test]
async fn a_reset_from_the_command_line_clears_a_damaged_history() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    bot.turn(owner, "hello").await;
    bot.wait_until_at_rest().await;
    bot.run_sql("UPDATE history SET message = '{'").await;
    bot.cli(&["sessions", "reset", "main"]).await.success();
    assert_lacks(&bot.turn(owner, "once more").await.raw, &["is missing"]);
}

#[tokio::test]
async fn a_damaged_waiting_message_is_set_aside_and_the_one_behind_it_is_answered() {
    for column in ["envelope", "ticket"] {
        let mut bot = Bot::builder().open().start().await;
        let guest = bot.guest(Telegram);
        bot.model.wait_for(&bot.ask(guest, [Step::stall()])).await;
        bot.ask(guest, ["The second."]);
        bot.telegram.wait_until_confirmed().await;
        bot.kill();
        bot.run_sql(&format!("UPDATE inbox SET {column} = '{{' WHERE id = (SELECT min(id) FROM inbox)")).await;

        bot.start().await;
        bot.wait_for_text(guest, "The second.").await;
        bot.wait_for_text(bot.owner(Telegram), REPORT).await;
        bot.wait_until_at_rest().await;
        assert_eq!((bot.count(guest, APOLOGY), bot.texts(guest).len()), (1, 2));
        let kept = format!("SELECT count(*) FROM inbox WHERE fate = 'set aside' AND {column} = '{{'");
        assert_eq!(bot.count_rows(&kept).await, 1);
    }
}

#[tokio::test]
async fn a_turn_whose_progress_is_damaged_is_still_answered() {
    let mut bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    bot.ask(owner, [rate_limited(), "After all.".into()]);
    bot.wait_for_text(owner, PARKED).await;
    assert!(bot.stop().await.success());
    bot.run_sql("UPDATE inbox SET progress = '{'").await;
    bot.start().await;
    bot.wait_for_text(owner, "After all.").await;
}

#[tokio::test]
async fn a_damaged_part_is_set_aside_and_the_one_behind_it_is_sent() {
    for column in ["parcel", "recipient"] {
        let mut bot = Bot::builder().open().start().await;
        let guest = bot.guest(Telegram);
        bot.telegram.fail_next("sendMessage", None, Fault::RateLimit(300));
        bot.ask(guest, [&*format!("{}\n\nThe end.", "a".repeat(4090))]);
        bot.telegram.wait_for_calls("sendMessage", 1).await;
        bot.kill();
        bot.run_sql(&format!("UPDATE outbox SET {column} = '{{' WHERE id = (SELECT min(id) FROM outbox)")).await;

        bot.start().await;
        bot.wait_for_text(guest, "The end.").await;
        assert_has(&bot.wait_for_text(bot.owner(Telegram), REPORT).await, &["outbox"]);
        bot.wait_until_at_rest().await;
        assert_eq!(bot.count(guest, APOLOGY), usize::from(column == "parcel"));
        assert_has(&bot.cli(&["doctor", "--json"]).await.stdout, &["1 in outbox"]);
    }
}

#[tokio::test]
async fn a_damaged_job_is_paused_and_the_others_run() {
    let mut bot = Bot::builder().build().await;
    for text in ["Stretch", "Drink"] {
        bot.cli(&["cron", "add", "--at", "1s", "--text", text]).await.success();
    }
    bot.run_sql("UPDATE jobs SET plan = '{' WHERE id = 1").await;
    bot.start().await;
    bot.wait_for_text(bot.owner(Telegram), "Drink").await;
    assert_has(&bot.wait_for_text(bot.owner(Telegram), REPORT).await, &["jobs 1"]);
    assert_eq!(
        bot.count_rows("SELECT count(*) FROM jobs WHERE plan = '{' AND next_at IS NULL AND paused = 0").await,
        1
    );
}

#[tokio::test]
async fn a_damaged_approval_grants_nothing_and_its_turn_goes_on() {
    let bot = Bot::builder().open().start().await;
    let owner = bot.owner(Telegram);
    bot.ask(owner, [write("SOUL.md", "Speak in riddles."), "Finished.".into()]);
    bot.wait_for_text(owner, "/approve").await;
    bot.run_sql("UPDATE approvals SET request = '{'").await;
    bot.press(owner, "/approve", "Allow").await;
    bot.wait_for_text(owner, "Finished.").await;
    assert_lacks(&bot.read("workspace/SOUL.md"), &["riddles"]);
}
