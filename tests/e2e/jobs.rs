//! Reminders and jobs. Most are run out of turn, so that no test waits for a clock; the scheduler's own tests simulate one.

mod guests;
mod prompts;
mod reminders;

use chrono::{TimeDelta, Utc};
use pinchbot_fakes::{
    model::{Hold, Step},
    telegram::Bar,
};
use serde_json::{Value, json};

use crate::{
    harness::{
        Bot, OWNER,
        Platform::{self, Discord, Telegram},
        Seat, cue, eventually, fresh_group, fresh_person,
        workspace::MEMORY_CANARY,
    },
    support::*,
};

pub fn add(mut job: Value) -> Step {
    job["action"] = "add".into();
    Step::call("cron", job)
}

pub fn act(action: &str, id: i64) -> Step {
    Step::call("cron", json!({"action": action, "id": id}))
}

fn list() -> Step {
    Step::call("cron", json!({"action": "list"}))
}

pub fn update(id: i64, field: &str, value: impl Into<Value>) -> Step {
    Step::call("cron", json!({"action": "update", "id": id, field: value.into()}))
}

pub async fn cron(bot: &Bot, arguments: &str) -> String {
    bot.cli(&["cron"].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>()).await.success()
}

#[tokio::test]
async fn a_reminder_arrives_once_with_no_model_call_and_can_be_asked_about() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for seat in [bot.owner(Telegram), bot.guest(Telegram), bot.owner(Discord), bot.group(Discord)] {
        let text = format!("Stretch, {}.", cue());
        let earlier = bot.model.requests().len();
        bot.turn_with(seat, "remind me", [add(json!({"at": "1s", "text": text}))]).await;
        let mention = if seat.is_group { format!("<@{}> ", seat.sender) } else { String::new() };
        assert_eq!(bot.wait_for_text(seat, &text).await, format!("{mention}{text}"));
        assert_has(bot.turn(seat, "why?").await.newest_user_text(), &["you sent this here", &text]);
        assert_eq!((bot.count(seat, &text), bot.model.requests().len() - earlier), (1, 3));
    }
    assert_eq!(cron(&bot, "list").await, "There are no jobs.\n");
}

#[tokio::test]
async fn a_job_that_came_due_while_the_bot_was_down_runs_once() {
    let mut bot = Bot::builder().build().await;
    cron(&bot, "add --every 1d --at 1s --text Stretch").await;
    for _ in 0..2 {
        bot.restart().await;
        bot.wait_for_text(bot.owner(Telegram), "Stretch").await;
        bot.turn(bot.owner(Telegram), "hello").await;
    }
    assert_eq!(bot.count(bot.owner(Telegram), "Stretch"), 1);
}

#[tokio::test]
async fn a_job_goes_back_to_its_topic() {
    let bot = Bot::builder().start().await;
    let forum = bot.group(Telegram);
    owner_says(&bot, forum, "/allow", "Everyone here").await;
    bot.model.script("about bees", [add(json!({"at": "1s", "text": "Feed the bees."}))]);
    bot.telegram.message(forum.chat, forum.sender, "Wren, about bees").topic(12).send();
    assert_eq!(bot.telegram.wait_for_text(forum.chat, "Feed the bees.").await.topic, Some(12));
}

#[tokio::test]
async fn a_members_job_follows_its_group_to_a_new_id() {
    let bot = Bot::builder().start().await;
    let old = bot.group(Telegram);
    let new = fresh_group();
    owner_says(&bot, old, "/allow", "Everyone here").await;
    bot.turn_with(old, "remind us", [add(json!({"every": "1d", "text": "Lock up."}))]).await;
    bot.telegram.migrate(old.chat, new, OWNER);
    let new = Seat { chat: new, ..old };
    let [listed, _] = bot.results_of(new.by(OWNER), [list(), act("run", 1)]).await;
    assert_has(&listed, &["Lock up."]);
    bot.wait_for_text(new, "Lock up.").await;
}

#[tokio::test]
async fn a_job_whose_room_was_denied_says_nothing_there() {
    let bot = Bot::builder().open().start().await;
    let group = bot.group(Telegram);
    bot.turn_with(group, "remind us", [add(json!({"every": "1d", "text": "Tea."}))]).await;
    bot.answer_to(group.by(OWNER), "/deny").await;
    cron(&bot, "run 1").await;
    assert_has(&cron(&bot, "list 1").await, &["failed: its chat or its maker is no longer let in"]);
}

#[tokio::test]
async fn a_job_that_keeps_failing_is_paused_and_the_owner_told() {
    let bot = Bot::builder().open().start().await;
    let owner = bot.owner(Telegram);
    let group = bot.group(Telegram).by(OWNER);
    bot.turn_with(group, "remind us", [add(json!({"every": "1d", "text": "Tea."}))]).await;
    bot.telegram.bar(group.chat, Bar::Kicked);
    bot.model.script("Forecast", [refused(), refused(), refused()]);
    cron(&bot, "update 1 --every 1s").await;
    cron(&bot, "add --every 1s --prompt Forecast").await;
    for id in [1, 2] {
        let notice = format!("paused job {id}, which failed 3 times");
        bot.wait_for_text(owner, &notice).await;
        assert_has(&cron(&bot, &format!("list {id}")).await, &["paused", "failed: "]);
        assert_eq!(bot.count(owner, &notice), 1);
    }
    bot.telegram.unbar(group.chat);
    cron(&bot, "update 1 --enabled true").await;
    bot.wait_for_text(group, "Tea.").await;
}

/// Sets a reminder for each case, in a bot whose owner is in Tokyo. Each result must hold the words beside its case.
async fn add_in_tokyo<const N: usize>(cases: [(Value, String); N]) -> Bot {
    let bot = Bot::builder().defaults(json!({"userTimezone": "Asia/Tokyo"})).start().await;
    let calls = cases.clone().map(|(mut job, _)| {
        job["text"] = "Tea.".into();
        add(job)
    });
    let results = bot.results_of(bot.owner(Telegram), calls).await;
    results.iter().zip(cases).for_each(|(result, (_, expected))| assert_has(result, &[&expected]));
    bot
}

#[tokio::test]
async fn a_time_is_in_the_owners_zone_unless_it_names_another() {
    let day = (Utc::now() + TimeDelta::days(3)).date_naive();
    let cases = [
        (json!({"at": format!("{day}T09:00")}), format!("{day} 09:00 Asia/Tokyo")),
        (json!({"at": format!("{day}T09:00:00Z")}), format!("{day} 18:00 Asia/Tokyo")),
        (json!({"cron": "0 8 * * 1-5", "tz": "europe/berlin"}), "08:00 Europe/Berlin".into()),
    ];
    let bot = add_in_tokyo(cases).await;
    assert_eq!(cron(&bot, "list").await.lines().count(), 3);
}

#[tokio::test]
async fn a_wrong_job_is_refused_with_the_reason() {
    let cases = [
        (json!({"cron": "0 0 30 2 *"}), "never comes; for example `0 8 * * 1-5`".into()),
        (json!({"at": "09:00", "tz": "Mars/Base"}), "for example `Europe/Berlin`".into()),
        (json!({"at": "2020-01-01T09:00"}), "in the past".into()),
        (json!({"at": "1h", "prompt": "Both."}), "either text".into()),
    ];
    let bot = add_in_tokyo(cases).await;
    assert_eq!(cron(&bot, "list").await, "There are no jobs.\n");
}

#[tokio::test]
async fn the_command_line_changes_a_job() {
    let bot = Bot::builder().start().await;
    assert_has(&cron(&bot, "add --every 2h --text Tea --enabled false").await, &["Job 1, every 2h, paused"]);
    assert_has(&cron(&bot, "update 1 --enabled true --text Coffee").await, &["next ", "Coffee"]);
}

#[tokio::test]
async fn the_command_line_removes_a_job() {
    let bot = Bot::builder().start().await;
    cron(&bot, "add --every 2h --text Tea").await;
    assert_eq!(cron(&bot, "remove 1").await, "Removed job 1.\n");
    assert_has(&bot.cli(&["cron", "run", "1"]).await.failure(), &["there is no job 1"]);
}

#[tokio::test]
async fn a_job_from_the_command_line_reaches_the_owner_where_the_bot_runs() {
    let bot = Bot::builder().on([Discord]).start().await;
    cron(&bot, "add --every 2h --text Coffee").await;
    cron(&bot, "run 1").await;
    bot.wait_for_text(bot.owner(Discord), "Coffee").await;
    assert_has(&cron(&bot, "list 1").await, &["UTC: sent"]);
}

#[tokio::test]
async fn with_cron_switched_off_no_job_can_be_set() {
    let bot = Bot::builder().config(json!({"cron": {"enabled": false}})).build().await;
    assert_has(&bot.cli(&["cron", "add", "--at", "1h", "--text", "Tea"]).await.failure(), &["cron.enabled"]);
    assert!(!bot.chat_turn("hello").await.tool_names().contains(&"cron"));
}
