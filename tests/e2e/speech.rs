//! Voice notes, in and out.

mod failures;
pub mod programs;

use pinchbot_fakes::model::{DEFAULT_ANSWER, MP3_START, Protocol, SPEECH_START};
use serde_json::{Value, json};

use crate::{
    harness::{
        Bot, Builder,
        Platform::{self, Discord, Telegram},
        media::Sort,
    },
    message_tool::message,
    support::*,
};

const DISCORD_VOICE_FLAG: u64 = 1 << 13;

fn with_speech(auto: &str) -> Builder {
    Bot::builder().on(Platform::ALL).open().config(json!({
        "tools": {"media": {"audio": {"models": [{"provider": "fake", "model": "ears"}]}}},
        "messages": {"tts": {"auto": auto, "provider": "fake", "openai": {"model": "mouth", "voice": "nova"}}},
    }))
}

fn daily_tokens(guest: u64) -> Value {
    json!({"limits": {"dailyTokens": {"guest": guest}}})
}

#[tokio::test]
async fn a_voice_note_is_transcribed_and_answered_in_kind() {
    let bot = with_speech("inbound").start().await;
    bot.model.transcript("when is the ferry");
    for guest in Platform::ALL.map(|platform| bot.guest(platform)) {
        bot.model.script("when is the ferry", ["At nine."]);
        bot.send_file(guest, "", Sort::Voice, "", SPEECH_START);
        assert_eq!(bot.wait_for_shown(guest, 2).await[0].text, "At nine.");
        bot.turn(guest, "typed").await;
        bot.turn(guest, "typed again").await;
        assert_eq!(bot.uploads(guest), [[SPEECH_START, b"At nine."].concat()]);
    }
    assert!(bot.model.recordings().iter().all(|it| (&*it.file_name, &*it.bytes) == ("voice.ogg", SPEECH_START)));
    assert!(bot.model.spoken().iter().all(|it| (&*it.model, &*it.voice) == ("mouth", "nova")));
    assert_eq!(bot.telegram.calls("sendVoice").len(), 1);
    assert!(bot.discord.calls("/messages").iter().any(|call| call.body["flags"] == DISCORD_VOICE_FLAG));
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn a_voice_note_that_cannot_be_heard_gets_an_honest_answer_and_no_model_call() {
    let deaf = Bot::builder().start().await;
    let silent = with_speech("off").start().await;
    silent.model.transcript(" ");
    for (bot, why, downloads) in [(deaf, "onboard --only speech", 0), (silent, "make out any words", 1)] {
        bot.send_file(bot.owner(Telegram), "", Sort::Voice, "", SPEECH_START);
        bot.wait_for_text(bot.owner(Telegram), why).await;
        assert_eq!((bot.model.requests().len(), bot.downloads()), (0, downloads));
    }
}

#[tokio::test]
async fn a_tag_asks_for_speech_and_the_text_arrives_even_if_that_fails() {
    let bot = with_speech("tagged").start().await;
    let owner = bot.owner(Discord);
    bot.turn(owner, "hello").await;
    bot.model.fail_audio(1, 400, "{}");
    for words in ["Unspoken.", "Spoken."] {
        bot.ask(owner, [&*format!("[[tts]]{words}")]);
        assert!(bot.wait_for_text(owner, words).await.starts_with(words));
    }
    bot.turn(owner, "thanks").await;
    assert_eq!(bot.uploads(owner), [[SPEECH_START, b"Spoken."].concat()]);
}

#[tokio::test]
async fn the_message_tool_can_speak() {
    let bot = with_speech("tagged").start().await;
    let owner = bot.owner(Discord);
    bot.turn_with(owner, "say it", [message(json!({"message": "By the tool.", "asVoice": true}))]).await;
    assert_eq!(bot.uploads(owner), [[SPEECH_START, b"By the tool."].concat()]);
}

#[tokio::test]
async fn attached_sound_is_a_voice_note_only_when_tagged() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    bot.write("workspace/song.ogg", SPEECH_START);
    for (tag, method) in [("", "sendAudio"), ("[[audio_as_voice]]\n", "sendVoice")] {
        bot.ask(owner, [&*format!("{tag}MEDIA:song.ogg")]);
        bot.telegram.wait_for_calls(method, 1).await;
    }
    assert_eq!(bot.texts(owner), ["", ""]);
}

#[tokio::test]
async fn a_voice_note_draws_on_a_guests_budget() {
    let bot = with_speech("tagged").config(daily_tokens(1000)).start().await;
    let guest = bot.guest(Telegram);
    bot.model.fail_audio(1, 400, "{}");
    for answer in ["not working", "used today's budget"] {
        bot.send_file(guest, "", Sort::Voice, "", vec![1; 200_000]);
        bot.wait_for_text(guest, answer).await;
    }
    assert_eq!((bot.model.recordings().len(), bot.model.requests().len()), (1, 0));
}

#[tokio::test]
async fn a_guest_cannot_have_the_message_tool_speak() {
    let bot = with_speech("tagged").config(daily_tokens(20_000)).start().await;
    let guest = bot.guest(Telegram);
    bot.turn_with(guest, "sing", [message(json!({"message": "La.", "asVoice": true}))]).await;
    assert_eq!(bot.model.spoken().len(), 0);
}

#[tokio::test]
async fn a_spoken_answer_draws_on_a_guests_budget() {
    let bot = with_speech("tagged").config(daily_tokens(20_000)).start().await;
    let guest = bot.guest(Telegram);
    bot.ask(guest, [&*format!("[[tts]]{}", "La la. ".repeat(3000))]);
    bot.wait_for_text(guest, "La la.").await;
    bot.say(guest, "again");
    assert_lacks(&bot.wait_for_text(guest, "used today's budget").await, &[DEFAULT_ANSWER]);
}

#[tokio::test]
async fn with_no_provider_named_the_voice_is_one_that_lasts() {
    let mut bot = Bot::builder().config(json!({"messages": {"tts": {"auto": "always"}}})).build().await;
    let block = bot.model.provider(Protocol::Chat);
    bot.configure(json!({"models": {"providers": {"openai": block, "openrouter": block}}}));
    bot.start().await;
    bot.ask(bot.owner(Telegram), ["At nine."]);
    bot.telegram.wait_for_calls("sendVoice", 1).await;
    assert_eq!(bot.model.spoken()[0].model, "hexgrad/kokoro-82m");
    assert_eq!(bot.wait_for_shown(bot.owner(Telegram), 2).await[1].file, Some([MP3_START, b"At nine."].concat()));
}

#[tokio::test]
async fn only_the_start_of_a_very_long_answer_is_spoken() {
    let bot = with_speech("always").start().await;
    bot.ask(bot.owner(Telegram), [&*"語".repeat(4097)]);
    bot.telegram.wait_for_calls("sendVoice", 1).await;
    assert_eq!(bot.model.spoken()[0].text, "語".repeat(4096));
}
