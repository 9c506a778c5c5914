//! A denied person's lines leave the context.

use pinchbot_fakes::model::Step;

use crate::{
    harness::{Bot, OWNER, Platform, Seat, fresh_person},
    support::*,
};

const ABUSE: &str = "xq7731troll";

async fn deny(bot: &Bot, seat: Seat) {
    let owner = bot.owner(seat.platform);
    assert_has(&bot.answer_to(owner, &format!("/deny {}", seat.sender)).await, &["shut out"]);
}

#[tokio::test]
async fn their_lines_and_the_answers_to_them_go_and_the_rest_of_the_talk_stays() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for troll in Platform::ALL.map(|platform| bot.group(platform)) {
        let ann = troll.by(fresh_person());
        bot.say(troll, ABUSE);
        bot.say(troll, &format!("{ABUSE} again"));
        bot.say(ann, "the picnic is on Sunday");
        bot.ask(troll, [Step::text(format!("You said {ABUSE}."))]);
        bot.wait_for_text(troll, "You said").await;
        bot.ask(ann, ["Bring a rug."]);
        bot.wait_for_text(ann, "Bring a rug.").await;
        bot.say(troll, &format!("{ABUSE}, not heard yet"));

        deny(&bot, troll).await;
        let request = bot.turn(ann, "well?").await;
        assert_has(&request.raw, &["the picnic is on Sunday", "Bring a rug.", "2 removed messages not shown"]);
        assert_lacks(&request.raw, &[ABUSE]);
    }
}

#[tokio::test]
async fn a_summary_that_may_quote_them_goes_in_every_room_where_they_spoke_and_in_no_other() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for troll in Platform::ALL.map(|platform| bot.group(platform)) {
        let also_there = bot.group(troll.platform).by(troll.sender);
        let calm = bot.group(troll.platform);
        for seat in [troll, also_there, calm] {
            bot.model.script(SUMMARISE, ["What was said so far.<save></save>"]);
            bot.turn(seat, "hello").await;
            owner_says(&bot, seat, "/compact", "Compacted").await;
        }
        deny(&bot, troll).await;
        for (seat, is_kept) in [(troll, false), (also_there, false), (calm, true)] {
            assert_eq!(bot.turn(seat.by(OWNER), "well?").await.contains("What was said so far."), is_kept);
        }
    }
}
