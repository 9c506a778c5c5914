//! The chat and the canvas.

use pinchbot_fakes::model::KEY;

use super::*;
use crate::{
    harness::{Platform::Telegram, workspace::MEMORY_CANARY},
    support::*,
};

#[tokio::test]
async fn it_is_the_owners_private_chat_and_its_text_stays_text() {
    let (mut bot, console) = start().await;
    bot.turn(bot.owner(Telegram), "said on the phone").await;
    bot.model.script("hello there", [Step::text(format!("**Hi** {MARKUP} {KEY}"))]);
    let text = format!("hello there\r\n{MARKUP}");
    for _ in 0..2 {
        console.submit("chat", &[("form", "7"), ("text", &text)]).await;
    }
    let page = console.until("chat", "<strong>Hi</strong>").await;
    assert_markup_is_text(&page);
    assert_eq!(text_of(&page, ".typed"), format!("hello there\n{MARKUP}"));
    assert_lacks(&page, &[KEY]);
    let requests = bot.model.requests_for("hello there");
    assert_has(&requests[0].raw, &[MEMORY_CANARY, "said on the phone"]);
    assert_eq!((requests.len(), bot.texts(bot.owner(Telegram)).len()), (1, 1));

    bot.restart().await;
    let console = bot.console().await;
    assert_has(&console.page("chat").await, &["hello there"]);
    console.say("/forget").await;
    assert_lacks(&console.say("/forget yes").await, &["hello there"]);
}

#[tokio::test]
async fn it_needs_no_bot_token() {
    let bot = Bot::builder().on([]).with_console().start().await;
    let console = bot.console().await;
    bot.model.script("quiet please", ["NO_REPLY"]);
    console.say("quiet please").await;
    console.until("chat", " 🦄</footer>").await;
    console.say("hello").await;
    console.until("chat", "Noted.").await;
    assert_has(&console.page("health").await, &["no bot token"]);
    assert_eq!(console.post("chat", &[("form", "1"), ("text", &"a".repeat(100_001))]).await.status(), 400);
}

#[tokio::test]
async fn a_file_arrives_as_a_download_and_a_button_can_be_pressed() {
    let (bot, console) = start().await;
    bot.write("workspace/a page.html", MARKUP);
    let buttons = json!({"message": "Tea?", "buttons": [[{"text": "Yes please", "callback_data": "tea"}]]});
    let steps =
        [Step::call("message", json!({"media": "a page.html"})), Step::call("message", buttons), "Sent.".into()];
    bot.model.script("send it", steps);
    console.say("send it").await;
    let page = console.until("chat", "Sent.").await;
    let file = console.get(&attribute(&page, "a.chip", "href")).await;
    assert_eq!(file.headers()["content-disposition"], "attachment; filename*=UTF-8''a%20page.html");
    assert_eq!(file.text().await.unwrap(), MARKUP);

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
async fn the_canvas_is_offered_only_in_private_and_is_framed_without_rights() {
    let bot = Bot::builder().with_console().open().start().await;
    let console = bot.console().await;
    let steps = [canvas(MARKUP, &format!("<h1>Plan</h1>{KEY}")), canvas("Huge", &"x".repeat(300_000))];
    let [drawn, refused] = bot.results_of(bot.owner(Telegram), steps).await;
    assert_has(&drawn, &["Canvas page"]);
    assert_has(&refused, &["at most 256 KB"]);
    for seat in [bot.group(Telegram), bot.guest(Telegram)] {
        let requests = bot.turn_with(seat, "draw", [canvas("From a room", "<p>no")]).await;
        assert!(!requests[0].tool_names().contains(&"canvas"));
    }

    let page = console.page("canvas").await;
    assert_markup_is_text(&page);
    assert_lacks(&page, &["From a room", "<h1>Plan"]);
    assert_eq!(attribute(&page, "iframe", "sandbox"), "");
    let frame = console.get(&attribute(&page, "iframe", "src")).await;
    assert!(frame.headers()["content-security-policy"].to_str().unwrap().starts_with("sandbox; default-src 'none'"));
    assert_has(&frame.text().await.unwrap(), &["<h1>Plan</h1>[secret]"]);
}
