//! A request that the provider always fails costs its own message at most, and the chat goes on.

use pinchbot_fakes::model::{DEFAULT_ANSWER, Hold, Seen, Step};
use serde_json::json;

use crate::{
    harness::{Bot, Platform::Telegram, Seat, fresh_person},
    support::*,
};

const POISON: &str = "odd-input";
const SORRY: &str = "couldn't get an answer";

fn fail_if(bot: &Bot, status: u16, is_failed: impl Fn(&Seen) -> bool + Send + Sync + 'static) {
    let failure = Step::error(status, json!({"error": {"message": "Entrée trop longue"}}));
    bot.model.answer_with(move |seen| if is_failed(seen) { failure.clone() } else { DEFAULT_ANSWER.into() });
}

/// Keeps the model answering another chat until the seat has been sent `text`.
async fn talk_elsewhere_until(bot: &Bot, seat: Seat, text: &str) {
    let talking = async {
        loop {
            bot.answer_to(bot.owner(Telegram), "meanwhile").await;
        }
    };
    tokio::select! {
        _ = bot.wait_for_text(seat, text) => {}
        _ = talking => {}
    }
}

#[tokio::test]
async fn a_request_that_always_fails_is_given_up_while_the_model_answers_others() {
    let bot = Bot::builder().open().start().await;
    let group = bot.group(Telegram);
    fail_if(&bot, 500, |seen| seen.contains(POISON));
    bot.say(group, &group.addressed(POISON));
    bot.wait_for_text(group, PARKED).await;
    bot.say(group.by(fresh_person()), &group.addressed("a harmless question"));
    talk_elsewhere_until(&bot, group, SORRY).await;

    bot.wait_for_text(group, DEFAULT_ANSWER).await;
    assert_eq!(bot.count(group, SORRY), 1);
    bot.wait_for_text(bot.owner(Telegram), "Entrée trop longue").await;
}

#[tokio::test]
async fn with_no_one_else_about_a_test_request_shows_that_the_model_works() {
    let bot = Bot::builder().open().start().await;
    let group = bot.group(Telegram);
    fail_if(&bot, 500, |seen| seen.contains(POISON));
    bot.say(group, POISON);
    bot.say(group, &group.addressed("a harmless question"));
    bot.model.wait_for_count("Reply with the one word", 1).await;

    // The question was sound, and only what had been overheard is left out.
    bot.wait_for_text(group, DEFAULT_ANSWER).await;
    assert_has(
        &bot.model.requests().pop().unwrap().raw,
        &["a harmless question", "overheard before this is not shown"],
    );
}

#[tokio::test]
async fn a_turn_that_is_given_up_in_an_outage_leaves_the_history() {
    let bot = Bot::builder().open().config(json!({"limits": {"parkedMinutes": 0}})).start().await;
    let group = bot.group(Telegram);
    fail_if(&bot, 500, |seen| seen.contains(POISON));
    assert_has(&bot.answer_to(group, &group.addressed(POISON)).await, &[SORRY]);
    assert_eq!(bot.answer_to(group, &group.addressed("and now?")).await, DEFAULT_ANSWER);
}

/// Fills the owner's chat, and then has the server refuse whatever is as large.
async fn outgrown() -> Bot {
    let bot = Bot::builder().start().await;
    let mut limit = 0;
    for _ in 0..6 {
        limit = bot.turn(bot.owner(Telegram), &"loam ".repeat(700)).await.raw.len() - 2000;
    }
    fail_if(&bot, 400, move |seen| seen.raw.len() > limit);
    bot
}

#[tokio::test]
async fn an_overflow_in_unknown_words_is_answered_from_less_and_then_compacted() {
    let bot = outgrown().await;
    let owner = bot.owner(Telegram);
    assert_eq!(bot.answer_to(owner, "and now?").await, DEFAULT_ANSWER);
    assert_has(&bot.model.requests_for("and now?")[2].raw, &["earlier messages not shown"]);

    assert_eq!(bot.answer_to(owner, "once more").await, DEFAULT_ANSWER);
    let requests = bot.model.requests_for("once more");
    assert_eq!(requests.len(), 1);
    assert_has(&requests[0].raw, &["Your summary"]);
}

#[tokio::test]
async fn compact_outlives_an_overflow_in_unknown_words() {
    let bot = outgrown().await;
    assert_has(&bot.answer_to(bot.owner(Telegram), "/compact").await, &["Compacted"]);
}

#[tokio::test]
async fn an_old_turn_that_the_provider_has_come_to_refuse_is_left_out() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    bot.turn(owner, POISON).await;
    fail_if(&bot, 400, |seen| seen.contains(POISON));
    assert_has(&bot.answer_to(owner, "first").await, &["gave no answer"]);
    assert_has(&bot.answer_to(owner, "second").await, &["refuses our earlier conversation", DEFAULT_ANSWER]);
    assert_eq!(bot.answer_to(owner, "third").await, DEFAULT_ANSWER);
    assert_eq!(bot.model.requests_for("third").len(), 1);
}

#[tokio::test]
async fn a_parked_turn_does_not_wait_out_a_clock_that_was_set_back() {
    let mut bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    bot.ask(owner, [rate_limited(), "Back again.".into()]);
    bot.wait_for_text(owner, PARKED).await;
    bot.kill();
    let sql = r#"UPDATE inbox SET progress = replace(progress, '"retry_at":"20', '"retry_at":"21')"#;
    sqlx::raw_sql(sql).execute(&mut bot.database().await).await.unwrap();
    bot.start().await;
    bot.wait_for_text(owner, "Back again.").await;
}

async fn with_a_long_chat() -> Bot {
    let bot = Bot::builder().start().await;
    for number in 0..3 {
        bot.turn(bot.owner(Telegram), &format!("bed {number} {}", "loam ".repeat(700))).await;
    }
    bot
}

#[tokio::test]
async fn one_passing_refusal_costs_a_long_chat_nothing() {
    let bot = with_a_long_chat().await;
    let requests = bot.turn_with(bot.owner(Telegram), "and now?", [refused()]).await;
    assert_has(&requests.last().unwrap().raw, &["bed 0"]);
    assert!(bot.model.requests_for(SUMMARISE).is_empty());
}

#[tokio::test]
async fn an_outage_after_a_refusal_is_waited_out_and_loses_no_history() {
    let bot = with_a_long_chat().await;
    let owner = bot.owner(Telegram);
    let down = || Step::error(500, "{}").header("retry-after", "0");
    let steps = [refused(), refused()].into_iter().chain(std::iter::repeat_with(down).take(4));
    let requests = bot.turn_with(owner, "and now?", steps).await;
    assert_has(&requests.last().unwrap().raw, &["bed 0"]);
    assert_eq!(bot.count(owner, PARKED), 1);
}

#[tokio::test]
async fn an_outage_during_the_summary_loses_no_history() {
    let bot = with_a_long_chat().await;
    let owner = bot.owner(Telegram);
    bot.model.script(SUMMARISE, vec![Step::error(500, "{}").header("retry-after", "0"); 4]);
    bot.turn_with(owner, "and now?", [refused(), refused()]).await;
    assert_has(&bot.turn(owner, "once more").await.raw, &["bed 0"]);
}

#[tokio::test]
async fn a_rooms_notes_that_the_provider_refuses_are_left_out_and_cost_no_message() {
    let bot = Bot::builder().open().start().await;
    let group = bot.group(Telegram);
    bot.write(&room_note(group), POISON);
    fail_if(&bot, 400, |seen| seen.contains(POISON));
    assert_has(&bot.answer_to(group, &group.addressed("first")).await, &["without ROOM.md", DEFAULT_ANSWER]);
    assert_eq!(bot.answer_to(group, &group.addressed("second")).await, DEFAULT_ANSWER);
}

#[tokio::test]
async fn an_outage_of_requests_with_tools_is_waited_out() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let down = Step::error(500, "{}").header("retry-after", "0");
    let mut probes = 0;
    bot.model.answer_with(move |seen| {
        probes += usize::from(seen.contains("Reply with the one word"));
        if probes <= 3 && !seen.tool_names().is_empty() { down.clone() } else { DEFAULT_ANSWER.into() }
    });
    bot.say(owner, "hello");
    bot.wait_for_text(owner, DEFAULT_ANSWER).await;
    assert_eq!(bot.count(owner, "gave no answer"), 0);
}

#[tokio::test]
async fn a_refused_message_does_not_join_a_parked_turn_that_has_run_a_tool() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let mut failures_left = 4;
    bot.model.answer_with(move |seen| {
        if seen.contains(POISON) {
            return refused();
        }
        if seen.tool_results().is_empty() {
            return read("USER.md");
        }
        failures_left -= 1;
        if failures_left >= 0 { Step::error(500, "{}").header("retry-after", "0") } else { "Read it.".into() }
    });
    bot.say(owner, "read my file");
    bot.wait_for_text(owner, PARKED).await;
    bot.say(owner, POISON);
    bot.wait_for_text(owner, "Read it.").await;
}

#[tokio::test]
async fn a_refused_message_that_steers_a_turn_does_not_cost_that_turn() {
    let bot = Bot::builder().config(json!({"messages": {"queue": {"mode": "steer"}}})).start().await;
    let owner = bot.owner(Telegram);
    let hold = Hold::new();
    let first_step = read("USER.md").held(&hold);
    bot.model.answer_with(move |seen| {
        if seen.contains(POISON) {
            return refused();
        }
        if seen.tool_results().is_empty() { first_step.clone() } else { "Read it.".into() }
    });
    bot.say(owner, "read my file");
    bot.model.wait_for("read my file").await;
    bot.say(owner, POISON);
    bot.telegram.wait_until_confirmed().await;
    hold.release();
    bot.wait_for_text(owner, "Read it.").await;
}

#[tokio::test]
async fn a_refused_message_interrupts_a_turn_only_once() {
    let bot = Bot::builder().config(json!({"messages": {"queue": {"mode": "interrupt"}}})).start().await;
    let owner = bot.owner(Telegram);
    let never = Hold::new();
    let mut first_answer = Some(Step::text("Too late.").held(&never));
    bot.model.answer_with(move |seen| {
        if seen.contains(POISON) {
            return refused();
        }
        let later = || if seen.tool_results().is_empty() { read("USER.md") } else { "Read it.".into() };
        first_answer.take().unwrap_or_else(later)
    });
    bot.say(owner, "read my file");
    bot.model.wait_for("read my file").await;
    bot.say(owner, POISON);
    bot.wait_for_text(owner, "Read it.").await;
}
