//! A chat's own admins run the bot there, and nowhere else.

mod denying;
mod moderation;
mod permissions;
mod rules;
mod welcome;

use pinchbot_fakes::{
    discord::{self, KICK_MEMBERS, MANAGE_MESSAGES, MANAGE_ROLES, PIN_MESSAGES, SERVER_ID, TIME_OUT_MEMBERS},
    model::Step,
    telegram::{self, ALL_RIGHTS},
};
use serde_json::{Value, json};

use crate::{
    harness::{
        Bot, Builder, OWNER,
        Platform::{self, Discord, Telegram},
        Seat, cue, fresh_person,
    },
    support::*,
};

const MODERATING: u64 = MANAGE_MESSAGES | PIN_MESSAGES | TIME_OUT_MEMBERS | KICK_MEMBERS | MANAGE_ROLES;
const MODERATOR_POSITION: i64 = 10;
const NOT_AN_ADMIN: &str = "Only this chat's admins";
const RULES_SET: &str = "now my rules";

fn builder() -> Builder {
    Bot::builder().on(Platform::ALL).open()
}

/// Makes the seat's sender an admin who can moderate. On Discord they cannot manage the server.
pub fn promote(bot: &Bot, seat: Seat) -> Seat {
    match seat.platform {
        Telegram => bot.telegram.promote(seat.chat, seat.sender, ALL_RIGHTS),
        Discord => bot.discord.set_roles(seat.user(), &[bot.discord.role(&cue(), MODERATOR_POSITION, MODERATING)]),
    }
    seat
}

fn demote(bot: &Bot, seat: Seat) {
    match seat.platform {
        Telegram => bot.telegram.demote(seat.chat, seat.sender),
        Discord => bot.discord.set_roles(seat.user(), &[]),
    }
}

/// Lets the bot moderate in the seat's chat.
pub fn empower_bot(bot: &Bot, seat: Seat) {
    match seat.platform {
        Telegram => bot.telegram.make_admin(seat.chat),
        Discord => bot.discord.give_bot(MODERATING),
    }
}

/// An admin, in a new group.
fn admin(bot: &Bot, platform: Platform) -> Seat {
    promote(bot, bot.group(platform))
}

/// Someone new, in the same chat.
fn member(beside: Seat) -> Seat {
    beside.by(fresh_person())
}

fn rank_questions(bot: &Bot) -> usize {
    let about_server = format!("GET /guilds/{SERVER_ID}");
    let on_discord = bot.discord.calls(&about_server).into_iter().filter(|call| call.route == about_server);
    bot.telegram.calls("getChatAdministrators").len() + on_discord.count()
}

fn anonymously(bot: &Bot, group: i64, as_chat: i64, text: &str) {
    bot.telegram.message(group, 1_087_968_824, text).with("sender_chat", telegram::chat(as_chat)).send();
}

#[tokio::test]
async fn an_admin_starts_a_new_conversation() {
    let bot = builder().start().await;
    for platform in Platform::ALL {
        let admin = admin(&bot, platform);
        bot.turn(admin, "the gate's code is heron").await;
        assert_has(&bot.answer_to(admin, "/new").await, &["fresh"]);
        assert_lacks(&bot.turn(admin, "again").await.raw, &["heron"]);
    }
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn an_admin_sets_the_activation() {
    let bot = builder().start().await;
    for platform in Platform::ALL {
        assert_has(&bot.answer_to(admin(&bot, platform), "/activation always").await, &["always"]);
    }
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn an_admin_has_the_room_forgotten_with_its_earlier_conversations() {
    let bot = builder().start().await;
    for platform in Platform::ALL {
        let admin = admin(&bot, platform);
        bot.turn(admin, "the gate's code is heron").await;
        bot.answer_to(admin, "/new").await;
        bot.answer_to(admin, "/forget").await;
        bot.answer_to(admin, "/forget yes").await;
        assert_eq!(bot.count_rows("SELECT count(*) FROM record WHERE text LIKE '%heron%'").await, 0);
    }
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn a_member_who_tries_is_told_once_and_a_crowd_only_a_few_times() {
    let bot = builder().start().await;
    for platform in Platform::ALL {
        let first = bot.group(platform);
        for command in ["/new", "/activation always", "/forget", "/welcome on", "/rules Be rude.", "/deny 5"] {
            bot.say(first, command);
        }
        bot.turn(first, "hello").await;
        assert_eq!(bot.count(first, NOT_AN_ADMIN), 1);
        (0..8).for_each(|_| _ = bot.say(member(first), "/new"));
        bot.turn(first, "hello").await;
        assert_eq!((bot.count(first, NOT_AN_ADMIN), bot.texts(first).len()), (3, 5));
    }
}

#[tokio::test]
async fn a_members_slash_command_is_declined_for_their_eyes_alone() {
    let bot = builder().start().await;
    let seat = bot.group(Discord);
    bot.discord.wait_for_command("rules").await;
    bot.discord.slash(seat.channel(), seat.user(), "rules", "Be rude.");
    bot.discord.wait_for_private_text(seat.channel(), NOT_AN_ADMIN).await;
    assert_eq!(bot.count(seat, NOT_AN_ADMIN), 0);
}

#[tokio::test]
async fn the_platform_is_asked_at_each_use_and_for_nothing_else() {
    let bot = builder().start().await;
    for platform in Platform::ALL {
        let admin = admin(&bot, platform);
        let before = rank_questions(&bot);
        bot.say(admin, "/rules");
        bot.say(admin.by(OWNER), "/activation mention");
        bot.turn(admin, "hello").await;
        assert_eq!(rank_questions(&bot), before);

        assert_has(&bot.answer_to(admin, "/rules Be kind.").await, &[RULES_SET]);
        demote(&bot, admin);
        assert_has(&bot.answer_to(admin, "/rules Be rude.").await, &[NOT_AN_ADMIN]);
        assert_eq!(rank_questions(&bot), before + 2);
    }
}

#[tokio::test]
async fn a_room_that_is_not_allowed_makes_the_bot_ask_nothing() {
    let bot = Bot::builder().start().await;
    let admin = admin(&bot, Telegram);
    bot.say(admin, "/allow");
    bot.say(admin, "/rules Be kind.");
    bot.turn(bot.owner(Telegram), "hello").await;
    assert_eq!((rank_questions(&bot), bot.texts(admin).len()), (0, 0));
}

#[tokio::test]
async fn if_the_platform_does_not_answer_the_command_is_declined_and_its_sender_told() {
    let bot = builder().start().await;
    bot.telegram.fail_always("getChatAdministrators", None, telegram::Fault::Hang);
    bot.discord.fail_always("GET /guilds/", discord::Fault::Error { status: 500, code: 0 });
    for platform in Platform::ALL {
        let admin = admin(&bot, platform);
        assert_has(&bot.answer_to(admin, "/rules In Welsh.").await, &["could not check"]);
        assert_lacks(&bot.turn(admin, "hello").await.system(), &["Welsh"]);
    }
}

#[tokio::test]
async fn an_admin_has_no_say_over_the_model_or_its_settings() {
    let bot = builder().defaults(json!({"models": {"fake/other": {"alias": "other"}}})).start().await;
    for platform in Platform::ALL {
        let admin = admin(&bot, platform);
        let usual = bot.turn(admin, "hello").await;
        for command in ["/model other", "/other", "/think high", "/new other", "/elevated on"] {
            bot.say(admin, command);
        }
        let later = bot.turn(member(admin), "hello").await;
        assert_eq!((later.model(), &later.body["reasoning_effort"]), (usual.model(), &usual.body["reasoning_effort"]));
    }
}

#[tokio::test]
async fn the_owner_can_switch_admins_off_everywhere_and_on_in_one_group() {
    let chosen = crate::harness::fresh_group();
    let groups = json!({"*": {}, chosen.to_string(): {"admins": true}});
    let config = json!({"commands": {"admins": false}, "channels": {"telegram": {"groups": groups}}});
    let bot = builder().config(config).start().await;
    for platform in Platform::ALL {
        let admin = admin(&bot, platform);
        assert_has(&bot.answer_to(admin, "/rules Be kind.").await, &["Only my owner"]);
        assert!(!bot.turn(admin, "hello").await.tool_names().contains(&"moderate"));
    }
    assert_eq!(rank_questions(&bot), 0);
    let admin = promote(&bot, Seat { chat: chosen, ..bot.group(Telegram) });
    assert_has(&bot.answer_to(admin, "/rules Be kind.").await, &[RULES_SET]);
}

#[tokio::test]
async fn on_telegram_a_title_alone_makes_no_admin_and_nor_does_another_group() {
    let bot = builder().start().await;
    let titled = bot.group(Telegram);
    bot.telegram.promote(titled.chat, titled.sender, &[]);
    assert_has(&bot.answer_to(titled, "/new").await, &[NOT_AN_ADMIN]);
    let from_elsewhere = titled.by(admin(&bot, Telegram).sender);
    assert_has(&bot.answer_to(from_elsewhere, "/new").await, &[NOT_AN_ADMIN]);
}

#[tokio::test]
async fn an_anonymous_admin_counts_only_if_every_anonymous_admin_would() {
    let bot = builder().start().await;
    let seat = bot.group(Telegram);
    bot.telegram.promote(seat.chat, fresh_person(), &["is_anonymous", "can_change_info"]);
    anonymously(&bot, seat.chat, seat.chat, "/rules In Welsh.");
    bot.wait_for_text(seat, RULES_SET).await;

    let someones_channel = crate::harness::fresh_group();
    anonymously(&bot, seat.chat, someones_channel, "/rules Be rude.");
    bot.telegram.promote(seat.chat, fresh_person(), &["is_anonymous"]);
    anonymously(&bot, seat.chat, seat.chat, "/rules Be rude.");
    let system = bot.turn(seat, "hello").await.system();
    assert_has(&system, &["Welsh"]);
    assert_lacks(&system, &["rude"]);
}

#[tokio::test]
async fn on_discord_a_channels_overwrites_decide_there_and_in_its_threads() {
    let bot = builder().start().await;
    let helper = bot.group(Discord);
    bot.discord.overwrite(helper.channel(), helper.user(), MANAGE_MESSAGES, 0);
    let in_thread = helper.in_thread(bot.discord.thread(helper.channel(), "aside"));
    assert_has(&bot.answer_to(in_thread, "/rules Be kind.").await, &[RULES_SET]);
    let next_door = bot.group(Discord).by(helper.sender);
    assert_has(&bot.answer_to(next_door, "/new").await, &[NOT_AN_ADMIN]);

    let moderator = admin(&bot, Discord);
    bot.discord.overwrite(moderator.channel(), SERVER_ID, 0, MANAGE_MESSAGES);
    let in_private = moderator.in_thread(bot.discord.private_thread(moderator.channel(), "aside"));
    assert_has(&bot.answer_to(in_private, "/new").await, &[NOT_AN_ADMIN]);
    let servers_owner = moderator.by(discord::SERVER_OWNER.cast_signed());
    assert_has(&bot.answer_to(servers_owner, "/rules Be kind.").await, &[RULES_SET]);
}

#[tokio::test]
async fn a_moderator_who_is_timed_out_is_no_admin() {
    let bot = builder().start().await;
    let moderator = admin(&bot, Discord);
    bot.discord.time_out(moderator.user(), "2999-01-01T00:00:00+00:00");
    assert_has(&bot.answer_to(moderator, "/new").await, &[NOT_AN_ADMIN]);
}

#[tokio::test]
async fn the_owner_sees_what_admins_did_even_after_they_have_had_the_room_forgotten() {
    let bot = builder().start().await;
    for platform in Platform::ALL {
        let admin = admin(&bot, platform);
        for command in ["/rules In Welsh.", "/deny 4242", "/forget", "/forget yes"] {
            bot.answer_to(admin, command).await;
        }
        bot.say(member(admin), "chatter");
        let acts = ["As an admin of the chat: /rules In Welsh.", "/deny 4242", "/forget yes"];
        let in_chat = bot.answer_to(bot.owner(platform), "/why admins").await.replace('\\', "");
        assert_in_order(&in_chat, &acts);
        let in_terminal = report(&bot, &format!("why --admins --chat {}", admin.chat)).await;
        let senders: Vec<_> = in_terminal.as_array().unwrap().iter().map(|it| it["sender"].clone()).collect();
        assert_eq!(senders, vec![Value::from(admin.sender.to_string()); 4]);
    }
}
