//! An admin's `/deny` and `/allow`.

use super::*;

/// Whether the seat's sender gets a turn. The owner's turn shows that it will not come later.
async fn is_heard(bot: &Bot, seat: Seat) -> bool {
    let asked = bot.ask(seat, ["NO_REPLY"]);
    bot.turn(seat.by(OWNER), "hello").await;
    bot.model.requests_for(&asked).iter().any(|request| request.newest_user_text().contains(&asked))
}

#[tokio::test]
async fn an_admin_denies_a_person_in_that_room_only_and_can_take_it_back() {
    let bot = builder().start().await;
    for platform in Platform::ALL {
        let admin = admin(&bot, platform);
        let troll = member(admin);
        match platform {
            Telegram => {
                let insult = bot.telegram.say(troll.chat, troll.sender, "boo");
                bot.telegram.message(admin.chat, admin.sender, "/deny").reply_to(&insult).send();
            }
            Discord => _ = bot.say(admin, &format!("/deny <@{}>", troll.sender)),
        }
        bot.wait_for_text(admin, "now ignore").await;
        assert!(!is_heard(&bot, troll).await);
        bot.turn(bot.group(platform).by(troll.sender), "elsewhere").await;
        bot.turn(bot.direct(platform, troll.sender), "directly").await;

        bot.answer_to(admin, &format!("/allow {}", troll.sender)).await;
        bot.turn(troll, "back again").await;
    }
}

#[tokio::test]
async fn a_denial_holds_in_the_channels_private_threads() {
    let bot = builder().start().await;
    let admin = admin(&bot, Discord);
    let troll = member(admin);
    bot.answer_to(admin, &format!("/deny {}", troll.sender)).await;
    assert!(!is_heard(&bot, troll.in_thread(bot.discord.private_thread(admin.channel(), "aside"))).await);
}

#[tokio::test]
async fn an_admin_cannot_deny_the_owner_the_room_or_the_server() {
    let bot = builder().start().await;
    for platform in Platform::ALL {
        let admin = admin(&bot, platform);
        assert_has(&bot.answer_to(admin, &format!("/deny {OWNER}")).await, &["my owner"]);
        for command in ["/deny", "/deny server"] {
            assert_has(&bot.answer_to(admin, command).await, &["as a reply to someone"]);
        }
        assert!(is_heard(&bot, member(admin)).await);
    }
}

#[tokio::test]
async fn an_admin_lets_in_no_one_whom_the_owner_has_denied_or_not_paired() {
    let bot = Bot::builder().channels(json!({"groupPolicy": "open"})).start().await;
    let admin = admin(&bot, Telegram);
    let [denied, stranger] = [member(admin), member(admin)];
    bot.answer_to(bot.owner(Telegram), &format!("/deny {}", denied.sender)).await;
    bot.say(admin, &format!("/deny {}", denied.sender));
    for person in [denied, stranger] {
        bot.say(admin, &format!("/allow {}", person.sender));
    }
    assert!(!is_heard(&bot, denied).await);
    assert_has(&bot.answer_to(bot.direct(Telegram, stranger.sender), "hello").await, &["code"]);
}

#[tokio::test]
async fn the_owners_allow_overrides_an_admins_denial() {
    let bot = builder().start().await;
    let admin = admin(&bot, Telegram);
    let person = member(admin);
    bot.answer_to(admin, &format!("/deny {}", person.sender)).await;
    bot.answer_to(bot.owner(Telegram), &format!("/allow {}", person.sender)).await;
    bot.turn(person, "back again").await;
}

#[tokio::test]
async fn one_admin_cannot_lock_another_out_and_a_denied_member_cannot_let_themselves_in() {
    let bot = builder().start().await;
    let admin = admin(&bot, Telegram);
    let other = promote(&bot, member(admin));
    let troll = member(admin);
    for person in [troll, other] {
        bot.answer_to(admin, &format!("/deny {}", person.sender)).await;
        bot.say(person, &format!("/allow {}", person.sender));
    }
    bot.turn(other, "back again").await;
    assert!(!is_heard(&bot, troll).await);
    assert_eq!(bot.count(admin, NOT_AN_ADMIN), 0);
}

#[tokio::test]
async fn a_denied_persons_lines_leave_the_context_of_that_room_only() {
    let bot = builder().start().await;
    for platform in Platform::ALL {
        let admin = admin(&bot, platform);
        let troll = member(admin);
        let elsewhere = bot.group(platform).by(troll.sender);
        for seat in [troll, elsewhere] {
            bot.turn(seat, "buy herons").await;
        }
        bot.answer_to(admin, &format!("/deny {}", troll.sender)).await;
        assert_lacks(&bot.turn(admin, "hello").await.raw, &["herons"]);
        assert_has(&bot.turn(elsewhere, "hello").await.raw, &["herons"]);
    }
}

#[tokio::test]
async fn only_the_owner_is_told_the_name_of_someone_who_was_denied_by_id() {
    let bot = builder().start().await;
    for platform in Platform::ALL {
        let admin = admin(&bot, platform);
        let elsewhere = bot.group(platform);
        let name = crate::polls::name_of(elsewhere).replace('"', "");
        bot.turn(elsewhere, "hello").await;
        bot.answer_to(admin, &format!("/deny {}", elsewhere.sender)).await;
        assert_has(&bot.answer_to(bot.owner(platform), "/why admins").await, &[&name]);
        let in_the_room = bot.answer_to(admin, "/why admins").await;
        assert!(in_the_room.contains("/deny") && !in_the_room.contains(&name), "{in_the_room}");
    }
}
