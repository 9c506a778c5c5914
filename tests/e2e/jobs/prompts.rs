//! Jobs that run a prompt.

use super::*;

const PROMPT: &str = "remind me in a minute to drink";

/// The owner sets a prompt job and runs it. The job takes these steps before it answers.
async fn after_a_prompt_job(steps: impl IntoIterator<Item = Step>) -> Bot {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    bot.model.script(PROMPT, steps.into_iter().chain(["Drink now.".into()]));
    let job = json!({"every": "1d", "prompt": PROMPT, "model": "fake/large", "thinking": "high"});
    bot.turn_with(owner, "my bicycle is green", [add(job), act("run", 1)]).await;
    bot.wait_for_text(owner, "Drink now.").await;
    bot
}

#[tokio::test]
async fn a_prompt_runs_with_its_own_model_settings() {
    let bot = after_a_prompt_job([]).await;
    let last = bot.model.wait_for(PROMPT).await;
    assert_eq!((last.model(), &last.body["reasoning_effort"]), ("large", &json!("high")));
}

#[tokio::test]
async fn a_prompt_runs_apart_from_the_chat_and_from_its_last_run() {
    let bot = after_a_prompt_job([]).await;
    let first = bot.model.wait_for(PROMPT).await;
    assert!(first.contains(MEMORY_CANARY) && !first.contains("bicycle"));

    cron(&bot, "run 1").await;
    assert_eq!(bot.model.wait_for_count(PROMPT, 2).await[1].user_texts().len(), 1);
}

/// Runs job 1 again, and returns what its model is first told.
async fn next_run(bot: &Bot) -> String {
    let earlier = bot.model.requests_for(PROMPT).len();
    until(bot, "cron list 1", |job| job["runs"][0]["outcome"] != "running").await;
    cron(bot, "run 1").await;
    bot.model.wait_for_count(PROMPT, earlier + 1).await[earlier].newest_user_text().to_owned()
}

#[tokio::test]
async fn a_prompt_sees_what_it_last_sent_also_after_a_silent_run() {
    let bot = after_a_prompt_job([]).await;
    assert_lacks(bot.model.wait_for(PROMPT).await.newest_user_text(), &["last sent"]);
    bot.model.otherwise("NO_REPLY");
    for _ in 0..2 {
        assert_has(&next_run(&bot).await, &["what this job last sent", "> Drink now."]);
    }
}

#[tokio::test]
async fn a_rooms_job_loses_its_last_result_when_a_member_is_forgotten() {
    let (bot, group) = with_a_rooms_job().await;
    bot.model.script("Report.", ["Ann has a scan at nine."]);
    cron(&bot, "run 1").await;
    bot.wait_for_text(group, "Ann has a scan").await;
    assert_eq!(bot.count_rows("SELECT count(*) FROM job_results").await, 1);

    bot.say(group.by(fresh_person()), "/forget me");
    eventually("the result to go", async || bot.count_rows("SELECT count(*) FROM job_results").await == 0).await;
    assert_has(&cron(&bot, "list").await, &["Report."]);
}

#[tokio::test]
async fn a_prompt_cannot_start_more_work() {
    let steps = [add(json!({"at": "1m", "text": "Drink."})), update(1, "every", "1s"), act("run", 1)];
    let bot = after_a_prompt_job(steps).await;
    let last = bot.model.requests_for(PROMPT).pop().unwrap();
    assert_eq!(last.tool_results().iter().filter(|result| result.contains("a job cannot add")).count(), 3);
    assert!(!last.tool_names().contains(&"sessions_spawn"));
    assert_eq!(cron(&bot, "list").await.lines().count(), 1);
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

/// The owner has set job 1, a prompt, in a group. Returns the group too.
async fn with_a_rooms_job() -> (Bot, Seat) {
    let bot = Bot::builder().open().start().await;
    let group = bot.group(Telegram).by(OWNER);
    bot.turn_with(group, "every day", [add(json!({"every": "1d", "prompt": "Report."}))]).await;
    (bot, group)
}

#[tokio::test]
async fn a_rooms_job_keeps_the_rooms_scope_whoever_runs_it() {
    let (bot, group) = with_a_rooms_job().await;
    bot.model.script("Report.", [read("MEMORY.md"), search("gate code"), "Nothing to tell.".into()]);
    bot.results_of(bot.owner(Telegram), [update(1, "every", "2d"), act("run", 1)]).await;
    bot.wait_for_text(group, "Nothing to tell.").await;
    assert_nothing_private(&bot.model.requests_for("Report.")[2]);
}

#[tokio::test]
async fn from_the_owners_chat_a_rooms_job_can_be_moved_but_not_reworded() {
    let (bot, group) = with_a_rooms_job().await;
    let [listed] = bot.results_of(bot.owner(Telegram), [list()]).await;
    let calls = [update(1, "text", MEMORY_CANARY), update(1, "name", MEMORY_CANARY), update(1, "every", "2d")];
    let [reworded, renamed, moved] = bot.results_of(bot.owner(Telegram), calls).await;
    assert_has(&listed, &[&format!("in telegram-{}", group.chat)]);
    [reworded, renamed].iter().for_each(|result| assert_has(result, &["only in the chat that it goes to"]));
    assert_has(&moved, &["every 2d"]);
}
