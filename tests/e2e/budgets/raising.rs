//! The owner raises a budget with the button on its notice.

use super::*;
use crate::harness::{Platform, eventually};

const NOTICE: &str = "are being refused";
const BUTTON: &str = "Raise it for today";

/// A room that has had the one call that its budget of ten dollars allows, and has then been refused.
async fn used_up(platform: Platform, budget: &str) -> (Bot, Seat) {
    let builder = with_limits(Bot::builder(), json!({"dailyDollars": {budget: 10}}));
    let bot = builder.on([platform]).config(priced()).start().await;
    let room = bot.group(platform);
    bot.turn(room, "hello").await;
    is_refused(&bot, room, CHAT_REFUSED).await;
    (bot, room)
}

#[tokio::test]
async fn the_button_adds_one_days_budget_and_the_owner_hears_when_that_is_used_up_too() {
    for (platform, budget) in [(Telegram, "group"), (Discord, "group"), (Telegram, "rooms")] {
        let (bot, room) = used_up(platform, budget).await;
        let owner = bot.owner(platform);
        bot.press(owner, NOTICE, BUTTON).await;
        bot.wait_for_text(owner, "Raised").await;
        bot.turn(room, "hello").await;
        assert_has(&bot.answer_to(room, "Wren, more").await, &[CHAT_REFUSED]);
        eventually("a second notice", async || bot.count(owner, NOTICE) == 2).await;
    }
}

#[tokio::test]
async fn a_second_press_and_a_guests_press_add_nothing() {
    let (bot, room) = used_up(Telegram, "group").await;
    let owner = bot.owner(Telegram);
    let notice = bot.telegram.wait_for_text(owner.chat, NOTICE).await;
    let raises = async || bot.count_rows("SELECT max(raises) FROM purses").await;
    bot.telegram.press(&notice, room.sender, BUTTON);
    bot.answer_to(owner, "/whoami").await;
    assert_eq!(raises().await, 0);
    for _ in 0..2 {
        bot.telegram.press(&notice, OWNER, BUTTON);
    }
    owner_says(&bot, owner, "/status", "Pinchbot").await;
    assert_eq!(raises().await, 1);
}

#[tokio::test]
async fn a_raise_ends_with_its_day() {
    let (bot, room) = used_up(Telegram, "group").await;
    bot.wait_until_at_rest().await;
    bot.run_sql("UPDATE purses SET raises = 5, day = '2000-01-01'").await;
    bot.turn(room, "hello").await;
    assert_eq!(bot.count_rows("SELECT max(raises) FROM purses").await, 0);
}
