//! `agents.defaults.memorySearch`, with OpenClaw's keys.

use std::path::PathBuf;

use secrecy::SecretString;
use serde::{Deserialize, de::IgnoredAny};

use crate::model::{Catalog, Embedder, ModelError};

#[derive(Clone, Debug, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct SearchConfig {
    pub enabled: bool,
    pub extra_paths: Vec<PathBuf>,
    provider: Option<String>,
    model: Option<String>,
    remote: Remote,
    pub(super) chunking: Chunking,
    pub(super) query: QueryConfig,
    sources: IgnoredAny,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Remote {
    base_url: String,
    api_key: Option<SecretString>,
}

/// In tokens.
#[derive(Clone, Copy, Debug, Hash, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Chunking {
    pub tokens: usize,
    pub overlap: usize,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct QueryConfig {
    pub max_results: usize,
    pub min_score: f32,
    pub hybrid: Weights,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Weights {
    pub vector_weight: f32,
    pub text_weight: f32,
}

impl SearchConfig {
    pub fn secrets(&self) -> Vec<SecretString> {
        self.remote.api_key.iter().cloned().collect()
    }

    /// `None` unless the owner has said where notes may be sent. A key alone says nothing of the kind.
    pub(super) fn embedder(&self, catalog: &Catalog) -> Result<Option<Embedder>, ModelError> {
        let base_url = self.remote.base_url.trim();
        let provider = match self.provider.as_deref().unwrap_or_default() {
            _ if !self.enabled => return Ok(None),
            // OpenClaw's `local` is a model inside its own process.
            "none" | "local" => return Ok(None),
            "" | "auto" if base_url.is_empty() => return Ok(None),
            "" | "auto" => "openai",
            named => named,
        };
        catalog.embedder(provider, self.model.as_deref(), Some((base_url, self.remote.api_key.as_ref()))).map(Some)
    }
}

impl Default for SearchConfig {
    fn default() -> Self {
        Self {
            enabled: true,
            extra_paths: Vec::new(),
            provider: None,
            model: None,
            remote: Remote::default(),
            chunking: Chunking::default(),
            query: QueryConfig::default(),
            sources: IgnoredAny,
        }
    }
}

impl Default for Chunking {
    fn default() -> Self {
        Self { tokens: 400, overlap: 80 }
    }
}

impl Default for QueryConfig {
    fn default() -> Self {
        Self { max_results: 6, min_score: 0.35, hybrid: Weights::default() }
    }
}

impl Default for Weights {
    fn default() -> Self {
        Self { vector_weight: 0.7, text_weight: 0.3 }
    }
}
