//! A full disk, wherever it is met first.

use std::process::Command;

use crate::{
    harness::{Bot, Platform::Telegram},
    support::*,
};

/// Fails one kind of write while the bot is asked for a reminder. Nothing else writes, so only that step can tell.
async fn the_owner_is_told_and_nothing_is_lost(failing_write: &str) {
    let bot = Bot::builder().on_sqlite().open().start().await;
    let owner = bot.owner(Telegram);
    let guest = bot.guest(Telegram);
    let fail = "SELECT RAISE(ABORT, 'database or disk is full')";
    bot.run_sql(&format!("CREATE TRIGGER no_room BEFORE {failing_write} BEGIN {fail}; END")).await;
    bot.model.otherwise("Noted.");
    bot.ask(guest, [crate::jobs::add(serde_json::json!({"at": "1s", "text": "Stretch"}))]);
    assert_has(&bot.wait_for_text(owner, "my database").await, &["disk is full"]);

    bot.run_sql("DROP TRIGGER no_room").await;
    for text in ["Noted.", "Stretch"] {
        bot.wait_for_text(guest, text).await;
    }
    bot.wait_until_at_rest().await;
    assert_eq!((bot.texts(guest).len(), bot.texts(owner).len()), (2, 1));
}

#[tokio::test]
async fn a_turn_that_meets_it_tells_the_owner() {
    the_owner_is_told_and_nothing_is_lost("INSERT ON turns").await;
}

#[tokio::test]
async fn a_delivery_that_meets_it_tells_the_owner() {
    the_owner_is_told_and_nothing_is_lost("UPDATE ON outbox").await;
}

#[tokio::test]
async fn a_job_that_meets_it_tells_the_owner() {
    the_owner_is_told_and_nothing_is_lost("INSERT ON runs").await;
}

#[tokio::test]
async fn a_start_says_that_the_disk_is_full() {
    let mut bot = Bot::builder().on_sqlite().start().await;
    assert!(bot.stop().await.success());
    // No file may then grow past a few kilobytes, and a write that would fails as on a full disk.
    let usual = bot.command(&[]);
    let mut limited = Command::new("/bin/sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 8; exec \"$0\""]).arg(usual.get_program()).env_clear();
    limited.envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?))));
    assert_has(&crate::harness::Output::of(limited, "").await.failure(), &["its disk is full"]);
}
