//! A room's requests stay small, even while the cache is warm.

use pinchbot_fakes::model::Seen;
use serde_json::json;

use crate::{
    harness::{
        Bot, Builder, OWNER,
        Platform::{Discord, Telegram},
        fresh_person,
    },
    support::*,
};

const MAX_TOKENS: usize = 6000;

fn builder() -> Builder {
    Bot::builder().open().defaults(json!({"compaction": {"roomTokens": MAX_TOKENS}}))
}

/// The body's JSON is allowed a tenth on top.
fn is_small(request: &Seen) -> bool {
    request.raw.len() / 4 < MAX_TOKENS * 11 / 10
}

#[tokio::test]
async fn a_busy_room_drops_old_chatter_without_asking_for_a_summary() {
    let bot = builder().start().await;
    let group = bot.group(Telegram);
    for round in 0..6 {
        for _ in 0..10 {
            bot.say(group, &"lovely weather ".repeat(35));
        }
        bot.turn(group.by(fresh_person()), &format!("question {round}")).await;
    }
    let requests = bot.model.requests();
    assert!(requests.len() == 6 && requests.iter().all(|request| is_small(request)));
    assert_in_order(&requests[5].raw, &["10 overheard messages not shown", "question 0", "question 5"]);
}

#[tokio::test]
async fn a_room_full_of_talk_is_summarised_and_keeps_its_last_answer() {
    let bot = builder().on([Discord]).start().await;
    let channel = bot.group(Discord);
    let mut last_answer = String::new();
    for _ in 0..14 {
        let request = bot.turn(channel.by(fresh_person()), &"and so on ".repeat(170)).await;
        assert!(is_small(&request) && request.contains(&last_answer), "{}", request.raw);
        last_answer = bot.texts(channel).pop().unwrap();
    }
    assert!((1..=2).contains(&bot.model.requests_for(SUMMARISE).len()));
}

#[tokio::test]
async fn a_long_task_in_a_room_sees_each_result_whole_but_does_not_pile_them_up() {
    let bot = builder().start().await;
    let group = bot.group(Telegram);
    let names = ["a", "b", "c", "d"];
    for name in names {
        let text = format!("{0}middle of {name}\n{0}", "A line of it.\n".repeat(300));
        bot.write(&room_note(group).replace("ROOM", name), text);
    }
    let requests = bot.turn_with(group, "compare them", names.map(|name| read(&format!("{name}.md")))).await;
    for (name, request) in names.iter().zip(&requests[1..]) {
        assert!(is_small(request) && request.contains(&format!("middle of {name}")), "{name}: {}", request.raw.len());
    }
}

#[tokio::test]
async fn the_model_is_told_how_much_chatter_it_is_not_shown() {
    let bot = Bot::builder().open().start().await;
    for (count, text) in [(137, "hi ".to_owned()), (40, "hi ".to_owned() + &"blah ".repeat(180))] {
        let group = bot.group(Telegram);
        for _ in 0..count {
            bot.say(group, &text);
        }
        let request = bot.turn(group, "well?").await;
        let shown = request.newest_user_text().matches("> hi").count();
        assert!(shown < count);
        assert_has(request.newest_user_text(), &[&format!("[{} earlier messages not shown]", count - shown)]);
    }
}

#[tokio::test]
async fn the_last_exchange_stays_through_a_summary_however_much_chatter_came_with_it() {
    let bot = builder().start().await;
    let group = bot.group(Telegram);
    let mut last_question = String::new();
    for round in 0..14 {
        for _ in 0..12 {
            bot.say(group, &"lovely weather ".repeat(35));
        }
        let question = format!("question {round}: {}", "and so on ".repeat(80));
        let request = bot.turn(group.by(fresh_person()), &question).await;
        assert!(is_small(&request) && request.contains(last_question.trim()), "{round}: {}", request.raw.len());
        last_question = question;
    }
    assert!(!bot.model.requests_for(SUMMARISE).is_empty());
}

#[tokio::test]
async fn a_summary_counts_the_chatter_that_was_dropped_before_it() {
    let bot = builder().start().await;
    let group = bot.group(Telegram);
    for _ in 0..10 {
        bot.say(group, "lovely weather");
    }
    bot.turn(group, "one").await;
    bot.pause(90).await;
    bot.turn(group, "two").await;
    bot.answer_to(group.by(OWNER), "/compact").await;
    assert_has(&bot.turn(group, "three").await.raw, &["14 earlier messages not shown"]);
}
