//! The commands that set something for a session.

use pinchbot_fakes::model::Step;
use serde_json::json;

use crate::{
    harness::{Bot, MODEL, Platform::Telegram, workspace::SOUL},
    support::*,
};

#[tokio::test]
async fn a_thinking_level_holds_across_new_and_before_a_message_for_that_turn_only() {
    let bot = Bot::builder().defaults(json!({"thinkingDefault": "low"})).build().await;
    let cases = [
        ("hello", "low"),
        ("/think high what is a prime?", "high"),
        ("hello", "low"),
        ("/t medium\n/new\nhello", "medium"),
        ("/think harder\nhello", "medium"),
        ("/think default\nhello", "low"),
    ];
    for (lines, level) in cases {
        let request = bot.chat_turn(lines).await;
        assert_eq!(request.body["reasoning_effort"], level, "{lines}");
        // The prompt names the configured level, so that a change keeps the provider's cache.
        assert_has(&request.system(), &[r#""thinking":"low""#]);
    }
}

#[tokio::test]
async fn a_model_is_chosen_by_number_alias_reference_or_id_and_only_from_the_list() {
    let models = json!({"models": {"fake/large": {"alias": "big"}, "fake/tiny": {}}});
    let bot = Bot::builder().defaults(models).build().await;
    let list = bot.chat("/models").await;
    assert_has(&list, &["fake/large", "big", "✓"]);
    let number = list.lines().find(|line| line.contains("fake/tiny")).unwrap().trim().split_once('.').unwrap().0;
    let cases = [
        (&*format!("/model {number}\n"), "tiny"),
        ("/model big\n", "large"),
        ("/model fake/tiny\n", "tiny"),
        ("/model large\n", "large"),
        ("/model fake/unlisted\n", "large"),
        ("/model default\n", MODEL),
        ("/big just this once", "large"),
        ("", MODEL),
        ("/big\n/new\n", "large"),
    ];
    for (lines, model) in cases {
        assert_eq!(bot.chat_turn(&format!("{lines} hello")).await.model(), model, "{lines}");
    }
}

#[tokio::test]
async fn with_no_list_only_the_owner_may_choose_any_model_and_only_for_that_session() {
    let bot = Bot::builder().open().start().await;
    let owner = bot.owner(Telegram);
    let guest = bot.guest(Telegram);
    assert_has(&bot.answer_to(owner, "/model fake/costly").await, &["is now fake/costly"]);
    assert_has(&bot.answer_to(guest, "/model fake/costly").await, &["not on the list"]);
    assert_eq!(bot.turn(owner, "hello").await.model(), "costly");
    assert_eq!(bot.turn(guest, "hello").await.model(), MODEL);
}

#[tokio::test]
async fn reasoning_tool_calls_and_usage_are_shown_only_when_asked_for() {
    let bot = Bot::builder().build().await;
    let extras = ["Pondering", "SOUL.md", SOUL, "tokens in"];
    let cases = [
        ("", [false; 4]),
        ("/reasoning on", [true, false, false, false]),
        ("/reasoning off\n/verbose on", [false, true, false, false]),
        ("/v full", [false, true, true, false]),
        ("/verbose off\n/usage tokens", [false, false, false, true]),
        ("/usage off", [false; 4]),
    ];
    for (commands, expected) in cases {
        bot.model.script("who are you", [read("SOUL.md"), Step::text("A wren.").reasoning("Pondering.")]);
        let shown = bot.chat(&format!("{commands}\nwho are you")).await;
        assert_has(&shown, &["A wren."]);
        assert_eq!(extras.map(|extra| shown.contains(extra)), expected, "{commands}: {shown}");
    }
}

#[tokio::test]
async fn full_usage_names_the_model_and_enters_no_history() {
    let bot = Bot::builder().build().await;
    assert_has(&bot.chat("/usage full\nhello").await, &["tokens in", MODEL]);
    assert_lacks(&bot.chat_turn("hello").await.raw, &["tokens in"]);
}
