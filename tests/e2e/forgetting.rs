//! `/forget` asks first, and then leaves no trace on disk.

mod denied;
mod members;
mod privacy;

use std::path::PathBuf;

use pinchbot_fakes::{model::Step, telegram::Fault};
use serde_json::json;

use crate::{
    harness::{
        Bot, OWNER,
        Platform::Telegram,
        Seat, cue, eventually, fresh_person,
        media::Sort,
        workspace::{MEMORY_CANARY, NOTE},
    },
    jobs::add,
    support::*,
};

/// Kills the bot first, since an orderly stop might remove traces that a running bot leaves on disk.
fn assert_no_file_holds(bot: &mut Bot, text: &str) {
    bot.kill();
    assert_eq!(bot.files_holding(text), [] as [PathBuf; 0]);
}

async fn forget(bot: &Bot, seat: Seat) {
    owner_says(bot, seat, "/forget", "/forget yes").await;
    owner_says(bot, seat, "/forget yes", "Forgotten").await;
}

#[tokio::test]
async fn a_rooms_history_chatter_topics_and_files_are_in_no_file_afterwards() {
    let mut bot = Bot::builder().on_sqlite().open().start().await;
    let club = bot.group(Telegram);
    let other = bot.group(Telegram);
    let secret = cue();
    bot.turn(other, "the picnic is on Sunday").await;
    bot.model.script("in a topic", [Step::text(format!("Echo {secret}"))]);
    bot.telegram.message(club.chat, club.sender, &format!("Wren, {secret} in a topic")).topic(12).send();
    bot.wait_for_text(club, "Echo").await;
    bot.turn_with(club, &secret, [write("ROOM.md", &secret), write("plans/long.md", &secret.repeat(2000))]).await;
    bot.model.script(SUMMARISE, [Step::text(format!("In short, {secret}"))]);
    owner_says(&bot, club, "/compact", "Compacted").await;
    bot.say(club, &format!("chatter {secret}"));
    owner_says(&bot, club, "/forget", "/forget yes").await;
    assert!(bot.files_holding(&secret).len() >= 3);

    owner_says(&bot, club, "/forget yes", "Forgotten").await;
    assert!(bot.turn(other, "when?").await.contains("on Sunday"));
    assert_lacks(&bot.turn(club, "what do you know?").await.raw, &[&secret]);
    assert_no_file_holds(&mut bot, &secret);
}

#[tokio::test]
async fn the_owners_history_goes_and_the_workspace_stays() {
    let mut bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let secret = cue();
    bot.turn(owner, &secret).await;
    bot.chat(&format!("from my desk, {secret}")).await;
    assert_has(&bot.answer_to(owner, "/forget").await, &["MEMORY.md"]);
    assert_eq!(bot.answer_to(owner, "/forget yes").await, "Forgotten.");

    let request = bot.turn(owner, "what do you know?").await;
    assert!(request.contains(MEMORY_CANARY) && bot.path(&format!("workspace/{NOTE}")).exists());
    assert_no_file_holds(&mut bot, &secret);
}

#[tokio::test]
async fn only_a_yes_from_whoever_was_asked_in_that_chat_counts() {
    let manager = fresh_person();
    let bot = Bot::builder().open().config(json!({"commands": {"allowFrom": {"*": [manager]}}})).start().await;
    let club = bot.group(Telegram);
    let other = bot.group(Telegram);
    bot.turn(club, "the picnic is on Sunday").await;
    bot.answer_to(club.by(OWNER), "/forget").await;
    for seat in [club.by(manager), other.by(OWNER)] {
        assert_has(&bot.answer_to(seat, "/forget yes").await, &["to go ahead"]);
    }
    assert!(bot.turn(club, "when?").await.contains("on Sunday"));
}

#[tokio::test]
async fn text_taken_out_of_a_file_is_in_no_revision_prompt_or_search_index_afterwards() {
    const SECRET: &str = "zanzibar";
    let builder = Bot::builder().open().file("MEMORY.md", format!("Bins go out on Monday.\nWe elope to {SECRET}.\n"));
    let mut bot = builder.file("SOUL.md", format!("Dream of {SECRET}.")).file("trip.md", SECRET).start().await;
    let owner = bot.owner(Telegram);
    assert!(bot.turn(bot.group(Telegram), "hello").await.contains(SECRET));
    bot.write("workspace/SOUL.md", "Be brief.");
    let steps = [search("elope"), edit("MEMORY.md", SECRET, "nowhere"), write("trip.md", "Off.")];
    assert_has(&bot.results_of(owner, steps).await[0], &[SECRET]);
    assert!(bot.files_holding(SECRET).iter().any(|path| path.starts_with(bot.path("agents/main"))));

    forget(&bot, owner).await;
    assert_eq!(report(&bot, "workspace log").await, json!([]));
    assert_eq!(bot.count_rows(&format!("SELECT count(*) FROM prompts WHERE body LIKE '%{SECRET}%'")).await, 0);
    assert_eq!(bot.files_holding(SECRET), [] as [PathBuf; 0]);
    assert_has(&bot.results_of(owner, [search("bins")]).await[0], &["Monday"]);
    assert_no_file_holds(&mut bot, SECRET);
}

#[tokio::test]
async fn the_owners_files_canvases_approvals_and_past_jobs_go_and_a_job_that_is_set_stays() {
    let mut bot = Bot::builder().with_console().open().start().await;
    let owner = bot.owner(Telegram);
    let secret = cue();
    bot.console().await.say(&secret).await;
    bot.send_file(owner, "", Sort::Document, "letter.txt", secret.as_str());
    bot.wait_for_text(owner, "Noted.").await;
    let steps = [
        Step::call("canvas", json!({"title": secret, "html": secret})),
        add(json!({"at": "1s", "text": format!("Reminder of {secret}")})),
        add(json!({"every": "1d", "text": "Water the beans."})),
    ];
    bot.turn_with(owner, "go on", steps).await;
    bot.wait_for_text(owner, "Reminder of").await;
    bot.write("workspace/rota.txt", &secret);
    let target = format!("telegram:{}", bot.group(Telegram).chat);
    let send = json!({"action": "send", "target": target, "message": secret, "media": "rota.txt"});
    bot.ask(owner, [Step::call("message", send)]);
    bot.wait_for_text(owner, "/approve").await;
    eventually("the question's file", async || bot.uploads(owner).len() == 1).await;
    std::fs::remove_file(bot.path("workspace/rota.txt")).unwrap();

    forget(&bot, owner).await;
    for (table, rows) in [("approvals", 0), ("console_lines", 0), ("runs", 0), ("jobs", 1)] {
        assert_eq!(bot.count_rows(&format!("SELECT count(*) FROM {table}")).await, rows, "{table}");
    }
    assert_has(&bot.cli(&["cron"]).await.success(), &["Water the beans."]);
    assert_no_file_holds(&mut bot, &secret);
}

#[tokio::test]
async fn an_answer_that_is_stuck_in_another_topic_is_never_sent() {
    let mut bot = Bot::builder().open().start().await;
    let club = bot.group(Telegram);
    let other = bot.group(Telegram);
    let secret = cue();
    bot.telegram.fail_always("sendDocument", None, Fault::Hang);
    for seat in [club, other] {
        let cue = cue();
        let words = if seat.chat == club.chat { &secret } else { "harmless" };
        bot.model.script(&cue, [write("plan.txt", words), Step::text("MEDIA:plan.txt")]);
        bot.telegram.message(seat.chat, seat.sender, &format!("Wren, {cue}")).topic(12).send();
    }
    bot.telegram.wait_for_calls("sendDocument", 2).await;

    forget(&bot, club).await;
    let stuck = "SELECT count(*) FROM outbox WHERE state = 'pending' AND parcel LIKE '%plan.txt%'";
    assert_eq!(bot.count_rows(stuck).await, 1);
    assert_no_file_holds(&mut bot, &secret);
}

/// The main agent has written `home.md`, which is marked, and the agent `work` has written `desk.md`.
async fn with_revisions_by_two_agents() -> Bot {
    let list = json!([{"id": "main"}, {"id": "work"}]);
    let bot = Bot::builder().open().config(json!({"agents": {"list": list}})).start().await;
    bot.turn_with(bot.owner(Telegram), "note it", [write("home.md", "milk")]).await;
    bot.model.script("at my desk", [write("desk.md", "budget")]);
    bot.cli_with_input(&["chat", "--agent", "work"], "at my desk").await.success();
    bot.run_sql("INSERT INTO outside_marks (agent, path, revision, marked_at) VALUES ('main', 'home.md', 1, 0)").await;
    bot
}

#[tokio::test]
async fn a_room_erases_no_revision() {
    let bot = with_revisions_by_two_agents().await;
    forget(&bot, bot.group(Telegram)).await;
    assert_has(&bot.cli(&["workspace", "log"]).await.success(), &["home.md", "desk.md"]);
    assert_eq!(bot.count_rows("SELECT count(*) FROM outside_marks").await, 1);
}

#[tokio::test]
async fn marks_and_other_agents_revisions_stay() {
    let bot = with_revisions_by_two_agents().await;
    forget(&bot, bot.owner(Telegram)).await;
    let log = bot.cli(&["workspace", "log"]).await.success();
    assert_eq!((log.contains("home.md"), log.contains("desk.md")), (false, true));
    assert_eq!(bot.count_rows("SELECT count(*) FROM outside_marks").await, 1);
}

#[tokio::test]
async fn what_cannot_be_erased_is_reported_and_the_rest_still_goes() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    bot.turn(owner, "the picnic is on Sunday").await;
    bot.write("agents/main/pictures/main", "a file where a folder belongs");
    bot.answer_to(owner, "/forget").await;
    assert_has(&bot.answer_to(owner, "/forget yes").await, &["couldn't erase it all"]);
    assert!(!bot.turn(owner, "when?").await.contains("on Sunday"));
}
