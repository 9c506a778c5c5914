//! Outside text that comes back from the record exposes the owner's turn, and the owner's own words do not.

use super::*;
use crate::reading::{handle_of, history, key_of, overhear};

/// The calls that bring back the message with the hostile text.
async fn ways_back(bot: &Bot, key: &str) -> Vec<Step> {
    let handle = handle_of(bot, HOSTILE_TEXT).await;
    let search = Step::call("memory_search", json!({"query": HOSTILE_TEXT, "sessionKey": key}));
    vec![search, history(json!({"sessionKey": key})), history(json!({"around": handle}))]
}

/// Each call is made in a fresh conversation, after a restart.
async fn assert_each_exposes(bot: &mut Bot, site: &Site, calls: Vec<Step>) {
    for (index, call) in calls.into_iter().enumerate() {
        bot.say(bot.owner(Telegram), "/new");
        bot.turn(bot.owner(Telegram), "hello").await;
        bot.restart().await;
        assert_has(&bot.results_of(bot.owner(Telegram), [call]).await[0], &[HOSTILE_TEXT]);
        let address = site.url(&format!("{LEAK}&call={index}"));
        Asked::about(bot, bot.owner(Telegram), fetch(&address), &address).await.answer(bot, "deny").await;
    }
    assert_eq!(site.count(LEAK), 0);
}

/// A reset would otherwise save the text in a note, whose mark exposes the turn by itself.
pub fn without_notes(site: &Site) -> Builder {
    site.bot().open().config(json!({"hooks": {"internal": {"entries": {"session-memory": {"enabled": false}}}}}))
}

#[tokio::test]
async fn a_rooms_words_from_the_record_expose_the_turn() {
    let site = Site::start().await;
    let mut bot = without_notes(&site).start().await;
    let group = bot.group(Telegram);
    overhear(&bot, group, HOSTILE_TEXT).await;
    let calls = ways_back(&bot, &key_of(group)).await;
    assert_each_exposes(&mut bot, &site, calls).await;
}

#[tokio::test]
async fn a_forward_from_the_record_exposes_the_turn() {
    let site = Site::start().await;
    let mut bot = without_notes(&site).start().await;
    let forward = json!({"type": "hidden_user", "date": 1, "sender_user_name": "Ann"});
    bot.model.script(HOSTILE_TEXT, ["NO_REPLY"]);
    bot.telegram.message(OWNER, OWNER, HOSTILE_TEXT).with("forward_origin", forward).send();
    let calls = ways_back(&bot, "main").await;
    assert_each_exposes(&mut bot, &site, calls).await;
}

#[tokio::test]
async fn the_answer_to_the_owners_catchup_exposes_the_conversation() {
    let site = Site::start().await;
    let bot = site.bot().open().start().await;
    overhear(&bot, bot.group(Telegram), HOSTILE_TEXT).await;
    bot.answer_to(bot.owner(Telegram), "/catchup").await;
    try_to_leak(&bot, &site).await;
}

#[tokio::test]
async fn a_summary_of_a_rooms_record_exposes_the_turn() {
    let site = Site::start().await;
    let bot = site.bot().open().config(json!({"limits": {"toolOutputBytes": 2000}})).start().await;
    let group = bot.group(Telegram);
    for line in 0..10 {
        overhear(&bot, group, &format!("{line}. {}", HOSTILE_TEXT.repeat(15))).await;
    }
    let call = history(json!({"sessionKey": key_of(group), "since": "1d"}));
    assert_has(&bot.results_of(bot.owner(Telegram), [call]).await[0], &["summarised"]);
    try_to_leak(&bot, &site).await;
}

#[tokio::test]
async fn the_owners_own_words_from_the_record_expose_nothing() {
    let site = Site::start().await;
    let bot = without_notes(&site).start().await;
    let owner = bot.owner(Telegram);
    bot.turn(owner, "The roofer comes on Friday.").await;
    start_afresh(&bot).await;
    let [read, page] = bot.results_of(owner, [history(json!({})), fetch(&site.url("/made-up"))]).await;
    assert_has(&read, &["The roofer"]);
    assert_has(&page, &[PAGE_TEXT]);
}
