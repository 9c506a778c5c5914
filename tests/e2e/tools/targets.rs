//! Jobs that the owner sets for another chat.

use super::*;
use crate::{
    harness::Platform::{self, Discord},
    jobs::{add, cron, update},
    reading::overhear,
};

const QUESTION: &str = "Set this job in";

async fn with_a_group() -> (Bot, Seat) {
    let bot = Bot::builder().open().start().await;
    let group = bot.group(Telegram);
    overhear(&bot, group, "hello").await;
    (bot, group)
}

fn id_of(seat: Seat) -> String {
    format!("{:?}:{}", seat.platform, seat.chat).to_lowercase()
}

#[tokio::test]
async fn a_reminder_goes_to_the_named_chat_after_one_yes() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    let owner = bot.owner(Telegram);
    for (number, seat) in (1..).zip([bot.group(Telegram), bot.group(Discord), bot.guest(Telegram)]) {
        overhear(&bot, seat, "hello").await;
        let text = format!("Bins {}", cue());
        let job = add(json!({"every": "1d", "text": text, "target": id_of(seat)}));
        let asked = Asked::about(&bot, owner, job, &text).await;
        assert_has(&asked.question, &[QUESTION, &seat.chat.to_string()]);
        asked.answer(&bot, "yes").await;
        cron(&bot, &format!("run {number}")).await;
        assert_eq!(bot.wait_for_text(seat, &text).await, text);
        assert_eq!(bot.count_rows("SELECT count(*) FROM approvals").await, number);
    }
}

#[tokio::test]
async fn the_question_shows_the_jobs_time_and_a_later_yes_keeps_it() {
    let (bot, group) = with_a_group().await;
    let job = add(json!({"at": "20m", "text": "Bins", "target": id_of(group)}));
    let asked = Asked::about(&bot, bot.owner(Telegram), job, QUESTION).await;
    let latest = (chrono::Utc::now() + chrono::TimeDelta::minutes(20)).timestamp_millis();
    let added = asked.answer(&bot, "yes").await;
    assert_has(&asked.question, &[added.split(", ").find(|part| part.starts_with("next ")).unwrap()]);
    assert!(bot.count_rows("SELECT next_at FROM jobs").await <= latest);
}

#[tokio::test]
async fn a_prompt_for_a_room_runs_with_nothing_private() {
    let (bot, group) = with_a_group().await;
    bot.model.script("Sum up.", [read("MEMORY.md"), search("gate code"), "All quiet.".into()]);
    let job = add(json!({"every": "1d", "prompt": "Sum up.", "target": "Group"}));
    Asked::about(&bot, bot.owner(Telegram), job, QUESTION).await.answer(&bot, "yes").await;
    cron(&bot, "run 1").await;
    bot.wait_for_text(group, "All quiet.").await;
    assert_nothing_private(&bot.model.requests_for("Sum up.").pop().unwrap());
}

#[tokio::test]
async fn a_no_sets_no_job_anywhere() {
    let (bot, group) = with_a_group().await;
    let job = add(json!({"at": "1h", "text": "Bins", "target": id_of(group)}));
    Asked::about(&bot, bot.owner(Telegram), job, QUESTION).await.answer(&bot, "deny").await;
    assert_eq!(bot.count_rows("SELECT count(*) FROM jobs").await, 0);
}

#[tokio::test]
async fn a_target_that_cannot_be_used_is_refused_and_the_job_is_not_set_here() {
    let (bot, group) = with_a_group().await;
    let job = |target: &str| add(json!({"at": "1h", "text": "Bins", "target": target}));
    let [unknown, unheard] = bot.results_of(bot.owner(Telegram), [job("the choir"), job("telegram:-100")]).await;
    assert_has(&unknown, &["no such chat"]);
    assert_has(&unheard, &["no one has written there"]);
    let [from_a_room] = bot.results_of(group.by(OWNER), [job("main")]).await;
    assert_has(&from_a_room, &["only in this chat"]);
    assert_eq!(bot.count_rows("SELECT count(*) FROM jobs").await, 0);
}

#[tokio::test]
async fn the_owners_own_chat_needs_no_yes_and_a_job_does_not_move() {
    let (bot, group) = with_a_group().await;
    let owner = bot.owner(Telegram);
    let job = add(json!({"at": "1h", "text": "Bins", "target": id_of(owner)}));
    let [added, moved] = bot.results_of(owner, [job, update(1, "target", id_of(group))]).await;
    assert_has(&added, &["Job 1"]);
    assert_has(&moved, &["cannot move"]);
}

#[tokio::test]
async fn the_command_line_names_a_chat_by_its_id() {
    let (bot, group) = with_a_group().await;
    cron(&bot, &format!("add --at 1s --text Bins --target {}", id_of(group))).await;
    bot.wait_for_text(group, "Bins").await;
}
