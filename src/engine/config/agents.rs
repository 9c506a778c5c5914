//! `agents`: the defaults, and each agent's own settings.

use std::{collections::BTreeMap, num::NonZeroUsize, path::PathBuf};

use pinchbot_base::{clock::Tz, ids::Ids};
use pinchbot_host::shell::SandboxConfig;
use pinchbot_model::{Params, Thinking};
use pinchbot_workspace::{Identity, Mode, memory::SearchConfig};
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;

use super::{AgentTools, Compaction, ContextPruning, GroupChat, Heartbeat, OwnSubagents, Subagents, Switch};
use crate::notice::Language;

pub(super) const DEFAULT_ID: &str = "main";

/// The settings of all agents.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Agents {
    pub defaults: AgentDefaults,
    /// The agents, if there are several.
    ///
    /// Once the config is loaded, it is not empty and the default agent is first.
    pub list: Vec<AgentEntry>,
}

/// The settings that apply to every agent that does not override them.
#[derive(Debug, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct AgentDefaults {
    /// The folder of the assistant's files. A relative path starts in the home folder.
    pub workspace: PathBuf,
    /// `"provider/model"`, or a block. By default, that of the first provider with a key.
    pub model: ModelChoice,
    /// For a turn with pictures, when the model cannot see.
    pub image_model: ModelChoice,
    /// Makes and edits pictures: `"provider/model"`, or just `"openai"` or `"google"`. By default there is none.
    pub image_generation_model: ModelChoice,
    /// A cheaper model that decides whether to speak under `/activation listen`.
    pub listen_model: Option<String>,
    /// By `provider/model`. If there are any, `/model` offers no others.
    pub models: BTreeMap<String, ListedModel>,
    pub params: Params,
    /// How hard the model thinks; by default as it does by itself.
    pub thinking_default: Option<Thinking>,
    /// Such as `Europe/Berlin`; by default USER.md's, else the host's.
    #[serde(alias = "timezone")]
    #[schemars(with = "Option<String>", extend("aliases" = ["timezone"]))]
    pub user_timezone: Option<Tz>,
    /// The clock that the assistant is told to use.
    pub time_format: TimeFormat,
    /// For templates, your notices, and those of people whose app gives no other language; Chinese where `LANG` is.
    pub language: Option<Language>,
    /// How much of the workspace enters the prompt.
    pub prompt_mode: Mode,
    /// No interview, and no templates at start.
    pub skip_bootstrap: bool,
    /// More workspace files for rooms to see; never MEMORY.md, BOOTSTRAP.md or `memory/`.
    pub shared_files: Vec<String>,
    /// The most characters of one file in the prompt.
    pub bootstrap_max_chars: usize,
    /// The most characters of all files in the prompt.
    pub bootstrap_total_max_chars: usize,
    /// How often the owner is told that a file was cut.
    pub bootstrap_prompt_truncation_warning: Warning,
    /// Uses less of the model's window than there is.
    pub context_tokens: Option<usize>,
    /// Model calls at once. Unless it is set, a local preset's model gets one. The owner's own chat is exempt at a
    /// hosted model.
    #[schemars(extend("default" = AgentDefaults::default().max_concurrent(false)))]
    max_concurrent: Option<NonZeroUsize>,
    pub compaction: Compaction,
    pub context_pruning: ContextPruning,
    pub memory_search: SearchConfig,
    /// Has the model shorten MEMORY.md when that nears `bootstrapMaxChars`.
    pub memory_upkeep: Switch,
    /// Whose messages may lead to a change of ROOM.md.
    pub room_memory: RoomMemory,
    pub heartbeat: Heartbeat,
    pub subagents: Subagents,
    pub sandbox: SandboxConfig,
    /// The names of the only skills that it has; by default all.
    pub skills: Option<Vec<String>>,
}

impl Default for AgentDefaults {
    fn default() -> Self {
        Self {
            workspace: "workspace".into(),
            model: ModelChoice::default(),
            image_model: ModelChoice::default(),
            image_generation_model: ModelChoice::default(),
            listen_model: None,
            models: BTreeMap::new(),
            params: Params::default(),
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
            context_pruning: ContextPruning::default(),
            memory_search: SearchConfig::default(),
            memory_upkeep: Switch::default(),
            room_memory: RoomMemory::default(),
            heartbeat: Heartbeat::default(),
            subagents: Subagents::default(),
            sandbox: SandboxConfig::default(),
            skills: None,
        }
    }
}

impl AgentDefaults {
    pub fn max_concurrent(&self, is_local: bool) -> usize {
        self.max_concurrent.map_or(if is_local { 1 } else { 256 }, NonZeroUsize::get)
    }
}

/// The settings of one agent.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct AgentEntry {
    /// Letters, digits, `-` and `_`.
    #[schemars(extend("default" = DEFAULT_ID))]
    pub id: String,
    /// Answers where no binding matches. With none marked, the first does.
    pub default: bool,
    /// Its name, if its identity gives none.
    pub name: Option<String>,
    /// By default the usual one for the default agent, and `workspace-ID` for another.
    pub workspace: Option<PathBuf>,
    /// In place of the one in `agents.defaults`.
    pub model: Option<ModelChoice>,
    /// In place of the one in `agents.defaults`.
    pub thinking_default: Option<Thinking>,
    /// In place of the one in `agents.defaults`.
    pub prompt_mode: Option<Mode>,
    /// In place of the one in `agents.defaults`.
    #[schemars(with = "Option<String>")]
    pub user_timezone: Option<Tz>,
    pub identity: Identity,
    pub group_chat: GroupChat,
    pub tools: AgentTools,
    pub sandbox: SandboxConfig,
    /// If any agent has one, only such agents have heartbeats. Otherwise the default agent has.
    pub heartbeat: Option<Heartbeat>,
    pub subagents: OwnSubagents,
    /// In place of the one in `agents.defaults`.
    pub skills: Option<Vec<String>>,
    /// Another person, to whom this agent is private in the owner's place.
    pub owner_allow_from: Ids,
}

/// `"provider/model"`, or `{primary, fallbacks}`.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(remote = "Self", default, deny_unknown_fields)]
#[schemars(rename = "ModelChoice", extend("type" = ["string", "object"]))]
pub struct ModelChoice {
    /// `provider/model`, or an alias.
    pub primary: Option<String>,
    /// Tried in order when it fails.
    pub fallbacks: Vec<String>,
}

impl ModelChoice {
    /// In the order in which they are tried.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.primary.iter().chain(&self.fallbacks)
    }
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

/// The settings of a model that `/model` offers.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ListedModel {
    /// A short name for it.
    pub alias: Option<String>,
    pub params: Params,
}

/// Whether times are written with 12 or 24 hours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, serde::Serialize, schemars::JsonSchema)]
pub enum TimeFormat {
    #[default]
    #[serde(rename = "auto")]
    Auto,
    #[serde(rename = "12")]
    TwelveHours,
    #[serde(rename = "24")]
    TwentyFourHours,
}

/// How often the owner is told that a file was cut.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Warning {
    Off,
    #[default]
    Once,
    Always,
}

/// Whose messages may lead to a change of ROOM.md.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RoomMemory {
    #[default]
    Everyone,
    Owner,
    Off,
}
