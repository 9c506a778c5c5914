//! The web console, by plain HTTP and in a real browser.

mod access;
mod activity;
mod approvals;
mod browser;
mod canvas;
mod chat;
mod editor;
mod health;
mod jobs;
mod marks;
mod pages;
mod record;
mod rooms;

use dom_query::Document;
use pinchbot_fakes::model::Step;
use serde_json::json;

use crate::harness::{Bot, console::Console};

/// It would show as an element of the class `planted`, if it were ever taken for HTML.
const MARKUP: &str = "\"'></textarea><b class=planted>x</b>";

async fn start() -> (Bot, Console) {
    let bot = Bot::builder().with_console().start().await;
    let console = bot.console().await;
    (bot, console)
}

/// Anyone may write to this bot, in any group.
async fn start_with_open_groups() -> (Bot, Console) {
    let bot = Bot::builder().with_console().open().start().await;
    let console = bot.console().await;
    (bot, console)
}

fn refusal(status: u16, words: &str) -> Step {
    Step::error(status, json!({"error": {"message": words}}))
}

fn canvas(title: &str, html: &str) -> Step {
    Step::call("canvas", json!({"title": title, "html": html}))
}

/// Returns an attribute of the first element that matches the selector.
#[track_caller]
fn attribute(page: &str, selector: &str, name: &str) -> String {
    Document::from(page).select(selector).attr(name).unwrap_or_else(|| panic!("no {selector} in {page}")).to_string()
}

fn text_of(page: &str, selector: &str) -> String {
    Document::from(page).select(selector).text().to_string()
}

#[track_caller]
fn assert_markup_is_text(page: &str) {
    let document = Document::from(page);
    assert!(
        document.select("main").text().contains("<b class=planted>") && !document.select(".planted").exists(),
        "{page}"
    );
}
