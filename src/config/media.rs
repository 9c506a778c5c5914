//! `tools.media` and `messages.tts`.

use secrecy::SecretString;
use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Media {
    pub audio: Audio,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Audio {
    pub enabled: Option<bool>,
    /// Tried in order. With none, a provider that transcribes and has a key is used.
    pub models: Vec<Endpoint>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Endpoint {
    pub provider: Option<String>,
    pub model: Option<String>,
    pub base_url: String,
    pub api_key: Option<SecretString>,
    pub voice: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tts {
    pub auto: Speaking,
    pub provider: Option<String>,
    pub openai: Option<Endpoint>,
}

/// Which answers are also spoken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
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
