//! What becomes of messages that wait behind a running turn.

use pinchbot_fakes::{
    model::{Hold, Step},
    telegram::Fault,
};
use serde_json::json;

use crate::{
    harness::{Bot, Platform::Telegram, Seat, fresh_person},
    support::*,
};

/// Starts a turn whose first step waits for the hold. Returns the turn's cue too.
async fn held_turn(bot: &Bot, seat: Seat, step: impl Into<Step>) -> (Hold, String) {
    let hold = Hold::new();
    let cue = bot.ask(seat, [step.into().held(&hold)]);
    bot.model.wait_for(&cue).await;
    (hold, cue)
}

async fn release_once_all_is_queued(bot: &Bot, hold: &Hold) {
    bot.telegram.wait_until_confirmed().await;
    hold.release();
}

#[tokio::test]
async fn collect_makes_one_turn_for_each_of_two_senders_who_take_turns() {
    let bot = Bot::builder().open().start().await;
    let ann = bot.group(Telegram);
    let bob = ann.by(fresh_person());
    let (hold, _) = held_turn(&bot, ann, "First.").await;
    bot.model.script("pears", ["For Bob."]);
    for (seat, text) in [(ann, "eggs"), (bob, "plums"), (ann, "flour"), (bob, "pears")] {
        bot.say(seat, &seat.addressed(text));
    }
    release_once_all_is_queued(&bot, &hold).await;

    bot.wait_for_text(ann, "For Bob.").await;
    let requests = bot.model.requests();
    assert_eq!(requests.len(), 3);
    assert_in_order(requests[1].newest_user_text(), &["eggs", "flour"]);
    assert_in_order(requests[2].newest_user_text(), &["plums", "pears"]);
}

#[tokio::test]
async fn followup_gives_each_message_a_turn() {
    let queue = json!({"mode": "interrupt", "byChannel": {"telegram": "followup"}});
    let bot = Bot::builder().config(json!({"messages": {"queue": queue}})).start().await;
    let owner = bot.owner(Telegram);
    let (hold, _) = held_turn(&bot, owner, "First.").await;
    bot.ask(owner, ["Second."]);
    bot.ask(owner, ["Third."]);
    release_once_all_is_queued(&bot, &hold).await;
    bot.wait_for_text(owner, "Third.").await;
    assert_eq!(bot.texts(owner), ["First.", "Second.", "Third."]);
}

#[tokio::test]
async fn steer_joins_the_senders_own_turn_after_its_tool_call() {
    let bot = Bot::builder().open().config(json!({"messages": {"queue": {"mode": "steer"}}})).start().await;
    let group = bot.group(Telegram);
    let (hold, first) = held_turn(&bot, group, write("plan.md", "two hives")).await;
    let others = bot.ask(group.by(fresh_person()), ["For the other."]);
    let correction = bot.ask(group, ["Steered."]);
    release_once_all_is_queued(&bot, &hold).await;

    bot.wait_for_text(group, "For the other.").await;
    assert_eq!(bot.texts(group), ["Steered.", "For the other."]);
    let request = bot.model.wait_for(&correction).await;
    assert_in_order(&request.raw, &[&first, "Saved.", &correction]);
    assert_lacks(&request.raw, &[&others]);
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn interrupt_drops_the_answer_under_way_but_only_for_its_own_sender() {
    let bot = Bot::builder().open().start().await;
    let group = bot.group(Telegram);
    owner_says(&bot, group, "/queue interrupt", "interrupt").await;
    let (_never, first) = held_turn(&bot, group, "Too late.").await;
    let (hold, second) = held_turn(&bot, group, "To both.").await;
    bot.ask(group.by(fresh_person()), ["For the other."]);
    release_once_all_is_queued(&bot, &hold).await;

    bot.wait_for_text(group, "For the other.").await;
    assert_eq!(bot.texts(group)[1..], ["To both.", "For the other."]);
    assert_in_order(&bot.model.wait_for(&second).await.raw, &[&first, &second]);
}

#[tokio::test]
async fn new_waits_its_turn_and_status_does_not() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let (hold, first) = held_turn(&bot, owner, "First.").await;
    bot.say(owner, "/new");
    let last = bot.ask(owner, ["Last."]);
    assert_has(&bot.answer_to(owner, "/status").await, &["Waiting: 3"]);
    hold.release();
    bot.wait_for_text(owner, "Last.").await;
    assert_in_order(&bot.texts(owner).concat(), &["First.", "afresh", "Last."]);
    assert_lacks(&bot.model.wait_for(&last).await.raw, &[&first]);
}

#[tokio::test]
async fn a_bare_stop_word_stops_a_running_turn_and_is_otherwise_a_message() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    for word in ["Stop!", "停"] {
        let _never = held_turn(&bot, owner, "Too late.").await;
        assert_eq!(bot.answer_to(owner, word).await, "Stopped.");
    }
    bot.model.script("> wait", ["For what?"]);
    assert_eq!(bot.answer_to(owner, "wait").await, "For what?");
}

#[tokio::test]
async fn stop_drops_the_parts_that_are_not_yet_sent() {
    let bot = Bot::builder().config(json!({"channels": {"telegram": {"textChunkLimit": 100}}})).start().await;
    let owner = bot.owner(Telegram);
    let parts = ["a", "b", "c", "d"].map(|letter| letter.repeat(90));
    bot.telegram.pass_next("sendMessage");
    bot.telegram.fail_always("sendMessage", None, Fault::RateLimit(1));
    bot.ask(owner, [Step::text(parts.join("\n\n"))]);
    bot.telegram.wait_for_calls("sendMessage", 2).await;
    bot.say(owner, "/stop");
    bot.telegram.wait_until_confirmed().await;
    bot.telegram.heal();

    bot.wait_for_text(owner, "Stopped").await;
    bot.turn(owner, "something else").await;
    // The second part may have been on its way.
    assert_eq!([0, 2, 3].map(|index| bot.count(owner, &parts[index])), [1, 0, 0]);
}

#[tokio::test]
async fn denying_someone_drops_their_running_and_waiting_messages() {
    let bot = Bot::builder().open().start().await;
    let owner = bot.owner(Telegram);
    let group = bot.group(Telegram);
    let (_never, _) = held_turn(&bot, group, "Too late.").await;
    let waiting = bot.ask(group, ["Also too late."]);
    owner_says(&bot, owner, &format!("/deny {}", group.sender), "shut out").await;

    assert_lacks(&bot.turn(group.by(fresh_person()), "hello").await.raw, &[&waiting]);
    assert_eq!((bot.texts(group).len(), bot.model.requests_for(&waiting).len()), (1, 0));
}

#[tokio::test]
async fn a_former_owners_waiting_message_is_not_answered() {
    let mut bot = Bot::builder().start().await;
    let former = bot.owner(Telegram);
    let heir = bot.guest(Telegram);
    bot.model.wait_for(&bot.ask(former, [Step::stall(), "A secret.".into()])).await;
    bot.ask(former, ["Another secret."]);
    bot.telegram.wait_until_confirmed().await;
    bot.kill();
    bot.configure(json!({"commands": {"ownerAllowFrom": [format!("telegram:{}", heir.sender)]}}));
    bot.start().await;

    bot.turn(heir, "hello").await;
    assert_eq!((bot.texts(former).len(), bot.model.requests().len()), (0, 2));
}
