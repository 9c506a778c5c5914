//! A message that keeps crashing the bot is set aside, and no other pays for it. Here the test does the crashing.

use std::time::Duration;

use pinchbot_fakes::model::{Hold, Step};
use rustix::process::Signal;
use serde_json::json;

use crate::{
    harness::{Bot, Platform::Telegram, Seat},
    support::*,
};

const POISON: &str = "hemlock";
const SET_ASIDE: &str = "set it aside";

/// Kills the bot whenever the model is asked about the poison. Returns how often, once the chat is told.
async fn crash_on_poison(bot: &mut Bot, seat: Seat) -> usize {
    let mut crashes = 0;
    loop {
        tokio::select! {
            _ = bot.model.wait_for_count(POISON, crashes + 1) => crashes += 1,
            _ = bot.wait_for_text(seat, SET_ASIDE) => return crashes,
        }
        bot.kill();
        bot.spawn();
    }
}

#[tokio::test]
async fn a_message_is_set_aside_after_three_crashes_on_its_own_and_a_bystander_is_answered() {
    let mut bot = Bot::builder().open().start().await;
    let guest = bot.guest(Telegram);
    let bystander = bot.guest(Telegram);
    bot.model.script(POISON, vec![Step::stall(); 10]);
    bot.say(guest, POISON);
    let cue = bot.ask(bystander, [Step::stall(), Step::stall()]);
    bot.model.otherwise("Unharmed.");
    // These two crashes and the next three count against no message, since neither turn ran alone.
    for _ in 0..2 {
        bot.model.wait_for(&cue).await;
        bot.model.wait_for(POISON).await;
        bot.kill();
        bot.model.take_requests();
        bot.spawn();
    }
    assert_eq!(crash_on_poison(&mut bot, guest).await, 3 + 3);

    bot.wait_for_text(bystander, "Unharmed.").await;
    assert_has(&bot.wait_for_text(bot.owner(Telegram), SET_ASIDE).await, &[&guest.chat.to_string()]);
    assert_lacks(&bot.turn(guest, "something else").await.raw, &[POISON]);
    assert_eq!(bot.count(bystander, SET_ASIDE), 0);
}

#[tokio::test]
async fn after_two_quick_kills_all_turns_still_run_side_by_side() {
    let mut bot = Bot::builder().open().start().await;
    let cues: Vec<_> = (0..20).map(|_| bot.ask(bot.guest(Telegram), vec![Step::stall(); 3])).collect();
    for kills in 0..=2 {
        // No request is ever answered, so all of them are under way at once.
        for cue in &cues {
            bot.model.wait_for_count(cue, kills + 1).await;
        }
        assert_eq!(bot.count_rows("SELECT count(*) FROM inbox WHERE attempt IN (2, 4, 5)").await, 0);
        bot.kill();
        bot.spawn();
    }
}

#[tokio::test]
async fn a_turn_that_has_lived_through_many_kills_is_parked_at_its_first_failure() {
    let mut bot = Bot::builder().open().start().await;
    let guest = bot.guest(Telegram);
    let failure = Step::error(500, "oops");
    let cue = bot.ask(guest, vec![Step::stall(); 3].into_iter().chain([failure, "At last.".into()]));
    for kills in 1..=3 {
        bot.model.wait_for_count(&cue, kills).await;
        bot.kill();
        bot.spawn();
    }
    bot.wait_for_text(guest, "At last.").await;
    assert_eq!(bot.count(guest, PARKED), 1);
}

#[tokio::test]
async fn a_message_is_not_set_aside_for_one_that_joined_its_turn() {
    let mut bot = Bot::builder().open().build().await;
    let guest = bot.guest(Telegram);
    bot.model.answer_with(|seen| if seen.contains(POISON) { Step::stall() } else { "Unharmed.".into() });
    for text in ["harmless", POISON] {
        bot.say(guest, text);
    }
    bot.spawn();
    crash_on_poison(&mut bot, guest).await;
    assert_eq!(bot.texts(guest)[0], "Unharmed.");
}

#[tokio::test]
async fn sigterm_lets_a_turn_end_and_its_answer_go_out() {
    let mut bot = Bot::builder().open().start().await;
    let guest = bot.guest(Telegram);
    let hold = Hold::new();
    bot.model.wait_for(&bot.ask(guest, [Step::text("In time.").held(&hold)])).await;
    bot.signal(Signal::TERM);
    hold.release();
    assert!(bot.wait_for_exit().await.success());
    assert_eq!(bot.texts(guest), ["In time."]);

    bot.start().await;
    bot.wait_until_at_rest().await;
    assert_eq!(bot.texts(guest), ["In time."]);
}

#[tokio::test]
async fn sigterm_leaves_a_turn_that_takes_too_long_for_the_next_start() {
    let mut bot = Bot::builder().open().start().await;
    let guest = bot.guest(Telegram);
    bot.model.wait_for(&bot.ask(guest, [Step::stall(), "Later.".into()])).await;
    bot.signal(Signal::TERM);
    assert!(bot.wait_for_exit().await.success());
    assert!(bot.texts(guest).is_empty());

    bot.start().await;
    bot.wait_for_text(guest, "Later.").await;
}

#[tokio::test]
async fn a_skills_tool_that_a_crash_cuts_short_is_reported_to_the_model() {
    let trusting = json!({"tools": {"exec": {"security": "full", "ask": "off"}}});
    let builder = Bot::builder().config(trusting).defaults(json!({"sandbox": {"mode": "off"}}));
    let mut bot = builder.skill("run", "command-dispatch: tool\ncommand-tool: exec").start().await;
    bot.say(bot.owner(Telegram), "/run touch begun; sleep 60");
    while !bot.path("workspace/begun").exists() {
        assert!(bot.texts(bot.owner(Telegram)).is_empty());
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    bot.kill();
    bot.start().await;
    assert_has(&bot.model.wait_for("may or may not have run").await.raw, &["touch begun"]);
}
