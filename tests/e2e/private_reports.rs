//! No report shows the bot's owner what another person told their own agent in private.

use pinchbot_fakes::model::Step;
use serde_json::json;

use crate::{
    harness::{Bot, Platform::Telegram, Seat, console::Console, fresh_person},
    jobs::add,
    subagents::spawn,
    support::*,
};

const SECRET: &str = "canary-confided";

/// Sam has put the secret in a message, a file and its name, a job, a subagent's task and a provider's refusal.
async fn after_sam_has_confided() -> (Bot, Seat) {
    let sam = fresh_person();
    let list = json!([{"id": "main"}, {"id": "sam", "ownerAllowFrom": [format!("telegram:{sam}")]}]);
    let mut bot = Bot::builder().with_console().config(json!({"agents": {"list": list}})).build().await;
    bot.write("workspace-sam/MEMORY.md", SECRET);
    bot.start().await;
    let sam = bot.direct(Telegram, sam);
    bot.turn(bot.owner(Telegram), "the-owners-words").await;
    let job = add(json!({"every": "1d", "name": SECRET, "text": SECRET}));
    bot.turn_with(sam, SECRET, [write(&format!("{SECRET}.md"), SECRET), job, spawn(SECRET)]).await;
    bot.wait_until_at_rest().await;
    bot.ask(sam, vec![Step::error(400, json!({"error": {"message": format!("Refused: {SECRET}")}})); 4]);
    bot.wait_for_text(sam, "Sorry").await;
    bot.wait_until_at_rest().await;
    (bot, sam)
}

/// The numbers of Sam's messages, and of the jobs and subagents that came of them.
async fn private_ids(bot: &Bot) -> Vec<String> {
    let entries = report(bot, "why").await;
    let private = entries.as_array().unwrap().iter().filter(|entry| entry["is_private"] == true);
    let ids: Vec<_> = private.map(|entry| entry["id"].to_string()).collect();
    assert!(ids.len() >= 3, "{entries}");
    ids
}

#[tokio::test]
async fn the_command_line_says_that_something_happened_and_not_what() {
    let (bot, _) = after_sam_has_confided().await;
    for command in ["why", "status", "cron --agent sam", "cron --agent sam list 1", "workspace log"] {
        let arguments: Vec<_> = command.split(' ').collect();
        let text = bot.cli(&arguments).await.success();
        assert_has(&text, &["(private)"]);
        assert_lacks(&format!("{text}{}", report(&bot, command).await), &[SECRET]);
    }
    assert_has(&bot.cli(&["why"]).await.success(), &["the-owners-words", "delivered", "failed"]);
    for command in ["sessions", "usage", "cron --agent sam update 1 --every 2d", "workspace undo 1"] {
        assert_lacks(&report(&bot, command).await.to_string(), &[SECRET]);
    }
}

#[tokio::test]
async fn a_report_that_would_be_all_their_words_is_refused() {
    let (bot, _) = after_sam_has_confided().await;
    let past_turns = private_ids(&bot).await.into_iter().map(|id| format!("prompt --turn {id}"));
    let others = [
        "prompt --agent sam",
        "prompt --agent sam --as subagent",
        "sessions show sam:main",
        "workspace log 1",
        "workspace marks --agent sam",
    ];
    for command in past_turns.chain(others.map(String::from)) {
        let error = bot.cli(&command.split(' ').collect::<Vec<_>>()).await.failure();
        assert_has(&error, &["private to whoever owns the agent sam"]);
    }
    assert_lacks(&bot.cli(&["prompt", "--agent", "sam", "--as", "group"]).await.success(), &[SECRET]);
}

#[tokio::test]
async fn no_page_of_the_console_has_their_words() {
    let (bot, _) = after_sam_has_confided().await;
    let console = bot.console().await;
    assert_has(&console.page("activity").await, &["the-owners-words", "Private to the person"]);
    let pages = Console::PAGES.into_iter().flat_map(|page| [page.to_owned(), format!("{page}?agent=sam")]);
    for page in pages.chain(private_ids(&bot).await.iter().map(|id| format!("prompt?turn={id}"))) {
        assert_lacks(&console.get(&page).await.text().await.unwrap(), &[SECRET]);
    }
}

#[tokio::test]
async fn why_shows_each_person_only_their_own_words() {
    let (bot, sam) = after_sam_has_confided().await;
    let to_the_owner = bot.answer_to(bot.owner(Telegram), "/why").await;
    assert_has(&to_the_owner, &["the-owners-words", "(private)"]);
    assert_lacks(&to_the_owner, &[SECRET]);
    let to_sam = bot.answer_to(sam, "/why").await;
    assert_has(&to_sam, &[SECRET]);
    assert_lacks(&to_sam, &["the-owners-words"]);
}

#[tokio::test]
async fn the_owner_hears_that_a_model_failed_without_what_the_provider_quoted() {
    let (bot, _) = after_sam_has_confided().await;
    let owner = bot.owner(Telegram);
    assert_has(&bot.wait_for_text(owner, "gave no answer").await, &["(private)"]);
    assert_eq!(bot.count(owner, SECRET), 0);
    assert_lacks(&bot.log(), &[SECRET]);
}

#[tokio::test]
async fn their_words_stay_private_once_their_agent_has_left_the_config() {
    let (mut bot, _) = after_sam_has_confided().await;
    bot.kill();
    bot.configure(json!({"agents": {"list": [{"id": "main"}]}}));
    for command in ["why", "status", "workspace log"] {
        assert_lacks(&report(&bot, command).await.to_string(), &[SECRET]);
    }
}
