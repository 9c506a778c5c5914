//! The Jobs page.

use super::*;
use crate::{
    harness::{Platform::Telegram, eventually},
    sandbox::has_sandbox,
    support::*,
};

async fn add(bot: &Bot, arguments: &[&str]) {
    bot.cli(&[&["cron", "add"], arguments].concat()).await.success();
}

/// Also returns the job's id, as its form gives it.
async fn with_a_reminder() -> (Bot, Console, String) {
    let (bot, console) = start().await;
    add(&bot, &["--every", "1d", "--text", "Water the plants", "--name", MARKUP]).await;
    let id = attribute(&console.page("jobs").await, "[name=id]", "value");
    (bot, console, id)
}

#[tokio::test]
async fn a_jobs_name_is_shown_as_text() {
    let (_bot, console, _) = with_a_reminder().await;
    assert_markup_is_text(&console.page("jobs").await);
}

#[tokio::test]
async fn a_job_can_be_run_at_once() {
    let (bot, console, id) = with_a_reminder().await;
    assert_has(&console.submit("jobs", &[("id", &id), ("action", "run")]).await, &["Last run"]);
    bot.wait_for_text(bot.owner(Telegram), "Water the plants").await;
}

#[tokio::test]
async fn a_paused_job_can_be_resumed() {
    let (_bot, console, id) = with_a_reminder().await;
    assert_has(&console.submit("jobs", &[("id", &id), ("action", "pause")]).await, &[">paused<"]);
    assert_lacks(&console.submit("jobs", &[("id", &id), ("action", "resume")]).await, &[">paused<"]);
}

#[tokio::test]
async fn a_removed_job_is_gone() {
    let (_bot, console, id) = with_a_reminder().await;
    assert_has(&console.submit("jobs", &[("id", &id), ("action", "remove")]).await, &["There are no jobs"]);
    assert_eq!(console.post("jobs", &[("id", &id), ("action", "run")]).await.status(), 400);
}

#[tokio::test]
async fn a_reminder_that_has_fired_cannot_be_paused() {
    let (bot, console) = start().await;
    add(&bot, &["--at", "1s", "--text", "Take the bread out"]).await;
    bot.wait_for_text(bot.owner(Telegram), "Take the bread out").await;
    let refusal = console.post("jobs", &[("id", "1"), ("action", "pause")]).await;
    assert_has(&text_of(&refusal.text().await.unwrap(), "#problem"), &["job 1 is done"]);
    assert_has(&text_of(&console.page("jobs").await, "#jobs.live"), &["There are no jobs"]);
}

#[tokio::test]
async fn a_paused_reminder_whose_time_has_passed_is_resumed_with_a_new_one() {
    let (bot, console) = start().await;
    add(&bot, &["--at", "2s", "--text", "Take the bread out", "--enabled", "false"]).await;
    console.until("jobs", "Its time has passed").await;
    let page = console.submit("jobs", &[("id", "1"), ("action", "resume"), ("at", "2077-03-01T09:00")]).await;
    assert_eq!(text_of(&page, "#jobs .pill"), "Mon 2077-03-01 09:00");
}

#[tokio::test]
async fn a_time_of_day_comes_with_its_zone_if_that_is_not_the_owners() {
    let bot = Bot::builder().with_console().defaults(json!({"userTimezone": "UTC"})).start().await;
    add(&bot, &["--every", "1d", "--at", "07:30", "--tz", "Asia/Tokyo", "--text", "Call Aiko"]).await;
    let page = bot.console().await.page("jobs").await;
    assert_has(&text_of(&page, "main"), &["Times are in UTC", "22:30", "every 1d at 07:30 (Asia/Tokyo)"]);
}

#[tokio::test]
async fn a_failed_run_shows_what_the_provider_said() {
    let (bot, console) = start().await;
    bot.model.otherwise(refusal(402, "Insufficient credits"));
    add(&bot, &["--every", "1d", "--prompt", "Tidy up"]).await;
    console.submit("jobs", &[("id", "1"), ("action", "run")]).await;
    assert_has(&text_of(&console.until("jobs", "Insufficient credits").await, "#jobs .bad"), &["out of credit"]);
}

#[tokio::test]
async fn a_watch_shows_why_its_check_fails() {
    let (bot, console) = start().await;
    if !has_sandbox().await {
        return;
    }
    add(&bot, &["--every", "1h", "--watch", "cat level.txt"]).await;
    let failed = "SELECT count(*) FROM watches WHERE failure IS NOT NULL";
    eventually("the check", async || bot.count_rows(failed).await == 1).await;
    let page = console.page("jobs").await;
    assert_has(&text_of(&page, "#jobs"), &["Watches: cat level.txt", "Last check:"]);
    assert_has(&text_of(&page, "#jobs .bad"), &["No such file"]);
}

#[tokio::test]
async fn a_job_for_another_chat_names_that_chat() {
    let (bot, console) = start_with_open_groups().await;
    let group = bot.group(Telegram);
    bot.turn(group, "hello").await;
    add(&bot, &["--every", "1d", "--text", "Bins tonight", "--target", &format!("telegram:{}", group.chat)]).await;
    assert_has(&text_of(&console.page("jobs").await, "#jobs"), &[&format!("“Group{}”", group.chat)]);
}
