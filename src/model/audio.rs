//! Turns speech into text and text into speech, through OpenAI-style `/audio` endpoints.

use std::{ffi::OsStr, fmt, path::Path, sync::Arc, time::Duration};

use reqwest::multipart::{Form, Part};
use serde_json::json;

use crate::{
    failure::{Failure, FailureClass, RawFailure},
    transport::Service,
};

/// The timeout for each attempt.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(120);
const RETRY_DELAY: Duration = Duration::from_millis(200);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(5);
/// The longest text takes some five minutes to say, which is a few megabytes of Opus or MP3.
const MAX_SPEECH_BYTES: usize = 16 << 20;

/// The starts of the names of models whose end their provider has announced, each with its last day.
const SHUTDOWNS: [(&str, &str); 5] = [
    ("openai/tts-1", "2027-01-06"),
    ("openai/gpt-4o-mini-tts", "2027-01-06"),
    ("openai/whisper-1", "2027-02-26"),
    ("openai/gpt-4o-transcribe", "2027-02-26"),
    ("openai/gpt-4o-mini-transcribe", "2027-02-26"),
];

/// Servers tell the format by the extension, and refuse Ogg under other extensions, such as Telegram's `.oga`.
const OGG: (&str, &str) = ("ogg", "audio/ogg");
const OTHER_FORMATS: &[(&str, &str)] = &[
    ("flac", "audio/flac"),
    ("m4a", "audio/mp4"),
    ("mp3", "audio/mpeg"),
    ("mp4", "video/mp4"),
    ("mpeg", "audio/mpeg"),
    ("mpga", "audio/mpeg"),
    ("wav", "audio/wav"),
    ("webm", "audio/webm"),
];

/// A service that turns speech into text.
#[derive(Clone, Debug)]
pub struct Transcriber(pub(super) Arc<Service>);

/// A service that turns text into speech.
#[derive(Clone, Debug)]
pub struct Speaker {
    pub(super) service: Arc<Service>,
    pub voice: String,
    /// The `response_format` that is asked for.
    pub format: String,
}

impl Transcriber {
    /// In the form `provider/model`.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The day on which its provider shuts the model down, if that has been announced.
    pub fn shutdown(&self) -> Option<&'static str> {
        shutdown(&self.0)
    }

    /// Transcribes a recording. Only the extension of `name` is sent, and an unknown one counts as Ogg. Silence gives
    /// an empty text.
    pub async fn transcribe(&self, file: &Path, name: &str) -> Result<String, Failure> {
        with_one_retry(&self.0, || self.ask(file, name)).await
    }

    async fn ask(&self, path: &Path, name: &str) -> Result<String, RawFailure> {
        let file = tokio::fs::File::open(path).await.map_err(unreadable)?;
        let size = file.metadata().await.map_err(unreadable)?.len();
        let (extension, media_type) = format_of(name);
        let part = Part::stream_with_length(file, size).file_name(format!("voice.{extension}"));
        let part = part.mime_str(media_type).map_err(unreadable)?;
        let form = Form::new().text("model", self.0.model.clone()).part("file", part);
        match self.0.endpoint.post_form(form, REQUEST_TIMEOUT).await?["text"].as_str().map(str::trim) {
            None => Err(RawFailure::new(FailureClass::Other, "the answer holds no transcript")),
            Some(text) => Ok(text.to_owned()),
        }
    }
}

impl Speaker {
    /// In the form `provider/model`.
    pub fn name(&self) -> &str {
        &self.service.name
    }

    /// The day on which its provider shuts the model down, if that has been announced.
    pub fn shutdown(&self) -> Option<&'static str> {
        shutdown(&self.service)
    }

    pub async fn speak(&self, text: &str) -> Result<Vec<u8>, Failure> {
        with_one_retry(&self.service, || self.ask(text)).await
    }

    async fn ask(&self, text: &str) -> Result<Vec<u8>, RawFailure> {
        let Self { service, voice, format } = self;
        let body = json!({"model": service.model, "input": text, "voice": voice, "response_format": format});
        let sound = service.endpoint.post_for_bytes(body.to_string(), MAX_SPEECH_BYTES, REQUEST_TIMEOUT).await?;
        if sound.is_empty() { Err(RawFailure::new(FailureClass::Empty, "no sound came back")) } else { Ok(sound) }
    }
}

fn shutdown(service: &Service) -> Option<&'static str> {
    let found = SHUTDOWNS.iter().find(|(start, _)| service.name.starts_with(start));
    found.map(|(_, day)| *day).filter(|_| !service.is_elsewhere)
}

async fn with_one_retry<T, F: Future<Output = Result<T, RawFailure>>>(
    service: &Service,
    ask: impl Fn() -> F,
) -> Result<T, Failure> {
    let mut outcome = ask().await;
    if let Some(delay) = outcome.as_ref().err().and_then(|error| retry_delay(error.class)) {
        tokio::time::sleep(delay).await;
        outcome = ask().await;
    }
    outcome.map_err(|error| service.failure(error))
}

fn retry_delay(class: FailureClass) -> Option<Duration> {
    match class {
        FailureClass::RateLimited(Some(asked)) => (asked <= MAX_RETRY_DELAY).then_some(asked),
        _ => class.is_temporary().then_some(RETRY_DELAY),
    }
}

/// The extension under which a recording of this name is passed on. It is one of a fixed few.
pub fn audio_extension(name: &str) -> &'static str {
    format_of(name).0
}

fn format_of(name: &str) -> (&'static str, &'static str) {
    let extension = Path::new(name).extension().and_then(OsStr::to_str).unwrap_or_default();
    *OTHER_FORMATS.iter().find(|(known, _)| known.eq_ignore_ascii_case(extension)).unwrap_or(&OGG)
}

fn unreadable(error: impl fmt::Display) -> RawFailure {
    RawFailure::new(FailureClass::Other, format!("the recording cannot be read: {error}"))
}
