//! Whatever was accepted is answered once, wherever the process dies.

use pinchbot_fakes::{discord, model::Step, telegram::Fault};
use serde_json::json;

use crate::{
    harness::{
        Bot,
        Platform::{self, Discord, Telegram},
        cue, fresh_person,
    },
    support::*,
};

#[tokio::test]
async fn a_kill_while_the_model_thinks_loses_neither_that_message_nor_those_behind_it() {
    for platform in Platform::ALL {
        let mut bot = Bot::builder().on([platform]).open().start().await;
        let room = bot.group(platform);
        bot.model.wait_for(&bot.ask(room, [Step::stall(), "First.".into()])).await;
        bot.ask(room.by(fresh_person()), ["Second."]);
        if platform == Telegram {
            bot.telegram.wait_until_confirmed().await;
        }
        bot.kill();
        bot.start().await;

        bot.wait_for_text(room, "Second.").await;
        assert_eq!(bot.turn(room, "anything more?").await.user_texts().len(), 3);
        assert_eq!(bot.texts(room)[..2], ["First.", "Second."]);
        assert_eq!(bot.texts(room).len(), 3);
    }
}

#[tokio::test]
async fn a_turn_resumes_from_its_last_step_and_no_tool_runs_twice() {
    let mut bot = Bot::builder().file("tally.md", "end").start().await;
    let owner = bot.owner(Telegram);
    let tick = || edit("tally.md", "end", "tick end");
    let cue = bot.ask(owner, [tick(), Step::stall(), tick(), Step::stall(), "Counted.".into()]);
    bot.model.wait_for_count(&cue, 2).await;
    bot.kill();
    bot.start().await;
    bot.model.wait_for_count(&cue, 4).await;
    bot.restart().await;

    bot.wait_for_text(owner, "Counted.").await;
    let requests = bot.model.requests_for(&cue);
    assert_eq!((&requests[2].raw, &requests[4].raw), (&requests[1].raw, &requests[3].raw));
    assert_eq!((bot.read("workspace/tally.md").as_str(), bot.texts(owner).len()), ("tick tick end", 1));
}

#[tokio::test]
async fn a_kill_between_two_parts_sends_the_rest_and_asks_no_model() {
    let mut bot = Bot::builder().config(json!({"channels": {"telegram": {"textChunkLimit": 100}}})).start().await;
    let owner = bot.owner(Telegram);
    let parts = ["a", "b", "c"].map(|letter| letter.repeat(90));
    bot.telegram.pass_next("sendMessage");
    bot.telegram.fail_next("sendMessage", None, Fault::Hang);
    let cue = bot.ask(owner, [Step::text(parts.join("\n\n"))]);
    bot.telegram.wait_for_calls("sendMessage", 2).await;
    bot.kill();
    bot.start().await;

    bot.wait_for_text(owner, &parts[2]).await;
    assert_eq!((bot.texts(owner), bot.model.requests_for(&cue).len()), (parts.to_vec(), 1));
}

#[tokio::test]
async fn a_discord_send_that_arrived_unconfirmed_is_not_repeated_after_a_kill() {
    let mut bot = Bot::builder().on([Discord]).start().await;
    let owner = bot.owner(Discord);
    let route = format!("POST /channels/{}/messages", owner.chat);
    bot.discord.fail_next(&route, discord::Fault::LostResponse);
    bot.discord.fail_always(&route, discord::Fault::Hang);
    bot.ask(owner, ["Only once."]);
    bot.wait_for_text(owner, "Only once.").await;
    bot.kill();
    bot.discord.heal();
    bot.start().await;

    bot.turn(owner, "anything more?").await;
    assert_eq!(bot.count(owner, "Only once."), 1);
}

#[tokio::test]
async fn an_update_that_telegram_repeats_after_a_restart_sets_nothing_in_motion() {
    let mut bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let cue = cue();
    bot.model.script(&cue, ["Only once."]);
    let messages = ["/whoami", &cue].map(|text| bot.telegram.say(owner.chat, owner.sender, text));
    bot.wait_for_text(owner, "Only once.").await;
    bot.restart().await;

    for message in &messages {
        bot.telegram.redeliver(message);
    }
    bot.turn(owner, "anything more?").await;
    assert_eq!((bot.model.requests_for(&cue).len(), bot.texts(owner).len()), (1, 3));
}

#[tokio::test]
async fn what_was_said_while_the_bot_was_down_is_answered_with_its_context() {
    let mut bot = Bot::builder().on(Platform::ALL).open().start().await;
    let seats = [bot.group(Telegram), bot.group(Discord), bot.owner(Discord)];
    for seat in seats {
        bot.turn(seat, "hello").await;
    }
    assert!(bot.stop().await.success());
    let cues = seats.map(|seat| {
        bot.say(seat, "while you were out");
        bot.ask(seat, ["Caught up."])
    });
    bot.start().await;

    for (seat, cue) in seats.into_iter().zip(cues) {
        bot.wait_for_text(seat, "Caught up.").await;
        assert!(bot.model.wait_for(&cue).await.contains("while you were out"));
        assert_eq!(bot.count(seat, "Done"), 1);
    }
}

#[tokio::test]
async fn a_second_bot_on_the_same_home_is_refused_before_it_polls() {
    let bot = Bot::builder().on_sqlite().start().await;
    assert_has(&bot.cli(&["run"]).await.failure(), &["another Pinchbot", "PINCHBOT_HOME"]);
    bot.turn(bot.owner(Telegram), "still there?").await;
    assert_eq!(bot.telegram.calls("getMe").len(), 1);
    assert_lacks(&bot.log(), &["Another program"]);
}
