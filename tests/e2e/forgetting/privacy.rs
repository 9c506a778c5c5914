//! `/privacy` tells the truth about the settings, and asks no model.

use serde_json::json;

use crate::{
    harness::{
        Bot, MODEL,
        Platform::{self, Discord, Telegram},
    },
    support::*,
};

#[tokio::test]
async fn any_member_learns_the_periods_and_the_provider_from_the_settings() {
    let limits = json!({"limits": {"chatterDays": 90, "retentionDays": 7, "recordedMessages": 500}});
    let bot = Bot::builder().on(Platform::ALL).open().config(limits).start().await;
    for seat in Platform::ALL.map(|platform| bot.group(platform)) {
        let answer = bot.answer_to(seat, "/privacy").await;
        assert_has(&answer, &["for 90 days", "500 at most", "for 7 days", "my owner can read", "fake", "/forget me"]);
        assert_lacks(&answer, &["Speech", "A search sends"]);
        assert_eq!(answer.contains("other channels"), seat.platform == Discord);
    }
    assert!(bot.model.requests().is_empty());
}

#[tokio::test]
async fn it_names_each_provider_that_may_get_the_chats_words() {
    let mut bot = Bot::builder().open().build().await;
    let provider = bot.model.provider(pinchbot_fakes::model::Protocol::ALL[0]);
    let service = |provider: &str| json!({"provider": provider, "model": MODEL});
    bot.configure(json!({
        "models": {"providers": {"spare": provider, "ears": provider, "vectors": provider}},
        "agents": {"defaults": {
            "model": {"primary": format!("fake/{MODEL}"), "fallbacks": [format!("spare/{MODEL}")]},
            "memorySearch": service("vectors"),
        }},
        "tools": {"media": {"audio": {"models": [service("ears")]}}},
    }));
    bot.start().await;
    let in_room = bot.answer_to(bot.group(Telegram), "/privacy").await;
    assert_has(&in_room, &["fake, spare", "ears"]);
    // A room's words go to the embedder only if the settings say so.
    assert_lacks(&in_room, &["vectors"]);
    assert_has(&bot.answer_to(bot.owner(Telegram), "/privacy").await, &["until you erase", "vectors"]);
}
