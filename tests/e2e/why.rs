//! `pinchbot why` and `/why`.

mod past_turns;

use std::sync::Arc;

use pinchbot_fakes::{
    model::{DOWN_MODEL, Hold, KEY, NO_TOOLS_MODEL, Protocol, Seen, Step},
    telegram::{Fault, HANDLE},
};
use serde_json::{Value, json};

use crate::{
    harness::{
        Bot, OWNER,
        Platform::{self, Telegram},
        Seat, cue, fresh_person,
        media::{Sort, picture},
    },
    support::*,
};

/// Waits until the chat's latest message has this outcome, for this reason.
async fn comes_to(bot: &Bot, seat: Seat, outcome: &str, reason: &str) -> Value {
    let fits = |all: &Value| all[0]["outcome"] == outcome && all[0]["reason"].as_str().unwrap().contains(reason);
    until(bot, &format!("why --chat {}", seat.chat), fits).await[0].take()
}

async fn assert_sent(bot: &Bot, entry: &Value, request: &Seen) {
    let output = bot.cli(&["prompt", "--turn", &entry["id"].to_string(), "--json"]).await;
    assert_eq!(output.stderr, "");
    assert_eq!(output.success(), format!("{}\n", request.raw));
}

async fn delivered(bot: &Bot, seat: Seat, requests: Vec<Arc<Seen>>) -> (Value, Arc<Seen>) {
    (comes_to(bot, seat, "delivered", "").await, requests.last().unwrap().clone())
}

#[tokio::test]
async fn why_says_when_no_message_has_arrived() {
    let bot = Bot::builder().on(Platform::ALL).start().await;
    assert_has(&bot.cli(&["why"]).await.success(), &["No message has arrived"]);
}

#[tokio::test]
async fn a_strangers_message_is_explained_without_its_text() {
    let bot = Bot::builder().on(Platform::ALL).start().await;
    for platform in Platform::ALL {
        let stranger = bot.guest(platform);
        let secret = cue();
        bot.say(stranger, &secret);
        let entry = comes_to(&bot, stranger, "not allowed", "dmPolicy").await;
        assert_eq!((&entry["sender"], &entry["text"]), (&json!(stranger.sender.to_string()), &Value::Null));
        assert_has(&bot.cli(&["prompt", "--turn", &entry["id"].to_string()]).await.failure(), &["no turn"]);
        assert_lacks(&bot.cli(&["why"]).await.success(), &[&secret]);
    }
}

#[tokio::test]
async fn what_the_gate_keeps_from_the_model_in_a_group_is_explained_by_its_rule() {
    let bot = Bot::builder().on(Platform::ALL).start().await;
    for platform in Platform::ALL {
        let group = bot.group(platform);
        let secret = cue();
        bot.say(group, &group.addressed(&secret));
        comes_to(&bot, group, "not allowed", "room").await;
        bot.say(group.by(OWNER), "/allow");
        comes_to(&bot, group, "command", "/allow").await;
        bot.say(group, &format!("lovely \u{1b}[2Jweather {KEY}"));
        comes_to(&bot, group, "not addressed", "requireMention").await;
        let shown = bot.cli(&["why"]).await.success();
        assert_in_order(&shown, &["not allowed", "command", "weather", "not addressed"]);
        assert_lacks(&shown, &[&secret, "\u{1b}", KEY]);
    }
    assert_eq!(report(&bot, "why -n 3").await.as_array().unwrap().len(), 3);
}

#[tokio::test]
async fn each_end_of_a_turn_is_explained() {
    let bot = Bot::builder().open().start().await;
    let failure = || Step::error(402, json!({"error": {"message": "Insufficient Balance"}}));
    let cases = [
        (Step::text("Here."), "delivered", "has the answer"),
        (Step::text("NO_REPLY"), "held back", "NO_REPLY"),
        (rate_limited(), "waiting", "parkedMinutes"),
        (failure(), "failed", "Sorry"),
    ];
    for (step, outcome, reason) in cases {
        let group = bot.group(Telegram);
        bot.ask(group, [step]);
        comes_to(&bot, group, outcome, reason).await;
    }
    assert_has(&bot.cli(&["why"]).await.success(), &["Insufficient Balance"]);
}

#[tokio::test]
async fn a_running_turn_is_explained_until_it_is_stopped() {
    let bot = Bot::builder().open().start().await;
    let group = bot.group(Telegram);
    let hold = Hold::new();
    bot.model.wait_for(&bot.ask(group, [Step::text("Late.").held(&hold)])).await;
    comes_to(&bot, group, "waiting", "running").await;
    owner_says(&bot, group, "/stop", "Stopped").await;
    assert_eq!(report(&bot, "why").await[1]["outcome"], "stopped");
}

#[tokio::test]
async fn a_turn_that_waits_for_an_approval_is_explained() {
    let bot = Bot::builder().open().start().await;
    let owner = bot.owner(Telegram);
    bot.ask(owner, [write("SOUL.md", "Be grand.")]);
    comes_to(&bot, owner, "waiting", "approval").await;
}

#[tokio::test]
async fn an_answer_that_the_platform_refuses_is_called_failed() {
    let bot = Bot::builder().open().start().await;
    let closed = bot.group(Telegram);
    bot.telegram.fail_always("sendMessage", Some(closed.chat), Fault::Refuse(400, "Bad Request: chat not found"));
    bot.ask(closed, ["Here."]);
    comes_to(&bot, closed, "failed", "not delivered").await;
}

#[tokio::test]
async fn an_answer_that_the_platform_delays_is_called_sending_until_it_is_stopped() {
    let bot = Bot::builder().open().start().await;
    let slow = bot.group(Telegram);
    bot.telegram.fail_always("sendMessage", Some(slow.chat), Fault::RateLimit(300));
    bot.ask(slow, ["Here."]);
    comes_to(&bot, slow, "sending", "waiting for the platform").await;
    bot.say(slow.by(OWNER), "/stop");
    comes_to(&bot, slow, "command", "/stop").await;
    assert_eq!(report(&bot, "why").await[1]["outcome"], "stopped");
}

#[tokio::test]
async fn a_guests_pace_or_budget_is_named() {
    let cases = [
        (json!({"guestTurnsPerMinute": 1}), "over limit", "guestTurnsPerMinute"),
        (json!({"dailyTokens": {"guest": 1}}), "over budget", "dailyTokens"),
    ];
    for (limits, outcome, setting) in cases {
        let bot = Bot::builder().open().config(json!({"limits": limits})).start().await;
        let guest = bot.guest(Telegram);
        bot.turn(guest, "hello").await;
        bot.say(guest, "again");
        assert_eq!(comes_to(&bot, guest, outcome, setting).await["turn"], Value::Null);
    }
}

#[tokio::test]
async fn a_full_queue_is_named() {
    let bot = Bot::builder().config(json!({"limits": {"waitingMessages": 1}})).start().await;
    let owner = bot.owner(Telegram);
    let hold = Hold::new();
    bot.model.wait_for(&bot.ask(owner, [Step::text("Late.").held(&hold)])).await;
    bot.say(owner, "again");
    comes_to(&bot, owner, "over limit", "waitingMessages").await;
}

/// Kills the bot while it answers in this chat.
async fn kill_during_a_turn(bot: &mut Bot, seat: Seat) {
    bot.model.wait_for(&bot.ask(seat, [Step::stall()])).await;
    bot.kill();
}

#[tokio::test]
async fn access_that_was_withdrawn_while_the_bot_was_down_is_explained() {
    let mut bot = Bot::builder().open().start().await;
    let guest = bot.guest(Telegram);
    kill_during_a_turn(&mut bot, guest).await;
    bot.configure(json!({"channels": {"telegram": {"dmPolicy": "disabled"}}}));
    bot.start().await;
    comes_to(&bot, guest, "not allowed", "withdrawn").await;
}

#[tokio::test]
async fn a_message_that_kept_crashing_the_bot_is_explained() {
    let mut bot = Bot::builder().open().start().await;
    let owner = bot.owner(Telegram);
    kill_during_a_turn(&mut bot, owner).await;
    let sql = "UPDATE inbox SET strikes = 3 WHERE session = 'main:main'";
    sqlx::query(sql).execute(&mut bot.database().await).await.unwrap();
    bot.start().await;
    comes_to(&bot, owner, "set aside", "crashed").await;
}

#[tokio::test]
async fn a_guest_or_a_room_is_shown_nothing_from_elsewhere() {
    for platform in Platform::ALL {
        let bot = Bot::builder().on([platform]).open().start().await;
        let owner = bot.owner(platform);
        let club = bot.group(platform);
        let other = bot.group(platform);
        let direct = bot.direct(platform, club.sender);
        let neighbour = club.by(fresh_person());
        bot.turn(owner, "private-words").await;
        bot.turn(other.by(club.sender), "other-room").await;
        bot.turn(direct, "direct-words").await;
        bot.say(neighbour, "neighbour-words");
        bot.ask(club, [Step::error(402, json!({"error": {"message": "Insufficient Balance"}}))]);
        comes_to(&bot, club, "failed", "").await;
        bot.wait_for_text(owner, "out of credit").await;
        bot.wait_for_text(club, "Sorry").await;

        let elsewhere = ["private-words", "other-room", "Balance"];
        let ids = [other.chat, owner.chat].map(|it| it.to_string());
        let cases: [(Seat, &str, &[&str]); 3] = [
            (club.by(OWNER), "neighbour-words", &["direct-words"]),
            (direct, "direct-words", &["neighbour-words", "failed"]),
            (club, "failed", &["direct-words", "neighbour-words"]),
        ];
        for (seat, shown, hidden) in cases {
            let command = if platform == Telegram { format!("/why@{HANDLE}") } else { seat.addressed("/why") };
            let answer = bot.answer_to(seat, &command).await;
            assert_has(&answer, &[shown]);
            assert_lacks(&answer, &[&elsewhere[..], hidden, &[&ids[0], &ids[1]]].concat());
        }
        assert_has(
            &bot.answer_to(owner, "/why").await,
            &[&elsewhere[..], &["direct-words", "neighbour-words"]].concat(),
        );
    }
}

#[tokio::test]
async fn as_a_reply_it_explains_that_message_alone() {
    let bot = Bot::builder().open().start().await;
    let club = bot.group(Telegram);
    let asked_about = bot.telegram.say(club.chat, club.sender, "first remark");
    bot.say(club, "second remark");
    bot.telegram.message(club.chat, OWNER, "/why").reply_to(&asked_about).send();
    assert_lacks(&bot.wait_for_text(club, "first remark").await, &["second"]);
}

#[tokio::test]
async fn forgetting_a_room_erases_its_records_and_no_others() {
    let mut bot = Bot::builder().open().start().await;
    let club = bot.group(Telegram);
    let other = bot.group(Telegram);
    let (kept, request) = delivered(&bot, other, bot.turn_with(other, "hello", []).await).await;
    let secret = bot.ask(club, [refused()]);
    let erased = comes_to(&bot, club, "failed", "").await;
    owner_says(&bot, club, "/forget", "/forget yes").await;
    owner_says(&bot, club, "/forget yes", "Forgotten").await;

    assert_eq!(report(&bot, &format!("why --chat {}", club.chat)).await, json!([]));
    assert_has(&bot.answer_to(club.by(OWNER), "/why").await, &["no record"]);
    assert_has(&bot.cli(&["prompt", "--turn", &erased["id"].to_string()]).await.failure(), &["no turn"]);
    assert_sent(&bot, &kept, &request).await;
    for table in ["turns", "prompts"] {
        assert_eq!(bot.count_rows(&format!("SELECT count(*) FROM {table}")).await, 1, "{table}");
    }
    bot.kill();
    assert!(bot.files_holding(&secret).is_empty());
}
