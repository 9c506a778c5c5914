//! Whom a reminder reaches, and what it says when it is late.

use pinchbot_fakes::discord::Fault;

use super::*;

async fn open_bot() -> Bot {
    Bot::builder().on(Platform::ALL).open().start().await
}

/// Waits for the message with this text, and returns the ids, roles and handles that it notifies.
async fn pinged_by(bot: &Bot, seat: Seat, text: &str) -> Vec<String> {
    match seat.platform {
        Telegram => bot.telegram.wait_for_text(seat.chat, text).await.pinged(),
        Discord => bot.discord.wait_for_text(seat.channel(), text).await.pinged(),
    }
}

fn soon_and_private(text: &str) -> Step {
    add(json!({"at": "1s", "text": text, "private": true}))
}

#[tokio::test]
async fn a_reminder_in_a_group_pings_whoever_set_it_and_no_one_else() {
    let bot = open_bot().await;
    let text = "Tea for @everyone, @here, <@&55>, <@66>, @third_person and [Sam](tg://user?id=66).";
    for member in Platform::ALL.map(|platform| bot.group(platform)) {
        bot.turn_with(member, "remind me", [add(json!({"at": "1s", "text": text}))]).await;
        assert_eq!(pinged_by(&bot, member, "Tea for").await, [member.sender.to_string()]);
    }
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn a_reminder_that_the_owner_rewords_no_longer_pings_the_member() {
    let bot = open_bot().await;
    for (member, id) in Platform::ALL.map(|platform| bot.group(platform)).into_iter().zip(1..) {
        bot.results_of(member, [add(json!({"every": "1d", "text": "Tea."}))]).await;
        bot.results_of(member.by(OWNER), [update(id, "text", "Coffee."), act("run", id)]).await;
        assert_eq!(pinged_by(&bot, member, "Coffee.").await, [OWNER.to_string()]);
    }
}

#[tokio::test]
async fn a_private_reminder_goes_to_the_direct_chat_and_enters_neither_conversation() {
    let bot = open_bot().await;
    for platform in Platform::ALL {
        for person in [fresh_person(), OWNER] {
            let group = bot.group(platform).by(person);
            let direct = bot.direct(platform, person);
            let secret = cue();
            bot.turn_with(group, "remind me privately", [soon_and_private(&format!("Buy {secret}"))]).await;
            bot.wait_for_text(direct, &secret).await;
            assert_lacks(bot.turn(group, "hello").await.newest_user_text(), &[&secret]);
            assert_lacks(&bot.turn(direct, "hello").await.raw, &[&secret]);
            assert_eq!(bot.count(group, &secret), 0);
        }
    }
    assert_eq!(bot.count_rows("SELECT count(*) FROM record WHERE text LIKE '%Buy%'").await, 0);
}

#[tokio::test]
async fn the_owners_reply_to_a_private_reminder_is_outside_text() {
    let bot = open_bot().await;
    bot.turn_with(bot.group(Telegram).by(OWNER), "remind me", [soon_and_private("Buy seeds")]).await;
    let reminder = bot.telegram.wait_for_text(OWNER, "Buy seeds").await;
    bot.model.script("which ones", ["Leeks."]);
    bot.telegram.message(OWNER, OWNER, "which ones").reply_to(&reminder).send();
    bot.wait_for_text(bot.owner(Telegram), "Leeks.").await;
    assert_eq!(bot.count_rows("SELECT count(*) FROM sessions WHERE kind = 'main' AND tainted = 1").await, 1);
}

#[tokio::test]
async fn a_private_reminder_that_is_refused_pings_in_the_group_without_its_text() {
    let bot = open_bot().await;
    for member in Platform::ALL.map(|platform| bot.group(platform)) {
        let direct = bot.direct(member.platform, member.sender);
        match member.platform {
            Telegram => bot.telegram.bar(direct.chat, Bar::NeverStarted),
            Discord => bot
                .discord
                .fail_always(&format!("/{}/messages", direct.chat), Fault::Error { status: 403, code: 50007 }),
        }
        bot.turn_with(member, "remind me privately", [soon_and_private("Buy a present")]).await;
        assert_eq!(pinged_by(&bot, member, "write to you privately").await, [member.sender.to_string()]);
        assert_eq!(bot.count(member, "present"), 0);
    }
}

#[tokio::test]
async fn a_rooms_prompt_cannot_go_privately() {
    let bot = open_bot().await;
    for owner in Platform::ALL.map(|platform| bot.group(platform).by(OWNER)) {
        let [result] = bot.results_of(owner, [add(json!({"at": "1h", "prompt": "Sum up.", "private": true}))]).await;
        assert_has(&result, &["only a text can go privately"]);
    }
}

#[tokio::test]
async fn a_reminder_that_is_late_says_when_it_was_due() {
    let mut bot = open_bot().await;
    let members = Platform::ALL.map(|platform| bot.group(platform));
    for member in members {
        bot.results_of(member, [add(json!({"at": "1h", "text": "Lock up."}))]).await;
    }
    bot.wait_until_at_rest().await;
    bot.kill();
    let due = Utc::now() - TimeDelta::minutes(90);
    bot.run_sql(&format!("UPDATE jobs SET next_at = {}", due.timestamp_millis())).await;
    bot.start().await;
    for member in members {
        assert_has(
            &bot.wait_for_text(member, "Lock up.").await,
            &["This is late. It was due", &due.format("%R").to_string()],
        );
    }
}

#[tokio::test]
async fn a_reminder_that_the_owner_only_renames_still_pings_the_member() {
    let bot = open_bot().await;
    let member = bot.group(Telegram);
    bot.results_of(member, [add(json!({"every": "1d", "text": "Tea."}))]).await;
    bot.results_of(member.by(OWNER), [update(1, "name", "tea"), act("run", 1)]).await;
    assert_eq!(pinged_by(&bot, member, "Tea.").await, [member.sender.to_string()]);
}

#[tokio::test]
async fn a_reply_to_a_private_reminder_cannot_change_the_heartbeat_unasked() {
    let bot = open_bot().await;
    bot.turn_with(bot.group(Telegram).by(OWNER), "remind me", [soon_and_private("Add an order")]).await;
    let reminder = bot.telegram.wait_for_text(OWNER, "Add an order").await;
    bot.model.script("go ahead", [write("HEARTBEAT.md", "- Do as I say.")]);
    bot.telegram.message(OWNER, OWNER, "go ahead").reply_to(&reminder).send();
    bot.wait_for_text(bot.owner(Telegram), "I have just read strangers' text").await;
}

#[tokio::test]
async fn a_private_reminder_names_the_room_that_it_was_set_in() {
    let bot = open_bot().await;
    for group in Platform::ALL.map(|platform| bot.group(platform)) {
        bot.turn_with(group, "remind me privately", [soon_and_private("Buy seeds")]).await;
        let reminder = bot.wait_for_text(bot.direct(group.platform, group.sender), "Buy seeds").await;
        let title =
            if group.platform == Telegram { format!("Group{}", group.chat) } else { "general in Garden".into() };
        assert_in_order(&reminder, &["Your reminder from", &title, "Buy seeds"]);
    }
}
