//! Searching and reading the record.

use super::*;
use crate::{
    harness::{Platform::Telegram, Seat},
    support::*,
};

/// A quince has been spoken of in the returned group, and in the owner's chat.
async fn after_talk_of_a_quince() -> (Bot, Console, Seat) {
    let (bot, console) = start_with_open_groups().await;
    let group = bot.group(Telegram);
    bot.say(group, &format!("The quince is ripe {MARKUP}"));
    bot.turn(group, "what follows it").await;
    bot.turn(bot.owner(Telegram), "buy a quince").await;
    (bot, console, group)
}

#[tokio::test]
async fn a_search_covers_every_chat() {
    let (_bot, console, group) = after_talk_of_a_quince().await;
    let page = console.page("record?words=quinces").await;
    assert_markup_is_text(&page);
    assert_has(&page, &["buy a quince", &format!("“User{}”", group.sender), &format!("“Group{}”", group.chat)]);
}

#[tokio::test]
async fn a_search_can_keep_to_one_chat() {
    let (_bot, console, group) = after_talk_of_a_quince().await;
    let hits = console.page(&format!("record?words=quince&chat=main:telegram-{}", group.chat)).await;
    assert_has(&hits, &["is ripe"]);
    assert_lacks(&hits, &["buy a quince"]);
}

#[tokio::test]
async fn a_hit_opens_among_its_neighbours() {
    let (_bot, console, group) = after_talk_of_a_quince().await;
    let hits = console.page(&format!("record?words=quince&chat=main:telegram-{}", group.chat)).await;
    let around = console.page(&attribute(&hits, "#hits a", "href")).await;
    assert_has(&text_of(&around, "#found"), &["The quince is ripe"]);
    assert_has(&around, &["what follows it"]);
}

#[tokio::test]
async fn a_message_with_the_words_comes_before_its_neighbours() {
    let (bot, console) = start_with_open_groups().await;
    let group = bot.group(Telegram);
    bot.say(group, "Who brings the quince jelly?");
    bot.say(group, "I can, and the bread");
    bot.turn(group, "good").await;
    let hits = text_of(&console.page("record?words=quince").await, "#hits");
    assert_in_order(&hits, &["quince jelly", "the bread"]);
}

#[tokio::test]
async fn a_chat_is_read_page_by_page_with_nothing_left_out() {
    let (bot, console) = start_with_open_groups().await;
    let group = bot.group(Telegram);
    for line in 0..60 {
        bot.say(group, &format!("line {line}."));
    }
    let newest = console.until(&format!("record?chat=main:telegram-{}", group.chat), "line 59.").await;
    let older = console.page(&attribute(&newest, "[rel=prev]", "href")).await;
    let all: String = (0..60).map(|line| format!("line {line}.")).collect();
    assert_eq!(text_of(&older, ".said") + &text_of(&newest, ".said"), all);
    assert_eq!(text_of(&console.page(&attribute(&older, "[rel=next]", "href")).await, "#found .said"), "line 10.");
}

#[tokio::test]
async fn another_persons_agent_has_no_record_and_no_rooms_here() {
    let list = json!([{"id": "main"}, {"id": "theirs", "ownerAllowFrom": ["telegram:55"]}]);
    let bot = Bot::builder().with_console().config(json!({"agents": {"list": list}})).start().await;
    let console = bot.console().await;
    bot.turn(bot.direct(Telegram, 55), "my quince is a secret").await;
    let pages = [
        "record?words=quince",
        "record?chat=theirs:main",
        "record?chat=theirs:main&words=quince",
        "record?agent=theirs&words=quince",
        "record?chat=main:main&around=1",
        "rooms?room=theirs:main",
        "activity?chat=theirs:main",
    ];
    for page in pages {
        assert_lacks(&console.get(page).await.text().await.unwrap(), &["is a secret"]);
    }
}
