//! The canvas, on which the model draws pages for the owner.

use pinchbot_fakes::model::KEY;

use super::*;
use crate::{harness::Platform::Telegram, support::*};

#[tokio::test]
async fn the_canvas_is_offered_only_in_private() {
    let bot = Bot::builder().with_console().open().start().await;
    let console = bot.console().await;
    for seat in [bot.group(Telegram), bot.guest(Telegram)] {
        let requests = bot.turn_with(seat, "draw", [canvas("From a room", "<p>no")]).await;
        assert!(!requests[0].tool_names().contains(&"canvas"));
    }
    assert_lacks(&console.page("canvas").await, &["From a room"]);
}

#[tokio::test]
async fn a_canvas_page_that_is_too_large_is_refused() {
    let (bot, console) = start().await;
    let [refused] = bot.results_of(bot.owner(Telegram), [canvas("Huge", &"x".repeat(300_000))]).await;
    assert_has(&refused, &["at most 256 KB"]);
    assert_lacks(&console.page("canvas").await, &["Huge"]);
}

#[tokio::test]
async fn a_canvas_page_is_framed_without_rights() {
    let (bot, console) = start().await;
    let [drawn] = bot.results_of(bot.owner(Telegram), [canvas(MARKUP, &format!("<h1>Plan</h1>{KEY}"))]).await;
    assert_has(&drawn, &["Canvas page"]);

    let page = console.page("canvas").await;
    assert_markup_is_text(&page);
    assert_lacks(&page, &["<h1>Plan"]);
    assert_eq!(attribute(&page, "iframe", "sandbox"), "");
    let frame = console.get(&attribute(&page, "iframe", "src")).await;
    assert!(frame.headers()["content-security-policy"].to_str().unwrap().starts_with("sandbox; default-src 'none'"));
    assert_has(&frame.text().await.unwrap(), &["<h1>Plan</h1>[secret]"]);
}

/// Stores `count` copies of the oldest canvas page. If `page` is `NULL`, they are plain lines of chat.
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
