//! How people get in: the claim code, pairing, and the policies for direct chats.

use pinchbot_fakes::{model::Hold, telegram::HANDLE};
use serde_json::{Value, json};

use crate::{
    harness::{
        Bot, OWNER,
        Platform::{self, Discord, Telegram},
        fresh_person,
        workspace::{GREETING, MEMORY_CANARY},
    },
    support::*,
};

#[tokio::test]
async fn the_printed_code_makes_its_first_sender_the_owner_for_good() {
    for platform in Platform::ALL {
        let mut bot = Bot::builder().on([platform]).config(json!({"commands": null})).start().await;
        let code = code_in(&bot.wait_for_log("/start ").await, 12);
        if platform == Telegram {
            assert_has(&bot.log(), &[&format!("https://t.me/{HANDLE}?start={code}")]);
        }
        let guesser = bot.guest(platform);
        let claimant = bot.guest(platform);
        let latecomer = bot.guest(platform);

        bot.say(guesser, "/start AAAAAAAAAAAA");
        assert_lacks(&bot.wait_for_text(guesser, "pairing code").await, &[&code]);
        bot.say(claimant, &format!("/start {code}"));
        assert_has(&bot.wait_for_text(claimant, "my owner").await, &[GREETING]);
        bot.say(latecomer, &format!("/start {code}"));
        bot.wait_for_text(latecomer, "pairing code").await;

        bot.restart().await;
        assert!(bot.turn(claimant, "hello").await.contains(MEMORY_CANARY));
        assert_eq!(bot.model.requests().len(), 1);
        assert_lacks(&bot.log(), &["/start "]);
    }
}

#[tokio::test]
async fn a_stranger_gets_one_code_and_no_model_until_the_owner_presses_allow() {
    let bot = Bot::builder().on(Platform::ALL).start().await;
    for platform in Platform::ALL {
        let owner = bot.owner(platform);
        let stranger = bot.guest(platform);
        bot.say(stranger, "let me in");
        bot.wait_for_text(stranger, "pairing code").await;

        bot.press(owner, &stranger.sender.to_string(), "Allow").await;
        bot.wait_for_text(stranger, "You're in").await;
        bot.wait_for_text(owner, "Allowed").await;

        let request = bot.turn(stranger, "thank you").await;
        assert_nothing_private(&request);
        assert_lacks(&request.raw, &["let me in"]);
    }
    assert_eq!(bot.model.requests().len(), 2);
    bot.telegram.wait_for_calls("answerCallbackQuery", 1).await;
    bot.telegram.wait_for_calls("editMessageReplyMarkup", 1).await;
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn only_the_owners_approve_lets_a_stranger_in() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let stranger = bot.guest(Telegram);
    bot.say(stranger, "hello?");
    let code = code_in(&bot.wait_for_text(stranger, "pairing code").await, 8);
    bot.say(stranger, &format!("/approve {code}"));
    bot.say(stranger, "anyone there?");

    assert_has(&owner_says(&bot, owner, "/approve", "Answer with").await, &[&code]);
    owner_says(&bot, owner, "/approve ZZZZZZZZ", "unknown or has expired").await;
    owner_says(&bot, owner, &format!("/approve {}", code.to_lowercase()), "Allowed").await;

    assert_lacks(&bot.turn(stranger, "at last").await.raw, &["hello?", "anyone there?"]);
    assert_eq!(bot.count(stranger, "pairing code"), 1);
}

#[tokio::test]
async fn pairing_is_answered_from_the_command_line_beside_the_running_bot() {
    let bot = Bot::builder().start().await;
    let friend = bot.guest(Telegram);
    let pest = bot.guest(Telegram);
    let mut codes = Vec::new();
    for stranger in [friend, pest] {
        bot.say(stranger, "hello");
        codes.push(code_in(&bot.wait_for_text(stranger, "pairing code").await, 8));
    }
    assert_has(&bot.cli(&["pairing", "list"]).await.success(), &[&codes[0], &codes[1], &friend.sender.to_string()]);
    assert_has(&bot.cli(&["pairing", "approve", "ZZZZZZZZ"]).await.failure(), &["ZZZZZZZZ"]);

    assert_has(&bot.cli(&["pairing", "deny", &codes[1]]).await.success(), &["Denied"]);
    assert_has(&bot.cli(&["pairing", "approve", "telegram", &codes[0]]).await.success(), &["Allowed"]);
    bot.wait_for_text(friend, "You're in").await;

    bot.say(pest, "and me?");
    bot.turn(friend, "thank you").await;
    assert_has(&bot.cli(&["pairing"]).await.success(), &["No one is waiting"]);
    assert_eq!((bot.model.requests().len(), bot.texts(pest).len()), (1, 1));
}

#[tokio::test]
async fn a_denied_person_is_not_heard_until_allowed_by_id() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let stranger = bot.guest(Telegram);
    let id = stranger.sender.to_string();
    bot.say(stranger, "hello");
    bot.press(owner, &id, "Deny").await;
    bot.wait_for_text(owner, "Denied").await;
    bot.say(stranger, "after the no");

    owner_says(&bot, owner, &format!("/allow {id}"), "is allowed").await;
    bot.turn(stranger, "thank you").await;
    owner_says(&bot, owner, &format!("/deny telegram:{id}"), "shut out").await;
    bot.say(stranger, "after the ban");
    owner_says(&bot, owner, &format!("/deny {OWNER}"), "always let in").await;

    bot.say(owner, &format!("/allow {id}"));
    assert_lacks(&bot.turn(stranger, "back again").await.raw, &["after the no", "after the ban"]);
    assert_eq!(bot.count(stranger, "pairing code"), 1);
}

#[tokio::test]
async fn the_owners_name_on_another_id_is_a_stranger() {
    let bot = Bot::builder().on(Platform::ALL).start().await;
    let impostor = bot.guest(Telegram);
    let from = json!({"id": impostor.sender, "is_bot": false, "first_name": format!("User{OWNER}"), "username": OWNER.to_string()});
    bot.telegram.message(impostor.chat, impostor.sender, "it is me").with("from", from).send();
    bot.wait_for_text(impostor, "pairing code").await;

    let impostor = bot.guest(Discord);
    bot.discord.message(impostor.channel(), impostor.user(), "it is me").name(&OWNER.to_string()).send();
    bot.wait_for_text(impostor, "pairing code").await;
    assert!(bot.model.requests().is_empty());
}

fn dm_policy(policy: &str, allowed: &str) -> Value {
    json!({"channels": {"telegram": {"dmPolicy": policy, "allowFrom": [allowed]}}})
}

/// Lets everyone in, so that a later turn can show what was heard before.
async fn reopen(bot: &mut Bot) {
    bot.configure(dm_policy("open", "*"));
    bot.restart().await;
}

#[tokio::test]
async fn an_allowlist_gives_strangers_no_code() {
    let mut bot = Bot::builder().build().await;
    let friend = bot.guest(Telegram);
    let stranger = bot.guest(Telegram);
    bot.configure(dm_policy("allowlist", &friend.sender.to_string()));
    bot.start().await;
    bot.say(stranger, "under allowlist");
    bot.turn(friend, "hello").await;

    reopen(&mut bot).await;
    assert_lacks(&bot.turn(stranger, "hello").await.raw, &["under allowlist"]);
    assert_eq!(bot.texts(stranger).len(), 1);
}

#[tokio::test]
async fn a_disabled_policy_shuts_out_even_those_listed_but_never_the_owner() {
    let mut bot = Bot::builder().build().await;
    let owner = bot.owner(Telegram);
    let friend = bot.guest(Telegram);
    bot.configure(dm_policy("disabled", &friend.sender.to_string()));
    bot.start().await;
    bot.say(friend, "under disabled");
    bot.turn(owner, "hello").await;

    reopen(&mut bot).await;
    assert_lacks(&bot.turn(friend, "hello").await.raw, &["under disabled"]);
}

#[tokio::test]
async fn a_message_that_waits_when_its_sender_is_denied_joins_no_other_turn() {
    let bot = Bot::builder().open().start().await;
    let group = bot.group(Telegram);
    let hold = Hold::new();
    let pest = group.by(fresh_person());
    bot.model.script("first", [rate_limited().held(&hold), "Answered.".into()]);
    bot.say(group, &group.addressed("first"));
    bot.model.wait_for("first").await;
    bot.say(pest, &pest.addressed("pestering"));
    owner_says(&bot, bot.owner(Telegram), &format!("/deny {}", pest.sender), "shut out").await;
    hold.release();
    bot.say(group, &group.addressed("second"));
    assert_lacks(&bot.model.wait_for("second").await.raw, &["pestering"]);
}
