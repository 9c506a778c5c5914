//! `agents.defaults.memorySearch`, with OpenClaw's keys.

use std::path::PathBuf;

use pinchbot_model::{Catalog, Embedder, ModelError};
use secrecy::SecretString;
use serde::{Deserialize, de::IgnoredAny};

/// The settings of the memory search.
#[derive(Clone, Debug, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "MemorySearch")]
pub struct SearchConfig {
    /// `false` turns memory search off.
    pub enabled: bool,
    /// More files or folders of notes, inside the workspace.
    pub extra_paths: Vec<PathBuf>,
    /// The provider that embeds. With none, the search is by keywords.
    provider: Option<String>,
    /// The embedding model; by default the provider's.
    model: Option<String>,
    remote: Remote,
    /// What the provider may be sent.
    pub(super) embeds: Embeds,
    pub(super) chunking: Chunking,
    pub(super) query: QueryConfig,
    /// OpenClaw's, and ignored.
    #[schemars(with = "serde_json::Value")]
    sources: IgnoredAny,
}

#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Remote {
    /// An OpenAI-style endpoint that embeds.
    base_url: String,
    /// The key for `baseUrl`.
    #[schemars(with = "Option<String>")]
    api_key: Option<SecretString>,
}

/// Whose words an embedding provider may be sent. Each includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) enum Embeds {
    /// The owner's notes and queries.
    #[default]
    Notes,
    /// Also messages of the owner's own chats.
    Private,
    /// Also the messages, files and queries of rooms.
    Rooms,
}

/// How notes are cut into chunks. Sizes are in tokens.
#[derive(Clone, Copy, Debug, Hash, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Chunking {
    /// The size of the stretches that a search picks, before it ranks their lines.
    pub tokens: usize,
    /// The tokens that each stretch shares with the next.
    pub overlap: usize,
}

/// How a search ranks and limits its hits.
#[derive(Clone, Copy, Debug, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct QueryConfig {
    /// The most lines that a search shows; by default as many as fit in 4,000 characters.
    pub max_results: Option<usize>,
    /// As a share of the best hit's score.
    pub min_score: f32,
    pub hybrid: Weights,
}

/// How much meaning and keywords count in a hit's score.
#[derive(Clone, Copy, Debug, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Weights {
    /// The weight of meaning.
    pub vector_weight: f32,
    /// The weight of keywords.
    pub text_weight: f32,
}

impl Weights {
    /// From 0 to 1, whatever the two weights are.
    pub fn share_of_meaning(self) -> f32 {
        let meaning = self.vector_weight.max(0.0);
        meaning / (meaning + self.text_weight.max(0.0)).max(f32::MIN_POSITIVE)
    }
}

impl SearchConfig {
    pub fn secrets(&self) -> Vec<SecretString> {
        self.remote.api_key.iter().cloned().collect()
    }

    /// Returns `None` unless the owner has said where notes may be sent. Having a key is not enough.
    pub(super) fn embedder(&self, catalog: &Catalog) -> Result<Option<Embedder>, ModelError> {
        if !self.enabled {
            return Ok(None);
        }
        let base_url = self.remote.base_url.trim();
        let provider = match self.provider.as_deref().unwrap_or_default() {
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
            embeds: Embeds::default(),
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
        Self { max_results: None, min_score: 0.35, hybrid: Weights::default() }
    }
}

impl Default for Weights {
    fn default() -> Self {
        Self { vector_weight: 0.7, text_weight: 0.3 }
    }
}
