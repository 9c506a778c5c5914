//! Local programs that transcribe and speak. Scripts stand in for them; `tests/real_model/run_speech` has real ones.

use pinchbot_fakes::model::{KEY, SPEECH_START};
use rustix::process::{Pid, test_kill_process};
use serde_json::{Value, json};

use crate::{
    harness::{
        Bot,
        Platform::{self, Telegram},
        eventually,
        media::Sort,
    },
    support::*,
};

/// A script's words for printing the start of a WAV file.
pub const PRINT_WAV: &str = "printf RIFF0000WAVE";

pub fn transcribing(command: &str, args: &[&str]) -> Value {
    json!({"tools": {"media": {"audio": {"models": [{"type": "cli", "command": command, "args": args}]}}}})
}

pub fn speaking(block: Value) -> Value {
    json!({"messages": {"tts": {"auto": "always", "provider": "tts-local-cli", "providers": {"tts-local-cli": block}}}})
}

async fn start(config: Value, programs: &[(&str, &str)]) -> Bot {
    let mut bot = Bot::builder().on(Platform::ALL).open().env("OPENAI_ORG_SECRET", KEY).config(config).build().await;
    bot.write("../opus", SPEECH_START);
    programs.iter().for_each(|(name, script)| bot.add_program(name, script));
    bot.start().await;
    bot
}

/// Sends a guest's voice note, and waits until the model is shown `expected`.
async fn assert_heard(bot: &Bot, platform: Platform, sound: &str, expected: &str) {
    bot.model.script(expected, ["Heard."]);
    bot.send_file(bot.guest(platform), "", Sort::Voice, "", sound);
    bot.model.wait_for(expected).await;
}

/// Has this answer given to the owner, and returns the file that follows it.
async fn spoken(bot: &Bot, platform: Platform, answer: &str) -> Vec<u8> {
    let owner = bot.owner(platform);
    bot.ask(owner, [answer]);
    bot.wait_for_shown(owner, 2).await.pop().unwrap().file.unwrap()
}

#[tokio::test]
async fn what_a_program_prints_is_the_transcript() {
    let bot = start(transcribing("ears", &["{{MediaPath}}"]), &[("ears", r#"tr a-z A-Z < "$1""#)]).await;
    for (platform, sound) in Platform::ALL.into_iter().zip(["sow the leeks", "water the beans"]) {
        assert_heard(&bot, platform, sound, &sound.to_uppercase()).await;
    }
}

#[tokio::test]
async fn a_text_file_that_a_program_writes_wins_over_what_it_prints() {
    let script = r#"echo Detecting language; tr a-z A-Z < "$1" > voice.txt"#;
    let bot = start(transcribing("whisper", &["{{AttachmentPath}}"]), &[("whisper", script)]).await;
    assert_heard(&bot, Telegram, "sow the leeks", "SOW THE LEEKS").await;
    assert_lacks(&bot.model.requests()[0].raw, &["Detecting"]);
}

#[tokio::test]
async fn whisper_cpp_is_given_wav() {
    let ffmpeg = r#"for last; do :; done; echo converted > "$last""#;
    let programs = [("whisper-cli", r#"echo "$(cat "$1") to ${1##*/}""#), ("ffmpeg", ffmpeg)];
    let bot = start(transcribing("whisper-cli", &["{{MediaPath}}"]), &programs).await;
    assert_heard(&bot, Telegram, "OggS", "converted to voice.wav").await;
}

#[tokio::test]
async fn a_service_stands_in_for_a_program_that_fails_if_it_is_listed_next() {
    let mut config = transcribing("absent", &["{{MediaPath}}"]);
    let models = config.pointer_mut("/tools/media/audio/models").unwrap().as_array_mut().unwrap();
    models.push(json!({"provider": "fake", "model": "ears"}));
    let bot = start(config, &[]).await;
    bot.model.transcript("sow the leeks");
    assert_heard(&bot, Telegram, "OggS", "sow the leeks").await;
}

#[tokio::test]
async fn a_program_gets_no_secret_and_not_the_recordings_name() {
    let script = r#"{ env; echo "$1"; } > "$HOME/seen"; echo leeks"#;
    let bot = start(transcribing("ears", &["{{MediaPath}}"]), &[("ears", script)]).await;
    bot.send_file(bot.owner(Telegram), "", Sort::Document, "my $(own) name.mp3", b"ID3\x04 sound");
    bot.model.wait_for("leeks").await;
    assert_has(&bot.read("../seen"), &["/voice.mp3"]);
    assert_lacks(&bot.read("../seen"), &[KEY, "own"]);
}

#[tokio::test]
async fn a_program_that_takes_too_long_is_ended_with_all_that_it_started() {
    let mut config = transcribing("ears", &["{{MediaPath}}"]);
    config["tools"]["media"]["audio"]["models"][0]["timeoutSeconds"] = 2.into();
    let bot = start(config, &[("ears", r#"sleep 600 & echo $! > "$HOME/pid"; wait"#)]).await;
    bot.send_file(bot.owner(Telegram), "", Sort::Voice, "", "OggS");
    assert_has(&bot.wait_for_text(bot.owner(Telegram), "ears did not finish in 2s").await, &["time limit"]);
    let child = Pid::from_raw(bot.read("../pid").trim().parse().unwrap()).unwrap();
    eventually("the program's child to end", async || test_kill_process(child).is_err()).await;
}

#[tokio::test]
async fn a_program_reads_the_answer_without_markup_and_its_sound_becomes_a_voice_note() {
    let config = speaking(json!({"command": "mouth -f", "args": ["{{OutputPath}}"], "outputFormat": "wav"}));
    let mouth = format!(r#"cat > "$HOME/said"; {PRINT_WAV} > "$2""#);
    let bot = start(config, &[("mouth", &mouth), ("ffmpeg", r#"for last; do :; done; cp "$HOME/opus" "$last""#)]).await;
    for platform in Platform::ALL {
        assert_eq!(spoken(&bot, platform, "At **nine**.").await, SPEECH_START);
        assert_eq!(bot.read("../said"), "At nine.\n");
    }
    assert_eq!(bot.telegram.calls("sendVoice").len(), 1);
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn without_ffmpeg_the_sound_arrives_as_it_is() {
    let bot = start(speaking(json!({"command": "mouth"})), &[("mouth", PRINT_WAV)]).await;
    for platform in Platform::ALL {
        assert_eq!(spoken(&bot, platform, "At nine.").await, b"RIFF0000WAVE");
    }
}

#[tokio::test]
async fn the_text_is_one_argument_that_is_no_option_and_is_not_expanded() {
    let mouth = format!(r#"printf '%s|' "$@" > "$HOME/said"; {PRINT_WAV}"#);
    let bot = start(speaking(json!({"command": "mouth", "args": ["{{Text}}"]})), &[("mouth", &mouth)]).await;
    let text = "--file=a; echo $(id) {{OutputPath}}";
    spoken(&bot, Telegram, text).await;
    assert_eq!(bot.read("../said"), format!(" {text}|"));
}

#[tokio::test]
async fn a_command_that_is_unsafe_or_cannot_work_stops_the_start() {
    let cases = [
        (speaking(json!({"command": "sh", "args": ["-c", "say {{Text}}"]})), "an argument of its own"),
        (speaking(json!({"command": "say {{Words}}"})), "no placeholder {{Words}}"),
        (transcribing("whisper", &[]), "need {{MediaPath}}"),
    ];
    for (config, cause) in cases {
        let bot = Bot::builder().config(config).build().await;
        assert_has(&bot.cli(&["run"]).await.failure(), &[cause]);
    }
}
