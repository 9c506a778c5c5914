//! `channels.<platform>`: one shape for every platform.

use std::{collections::BTreeMap, fmt, net::IpAddr, path::PathBuf};

use pinchbot_common::Connector;
use secrecy::SecretString;
use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};
use url::Url;

use super::{Ids, RoomMemory, Toggle};
use crate::tools::Policy;

#[derive(Debug, Default)]
pub struct Channels {
    pub defaults: ChannelDefaults,
    /// By platform, then by chat id or `*`.
    pub model_by_channel: BTreeMap<String, BTreeMap<String, String>>,
    /// As written. `Config::accounts` has them worked out.
    pub(super) platforms: BTreeMap<String, Channel>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ChannelDefaults {
    pub group_policy: Option<GroupPolicy>,
}

/// By hand, since with `serde(flatten)` an error would no longer name its key.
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

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Channel {
    pub enabled: Option<bool>,
    #[serde(alias = "botToken")]
    pub token: Option<SecretString>,
    pub token_file: Option<PathBuf>,
    pub api_root: Option<Url>,
    dm_policy: Option<DmPolicy>,
    pub allow_from: Ids,
    dm: Dm,
    pub group_policy: Option<GroupPolicy>,
    pub group_allow_from: Option<Ids>,
    /// Groups that belong to no server, by chat id or `*`.
    pub groups: Rules,
    /// Servers, by id or `*`.
    pub guilds: Rules,
    pub history_limit: Option<usize>,
    pub text_chunk_limit: Option<usize>,
    pub link_preview: bool,
    pub ack_reaction: Option<String>,
    pub response_prefix: Option<String>,
    #[serde(alias = "streamMode")]
    pub streaming: Toggle,
    pub allow_bots: Bots,
    /// OpenClaw's switches for what the `message` tool may do.
    pub actions: BTreeMap<String, bool>,
    pub media_max_mb: Option<f64>,
    pub proxy: Option<Url>,
    pub webhook_url: Option<Url>,
    pub webhook_secret: Option<SecretString>,
    pub webhook_path: Option<String>,
    pub webhook_host: Option<IpAddr>,
    pub webhook_port: Option<u16>,
    pub(super) accounts: BTreeMap<String, Channel>,
}

/// Another spelling of `dmPolicy` and `allowFrom`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Dm {
    enabled: Option<bool>,
    policy: Option<DmPolicy>,
    pub allow_from: Ids,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DmPolicy {
    #[default]
    Pairing,
    Allowlist,
    Open,
    Disabled,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GroupPolicy {
    #[default]
    Allowlist,
    Open,
    Disabled,
}

/// Which messages of other bots can wake ours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "serde_json::Value")]
pub enum Bots {
    #[default]
    None,
    Mentions,
    /// Whichever would if a person had written them.
    All,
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

pub type Rules = BTreeMap<String, Rule>;

/// What holds in a group, topic, server, channel or thread. An unset field falls to the rule above.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Rule {
    #[serde(alias = "allow")]
    pub enabled: Option<bool>,
    pub group_policy: Option<GroupPolicy>,
    #[serde(alias = "users")]
    pub allow_from: Option<Ids>,
    pub roles: Option<Ids>,
    pub require_mention: Option<bool>,
    pub wake_on: Option<Vec<Trigger>>,
    /// Each conversation gets a thread of its own.
    pub auto_thread: Option<bool>,
    pub system_prompt: Option<String>,
    pub skills: Option<Vec<String>>,
    pub model: Option<String>,
    pub room_memory: Option<RoomMemory>,
    pub tools: Option<Policy>,
    pub topics: Rules,
    pub channels: Rules,
}

/// The ways of addressing the bot in a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Trigger {
    Mention,
    Reply,
    Command,
    Name,
    Emoji,
}

impl Channel {
    pub fn dm_policy(&self) -> DmPolicy {
        match self.dm.enabled {
            Some(false) => DmPolicy::Disabled,
            _ => self.dm_policy.or(self.dm.policy).unwrap_or_default(),
        }
    }

    /// Leaves one list for direct chats, and in each list only this platform's ids.
    pub(super) fn settle_senders(&mut self, connector: &Connector) {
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
