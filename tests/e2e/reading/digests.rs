//! A job that reads its chat, and stretches that are too long to show.

use super::*;
use crate::jobs::add;

/// The owner sets a job in the room that reads the last day. Returns what it read.
async fn digest(bot: &Bot, room: Seat) -> String {
    let cue = crate::harness::cue();
    bot.model.script(&cue, [history(json!({"since": "1d"})), Step::text("The digest.")]);
    bot.turn_with(room.by(OWNER), "each day", [add(json!({"at": "1s", "prompt": format!("Digest {cue}")}))]).await;
    bot.wait_for_text(room, "The digest.").await;
    bot.model.requests_for(&cue).pop().unwrap().tool_results().concat()
}

/// It leaves out the question, whose cue would give the model's next step to a request for a summary.
fn all_lines() -> Step {
    history(json!({"since": "1d", "until": "30m"}))
}

#[tokio::test]
async fn a_rooms_job_reads_the_rooms_day_with_no_further_model_call() {
    let bot = open().start().await;
    for platform in Platform::ALL {
        let room = bot.group(platform);
        bot.say(room, "The meetup has moved.");
        assert_has(&digest(&bot, room).await, &["The meetup has moved."]);
    }
    assert!(summary_requests(&bot).is_empty());
}

#[tokio::test]
async fn a_digest_of_a_busy_day_is_given_a_summary_of_every_part() {
    let bot = open().start().await;
    let room = bot.group(Discord);
    fill(&bot, room, 3000, 70).await;
    bot.model.script("\"line 1.", ["The morning."]);
    bot.model.script("\"line 3000.", ["The evening."]);
    let read = digest(&bot, room).await;
    assert_eq!(lines_summarised(&bot), Vec::from_iter(1..=3000));
    assert_in_order(&read, &["The morning.", "The evening."]);
    assert_lacks(&read, &["not summarised", "\"line "]);
}

#[tokio::test]
async fn a_guest_gets_four_pieces_and_a_count_of_the_rest() {
    let bot = open().start().await;
    let room = bot.group(Telegram);
    fill(&bot, room, 3000, 100).await;
    let [read] = bot.results_of(room, [all_lines()]).await;
    let lines = lines_summarised(&bot);
    assert_eq!((summary_requests(&bot).len(), lines.last()), (4, Some(&3000)));
    let first = handle_of(&bot, &format!("line {}.", lines[0])).await;
    assert_has(
        &read,
        &[&format!("[{} earlier messages not summarised; read on with until: \"{first}\"]", lines[0] - 1)],
    );
}

#[tokio::test]
async fn pieces_count_among_the_model_calls_of_a_turn() {
    let bot = open().config(json!({"limits": {"modelCallsPerTurn": 4}})).start().await;
    let room = bot.group(Telegram).by(OWNER);
    fill(&bot, room, 3000, 100).await;
    bot.results_of(room, [all_lines()]).await;
    assert_eq!((summary_requests(&bot).len(), bot.model.requests().len()), (2, 4));
}

#[tokio::test]
async fn a_piece_that_the_provider_refuses_is_marked_and_the_others_are_summarised() {
    let bot = open().start().await;
    let room = bot.group(Telegram);
    fill(&bot, room, 1000, 70).await;
    bot.model.script("\"line 1.", ["The morning."]);
    bot.model.script("\"line 1000.", [refused()]);
    let [read] = bot.results_of(room, [all_lines()]).await;
    assert_in_order(&read, &["The morning.", "could not be summarised"]);
}

#[tokio::test]
async fn pieces_are_made_smaller_when_the_provider_finds_them_too_large() {
    let bot = open().start().await;
    let room = bot.group(Telegram).by(OWNER);
    fill(&bot, room, 1000, 70).await;
    bot.model.limit_request_bytes(45_000);
    bot.model.script("\"line 1.", ["The morning."]);
    let [read] = bot.results_of(room, [all_lines()]).await;
    assert_has(&read, &["The morning."]);
    assert_lacks(&read, &["not summarised", "could not"]);
}
