//! `channels.<platform>`: one shape for every platform.

use std::{collections::BTreeMap, path::PathBuf};

use secrecy::SecretString;
use serde::Deserialize;
use url::Url;

use super::Ids;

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
    pub dm: Dm,
    pub group_policy: Option<GroupPolicy>,
    /// Once the config is loaded, this has fallen back to `allowFrom`.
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
    pub system_prompt: Option<String>,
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

    /// Whether these settings let the bot speak anywhere but in the owner's direct chat.
    pub fn admits_a_room(&self) -> bool {
        !self.allow_from.is_empty() || self.admits_a_group()
    }

    pub fn admits_a_group(&self) -> bool {
        self.group_policy == Some(GroupPolicy::Open)
            || self.group_allow_from.as_ref().is_some_and(|ids| !ids.is_empty())
            || self.groups.values().chain(self.guilds.values()).any(|rule| rule.enabled != Some(false))
    }
}
