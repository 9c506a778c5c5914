//! `models.providers.<id>` as the config file spells it. OpenClaw's keys are all accepted, used or not.

use std::collections::BTreeMap;

use secrecy::SecretString;
use serde::{Deserialize, de::IgnoredAny};

use super::price::Price;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ProviderConfig {
    pub base_url: Option<String>,
    pub api_key: Option<SecretString>,
    /// Checked only when a model is used, so that an idle block for an unknown API stops nothing.
    pub api: Option<String>,
    pub headers: BTreeMap<String, SecretString>,
    /// Sends the key as a bearer token even to an Anthropic-style server.
    pub auth_header: bool,
    /// How long the server may stay silent.
    pub timeout_seconds: Option<f64>,
    pub models: Vec<ModelConfig>,
    pub auth: IgnoredAny,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ModelConfig {
    pub id: String,
    pub api: Option<String>,
    pub context_window: Option<usize>,
    /// Uses less of the window than there is.
    pub context_tokens: Option<usize>,
    pub max_tokens: Option<usize>,
    pub headers: BTreeMap<String, SecretString>,
    pub compat: Compat,
    pub cost: Price,
    /// What it takes, such as `text` and `image`.
    pub input: Vec<String>,
    pub name: IgnoredAny,
    pub reasoning: IgnoredAny,
}

/// OpenClaw has many more of these switches, for parameters that are never sent from here.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Compat {
    pub supports_tools: Option<bool>,
    pub supports_usage_in_streaming: Option<bool>,
    pub max_tokens_field: Option<String>,
    pub thinking_format: Option<String>,
}

impl ProviderConfig {
    pub fn secrets(&self) -> Vec<SecretString> {
        let headers = self.headers.iter().chain(self.models.iter().flat_map(|model| &model.headers));
        let credentials = headers.filter(|(name, _)| !is_public_header(name)).map(|(_, value)| value);
        self.api_key.iter().chain(credentials).cloned().collect()
    }
}

/// These hold ordinary words, such as the bot's name, which scrubbing would cut out of every answer.
pub fn is_public_header(name: &str) -> bool {
    ["x-title", "http-referer", "user-agent", "anthropic-beta", "anthropic-version"]
        .iter()
        .any(|public| name.eq_ignore_ascii_case(public))
}
