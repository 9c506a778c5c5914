//! `/v1/audio/transcriptions` and `/v1/audio/speech`.

use std::collections::VecDeque;

use axum::{
    http::HeaderMap,
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};

use super::{
    FakeModel,
    seen::text_of,
    service::{answer, refusal},
};
use crate::body::{Content, Field};

/// Speech is this, followed by the text: one Ogg page with the two headers of Opus and a packet that lasts a second.
pub const SPEECH_START: &[u8] =
    b"OggS\0\x02\x80\xbb\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x03\x0c\x08\x04OpusHead\x01\x01\0\0OpusTagsbeep";
/// Speech that is asked for as MP3 starts with this tag instead.
pub const MP3_START: &[u8] = b"ID3\x04\0\0\0\0\0\0";
/// OpenRouter's model, which has voices and formats of its own.
const KOKORO: &str = "hexgrad/kokoro-82m";
const DEFAULT_TRANSCRIPT: &str = "Some spoken words.";
const FILE_BYTES: usize = 25 << 20;
const EXTENSIONS: &[&str] = &["flac", "m4a", "mp3", "mp4", "mpeg", "mpga", "ogg", "wav", "webm"];
const SPOKEN_CHARACTERS: usize = 4096;
const FORMATS: &[&str] = &["mp3", "opus", "aac", "flac", "wav", "pcm"];
const VOICES: &[&str] =
    &["alloy", "ash", "ballad", "cedar", "coral", "echo", "fable", "marin", "nova", "onyx", "sage", "shimmer", "verse"];

/// A request for a transcript.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recording {
    pub model: String,
    pub file_name: String,
    pub bytes: Vec<u8>,
}

/// A request for speech.
#[derive(Clone, Debug, PartialEq)]
pub struct Spoken {
    pub model: String,
    pub text: String,
    pub voice: String,
    pub format: String,
}

#[derive(Default)]
pub(super) struct Audio {
    transcripts: VecDeque<String>,
    failures: VecDeque<(u16, String)>,
    recordings: Vec<Recording>,
    spoken: Vec<Spoken>,
}

impl FakeModel {
    /// What the next recording says. Each call adds one; the last stays for all later recordings.
    pub fn transcript(&self, text: &str) {
        self.stage.change(|stage| stage.audio.transcripts.push_back(text.to_owned()));
    }

    /// The next `times` acceptable requests to either endpoint get exactly this.
    pub fn fail_audio(&self, times: usize, status: u16, body: impl ToString) {
        self.stage.change(|stage| stage.audio.failures.extend(vec![(status, body.to_string()); times]));
    }

    /// Every request for a transcript so far, the refused ones too.
    pub fn recordings(&self) -> Vec<Recording> {
        self.stage.read(|stage| stage.audio.recordings.clone())
    }

    /// Every request for speech so far, the refused ones too.
    pub fn spoken(&self) -> Vec<Spoken> {
        self.stage.read(|stage| stage.audio.spoken.clone())
    }
}

impl Audio {
    pub fn transcribe(&mut self, headers: &HeaderMap, content: Content) -> Response {
        let recording = read_form(content);
        let extension = recording.file_name.rsplit_once('.').unwrap_or_default().1;
        let rules = [
            (!recording.model.is_empty(), 400, "you must provide a model parameter"),
            (EXTENSIONS.contains(&extension), 400, "Unsupported file format"),
            (!recording.bytes.is_empty(), 400, "The audio file is empty"),
            (recording.bytes.len() <= FILE_BYTES, 413, "Maximum content size limit exceeded"),
        ];
        self.recordings.push(recording);
        self.failure(headers, &rules).unwrap_or_else(|| {
            let next = if self.transcripts.len() > 1 {
                self.transcripts.pop_front()
            } else {
                self.transcripts.front().cloned()
            };
            answer(200, json!({"text": next.as_deref().unwrap_or(DEFAULT_TRANSCRIPT)}).to_string())
        })
    }

    pub fn speak(&mut self, headers: &HeaderMap, body: &str) -> Response {
        let body: Value = serde_json::from_str(body).unwrap_or_default();
        let [model, text, voice, format] =
            ["model", "input", "voice", "response_format"].map(|key| text_of(&body[key]));
        let (voices, formats): (&[_], &[_]) =
            if model == KOKORO { (&["af_alloy", "af_heart"], &["mp3", "pcm", "wav"]) } else { (VOICES, FORMATS) };
        let rules = [
            (headers.get("content-type").is_some_and(|kind| kind == "application/json"), 400, "the body must be JSON"),
            (!model.is_empty(), 400, "you must provide a model parameter"),
            ((1..=SPOKEN_CHARACTERS).contains(&text.chars().count()), 400, "input must have 1 to 4096 characters"),
            (voices.contains(&voice.as_str()), 400, "Invalid value for voice"),
            (format.is_empty() || formats.contains(&format.as_str()), 400, "Invalid value for response_format"),
        ];
        let sound = [if format == "mp3" { MP3_START } else { SPEECH_START }, text.as_bytes()].concat();
        self.spoken.push(Spoken { model, text, voice, format });
        self.failure(headers, &rules).unwrap_or_else(|| sound.into_response())
    }

    fn failure(&mut self, headers: &HeaderMap, rules: &[(bool, u16, &str)]) -> Option<Response> {
        refusal(headers, rules).or_else(|| self.failures.pop_front()).map(|(status, body)| answer(status, body))
    }
}

fn read_form(content: Content) -> Recording {
    let mut recording = Recording::default();
    let Content::Form(fields) = content else { return recording };
    for Field { name, file_name, bytes, .. } in fields {
        match name.as_str() {
            "model" => recording.model = String::from_utf8_lossy(&bytes).into_owned(),
            "file" => (recording.file_name, recording.bytes) = (file_name.unwrap_or_default(), bytes.into()),
            _ => {}
        }
    }
    recording
}
