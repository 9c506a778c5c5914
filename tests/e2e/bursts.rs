//! A paste that was split, or forwards with their comment, make one turn.

use pinchbot_fakes::model::{Hold, Step};
use serde_json::json;

use crate::{
    harness::{
        Bot, OWNER,
        Platform::{self, Discord, Telegram},
        Seat, cue,
    },
    support::*,
};

/// Sends messages that all bear one time, so that a slow test does not pull them apart.
struct Burst<'a> {
    bot: &'a Bot,
    seat: Seat,
    at: chrono::DateTime<chrono::Utc>,
}

impl<'a> Burst<'a> {
    fn new(bot: &'a Bot, seat: Seat) -> Self {
        Self { bot, seat, at: chrono::Utc::now() }
    }

    fn say(&self, text: &str) {
        self.send(text, false);
    }

    fn forward(&self, text: &str) {
        self.send(text, true);
    }

    fn send(&self, text: &str, is_forward: bool) {
        let Self { bot, seat, at } = self;
        match seat.platform {
            Telegram => {
                let draft = bot.telegram.message(seat.chat, seat.sender, text).with("date", at.timestamp());
                let origin = json!({"type": "hidden_user", "date": 1, "sender_user_name": "Ada"});
                if is_forward { draft.with("forward_origin", origin) } else { draft }.send();
            }
            Discord => {
                let draft = bot.discord.message(seat.channel(), seat.user(), text);
                if is_forward { draft.forwarded() } else { draft }.with("timestamp", at.to_rfc3339()).send();
            }
        }
    }
}

async fn assert_one_answer(bot: &Bot, seat: Seat) {
    bot.wait_for_shown(seat, 1).await;
    bot.turn(seat, "thanks").await;
    assert_eq!(bot.texts(seat).len(), 2, "{:?}", bot.texts(seat));
}

#[tokio::test]
async fn a_paste_that_telegram_split_is_read_whole() {
    let bot = Bot::builder().open().start().await;
    for seat in [bot.group(Telegram), bot.guest(Telegram)] {
        let question = cue();
        let burst = Burst::new(&bot, seat);
        burst.say(&seat.addressed(&format!("{question} {}", "item ".repeat(800))));
        burst.say(&format!("{}the middle", "more ".repeat(800)));
        burst.say("the end");
        let request = bot.model.wait_for(&question).await;
        assert_in_order(request.newest_user_text(), &[&question, "the middle", "the end"]);
        assert_lacks(request.newest_user_text(), &["[overheard]"]);
        assert_one_answer(&bot, seat).await;
    }
}

#[tokio::test]
async fn forwards_join_the_turn_that_their_comment_has_begun() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for seat in Platform::ALL.into_iter().flat_map(|platform| [bot.group(platform), bot.guest(platform)]) {
        let comment = cue();
        let last = cue();
        let never = Hold::new();
        bot.model.script(&comment, [Step::text("Too early.").held(&never), "Hello.".into()]);
        let burst = Burst::new(&bot, seat);
        burst.say(&seat.addressed(&comment));
        bot.model.wait_for(&comment).await;
        burst.forward("Guten Morgen");
        burst.forward(&last);
        assert_in_order(&bot.model.wait_for(&last).await.raw, &[&comment, "Guten Morgen", &last]);
        assert_one_answer(&bot, seat).await;
    }
}

#[tokio::test]
async fn a_comment_after_its_forward_sees_it_whole() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for seat in Platform::ALL.into_iter().flat_map(|platform| [bot.group(platform), bot.guest(platform)]) {
        let comment = cue();
        let burst = Burst::new(&bot, seat);
        burst.forward(&format!("{}the end", "item ".repeat(300)));
        burst.say(&seat.addressed(&comment));
        assert_in_order(bot.model.wait_for(&comment).await.newest_user_text(), &["the end", &comment]);
        assert_one_answer(&bot, seat).await;
    }
}

#[tokio::test]
async fn a_forward_by_itself_wakes_no_one_in_a_group() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for room in Platform::ALL.map(|platform| bot.group(platform)) {
        Burst::new(&bot, room).forward("Guten Morgen");
        bot.turn(room.by(OWNER), "anything").await;
        assert_eq!(bot.texts(room).len(), 1);
    }
}
