//! A chat that falls silent is summarised once, while the provider still has it cached.

use pinchbot_fakes::model::{Hold, Protocol, Step};
use serde_json::json;

use crate::{
    harness::{Bot, Builder, OWNER, Platform::Telegram, Seat},
    support::*,
};

const SUMMARY: &str = "We spoke of bicycles.";

fn builder() -> Builder {
    Bot::builder().open().defaults(json!({"compaction": {"idleTokens": 600}}))
}

/// Four exchanges of about 300 tokens each.
async fn talk(bot: &Bot, seat: Seat) {
    for number in 1..=4 {
        bot.turn(seat, &format!("remark {number}: {}", "and so on ".repeat(110))).await;
    }
}

#[tokio::test]
async fn the_summary_stands_for_the_start_and_the_latest_exchanges_stay() {
    let bot = builder().start().await;
    bot.model.script(SUMMARISE, [SUMMARY; 2]);
    for seat in [bot.owner(Telegram), bot.group(Telegram)] {
        talk(&bot, seat).await;
        bot.pause(30).await;
        let request = bot.turn(seat, "back again").await;
        assert_in_order(&request.raw, &["4 earlier messages not shown", SUMMARY, "remark 3:", "remark 4:"]);
        assert_lacks(&request.raw, &["remark 2:"]);
        assert_eq!(bot.texts(seat).len(), 5, "the chat hears nothing of it");
        bot.answer_to(seat.by(OWNER), "/new").await;
    }
}

#[tokio::test]
async fn the_request_for_it_extends_the_last_one() {
    for protocol in Protocol::ALL {
        let bot = builder().protocol(protocol).start().await;
        talk(&bot, bot.owner(Telegram)).await;
        bot.pause(30).await;
        let [.., last, summary] = &bot.model.requests()[..] else { panic!("too few requests") };
        assert!(summary.contains(SUMMARISE) && summary.extends(last), "{protocol:?}");
    }
}

#[tokio::test]
async fn it_is_due_shortly_before_the_cache_expires() {
    let bot = builder().start().await;
    talk(&bot, bot.owner(Telegram)).await;
    bot.wait_until_at_rest().await;
    let seconds = bot.count_rows("SELECT (summarise_at - active_at) / 1000 FROM sessions").await;
    assert!((180..240).contains(&seconds), "{seconds}");
}

#[tokio::test]
async fn one_silence_gets_one_try_even_across_a_restart() {
    let mut bot = builder().start().await;
    bot.model.script(SUMMARISE, [read("SOUL.md"), read("SOUL.md")]);
    talk(&bot, bot.owner(Telegram)).await;
    bot.pause(0).await;
    let asked = bot.model.take_requests().iter().filter(|request| request.contains(SUMMARISE)).count();
    bot.restart().await;
    bot.pause(0).await;
    assert!(asked > 0 && bot.model.requests().is_empty());
}

#[tokio::test]
async fn a_short_conversation_costs_no_summary() {
    let bot = builder().file("long.md", "A line.\n".repeat(2000)).start().await;
    bot.turn_with(bot.owner(Telegram), "hello", [read("long.md")]).await;
    bot.pause(30).await;
    assert_eq!(bot.model.requests().len(), 2);
}

#[tokio::test]
async fn a_cache_that_has_expired_is_not_paid_for_again() {
    let bot = builder().start().await;
    talk(&bot, bot.owner(Telegram)).await;
    bot.wait_until_at_rest().await;
    bot.run_sql("UPDATE sessions SET active_at = active_at - 3600000").await;
    bot.pause(0).await;
    assert_eq!(bot.model.requests().len(), 4);
}

#[tokio::test]
async fn a_conversation_that_missed_its_summaries_gets_one_at_its_next_turn() {
    let bot = Bot::builder().defaults(json!({"compaction": {"idleTokens": 250}})).start().await;
    bot.model.script(SUMMARISE, [SUMMARY]);
    let owner = bot.owner(Telegram);
    talk(&bot, owner).await;
    bot.pause_unnoticed(90).await;
    let request = bot.turn(owner, "back again").await;
    assert!(request.contains(SUMMARY) && !request.contains("remark 1:"), "{}", request.raw);
}

#[tokio::test]
async fn whoever_writes_meanwhile_does_not_wait_for_it() {
    let bot = builder().start().await;
    bot.model.script(SUMMARISE, [Step::text(SUMMARY).held(&Hold::new())]);
    let owner = bot.owner(Telegram);
    talk(&bot, owner).await;
    bot.begin_silence().await;
    bot.model.wait_for(SUMMARISE).await;
    assert!(bot.turn(owner, "one more thing").await.contains("remark 1:"));
}

#[tokio::test]
async fn a_cheaper_model_can_write_it() {
    let bot = builder().defaults(json!({"compaction": {"model": "fake/cheap"}})).start().await;
    talk(&bot, bot.owner(Telegram)).await;
    bot.pause(30).await;
    assert_eq!(bot.model.wait_for(SUMMARISE).await.model(), "cheap");
}

#[tokio::test]
async fn the_group_pays_for_it_and_not_whoever_spoke_last() {
    let bot = builder().start().await;
    talk(&bot, bot.group(Telegram)).await;
    bot.wait_until_at_rest().await;
    let drawn = async |kind| bot.count_rows(&format!("SELECT tokens FROM purses WHERE purse LIKE '{kind} %'")).await;
    let before = drawn("guest").await;
    bot.pause(30).await;
    assert!(drawn("guest").await == before && drawn("group").await > before);
}

#[tokio::test]
async fn it_does_not_count_as_activity() {
    let bot = builder().start().await;
    talk(&bot, bot.owner(Telegram)).await;
    bot.wait_until_at_rest().await;
    let active_at = async || bot.count_rows("SELECT active_at FROM sessions").await;
    let before = active_at().await;
    bot.pause(0).await;
    assert_eq!((bot.model.requests_for(SUMMARISE).len(), active_at().await), (1, before));
}

#[tokio::test]
async fn a_command_in_between_does_not_cancel_it() {
    let bot = builder().start().await;
    let owner = bot.owner(Telegram);
    talk(&bot, owner).await;
    bot.answer_to(owner, "/catchup").await;
    bot.pause(30).await;
    assert_eq!(bot.model.requests_for(SUMMARISE).len(), 1);
}

#[tokio::test]
async fn a_conversation_that_cannot_be_read_holds_up_no_other_summary() {
    let bot = builder().on_sqlite().start().await;
    talk(&bot, bot.owner(Telegram)).await;
    bot.wait_until_at_rest().await;
    bot.run_sql("INSERT INTO sessions (session, kind, history_from, summarise_at) VALUES ('a:x-1', 'room', 'x', 1)")
        .await;
    bot.pause(30).await;
    assert_eq!(bot.model.requests_for(SUMMARISE).len(), 1);
}
