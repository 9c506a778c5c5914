//! Moderation: the model proposes, and the admin who asked confirms.

use chrono::{DateTime, Utc};

use super::*;

const QUESTION: &str = "Only the admin who asked";
const DONE: &str = "That is done.";
const NO_RIGHT: &str = "this person cannot";

fn moderate(arguments: Value) -> Step {
    Step::call("tool_call", json!({"name": "moderate", "arguments": arguments}))
}

fn on_person(action: &str, person: Seat) -> Step {
    moderate(json!({"action": action, "userId": person.sender}))
}

/// An admin, in a new group where the bot can moderate.
fn moderator(bot: &Bot, platform: Platform) -> Seat {
    let admin = admin(bot, platform);
    empower_bot(bot, admin);
    admin
}

/// Returns what the model is told.
async fn propose(bot: &Bot, seat: Seat, call: Step) -> String {
    let [result] = bot.results_of(seat, [call]).await;
    result
}

/// The admin has someone's removal proposed. Returns that person.
async fn propose_removal(bot: &Bot, admin: Seat) -> Seat {
    let troll = member(admin);
    assert_has(&propose(bot, admin, on_person("remove", troll)).await, &["button"]);
    troll
}

async fn confirm(bot: &Bot, seat: Seat, outcome: &str) {
    bot.press(seat, QUESTION, "Confirm").await;
    bot.wait_for_text(seat, outcome).await;
}

fn has_left(bot: &Bot, person: Seat) -> bool {
    match person.platform {
        Telegram => bot.telegram.has_left(person.chat, person.sender),
        Discord => bot.discord.has_left(person.user()),
    }
}

fn shows(bot: &Bot, seat: Seat, message: i64) -> bool {
    match seat.platform {
        Telegram => bot.telegram.shows(seat.chat, message),
        Discord => bot.discord.shows(seat.channel(), message.cast_unsigned()),
    }
}

fn removals(bot: &Bot) -> usize {
    bot.telegram.calls("unbanChatMember").len() + bot.discord.calls("DELETE /guilds/").len()
}

/// Returns a way to press Confirm as the message is now, whatever becomes of its buttons.
async fn confirm_button(bot: &Bot, seat: Seat) -> Box<dyn Fn(&Bot)> {
    match seat.platform {
        Telegram => {
            let question = bot.telegram.wait_for_text(seat.chat, QUESTION).await;
            Box::new(move |bot| _ = bot.telegram.press(&question, seat.sender, "Confirm"))
        }
        Discord => {
            let question = bot.discord.wait_for_text(seat.channel(), QUESTION).await;
            Box::new(move |bot| _ = bot.discord.press(seat.channel(), question.id, seat.user(), &question.buttons[0].1))
        }
    }
}

#[tokio::test]
async fn a_message_is_deleted_only_after_the_press_and_leaves_the_record() {
    let bot = builder().start().await;
    for platform in Platform::ALL {
        let admin = moderator(&bot, platform);
        let spam = bot.say(member(admin), "buy herons");
        propose(&bot, admin, moderate(json!({"action": "delete", "messageId": format!("#{spam}")}))).await;
        assert!(shows(&bot, admin, spam));
        assert_eq!(bot.shown(admin)[0].reply_to, Some(spam));
        confirm(&bot, admin, DONE).await;
        assert!(!shows(&bot, admin, spam));
        assert_eq!(bot.count_rows("SELECT count(*) FROM record WHERE text LIKE '%herons%'").await, 0);
    }
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn a_pin_that_an_admin_asks_of_the_message_tool_is_confirmed_in_the_same_way() {
    let bot = builder().start().await;
    for platform in Platform::ALL {
        let admin = moderator(&bot, platform);
        let news = bot.say(admin, "we meet at nine");
        let pins = || match platform {
            Telegram => bot.telegram.pinned(admin.chat).len(),
            Discord => bot.discord.pins(admin.channel()).len(),
        };
        propose(&bot, admin, Step::call("message", json!({"action": "pin", "messageId": news}))).await;
        assert_eq!(pins(), 0);
        confirm(&bot, admin, DONE).await;
        assert_eq!(pins(), 1);
    }
}

#[tokio::test]
async fn a_time_out_names_its_person_and_lasts_as_long_as_was_confirmed() {
    let bot = builder().start().await;
    for platform in Platform::ALL {
        let admin = moderator(&bot, platform);
        let troll = member(admin);
        let time_out = |length| moderate(json!({"action": "timeout", "userId": troll.sender, "duration": length}));
        let [too_short, too_long, _] = bot.results_of(admin, ["20s", "29d", "36h"].map(time_out)).await;
        [too_short, too_long].iter().for_each(|result| assert_has(result, &["from 1m to 28d"]));
        assert_has(&bot.wait_for_text(admin, QUESTION).await, &["ser", &troll.sender.to_string(), "1d12h"]);
        confirm(&bot, admin, DONE).await;
        let until = match platform {
            Telegram => bot.telegram.muted_until(troll.chat, troll.sender).unwrap(),
            Discord => bot.discord.timed_out_until(troll.user()).unwrap().parse::<DateTime<Utc>>().unwrap().timestamp(),
        };
        assert_eq!((until - Utc::now().timestamp() + 1800) / 3600, 36);
    }
}

#[tokio::test]
async fn a_reply_says_whom_an_admin_means() {
    let bot = builder().start().await;
    let admin = moderator(&bot, Telegram);
    let troll = member(admin);
    let insult = bot.telegram.say(troll.chat, troll.sender, "boo");
    let asking = cue();
    bot.model.script(&asking, [moderate(json!({"action": "remove"})), Step::text("NO_REPLY")]);
    bot.telegram.message(admin.chat, admin.sender, &admin.addressed(&asking)).reply_to(&insult).send();
    confirm(&bot, admin, DONE).await;
    assert!(has_left(&bot, troll));
}

#[tokio::test]
async fn someone_who_could_not_do_it_by_hand_gets_no_button_even_if_they_own_the_bot() {
    let bot = builder().start().await;
    for platform in Platform::ALL {
        let admin = moderator(&bot, platform);
        let only_deletes = member(admin);
        match platform {
            Telegram => bot.telegram.promote(admin.chat, only_deletes.sender, &["can_delete_messages"]),
            Discord => bot.discord.set_roles(only_deletes.user(), &[bot.discord.role("Tidy", 20, MANAGE_MESSAGES)]),
        }
        for asker in [member(admin), only_deletes, admin.by(OWNER)] {
            assert_has(&propose(&bot, asker, on_person("remove", member(admin))).await, &[NO_RIGHT]);
        }
        assert_eq!(bot.count(admin, QUESTION), 0);
    }
}

#[tokio::test]
async fn an_anonymous_admin_is_asked_to_speak_under_their_own_name() {
    let bot = builder().start().await;
    let admin = moderator(&bot, Telegram);
    let asking = cue();
    bot.model.script(&asking, [on_person("remove", member(admin)), Step::text("NO_REPLY")]);
    anonymously(&bot, admin.chat, admin.chat, &admin.addressed(&asking));
    assert_has(bot.model.wait_for_count(&asking, 2).await[1].tool_results()[0], &["not anonymously"]);
}

#[tokio::test]
async fn on_telegram_no_admin_is_removed_and_no_one_who_has_left() {
    let bot = builder().start().await;
    let admin = moderator(&bot, Telegram);
    let other = promote(&bot, member(admin));
    assert_has(&propose(&bot, admin, on_person("remove", other)).await, &["is an admin"]);
    let troll = propose_removal(&bot, admin).await;
    confirm(&bot, admin, DONE).await;
    assert_has(&propose(&bot, admin, on_person("timeout", troll)).await, &["not in the group"]);
}

#[tokio::test]
async fn on_discord_the_order_of_roles_binds_both_the_admin_and_the_bot() {
    let bot = builder().start().await;
    let admin = moderator(&bot, Discord);
    let with_role = |name, position, permissions| {
        let person = member(admin);
        bot.discord.set_roles(person.user(), &[bot.discord.role(name, position, permissions)]);
        person
    };
    let senior = with_role("Senior", discord::BOT_ROLE_POSITION + 1, 0);
    let low_administrator = with_role("Low", 1, discord::ADMINISTRATOR);
    let servers_owner = admin.by(discord::SERVER_OWNER.cast_signed());
    let give = |role| moderate(json!({"action": "role", "userId": admin.sender, "role": role}));
    let calls = [
        on_person("remove", senior),
        on_person("remove", servers_owner),
        on_person("remove", admin),
        on_person("timeout", low_administrator),
        give("Senior"),
        give(discord::BOT_NAME),
    ];
    bot.results_of(admin, calls).await.iter().for_each(|result| assert_has(result, &[NO_RIGHT]));
    assert_has(&propose(&bot, servers_owner, on_person("remove", senior)).await, &["role is too low"]);
    assert_eq!(bot.count(admin, QUESTION), 0);
}

#[tokio::test]
async fn a_role_is_given_by_its_name() {
    let bot = builder().start().await;
    let admin = moderator(&bot, Discord);
    let person = member(admin);
    let role = bot.discord.role("Gardener", 1, 0);
    propose(&bot, admin, moderate(json!({"action": "role", "userId": person.sender, "role": "@gardener"}))).await;
    assert_has(&bot.wait_for_text(admin, QUESTION).await, &["Gardener"]);
    confirm(&bot, admin, DONE).await;
    assert!(bot.discord.has_role(person.user(), role));
}

#[tokio::test]
async fn another_persons_press_does_nothing_and_leaves_the_button_working() {
    let bot = builder().start().await;
    for platform in Platform::ALL {
        let admin = moderator(&bot, platform);
        let troll = propose_removal(&bot, admin).await;
        bot.press(troll, QUESTION, "Cancel").await;
        for other in [promote(&bot, member(admin)), admin.by(OWNER)] {
            bot.press(other, QUESTION, "Confirm").await;
        }
        bot.turn(admin, "hello").await;
        assert_eq!((has_left(&bot, troll), bot.texts(admin).len()), (false, 3));
        confirm(&bot, admin, DONE).await;
        assert!(has_left(&bot, troll));
    }
}

#[tokio::test]
async fn rights_are_checked_again_at_the_press() {
    let bot = builder().start().await;
    for platform in Platform::ALL {
        let admin = moderator(&bot, platform);
        propose_removal(&bot, admin).await;
        demote(&bot, admin);
        confirm(&bot, admin, "no longer").await;
    }
    assert_eq!(removals(&bot), 0);
}

#[tokio::test]
async fn a_question_that_is_cancelled_or_has_expired_does_nothing() {
    let bot = builder().start().await;
    for platform in Platform::ALL {
        let admin = moderator(&bot, platform);
        propose_removal(&bot, admin).await;
        let press = confirm_button(&bot, admin).await;
        bot.press(admin, QUESTION, "Cancel").await;
        press(&bot);
        bot.wait_for_text(admin, "Cancelled").await;

        let admin = moderator(&bot, platform);
        propose_removal(&bot, admin).await;
        bot.run_sql("UPDATE moderations SET changed_at = changed_at - 16 * 60 * 1000").await;
        confirm(&bot, admin, "expired").await;
    }
    assert_eq!(removals(&bot), 0);
}

#[tokio::test]
async fn a_question_survives_a_restart_and_a_double_press_acts_once() {
    let mut bot = builder().start().await;
    for (platform, expected) in Platform::ALL.into_iter().zip(1..) {
        let admin = moderator(&bot, platform);
        propose_removal(&bot, admin).await;
        bot.wait_until_at_rest().await;
        bot.restart().await;
        let press = confirm_button(&bot, admin).await;
        press(&bot);
        press(&bot);
        bot.wait_for_text(admin, DONE).await;
        bot.turn(admin, "hello").await;
        assert_eq!((removals(&bot), bot.count(admin, DONE)), (expected, 1));
    }
}

#[tokio::test]
async fn what_a_crash_interrupts_is_reported_and_not_tried_again() {
    let mut bot = builder().start().await;
    let admin = moderator(&bot, Telegram);
    propose_removal(&bot, admin).await;
    bot.telegram.fail_next("unbanChatMember", None, telegram::Fault::Hang);
    let press = confirm_button(&bot, admin).await;
    press(&bot);
    bot.telegram.wait_for_calls("unbanChatMember", 1).await;
    bot.kill();
    bot.run_sql("UPDATE moderations SET changed_at = changed_at - 60 * 1000").await;
    press(&bot);
    bot.start().await;
    bot.wait_for_text(admin, "took effect").await;
    bot.turn(admin, "hello").await;
    assert_eq!(removals(&bot), 1);
}

#[tokio::test]
async fn a_right_that_the_bot_lacks_is_named_before_any_button() {
    let bot = builder().start().await;
    for (platform, switch) in [(Telegram, "Ban Users"), (Discord, "Kick Members")] {
        let admin = admin(&bot, platform);
        assert_has(&propose(&bot, admin, on_person("remove", member(admin))).await, &[switch]);
        assert_eq!(bot.count(admin, QUESTION), 0);
    }
}

#[tokio::test]
async fn the_owner_sees_who_had_what_done() {
    let bot = builder().start().await;
    for platform in Platform::ALL {
        let admin = moderator(&bot, platform);
        let troll = propose_removal(&bot, admin).await;
        confirm(&bot, admin, DONE).await;
        let latest = &report(&bot, "why").await[0];
        assert_eq!(latest["sender"], admin.sender.to_string());
        assert_has(latest["reason"].as_str().unwrap(), &[&format!("remove {} (done)", troll.sender)]);
    }
}

#[tokio::test]
async fn the_tool_is_found_by_search_in_a_group_and_is_absent_from_direct_chats() {
    let bot = builder().start().await;
    let search = Step::call("tool_search", json!({"query": "kick a member"}));
    let requests = bot.turn_with(bot.group(Telegram), "hello", [search]).await;
    assert!(!requests[0].listed_tools().contains(&"moderate"));
    assert_has(requests[1].tool_results()[0], &["moderate", "userId"]);
    for seat in [bot.owner(Telegram), bot.guest(Telegram)] {
        assert!(!bot.turn(seat, "hello").await.tool_names().contains(&"moderate"));
    }
}
