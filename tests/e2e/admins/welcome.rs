//! `/welcome`.

use super::*;

async fn told_of_joins() -> Bot {
    let mut bot = builder().build().await;
    bot.discord.allow_members_intent();
    bot.start().await;
    bot
}

fn join(bot: &Bot, seat: Seat, name: &str) {
    match seat.platform {
        Telegram => bot.telegram.join(seat.chat, &[(seat.sender, name)]),
        Discord => bot.discord.join(seat.user(), name),
    }
}

#[tokio::test]
async fn whoever_joins_is_greeted_once_with_no_model_call_until_that_is_switched_off() {
    let bot = told_of_joins().await;
    for platform in Platform::ALL {
        let admin = admin(&bot, platform);
        join(&bot, member(admin), "Early");
        bot.answer_to(admin, "/welcome Hello {name}, read the pins").await;
        let newcomer = member(admin);
        join(&bot, newcomer, "Ottilie");
        join(&bot, newcomer, "Ottilie");
        bot.say(admin, "/welcome off");
        join(&bot, member(admin), "Late");
        bot.say(admin, "/rules");
        bot.wait_for_text(admin, "No rules").await;
        assert_eq!((bot.count(admin, "Hello Ottilie, read the pins"), bot.texts(admin).len()), (1, 4));
    }
    assert!(bot.model.take_requests().is_empty());
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn a_flood_of_joins_gets_a_few_greetings() {
    let bot = told_of_joins().await;
    for platform in Platform::ALL {
        let admin = admin(&bot, platform);
        bot.answer_to(admin, "/welcome on").await;
        (0..100).for_each(|_| join(&bot, member(admin), "Raider"));
        bot.turn(admin, "hello").await;
        assert_eq!(bot.count(admin, "Welcome, Raider!"), 5);
    }
}

#[tokio::test]
async fn those_who_join_together_share_a_greeting_that_counts_the_unnamed() {
    let bot = told_of_joins().await;
    let admin = admin(&bot, Telegram);
    bot.answer_to(admin, "/welcome on").await;
    bot.telegram.join(admin.chat, &Vec::from_iter((0..13).map(|_| (fresh_person(), "Ann"))));
    assert_eq!(bot.wait_for_text(admin, "and 3 more").await.matches("Ann").count(), 10);
}

#[tokio::test]
async fn a_newcomers_name_makes_no_link_mention_or_markup() {
    let bot = told_of_joins().await;
    for platform in Platform::ALL {
        let admin = admin(&bot, platform);
        bot.answer_to(admin, "/welcome on").await;
        join(&bot, member(admin), "**Eve** @everyone <@5> [x](https://spam.example) /new");
        let greeting = bot.wait_for_text(admin, "Eve").await;
        assert_has(&greeting.replace('\\', ""), &["**Eve**", "[x]"]);
        assert_lacks(&greeting, &["@", "spam.example", "/new"]);
    }
}

#[tokio::test]
async fn no_one_is_greeted_in_a_room_that_the_owner_has_denied_and_no_denied_person_is() {
    let bot = told_of_joins().await;
    let admin = admin(&bot, Telegram);
    let troll = member(admin);
    bot.answer_to(admin, "/welcome on").await;
    bot.answer_to(admin, &format!("/deny {}", troll.sender)).await;
    join(&bot, troll, "Troll");
    bot.answer_to(admin.by(OWNER), "/deny").await;
    join(&bot, member(admin), "Late");
    bot.answer_to(admin.by(OWNER), "/allow").await;
    assert_eq!([bot.count(admin, "Troll"), bot.count(admin, "Late")], [0, 0]);
}

#[tokio::test]
async fn a_welcome_and_the_rules_follow_a_group_to_its_new_id() {
    let bot = told_of_joins().await;
    let admin = admin(&bot, Telegram);
    bot.answer_to(admin, "/welcome on").await;
    bot.answer_to(admin, "/rules In Welsh.").await;
    let moved = bot.group(Telegram);
    bot.telegram.migrate(admin.chat, moved.chat, admin.sender);
    join(&bot, moved, "Ottilie");
    bot.wait_for_text(moved, "Welcome, Ottilie!").await;
    assert_has(&bot.turn(moved, "hello").await.system(), &["In Welsh."]);
}

#[tokio::test]
async fn without_the_members_intent_the_admin_is_told_and_the_owner_once() {
    let bot = builder().start().await;
    let admin = admin(&bot, Discord);
    for _ in 0..2 {
        assert_has(&bot.answer_to(admin, "/welcome on").await, &["Server Members Intent"]);
    }
    bot.turn(bot.owner(Discord), "hello").await;
    assert_eq!(bot.count(bot.owner(Discord), "Server Members Intent"), 1);
}
