//! A group with an admin of its own, a poll, and questions that are left open.

use pinchbot_fakes::{model::Step, telegram::ALL_RIGHTS};
use serde_json::json;

use super::{add_job, begin, exchange, message, post};
use crate::{harness::Bot, released::scene::*, support::write};

pub async fn meet(bot: &Bot) {
    let [admin, member] = [ADMIN, MEMBER].map(|person| CLUB.by(person));
    bot.telegram.promote(CLUB.chat, ADMIN, ALL_RIGHTS);
    bot.telegram.make_admin(CLUB.chat);
    for command in ["/rules Answer in Welsh too.", "/welcome Hello {name}, read the pins", &format!("/deny {TROLL}")] {
        post(bot, admin, command).await;
    }
    let steps = [write("ROOM.md", "We meet in the barn.\n"), add_job(json!({"at": "1s", "text": "Bring a chair."}))];
    exchange(bot, member, "Note the place.", steps).await;
    bot.wait_for_text(CLUB, "Bring a chair.").await;
    post(bot, admin, "The zeppelin is at Lindau.").await;
    post(bot, member, "/catchup").await;

    let poll = json!({"action": "poll", "message": "Which hall?", "options": ["North", "South"]});
    exchange(bot, member, "Ask them.", [message(poll)]).await;
    let poll = bot.telegram.sent(CLUB.chat).into_iter().find(|sent| !sent.poll_options.is_empty()).unwrap();
    let removal = json!({"name": "moderate", "arguments": {"action": "remove", "userId": TROLL}});
    exchange(bot, admin, "Remove the troll.", [Step::call("tool_call", removal)]).await;
    begin(bot, member, "Book the hall.", [Step::text("For what time?")]);
    bot.wait_for_text(CLUB, "For what time?").await;
    bot.wait_until_at_rest().await;

    // No turn follows, so none has heard of the vote.
    bot.telegram.vote(&poll, ADMIN, &[1]);
    wait_for_row(bot, "votes", "choice = 1").await;
    post(bot, CLUB, "/forget").await;
}
