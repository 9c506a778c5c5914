//! The bot that every row starts from, and the turn that is timed on it.

use std::time::{Duration, Instant};

use pinchbot_fakes::model::Step;
use serde_json::{Value, json};

use crate::{
    harness::{Bot, Builder, MODEL, OWNER, Platform, Seat, cue, eventually},
    measure,
};

/// A chat is sent one message a second at length. The owner's ids all share one session, so turns rotate among them.
fn owner_ids() -> impl Iterator<Item = i64> + Clone {
    OWNER..OWNER + 20
}

pub fn owner_seats(bot: &Bot, platform: Platform) -> impl Iterator<Item = Seat> {
    owner_ids().map(|id| bot.direct(platform, id)).collect::<Vec<_>>().into_iter().cycle()
}

/// With a window so large that nothing is cut.
pub fn bot() -> Builder {
    let owners: Vec<_> = owner_ids().flat_map(|id| [format!("telegram:{id}"), format!("discord:{id}")]).collect();
    Bot::builder().config(json!({
        "commands": {"ownerAllowFrom": owners},
        "models": {"providers": {"fake": {"models": [{"id": MODEL, "contextWindow": 1_000_000}]}}},
    }))
}

pub fn prose(characters: usize) -> String {
    "The ferry leaves at nine, and the market closes before noon. ".chars().cycle().take(characters).collect()
}

/// From the owner's message until the platform has the answer. `script` is given the message's cue and the answer.
pub async fn scripted_turns(bot: &Bot, platform: Platform, script: impl Fn(&str, &str)) -> String {
    let mut seats = owner_seats(bot, platform);
    measure::turns(bot.pid(), &bot.model, async || {
        let seat = seats.next().unwrap();
        let question = cue();
        let answer = cue();
        script(&question, &answer);
        let start = Instant::now();
        bot.say(seat, &question);
        let arrival = match platform {
            Platform::Telegram => bot.telegram.wait_for_text(seat.chat, &answer).await.at,
            Platform::Discord => bot.discord.wait_for_text(seat.channel(), &answer).await.at,
        };
        arrival - start
    })
    .await
}

pub async fn turns(bot: &Bot, platform: Platform) -> String {
    scripted_turns(bot, platform, |question, answer| bot.model.script(question, [answer])).await
}

/// Times the step from the model's call until its result, in a new conversation. Nothing is sent, so nothing is paced.
pub async fn timed_call(bot: &Bot, room: Seat, tool: &str, arguments: &Value) -> (Duration, String) {
    let cue = cue();
    bot.model.script(&cue, [Step::call(tool, arguments), Step::text("NO_REPLY")]);
    bot.say(room, &format!("/new {cue}"));
    eventually("the call", async || bot.model.requests_for(&cue).len() == 2).await;
    let requests = bot.model.requests_for(&cue);
    (requests[1].at - requests[0].at, requests[1].tool_results()[0].to_owned())
}
