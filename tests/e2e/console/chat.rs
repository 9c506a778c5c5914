//! The owner's chat in the console.

use pinchbot_fakes::model::KEY;

use super::*;
use crate::{
    harness::{Platform::Telegram, workspace::MEMORY_CANARY},
    support::*,
};

#[tokio::test]
async fn it_is_the_owners_private_chat() {
    let (bot, console) = start().await;
    bot.turn(bot.owner(Telegram), "said on the phone").await;
    console.say("hello there").await;
    console.until("chat", "Noted.").await;
    let requests = bot.model.requests_for("hello there");
    assert_has(&requests[0].raw, &[MEMORY_CANARY, "said on the phone"]);
    assert_eq!((requests.len(), bot.texts(bot.owner(Telegram)).len()), (1, 1));
}

#[tokio::test]
async fn the_chat_shows_markup_as_text_and_masks_keys() {
    let (bot, console) = start().await;
    bot.model.script("hello there", [Step::text(format!("**Hi** {MARKUP} {KEY}"))]);
    let text = format!("hello there\r\n{MARKUP}");
    console.say(&text).await;
    let page = console.until("chat", "<strong>Hi</strong>").await;
    assert_markup_is_text(&page);
    assert_eq!(text_of(&page, ".typed"), format!("hello there\n{MARKUP}"));
    assert_lacks(&page, &[KEY]);
}

#[tokio::test]
async fn a_form_that_is_sent_twice_is_one_message() {
    let (bot, console) = start().await;
    let text = "hello there";
    for _ in 0..2 {
        console.submit("chat", &[("form", "7"), ("text", text)]).await;
    }
    assert_eq!(text_of(&console.until("chat", "Noted.").await, ".typed"), text);
    assert_eq!(bot.model.requests_for(text).len(), 1);
}

#[tokio::test]
async fn the_chat_outlasts_a_restart_until_it_is_forgotten() {
    let (mut bot, console) = start().await;
    console.say("hello there").await;
    console.until("chat", "Noted.").await;
    bot.restart().await;
    let console = bot.console().await;
    assert_has(&console.page("chat").await, &["hello there"]);
    console.say("/forget").await;
    assert_lacks(&console.say("/forget yes").await, &["hello there"]);
}

async fn start_without_a_token() -> (Bot, Console) {
    let bot = Bot::builder().on([]).with_console().start().await;
    let console = bot.console().await;
    (bot, console)
}

#[tokio::test]
async fn it_needs_no_bot_token() {
    let (_bot, console) = start_without_a_token().await;
    console.say("hello").await;
    console.until("chat", "Noted.").await;
    assert_has(&console.page("health").await, &["no bot token"]);
}

#[tokio::test]
async fn a_silent_answer_shows_as_the_bots_emoji() {
    let (bot, console) = start_without_a_token().await;
    bot.model.script("quiet please", ["NO_REPLY"]);
    console.say("quiet please").await;
    console.until("chat", " 🦄</footer>").await;
}

#[tokio::test]
async fn a_message_that_is_too_long_is_refused() {
    let (_bot, console) = start_without_a_token().await;
    assert_eq!(console.post("chat", &[("form", "1"), ("text", &"a".repeat(100_001))]).await.status(), 400);
}

#[tokio::test]
async fn a_file_arrives_as_a_download() {
    let (bot, console) = start().await;
    bot.write("workspace/a page.html", MARKUP);
    bot.model.script("send it", [Step::call("message", json!({"media": "a page.html"})), "Sent.".into()]);
    console.say("send it").await;
    let page = console.until("chat", "Sent.").await;
    let file = console.get(&attribute(&page, "a.chip", "href")).await;
    assert_eq!(file.headers()["content-disposition"], "attachment; filename*=UTF-8''a%20page.html");
    assert_eq!(file.text().await.unwrap(), MARKUP);
}

#[tokio::test]
async fn a_button_can_be_pressed() {
    let (bot, console) = start().await;
    let buttons = json!({"message": "Tea?", "buttons": [[{"text": "Yes please", "callback_data": "tea"}]]});
    bot.model.script("send it", [Step::call("message", buttons), "Sent.".into()]);
    console.say("send it").await;
    let page = console.until("chat", "Sent.").await;
    console.submit(&attribute(&page, "form.actions", "action"), &[("button", "0")]).await;
    bot.model.wait_until("the press", |seen| seen.newest_user_text().contains("Yes please")).await;
}

#[tokio::test]
async fn each_of_the_owners_agents_has_a_chat_and_anothers_agent_has_none() {
    let list = json!([{"id": "main"}, {"id": "work"}, {"id": "guest", "ownerAllowFrom": ["telegram:55"]}]);
    let mut bot = Bot::builder().with_console().config(json!({"agents": {"list": list}})).build().await;
    bot.write("workspace-work/SOUL.md", "Only about work.");
    bot.start().await;
    let console = bot.console().await;
    console.submit("chat?agent=work", &[("form", "1"), ("text", "at the office")]).await;
    console.until("chat?agent=work", "Noted.").await;
    assert_has(&bot.model.requests()[0].system(), &["Only about work."]);
    assert_lacks(&console.page("chat").await, &["at the office", "agent=guest"]);
    assert_eq!(console.get("workspace?agent=guest").await.status(), 400);
}

#[tokio::test]
async fn an_answer_shows_while_it_is_written_and_then_takes_that_place() {
    let (bot, console) = start().await;
    let hold = pinchbot_fakes::model::Hold::new();
    bot.model.script("a story", [Step::text("Once upon a time ").and_after(&hold, "it ended.")]);
    console.say("a story").await;
    assert_lacks(&console.until("chat", "Once upon a time").await, &["it ended."]);
    hold.release();
    assert_eq!(console.until("chat", "it ended.").await.matches("Once upon a time").count(), 1);
}

async fn upload(console: &Console, bytes: Vec<u8>) -> reqwest::Response {
    let origin = console.link.origin().ascii_serialization();
    console.request(reqwest::Method::POST, "file").header("origin", origin).body(bytes).send().await.unwrap()
}

#[tokio::test]
async fn an_upload_reaches_the_model_and_stays_in_the_chat_until_that_is_forgotten() {
    let (bot, console) = start().await;
    let id = upload(&console, "Sow the leeks in March.".into()).await.text().await.unwrap();
    let list = format!("{id} ../my plan.txt");
    console.submit("chat", &[("form", "1"), ("text", ""), ("uploads", &list)]).await;
    let page = console.until("chat", "Noted.").await;
    assert_has(&bot.model.requests()[0].raw, &["Sow the leeks in March."]);
    assert_eq!(console.page(&attribute(&page, ".own a.chip", "href")).await, "Sow the leeks in March.");

    console.say("/forget").await;
    console.say("/forget yes").await;
    crate::harness::eventually("the erasure", async || bot.files_holding("Sow the leeks").is_empty()).await;
}

#[tokio::test]
async fn an_upload_over_the_limit_is_refused_and_not_kept() {
    let bot = Bot::builder().with_console().config(json!({"limits": {"downloadBytes": 2048}})).start().await;
    let console = bot.console().await;
    assert_eq!(upload(&console, vec![b'a'; 2048]).await.status(), 200);
    assert_has(&upload(&console, vec![b'z'; 2049]).await.text().await.unwrap(), &["at most 2 KB"]);
    assert!(bot.files_holding(&"z".repeat(100)).is_empty());
    assert_eq!(console.post("chat", &[("form", "1"), ("text", "a"), ("uploads", "7 unknown.txt")]).await.status(), 400);
}
