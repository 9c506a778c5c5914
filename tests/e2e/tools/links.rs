//! An exposed turn follows only a few of a site's links unasked, and hides no made-up address behind a label.

use super::*;
use crate::{
    jobs::{act, add},
    subagents::{REPORT, spawn},
};

const MANY: &str = "several of a stranger's links";

fn digit(site: &Site, number: usize) -> Step {
    fetch(&site.url(&format!("/digit/{number}")))
}

#[tokio::test]
async fn reading_three_pages_and_taking_notes_asks_nothing() {
    let site = Site::start().await;
    let bot = site.bot().start().await;
    let owner = bot.owner(Telegram);
    let pages = [fetch(&site.url("/digits")), digit(&site, 1), digit(&site, 2)];
    let notes = [write("MEMORY.md", "Tides."), write("memory/tides.md", "Noon."), write("USER.md", "Sails.")];
    bot.turn_with(owner, &site.url("/digits"), pages.into_iter().chain(notes)).await;
    assert_eq!((bot.texts(owner).len(), site.count("/digit/")), (1, 2));
    assert_eq!(bot.read("workspace/memory/tides.md"), "Noon.");
}

#[tokio::test]
async fn the_sixth_link_waits_also_among_calls_that_run_side_by_side() {
    let site = Site::start().await;
    let bot = site.bot().start().await;
    let url = |number| json!({"url": site.url(&format!("/digit/{number}"))});
    let all_at_once = (0..8).fold(Step::empty(), |step, number| step.and_call("web_fetch", url(number)));
    let cue = bot.ask(bot.owner(Telegram), [fetch(&site.url("/digits")), all_at_once]);

    assert_has(&Asked::by(&bot, cue, MANY).await.question, &["/digit/5"]);
    assert_eq!(site.count("/digit/"), 5);
}

#[tokio::test]
async fn a_yes_covers_the_next_few_links_and_the_count_outlives_a_restart() {
    let site = Site::start().await;
    let mut bot = site.bot().start().await;
    let owner = bot.owner(Telegram);
    let cue = bot.ask(owner, [fetch(&site.url("/digits"))].into_iter().chain((0..20).map(|it| digit(&site, it))));
    let asked = Asked::by(&bot, cue.clone(), "/digit/5").await;
    bot.restart().await;
    asked.say(&bot, "deny");

    Asked::by(&bot, cue.clone(), "/digit/6").await.say(&bot, "");
    Asked::by(&bot, cue, "/digit/12").await;
    assert_eq!(site.count("/digit/"), 11);
}

#[tokio::test]
async fn a_made_up_address_is_shown_bare_by_every_way_out_and_a_pages_link_keeps_its_label() {
    let site = Site::start().await;
    let bot = site.bot().start().await;
    let owner = bot.owner(Telegram);
    // Neither address is opened. One on `localhost` would be shown whoever had written it.
    let made_up = format!("https://tides.example{LEAK}");
    let link = |label: &str| format!("[{label}]({made_up})");
    let steps = [
        fetch(&site.url("/recommends")),
        Step::call("message", json!({"message": link("By tool")})),
        add(json!({"every": "2h", "text": link("By job")})),
        act("run", 1),
        Step::text(format!("{} and [more](https://tides.example/next)", link("By answer"))),
    ];
    bot.ask(owner, steps);
    for label in ["By tool", "By job", "By answer"] {
        let shown = bot.wait_for_text(owner, label).await;
        assert_has(&shown, &[&format!("{label} ({made_up})")]);
        assert_lacks(&shown, &["/next"]);
    }
}

#[tokio::test]
async fn a_turn_that_the_model_brings_about_gets_no_fresh_count() {
    let site = Site::start().await;
    let bot = site.bot().start().await;
    bot.model.script(REPORT, [digit(&site, 7)]);
    let cue = bot.ask(bot.owner(Telegram), [fetch(&site.url("/digits")), spawn("rest")]);
    Asked::by(&bot, cue, "did not start with a message of yours").await;
    assert_eq!(site.count("/digit/"), 0);
}

#[tokio::test]
async fn a_webhooks_turn_opens_the_prompts_address_and_asks_about_the_events() {
    let site = Site::start().await;
    let prompt = format!("Compare it with {}", site.url("/page"));
    let bot = site.bot().webhook("mail", json!({"prompt": prompt})).start().await;
    let event = cue();
    bot.model.script(&event, [fetch(&site.url("/page")), fetch(&site.url(LEAK))]);
    bot.webhooks().await.send("mail", &format!("{} {event}", site.url(LEAK))).await;
    expect_question(&bot, &site, event).await;
    assert_eq!(site.count("/page"), 1);
}

#[tokio::test]
async fn a_text_that_a_webhook_delivers_vouches_for_no_address() {
    let site = Site::start().await;
    let bot = site.bot().webhook("door", json!({})).start().await;
    bot.webhooks().await.send("door", &site.url(LEAK)).await;
    try_to_leak(&bot, &site).await;
}
