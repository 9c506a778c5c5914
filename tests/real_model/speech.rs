//! Piper speaks an answer, and Whisper hears it again. `tests/real_model/run_speech` fetches both and runs this.

use std::env;

use pinchbot_host::decode::{Kind, kind_of};
use serde_json::json;

use crate::{
    harness::{Bot, Platform, cue, media::Sort},
    speech::programs::{speaking, transcribing},
    support::*,
};

/// Whisper gets one thread, since several spin on a busy machine, and a window of ten seconds, which saves time.
async fn start() -> Bot {
    let models = env::var("SPEECH_MODELS").expect("tests/real_model/run_speech sets SPEECH_MODELS");
    let whisper = ["-m", &format!("{models}/whisper-tiny.bin"), "-t", "1", "-ac", "512", "-nt", "{{MediaPath}}"];
    let piper = ["-m", &format!("{models}/voice.onnx"), "-f", "{{OutputPath}}"];
    let builder = Bot::builder().on(Platform::ALL).env("PATH", &env::var("PATH").unwrap());
    let builder = builder.config(transcribing("whisper-cli", &whisper));
    builder.config(speaking(json!({"command": "piper", "args": piper, "outputFormat": "wav"}))).start().await
}

#[tokio::test]
#[ignore = "needs Whisper and Piper: tests/real_model/run_speech"]
async fn a_spoken_answer_is_a_voice_note_whose_words_are_heard_again() {
    let bot = start().await;
    for (platform, place) in Platform::ALL.into_iter().zip(["garden", "kitchen"]) {
        let owner = bot.owner(platform);
        bot.ask(owner, [&*format!("Please water the flowers in the **{place}**.")]);
        let voice_note = bot.wait_for_shown(owner, 2).await.remove(1).file.unwrap();
        assert_eq!(kind_of(&voice_note), Kind::OggOpus);

        let cue = cue();
        bot.send_file(owner, &cue, Sort::Voice, "", voice_note);
        let request = bot.model.wait_for(&cue).await;
        let heard = request.newest_user_text().to_lowercase();
        println!("\n  heard: {heard:?}");
        assert_has(&heard, &["flowers", place]);
        assert_lacks(&heard, &["asterisk"]);
    }
    assert_nothing_refused(&bot);
}

#[tokio::test]
#[ignore = "needs Whisper and Piper: tests/real_model/run_speech"]
async fn the_doctor_finds_both_working() {
    let report = start().await.cli(&["doctor"]).await.stdout;
    assert_has(&report, &["✔ speech      whisper-cli transcribes", "✔ speech      piper speaks"]);
}
