//! `models.providers.<id>` as the config file spells it. OpenClaw's keys are all accepted, used or not.

use std::collections::BTreeMap;

use secrecy::SecretString;
use serde::{Deserialize, de::IgnoredAny};

use crate::{params::Params, price::Price};

/// The settings of one model provider.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ProviderConfig {
    /// The server's address.
    pub base_url: Option<String>,
    /// In place of a preset's variable.
    #[schemars(with = "Option<String>")]
    pub api_key: Option<SecretString>,
    /// Its protocol, by default `openai-completions`. It is checked only when a model is used.
    pub api: Option<String>,
    /// More HTTP headers.
    #[schemars(with = "BTreeMap<String, String>")]
    pub headers: BTreeMap<String, SecretString>,
    /// Sends the key as a bearer token even to an Anthropic-style server.
    pub auth_header: bool,
    /// How long the server may stay silent.
    pub timeout_seconds: Option<f64>,
    pub params: Params,
    /// What is known of its models. One need not be listed to be used.
    pub models: Vec<ModelConfig>,
    /// OpenClaw's, and ignored.
    #[schemars(with = "serde_json::Value")]
    pub auth: IgnoredAny,
}

/// The settings of one of a provider's models.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ModelConfig {
    /// The provider's name for it.
    pub id: String,
    /// In place of the provider's.
    pub api: Option<String>,
    /// Its window, in tokens.
    pub context_window: Option<usize>,
    /// Uses less of the window than there is.
    pub context_tokens: Option<usize>,
    /// The longest answer.
    pub max_tokens: Option<usize>,
    /// More HTTP headers.
    #[schemars(with = "BTreeMap<String, String>")]
    pub headers: BTreeMap<String, SecretString>,
    pub compat: Compat,
    pub cost: Price,
    pub params: Params,
    /// What it takes, such as `text` and `image`.
    pub input: Vec<String>,
    /// OpenClaw's, and ignored.
    #[schemars(with = "serde_json::Value")]
    pub name: IgnoredAny,
    /// OpenClaw's, and ignored.
    #[schemars(with = "serde_json::Value")]
    pub reasoning: IgnoredAny,
}

/// How a server differs from its protocol. OpenClaw has many more of these switches, for parameters that Pinchbot never
/// sends.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Compat {
    /// `false` sends no tools. This is usually learnt from the server's refusal.
    pub supports_tools: Option<bool>,
    /// `false` does not ask for token counts.
    pub supports_usage_in_streaming: Option<bool>,
    /// `max_tokens` or `max_completion_tokens`.
    pub max_tokens_field: Option<String>,
    /// How the server is told a thinking level.
    pub thinking_format: Option<String>,
}

impl ProviderConfig {
    pub fn secrets(&self) -> Vec<SecretString> {
        let headers = self.headers.iter().chain(self.models.iter().flat_map(|model| &model.headers));
        let credentials = headers.filter(|(name, _)| !is_public_header(name)).map(|(_, value)| value);
        self.api_key.iter().chain(credentials).cloned().collect()
    }
}

/// Whether a header holds no secret. Such headers hold ordinary words, which scrubbing would cut out of every answer.
pub fn is_public_header(name: &str) -> bool {
    ["x-title", "http-referer", "user-agent", "anthropic-beta", "anthropic-version"]
        .iter()
        .any(|public| name.eq_ignore_ascii_case(public))
}
