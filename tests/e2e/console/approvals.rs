//! Answering approvals in the console.

use super::*;
use crate::{
    harness::{Platform::Telegram, workspace::SOUL},
    support::*,
};

#[tokio::test]
async fn a_pairing_is_answered_on_the_approvals_page() {
    let (bot, console) = start().await;
    let guest = bot.guest(Telegram);
    bot.say(guest, "hello?");
    let code = attribute(&console.until("approvals", "wants to talk").await, "[name=code]", "value");
    assert_eq!(console.post("approvals", &[("code", &code), ("choice", "")]).await.status(), 400);
    assert_has(
        &console.submit("approvals", &[("code", &code), ("choice", "yes")]).await,
        &["Allowed:", "Nothing is waiting"],
    );
    assert_has(&console.submit("approvals", &[("code", &code), ("choice", "no")]).await, &["Allowed:"]);
    assert_has(
        &console.submit("approvals", &[("code", "NOSUCH"), ("choice", "yes")]).await,
        &["unknown or has expired"],
    );
    bot.turn(guest, "thanks").await;
}

#[tokio::test]
async fn an_edit_is_declined_on_the_approvals_page() {
    let (bot, console) = start_with_open_groups().await;
    let owner = bot.owner(Telegram);
    bot.ask(owner, [write("SOUL.md", MARKUP), "Left alone.".into()]);
    let page = console.until("approvals", "Groups can read").await;
    assert_markup_is_text(&page);
    console.submit("approvals", &[("code", &attribute(&page, "[name=code]", "value")), ("choice", "no")]).await;
    bot.wait_for_text(owner, "Left alone.").await;
    assert_has(&bot.read("workspace/SOUL.md"), &[SOUL]);
}

#[tokio::test]
async fn an_edit_is_approved_by_its_button_in_the_chat() {
    let (bot, console) = start_with_open_groups().await;
    bot.model.script("be bold", [write("SOUL.md", "Bold."), "Changed.".into()]);
    console.say("be bold").await;
    let page = console.until("chat", ">Allow</button>").await;
    console.submit(&attribute(&page, "form.actions", "action"), &[("button", "0")]).await;
    assert_lacks(&console.until("chat", "Changed.").await, &[">Allow</button>"]);
    assert_eq!(bot.read("workspace/SOUL.md"), "Bold.");
}

#[tokio::test]
async fn the_chat_says_what_was_decided_on_the_approvals_page() {
    let (bot, console) = start_with_open_groups().await;
    bot.model.script("be bold", [write("SOUL.md", "Bold."), "Left alone.".into()]);
    console.say("be bold").await;
    console.until("chat", ">Allow</button>").await;
    let code = attribute(&console.page("approvals").await, "[name=code]", "value");
    console.submit("approvals", &[("code", &code), ("choice", "no")]).await;
    assert_has(&text_of(&console.page("chat").await, ".outcome"), &["Denied", "SOUL.md"]);
}
