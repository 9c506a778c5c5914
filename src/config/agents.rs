//! `agents` and `bindings`.

use std::{collections::BTreeMap, num::NonZeroUsize, path::PathBuf};

use chrono_tz::Tz;
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;

use super::{AgentTools, GroupChat, Heartbeat, Id, Ids, OwnSubagents, Subagents};
use crate::{
    memory::SearchConfig,
    model::Thinking,
    notice::Voice,
    shell::SandboxConfig,
    workspace::{Identity, Mode},
};

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Agents {
    pub defaults: AgentDefaults,
    /// Once the config is loaded, it is not empty and the default agent is first.
    pub list: Vec<AgentEntry>,
}

#[derive(Debug, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct AgentDefaults {
    pub workspace: PathBuf,
    pub model: ModelChoice,
    /// For a turn with pictures, when the model cannot see.
    pub image_model: ModelChoice,
    /// By `provider/model`. If there are any, `/model` offers no others.
    pub models: BTreeMap<String, ListedModel>,
    pub thinking_default: Option<Thinking>,
    #[serde(alias = "timezone")]
    pub user_timezone: Option<Tz>,
    pub time_format: TimeFormat,
    pub language: Option<Voice>,
    pub prompt_mode: Mode,
    pub skip_bootstrap: bool,
    pub shared_files: Vec<String>,
    pub bootstrap_max_chars: usize,
    pub bootstrap_total_max_chars: usize,
    pub bootstrap_prompt_truncation_warning: Warning,
    pub context_tokens: Option<usize>,
    pub max_concurrent: Option<NonZeroUsize>,
    pub compaction: Compaction,
    pub memory_search: SearchConfig,
    pub room_memory: RoomMemory,
    pub heartbeat: Heartbeat,
    pub subagents: Subagents,
    pub sandbox: SandboxConfig,
}

impl Default for AgentDefaults {
    fn default() -> Self {
        Self {
            workspace: "workspace".into(),
            model: ModelChoice::default(),
            image_model: ModelChoice::default(),
            models: BTreeMap::new(),
            thinking_default: None,
            user_timezone: None,
            time_format: TimeFormat::default(),
            language: None,
            prompt_mode: Mode::default(),
            skip_bootstrap: false,
            shared_files: Vec::new(),
            bootstrap_max_chars: 20_000,
            bootstrap_total_max_chars: 150_000,
            bootstrap_prompt_truncation_warning: Warning::default(),
            context_tokens: None,
            max_concurrent: None,
            compaction: Compaction::default(),
            memory_search: SearchConfig::default(),
            room_memory: RoomMemory::default(),
            heartbeat: Heartbeat::default(),
            subagents: Subagents::default(),
            sandbox: SandboxConfig::default(),
        }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct AgentEntry {
    pub id: String,
    pub default: bool,
    pub name: Option<String>,
    pub workspace: Option<PathBuf>,
    pub model: Option<ModelChoice>,
    pub thinking_default: Option<Thinking>,
    pub prompt_mode: Option<Mode>,
    pub user_timezone: Option<Tz>,
    pub identity: Identity,
    pub group_chat: GroupChat,
    pub tools: AgentTools,
    pub sandbox: SandboxConfig,
    /// If any agent has one, only such agents beat. Otherwise the default agent does.
    pub heartbeat: Option<Heartbeat>,
    pub subagents: OwnSubagents,
    /// Another person, to whom this agent is private in the owner's place.
    pub owner_allow_from: Ids,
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
pub struct ListedModel {
    pub alias: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum TimeFormat {
    #[default]
    #[serde(rename = "auto")]
    Auto,
    #[serde(rename = "12")]
    TwelveHours,
    #[serde(rename = "24")]
    TwentyFourHours,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Warning {
    Off,
    #[default]
    Once,
    Always,
}

#[derive(Debug, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Compaction {
    pub reserve_tokens_floor: usize,
    pub memory_flush: Switch,
}

impl Default for Compaction {
    fn default() -> Self {
        Self { reserve_tokens_floor: 20_000, memory_flush: Switch::default() }
    }
}

/// `{enabled}`, on unless it says otherwise.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Switch {
    pub enabled: bool,
}

impl Default for Switch {
    fn default() -> Self {
        Self { enabled: true }
    }
}

/// Whose messages may lead to a change of ROOM.md.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RoomMemory {
    #[default]
    Everyone,
    Owner,
    Off,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Binding {
    pub agent_id: String,
    #[serde(rename = "match")]
    pub matches: Match,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Match {
    pub channel: String,
    pub account_id: Option<String>,
    pub peer: Option<Peer>,
    pub guild_id: Option<Id>,
    pub roles: Option<Ids>,
}

#[derive(Debug, Deserialize)]
#[serde(from = "WrittenPeer")]
pub struct Peer {
    pub kind: PeerKind,
    pub id: Id,
    pub topic: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenPeer {
    kind: PeerKind,
    /// An id, or `CHAT:topic:NUMBER`.
    id: Value,
}

impl From<WrittenPeer> for Peer {
    fn from(WrittenPeer { kind, id }: WrittenPeer) -> Self {
        let written = id.as_str().map_or_else(|| id.to_string(), str::to_owned);
        let (chat, topic) =
            written.split_once(":topic:").map_or((written.as_str(), None), |(chat, topic)| (chat, Some(topic)));
        Self { kind, id: Id::parse(chat), topic: topic.map(str::to_owned) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PeerKind {
    #[serde(alias = "dm")]
    Direct,
    #[serde(alias = "channel")]
    Group,
}
