//! Memory over a long run: mostly chatter, with turns, commands and strangers, on both platforms.

use std::env;

use serde_json::json;

use crate::{
    harness::{Platform, cue},
    measure, scene,
};

const WAVES: usize = 100;
const CHATS: usize = 400;
const SENDERS: i64 = 50_000;

/// `PINCHBOT_SOAK_MESSAGES` sets another size. Only a million is judged, since caches still fill in a short run.
pub async fn memory() -> String {
    let usual = if cfg!(debug_assertions) { 10_000 } else { 1_000_000 };
    let messages: usize = env::var("PINCHBOT_SOAK_MESSAGES").map_or(usual, |number| number.parse().unwrap());
    let limits = json!({"limits": {"dailyTokens": {"group": 1e12, "rooms": 1e12}}});
    let bot = scene::bot().on(Platform::ALL).channels(json!({"groupPolicy": "open"})).config(limits).start().await;
    let chats = Vec::from_iter(Platform::ALL.into_iter().cycle().take(CHATS).map(|platform| bot.group(platform)));
    let mut owners = Platform::ALL.map(|platform| scene::owner_seats(&bot, platform));
    let mut rng = fastrand::Rng::with_seed(1);
    let prose = scene::prose(300);
    let mut early = 0.0;
    let mut questions = 0;

    for wave in 1..=WAVES {
        let mut asked = Vec::new();
        for _ in 0..messages / WAVES {
            // A few chats are far busier than the rest.
            let among = rng.usize(1..=CHATS);
            let seat = chats[rng.usize(..among)].by(20_000_000 + rng.i64(..SENDERS));
            let any = chats[rng.usize(..CHATS)];
            match rng.u16(..1000) {
                0..2 => asked.push(bot.ask(any.by(seat.sender), [cue().as_str()])),
                2..4 => {
                    let command = rng.choice(["/status", "/whoami", "/help", "/why", "/usage"]).unwrap();
                    bot.say(any.by(seat.sender), &any.addressed(command));
                }
                4..8 => _ = bot.say(bot.guest(seat.platform), "hello, are you a bot?"),
                _ => _ = bot.say(seat, prose.split_at(rng.usize(1..300)).0),
            }
        }
        for owner in &mut owners {
            bot.turn(owner.next().unwrap(), "all well?").await;
        }
        bot.wait_until_at_rest().await;
        assert!(asked.iter().all(|cue| !bot.model.requests_for(cue).is_empty()), "a question reached no model");
        questions += asked.len();
        bot.model.take_requests();
        bot.discord.forget_history();
        if wave == WAVES / 10 {
            early = measure::resident_mebibytes(bot.pid()).unwrap();
        }
    }

    let late = measure::resident_mebibytes(bot.pid()).unwrap();
    let rows = bot.count_rows("SELECT count(*) FROM inbox").await;
    assert!(bot.count_rows("SELECT max(id) FROM inbox").await >= messages as i64, "not all were taken in");
    let growth = (late / early - 1.0) * 100.0;
    let result = format!(
        "{early:.1} MiB after a tenth of {messages} messages, {late:.1} MiB after all ({growth:+.1}%); \
         {questions} questions answered, {rows} messages still stored"
    );
    assert!(messages < 1_000_000 || growth <= 10.0, "{result}");
    result
}
