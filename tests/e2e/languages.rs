//! Which language the bot's own notices come in.

use chrono::{TimeDelta, Utc};
use pinchbot_fakes::{model::Step, telegram::Fault};
use serde_json::json;

use crate::{
    harness::{
        Bot,
        Platform::{self, Discord, Telegram},
        Seat, cue,
    },
    support::*,
};

/// Sends a command from an app in this language, and returns the answer. On Discord it is picked from the menu.
async fn command_in(bot: &Bot, seat: Seat, locale: &str, name: &str) -> String {
    let earlier = bot.texts(seat).len();
    match seat.platform {
        Telegram => _ = bot.telegram.message(seat.chat, seat.sender, &format!("/{name}")).locale(locale).send(),
        Discord => {
            bot.discord.set_locale(seat.user(), locale);
            bot.discord.wait_for_command(name).await;
            bot.discord.slash(seat.channel(), seat.user(), name, "");
        }
    }
    bot.wait_for_shown(seat, earlier + 1).await.swap_remove(earlier).text
}

#[tokio::test]
async fn a_command_is_answered_in_the_language_of_its_senders_app() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    let cases = [("pt-BR", "Não há nada"), ("ru", "ничего"), ("zh-CN", "没有"), ("it", "Nothing of yours")];
    for platform in Platform::ALL {
        for (locale, expected) in cases {
            assert_has(&command_in(&bot, bot.guest(platform), locale, "stop").await, &[expected]);
        }
    }
}

#[tokio::test]
async fn the_setting_holds_for_the_owner_and_for_apps_in_english() {
    let bot = Bot::builder().on(Platform::ALL).open().config(json!({"language": "fr"})).start().await;
    for platform in Platform::ALL {
        assert_has(&command_in(&bot, bot.owner(platform), "de", "stop").await, &["rien en cours"]);
        assert_has(&command_in(&bot, bot.guest(platform), "en-US", "stop").await, &["rien en cours"]);
        assert_has(&command_in(&bot, bot.guest(platform), "de", "stop").await, &["läuft gerade nichts"]);
    }
}

#[tokio::test]
async fn the_owner_is_asked_in_their_language_also_after_a_restart() {
    for platform in Platform::ALL {
        let mut bot = Bot::builder().on([platform]).start().await;
        let owner = bot.owner(platform);
        command_in(&bot, owner, "de", "stop").await;
        bot.restart().await;
        let stranger = bot.guest(platform);
        assert_has(&bot.answer_to(stranger, "hello").await, &["pairing code"]);
        bot.press(owner, "möchte mit mir sprechen", "Erlauben").await;
        bot.wait_for_text(stranger, "You're in").await;
    }
}

#[tokio::test]
async fn the_owners_language_is_learnt_from_an_ordinary_message() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let greeting = cue();
    bot.model.script(&greeting, ["Hola."]);
    bot.telegram.message(owner.chat, owner.sender, &greeting).locale("es").send();
    bot.wait_for_text(owner, "Hola.").await;
    bot.say(bot.guest(Telegram), "hello");
    bot.wait_for_text(owner, "quiere hablar conmigo").await;
}

#[tokio::test]
async fn a_stranger_is_paired_in_their_own_language() {
    let bot = Bot::builder().start().await;
    let stranger = bot.guest(Telegram);
    assert_has(&command_in(&bot, stranger, "zh-hans", "start").await, &["配对码"]);
    bot.press(bot.owner(Telegram), "wants to talk", "Allow").await;
    bot.wait_for_text(stranger, "已经通过了").await;
}

#[tokio::test]
async fn a_change_of_language_takes_the_place_of_the_one_remembered() {
    let bot = Bot::builder().on([Discord]).open().start().await;
    let guest = bot.guest(Discord);
    for locale in ["de", "fr", "ja"] {
        command_in(&bot, guest, locale, "stop").await;
    }
    assert_has(&bot.answer_to(guest, "/stop").await, &["ありません"]);
    assert_eq!(bot.count_rows("SELECT count(*) FROM grants").await, 1);
}

#[tokio::test]
async fn a_failed_turn_is_explained_to_each_reader_in_their_own_language() {
    let bot = Bot::builder().open().start().await;
    let owner = bot.owner(Telegram);
    command_in(&bot, owner, "fr", "stop").await;
    let member = bot.group(Telegram);
    let question = cue();
    bot.model.script(&question, [Step::error(402, json!({"error": {"message": "Insufficient Balance"}}))]);
    bot.telegram.message(member.chat, member.sender, &member.addressed(&question)).locale("es").send();
    bot.wait_for_text(member, "no obtuve respuesta").await;
    bot.wait_for_text(owner, "plus de crédit").await;
}

#[tokio::test]
async fn a_late_reminder_gives_its_date_in_the_language_of_whoever_set_it() {
    let mut bot = Bot::builder().on(Platform::ALL).open().start().await;
    let guests = Platform::ALL.map(|platform| bot.guest(platform));
    command_in(&bot, guests[1], "de", "stop").await;
    for guest in guests {
        let wish = cue();
        let add = Step::call("cron", json!({"action": "add", "at": "1h", "text": "Lock up."}));
        bot.model.script(&wish, [add, "Noted.".into()]);
        match guest.platform {
            Telegram => _ = bot.telegram.message(guest.chat, guest.sender, &wish).locale("de").send(),
            Discord => _ = bot.say(guest, &wish),
        }
        bot.wait_for_text(guest, "Noted.").await;
    }
    bot.wait_until_at_rest().await;
    bot.kill();
    let due = Utc::now() - TimeDelta::minutes(90);
    bot.run_sql(&format!("UPDATE jobs SET next_at = {}", due.timestamp_millis())).await;
    bot.start().await;
    for guest in guests {
        assert_has(&bot.wait_for_text(guest, "Lock up.").await, &["verspätet", &due.format("%d.%m.%Y %R").to_string()]);
    }
}

#[tokio::test]
async fn why_tells_the_outcome_in_the_readers_language() {
    let bot = Bot::builder().open().start().await;
    let guest = bot.guest(Telegram);
    bot.turn(guest, "hello").await;
    bot.wait_until_at_rest().await;
    let answer = command_in(&bot, guest, "zh-hans", "why").await;
    assert_has(&answer, &["周", "已送达"]);
    assert_lacks(&answer, &["delivered"]);
}

#[tokio::test]
async fn the_reason_that_an_adapter_gives_is_translated() {
    let bot = Bot::builder().open().config(json!({"language": "es"})).start().await;
    let guest = bot.guest(Telegram);
    let refusal = Fault::Refuse(403, "Forbidden: bot was blocked by the user");
    bot.telegram.fail_next("sendMessage", Some(guest.chat), refusal);
    bot.ask(guest, ["Hola."]);
    assert_has(&bot.wait_for_text(bot.owner(Telegram), "No puedo enviar").await, &["ha bloqueado al bot"]);
}

#[tokio::test]
async fn why_gives_the_rule_that_kept_someone_out_in_the_readers_language() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    bot.say(bot.guest(Telegram), "hello");
    bot.wait_for_text(owner, "wants to talk").await;
    assert_has(&command_in(&bot, owner, "de", "why").await, &["nicht zugelassen", "nicht gekoppelt"]);
}

#[tokio::test]
async fn a_members_language_is_forgotten_with_them() {
    let bot = Bot::builder().on([Discord]).open().start().await;
    let member = bot.group(Discord);
    command_in(&bot, member, "de", "stop").await;
    bot.discord.slash(member.channel(), member.user(), "forget", "me");
    bot.wait_for_text(member, "gelöscht").await;
    assert_eq!(bot.count_rows(r#"SELECT count(*) FROM grants WHERE decision LIKE '%"de"%'"#).await, 0);
    assert_has(&bot.answer_to(member, "/stop").await, &["Nothing of yours"]);
}

#[tokio::test]
async fn asking_to_be_forgotten_stores_no_language() {
    let bot = Bot::builder().on([Discord]).open().start().await;
    let member = bot.group(Discord);
    bot.discord.set_locale(member.user(), "de");
    bot.discord.wait_for_command("forget").await;
    bot.discord.slash(member.channel(), member.user(), "forget", "me");
    bot.wait_for_text(member, "gelöscht").await;
    assert_eq!(bot.count_rows("SELECT count(*) FROM grants").await, 0);
}
