//! What happens when a model fails: retry, fall back, shrink, park or give up.

use pinchbot_fakes::model::{DOWN_MODEL, Protocol, Step};
use serde_json::json;

use crate::{
    harness::{Bot, MODEL, Platform::Telegram},
    support::*,
};

#[tokio::test]
async fn a_passing_failure_is_retried_unseen() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    for failure in [Step::error(500, "oops"), Step::text("Half an ans").cut(), Step::empty()] {
        assert_eq!(bot.turn_with(owner, "hello", [failure]).await.len(), 2);
    }
    assert_eq!(bot.texts(owner).len(), 3);
    assert_lacks(&bot.turn(owner, "hello").await.raw, &["oops", "Half an ans"]);
}

#[tokio::test]
async fn the_fallback_answers_and_is_then_asked_first() {
    let chain = json!({"primary": format!("fake/{DOWN_MODEL}"), "fallbacks": [format!("fake/{MODEL}")]});
    let bot = Bot::builder().config(json!({"agents": {"defaults": {"model": chain}}})).start().await;
    let owner = bot.owner(Telegram);
    assert_eq!(bot.turn_with(owner, "hello", []).await[0].model(), DOWN_MODEL);
    assert_eq!(bot.turn_with(owner, "again", []).await[0].model(), MODEL);
    assert_eq!(bot.texts(owner).len(), 2);
}

#[tokio::test]
async fn with_every_model_down_the_chat_is_told_once_and_answered_later_even_after_a_restart() {
    let using = |model| json!({"agents": {"defaults": {"model": format!("fake/{model}")}}});
    let mut bot = Bot::builder().config(using(DOWN_MODEL)).start().await;
    let owner = bot.owner(Telegram);
    let cue = bot.ask(owner, ["Back again."]);
    bot.wait_for_text(owner, PARKED).await;

    bot.configure(using(MODEL));
    bot.restart().await;
    bot.wait_for_text(owner, "Back again.").await;
    assert_eq!(bot.texts(owner).len(), 2);
    assert_lacks(&bot.model.requests_for(&cue).pop().unwrap().raw, &[PARKED, "Overloaded"]);
}

#[tokio::test]
async fn what_is_written_during_an_outage_joins_the_parked_turn() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let first = bot.ask(owner, [rate_limited()]);
    bot.wait_for_text(owner, PARKED).await;
    let second = bot.ask(owner, [rate_limited()]);
    bot.model.wait_for(&second).await;

    assert_in_order(&bot.turn(owner, "back?").await.raw, &[&first, &second, "back?"]);
    assert_eq!((bot.count(owner, PARKED), bot.texts(owner).len()), (1, 2));
}

#[tokio::test]
async fn a_turn_is_not_parked_for_ever() {
    let bot = Bot::builder().config(json!({"limits": {"parkedMinutes": 0}})).start().await;
    bot.ask(bot.owner(Telegram), [rate_limited()]);
    bot.wait_for_text(bot.owner(Telegram), "given up").await;
}

#[tokio::test]
async fn a_lasting_failure_is_explained_to_the_owner_alone_and_enters_no_history() {
    let bot = Bot::builder().open().start().await;
    let owner = bot.owner(Telegram);
    let group = bot.group(Telegram);
    bot.ask(group, [Step::error(402, json!({"error": {"message": "Insufficient Balance"}}))]);
    assert_lacks(&bot.wait_for_text(group, "Sorry").await, &["Balance"]);
    assert_has(&bot.wait_for_text(owner, "out of credit").await, &["Insufficient Balance"]);
    assert_lacks(&bot.turn(group, "and now?").await.raw, &["Sorry", "Balance"]);
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn an_answer_that_stays_empty_is_reported_and_enters_no_history() {
    let bot = Bot::builder().open().start().await;
    let owner = bot.owner(Telegram);
    bot.ask(owner, [Step::empty(), Step::empty()]);
    bot.wait_for_text(owner, "gave no answer").await;
    assert_eq!(bot.turn(owner, "hello?").await.assistant_texts(), [""; 0]);
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn a_history_that_the_provider_finds_too_long_loses_its_oldest_turns() {
    for protocol in Protocol::ALL {
        let bot = Bot::builder().protocol(protocol).file("long.md", "A line.\n".repeat(1000)).start().await;
        let owner = bot.owner(Telegram);
        for text in ["the oldest", "the second", "the third"] {
            bot.turn_with(owner, text, [read("long.md")]).await;
        }
        bot.model.limit_request_bytes(20_000);
        assert_lacks(&bot.turn(owner, "the newest").await.raw, &["the oldest"]);
        assert_eq!(bot.texts(owner).len(), 4);
        assert_eq!(bot.turn_with(owner, "and on", []).await.len(), 1);
    }
}

#[tokio::test]
async fn a_turn_that_the_provider_refuses_leaves_the_history_with_its_tool_results() {
    let bot = Bot::builder().file("bad.md", "filtered text").start().await;
    let owner = bot.owner(Telegram);
    bot.turn(owner, "my bicycle is green").await;
    let cue = bot.ask(owner, [read("bad.md"), refused()]);
    bot.wait_for_text(owner, "gave no answer").await;

    let request = bot.turn(owner, "something else").await;
    assert!(request.contains("my bicycle is green"));
    assert_lacks(&request.raw, &[&cue, "filtered text"]);
}
