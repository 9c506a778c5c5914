//! `session` and `hooks`: when a conversation starts afresh, and what runs at such moments.

use std::{collections::BTreeMap, num::NonZeroU32};

use serde::Deserialize;

use super::Switch;

#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Session {
    /// When a conversation starts afresh by itself; by default never.
    pub reset: Reset,
    pub reset_by_type: ResetByType,
    /// By platform. It wins over `resetByType` and `reset`.
    pub reset_by_channel: BTreeMap<String, Reset>,
}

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

#[derive(Clone, Copy, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Reset {
    /// At an hour each day, or after a silence.
    pub mode: Option<ResetMode>,
    /// For `daily`, in the owner's zone.
    #[schemars(extend("default" = 4))]
    pub at_hour: Option<Hour>,
    /// The silence for `idle`. If it is set, it also works beside `daily`.
    #[schemars(extend("default" = 60))]
    pub idle_minutes: Option<NonZeroU32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ResetMode {
    None,
    Daily,
    Idle,
}

#[derive(Clone, Copy, Debug, Deserialize, schemars::JsonSchema)]
#[serde(try_from = "u8")]
#[schemars(with = "u8", extend("maximum" = 23))]
pub struct Hour(pub u8);

impl TryFrom<u8> for Hour {
    type Error = &'static str;

    fn try_from(hour: u8) -> Result<Self, Self::Error> {
        if hour < 24 { Ok(Self(hour)) } else { Err("expected an hour from 0 to 23") }
    }
}

/// Each is a line for `sh -c`.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Hooks {
    /// A line for `sh -c`, run when the bot starts.
    pub start: Option<String>,
    /// A line for `sh -c`, run after a reset.
    pub reset: Option<String>,
    /// A line for `sh -c`, run after a compaction.
    pub compaction: Option<String>,
    /// A line for `sh -c`, run after each part is delivered.
    pub message_sent: Option<String>,
    /// Then a hook is killed.
    #[schemars(extend("default" = 30))]
    pub timeout_seconds: Option<u32>,
    internal: InternalHooks,
}

#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct InternalHooks {
    /// `false` turns both built-in hooks off.
    #[schemars(extend("default" = true))]
    enabled: Option<bool>,
    entries: BuiltIn,
}

#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
struct BuiltIn {
    /// Runs BOOT.md at each start.
    boot_md: Switch,
    /// Saves the end of the owner's conversation to the day's note before a reset.
    session_memory: Switch,
}

impl Hooks {
    pub fn runs_boot_file(&self) -> bool {
        self.internal.enabled != Some(false) && self.internal.entries.boot_md.enabled
    }

    pub fn saves_before_reset(&self) -> bool {
        self.internal.enabled != Some(false) && self.internal.entries.session_memory.enabled
    }
}
