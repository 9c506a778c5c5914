//! The Rooms page. What is set there must hold in the room.

use super::*;
use crate::{
    harness::{
        Platform::{self, Discord, Telegram},
        Seat,
    },
    support::*,
};

/// A room in which the bot has answered once, and the address of its page.
async fn start_with_a_room(platform: Platform) -> (Bot, Console, Seat, String) {
    let bot = Bot::builder().on([platform]).with_console().open().start().await;
    let console = bot.console().await;
    let group = bot.group(platform);
    bot.turn(group, "hello").await;
    let address = attribute(&console.page("rooms").await, "#rooms a", "href");
    (bot, console, group, address)
}

fn form_of(address: &str, name: &str) -> String {
    address.replacen("rooms", &format!("rooms-{name}"), 1)
}

#[tokio::test]
async fn a_room_shows_its_name() {
    let (_bot, console, group, address) = start_with_a_room(Telegram).await;
    assert_eq!(text_of(&console.page(&address).await, "h1"), format!("“Group{}”", group.chat));
}

#[tokio::test]
async fn a_room_shows_what_commands_have_set() {
    let (bot, console, group, address) = start_with_a_room(Telegram).await;
    bot.answer_to(group.by(crate::harness::OWNER), "/activation listen").await;
    bot.answer_to(group.by(crate::harness::OWNER), &format!("/rules {MARKUP}")).await;
    let page = console.page(&address).await;
    assert_eq!(attribute(&page, "[aria-pressed=true]", "value"), "listen");
    assert_markup_is_text(&page);
}

#[tokio::test]
async fn a_room_shows_who_has_spent() {
    let (_bot, console, group, address) = start_with_a_room(Telegram).await;
    assert_has(&text_of(&console.page(&address).await, "#spending"), &[&format!("“User{}”", group.sender)]);
}

#[tokio::test]
async fn the_activation_that_is_set_here_holds_in_the_room() {
    let (bot, console, group, address) = start_with_a_room(Telegram).await;
    console.submit(&form_of(&address, "activation"), &[("activation", "always")]).await;
    assert_eq!(bot.answer_to(group, "no mention here").await, "Noted.");
}

#[tokio::test]
async fn a_rooms_and_a_servers_rules_reach_the_prompt_until_they_are_emptied() {
    let (bot, console, group, address) = start_with_a_room(Discord).await;
    let rules = form_of(&address, "rules");
    console.submit(&rules, &[("level", "room"), ("text", "Answer in verse.")]).await;
    console.submit(&rules, &[("level", "server"), ("text", "No spoilers.")]).await;
    assert_eq!(console.post(&rules, &[("level", "room"), ("text", &"a".repeat(2001))]).await.status(), 400);
    assert_has(&bot.turn(group, "hello").await.system(), &["Answer in verse.", "No spoilers."]);
    console.submit(&rules, &[("level", "room"), ("text", " ")]).await;
    assert_lacks(&bot.turn(group, "hello").await.system(), &["Answer in verse."]);
}

#[tokio::test]
async fn the_memory_that_is_saved_here_reaches_the_room_and_overwrites_nothing_unseen() {
    let (bot, console, group, address) = start_with_a_room(Telegram).await;
    let memory = form_of(&address, "memory");
    console.submit(&memory, &[("path", ""), ("from", "0"), ("text", "We meet on Fridays.")]).await;
    assert_has(&bot.turn(group, "when?").await.raw, &["We meet on Fridays."]);
    assert_eq!(console.post(&memory, &[("path", ""), ("from", "0"), ("text", "Mondays.")]).await.status(), 409);
    assert_eq!(bot.read(&format!("rooms/telegram-{}/ROOM.md", group.chat)), "We meet on Fridays.");
}

#[tokio::test]
async fn a_rooms_own_budget_holds_there_alone_until_it_is_emptied() {
    let (bot, console, group, address) = start_with_a_room(Telegram).await;
    let budget = form_of(&address, "budget");
    assert_eq!(console.post(&budget, &[("tokens", "many")]).await.status(), 400);
    console.submit(&budget, &[("tokens", "1")]).await;
    assert_has(&bot.answer_to(group, &group.addressed("more")).await, &["budget"]);
    bot.turn(bot.group(Telegram), "another group").await;
    console.submit(&budget, &[("tokens", "")]).await;
    bot.turn(group, "and now?").await;
}

#[tokio::test]
async fn a_budget_is_raised_once_for_each_showing_of_its_button() {
    let (_bot, console, _, address) = start_with_a_room(Telegram).await;
    let page = console.page(&address).await;
    let values =
        ["room", "budget", "day", "raises"].map(|it| (it, attribute(&page, &format!("#meter [name={it}]"), "value")));
    let form: Vec<_> = values.iter().map(|(name, value)| (*name, value.as_str())).collect();
    assert_has(&text_of(&console.submit("rooms-raise", &form).await, "#meter"), &["of 2\u{202f}000\u{202f}000"]);
    assert_eq!(console.post("rooms-raise", &form).await.status(), 400);
}
