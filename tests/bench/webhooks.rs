//! Events from other programs.

use std::time::Instant;

use serde_json::json;

use crate::{
    harness::{Bot, Platform::Telegram, Seat, cue},
    measure, scene,
};

/// A chat is sent one message a second at length, so events rotate among the webhooks of this many chats.
const CHATS: usize = 20;

async fn install(prompt: Option<&str>) -> (Bot, Vec<Seat>) {
    let mut bot = scene::bot().build().await;
    let seats = Vec::from_iter(scene::owner_seats(&bot, Telegram).take(CHATS));
    for seat in &seats {
        let settings = json!({"channel": "telegram", "to": seat.chat, "prompt": prompt});
        bot.configure(crate::harness::webhooks::config(&seat.chat.to_string(), settings));
    }
    bot.start().await;
    (bot, seats)
}

/// From the request until the answer that the event is on disk.
pub async fn confirmed() -> String {
    let (bot, seats) = install(None).await;
    let webhooks = bot.webhooks().await;
    let mut seats = seats.iter().cycle();
    measure::repeated(bot.pid(), async || {
        let name = seats.next().unwrap().chat.to_string();
        let start = Instant::now();
        assert_eq!(webhooks.deliver(&name, &cue(), &scene::prose(1000)).await, 202);
        start.elapsed()
    })
    .await
}

/// From the request until Telegram has the event's text, or the answer of the prompt.
pub async fn delivered(prompt: Option<&str>) -> String {
    let (bot, seats) = install(prompt).await;
    let webhooks = bot.webhooks().await;
    let mut seats = seats.iter().cycle();
    let times = measure::repeated(bot.pid(), async || {
        let chat = seats.next().unwrap().chat;
        let event = cue();
        bot.model.script(&event, [event.as_str()]);
        let start = Instant::now();
        assert_eq!(webhooks.deliver(&chat.to_string(), &event, &event).await, 202);
        bot.telegram.wait_for_text(chat, &event).await.at - start
    })
    .await;
    assert_eq!(bot.model.requests().is_empty(), prompt.is_none());
    times
}
