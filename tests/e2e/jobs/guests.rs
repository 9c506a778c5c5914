//! What a guest may do with jobs.

use super::*;

fn hourly() -> Step {
    add(json!({"every": "1h", "text": "Tea."}))
}

/// Job 1 is the owner's, and a room may have two. Returns a guest in a group too.
async fn with_the_owners_job() -> (Bot, Seat) {
    let bot = Bot::builder().open().config(json!({"limits": {"jobsInRoom": 2}})).start().await;
    let guest = bot.group(Telegram);
    cron(&bot, "add --every 1d --text Pills").await;
    (bot, guest)
}

/// Makes the calls in one turn. Each result must hold the words beside its call, and none may show the owner's job.
async fn assert_results<const N: usize>(bot: &Bot, guest: Seat, cases: [(Step, &str); N]) {
    let results = bot.results_of(guest, cases.clone().map(|(call, _)| call)).await;
    results.iter().zip(cases).for_each(|(result, (_, expected))| assert_has(result, &[expected]));
    assert_lacks(&results.concat(), &["Pills"]);
}

#[tokio::test]
async fn a_guest_can_neither_set_a_prompt_nor_run_a_job() {
    let (bot, guest) = with_the_owners_job().await;
    let cases = [
        (add(json!({"at": "1h", "prompt": "Spend."})), "only the owner can set a prompt"),
        (hourly(), "Job 2"),
        (update(2, "prompt", "Spend."), "only the owner can set a prompt"),
        (act("run", 2), "only the owner can run"),
    ];
    assert_results(&bot, guest, cases).await;
}

#[tokio::test]
async fn a_guests_job_repeats_at_most_every_five_minutes() {
    let (bot, guest) = with_the_owners_job().await;
    let cases = [
        (add(json!({"every": "1m", "text": "Tea."})), "at most every 5 minutes"),
        (add(json!({"cron": "0,1 8 * * *", "text": "Tea."})), "at most every 5 minutes"),
        (hourly(), "Job 2"),
        (update(2, "every", "1s"), "at most every 5 minutes"),
    ];
    assert_results(&bot, guest, cases).await;
}

#[tokio::test]
async fn a_paused_job_counts_towards_the_rooms_limit() {
    let (bot, guest) = with_the_owners_job().await;
    let cases = [
        (hourly(), "Job 2"),
        (update(2, "enabled", false), "paused"),
        (hourly(), "Job 3"),
        (hourly(), "has its 2 jobs"),
        (list(), "Job 3"),
    ];
    assert_results(&bot, guest, cases).await;
}

#[tokio::test]
async fn a_guest_touches_only_their_own_jobs() {
    let (bot, guest) = with_the_owners_job().await;
    let cases = [
        (hourly(), "Job 2"),
        (act("list", 1), "there is no job 1"),
        (act("remove", 1), "there is no job 1"),
        (list(), "Job 2"),
    ];
    assert_results(&bot, guest, cases).await;

    let [by_another] = bot.results_of(guest.by(fresh_person()), [act("remove", 2)]).await;
    assert_has(&by_another, &["only the owner, or whoever set it"]);
    assert_eq!(bot.results_of(Seat { chat: fresh_group(), ..guest }, [list()]).await, ["There are no jobs."]);
    assert_eq!(bot.results_of(guest, [act("remove", 2)]).await, ["Removed."]);
}
