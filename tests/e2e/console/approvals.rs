//! Answering approvals in the console.

use super::*;
use crate::{
    harness::{Platform::Telegram, media::picture, workspace::SOUL},
    sandbox::has_sandbox,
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
    assert_has(
        &console.submit("approvals", &[("code", &code), ("choice", "no")]).await,
        &["settled earlier", "Allowed:"],
    );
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

#[tokio::test]
async fn a_request_names_its_agent_and_an_always_is_said_to_last() {
    if !has_sandbox().await {
        return;
    }
    let list = json!([{"id": "main"}, {"id": "work"}]);
    let bot = Bot::builder().with_console().config(json!({"agents": {"list": list}})).start().await;
    let console = bot.console().await;
    bot.model.script("make it", [Step::call("exec", json!({"command": "mkdir reports"})), "Made.".into()]);
    console.submit("chat?agent=work", &[("form", "1"), ("text", "make it")]).await;
    let page = console.until("approvals", "mkdir reports").await;
    assert_eq!(text_of(&page, ".asker"), "The agent work asks");
    let answer = [("code", &*attribute(&page, "[name=code]", "value")), ("choice", "always")];
    assert_has(&console.submit("approvals", &answer).await, &["This permission lasts"]);
}

#[tokio::test]
async fn a_picture_for_another_chat_is_shown_while_its_request_is_open() {
    let (bot, console) = start_with_open_groups().await;
    let group = bot.group(Telegram);
    bot.turn(group, "hello").await;
    bot.write("workspace/crab.png", picture(3, 3));
    let send = json!({"action": "send", "target": format!("telegram:{}", group.chat), "path": "crab.png"});
    bot.ask(bot.owner(Telegram), [Step::call("message", send)]);
    let page = console.until("approvals", "crab.png").await;
    let address = attribute(&page, "#requests img", "src");
    assert_eq!(console.get(&address).await.bytes().await.unwrap(), picture(3, 3));
    console.submit("approvals", &[("code", &attribute(&page, "[name=code]", "value")), ("choice", "no")]).await;
    assert_eq!(console.get(&address).await.status(), 400);
}

#[tokio::test]
async fn a_press_is_answered_in_the_chat_of_the_agent_that_asked() {
    let list = json!([{"id": "main"}, {"id": "work"}]);
    let bot = Bot::builder().with_console().config(json!({"agents": {"list": list}})).start().await;
    let console = bot.console().await;
    bot.model.script("make it", [Step::call("exec", json!({"command": "mkdir reports"})), "Left alone.".into()]);
    console.submit("chat?agent=work", &[("form", "1"), ("text", "make it")]).await;
    let page = console.until("chat?agent=work", ">Deny</button>").await;
    let deny = Document::from(&*page).select("form.actions button").iter().position(|it| &*it.text() == "Deny");
    console.submit(&attribute(&page, "form.actions", "action"), &[("button", &deny.unwrap().to_string())]).await;
    console.until("chat?agent=work", "Denied: ").await;
    assert_lacks(&console.page("chat").await, &["Denied: "]);
}
