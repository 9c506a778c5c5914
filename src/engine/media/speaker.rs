//! The service or program that speaks, and the voice note that is made of its sound.

use anyhow::{Context, Result};
use pinchbot_base::{home::Home, secrets};
use pinchbot_common::{
    Body,
    markdown::{self, Dialect, Leaf, Limits, Style},
};
use pinchbot_host::{
    decode::{Kind, kind_of},
    speech::{LocalSpeaker, has_ffmpeg, to_opus},
};
use pinchbot_model::Catalog;
use tokio::task::spawn_blocking;
use tracing::warn;

use super::attach_bytes;
use crate::{
    config::{LOCAL_SPEAKER, Tts, Voice},
    notice::SpeechFailure,
};

const DEFAULT_PROVIDER: &str = "openai";
const SETTING: &str = "messages.tts";
/// This is the limit of OpenAI's API, which other services share.
const MAX_SPOKEN_CHARACTERS: usize = 4096;

/// What turns text into sound.
pub enum Speaker {
    Service(pinchbot_model::Speaker),
    Program(LocalSpeaker),
}

impl Speaker {
    pub(super) fn new(tts: &Tts, catalog: &Catalog, home: &Home) -> Result<Self> {
        let usual = Voice::default();
        let voice = tts.openai.as_ref().unwrap_or(&usual);
        let provider = provider(tts, catalog);
        if provider == LOCAL_SPEAKER {
            let command = tts.providers.command.as_ref().context("providers.tts-local-cli is missing")?;
            return Ok(Self::Program(LocalSpeaker::new(command, home)?));
        }
        let remote = Some((voice.base_url.trim(), voice.api_key.as_ref()));
        let mut service = catalog.speaker(provider, voice.model.as_deref(), remote)?;
        service.voice = voice.voice.clone().filter(|name| !name.is_empty()).unwrap_or(service.voice);
        service.format = voice.response_format.clone().unwrap_or(service.format);
        Ok(Self::Service(service))
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Service(service) => service.name(),
            Self::Program(program) => program.name(),
        }
    }

    /// The day on which its provider shuts it down, if that has been announced.
    pub fn shutdown(&self) -> Option<&'static str> {
        if let Self::Service(service) = self { service.shutdown() } else { None }
    }

    /// Speaks the start of an answer, for the outbox. Returns `None` if the answer has no words.
    pub async fn voice_note(&self, home: &Home, answer: &str) -> Result<Option<Body>, SpeechFailure> {
        let text = spoken_text(&secrets::scrub(answer));
        if !text.contains(char::is_alphanumeric) {
            return Ok(None);
        }
        let sound = self.speak(&text).await?;
        let home = home.clone();
        let attach = async {
            let name = file_name(&sound);
            // Neither platform plays WAV as a voice note.
            Ok(spawn_blocking(move || attach_bytes(&home, name, &sound[..], name != "voice.wav")).await??)
        };
        attach.await.map(Some).map_err(|error| self.failure(&error))
    }

    /// Has a word spoken, to see whether that works. Returns whether it came out in the format of voice notes.
    pub async fn probe(&self) -> Result<bool, SpeechFailure> {
        Ok(kind_of(&self.speak("Hello.").await?) == Kind::OggOpus)
    }

    /// The sound is Opus, unless it came in another format and could not be converted.
    async fn speak(&self, text: &str) -> Result<Vec<u8>, SpeechFailure> {
        let sound = match self {
            Self::Service(service) => {
                let sound = service.speak(text).await;
                sound.map_err(|failure| SpeechFailure::of_service(&failure, SETTING, service.shutdown()))?
            }
            Self::Program(program) => program.speak(text).await.map_err(|error| self.failure(&error))?,
        };
        if kind_of(&sound) == Kind::OggOpus || !has_ffmpeg() {
            return Ok(sound);
        }
        Ok(to_opus(&sound).await.inspect_err(|error| warn!("cannot make a voice note: {error:#}")).unwrap_or(sound))
    }

    fn failure(&self, error: &anyhow::Error) -> SpeechFailure {
        SpeechFailure::of_program(self.name(), error, SETTING)
    }
}

/// The provider that is named, else the one whose block is there, else one that has a key and will last.
fn provider<'a>(tts: &'a Tts, catalog: &Catalog) -> &'a str {
    match (tts.provider.as_deref(), &tts.openai) {
        (Some(LOCAL_SPEAKER), _) => LOCAL_SPEAKER,
        (None, _) if tts.providers.command.is_some() => LOCAL_SPEAKER,
        (named, Some(voice)) => voice.provider.as_deref().or(named).unwrap_or(DEFAULT_PROVIDER),
        (named, None) => named.or_else(|| catalog.default_speech_provider()).unwrap_or(DEFAULT_PROVIDER),
    }
}

fn file_name(sound: &[u8]) -> &'static str {
    match sound {
        [b'R', b'I', b'F', b'F', ..] => "voice.wav",
        [b'I', b'D', b'3', ..] | [0xFF, ..] => "voice.mp3",
        _ => "voice.ogg",
    }
}

/// Takes the markup out, since a speaker would read each asterisk aloud.
fn spoken_text(answer: &str) -> String {
    let parts = markdown::render::<NoMarkup>(answer, None);
    parts.iter().flat_map(|part| part.markup.chars()).take(MAX_SPOKEN_CHARACTERS).collect()
}

#[derive(Default)]
struct NoMarkup;

impl Dialect for NoMarkup {
    const LIMITS: Limits = Limits { units: 1 << 20, markup_counts: false, bytes: 1 << 22, entities: 1 << 20 };
    const BULLET: &str = "";
    const STYLES_CODE: bool = true;

    fn open(&mut self, _style: &Style, _out: &mut String) {}

    fn close(&mut self, _style: &Style, _out: &mut String) {}

    fn write(&mut self, _leaf: &Leaf, text: &str, out: &mut String) {
        out.push_str(text);
    }
}
