//! `compaction` and `contextPruning`: how a conversation's context is kept small.

use pinchbot_base::clock::Period;
use serde::Deserialize;

/// How a long conversation is summarised.
#[derive(Debug, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Compaction {
    /// A cheaper model for summaries; by default the chat's own, which has the conversation cached.
    pub model: Option<String>,
    /// A chat that falls silent with more tokens of talk than this is summarised.
    pub idle_tokens: usize,
    /// About the most tokens that a request in a room takes.
    pub room_tokens: usize,
    /// Kept free for the answer, up to a quarter of the window.
    pub reserve_tokens_floor: usize,
    /// Saves notes before a conversation is summarised.
    pub memory_flush: Switch,
}

impl Default for Compaction {
    fn default() -> Self {
        Self {
            model: None,
            idle_tokens: 3000,
            room_tokens: 12_000,
            reserve_tokens_floor: 20_000,
            memory_flush: Switch::default(),
        }
    }
}

/// What becomes of a conversation when the provider's cache of it expires.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ContextPruning {
    /// `off` keeps a conversation whole across a pause.
    pub mode: PruningMode,
    /// How long the cache lasts; by default 30 minutes at OpenAI, and 5 elsewhere.
    pub ttl: Option<Period>,
}

/// Whether a pause makes a conversation smaller.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum PruningMode {
    #[default]
    CacheTtl,
    Off,
}

/// `{enabled}`, on unless it says otherwise.
#[derive(Clone, Copy, Debug, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(inline)]
pub struct Switch {
    /// `false` turns it off.
    pub enabled: bool,
}

impl Default for Switch {
    fn default() -> Self {
        Self { enabled: true }
    }
}
