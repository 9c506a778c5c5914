//! Work that the database refuses every time. An index that no one planned for does the refusing.

use crate::{
    harness::{Bot, Platform::Telegram},
    support::*,
};

#[tokio::test]
async fn an_event_that_can_never_be_stored_is_skipped_and_intake_goes_on() {
    let bot = Bot::builder().open().start().await;
    let guest = bot.guest(Telegram);
    bot.run_sql("CREATE UNIQUE INDEX one_each ON outbox (recipient)").await;
    bot.answer_to(guest, "/status").await;
    bot.say(guest, "/status");
    bot.turn(bot.guest(Telegram), "hello").await;
    bot.wait_for_text(bot.owner(Telegram), "skipped it").await;
}

#[tokio::test]
async fn a_turn_that_can_never_be_saved_costs_that_message_alone() {
    let bot = Bot::builder().open().start().await;
    let guest = bot.guest(Telegram);
    bot.run_sql("INSERT INTO turns (id, session, record, ended_at) VALUES (1, 'other', '{}', 9000000000000)").await;
    bot.say(guest, "hello");
    bot.wait_for_text(guest, "set that message aside").await;
    assert_has(&bot.wait_for_text(bot.owner(Telegram), "kept failing").await, &["number 1"]);
    assert_eq!(bot.model.requests().len(), 1, "the answer is paid for once");
    bot.turn(guest, "and now?").await;
    assert_eq!(bot.texts(guest).len(), 2);
}

#[tokio::test]
async fn a_part_that_can_never_be_marked_as_delivered_is_sent_once_and_holds_up_no_other() {
    let bot = Bot::builder().open().start().await;
    let guest = bot.guest(Telegram);
    bot.run_sql("CREATE UNIQUE INDEX one_each ON outbox (chat)").await;
    for _ in 0..3 {
        bot.turn(guest, "hello").await;
    }
    bot.wait_until_at_rest().await;
    assert_eq!((bot.texts(guest).len(), bot.count(bot.owner(Telegram), "kept failing")), (3, 1));
}

#[tokio::test]
async fn a_job_that_can_never_be_started_is_paused_and_those_due_with_it_run() {
    let mut bot = Bot::builder().build().await;
    for text in ["Stretch", "Drink"] {
        bot.cli(&["cron", "add", "--at", "1d", "--text", text]).await.success();
    }
    bot.run_sql("CREATE UNIQUE INDEX one_each ON runs (job)").await;
    bot.run_sql("INSERT INTO runs (job, ran_at, outcome) VALUES (1, 0, 'sent')").await;
    bot.run_sql("UPDATE jobs SET next_at = 1").await;
    bot.start().await;
    bot.wait_for_text(bot.owner(Telegram), "Drink").await;
    assert_eq!(bot.count(bot.owner(Telegram), "paused job 1"), 1);
}
