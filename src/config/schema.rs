//! The top of `pinchbot.json`, and its smaller sections. Keys are OpenClaw's where it has one.

use std::collections::BTreeMap;

use chrono_tz::Tz;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Agents, Binding, Caps, Channels, Hooks, Ids, Session, Switch, Tools, Trigger, Tts};
use crate::{
    browser::BrowserConfig,
    console::ConsoleConfig,
    health::HealthConfig,
    mcp::McpConfig,
    model::ProviderConfig,
    notice::Voice,
    shell::{SandboxConfig, nodes::Nodes},
    skills::SkillsConfig,
    workspace::Identity,
};

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Settings {
    pub agents: Agents,
    pub bindings: Vec<Binding>,
    pub models: Models,
    pub channels: Channels,
    pub commands: Commands,
    pub messages: Messages,
    pub session: Session,
    pub tools: Tools,
    pub browser: BrowserConfig,
    pub mcp: McpConfig,
    pub nodes: Nodes,
    pub skills: SkillsConfig,
    pub hooks: Hooks,
    pub cron: Switch,
    pub identity: Identity,
    pub limits: Limits,
    pub console: ConsoleConfig,
    pub health: HealthConfig,
    /// For the platforms, the models and the web. With none, the usual variables apply.
    pub proxy: Option<Url>,
    // Other places for keys of `agents.defaults`.
    pub(super) agent: SingleAgent,
    pub(super) sandbox: SandboxConfig,
    pub(super) timezone: Option<Tz>,
    pub(super) language: Option<Voice>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct SingleAgent {
    pub skip_bootstrap: bool,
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
    /// The platforms' command menus.
    pub native: Option<Toggle>,
    pub native_skills: Option<Toggle>,
}

/// `true` or `false`, or one of OpenClaw's words for them, alone or as `{mode}`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "serde_json::Value")]
pub struct Toggle(pub bool);

impl TryFrom<serde_json::Value> for Toggle {
    type Error = &'static str;

    fn try_from(written: serde_json::Value) -> Result<Self, Self::Error> {
        let value = written.get("mode").unwrap_or(&written);
        match (value.as_bool(), value.as_str()) {
            (Some(is_on), _) => Ok(Self(is_on)),
            (_, Some("on" | "auto" | "partial" | "block" | "progress")) => Ok(Self(true)),
            (_, Some("off")) => Ok(Self(false)),
            _ if value.is_object() => Ok(Self(false)),
            _ => Err("expected true or false"),
        }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Messages {
    pub response_prefix: Option<String>,
    pub ack_reaction: Option<String>,
    pub ack_reaction_scope: AckScope,
    pub remove_ack_after_reply: bool,
    pub group_chat: GroupChat,
    pub queue: Queue,
    pub tts: Tts,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Queue {
    pub mode: QueueMode,
    pub by_channel: BTreeMap<String, QueueMode>,
}

/// What becomes of a message whose sender's turn is still running.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum QueueMode {
    /// All such make up the next turn.
    #[default]
    Collect,
    /// Each gets a turn.
    Followup,
    /// It joins the turn at the next step.
    Steer,
    /// It joins at once, and the model's answer so far is dropped.
    Interrupt,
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
    pub download_bytes: u64,
    pub upload_bytes: u64,
    pub received_bytes: u64,
    pub bot_rounds: u8,
    pub chatter_days: u16,
    pub parked_minutes: u16,
    pub room_memory_chars: usize,
    pub jobs_in_room: u32,
    pub guest_job_minutes: u32,
    pub daily_tokens: Caps,
    pub daily_dollars: Caps,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            tool_output_bytes: 32 * 1024,
            model_calls_per_turn: 40,
            guest_turns_per_minute: 20,
            waiting_messages: 100,
            file_bytes: 16 * 1024 * 1024,
            download_bytes: 25 * 1024 * 1024,
            upload_bytes: 50 * 1024 * 1024,
            received_bytes: 100 * 1024 * 1024,
            bot_rounds: 4,
            chatter_days: 30,
            parked_minutes: 60,
            room_memory_chars: 4000,
            jobs_in_room: 20,
            guest_job_minutes: 5,
            daily_tokens: Caps::default(),
            daily_dollars: Caps::default(),
        }
    }
}
