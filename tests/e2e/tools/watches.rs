//! Watches. Most are checked out of turn, so that no test waits for a clock.

mod guards;

use super::*;
use crate::{
    harness::eventually,
    jobs::{add, cron, update},
};

const PROMPT: &str = "Tell me of the tank";

async fn with_a_tank() -> Option<Bot> {
    has_sandbox().await.then_some(())?;
    Some(Bot::builder().file("level.txt", "tank at 80").start().await)
}

/// Adds a watch on the command line, and waits for its first check.
pub async fn watch(bot: &Bot, what: &str, more: &[&str]) {
    bot.cli(&[&["cron", "add", "--every", "1h", "--watch", what], more].concat()).await.success();
    checks_have_ended(bot).await;
}

pub async fn checks_have_ended(bot: &Bot) {
    let busy = "SELECT count(*) FROM watches WHERE check_at IS NOT NULL";
    eventually("the checks to end", async || bot.count_rows(busy).await == 0).await;
}

/// Has job 1 checked, once what it found before has been dealt with.
pub async fn check(bot: &Bot) {
    let busy = "SELECT (SELECT count(*) FROM inbox WHERE fate = 'waiting')
                     + (SELECT count(*) FROM outbox WHERE state = 'pending')";
    eventually("the bot to come to rest", async || bot.count_rows(busy).await == 0).await;
    checks_have_ended(bot).await;
    cron(bot, "run 1").await;
    checks_have_ended(bot).await;
}

#[tokio::test]
async fn the_model_is_called_only_on_a_change_and_is_shown_the_old_and_the_new() {
    if !has_sandbox().await {
        return;
    }
    let bot = Bot::builder().file("level.txt", "tank at 80").start().await;
    bot.model.script(PROMPT, ["It is running low."]);
    bot.cli(&["cron", "add", "--every", "1s", "--watch", "cat level.txt", "--prompt", PROMPT]).await.success();
    let mut checks = std::collections::BTreeSet::new();
    eventually("three checks", async || {
        checks.insert(bot.count_rows("SELECT coalesce(checked_at, 0) FROM watches").await);
        checks.len() > 3
    })
    .await;
    assert!(bot.model.requests().is_empty());

    // In one step, so that no check finds the file half written.
    bot.write("next.txt", "tank at 15");
    std::fs::rename(bot.path("next.txt"), bot.path("workspace/level.txt")).unwrap();
    bot.wait_for_text(bot.owner(Telegram), "It is running low.").await;
    let [request] = &bot.model.requests()[..] else { panic!("not one request") };
    assert_in_order(request.newest_user_text(), &[PROMPT, "Before]\n> tank at 80", "[Now]\n> tank at 15"]);
}

#[tokio::test]
async fn with_no_prompt_a_change_is_sent_as_it_is_and_can_be_asked_about() {
    let Some(bot) = with_a_tank().await else { return };
    let owner = bot.owner(Telegram);
    watch(&bot, "cat level.txt", &["--name", "Tank"]).await;
    bot.write("workspace/level.txt", "[tank](https://a.example) at *15*");
    check(&bot).await;
    check(&bot).await;
    assert_has(&bot.wait_for_text(owner, "Job 1 (Tank)").await, &["[tank](https://a.example) at *15*"]);
    assert_eq!((bot.texts(owner).len(), bot.model.requests().len()), (1, 0));
    assert_has(bot.turn(owner, "why?").await.newest_user_text(), &["forwarded to this chat", "at *15*"]);
}

#[tokio::test]
async fn of_a_long_output_only_the_lines_that_differ_are_sent_or_shown() {
    let Some(bot) = with_a_tank().await else { return };
    watch(&bot, "seq 1000; cat level.txt; echo; seq 1000", &[]).await;
    bot.write("workspace/level.txt", "tank at 15");
    check(&bot).await;
    let sent = bot.wait_for_text(bot.owner(Telegram), "-tank at 80\n+tank at 15").await;

    bot.cli(&["cron", "update", "1", "--prompt", PROMPT]).await.success();
    bot.write("workspace/level.txt", "tank at 5");
    check(&bot).await;
    let request = bot.model.wait_for(PROMPT).await;
    assert_has(request.newest_user_text(), &["> -tank at 15\n> +tank at 5"]);
    [&sent, request.newest_user_text()].iter().for_each(|text| assert_lacks(text, &["500"]));
}

#[tokio::test]
async fn a_watch_whose_prompt_is_taken_away_sends_the_change_as_it_is() {
    let Some(bot) = with_a_tank().await else { return };
    watch(&bot, "cat level.txt", &["--prompt", PROMPT]).await;
    cron(&bot, "update 1 --prompt none").await;
    bot.write("workspace/level.txt", "tank at 15");
    check(&bot).await;
    bot.wait_for_text(bot.owner(Telegram), "tank at 15").await;
    assert!(bot.model.requests().is_empty());
}

#[tokio::test]
async fn a_change_while_the_bot_was_down_is_found() {
    let Some(mut bot) = with_a_tank().await else { return };
    watch(&bot, "cat level.txt", &[]).await;
    bot.kill();
    bot.write("workspace/level.txt", "tank at 15");
    cron(&bot, "run 1").await;
    bot.start().await;
    bot.wait_for_text(bot.owner(Telegram), "tank at 15").await;
}

#[tokio::test]
async fn a_page_is_watched_by_its_text() {
    let site = Site::start().await;
    let bot = site.bot().start().await;
    let job = json!({"every": "1h", "watch": site.url("/visits")});
    let [added] = bot.results_of(bot.owner(Telegram), [add(job)]).await;
    assert_has(&added, &["Job 1", "watch \"http://localhost"]);
    check(&bot).await;
    bot.wait_for_text(bot.owner(Telegram), "Visit 2").await;
    assert_eq!(bot.count(bot.owner(Telegram), "Visit 1"), 0);
}

#[tokio::test]
async fn a_failing_watch_is_told_once_and_keeps_what_it_last_found() {
    let Some(bot) = with_a_tank().await else { return };
    let owner = bot.owner(Telegram);
    watch(&bot, "cat level.txt", &["--prompt", PROMPT]).await;
    std::fs::remove_file(bot.path("workspace/level.txt")).unwrap();
    for _ in 0..4 {
        check(&bot).await;
    }
    assert_has(&cron(&bot, "list 1").await, &["next", "failing", "No such file"]);

    bot.write("workspace/level.txt", "tank at 80");
    check(&bot).await;
    bot.wait_for_text(owner, "Job 1 works again").await;
    assert_has(&bot.texts(owner)[0], &["fails its check", "No such file", "[exit 1]"]);
    assert_eq!((bot.texts(owner).len(), bot.model.requests().len()), (2, 0));
}

#[tokio::test]
async fn a_hanging_watch_holds_up_no_other_job() {
    let site = Site::start().await;
    let bot = site.bot().config(json!({"tools": {"web": {"fetch": {"timeoutSeconds": 600}}}})).start().await;
    let owner = bot.owner(Telegram);
    let jobs = [("/visits", 1), ("/silent", 20)].into_iter().flat_map(|(path, count)| vec![path; count]);
    let jobs = jobs.enumerate().map(|(n, path)| add(json!({"every": "1h", "watch": site.url(&format!("{path}?{n}"))})));
    bot.turn_with(owner, "watch these", jobs).await;
    eventually("them to hang", async || site.count("/silent") == 20).await;

    until(&bot, "cron list 1", |job| !job["checked_at"].is_null()).await;
    cron(&bot, "run 1").await;
    bot.wait_for_text(owner, "Visit 22").await;
    cron(&bot, "add --at 1s --text Stretch").await;
    bot.wait_for_text(owner, "Stretch").await;
    // The watch's output has exposed the chat, so the owner gives the address.
    let page = site.url("/page");
    assert!(bot.turn_with(owner, &format!("read {page}"), [fetch(&page)]).await[1].contains(PAGE_TEXT));
}

#[tokio::test]
async fn a_command_past_its_time_or_its_size_fails_and_says_so() {
    if !has_sandbox().await {
        return;
    }
    for (seconds, command, why) in [(1, "sleep 600", "time limit of 1 s"), (60, "seq 9999", "more than 24576 bytes")] {
        let bot = Bot::builder().config(json!({"limits": {"watchSeconds": seconds}})).start().await;
        watch(&bot, command, &[]).await;
        bot.wait_for_text(bot.owner(Telegram), why).await;
    }
}

#[tokio::test]
async fn a_watch_that_makes_no_sense_is_refused_and_not_set() {
    let bot = Bot::builder().start().await;
    let cases = [
        (json!({"watch": "ls", "text": "Hello"}), "a watch has no text"),
        (json!({"watch": "file:///tmp/a"}), "only http and https"),
        (json!({"watch": "https://a.example | grep b"}), "has no spaces"),
        (json!({"watch": "a".repeat(4001)}), "1 to 4000"),
        (json!({"watch": "ls\0"}), "NUL"),
        (json!({"watch": "ls", "every": "1m"}), "at most every 5 minutes"),
        (json!({"watch": "none"}), "give either"),
    ];
    let calls = cases.clone().map(|(fields, _)| {
        let mut job = json!({"every": "1h"});
        crate::harness::merge(&mut job, fields);
        add(job)
    });
    for (result, (_, why)) in bot.results_of(bot.owner(Telegram), calls).await.iter().zip(cases) {
        assert_has(result, &[why]);
    }
    assert_eq!(cron(&bot, "list").await, "There are no jobs.\n");
}
