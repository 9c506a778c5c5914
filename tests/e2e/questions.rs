//! The answer to the bot's own question needs no mention.

use pinchbot_fakes::model::DEFAULT_ANSWER;
use serde_json::json;

use crate::{
    harness::{Bot, OWNER, Platform, Seat, cue, fresh_person},
    support::*,
};

/// A new room, in which the bot has given the seat's sender this answer.
async fn answered(bot: &Bot, platform: Platform, answer: &str) -> Seat {
    let room = bot.group(platform);
    bot.ask(room, [answer]);
    bot.wait_for_shown(room, 1).await;
    room
}

async fn wakes(bot: &Bot, seat: Seat) -> bool {
    let before = bot.count(seat, DEFAULT_ANSWER);
    bot.say(seat, "at six");
    bot.turn(seat.by(OWNER), "anything").await;
    bot.count(seat, DEFAULT_ANSWER) > before
}

#[tokio::test]
async fn only_the_askers_next_message_wakes_it() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for platform in Platform::ALL {
        let asker = answered(&bot, platform, "Gladly. At what time?").await;
        assert!(!wakes(&bot, asker.by(fresh_person())).await);
        assert!(wakes(&bot, asker).await);
        assert!(!wakes(&bot, asker).await);
    }
}

#[tokio::test]
async fn an_answer_that_asks_nothing_awaits_nothing() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for platform in Platform::ALL {
        let asker = answered(&bot, platform, "Use `a?.b`.").await;
        assert!(!wakes(&bot, asker).await);
    }
}

#[tokio::test]
async fn an_answer_with_a_mention_closes_the_question() {
    let bot = Bot::builder().open().start().await;
    let asker = answered(&bot, Platform::Telegram, "When?").await;
    bot.turn(asker, "at five").await;
    assert!(!wakes(&bot, asker).await);
}

#[tokio::test]
async fn the_question_outlasts_a_restart() {
    let mut bot = Bot::builder().open().start().await;
    let asker = answered(&bot, Platform::Telegram, "When?").await;
    bot.restart().await;
    let answer = cue();
    bot.say(asker, &answer);
    assert_has(bot.model.wait_for(&answer).await.newest_user_text(), &["may answer your question"]);
}

#[tokio::test]
async fn the_question_lapses_after_five_minutes() {
    let bot = Bot::builder().open().start().await;
    let asker = answered(&bot, Platform::Telegram, "When?").await;
    bot.run_sql("UPDATE open_questions SET asked_at = asked_at - 301000").await;
    assert!(!wakes(&bot, asker).await);
}

#[tokio::test]
async fn wake_on_can_leave_answers_out() {
    let narrow = json!({"messages": {"groupChat": {"wakeOn": ["mention"]}}});
    let bot = Bot::builder().open().config(narrow).start().await;
    let asker = answered(&bot, Platform::Telegram, "When?").await;
    assert!(!wakes(&bot, asker).await);
}
