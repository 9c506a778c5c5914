//! `channels.<platform>`: one shape for every platform.

use std::{collections::BTreeMap, fmt, net::IpAddr, path::PathBuf};

use pinchbot_base::ids::Ids;
use pinchbot_common::Connector;
use pinchbot_store::Trigger;
use secrecy::SecretString;
use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};
use url::Url;

use super::{
    RoomMemory, Toggle,
    network::{DEFAULT_HOST, DEFAULT_PORT},
};
use crate::tool_policy::Policy;

/// Whether the bot must be addressed in a group for which no rule says.
pub const DEFAULT_REQUIRE_MENTION: bool = true;

/// The settings of all chat platforms.
#[derive(Debug, Default, schemars::JsonSchema)]
#[schemars(default, rename_all = "camelCase")]
pub struct Channels {
    pub defaults: ChannelDefaults,
    /// The model, by platform and then by chat id or `*`.
    pub model_by_channel: BTreeMap<String, BTreeMap<String, String>>,
    /// As written. `Config::accounts` has them worked out.
    #[schemars(flatten)]
    pub(super) platforms: BTreeMap<String, Channel>,
}

/// The settings that apply to every platform that does not override them.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ChannelDefaults {
    /// For a platform that sets none.
    pub group_policy: Option<GroupPolicy>,
}

/// This is written by hand, since with `serde(flatten)` an error would no longer name its key.
impl<'de> Deserialize<'de> for Channels {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Channels {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a block for each platform")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "defaults" => self.defaults = map.next_value()?,
                "modelByChannel" => self.model_by_channel = map.next_value()?,
                _ => _ = self.platforms.insert(key, map.next_value()?),
            }
        }
        Ok(self)
    }
}

/// The settings of one platform, or of one bot account on it.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Channel {
    /// `false` switches the platform or account off.
    #[schemars(extend("default" = Channel::default().is_enabled()))]
    pub enabled: Option<bool>,
    /// The bot's token; by default `TELEGRAM_BOT_TOKEN` or `DISCORD_BOT_TOKEN`.
    #[serde(alias = "botToken")]
    #[schemars(with = "Option<String>", extend("aliases" = ["botToken"]))]
    pub token: Option<SecretString>,
    /// A file that holds the token.
    pub token_file: Option<PathBuf>,
    /// Another server than the platform's own.
    #[schemars(with = "Option<String>")]
    pub api_root: Option<Url>,
    /// Who besides the owner may write directly.
    #[schemars(extend("default" = DmPolicy::default()))]
    dm_policy: Option<DmPolicy>,
    /// The people who may write directly, or `*`.
    pub allow_from: Ids,
    /// Another spelling of `dmPolicy` and `allowFrom`.
    dm: Dm,
    /// Which groups and servers are let in.
    #[schemars(extend("default" = GroupPolicy::default()))]
    pub group_policy: Option<GroupPolicy>,
    /// The people who may speak to the bot in a Telegram group.
    pub group_allow_from: Option<Ids>,
    /// Rules for Telegram's groups, by chat id or `*`. What a rule leaves out comes from `*` or the rule above it.
    pub groups: Rules,
    /// Rules for Discord's servers, by id or `*`.
    pub guilds: Rules,
    /// In place of the one in `messages.groupChat`.
    pub history_limit: Option<usize>,
    /// Lowers the length of one message.
    pub text_chunk_limit: Option<usize>,
    /// Lets the platform fetch a preview of each link that the bot sends.
    pub link_preview: bool,
    /// In place of the one in `messages`.
    pub ack_reaction: Option<String>,
    /// In place of the one in `messages`.
    pub response_prefix: Option<String>,
    /// Shows an answer while it is being written.
    #[serde(alias = "streamMode")]
    #[schemars(extend("aliases" = ["streamMode"]))]
    pub streaming: Toggle,
    /// Which messages of other bots can wake this one.
    #[schemars(extend("default" = Bots::default()))]
    pub allow_bots: Bots,
    /// Switches for what the `message` and `moderate` tools may do, which are all on by default.
    pub actions: BTreeMap<String, bool>,
    /// The largest file that is fetched from this platform, in place of `limits.downloadBytes`.
    pub media_max_mb: Option<f64>,
    /// In place of the top-level `proxy`.
    #[schemars(with = "Option<String>")]
    pub proxy: Option<Url>,
    /// The public address for Telegram to call. With none, the bot polls.
    #[schemars(with = "Option<String>")]
    pub webhook_url: Option<Url>,
    /// What Telegram must send with each call; by default random at each start.
    #[schemars(with = "Option<String>")]
    pub webhook_secret: Option<SecretString>,
    /// The path to listen at; by default that of `webhookUrl`.
    pub webhook_path: Option<String>,
    /// The address to listen on.
    #[schemars(extend("default" = DEFAULT_HOST))]
    pub webhook_host: Option<IpAddr>,
    /// The port to listen on.
    #[schemars(extend("default" = DEFAULT_PORT))]
    pub webhook_port: Option<u16>,
    /// More bots on this platform, by name. Each inherits all but the token and the webhook.
    pub(super) accounts: BTreeMap<String, Channel>,
}

/// Another spelling of `dmPolicy` and `allowFrom`.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Dm {
    /// `false` is `dmPolicy: "disabled"`.
    enabled: Option<bool>,
    /// The same as `dmPolicy`.
    policy: Option<DmPolicy>,
    /// Added to `allowFrom`.
    pub allow_from: Ids,
}

/// Who besides the owner may write to the bot directly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DmPolicy {
    #[default]
    Pairing,
    Allowlist,
    Open,
    Disabled,
}

/// Which groups and servers the bot answers in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum GroupPolicy {
    #[default]
    Allowlist,
    Open,
    Disabled,
}

/// Which messages of other bots can wake ours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, serde::Serialize, schemars::JsonSchema)]
#[serde(try_from = "serde_json::Value", into = "serde_json::Value")]
#[schemars(with = "serde_json::Value", extend("enum" = [false, true, "mentions"]))]
pub enum Bots {
    #[default]
    None,
    Mentions,
    /// Whichever would if a person had written them.
    All,
}

impl From<Bots> for serde_json::Value {
    fn from(bots: Bots) -> Self {
        match bots {
            Bots::None => false.into(),
            Bots::Mentions => "mentions".into(),
            Bots::All => true.into(),
        }
    }
}

impl TryFrom<serde_json::Value> for Bots {
    type Error = &'static str;

    fn try_from(written: serde_json::Value) -> Result<Self, Self::Error> {
        match written.as_bool() {
            Some(is_allowed) => Ok(if is_allowed { Self::All } else { Self::None }),
            None if written == "mentions" => Ok(Self::Mentions),
            None => Err("expected true, false or \"mentions\""),
        }
    }
}

/// Rules by the id of a chat, or `*` for all.
pub type Rules = BTreeMap<String, Rule>;

/// What holds in a group, topic, server, channel or thread. An unset field falls to the rule above.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Rule {
    /// `false` keeps the bot out, whatever the owner says in a chat.
    #[serde(alias = "allow")]
    #[schemars(extend("aliases" = ["allow"]))]
    pub enabled: Option<bool>,
    /// In place of the platform's.
    pub group_policy: Option<GroupPolicy>,
    /// Only these people may speak to the bot here.
    #[serde(alias = "users")]
    #[schemars(extend("aliases" = ["users"]))]
    pub allow_from: Option<Ids>,
    /// People with one of these Discord roles may speak to the bot here.
    pub roles: Option<Ids>,
    /// In place of `commands.admins`.
    pub admins: Option<bool>,
    /// `false` answers every message.
    #[schemars(extend("default" = DEFAULT_REQUIRE_MENTION))]
    pub require_mention: Option<bool>,
    /// In place of the one in `messages.groupChat`.
    pub wake_on: Option<Vec<Trigger>>,
    /// Each conversation gets a thread of its own.
    pub auto_thread: Option<bool>,
    /// Added to the system prompt here.
    pub system_prompt: Option<String>,
    /// The names of the skills that this room has.
    pub skills: Option<Vec<String>>,
    /// The model for this room.
    pub model: Option<String>,
    /// In place of the one in `agents.defaults`.
    pub room_memory: Option<RoomMemory>,
    /// Narrows this room's tools, or grants it one by name.
    pub tools: Option<Policy>,
    /// Rules for a group's topics, by number.
    pub topics: Rules,
    /// Rules for a server's channels, by id or `*`.
    pub channels: Rules,
}

impl Channel {
    pub fn is_enabled(&self) -> bool {
        self.enabled.unwrap_or(true)
    }

    pub fn dm_policy(&self) -> DmPolicy {
        match self.dm.enabled {
            Some(false) => DmPolicy::Disabled,
            _ => self.dm_policy.or(self.dm.policy).unwrap_or_default(),
        }
    }

    /// Merges the two lists for direct chats, and drops other platforms' ids from each list.
    pub(super) fn normalize_senders(&mut self, connector: &Connector) {
        self.allow_from.0.append(&mut self.dm.allow_from.0);
        for ids in [Some(&mut self.allow_from), self.group_allow_from.as_mut()].into_iter().flatten() {
            ids.0.retain(|id| id.platform.is_none() || id.is_on(connector));
        }
    }

    pub fn admits_a_group(&self) -> bool {
        self.group_policy == Some(GroupPolicy::Open)
            || self.group_allow_from.as_ref().is_some_and(|ids| !ids.is_empty())
            || self.groups.values().chain(self.guilds.values()).any(|rule| rule.enabled != Some(false))
    }
}
