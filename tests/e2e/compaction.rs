//! Compaction replaces nothing until it holds a summary, and saves what should last.

use pinchbot_fakes::model::{Protocol, Step};
use serde_json::json;

use crate::{
    harness::{Bot, Platform::Telegram},
    support::*,
};

const SUMMARY: &str = "We spoke of bicycles.";

/// Numbered lines for `pinchbot chat`, each of about 500 tokens.
fn remarks(count: usize) -> String {
    (0..count).map(|number| format!("remark {number}: {}\n", "and so on ".repeat(200))).collect()
}

#[tokio::test]
async fn past_the_threshold_the_start_is_summarised_and_the_latest_turns_stay_whole() {
    let bot = Bot::builder().defaults(json!({"contextTokens": 16_000})).build().await;
    bot.model.script(SUMMARISE, [SUMMARY]);
    bot.chat(&remarks(25)).await;
    let requests = bot.model.requests();
    let summaries = bot.model.requests_for(SUMMARISE);
    assert_eq!((requests.len(), summaries.len()), (26, 1));
    assert!(summaries[0].contains("remark 0:"));

    let at = requests.iter().position(|request| request.contains(SUMMARISE)).unwrap();
    assert!((15..24).contains(&at), "compacted after {at} turns");
    assert_in_order(&requests[at + 1].raw, &[SUMMARY, &format!("remark {}:", at - 1), &format!("remark {at}:")]);
    assert_lacks(&requests[25].raw, &["remark 0:", SUMMARISE]);
}

#[tokio::test]
async fn an_overflow_error_brings_a_summary_that_parts_no_call_from_its_result() {
    for protocol in Protocol::ALL {
        let bot = Bot::builder().protocol(protocol).file("long.md", "A line.\n".repeat(400)).start().await;
        let owner = bot.owner(Telegram);
        for text in ["the oldest", "the second", "the third"] {
            bot.turn_with(owner, text, [read("long.md").and_call("read", json!({"path": "long.md"}))]).await;
        }
        bot.model.limit_request_bytes(20_000);
        bot.model.script(SUMMARISE, [SUMMARY; 4]);
        let request = bot.turn(owner, "the newest").await;
        assert!(request.contains(SUMMARY) && !request.contains("the oldest"), "{}", request.raw);
        assert!(bot.model.requests().iter().all(|seen| seen.refusal.is_none() || seen.raw.len() > 20_000));
        assert_eq!(bot.texts(owner).len(), 4);
    }
}

#[tokio::test]
async fn a_long_talk_in_chinese_never_outgrows_a_window_of_4000_tokens() {
    let memory = "主人住在海边的小镇。".repeat(500);
    let bot = Bot::builder().defaults(json!({"contextTokens": 4000})).file("MEMORY.md", memory).build().await;
    bot.model.script(SUMMARISE, ["我们聊了天气。"; 40]);
    bot.model.otherwise(Step::text("好的，我记下了。".repeat(15)));
    let shown = bot.chat(&format!("{}\n", "今天天气很好，我们去散步吧。".repeat(20)).repeat(20)).await;
    assert_eq!(shown.lines().filter(|line| line.starts_with("好的")).count(), 20, "{shown}");

    let requests = bot.model.requests();
    for request in &requests {
        let quarters: usize = request.raw.chars().map(|c| if c.is_ascii() { 1 } else { 4 }).sum();
        assert!(quarters / 4 < 3700, "{} tokens leave no room for an answer", quarters / 4);
    }
    assert!(requests.last().unwrap().contains("我们聊了天气。"));
    assert!(requests.len() <= 30, "{} requests: it compacts at nearly every turn", requests.len());
}

/// Its note for today has one line. Returns that note's path too.
async fn with_a_note_for_today() -> (Bot, String) {
    let (zone, note) = far_zone();
    let bot = Bot::builder().defaults(json!({"userTimezone": zone})).file(&note, "paid the plumber").build().await;
    (bot, format!("workspace/{note}"))
}

#[tokio::test]
async fn compact_says_when_there_is_nothing_to_compact() {
    let bot = Bot::builder().build().await;
    assert_has(&bot.chat("/compact").await, &["nothing to compact"]);
}

#[tokio::test]
async fn compact_replaces_the_talk_by_a_summary_with_the_given_focus() {
    let bot = Bot::builder().build().await;
    bot.model.script(SUMMARISE, [Step::text(format!("{SUMMARY}<save>booked the vet</save>"))]);
    assert_has(&bot.chat("mine is green\n/compact the colours").await, &["Compacted"]);
    assert_has(&bot.model.wait_for(SUMMARISE).await.raw, &["mine is green", "the colours"]);
    let request = bot.chat_turn("go on").await;
    assert!(request.contains(SUMMARY) && !request.contains("mine is green"), "{}", request.raw);
}

#[tokio::test]
async fn compact_appends_the_facts_to_the_note_of_the_owners_day() {
    let (bot, note) = with_a_note_for_today().await;
    bot.model.script(SUMMARISE, [Step::text(format!("{SUMMARY}<save>booked the vet</save>"))]);
    assert_has(&bot.chat("mine is green\n/compact the colours").await, &["Compacted"]);
    assert_in_order(&bot.read(&note), &["paid the plumber\n", "booked the vet"]);
}

#[tokio::test]
async fn a_summary_without_facts_is_saved_whole_and_with_the_flush_off_nothing_is() {
    let (mut bot, note) = with_a_note_for_today().await;
    bot.chat("mine is green").await;
    bot.model.script(SUMMARISE, ["A bare summary.", "More.<save>sold the boat</save>"]);
    bot.chat("/compact").await;
    bot.configure(json!({"agents": {"defaults": {"compaction": {"memoryFlush": {"enabled": false}}}}}));
    assert_has(&bot.chat("hello\n/compact").await, &["Compacted"]);
    assert!(bot.read(&note).trim_end().ends_with("A bare summary."), "{}", bot.read(&note));
}

#[tokio::test]
async fn a_rooms_facts_go_to_its_own_memory() {
    let bot = Bot::builder().open().start().await;
    let club = bot.group(Telegram);
    bot.write(&room_note(club), "We meet on Friday.");
    bot.turn(club, "hello").await;
    bot.model.script(SUMMARISE, ["Greetings.<save>Kim brings the tent.</save>"]);
    owner_says(&bot, club, "/compact", "Compacted").await;
    assert_nothing_private(&*bot.model.wait_for(SUMMARISE).await);
    assert_in_order(&bot.read(&room_note(club)), &["Friday", "Kim brings the tent."]);
    assert!(bot.files_holding("Kim brings").iter().all(|path| !path.starts_with(bot.path("workspace"))));
    assert_has(&bot.turn(club, "who?").await.raw, &["Greetings.", "Friday", "Kim brings the tent."]);
}

#[tokio::test]
async fn a_failed_summary_loses_nothing() {
    let mut bot = Bot::builder().build().await;
    bot.chat(&remarks(12)).await;
    // A refused request is tried smaller a few times.
    let refusals = || vec![refused(); 8];
    for failure in [vec!["NO_REPLY".into()], vec!["<save>only facts</save>".into()], refusals()] {
        bot.model.script(SUMMARISE, failure);
        assert_has(&bot.chat("/compact").await, &["as it was"]);
    }

    bot.model.script(SUMMARISE, refusals());
    bot.configure(json!({"agents": {"defaults": {"contextTokens": 4000}}}));
    let squeezed = bot.chat_turn("while it is too long").await;
    assert!(squeezed.contains("remark 11:") && !squeezed.contains("remark 0:"), "{}", squeezed.raw);

    bot.configure(json!({"agents": {"defaults": {"contextTokens": null}}}));
    assert_eq!(bot.chat_turn("with room again").await.user_texts().len(), 14);
}

#[tokio::test]
async fn a_kill_before_or_after_the_summary_loses_nothing_and_saves_nothing_twice() {
    let (zone, note) = far_zone();
    let mut bot = Bot::builder().defaults(json!({"userTimezone": zone})).build().await;
    let owner = bot.owner(Telegram);
    bot.chat(&remarks(25)).await;
    bot.configure(json!({"agents": {"defaults": {"contextTokens": 16_000}}}));
    bot.start().await;
    bot.model.script(SUMMARISE, [Step::stall(), Step::text(format!("{SUMMARY}<save>booked the vet</save>"))]);
    let cue = bot.ask(owner, [Step::stall(), "At last.".into()]);
    bot.model.wait_for(SUMMARISE).await;
    bot.kill();
    bot.start().await;
    bot.model.wait_for(&cue).await;
    bot.kill();
    bot.start().await;

    bot.wait_for_text(owner, "At last.").await;
    let summaries = bot.model.requests_for(SUMMARISE);
    let last = bot.model.requests_for(&cue).pop().unwrap();
    assert!(summaries.len() == 2 && summaries[1].contains("remark 0:"));
    assert_in_order(&last.raw, &[SUMMARY, "remark 24:", &cue]);
    assert_eq!(last.raw.matches(&cue).count(), 1);
    assert_eq!(bot.read(&format!("workspace/{note}")).matches("booked the vet").count(), 1);
}
