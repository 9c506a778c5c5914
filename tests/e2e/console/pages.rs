//! The pages that show and change how the bot runs.

use pinchbot_fakes::telegram::{Fault, TOKEN};

use super::*;
use crate::{
    harness::{
        OWNER,
        Platform::Telegram,
        workspace::{CANARIES, MEMORY_CANARY, SOUL},
    },
    support::*,
};

#[tokio::test]
async fn health_says_why_a_connection_fails_and_when_it_is_back() {
    let (bot, console) = start().await;
    assert_has(&console.until("health", ">connected<").await, &["Telegram", "pinch_bot"]);
    bot.telegram.fail_always("getUpdates", None, Fault::Refuse(409, "Conflict: someone else is polling"));
    bot.say(bot.guest(Telegram), "this ends the poll that is being held");
    assert_has(&console.until("health", ">failing<").await, &["someone else is polling"]);
    bot.telegram.heal();
    bot.turn(bot.owner(Telegram), "hello").await;
    assert_lacks(&console.until("health", ">connected<").await, &["someone else"]);
}

#[tokio::test]
async fn health_says_that_a_token_was_refused_without_showing_it() {
    let (bot, console) = start().await;
    bot.telegram.fail_always("getUpdates", None, Fault::Refuse(401, "Unauthorized"));
    bot.say(bot.guest(Telegram), "this ends the poll that is being held");
    let page = console.until("health", ">stopped<").await;
    assert_has(&page, &["refused the bot token"]);
    assert_lacks(&page, &[TOKEN]);
}

/// A group has one message that was only overheard, and then one that was answered. Returns the activity page too.
async fn after_chatter_and_a_turn() -> (Bot, Console, String) {
    let bot = Bot::builder().with_console().open().start().await;
    let console = bot.console().await;
    let group = bot.group(Telegram);
    bot.say(group, MARKUP);
    bot.turn(group, "what now?").await;
    let page = console.until("activity", ">delivered<").await;
    (bot, console, page)
}

#[tokio::test]
async fn the_feed_gives_each_messages_status() {
    let (_bot, _, page) = after_chatter_and_a_turn().await;
    assert_markup_is_text(&page);
    assert_in_order(&page, &[">delivered<", "what now?", ">not addressed<", "planted"]);
}

#[tokio::test]
async fn the_feed_leads_to_what_a_turn_sent() {
    let (_bot, console, page) = after_chatter_and_a_turn().await;
    let turn = console.page(&attribute(&page, "#feed a.turn", "href")).await;
    assert_has(&turn, &["what now?", SOUL]);
    assert_lacks(&turn, &CANARIES);
    assert_eq!(console.get("prompt?turn=999").await.status(), 400);
}

#[tokio::test]
async fn the_inspector_shows_each_audience_what_a_turn_would_send() {
    let (bot, console) = start().await;
    console.say("hello").await;
    let sent = bot.model.wait_until("a turn", |_| true).await;
    let page = console.page("prompt").await;
    let pieces = Document::from(page.as_str())
        .select(".thirds section:not(:last-child) pre")
        .iter()
        .map(|it| it.text().to_string())
        .collect::<Vec<_>>();
    assert_eq!(pieces.iter().map(|piece| piece.len() + 2).sum::<usize>(), sent.system().len() + 2);
    pieces.iter().for_each(|piece| assert_has(&sent.system(), &[piece]));
    assert_has(&page, &[MEMORY_CANARY]);
    assert_eq!(text_of(&page, ".thirds section:last-child .cut"), sent.listed_tools().concat());
    for audience in ["group", "guest"] {
        let page = console.page(&format!("prompt?as={audience}")).await;
        assert_has(&page, &[SOUL]);
        assert_lacks(&page, &CANARIES);
    }
}

#[tokio::test]
async fn usage_is_drawn_by_day_chat_model_and_cause() {
    let bot = Bot::builder().with_console().open().start().await;
    let console = bot.console().await;
    let group = bot.group(Telegram);
    for seat in [group, group.by(OWNER), bot.owner(Telegram)] {
        bot.turn(seat, "hello").await;
    }
    let page = console.page("usage?days=7").await;
    assert_eq!(text_of(&page, ".tile:nth-child(3)"), "Model calls3");
    assert_has(&page, &["the private chat of main", &group.chat.to_string(), "fake/scripted"]);
    let document = Document::from(page);
    assert_eq!((document.select(".column").length(), document.select(".column:has(rect)").length()), (7, 1));
}

#[tokio::test]
async fn the_avatar_is_a_picture_from_the_workspace_or_else_the_emoji() {
    let (bot, console) = start().await;
    bot.write("workspace/me.gif", "GIF89a in the workspace");
    bot.write("outside.gif", "GIF89a outside");
    let cases = [
        ("me.gif", "image/gif", "in the workspace"),
        ("data:image/gif;base64,R0lGODlhIGlubGluZQ==", "image/gif", "inline"),
        ("../outside.gif", "image/svg+xml", "🦄"),
        ("MEMORY.md", "image/svg+xml", "🦄"),
        (&format!("{}/me.gif", bot.telegram.url()), "image/svg+xml", "🦄"),
    ];
    for (avatar, kind, content) in cases {
        bot.write("workspace/IDENTITY.md", format!("- Emoji: 🦄\n- Avatar: {avatar}\n"));
        let response = console.get("avatar").await;
        assert_eq!(response.headers()["content-type"], kind, "{avatar}");
        assert_has(&response.text().await.unwrap(), &[content]);
    }
}

#[tokio::test]
async fn the_prompts_figures_add_up_to_the_window() {
    let (_bot, console) = start().await;
    let page = console.page("prompt").await;
    let figures = |selector| -> Vec<u64> {
        let text = text_of(&page, selector).replace('\u{202f}', "");
        text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
    };
    let shares = figures(".audiences p");
    assert_eq!(shares[0], shares[1..].iter().sum::<u64>(), "{shares:?}");
    assert_eq!(figures(".audiences [aria-current=true] .figure"), [shares[1]]);
}

#[tokio::test]
async fn every_error_has_the_navigation_and_a_way_back() {
    let (_bot, console) = start().await;
    let cases = [
        (console.get("nowhere").await, "chat"),
        (console.get("prompt?turn=999").await, "prompt"),
        (console.get("usage?days=many").await, "usage"),
        (console.get("jobs?agent=nobody").await, "jobs"),
        (console.post("rooms-rules", &[]).await, "rooms"),
    ];
    for (response, back) in cases {
        assert!(response.status().is_client_error());
        let page = response.text().await.unwrap();
        assert_eq!(attribute(&page, "main a", "href"), back);
        assert_eq!(Document::from(&*page).select("nav a").length(), Console::PAGES.len());
        assert_ne!(text_of(&page, "#problem"), "");
    }
}

#[tokio::test]
async fn the_pages_come_in_the_browsers_language_unless_the_owner_has_chosen_one() {
    for (chosen, code, title) in [(json!(null), "de", "Verbrauch"), (json!("ja"), "ja", "使用量")] {
        let bot = Bot::builder().with_console().defaults(json!({"language": chosen})).start().await;
        let request = bot.console().await.request(reqwest::Method::GET, "usage");
        let page = request.header("accept-language", "de-AT,de;q=0.9").send().await.unwrap().text().await.unwrap();
        assert_eq!([attribute(&page, "html", "lang"), text_of(&page, "h1")], [code, title]);
    }
}

#[tokio::test]
async fn the_headings_and_buttons_of_every_page_are_translated() {
    let bot = Bot::builder().with_console().defaults(json!({"language": "ru"})).start().await;
    let console = bot.console().await;
    for page in Console::PAGES {
        let words = text_of(&console.page(page).await, "h1, h2, button");
        assert!(!words.contains(|it: char| it.is_ascii_alphabetic()), "{page}: {words}");
    }
}
