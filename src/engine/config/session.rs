//! `session`: when a conversation starts afresh.

use std::{collections::BTreeMap, num::NonZeroU32};

use serde::Deserialize;

const DEFAULT_HOUR: u8 = 4;
const DEFAULT_IDLE_MINUTES: u32 = 60;

/// When conversations are reset.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Session {
    /// When a conversation starts afresh by itself; by default never.
    pub reset: Reset,
    pub reset_by_type: ResetByType,
    /// By platform. It wins over `resetByType` and `reset`.
    pub reset_by_channel: BTreeMap<String, Reset>,
}

/// When each kind of conversation is reset.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ResetByType {
    /// For direct chats.
    #[serde(alias = "dm")]
    #[schemars(extend("aliases" = ["dm"]))]
    pub direct: Option<Reset>,
    /// For groups and channels.
    pub group: Option<Reset>,
    /// For topics and threads.
    pub thread: Option<Reset>,
}

/// When a conversation is reset.
#[derive(Clone, Copy, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Reset {
    /// At an hour each day, or after a silence.
    pub mode: Option<ResetMode>,
    /// For `daily`, in the owner's zone.
    #[schemars(extend("default" = DEFAULT_HOUR))]
    pub at_hour: Option<Hour>,
    /// The silence for `idle`. If it is set, it also works beside `daily`.
    #[schemars(extend("default" = DEFAULT_IDLE_MINUTES))]
    idle_minutes: Option<NonZeroU32>,
}

impl Reset {
    pub fn hour(&self) -> u8 {
        self.at_hour.map_or(DEFAULT_HOUR, |hour| hour.0)
    }

    /// Returns `None` if a conversation is never reset for being idle.
    pub fn idle_minutes(&self) -> Option<u32> {
        let usual = (self.mode == Some(ResetMode::Idle)).then_some(DEFAULT_IDLE_MINUTES);
        self.idle_minutes.map(NonZeroU32::get).or(usual)
    }
}

/// What triggers a reset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ResetMode {
    None,
    Daily,
    Idle,
}

/// An hour of the day, from 0 to 23.
#[derive(Clone, Copy, Debug, Deserialize, schemars::JsonSchema)]
#[serde(try_from = "u8")]
#[schemars(with = "u8", extend("maximum" = 23))]
pub struct Hour(u8);

impl TryFrom<u8> for Hour {
    type Error = &'static str;

    fn try_from(hour: u8) -> Result<Self, Self::Error> {
        if hour < 24 { Ok(Self(hour)) } else { Err("expected an hour from 0 to 23") }
    }
}
