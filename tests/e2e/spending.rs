//! Every attempt that a provider may bill is counted, and no loop of the model's goes on for long.

use pinchbot_fakes::model::{Hold, Protocol, Step};
use serde_json::{Value, json};

use crate::{
    harness::{Bot, Platform::Telegram, cue, eventually},
    heartbeats::{BEAT, beating},
    jobs::{act, add},
    support::*,
};

async fn calls_charged(bot: &Bot) -> Value {
    report(bot, "usage").await["cause"]["chat"]["calls"].clone()
}

fn send(text: &str) -> Step {
    Step::call("message", json!({"action": "send", "message": text}))
}

#[tokio::test]
async fn empty_and_cut_attempts_are_charged_and_refused_ones_are_not() {
    for protocol in [Protocol::Chat, Protocol::Responses, Protocol::Messages] {
        let bot = Bot::builder().protocol(protocol).start().await;
        let failures = [Step::empty(), Step::text("Half an ans").cut(), Step::error(500, "oops")];
        assert_eq!(bot.turn_with(bot.owner(Telegram), "hello", failures).await.len(), 4);
        assert_eq!(calls_charged(&bot).await, 3, "{protocol:?}");
    }
}

#[tokio::test]
async fn thinking_that_always_uses_the_whole_output_is_paid_for_twice_and_draws_on_the_guests_budget() {
    let limits = json!({"limits": {"dailyTokens": {"guest": 100}}});
    let bot = Bot::builder().open().defaults(json!({"userTimezone": far_zone().0})).config(limits).start().await;
    let guest = bot.guest(Telegram);
    bot.model.otherwise(Step::empty().reasoning("Hmm.").at_output_limit());
    assert_has(&bot.answer_to(guest, "think hard").await, &["couldn't get an answer"]);
    assert_has(&bot.answer_to(guest, "think harder").await, &["You have used today's budget"]);
    assert_eq!(bot.model.requests().len(), 2);
}

#[tokio::test]
async fn a_stream_that_always_breaks_off_is_given_up_after_a_few_tries() {
    let bot = Bot::builder().start().await;
    bot.model.otherwise(Step::text("Nearly the whole ans").cut());
    bot.say(bot.owner(Telegram), "hello");
    bot.wait_for_text(bot.owner(Telegram), "given up").await;
    assert_eq!(bot.model.requests().len(), 8);
    assert_eq!(calls_charged(&bot).await, 8);
}

#[tokio::test]
async fn a_cached_token_draws_a_tenth() {
    let bot = Bot::builder().start().await;
    let input = bot.turn(bot.owner(Telegram), "hello").await.raw.len() as i64 / 4;
    // The fake reports half of the input as cached, and ten tokens of output.
    let expected = input - input / 2 + (input / 2 + 9) / 10 + 10;
    assert_eq!(bot.count_rows("SELECT tokens FROM purses").await, expected);
}

#[tokio::test]
async fn unattended_work_stops_at_its_budget_with_one_notice_and_the_owners_chat_goes_on() {
    let builder = beating(json!({})).defaults(json!({"userTimezone": far_zone().0}));
    let mut bot = builder.config(json!({"limits": {"dailyTokens": {"unattended": 1}}})).build().await;
    bot.model.script(BEAT, ["HEARTBEAT_OK"]);
    bot.start().await;
    let owner = bot.owner(Telegram);
    bot.wait_for_text(owner, "rest until tomorrow").await;

    let prompt = cue();
    bot.turn_with(owner, "go", [add(json!({"every": "1d", "prompt": prompt})), act("run", 1)]).await;
    eventually("the refusal", async || bot.cli(&["cron", "list", "1"]).await.success().contains("over budget")).await;
    bot.turn(owner, "still there?").await;
    assert_eq!(bot.model.requests_for(BEAT).len(), 1);
    assert!(bot.model.requests_for(&prompt).is_empty());
    assert_eq!(bot.count(owner, "rest until tomorrow"), 1);
}

#[tokio::test]
async fn the_model_cannot_make_a_prompt_job_repeat_within_five_minutes() {
    let bot = Bot::builder().start().await;
    let steps = [
        add(json!({"every": "4m", "prompt": "Think."})),
        add(json!({"cron": "* * * * *", "prompt": "Think."})),
        add(json!({"every": "5m", "prompt": "Think."})),
        Step::call("cron", json!({"action": "update", "id": 1, "every": "1s"})),
    ];
    let results = bot.results_of(bot.owner(Telegram), steps).await;
    assert_eq!(results.map(|result| result.contains("at most every 5 minutes")), [true, true, false, true]);
    bot.cli(&["cron", "add", "--every", "1m", "--prompt", "Think."]).await.success();
}

#[tokio::test]
async fn a_repeated_call_with_effects_runs_three_times_and_then_ends_the_turn() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    bot.model.otherwise(send("All watered.").and_call("cron", json!({"action": "add", "at": "2h", "text": "Tea."})));
    bot.say(owner, "hello");
    bot.wait_for_text(owner, "kept repeating").await;
    // The first job was new after the first message, which therefore counts afresh.
    assert_eq!(bot.count(owner, "All watered."), 4);
    assert_eq!(bot.count_rows("SELECT count(*) FROM jobs").await, 3);
}

#[tokio::test]
async fn calls_that_are_cut_at_the_output_limit_do_not_run_and_end_the_turn_at_the_third() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let cue = bot.ask(owner, (0..9).map(|count| write("plan.md", &"dig ".repeat(count)).at_output_limit()));
    bot.wait_for_text(owner, "past the model's limit").await;
    let requests = bot.model.requests_for(&cue);
    assert_eq!(requests.len(), 3);
    assert_has(requests[1].tool_results()[0], &["cut off", "smaller pieces"]);
    assert!(!bot.path("workspace/plan.md").exists());
}

#[tokio::test]
async fn calls_past_the_limit_of_a_step_do_not_run_and_say_so() {
    let bot = Bot::builder().config(json!({"limits": {"toolCallsPerStep": 3}})).start().await;
    let step = (0..5).fold(Step::empty(), |step, _| step.and_call("read", json!({"path": "SOUL.md"})));
    let request = bot.turn_with(bot.owner(Telegram), "go", [step]).await.pop().unwrap();
    let refused: Vec<_> = request.tool_results().iter().map(|result| result.contains("a step takes 3 calls")).collect();
    assert_eq!(refused, [false, false, false, true, true]);
}

#[tokio::test]
async fn an_answer_that_cannot_be_saved_is_bought_once_and_the_owner_is_told() {
    let bot = Bot::builder().on_sqlite().start().await;
    let owner = bot.owner(Telegram);
    let hold = Hold::new();
    let cue = bot.ask(owner, [Step::text("Paid for.").held(&hold)]);
    bot.model.wait_for(&cue).await;
    let mut database = bot.database().await;
    let fill = "CREATE TRIGGER full_disk BEFORE INSERT ON outbox BEGIN SELECT RAISE(ABORT, 'disk is full'); END";
    sqlx::raw_sql(fill).execute(&mut database).await.unwrap();
    hold.release();
    bot.wait_for_text(owner, "disk is full").await;

    sqlx::raw_sql("DROP TRIGGER full_disk").execute(&mut database).await.unwrap();
    bot.wait_for_text(owner, "Paid for.").await;
    assert_eq!(bot.model.requests().len(), 1);
    assert_eq!(calls_charged(&bot).await, 1);
}

#[tokio::test]
async fn a_path_too_long_for_a_backup_is_not_written() {
    let bot = Bot::builder().open().start().await;
    let path = format!("{}a.md", "folder/".repeat(73));
    assert_has(&bot.results_of(bot.group(Telegram), [write(&path, "x")]).await[0], &["at most 512 bytes"]);
}

#[tokio::test]
async fn an_error_in_place_of_an_answer_is_not_charged_even_under_status_200() {
    let bot = Bot::builder().start().await;
    let event = json!({"error": {"type": "overloaded_error", "message": "Overloaded"}});
    let overloaded = Step::verbatim("text/event-stream", format!("data: {event}\n\n"));
    bot.turn_with(bot.owner(Telegram), "hello", [overloaded]).await;
    assert_eq!(calls_charged(&bot).await, 1);
}

#[tokio::test]
async fn no_subagent_starts_once_the_unattended_budget_is_used_up_and_the_last_result_is_passed_on() {
    let bot = Bot::builder().config(json!({"limits": {"dailyTokens": {"unattended": 1}}})).start().await;
    let owner = bot.owner(Telegram);
    bot.model.script(crate::subagents::REPORT, [crate::subagents::spawn("again"), "Passed on.".into()]);
    bot.ask(owner, [crate::subagents::spawn("dig")]);
    bot.wait_for_text(owner, "Passed on.").await;
    assert_has(bot.model.requests().pop().unwrap().tool_results().last().unwrap(), &["used up"]);
}
