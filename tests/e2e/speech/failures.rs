//! What people are told when speech fails.

use pinchbot_fakes::model::{Protocol, SPEECH_START};
use serde_json::json;

use super::{programs::speaking, with_speech};
use crate::{
    harness::{
        Bot,
        Platform::{self, Telegram},
        media::Sort,
    },
    support::*,
};

const NO_SUCH_MODEL: &str = r#"{"error": {"message": "no such model", "code": "model_not_found"}}"#;

#[tokio::test]
async fn the_owner_is_told_the_cause_and_the_remedy_of_a_failed_transcription() {
    let bot = with_speech("off").start().await;
    let cases = [
        (404, NO_SUCH_MODEL, "no such model", "tools.media.audio.models"),
        (401, "{}", "refused the key", "a new key"),
        (402, "{}", "out of credit", "Add credit"),
    ];
    for platform in Platform::ALL {
        for (status, body, cause, remedy) in cases {
            bot.model.fail_audio(1, status, body);
            bot.send_file(bot.owner(platform), "", Sort::Voice, "", SPEECH_START);
            assert_has(&bot.wait_for_text(bot.owner(platform), cause).await, &[remedy]);
        }
    }
    assert_eq!(bot.model.requests().len(), 0);
}

#[tokio::test]
async fn a_guest_learns_no_detail_and_the_owner_is_told_once() {
    let bot = with_speech("off").start().await;
    for guest in Platform::ALL.map(|platform| bot.guest(platform)) {
        bot.model.fail_audio(1, 404, NO_SUCH_MODEL);
        bot.send_file(guest, "", Sort::Voice, "", SPEECH_START);
        assert_lacks(&bot.wait_for_text(guest, "I have told my owner").await, &["no such model", "fake/"]);
    }
    bot.wait_until_at_rest().await;
    assert_eq!(Platform::ALL.map(|platform| bot.count(bot.owner(platform), "no such model")), [1, 0]);
}

#[tokio::test]
async fn a_guest_is_told_to_try_again_while_the_service_is_down() {
    let bot = with_speech("off").start().await;
    let guest = bot.guest(Telegram);
    bot.model.fail_audio(2, 503, "{}");
    bot.send_file(guest, "", Sort::Voice, "", SPEECH_START);
    assert_has(&bot.wait_for_text(guest, "busy or down").await, &["Try again later"]);
}

#[tokio::test]
async fn the_owner_learns_that_openais_voice_has_ended() {
    let mut bot = Bot::builder().config(json!({"messages": {"tts": {"auto": "always"}}})).build().await;
    bot.configure(json!({"models": {"providers": {"openai": bot.model.provider(Protocol::Chat)}}}));
    bot.start().await;
    bot.model.fail_audio(1, 404, NO_SUCH_MODEL);
    bot.ask(bot.owner(Telegram), ["At nine."]);
    assert_has(&bot.wait_for_text(bot.owner(Telegram), "At nine.").await, &["2027-01-06", "onboard --only speech"]);
}

#[tokio::test]
async fn a_voice_that_keeps_failing_is_mentioned_once_and_the_text_always_arrives() {
    let mut bot = Bot::builder().open().config(speaking(json!({"command": "mouth"}))).build().await;
    bot.add_program("mouth", "echo loading >&2; echo no voice file >&2; exit 1");
    bot.start().await;
    let guest = bot.guest(Telegram);
    for answer in ["First.", "Second."] {
        bot.ask(guest, [answer]);
        bot.wait_for_text(guest, answer).await;
    }
    assert_eq!((bot.count(guest, "my voice is not working"), bot.count(guest, "no voice file")), (1, 0));
    assert_has(&bot.wait_for_text(bot.owner(Telegram), "mouth failed: no voice file").await, &["messages.tts"]);
}
