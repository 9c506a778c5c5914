//! The keys of `pinchbot.json`, but for a channel's and a provider's. They are OpenClaw's where it has one.

use std::{collections::BTreeMap, num::NonZeroUsize, path::PathBuf};

use chrono_tz::Tz;
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;

use super::{Channel, Ids, Trigger};
use crate::{model::ProviderConfig, workspace::Identity};

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Settings {
    pub agents: Agents,
    pub models: Models,
    /// By platform, and `defaults`.
    pub channels: BTreeMap<String, Channel>,
    pub commands: Commands,
    pub messages: Messages,
    pub identity: Identity,
    pub limits: Limits,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Agents {
    pub defaults: AgentDefaults,
    pub list: Vec<AgentEntry>,
}

impl Agents {
    pub fn default_entry(&self) -> Option<&AgentEntry> {
        self.list.iter().find(|entry| entry.default).or(self.list.first())
    }

    pub fn model_choice(&self) -> &ModelChoice {
        self.default_entry().and_then(|entry| entry.model.as_ref()).unwrap_or(&self.defaults.model)
    }
}

#[derive(Debug, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct AgentDefaults {
    pub workspace: PathBuf,
    pub model: ModelChoice,
    pub user_timezone: Option<Tz>,
    pub skip_bootstrap: bool,
    pub shared_files: Vec<String>,
    pub bootstrap_max_chars: usize,
    pub bootstrap_total_max_chars: usize,
    pub context_tokens: Option<usize>,
    pub max_concurrent: Option<NonZeroUsize>,
}

impl Default for AgentDefaults {
    fn default() -> Self {
        Self {
            workspace: "workspace".into(),
            model: ModelChoice::default(),
            user_timezone: None,
            skip_bootstrap: false,
            shared_files: Vec::new(),
            bootstrap_max_chars: 20_000,
            bootstrap_total_max_chars: 150_000,
            context_tokens: None,
            max_concurrent: None,
        }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct AgentEntry {
    pub id: Option<String>,
    pub default: bool,
    pub workspace: Option<PathBuf>,
    pub model: Option<ModelChoice>,
    pub identity: Identity,
    pub group_chat: GroupChat,
}

/// `"provider/model"`, or `{primary, fallbacks}`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct ModelChoice {
    pub primary: Option<String>,
    pub fallbacks: Vec<String>,
}

impl<'de> Deserialize<'de> for ModelChoice {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(primary) => Ok(Self { primary: Some(primary), fallbacks: Vec::new() }),
            block => Self::deserialize(block).map_err(|error| {
                D::Error::custom(format!("expected \"provider/model\" or {{primary, fallbacks}}: {error}"))
            }),
        }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Models {
    pub providers: BTreeMap<String, ProviderConfig>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Commands {
    pub owner_allow_from: Ids,
    /// By platform or `*`: who besides the owner may change a group's session.
    pub allow_from: BTreeMap<String, Ids>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Messages {
    pub response_prefix: Option<String>,
    pub ack_reaction: Option<String>,
    pub ack_reaction_scope: AckScope,
    pub remove_ack_after_reply: bool,
    pub group_chat: GroupChat,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AckScope {
    #[default]
    GroupMentions,
    GroupAll,
    Direct,
    All,
    #[serde(alias = "none")]
    Off,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct GroupChat {
    pub history_limit: Option<usize>,
    pub mention_patterns: Option<Vec<String>>,
    pub wake_on: Option<Vec<Trigger>>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Limits {
    pub tool_output_bytes: usize,
    pub model_calls_per_turn: u32,
    pub guest_turns_per_minute: usize,
    pub waiting_messages: u32,
    pub file_bytes: u64,
    pub chatter_days: u16,
    pub parked_minutes: u16,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            tool_output_bytes: 32 * 1024,
            model_calls_per_turn: 40,
            guest_turns_per_minute: 20,
            waiting_messages: 100,
            file_bytes: 16 * 1024 * 1024,
            chatter_days: 30,
            parked_minutes: 60,
        }
    }
}
