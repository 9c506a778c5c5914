//! The top of `pinchbot.json`, and its smaller sections. Keys are OpenClaw's where it has one.

use std::collections::BTreeMap;

use pinchbot_base::{clock::Tz, ids::Ids};
use pinchbot_host::{
    browser::BrowserConfig,
    mcp::McpConfig,
    shell::{SandboxConfig, nodes::Nodes},
};
use pinchbot_model::ProviderConfig;
use pinchbot_store::{QueueMode, Trigger};
use pinchbot_workspace::{Identity, skills::SkillsConfig};
use serde::Deserialize;
use url::Url;

use super::{Agents, Binding, Channels, Hooks, Limits, Session, Switch, Tools, Tts, Webhooks};
use crate::{
    config::{ConsoleConfig, HealthConfig},
    notice::Language,
};

/// The number of messages that is used where no `historyLimit` applies.
pub const DEFAULT_HISTORY_LIMIT: usize = 50;

/// The whole of `pinchbot.json`.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Settings {
    pub agents: Agents,
    /// Which agent answers where.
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
    pub webhooks: Webhooks,
    /// Reminders and jobs.
    pub cron: Switch,
    /// Fills the gaps of IDENTITY.md.
    pub identity: Identity,
    pub limits: Limits,
    pub console: ConsoleConfig,
    pub health: HealthConfig,
    /// For the platforms, the models and the web. With none, the usual variables apply.
    #[schemars(with = "Option<String>")]
    pub proxy: Option<Url>,
    // The remaining fields are other places for keys of `agents.defaults`.
    pub(super) agent: SingleAgent,
    /// The same as `agents.defaults.sandbox`, which wins key by key.
    pub(super) sandbox: SandboxConfig,
    /// Another place for `agents.defaults.userTimezone`.
    #[schemars(with = "Option<String>")]
    pub(super) timezone: Option<Tz>,
    /// Another place for `agents.defaults.language`.
    pub(super) language: Option<Language>,
    #[serde(skip)]
    pub(super) host_is_chinese: bool,
}

impl Settings {
    /// For templates, and for the notices of someone whose own language is not known.
    pub fn language(&self) -> Language {
        let of_host = if self.host_is_chinese { Language::Chinese } else { Language::English };
        self.agents.defaults.language.unwrap_or(of_host)
    }
}

/// The `agent` block, which is an older place for a key of `agents.defaults`.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct SingleAgent {
    /// Another place for `agents.defaults.skipBootstrap`.
    pub skip_bootstrap: bool,
}

/// The settings of the model providers.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Models {
    /// By a name of your own, or a preset's to change that.
    pub providers: BTreeMap<String, ProviderConfig>,
}

/// Who may use commands, and where they are listed.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Commands {
    /// The owner's ids, such as `telegram:123456789`. With none on a platform, a claim code makes the owner.
    pub owner_allow_from: Ids,
    /// By platform or `*`: who besides the owner may change a group's session.
    pub allow_from: BTreeMap<String, Ids>,
    /// Lets a chat's own admins run the bot there, and have it moderate.
    #[schemars(extend("default" = Commands::default().lets_admins_act()))]
    admins: Option<bool>,
    /// Fills Telegram's menu and Discord's slash commands. Typed commands work either way.
    #[schemars(extend("default" = Commands::default().has_menu()))]
    native: Option<Toggle>,
    /// Lists skills in the owner's Telegram menu.
    #[schemars(extend("default" = Commands::default().lists_skills()))]
    native_skills: Option<Toggle>,
}

impl Commands {
    pub fn lets_admins_act(&self) -> bool {
        self.admins.unwrap_or(true)
    }

    pub fn has_menu(&self) -> bool {
        self.native.is_none_or(|toggle| toggle.0)
    }

    pub fn lists_skills(&self) -> bool {
        self.native_skills.is_none_or(|toggle| toggle.0)
    }
}

/// `true` or `false`, or one of OpenClaw's words for them, alone or as `{mode}`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, serde::Serialize, schemars::JsonSchema)]
#[serde(try_from = "serde_json::Value")]
#[schemars(with = "serde_json::Value", title = "boolean", extend("type" = ["boolean", "string", "object"]))]
pub struct Toggle(pub bool);

impl TryFrom<serde_json::Value> for Toggle {
    type Error = &'static str;

    fn try_from(written: serde_json::Value) -> Result<Self, Self::Error> {
        let value = written.get("mode").unwrap_or(&written);
        match (value.as_bool(), value.as_str()) {
            (Some(is_on), _) => Ok(Self(is_on)),
            (_, Some("on" | "auto" | "partial" | "block" | "progress")) => Ok(Self(true)),
            (_, Some("off")) => Ok(Self(false)),
            (None, None) if value.is_object() => Ok(Self(false)),
            _ => Err("expected true or false"),
        }
    }
}

/// How messages are acknowledged, queued and answered.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Messages {
    /// `auto` is `[Name]`. May hold `{identity.name}`, `{model}`, `{modelFull}`, `{provider}`, `{thinkingLevel}`.
    pub response_prefix: Option<String>,
    /// The emoji that shows a message was heard, by default the identity's. `""` turns it off.
    pub ack_reaction: Option<String>,
    /// Which messages get the ack.
    pub ack_reaction_scope: AckScope,
    /// Takes the ack away once the answer is sent.
    pub remove_ack_after_reply: bool,
    pub group_chat: GroupChat,
    pub queue: Queue,
    pub tts: Tts,
}

/// What happens to a message that arrives during a turn.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Queue {
    /// What becomes of a message whose sender's turn is still running.
    pub mode: QueueMode,
    /// The mode, by platform.
    pub by_channel: BTreeMap<String, QueueMode>,
}

/// Which messages get the ack reaction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(extend("aliases" = ["none"]))]
pub enum AckScope {
    #[default]
    GroupMentions,
    GroupAll,
    Direct,
    All,
    #[serde(alias = "none")]
    Off,
}

/// How the bot behaves in groups.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct GroupChat {
    /// How many messages that did not wake the bot are context for its next turn. A chat keeps about 1,000.
    #[schemars(extend("default" = DEFAULT_HISTORY_LIMIT))]
    pub history_limit: Option<usize>,
    /// Regular expressions that wake the bot in place of its name and emoji.
    pub mention_patterns: Option<Vec<String>>,
    /// The ways of addressing the bot that wake it; by default all.
    pub wake_on: Option<Vec<Trigger>>,
    /// With `room_event`, a room with `requireMention: false` is one in which the bot lurks.
    #[schemars(extend("default" = "user_request"))]
    pub unmentioned_inbound: Option<Unmentioned>,
}

/// What becomes of a message that does not address the bot, in a room that requires no mention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Unmentioned {
    UserRequest,
    RoomEvent,
}
