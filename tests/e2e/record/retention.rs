//! A room's record has limits of age and size, and the owner's has none.

use chrono::{TimeDelta, Utc};
use serde_json::{Value, json};

use super::{chat_of, column};
use crate::harness::{Bot, Platform::Telegram, Seat, eventually};

async fn with_limits(limits: Value) -> Bot {
    Bot::builder().open().config(json!({"limits": limits})).start().await
}

/// Says something that is then made this many days old, in the record and in the inbox.
async fn say_long_ago(bot: &Bot, seat: Seat, days: i64) {
    let text = format!("{days} days ago");
    bot.turn(seat, &text).await;
    bot.wait_until_at_rest().await;
    let then = (Utc::now() - TimeDelta::days(days)).timestamp_millis();
    let chat = chat_of(seat);
    bot.run_sql(&format!("UPDATE record SET said_at = {then} WHERE chat = '{chat}' AND said_at > {then}")).await;
    bot.run_sql(&format!("UPDATE inbox SET received_at = {then} WHERE session = '{chat}'")).await;
}

async fn size(bot: &Bot, seat: Seat) -> usize {
    column::<i64>(bot, &chat_of(seat), "id").await.len()
}

async fn inbox_size(bot: &Bot) -> i64 {
    bot.count_rows("SELECT count(*) FROM inbox").await
}

#[tokio::test]
async fn a_rooms_record_lasts_a_year_and_the_owners_for_good_while_the_inbox_lasts_a_month() {
    let mut bot = with_limits(json!({})).await;
    let [owner, kept, expired] = [bot.owner(Telegram), bot.group(Telegram), bot.guest(Telegram)];
    for (seat, days) in [(owner, 4000), (kept, 364), (expired, 366)] {
        say_long_ago(&bot, seat, days).await;
    }
    bot.restart().await;
    eventually("the old record to go", async || size(&bot, expired).await == 0).await;
    assert_eq!((size(&bot, owner).await, size(&bot, kept).await, inbox_size(&bot).await), (2, 2, 0));
}

#[tokio::test]
async fn chatter_days_alone_holds_for_the_record_and_for_the_inbox() {
    let mut bot = with_limits(json!({"chatterDays": 7})).await;
    let [expired, kept] = [bot.group(Telegram), bot.group(Telegram)];
    say_long_ago(&bot, expired, 8).await;
    say_long_ago(&bot, kept, 6).await;
    bot.restart().await;
    eventually("the old record to go", async || size(&bot, expired).await == 0).await;
    assert_eq!((size(&bot, kept).await, inbox_size(&bot).await), (2, 1));
}

#[tokio::test]
async fn a_room_past_its_limit_loses_its_oldest_messages() {
    let mut bot = with_limits(json!({"recordedMessages": 5})).await;
    let group = bot.group(Telegram);
    (0..450).for_each(|number| _ = bot.say(group, &number.to_string()));
    bot.turn(group, "hello").await;
    bot.restart().await;
    eventually("the record to shrink", async || size(&bot, group).await == 5).await;
    assert_eq!(column::<String>(&bot, &chat_of(group), "text").await[..3], ["447", "448", "449"]);
}

#[tokio::test]
async fn a_flood_in_one_room_pushes_out_nothing_of_another_or_of_the_owner() {
    let mut bot = with_limits(json!({"recordedTotalMessages": 20})).await;
    let [owner, calm, loud] = [bot.owner(Telegram), bot.group(Telegram), bot.group(Telegram)];
    bot.turn(owner, "hello").await;
    bot.turn(calm, "hello").await;
    (0..100).for_each(|_| _ = bot.say(loud, "spam"));
    bot.turn(loud, "hello").await;
    bot.restart().await;
    eventually("the flood to shrink", async || size(&bot, loud).await == 18).await;
    assert_eq!((size(&bot, owner).await, size(&bot, calm).await), (2, 2));
}
