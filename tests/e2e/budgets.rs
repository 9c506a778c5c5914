//! Daily budgets. A budget of one token is used up by the first call.

mod raising;
mod usage;

use std::sync::Arc;

use pinchbot_fakes::model::{Seen, Step};
use serde_json::{Value, json};

use crate::{
    harness::{
        Bot, Builder, MODEL, OWNER,
        Platform::{Discord, Telegram},
        Seat, cue, fresh_person,
    },
    heartbeats::{BEAT, beating},
    jobs::{act, add},
    subagents::{REPORT, spawn},
    support::*,
};

const GUEST_REFUSED: &str = "You have used today's budget";
const CHAT_REFUSED: &str = "Today's budget for this chat is used up";
const OWNER_REFUSED: &str = "Your daily budget is used up";

/// Also picks a time zone whose day does not end during the test, since budgets start again then.
fn with_limits(builder: Builder, limits: Value) -> Builder {
    builder.open().defaults(json!({"userTimezone": far_zone().0})).config(json!({"limits": limits}))
}

fn capped(budget: &str) -> Builder {
    with_limits(Bot::builder(), json!({"dailyTokens": {budget: 1}}))
}

/// Each token of output costs a dollar. The fake reports ten for each call.
fn priced() -> Value {
    json!({"models": {"providers": {"fake": {"models": [{"id": MODEL, "cost": {"input": 0, "output": 1e6}}]}}}})
}

async fn is_refused(bot: &Bot, seat: Seat, notice: &str) {
    let cue = bot.ask(seat, ["Paid for."]);
    bot.wait_for_text(seat, notice).await;
    assert!(bot.model.requests_for(&cue).is_empty());
}

async fn usage(bot: &Bot) -> Value {
    serde_json::from_str(&bot.cli(&["usage", "--json"]).await.success()).unwrap()
}

#[tokio::test]
async fn a_guests_budget_follows_them_to_every_chat_even_after_a_restart() {
    let mut bot = capped("guest").start().await;
    let group = bot.group(Telegram);
    bot.turn(group, "hello").await;
    bot.restart().await;
    is_refused(&bot, bot.direct(Telegram, group.sender), GUEST_REFUSED).await;
    is_refused(&bot, group, GUEST_REFUSED).await;
    assert_eq!(bot.texts(bot.owner(Telegram)), [""; 0]);
}

#[tokio::test]
async fn a_guest_who_is_over_budget_is_told_once_and_holds_up_no_one_else() {
    let bot = capped("guest").start().await;
    let group = bot.group(Telegram);
    bot.turn(group, "hello").await;
    is_refused(&bot, group, GUEST_REFUSED).await;
    let again = bot.ask(group, ["Paid for."]);
    for sender in [fresh_person(), OWNER, OWNER] {
        bot.turn(group.by(sender), "hello").await;
    }
    assert_eq!((bot.count(group, GUEST_REFUSED), bot.model.requests_for(&again).len()), (1, 0));
    assert_eq!(bot.texts(bot.owner(Telegram)), [""; 0]);
}

#[tokio::test]
async fn the_channels_of_a_server_share_one_budget() {
    let bot = capped("group").on([Discord, Telegram]).start().await;
    bot.turn(bot.group(Discord), "hello").await;
    for _ in 0..2 {
        is_refused(&bot, bot.group(Discord), CHAT_REFUSED).await;
    }
    for seat in [bot.group(Telegram), bot.group(Telegram), bot.guest(Discord), bot.group(Discord).by(OWNER)] {
        bot.turn(seat, "hello").await;
    }
    bot.wait_for_text(bot.owner(Discord), "are being refused").await;
    assert_eq!(bot.count(bot.owner(Discord), "are being refused"), 1);
}

#[tokio::test]
async fn all_rooms_together_share_one_budget() {
    let bot = capped("rooms").start().await;
    bot.turn(bot.guest(Telegram), "hello").await;
    is_refused(&bot, bot.group(Telegram), CHAT_REFUSED).await;
    bot.wait_for_text(bot.owner(Telegram), "are being refused").await;
}

fn with_owners_cap() -> Builder {
    with_limits(Bot::builder(), json!({"dailyDollars": {"owner": 20}}))
}

/// The owner's turn spends the whole cap on setting a prompt job and a reminder, and is stopped before its third call.
async fn after_the_owners_cap_is_reached() -> Bot {
    let bot = with_owners_cap().config(priced()).start().await;
    let owner = bot.owner(Telegram);
    bot.ask(
        owner,
        [add(json!({"every": "1d", "prompt": "Forecast"})), add(json!({"at": "1s", "text": "Tea."})), read("SOUL.md")],
    );
    bot.wait_for_text(owner, OWNER_REFUSED).await;
    bot
}

#[tokio::test]
async fn a_cap_in_dollars_without_a_price_stops_the_start() {
    let bot = with_owners_cap().build().await;
    assert_has(&bot.cli(&["run"]).await.failure(), &["has no price"]);
}

#[tokio::test]
async fn the_owners_cap_stops_turns_but_not_commands_reminders_or_guests() {
    let bot = after_the_owners_cap_is_reached().await;
    let owner = bot.owner(Telegram);
    bot.wait_for_text(owner, "Tea.").await;
    assert_has(&bot.answer_to(owner, "/usage").await, &["$20.0000"]);
    bot.turn(bot.guest(Telegram), "hello").await;
}

#[tokio::test]
async fn the_owners_cap_stops_their_prompt_jobs() {
    let bot = after_the_owners_cap_is_reached().await;
    bot.cli(&["cron", "run", "1"]).await.success();
    while !bot.cli(&["cron", "list", "1"]).await.success().contains("over budget") {
        assert_eq!(bot.model.requests().len(), 2);
    }
    assert_eq!(bot.model.requests().len(), 2);
}

#[tokio::test]
async fn a_subagent_is_charged_to_its_guest_who_is_told_when_that_runs_out() {
    let bot = with_limits(Bot::builder(), json!({"dailyDollars": {"guest": 30}})).config(priced()).start().await;
    let guest = bot.guest(Telegram);
    let task = cue();
    let hold = pinchbot_fakes::model::Hold::new();
    bot.model.script(&task, [read("a.md").held(&hold), read("b.md")]);
    bot.turn_with(guest, "look into it", [spawn(&task)]).await;
    hold.release();
    bot.wait_for_text(guest, GUEST_REFUSED).await;
    assert_eq!(bot.model.requests().len(), 3);
}

#[tokio::test]
async fn a_beat_in_a_guests_chat_is_theirs_to_pay_for_and_does_not_swallow_the_notice() {
    let person = fresh_person();
    let builder = beating(json!({"every": "0m", "target": "telegram", "to": person}));
    let mut bot = with_limits(builder, json!({"dailyDollars": {"guest": 20}})).config(priced()).start().await;
    let guest = bot.direct(Telegram, person);
    bot.turn(guest, "hello").await;
    bot.model.script(BEAT, [add(json!({"at": "2s", "text": "Tea."})), "Paid for.".into()]);
    bot.configure(json!({"agents": {"defaults": {"heartbeat": {"every": "1s"}}}}));
    bot.restart().await;
    bot.wait_for_text(guest, "Tea.").await;
    is_refused(&bot, guest, GUEST_REFUSED).await;
    assert_eq!(usage(&bot).await["cause"]["heartbeat"]["calls"], 1);
}

#[tokio::test]
async fn what_the_owner_sends_to_a_room_is_not_charged_to_its_last_speaker() {
    let bot = capped("guest").start().await;
    let owner = bot.owner(Telegram);
    let group = bot.group(Telegram);
    bot.turn(group, "hello").await;
    bot.model.script("Say that I am late.", ["Sam is late."]);
    let send = json!({"sessionKey": format!("main:telegram-{}", group.chat), "message": "Say that I am late."});
    bot.ask(owner, [Step::call("sessions_send", send)]);
    let code = code_in(&bot.wait_for_text(owner, "Say that I am late.").await, 8);
    bot.say(owner, &format!("/approve {code}"));
    bot.wait_for_text(group, "Sam is late.").await;
}

#[tokio::test]
async fn a_call_that_is_stopped_is_still_paid_for() {
    let bot = capped("guest").start().await;
    let guest = bot.guest(Telegram);
    bot.model.wait_for(&bot.ask(guest, [Step::stall()])).await;
    assert_eq!(bot.answer_to(guest, "/stop").await, "Stopped.");
    is_refused(&bot, guest, GUEST_REFUSED).await;
}

#[tokio::test]
async fn compaction_keeps_to_the_budget() {
    let bot = capped("guest").start().await;
    let guest = bot.guest(Telegram);
    bot.turn(guest, "hello").await;
    assert_has(&bot.answer_to(guest, "/compact").await, &[GUEST_REFUSED]);
    assert_eq!(bot.model.requests().len(), 1);
}

#[tokio::test]
async fn a_cap_in_dollars_needs_a_price_for_every_model_that_a_guest_can_choose() {
    let builder = with_limits(Bot::builder(), json!({"dailyDollars": {"guest": 1}})).config(priced());
    let bot = builder.defaults(json!({"models": {"fake/large": {}}})).build().await;
    assert_has(&bot.cli(&["run"]).await.failure(), &["fake/large has no price"]);
}
