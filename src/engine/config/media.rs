//! `tools.media` and `messages.tts`.

use std::{num::NonZeroU32, time::Duration};

use pinchbot_host::speech::SpeakerConfig;
use secrecy::SecretString;
use serde::{Deserialize, de::IgnoredAny};

/// The value of `messages.tts.provider` that names a program, and the key of its block.
pub const LOCAL_SPEAKER: &str = "tts-local-cli";
const DEFAULT_COMMAND_SECONDS: u32 = 120;

/// The settings for received media.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Media {
    pub audio: Audio,
}

/// The settings for transcribing voice notes.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Audio {
    /// `false` transcribes no voice notes.
    #[schemars(extend("default" = Audio::default().is_enabled()))]
    enabled: Option<bool>,
    /// Tried in order. With none, a provider that transcribes and has a key is used.
    pub models: Vec<Transcription>,
}

impl Audio {
    pub fn is_enabled(&self) -> bool {
        self.enabled.unwrap_or(true)
    }

    pub fn secrets(&self) -> impl Iterator<Item = &SecretString> {
        self.models.iter().filter_map(|entry| entry.api_key.as_ref())
    }
}

/// A service or a program that transcribes.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Transcription {
    /// Whose address and key to use.
    pub provider: Option<String>,
    /// By default the provider's usual one.
    pub model: Option<String>,
    /// Another OpenAI-style server.
    pub base_url: String,
    /// In place of the provider's key.
    #[schemars(with = "Option<String>")]
    pub api_key: Option<SecretString>,
    /// A program on PATH, or a path, in place of a provider. No shell reads it.
    pub command: Option<String>,
    /// The command's arguments, where `{{MediaPath}}` is the recording.
    pub args: Vec<String>,
    /// For one run of the command.
    #[schemars(extend("default" = DEFAULT_COMMAND_SECONDS))]
    timeout_seconds: Option<NonZeroU32>,
    /// By default `cli` if there is a `command`.
    #[serde(rename = "type")]
    kind: Option<TranscriptionKind>,
    /// Ignored.
    #[serde(rename = "voice")]
    #[schemars(with = "serde_json::Value")]
    _voice: IgnoredAny,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
enum TranscriptionKind {
    Provider,
    Cli,
}

impl Transcription {
    pub fn is_command(&self) -> bool {
        self.kind.map_or(self.command.is_some(), |kind| kind == TranscriptionKind::Cli)
    }

    pub fn time_limit(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.map_or(DEFAULT_COMMAND_SECONDS, NonZeroU32::get).into())
    }
}

/// The settings for spoken answers.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Tts {
    /// Which answers are also spoken.
    pub auto: Speaking,
    /// The provider that speaks, or `tts-local-cli` for a program.
    pub provider: Option<String>,
    /// The provider's model, voice, address and key, whichever provider it is.
    pub openai: Option<Voice>,
    pub providers: SpeechPrograms,
}

impl Tts {
    pub fn secrets(&self) -> impl Iterator<Item = &SecretString> {
        let key = self.openai.iter().filter_map(|voice| voice.api_key.as_ref());
        key.chain(self.providers.command.iter().flat_map(SpeakerConfig::secrets))
    }
}

/// A service that speaks.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Voice {
    /// In place of `messages.tts.provider`.
    pub provider: Option<String>,
    /// By default the provider's usual one.
    pub model: Option<String>,
    /// Another OpenAI-style server.
    pub base_url: String,
    /// In place of the provider's key.
    #[schemars(with = "Option<String>")]
    pub api_key: Option<SecretString>,
    /// The voice that speaks.
    pub voice: Option<String>,
    /// For a server that has no `opus`: `mp3` or `wav`.
    pub response_format: Option<String>,
}

/// The speakers that are no service.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SpeechPrograms {
    /// A program on this machine that speaks.
    #[serde(rename = "tts-local-cli")]
    pub command: Option<SpeakerConfig>,
}

/// Which answers are also spoken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Speaking {
    #[default]
    Off,
    /// Those with `[[tts]]`.
    Tagged,
    /// Those to a voice note, too.
    Inbound,
    Always,
}
