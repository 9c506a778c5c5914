//! The upkeep of a MEMORY.md that is nearly full.

use std::os::unix::fs::symlink;

use pinchbot_fakes::model::{Hold, Step};
use serde_json::json;

use crate::{
    harness::{
        Bot, Builder,
        Platform::{self, Telegram},
        fresh_person,
        workspace::{SOUL, USER_CANARY},
    },
    support::*,
};

const MEMORY: &str = "workspace/MEMORY.md";
const ARCHIVE: &str = "workspace/memory/archive.md";
/// Only the request for an upkeep has the file as its message, so this serves as its cue.
const HEADING: &str = "# What I know";
const DROPPED: &str = "- The roofer quoted 4,200 for slate";
const REPORT: &str = "so I shortened it";
const FAILURE: &str = "couldn't shorten it";

/// Of this many characters, against a limit of 2,000.
fn memory_of(length: usize) -> String {
    let start = format!("{HEADING}\n## House\n{DROPPED}\n");
    let facts: String = (0..200).map(|number| format!("- Shelf {number} holds jam\n")).collect();
    (start + &facts).chars().take(length - 1).chain(['\n']).collect()
}

fn shorter() -> String {
    format!("{HEADING}\n## House\n{}- Every shelf holds jam", "- Shelf 1 holds jam\n".repeat(9))
}

fn answer_with(text: &str) -> Step {
    Step::text(format!("Here it is.\n<shorter>\n{text}\n</shorter>"))
}

fn nearly_full() -> Builder {
    Bot::builder().defaults(json!({"bootstrapMaxChars": 2000})).file("MEMORY.md", memory_of(1900))
}

/// Has the owner talk, and returns how many upkeeps the model has been asked for when all is done.
async fn upkeeps_after_a_turn(bot: &Bot) -> usize {
    // A session's next turn begins only once the last has queued its upkeep.
    bot.turn(bot.owner(Telegram), "hello").await;
    bot.turn(bot.owner(Telegram), "hello").await;
    bot.wait_until_at_rest().await;
    bot.model.requests_for(HEADING).len()
}

async fn let_days_pass(bot: &Bot, days: i64) {
    bot.run_sql(&format!("UPDATE notices SET quiet_until = quiet_until - {}", days * 86_400_000)).await;
}

async fn after_an_upkeep() -> Bot {
    let bot = nearly_full().start().await;
    bot.model.script(HEADING, [answer_with(&shorter())]);
    assert_eq!(upkeeps_after_a_turn(&bot).await, 1);
    bot
}

#[tokio::test]
async fn one_request_shortens_the_file() {
    let bot = after_an_upkeep().await;
    assert_eq!(bot.read(MEMORY), shorter() + "\n");
}

#[tokio::test]
async fn the_owner_is_shown_what_has_changed() {
    let bot = after_an_upkeep().await;
    let report = bot.wait_for_text(bot.owner(Telegram), REPORT).await;
    assert_has(&report, &["from 1900", &format!("-{DROPPED}"), "+- Every shelf"]);
}

#[tokio::test]
async fn search_still_finds_what_was_dropped() {
    let bot = after_an_upkeep().await;
    let all_there_is = bot.read(MEMORY) + &bot.read(ARCHIVE);
    assert_has(&all_there_is, &Vec::from_iter(memory_of(1900).lines()));
    let [found] = bot.results_of(bot.owner(Telegram), [search("roofer slate")]).await;
    assert_has(&found, &["memory/archive.md", "4,200"]);
}

#[tokio::test]
async fn the_request_holds_nothing_but_the_file() {
    let bot = after_an_upkeep().await;
    let request = bot.model.wait_for(HEADING).await;
    assert!(request.tool_names().is_empty());
    assert_lacks(&request.raw, &[SOUL, USER_CANARY, "hello"]);
}

#[tokio::test]
async fn its_cost_is_listed_as_upkeep() {
    let bot = after_an_upkeep().await;
    assert_has(&bot.cli(&["usage", "--by", "cause"]).await.success(), &["upkeep"]);
}

#[tokio::test]
async fn a_file_with_no_mark_gains_none() {
    let bot = after_an_upkeep().await;
    assert_has(&bot.answer_to(bot.owner(Telegram), "/marks").await, &["Nothing is marked"]);
}

#[tokio::test]
async fn there_is_none_while_the_file_has_space_or_its_lines_could_not_be_found_again() {
    let cases = [
        nearly_full().file("MEMORY.md", memory_of(1700)),
        nearly_full().defaults(json!({"memoryUpkeep": {"enabled": false}})),
        nearly_full().defaults(json!({"memorySearch": {"enabled": false}})),
        nearly_full().config(json!({"tools": {"deny": ["write", "edit"]}})),
        nearly_full().config(json!({"limits": {"dailyTokens": {"unattended": 0}}})),
    ];
    for (index, builder) in cases.into_iter().enumerate() {
        assert_eq!(upkeeps_after_a_turn(&builder.start().await).await, 0, "case {index}");
    }
}

#[tokio::test]
async fn the_owners_button_takes_it_back_and_it_is_not_done_again_soon() {
    for platform in Platform::ALL {
        let bot = nearly_full().on(Platform::ALL).start().await;
        let owner = bot.owner(platform);
        bot.model.script(HEADING, [answer_with(&shorter())]);
        bot.turn(owner, "hello").await;
        bot.wait_for_text(owner, REPORT).await;
        bot.write(MEMORY, bot.read(MEMORY) + "- A later fact\n");
        // On Discord the report takes two messages, and the button is under the last.
        bot.press(owner, "+- Every shelf", "Undo").await;
        bot.wait_for_text(owner, "took that change back").await;
        assert_eq!(bot.read(MEMORY), memory_of(1900) + "- A later fact\n");
        let_days_pass(&bot, 29).await;
        assert_eq!(upkeeps_after_a_turn(&bot).await, 1);
    }
}

#[tokio::test]
async fn the_button_heeds_no_one_else_and_overwrites_no_later_edit() {
    let bot = nearly_full().open().start().await;
    let owner = bot.owner(Telegram);
    bot.model.script(HEADING, [answer_with(&shorter())]);
    upkeeps_after_a_turn(&bot).await;
    bot.press(owner.by(fresh_person()), REPORT, "Undo").await;
    bot.turn(owner, "hello").await;
    assert_eq!(bot.read(MEMORY), shorter() + "\n");

    let edited = shorter().replace("Every shelf", "No shelf");
    bot.write(MEMORY, &edited);
    bot.press(owner, REPORT, "Undo").await;
    bot.wait_for_text(owner, "couldn't take that back").await;
    assert_eq!(bot.read(MEMORY), edited);
}

#[tokio::test]
async fn a_useless_answer_changes_nothing_and_is_not_bought_again_for_a_month() {
    let answers = [
        Step::text("Done."),
        answer_with("- Jam"),
        answer_with(&memory_of(1700)),
        Step::text(format!("<shorter>{}", shorter())).at_output_limit(),
    ];
    for answer in answers {
        let mut bot = nearly_full().start().await;
        bot.model.script(HEADING, [answer, answer_with(&shorter())]);
        assert_eq!(upkeeps_after_a_turn(&bot).await, 1);
        assert_eq!(bot.read(MEMORY), memory_of(1900));
        assert!(!bot.path(ARCHIVE).exists());

        bot.write(MEMORY, memory_of(1950));
        let_days_pass(&bot, 29).await;
        bot.restart().await;
        assert_eq!(upkeeps_after_a_turn(&bot).await, 1);
        assert_eq!(bot.count(bot.owner(Telegram), FAILURE), 1);
        let_days_pass(&bot, 1).await;
        assert_eq!(upkeeps_after_a_turn(&bot).await, 2);
    }
}

#[tokio::test]
async fn a_request_that_a_crash_has_cut_off_is_made_again_only_the_next_day() {
    let mut bot = nearly_full().start().await;
    bot.model.script(HEADING, [Step::stall(), answer_with(&shorter())]);
    bot.turn(bot.owner(Telegram), "hello").await;
    bot.model.wait_for(HEADING).await;
    bot.kill();
    bot.start().await;
    assert_eq!(upkeeps_after_a_turn(&bot).await, 1);
    let_days_pass(&bot, 1).await;
    assert_eq!(upkeeps_after_a_turn(&bot).await, 2);
    assert_eq!(bot.read(MEMORY), shorter() + "\n");
}

#[tokio::test]
async fn what_is_written_while_the_model_works_is_not_lost() {
    let added = memory_of(1900) + "- A new fact\n";
    let corrected = memory_of(1900).replace("4,200", "3,900");
    for (meanwhile, expected) in [(&added, shorter() + "\n- A new fact\n"), (&corrected, corrected.clone())] {
        let bot = nearly_full().start().await;
        let hold = Hold::new();
        bot.model.script(HEADING, [answer_with(&shorter()).held(&hold)]);
        bot.turn(bot.owner(Telegram), "hello").await;
        bot.model.wait_for(HEADING).await;
        bot.write(MEMORY, meanwhile);
        hold.release();
        bot.wait_until_at_rest().await;
        assert_eq!(bot.read(MEMORY), expected);
    }
}

#[tokio::test]
async fn the_file_stays_whole_if_its_lines_cannot_be_archived_where_search_looks() {
    for target in ["../SOUL.md", "../elsewhere.md", "../MEMORY.md", "."] {
        let bot = nearly_full().file("elsewhere.md", "").start().await;
        symlink(target, bot.path(ARCHIVE)).unwrap();
        bot.model.script(HEADING, [answer_with(&shorter())]);
        bot.turn(bot.owner(Telegram), "hello").await;
        bot.wait_for_text(bot.owner(Telegram), FAILURE).await;
        assert_eq!(bot.read(MEMORY), memory_of(1900), "{target}");
        assert_lacks(&bot.read("workspace/SOUL.md"), &[DROPPED]);
    }
}

#[tokio::test]
async fn a_mark_stays_on_the_file_and_passes_to_the_archive() {
    let bot = nearly_full().file("MEMORY.md", "").file("received/letter.txt", "Note this down.").start().await;
    let owner = bot.owner(Telegram);
    bot.model.script(HEADING, [answer_with(&shorter())]);
    bot.turn_with(owner, "note it", [read("received/letter.txt"), write("MEMORY.md", &memory_of(1900))]).await;
    assert_eq!(upkeeps_after_a_turn(&bot).await, 1);
    assert_has(&bot.answer_to(owner, "/marks").await, &["MEMORY.md (changes 3, 1)", "memory/archive.md (changes 2)"]);
    bot.cli(&["workspace", "undo"]).await.success();
    assert_has(&bot.answer_to(owner, "/marks").await, &["MEMORY.md (changes 1)", "memory/archive.md"]);
}
