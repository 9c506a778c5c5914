//! `/activation listen`. Looks come in the order of their lulls, so one in another room shows that none came before.

mod cheaper_model;
mod day;

use pinchbot_fakes::model::Step;
use serde_json::{Value, json};

use crate::{
    harness::{
        Bot, OWNER,
        Platform::{self, Discord, Telegram},
        Seat, cue, eventually, fresh_person,
    },
    support::*,
};

async fn listening(bot: &Bot, platform: Platform) -> Seat {
    let room = bot.group(platform);
    owner_says(bot, room, "/activation listen", "listen").await;
    room
}

/// A bot that listens in a room on each platform.
async fn bot_and_rooms(limits: Value) -> (Bot, Vec<Seat>) {
    let bot = Bot::builder().on(Platform::ALL).open().config(json!({"limits": limits})).start().await;
    let mut rooms = Vec::new();
    for platform in Platform::ALL {
        rooms.push(listening(&bot, platform).await);
    }
    (bot, rooms)
}

/// Says something in each room that does not address the bot, and returns the cues.
fn chat(bot: &Bot, rooms: &[Seat], step: impl Into<Step> + Clone) -> Vec<String> {
    let say = |room: &Seat| {
        let cue = cue();
        bot.model.script(&cue, [step.clone()]);
        bot.say(*room, &cue);
        cue
    };
    rooms.iter().map(say).collect()
}

async fn wait_for_looks(bot: &Bot, cues: &[String]) {
    for cue in cues {
        bot.model.wait_for(cue).await;
    }
    bot.wait_until_at_rest().await;
}

async fn assert_not_looked_at(bot: &Bot, cues: &[String]) {
    // Once a command is answered, all that was said before it on that platform has arrived.
    listening(bot, Discord).await;
    let other = listening(bot, Telegram).await;
    wait_for_looks(bot, &chat(bot, &[other], "NO_REPLY")).await;
    for request in bot.model.requests() {
        assert_lacks(&request.raw, &Vec::from_iter(cues.iter().map(String::as_str)));
    }
}

async fn let_a_minute_pass(bot: &Bot) {
    bot.run_sql("UPDATE notices SET quiet_until = quiet_until - 60000").await;
}

#[tokio::test]
async fn a_burst_of_chatter_gets_one_look_that_leaves_no_sign() {
    let (bot, rooms) = bot_and_rooms(json!({})).await;
    for room in &rooms {
        (0..20).for_each(|number| _ = bot.say(room.by(fresh_person()), &format!("leeks {number}")));
    }
    wait_for_looks(&bot, &chat(&bot, &rooms, "NO_REPLY")).await;
    let requests = bot.model.requests();
    assert_eq!(requests.len(), 2);
    for request in requests {
        assert_has(request.newest_user_text(), &["leeks 0", "leeks 19", "No one has addressed you"]);
    }
    assert_eq!(Vec::from_iter(rooms.iter().map(|room| bot.texts(*room).len())), [1, 1]);
    assert!(bot.telegram.calls("sendChatAction").is_empty() && bot.discord.calls("/typing").is_empty());
}

#[tokio::test]
async fn a_room_gets_one_look_a_minute_and_later_chatter_waits_for_the_next() {
    let (bot, rooms) = bot_and_rooms(json!({})).await;
    wait_for_looks(&bot, &chat(&bot, &rooms, "NO_REPLY")).await;
    let later = chat(&bot, &rooms, "NO_REPLY");
    assert_not_looked_at(&bot, &later).await;
    let_a_minute_pass(&bot).await;
    wait_for_looks(&bot, &later).await;
}

#[tokio::test]
async fn it_speaks_unasked_six_times_an_hour_and_still_answers_when_addressed() {
    let (bot, rooms) = bot_and_rooms(json!({})).await;
    for _ in 0..6 {
        wait_for_looks(&bot, &chat(&bot, &rooms, "Sow them in March.")).await;
        let_a_minute_pass(&bot).await;
    }
    assert_not_looked_at(&bot, &chat(&bot, &rooms, "Sow them in March.")).await;
    for room in rooms {
        bot.turn(room, "hello").await;
        assert_eq!(bot.count(room, "in March"), 6);
    }
}

#[tokio::test]
async fn looks_leave_half_of_the_budget_for_people_who_ask() {
    let (bot, rooms) = bot_and_rooms(json!({"dailyTokens": {"group": 100_000}})).await;
    wait_for_looks(&bot, &chat(&bot, &rooms, "NO_REPLY")).await;
    let_a_minute_pass(&bot).await;
    bot.run_sql("UPDATE purses SET tokens = 50000").await;
    assert_not_looked_at(&bot, &chat(&bot, &rooms, "NO_REPLY")).await;
    for room in rooms {
        bot.turn(room, "hello").await;
        assert_eq!(bot.count(room, "budget"), 0);
    }
}

#[tokio::test]
async fn there_is_no_look_after_a_turn_has_heard_the_chatter_or_listening_is_switched_off() {
    let (bot, rooms) = bot_and_rooms(json!({})).await;
    let switched_off = listening(&bot, Telegram).await;
    chat(&bot, &[switched_off], "NO_REPLY");
    owner_says(&bot, switched_off, "/activation mention", "now mention").await;
    for room in rooms {
        bot.say(room, "leeks");
        bot.turn(room, "hello").await;
    }
    assert_not_looked_at(&bot, &[]).await;
    assert_eq!(bot.model.requests().len(), 3);
}

#[tokio::test]
async fn a_look_has_none_of_the_owners_rights() {
    let (bot, rooms) = bot_and_rooms(json!({})).await;
    let owners = Vec::from_iter(rooms.iter().map(|room| room.by(OWNER)));
    for cue in chat(&bot, &owners, Step::call("cron", json!({"action": "add", "at": "1h", "prompt": "Spend."}))) {
        bot.model.wait_for_count(&cue, 2).await;
        assert_has(&bot.model.requests_for(&cue)[1].raw, &["only the owner can set a prompt"]);
    }
}

#[tokio::test]
async fn a_look_cannot_remove_the_reminder_of_whoever_spoke_last() {
    let bot = Bot::builder().open().start().await;
    let room = listening(&bot, Telegram).await;
    bot.turn_with(room, "remind me", [crate::jobs::add(json!({"at": "1h", "text": "Tea."}))]).await;
    let order = cue();
    bot.model.script(&order, [crate::jobs::act("remove", 1), "NO_REPLY".into()]);
    bot.say(room.by(fresh_person()), &order);
    bot.say(room, "nice day");
    wait_for_looks(&bot, &[order]).await;
    assert_eq!(bot.count_rows("SELECT count(*) FROM jobs").await, 1);
}

#[tokio::test]
async fn looks_that_run_ahead_of_the_budget_wait_and_then_see_what_they_missed() {
    let (bot, rooms) = bot_and_rooms(json!({"dailyTokens": {"group": 100_000}})).await;
    // A fifth of the budget is what looks may take in 16 hours, and they may be only 12 ahead.
    wait_for_looks(&bot, &chat(&bot, &rooms, day::billed("NO_REPLY", 20_000, 0))).await;
    let_a_minute_pass(&bot).await;
    let missed = chat(&bot, &rooms, "NO_REPLY");
    let put_off = "SELECT count(*) FROM inbox WHERE fate = 'over budget'";
    eventually("the looks to be put off", async || bot.count_rows(put_off).await == 2).await;
    assert_eq!(bot.model.requests().len(), 2);

    bot.run_sql("UPDATE notices SET quiet_until = quiet_until - 5 * 3600000").await;
    rooms.iter().for_each(|room| _ = bot.say(*room, "leeks"));
    wait_for_looks(&bot, &missed).await;
}

#[tokio::test]
async fn in_a_busy_room_a_look_begins_with_a_small_request_and_goes_on_only_after_a_yes() {
    let (bot, rooms) = bot_and_rooms(json!({})).await;
    wait_for_looks(&bot, &chat(&bot, &rooms, day::billed("NO_REPLY", 50_000, 0))).await;
    let_a_minute_pass(&bot).await;
    let [declined, accepted] = [cue(), cue()];
    bot.model.script(&declined, ["NO_REPLY"]);
    bot.model.script(&accepted, ["YES", "Sow them in March."]);
    bot.say(rooms[0], &declined);
    bot.say(rooms[1], &accepted);
    bot.wait_for_text(rooms[1], "Sow them in March.").await;
    wait_for_looks(&bot, std::slice::from_ref(&declined)).await;
    let had_tools = |cue| Vec::from_iter(bot.model.requests_for(cue).iter().map(|it| !it.listed_tools().is_empty()));
    assert_eq!([had_tools(&declined), had_tools(&accepted)], [vec![false], vec![false, true]]);
}
