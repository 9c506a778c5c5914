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

/// Stores copies of the oldest canvas page, or with `page` as `NULL` so many lines of chat.
async fn add_rows(bot: &Bot, count: usize, page: &str) {
    let sql = format!(
        "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})
         INSERT INTO console_lines (session, message, line, page)
         SELECT session, 'copy-' || n, replace(replace(line, message, 'copy-' || n), 'Sowing', 'Copy'), {page}
         FROM numbers, console_lines WHERE id = (SELECT min(id) FROM console_lines WHERE page IS NOT NULL)"
    );
    bot.run_sql(&sql).await;
}

#[tokio::test]
async fn a_canvas_page_outlasts_the_chat_and_its_pruning() {
    let (bot, console) = start().await;
    bot.results_of(bot.owner(Telegram), [canvas("Sowing", "<h1>Beans in May</h1>")]).await;
    add_rows(&bot, 300, "NULL").await;
    console.say("one more line").await;
    assert_lacks(&console.until("chat", "Noted.").await, &["Sowing"]);
    assert_eq!(bot.count_rows("SELECT count(*) FROM console_lines WHERE page IS NULL").await, 200);

    let page = console.page("canvas").await;
    assert_eq!(text_of(&page, "#easel .tabs"), "Sowing");
    assert_has(&console.page(&attribute(&page, "iframe", "src")).await, &["Beans in May"]);
}

#[tokio::test]
async fn a_canvas_page_that_the_first_release_stored_still_opens() {
    let (bot, console) = start().await;
    let line = r#"{"message":"canvas-1f","at":"2027-01-01T10:00:00Z","said":{"canvas":"Sowing"},"buttons":[],"reaction":null}"#;
    let values = format!("('main:main', 'canvas-1f', '{line}', '<h1>Beans in May</h1>')");
    bot.run_sql(&format!("INSERT INTO console_lines (session, message, line, page) VALUES {values}")).await;
    let page = console.page("canvas").await;
    assert_has(&console.page(&attribute(&page, "iframe", "src")).await, &["Beans in May"]);
}

#[tokio::test]
async fn a_full_canvas_refuses_a_page_until_the_owner_removes_one() {
    let (bot, console) = start().await;
    let owner = bot.owner(Telegram);
    bot.results_of(owner, [canvas("Sowing", "<p>first")]).await;
    add_rows(&bot, 198, "page").await;
    let [last, refused] = bot.results_of(owner, [canvas("Last", "<p>fits"), canvas("Extra", "<p>no")]).await;
    assert_eq!([last.contains("full"), refused.contains("full at 200 pages")], [false, true]);
    bot.wait_for_text(owner, "I can draw no more").await;
    let page = console.page("canvas").await;
    assert_has(&page, &["full at 200 pages", "Sowing", "Last"]);

    let shown = attribute(&page, "#easel input[name=message]", "value");
    assert_lacks(&console.submit("canvas", &[("message", &shown)]).await, &["Last", "full at"]);
    bot.results_of(owner, [canvas("Extra", "<p>yes")]).await;
    assert_has(&console.page("canvas").await, &["Sowing", "Extra"]);
}
