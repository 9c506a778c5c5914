//! Much at once: after an outage, or from one room.

use chrono::{TimeDelta, Utc};
use pinchbot_fakes::model::{DEFAULT_ANSWER, Step};
use serde_json::json;

use crate::{
    harness::{Bot, Platform::Telegram, fresh_person},
    support::*,
};

#[tokio::test]
async fn a_backlog_gets_one_answer_in_each_chat_and_no_acks() {
    let mut bot = Bot::builder().open().build().await;
    let seats = [bot.group(Telegram), bot.owner(Telegram)];
    let then = Utc::now() - TimeDelta::hours(5);
    // These are more messages than one poll returns.
    for number in 0..60 {
        for seat in [seats[0].by(fresh_person()), seats[1]] {
            let text = seat.addressed(&format!("question {number}."));
            bot.telegram.message(seat.chat, seat.sender, &text).with("date", then.timestamp()).send();
        }
    }
    bot.start().await;
    for request in bot.model.wait_for_count("", 2).await {
        assert_in_order(&request.raw, &["offline", "question 0.", "question 59."]);
    }
    assert!(bot.telegram.calls("setMessageReaction").is_empty());
    for seat in seats {
        bot.turn(seat, "anything more?").await;
        assert_eq!((bot.count(seat, DEFAULT_ANSWER), bot.texts(seat).len()), (1, 2));
    }
}

#[tokio::test]
async fn the_owner_is_answered_while_one_room_takes_every_place_and_overflows_its_queues() {
    let bot = Bot::builder().open().defaults(json!({"maxConcurrent": 2})).start().await;
    let room = bot.group(Telegram);
    bot.model.otherwise(Step::stall());
    for topic in (10..13).cycle().take(330) {
        bot.telegram.message(room.chat, fresh_person(), &room.addressed("me too")).topic(topic).send();
    }
    bot.model.wait_for_count("me too", 2).await;

    bot.turn(bot.owner(Telegram), "are you there?").await;
    assert_eq!(bot.model.requests_for("me too").len(), 2);
    assert_eq!(bot.count_rows("SELECT count(*) FROM inbox WHERE fate = 'waiting'").await, 300);
}
