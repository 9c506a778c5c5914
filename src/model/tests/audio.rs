use pinchbot_fakes::model::{KEY, MP3_START, SPEECH_START};
use tempfile::NamedTempFile;

use super::*;

async fn serve_audio() -> (FakeModel, Transcriber, Speaker) {
    let fake = FakeModel::start().await;
    let mut block = fake.provider(Protocol::Responses);
    block["headers"] = json!({"Content-Type": "application/json"});
    let catalog = catalog(json!({"openai": block}), &[]);
    (fake, catalog.default_transcriber().unwrap(), catalog.speaker("openai", None, None).unwrap())
}

fn recording(bytes: &[u8]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

#[tokio::test]
async fn a_recording_arrives_whole_under_a_name_that_servers_take() {
    let (fake, transcriber, _) = serve_audio().await;
    fake.transcript(" 周五 at nine\n");
    let bytes: Vec<u8> = (0..=255).cycle().take(100_000).collect();
    let file = recording(&bytes);
    for (name, sent) in [("file_1.oga", "voice.ogg"), ("", "voice.ogg"), ("a \"b\".MP3", "voice.mp3")] {
        assert_eq!(transcriber.transcribe(file.path(), name).await.unwrap(), "周五 at nine");
        let seen = fake.recordings().pop().unwrap();
        assert!(seen.bytes == bytes && seen.file_name == sent && seen.model == "gpt-transcribe", "{name}");
    }
    let gone = transcriber.transcribe(&file.path().with_extension("gone"), "a.ogg").await;
    assert_eq!((gone.unwrap_err().class, fake.recordings().len()), (FailureClass::Other, 3));
}

#[tokio::test]
async fn each_provider_is_asked_for_a_voice_and_a_format_that_it_has() {
    let fake = FakeModel::start().await;
    let block = fake.provider(Protocol::Chat);
    let catalog = catalog(json!({"openai": block, "openrouter": block}), &[]);
    let speak = async |provider| catalog.speaker(provider, None, None).unwrap().speak("Hello").await.unwrap();
    assert_eq!(speak("openai").await, [SPEECH_START, b"Hello"].concat());
    assert_eq!(speak("openrouter").await, [MP3_START, b"Hello"].concat());
    let spoken = fake.spoken();
    let asked: Vec<_> = spoken.iter().map(|it| (&*it.voice, &*it.format)).collect();
    assert_eq!(asked, [("alloy", "opus"), ("af_alloy", "mp3")]);
}

#[tokio::test]
async fn only_what_can_pass_is_tried_again_and_only_once() {
    let file = recording(b"OggS");
    let leak = json!({"error": {"message": KEY}});
    let cases = [
        (1, 503, &leak, None, 2),
        (2, 503, &leak, Some(FailureClass::Unavailable), 2),
        (1, 400, &leak, Some(FailureClass::Other), 1),
        (1, 200, &json!({"neither": "text nor sound"}), Some(FailureClass::Other), 1),
    ];
    for (times, status, body, class, tries) in cases {
        let (fake, transcriber, speaker) = serve_audio().await;
        fake.fail_audio(times, status, body);
        let heard = transcriber.transcribe(file.path(), "a.ogg").await.err();
        fake.fail_audio(times, status, body);
        for failure in [heard, speaker.speak("Hello").await.err()] {
            assert_eq!(failure.as_ref().map(|failure| failure.class), class, "{times} {status}");
            assert!(failure.iter().all(|failure| !failure.detail.contains(KEY)));
        }
        assert_eq!([fake.recordings().len(), fake.spoken().len()], [tries; 2], "{times} {status}");
    }
}

#[test]
fn the_first_provider_that_transcribes_and_has_a_key_is_the_default() {
    let cases: [(&[_], _); 3] = [
        (&[("GROQ_API_KEY", "k"), ("OPENAI_API_KEY", "k")], Some("openai/gpt-transcribe")),
        (&[("GROQ_API_KEY", "k"), ("ANTHROPIC_API_KEY", "k")], Some("groq/whisper-large-v3-turbo")),
        (&[("ANTHROPIC_API_KEY", "k")], None),
    ];
    for (variables, expected) in cases {
        assert_eq!(catalog(json!({}), variables).default_transcriber().as_ref().map(|it| it.0.name.as_str()), expected);
    }
}
