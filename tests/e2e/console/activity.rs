//! The Activity page's causes, names, filters and older pages.

use super::*;
use crate::{harness::Platform::Telegram, support::*};

#[tokio::test]
async fn a_failed_turn_shows_what_the_provider_said() {
    let (bot, console) = start_with_open_groups().await;
    bot.ask(bot.group(Telegram), [refusal(402, "Insufficient credits")]);
    assert_has(&console.until("activity?show=failed", ">failed<").await, &["out of credit", "Insufficient credits"]);
}

/// Also returns the first page of Activity, which the chatter fills.
async fn with_a_message_under_much_chatter() -> (Bot, Console, String) {
    let (bot, console) = start_with_open_groups().await;
    let group = bot.group(Telegram);
    bot.turn(group, "the wanted one").await;
    for line in 0..55 {
        bot.say(group, &format!("chatter {line}."));
    }
    let newest = console.until("activity", "chatter 54.").await;
    (bot, console, newest)
}

#[tokio::test]
async fn an_older_page_goes_on_where_the_newest_ends() {
    let (_bot, console, newest) = with_a_message_under_much_chatter().await;
    assert_lacks(&newest, &["the wanted one"]);
    let older = console.page(&attribute(&newest, "[rel=next]", "href")).await;
    assert_has(&older, &["the wanted one", "chatter 4."]);
    assert_lacks(&older, &["chatter 5.", "rel=\"next\""]);
}

#[tokio::test]
async fn a_filter_finds_a_message_under_much_chatter() {
    let (_bot, console, _) = with_a_message_under_much_chatter().await;
    let addressed = console.page("activity?show=addressed").await;
    assert_has(&addressed, &["the wanted one"]);
    assert_lacks(&addressed, &["chatter 54."]);
}

#[tokio::test]
async fn a_chats_name_leads_to_its_messages_alone() {
    let (bot, console) = start_with_open_groups().await;
    bot.turn(bot.group(Telegram), "in the first").await;
    bot.turn(bot.group(Telegram), "in the second").await;
    let page = console.page(&attribute(&console.page("activity").await, "#feed .place", "href")).await;
    assert_has(&page, &["in the second"]);
    assert_lacks(&page, &["in the first"]);
}

#[tokio::test]
async fn a_refused_sender_a_refused_group_and_a_job_have_names() {
    let (bot, console) = start().await;
    let stranger = bot.guest(Telegram);
    let group = bot.group(Telegram);
    bot.say(stranger, "hello?");
    bot.say(group, &group.addressed("hello?"));
    bot.cli(&["cron", "add", "--every", "1d", "--prompt", "Tidy up"]).await.success();
    bot.cli(&["cron", "run", "1"]).await.success();
    console.until("activity", "Tidy up").await;
    let page = console.until("activity", &format!("“Group{}”", group.chat)).await;
    assert_has(&page, &[&format!("the direct chat with “User{}”", stranger.sender), ">job 1<"]);
}

#[tokio::test]
async fn a_webhooks_run_has_the_webhooks_name() {
    let bot = Bot::builder().with_console().webhook("builds", json!({"prompt": "Sum it up."})).start().await;
    bot.webhooks().await.send("builds", "The tests are red").await;
    assert_has(&bot.console().await.until("activity", "The tests are red").await, &[">webhook builds<"]);
}
