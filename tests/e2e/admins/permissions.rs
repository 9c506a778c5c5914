//! A permission that the bot lacks gives the owner one notice, which names the switch.

use super::*;

/// Has the model take the step twice in the seat's chat.
async fn assert_one_notice(bot: &Bot, seat: Seat, step: impl Fn() -> Step, switch: &str) {
    let owner = bot.owner(seat.platform);
    for _ in 0..2 {
        bot.turn_with(seat, "go on", [step()]).await;
    }
    assert_has(&bot.wait_for_text(owner, switch).await, &[&seat.chat.to_string()]);
    bot.turn(owner, "hello").await;
    assert_eq!(bot.count(owner, switch), 1);
}

fn message(arguments: Value) -> impl Fn() -> Step {
    move || Step::call("message", arguments.clone())
}

/// A step that changes nothing, for what the bot does around any answer.
fn look() -> Step {
    read("ROOM.md")
}

fn poll() -> impl Fn() -> Step {
    message(json!({"action": "poll", "message": "Which day?", "options": ["Friday", "Sunday"]}))
}

#[tokio::test]
async fn a_refused_ack_names_the_switch() {
    let bot = builder().start().await;
    bot.discord.take_from_bot(discord::ADD_REACTIONS);
    bot.telegram.fail_always("setMessageReaction", None, telegram::Fault::Refuse(400, "Bad Request: REACTION_INVALID"));
    for (platform, switch) in [(Telegram, "under Reactions"), (Discord, "Add Reactions")] {
        assert_one_notice(&bot, bot.group(platform), look, switch).await;
    }
}

#[tokio::test]
async fn a_refused_pin_names_the_switch() {
    let bot = builder().start().await;
    bot.discord.take_from_bot(PIN_MESSAGES);
    for platform in Platform::ALL {
        let seat = bot.group(platform).by(OWNER);
        let pin = message(json!({"action": "pin", "messageId": bot.say(seat, "news")}));
        assert_one_notice(&bot, seat, pin, "Pin Messages").await;
    }
}

#[tokio::test]
async fn a_refused_poll_names_the_switch() {
    let bot = builder().start().await;
    bot.discord.take_from_bot(discord::SEND_POLLS);
    let refusal = telegram::Fault::Refuse(400, "Bad Request: not enough rights to send polls to the chat");
    bot.telegram.fail_always("sendPoll", None, refusal);
    for platform in Platform::ALL {
        assert_one_notice(&bot, bot.group(platform), poll(), "Polls").await;
    }
}

#[tokio::test]
async fn a_refused_file_names_the_switch() {
    let bot = builder().start().await;
    bot.discord.take_from_bot(discord::ATTACH_FILES);
    let refusal = telegram::Fault::Refuse(400, "Bad Request: not enough rights to send documents to the chat");
    bot.telegram.fail_always("sendDocument", None, refusal);
    for platform in Platform::ALL {
        let seat = bot.group(platform);
        bot.turn_with(seat, "note it", [write("list.md", "milk")]).await;
        assert_one_notice(&bot, seat, message(json!({"path": "list.md"})), "Files").await;
    }
}

#[tokio::test]
async fn a_refused_thread_names_the_switch() {
    let every_room = json!({"*": {"autoThread": true}});
    let channels = json!({"telegram": {"groups": every_room}, "discord": {"guilds": every_room}});
    let bot = builder().config(json!({"channels": channels})).start().await;
    bot.discord.take_from_bot(discord::CREATE_THREADS);
    let forum = bot.group(Telegram);
    bot.telegram.make_forum(forum.chat);
    for (seat, switch) in [(forum, "Manage Topics"), (bot.group(Discord), "Create Public Threads")] {
        assert_one_notice(&bot, seat, look, switch).await;
    }
}

#[tokio::test]
async fn a_history_that_cannot_be_read_names_the_switch() {
    let bot = builder().start().await;
    bot.discord.take_from_bot(discord::READ_HISTORY);
    let seat = bot.group(Discord);
    let question = bot.say(seat, "who is there?");
    let reply = || Step::call("message", json!({"message": cue(), "messageId": question}));
    assert_one_notice(&bot, seat, reply, "Read Message History").await;
}
