//! Approvals, notices and reports name people and chats, and the owner can post to a room by its name.

use pinchbot_fakes::model::Step;
use serde_json::json;

use crate::{
    harness::{
        Bot, OWNER,
        Platform::{self, Discord, Telegram},
        Seat,
    },
    support::*,
};

fn room_name(room: Seat) -> String {
    if room.platform == Telegram { format!("“Group{}”", room.chat) } else { "“#general in Garden”".to_owned() }
}

fn person_name(seat: Seat) -> String {
    if seat.platform == Telegram {
        format!("“User{}”", seat.sender)
    } else {
        format!("“user{}”", seat.sender % 10_000)
    }
}

fn post(target: &str, words: &str) -> Step {
    Step::call("message", json!({"target": target, "message": words}))
}

/// Returns once the bot has stored a message that did not address it.
async fn overhear(bot: &Bot, seat: Seat) {
    bot.say(seat, "nice weather");
    bot.turn(bot.owner(seat.platform), "hello").await;
}

#[tokio::test]
async fn a_room_that_was_only_overheard_can_be_posted_to_by_name() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    overhear(&bot, Seat { chat: bot.discord.channel("general-2").cast_signed(), ..bot.group(Discord) }).await;
    for room in Platform::ALL.map(|platform| bot.group(platform)) {
        overhear(&bot, room).await;
        let owner = bot.owner(room.platform);
        let typed = if room.platform == Telegram { format!("group{}", room.chat) } else { "#general".to_owned() };
        bot.ask(owner, [post(&typed, "Gates close at six."), "Posted.".into()]);
        assert_has(&bot.wait_for_text(owner, "Gates close").await, &[&room_name(room), &room.chat.to_string()]);
        bot.press(owner, "Gates close", "Allow").await;
        assert_has(&bot.wait_for_text(owner, "Allowed").await, &[&room_name(room)]);
        bot.wait_for_text(room, "Gates close at six.").await;
    }
}

#[tokio::test]
async fn a_name_that_two_rooms_share_sends_nothing() {
    let bot = Bot::builder().on([Discord]).open().start().await;
    let rooms = [bot.group(Discord), bot.group(Discord)];
    for room in rooms {
        overhear(&bot, room).await;
    }
    let [result] = bot.results_of(bot.owner(Discord), [post("#general", "Psst.")]).await;
    assert_has(&result, &["several", &rooms[0].chat.to_string(), &rooms[1].chat.to_string()]);
}

#[tokio::test]
async fn a_guest_who_takes_a_rooms_name_is_shown_as_a_direct_chat() {
    let bot = Bot::builder().open().start().await;
    let guest = bot.guest(Telegram);
    let owner = bot.owner(Telegram);
    let from = json!({"id": guest.sender, "is_bot": false, "first_name": "Committee"});
    bot.model.script("knock", ["Who is there?"]);
    bot.telegram.message(guest.chat, guest.sender, "knock").with("from", from).send();
    bot.wait_for_text(guest, "Who is there?").await;
    bot.ask(owner, [post("Committee", "The safe's code.")]);
    assert_has(&bot.wait_for_text(owner, "safe's code").await, &["the direct chat with “Committee”"]);
}

#[tokio::test]
async fn a_thread_that_is_unknown_does_not_borrow_the_name_of_a_channel() {
    let bot = Bot::builder().on([Discord]).open().start().await;
    let room = bot.group(Discord);
    let owner = bot.owner(Discord);
    overhear(&bot, room).await;
    let elsewhere = bot.discord.channel("lobby");
    bot.ask(owner, [post(&format!("{}:topic:{elsewhere}", room.chat), "Psst.")]);
    let question = bot.wait_for_text(owner, "Psst.").await;
    assert_has(&question, &[&elsewhere.to_string()]);
    assert_lacks(&question, &["general"]);
}

#[tokio::test]
async fn a_channel_is_not_named_after_its_private_thread() {
    let bot = Bot::builder().on([Discord]).open().start().await;
    let room = bot.group(Discord);
    let owner = bot.owner(Discord);
    overhear(&bot, room).await;
    overhear(&bot, room.in_thread(bot.discord.private_thread(room.channel(), "committee"))).await;
    bot.ask(owner, [post(&room.chat.to_string(), "Psst.")]);
    assert_has(&bot.wait_for_text(owner, "Psst.").await, &[&room_name(room)]);
}

#[tokio::test]
async fn deny_names_whom_it_shuts_out_but_tells_a_room_no_name_from_elsewhere() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for pest in Platform::ALL.map(|platform| bot.group(platform)) {
        overhear(&bot, pest).await;
        let deny = format!("/deny {}", pest.sender);
        let in_private = bot.answer_to(bot.owner(pest.platform), &deny).await;
        assert_has(&in_private, &[&person_name(pest), &format!("/allow {}", pest.sender)]);
        let other_room = bot.group(pest.platform).by(OWNER);
        assert_lacks(&bot.answer_to(other_room, &deny).await, &[&person_name(pest)]);
    }
}

#[tokio::test]
async fn reports_name_the_room_and_the_member() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for member in Platform::ALL.map(|platform| bot.group(platform)) {
        bot.results_of(member, [Step::call("cron", json!({"action": "add", "at": "1h", "text": "Tea."}))]).await;
        let owner = bot.owner(member.platform);
        let names = [room_name(member), person_name(member)];
        let names = names.each_ref().map(String::as_str);
        assert_has(&bot.answer_to(owner, "/why").await, &names);
        assert_has(&bot.cli(&["why"]).await.success(), &names);
        assert_has(&bot.cli(&["cron"]).await.success(), &names);
        assert_has(&bot.answer_to(owner, "/usage").await, &names[..1]);
        assert_has(&bot.cli(&["usage"]).await.success(), &names[..1]);
    }
}

#[tokio::test]
async fn the_notice_of_a_spent_budget_names_the_room() {
    for platform in Platform::ALL {
        let limits = json!({"limits": {"dailyTokens": {"group": 1}}});
        let bot = Bot::builder().on([platform]).open().config(limits).start().await;
        let member = bot.group(platform);
        bot.ask(member, ["One."]);
        bot.wait_for_shown(member, 1).await;
        bot.ask(member, ["Two."]);
        let notice = bot.wait_for_text(bot.owner(platform), "being refused").await;
        assert_has(&notice, &[&room_name(member), &member.chat.to_string()]);
    }
}
