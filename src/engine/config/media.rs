//! `tools.media` and `messages.tts`.

use secrecy::SecretString;
use serde::Deserialize;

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
    pub models: Vec<Endpoint>,
}

impl Audio {
    pub fn is_enabled(&self) -> bool {
        self.enabled.unwrap_or(true)
    }
}

/// A service that transcribes or speaks.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Endpoint {
    /// Whose address and key to use.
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
}

/// The settings for spoken answers.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Tts {
    /// Which answers are also spoken.
    pub auto: Speaking,
    /// The provider that speaks.
    pub provider: Option<String>,
    /// Its model, voice, address and key.
    pub openai: Option<Endpoint>,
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
