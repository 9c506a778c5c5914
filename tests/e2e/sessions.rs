//! The order of turns, and the commands that act on a session.

use pinchbot_fakes::model::{Hold, Step};

use crate::{
    harness::{
        Bot, OWNER,
        Platform::{self, Discord, Telegram},
        cue, fresh_person,
        workspace::GREETING,
    },
    support::*,
};

#[tokio::test]
async fn start_greets_with_no_model_call() {
    let bot = Bot::builder().on(Platform::ALL).start().await;
    for platform in Platform::ALL {
        assert_eq!(owner_says(&bot, bot.owner(platform), "/start", "kettle").await, GREETING);
    }
    assert!(bot.model.requests().is_empty());
}

#[tokio::test]
async fn whoami_gives_the_senders_id_with_no_model_call() {
    let bot = Bot::builder().on(Platform::ALL).start().await;
    for platform in Platform::ALL {
        assert_has(&owner_says(&bot, bot.owner(platform), "/whoami", "You are").await, &[&OWNER.to_string()]);
    }
    assert!(bot.model.requests().is_empty());
}

#[tokio::test]
async fn help_lists_the_readers_own_commands_with_no_model_call() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for platform in Platform::ALL {
        assert_has(&owner_says(&bot, bot.owner(platform), "/help", "/stop").await, &["/allow"]);
        let guest = bot.guest(platform);
        bot.say(guest, "/help");
        assert_lacks(&bot.wait_for_text(guest, "/stop").await, &["/allow"]);
    }
    assert!(bot.model.requests().is_empty());
}

#[tokio::test]
async fn the_owner_has_one_conversation_across_platforms_until_new() {
    let mut bot = Bot::builder().on(Platform::ALL).start().await;
    bot.turn(bot.owner(Telegram), "my bicycle is green").await;
    assert!(bot.turn(bot.owner(Discord), "what colour?").await.contains("my bicycle is green"));

    owner_says(&bot, bot.owner(Telegram), "/new", "afresh").await;
    bot.restart().await;
    assert_eq!(bot.turn(bot.owner(Discord), "what colour?").await.user_texts().len(), 1);
}

#[tokio::test]
async fn a_guest_cannot_start_a_group_afresh() {
    let bot = Bot::builder().open().start().await;
    let group = bot.group(Telegram);
    bot.turn(group, "the picnic is on Sunday").await;
    bot.say(group, "/new");
    assert!(bot.turn(group, "when?").await.contains("the picnic is on Sunday"));
}

#[tokio::test]
async fn new_in_a_group_drops_its_chatter_too() {
    let bot = Bot::builder().open().start().await;
    let group = bot.group(Telegram);
    bot.turn(group, "the picnic is on Sunday").await;
    bot.say(group, "old gossip");
    owner_says(&bot, group, "/new", "afresh").await;
    assert_lacks(&bot.turn(group, "when?").await.raw, &["the picnic is on Sunday", "old gossip"]);
}

#[tokio::test]
async fn stop_ends_the_turn_and_its_queue_while_the_model_still_thinks() {
    let bot = Bot::builder().open().start().await;
    let group = bot.group(Telegram);
    let never = Hold::new();
    bot.model.wait_for(&bot.ask(group, [Step::text("Too late.").held(&never)])).await;
    let queued = bot.ask(group, ["Also too late."]);

    bot.say(group.by(fresh_person()), "/stop");
    bot.wait_for_text(group, "Nothing of yours").await;
    bot.say(group, "/stop");
    bot.wait_for_text(group, "Stopped").await;

    bot.turn(group, "something else").await;
    assert_eq!((bot.count(group, "late"), bot.model.requests_for(&queued).len()), (0, 0));
}

#[tokio::test]
async fn what_one_sender_writes_meanwhile_is_one_turn() {
    let bot = Bot::builder().open().start().await;
    let group = bot.group(Telegram);
    let hold = Hold::new();
    let last = cue();
    let others = cue();
    bot.model.wait_for(&bot.ask(group, [Step::text("First.").held(&hold)])).await;
    bot.model.script(&last, ["Second."]);
    bot.model.script(&others, ["Third."]);
    for text in ["eggs", "flour", &last] {
        bot.say(group, &group.addressed(text));
    }
    bot.say(group.by(fresh_person()), &group.addressed(&others));
    bot.telegram.wait_until_confirmed().await;
    assert_eq!(bot.model.requests().len(), 1);

    hold.release();
    bot.wait_for_text(group, "Third.").await;
    assert_eq!(bot.texts(group), ["First.", "Second.", "Third."]);
    assert_in_order(bot.model.wait_for(&last).await.newest_user_text(), &["eggs", "flour", &last]);
}

#[tokio::test]
async fn other_sessions_do_not_wait_for_a_running_turn() {
    let bot = Bot::builder().open().start().await;
    let group = bot.group(Telegram);
    let hold = Hold::new();
    bot.model.wait_for(&bot.ask(group, [Step::text("First.").held(&hold)])).await;
    bot.ask(group, ["Second."]);
    bot.turn(bot.owner(Telegram), "no need to wait").await;
    assert_eq!(bot.model.requests().len(), 2);
}
