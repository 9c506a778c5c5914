//! Each limit gives one short refusal, and the chat goes on.

#[cfg(target_os = "linux")]
mod edges;

use pinchbot_fakes::model::{Hold, Step};
use serde_json::json;

use crate::{
    harness::{Bot, OWNER, Platform::Telegram, fresh_person},
    support::*,
};

#[tokio::test]
async fn a_model_that_never_stops_calling_tools_is_stopped() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let cue = bot.ask(owner, (0..40).map(|number| read(&format!("{number}.md"))));
    bot.wait_for_text(owner, "40 steps").await;
    bot.turn(owner, "never mind").await;
    assert_eq!(bot.model.requests_for(&cue).len(), 40);
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn a_hasty_guest_is_told_once_and_others_are_not_held_back() {
    let bot = Bot::builder().open().config(json!({"limits": {"guestTurnsPerMinute": 1}})).start().await;
    let group = bot.group(Telegram);
    bot.turn(group, "hello").await;
    for other in [OWNER, OWNER, fresh_person()] {
        let refused = bot.ask(group, ["Too many."]);
        bot.turn(group.by(other), "and me?").await;
        assert!(bot.model.requests_for(&refused).is_empty());
    }
    assert_eq!(bot.count(group, "in a minute"), 1);
}

#[tokio::test]
async fn a_full_queue_is_announced_once_and_does_not_lock_the_owner_out() {
    let bot = Bot::builder().open().config(json!({"limits": {"waitingMessages": 2}})).start().await;
    let group = bot.group(Telegram);
    let hold = Hold::new();
    bot.model.wait_for(&bot.ask(group, [Step::text("First.").held(&hold)])).await;
    bot.ask(group, ["Second."]);
    bot.ask(group, ["Skipped."]);
    bot.ask(group, ["Skipped."]);
    bot.ask(group.by(OWNER), ["For the owner."]);
    bot.telegram.wait_until_confirmed().await;
    hold.release();

    bot.wait_for_text(group, "For the owner.").await;
    let texts = bot.texts(group);
    assert_has(&texts[0], &["2 messages are waiting"]);
    assert_eq!(texts[1..], ["First.", "Second.", "For the owner."]);
}

#[tokio::test]
async fn a_crowd_of_strangers_cannot_flood_the_owners_chat() {
    let bot = Bot::builder().start().await;
    for _ in 0..12 {
        bot.say(bot.guest(Telegram), "hello");
    }
    bot.wait_for_text(bot.owner(Telegram), "stopped asking").await;
    assert_eq!(bot.count(bot.owner(Telegram), "wants to talk"), 10);
}

#[tokio::test]
async fn ten_huge_reads_are_shortened_to_fit_and_the_turn_ends_in_an_answer() {
    let huge = format!("The top.\n{}The bottom.\n", format!("{}\n", "word ".repeat(400)).repeat(1000));
    let limits = json!({"agents": {"defaults": {"contextTokens": 32_000}}, "limits": {"fileBytes": huge.len()}});
    let bot = Bot::builder().config(limits).file("huge.md", &huge).file("too-huge.md", huge + "!").start().await;
    bot.model.limit_request_bytes(32_000 * 4);
    let steps = (0..10).map(|depth| read(&format!("{}huge.md", "./".repeat(depth)))).chain([read("too-huge.md")]);
    let requests = bot.turn_with(bot.owner(Telegram), "read them all", steps).await;

    assert!(requests[1].tool_results()[0].len() <= 32 * 1024);
    let results = requests[11].tool_results();
    results[..10].iter().for_each(|result| assert_in_order(result, &["The top.", "left out", "The bottom."]));
    assert_has(results[10], &["over the limit"]);
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn no_cap_or_log_line_cuts_a_character_in_two() {
    let small = json!({"limits": {"toolOutputBytes": 1001}});
    let bot = Bot::builder().open().config(small).env("PINCHBOT_LOG", "trace").start().await;
    let group = bot.group(Telegram);
    let text = format!("a{}", "語".repeat(5000));
    bot.say(group, &text);
    let steps = [write("long.md", &text), read("long.md"), read(&text), Step::error(500, &text)];
    let request = bot.turn_with(group, &text, steps).await.pop().unwrap();
    assert!(request.contains(&text) && request.tool_results()[1].len() <= 1001);
    assert_lacks(&bot.log(), &["panicked"]);
}
