//! Reminders and jobs. Most are run out of turn, so that no test waits for a clock; the scheduler's own tests simulate one.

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
        Seat, cue, fresh_group, fresh_person,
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

fn update(id: i64, field: &str, value: impl Into<Value>) -> Step {
    Step::call("cron", json!({"action": "update", "id": id, field: value.into()}))
}

async fn cron(bot: &Bot, arguments: &str) -> String {
    bot.cli(&["cron"].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>()).await.success()
}

#[tokio::test]
async fn a_reminder_arrives_once_with_no_model_call_and_can_be_asked_about() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for seat in [bot.owner(Telegram), bot.guest(Telegram), bot.owner(Discord), bot.group(Discord)] {
        let text = format!("Stretch, {}.", cue());
        let earlier = bot.model.requests().len();
        bot.turn_with(seat, "remind me", [add(json!({"at": "1s", "text": text}))]).await;
        assert_eq!(bot.wait_for_text(seat, &text).await, text);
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
async fn a_prompt_that_a_crash_cut_short_is_answered_once() {
    let mut bot = Bot::builder().start().await;
    bot.model.script("Forecast", [Step::text("Never.").held(&Hold::new()), "Rain.".into()]);
    cron(&bot, "add --at 1s --prompt Forecast").await;
    bot.model.wait_for("Forecast").await;
    assert_has(&bot.cli(&["cron", "run", "1"]).await.failure(), &["last run has not ended"]);
    bot.kill();
    bot.start().await;
    bot.wait_for_text(bot.owner(Telegram), "Rain.").await;
    assert_has(&cron(&bot, "list 1").await, &["done", "skipped", "answered"]);
    assert_eq!(bot.model.requests().len(), 2);
}

#[tokio::test]
async fn a_job_goes_back_to_its_topic_and_follows_its_group_to_a_new_id() {
    let bot = Bot::builder().start().await;
    let forum = bot.group(Telegram);
    let old = bot.group(Telegram);
    let new = fresh_group();
    owner_says(&bot, forum, "/allow", "Everyone here").await;
    bot.model.script("about bees", [add(json!({"at": "1s", "text": "Feed the bees."}))]);
    bot.telegram.message(forum.chat, forum.sender, "Wren, about bees").topic(12).send();
    assert_eq!(bot.telegram.wait_for_text(forum.chat, "Feed the bees.").await.topic, Some(12));

    owner_says(&bot, old, "/allow", "Everyone here").await;
    bot.turn_with(old, "remind us", [add(json!({"every": "1d", "text": "Lock up."}))]).await;
    bot.telegram.migrate(old.chat, new, OWNER);
    let new = Seat { chat: new, ..old };
    let [listed, _] = bot.results_of(new.by(OWNER), [list(), act("run", 2)]).await;
    assert_has(&listed, &["Lock up."]);
    bot.wait_for_text(new, "Lock up.").await;
}

#[tokio::test]
async fn a_prompt_runs_apart_with_its_own_model_and_cannot_add_jobs() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let prompt = "remind me in a minute to drink";
    let steps =
        [add(json!({"at": "1m", "text": "Drink."})), update(1, "every", "1s"), act("run", 1), "Drink now.".into()];
    bot.model.script(prompt, steps);
    let job = json!({"every": "1d", "prompt": prompt, "model": "fake/large", "thinking": "high"});
    bot.turn_with(owner, "my bicycle is green", [add(job), act("run", 1)]).await;
    bot.wait_for_text(owner, "Drink now.").await;

    let last = bot.model.requests_for(prompt).pop().unwrap();
    assert_eq!((last.model(), &last.body["reasoning_effort"]), ("large", &json!("high")));
    assert_eq!(last.tool_results().iter().filter(|result| result.contains("a job cannot add")).count(), 3);
    assert!(
        last.contains(MEMORY_CANARY) && !last.contains("bicycle") && !last.tool_names().contains(&"sessions_spawn")
    );
    assert_eq!(cron(&bot, "list").await.lines().count(), 1);

    cron(&bot, "run 1").await;
    assert_eq!(bot.model.wait_for_count(prompt, 5).await[4].user_texts().len(), 1);
}

#[tokio::test]
async fn a_rooms_job_keeps_the_rooms_scope_whoever_runs_it() {
    let bot = Bot::builder().open().start().await;
    let group = bot.group(Telegram).by(OWNER);
    bot.model.script("Report.", [read("MEMORY.md"), search("gate code"), "Nothing to tell.".into()]);
    bot.turn_with(group, "every day", [add(json!({"every": "1d", "prompt": "Report."}))]).await;
    let [listed] = bot.results_of(bot.owner(Telegram), [list()]).await;
    let calls =
        [update(1, "text", MEMORY_CANARY), update(1, "name", MEMORY_CANARY), update(1, "every", "2d"), act("run", 1)];
    let [reworded, renamed, moved, _] = bot.results_of(bot.owner(Telegram), calls).await;
    assert_has(&listed, &[&format!("in telegram-{}", group.chat)]);
    [reworded, renamed].iter().for_each(|result| assert_has(result, &["only in the chat that it goes to"]));
    assert_has(&moved, &["every 2d"]);
    bot.wait_for_text(group, "Nothing to tell.").await;
    assert_nothing_private(&bot.model.requests_for("Report.")[2]);
}

#[tokio::test]
async fn a_guest_sets_only_text_within_the_limits_and_touches_only_their_own() {
    let bot = Bot::builder().open().config(json!({"limits": {"jobsInRoom": 2}})).start().await;
    let guest = bot.group(Telegram);
    let hourly = || add(json!({"every": "1h", "text": "Tea."}));
    cron(&bot, "add --every 1d --text Pills").await;
    let cases = [
        (add(json!({"at": "1h", "prompt": "Spend."})), "only the owner can set a prompt"),
        (add(json!({"every": "1m", "text": "Tea."})), "at most every 5 minutes"),
        (add(json!({"cron": "0,1 8 * * *", "text": "Tea."})), "at most every 5 minutes"),
        (hourly(), "Job 2"),
        (update(2, "prompt", "Spend."), "only the owner can set a prompt"),
        (update(2, "every", "1s"), "at most every 5 minutes"),
        (act("run", 2), "only the owner can run"),
        (update(2, "enabled", false), "paused"),
        (hourly(), "Job 3"),
        (hourly(), "has its 2 jobs"),
        (act("list", 1), "there is no job 1"),
        (act("remove", 1), "there is no job 1"),
        (list(), "Job 3"),
    ];
    let results = bot.results_of(guest, cases.clone().map(|(call, _)| call)).await;
    results.iter().zip(cases).for_each(|(result, (_, expected))| assert_has(result, &[expected]));
    assert_lacks(&results.concat(), &["Pills"]);

    let [by_another] = bot.results_of(guest.by(fresh_person()), [act("remove", 2)]).await;
    assert_has(&by_another, &["only the owner, or whoever set it"]);
    assert_eq!(bot.results_of(Seat { chat: fresh_group(), ..guest }, [list()]).await, ["There are no jobs."]);
    assert_eq!(bot.results_of(guest, [act("remove", 2)]).await, ["Removed."]);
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

#[tokio::test]
async fn a_time_is_the_owners_and_a_wrong_one_is_refused_with_an_example() {
    let bot = Bot::builder().defaults(json!({"userTimezone": "Asia/Tokyo"})).start().await;
    let day = (Utc::now() + TimeDelta::days(3)).date_naive();
    let cases = [
        (json!({"at": format!("{day}T09:00")}), format!("{day} 09:00 Asia/Tokyo")),
        (json!({"at": format!("{day}T09:00:00Z")}), format!("{day} 18:00 Asia/Tokyo")),
        (json!({"cron": "0 8 * * 1-5", "tz": "europe/berlin"}), "08:00 Europe/Berlin".into()),
        (json!({"cron": "0 0 30 2 *"}), "never comes; for example `0 8 * * 1-5`".into()),
        (json!({"at": "09:00", "tz": "Mars/Base"}), "for example `Europe/Berlin`".into()),
        (json!({"at": "2020-01-01T09:00"}), "in the past".into()),
        (json!({"at": "1h", "prompt": "Both."}), "either text".into()),
    ];
    let calls = cases.clone().map(|(mut job, _)| {
        job["text"] = "Tea.".into();
        add(job)
    });
    let results = bot.results_of(bot.owner(Telegram), calls).await;
    results.iter().zip(cases).for_each(|(result, (_, expected))| assert_has(result, &[&expected]));
    assert_eq!(cron(&bot, "list").await.lines().count(), 3);
}

#[tokio::test]
async fn the_command_line_manages_jobs_and_reaches_the_owner_where_the_bot_runs() {
    let mut bot = Bot::builder().on([Discord]).start().await;
    assert_has(&cron(&bot, "add --every 2h --text Tea --enabled false").await, &["Job 1, every 2h, paused"]);
    assert_has(&cron(&bot, "update 1 --enabled true --text Coffee").await, &["next ", "Coffee"]);
    cron(&bot, "run 1").await;
    bot.wait_for_text(bot.owner(Discord), "Coffee").await;
    assert_has(&cron(&bot, "list 1").await, &["UTC: sent"]);
    assert_eq!(cron(&bot, "remove 1").await, "Removed job 1.\n");
    assert_has(&bot.cli(&["cron", "run", "1"]).await.failure(), &["there is no job 1"]);

    bot.configure(json!({"cron": {"enabled": false}}));
    assert_has(&bot.cli(&["cron", "add", "--at", "1h", "--text", "Tea"]).await.failure(), &["cron.enabled"]);
    assert!(!bot.chat_turn("hello").await.tool_names().contains(&"cron"));
}
