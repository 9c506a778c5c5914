//! From what the model writes to what the chat shows.

use pinchbot_fakes::model::{Hold, Step};
use serde_json::json;

use crate::{
    harness::{
        Bot, MODEL,
        Platform::{self, Discord, Telegram},
        Seat, cue,
    },
    support::*,
};

/// All that a chat is sent when the model takes these steps.
pub async fn shown(bot: &Bot, seat: Seat, steps: Vec<Step>) -> Vec<String> {
    bot.model.wait_for(&bot.ask(seat, steps)).await;
    bot.turn(seat, "anything more?").await;
    let mut texts = bot.texts(seat);
    texts.pop();
    texts
}

/// The message that the answer with this text shows as a reply to.
async fn replied_to(bot: &Bot, seat: Seat, text: &str) -> Option<i64> {
    match seat.platform {
        Telegram => bot.telegram.wait_for_text(seat.chat, text).await.reply_to,
        Discord => bot.discord.wait_for_text(seat.channel(), text).await.reply_to.map(u64::cast_signed),
    }
}

#[tokio::test]
async fn tokens_tags_and_asides_never_reach_the_chat_and_the_text_always_does() {
    let bot = Bot::builder().open().start().await;
    let cases: [(Vec<Step>, &[&str]); 10] = [
        (vec!["NO_REPLY".into()], &[]),
        (vec!["**NO_REPLY**".into()], &[]),
        (vec!["HEARTBEAT_OK".into()], &[]),
        (vec!["NOTE: bins go out".into()], &["NOTE: bins go out"]),
        (vec!["The oven is off.\n\nNO_REPLY".into()], &["The oven is off."]),
        (vec!["写 NO_REPLY 就表示不回复。".into()], &["写 NO_REPLY 就表示不回复。"]),
        (vec!["[[reply_to_current] Tuesday works.".into()], &["Tuesday works."]),
        (vec!["<think>hm</think><final>See [[Bees]].</final>".into()], &["See [[Bees]]."]),
        (vec![Step::text("Let me check.").and_call("read", json!({"path": "."})), "Nine.".into()], &["Nine."]),
        (vec![Step::text("Ten.").reasoning("counting")], &["Ten."]),
    ];
    for (steps, expected) in cases {
        assert_eq!(shown(&bot, bot.guest(Telegram), steps).await, expected);
    }
}

#[tokio::test]
async fn an_answer_that_reaches_the_output_limit_says_that_it_was_cut_off() {
    let bot = Bot::builder().open().start().await;
    let cut = shown(&bot, bot.guest(Telegram), vec![Step::text("Once upon").at_output_limit()]).await;
    assert_in_order(&cut.concat(), &["Once upon", "Cut off"]);
}

/// Addresses the bot, which answers with `step`. Returns the question's id and its cue.
fn ask_in(bot: &Bot, room: Seat, step: Step) -> (i64, String) {
    let cue = cue();
    bot.model.script(&cue, [step]);
    (bot.say(room, &room.addressed(&cue)), cue)
}

#[tokio::test]
async fn an_answer_is_a_native_reply_when_tagged() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for room in Platform::ALL.map(|platform| bot.group(platform)) {
        let (first, _) = ask_in(&bot, room, "Plain.".into());
        assert_eq!(replied_to(&bot, room, "Plain.").await, None);
        let (second, _) = ask_in(&bot, room, "[[reply_to_current]] Current.".into());
        assert_eq!(replied_to(&bot, room, "Current.").await, Some(second));
        ask_in(&bot, room, Step::text(format!("[[reply_to:{first}]] Earlier.")));
        assert_eq!(replied_to(&bot, room, "Earlier.").await, Some(first));
    }
}

#[tokio::test]
async fn an_answer_is_a_native_reply_when_others_spoke_in_between() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for room in Platform::ALL.map(|platform| bot.group(platform)) {
        let hold = Hold::new();
        let (slow, cue) = ask_in(&bot, room, Step::text("Slow.").held(&hold));
        bot.model.wait_for(&cue).await;
        bot.say(room, "in between");
        owner_says(&bot, room, "/whoami", "You are").await;
        hold.release();
        assert_eq!(replied_to(&bot, room, "Slow.").await, Some(slow));
    }
}

#[tokio::test]
async fn the_answer_to_a_deleted_question_is_sent_once_as_a_plain_message() {
    let bot = Bot::builder().on(Platform::ALL).start().await;
    for platform in Platform::ALL {
        let owner = bot.owner(platform);
        let hold = Hold::new();
        let cue = cue();
        bot.model.script(&cue, [Step::text("[[reply_to_current]] Still here.").held(&hold)]);
        let question = bot.say(owner, &cue);
        bot.model.wait_for(&cue).await;
        match platform {
            Telegram => bot.telegram.delete(owner.chat, question),
            Discord => bot.discord.delete(owner.channel(), &[question.cast_unsigned()]),
        }
        hold.release();
        bot.turn(owner, "anything more?").await;
        assert_eq!(bot.count(owner, "Still here."), 1);
        assert_eq!(replied_to(&bot, owner, "Still here.").await, None);
    }
}

#[tokio::test]
async fn markdown_is_native_and_neither_pings_nor_previews() {
    const SUPPRESS_EMBEDS: u64 = 1 << 2;
    let bot = Bot::builder().on(Platform::ALL).start().await;
    let text = "@everyone **dinner** is at https://example.com if 1 < 2";
    let chat = bot.owner(Telegram);
    let channel = bot.owner(Discord);

    bot.ask(chat, [text]);
    let sent = bot.telegram.wait_for_text(chat.chat, "dinner").await;
    assert_has(sent.params["text"].as_str().unwrap(), &["<b>dinner</b>", "1 &lt; 2"]);
    assert_eq!(sent.params["link_preview_options"]["is_disabled"], true);

    bot.ask(channel, [text]);
    let sent = bot.discord.wait_for_text(channel.channel(), "**dinner**").await;
    assert_eq!(sent.body["allowed_mentions"]["parse"], json!([]));
    assert_ne!(sent.body["flags"].as_u64().unwrap() & SUPPRESS_EMBEDS, 0);
}

#[tokio::test]
async fn a_long_answer_arrives_whole_and_in_order_in_parts_that_the_platform_takes() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    let lines: Vec<_> = (0..200).map(|number| format!("<div>{number:03} && true || false</div>")).collect();
    for platform in Platform::ALL {
        let code = Step::text(format!("```html\n{}\n```", lines.join("\n")));
        let parts = shown(&bot, bot.guest(platform), vec![code]).await;
        let arrived: Vec<_> = parts.iter().flat_map(|part| part.lines()).filter(|it| !it.starts_with("```")).collect();
        assert_eq!(arrived, lines);

        let balloons = "🎈".repeat(3000);
        assert_eq!(shown(&bot, bot.guest(platform), vec![Step::text(&balloons)]).await.concat(), balloons);
    }
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn the_prefix_names_who_answers_but_never_breaks_a_silence() {
    let prefixes =
        json!({"messages": {"responsePrefix": "auto"}, "channels": {"discord": {"responsePrefix": "({model})"}}});
    let bot = Bot::builder().on(Platform::ALL).open().config(prefixes).start().await;
    assert_eq!(shown(&bot, bot.guest(Telegram), vec!["Hello.".into()]).await, ["[Wren] Hello."]);
    assert_eq!(shown(&bot, bot.guest(Discord), vec!["Hello.".into()]).await, [format!("({MODEL}) Hello.")]);
    assert_eq!(shown(&bot, bot.guest(Telegram), vec!["NO_REPLY".into()]).await, [""; 0]);
}
