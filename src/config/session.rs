//! `session` and `hooks`: when a conversation starts afresh, and what runs at such moments.

use std::{collections::BTreeMap, num::NonZeroU32};

use serde::Deserialize;

use super::Switch;

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Session {
    pub reset: Reset,
    pub reset_by_type: ResetByType,
    pub reset_by_channel: BTreeMap<String, Reset>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ResetByType {
    #[serde(alias = "dm")]
    pub direct: Option<Reset>,
    pub group: Option<Reset>,
    pub thread: Option<Reset>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Reset {
    pub mode: Option<ResetMode>,
    pub at_hour: Option<Hour>,
    pub idle_minutes: Option<NonZeroU32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ResetMode {
    None,
    Daily,
    Idle,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "u8")]
pub struct Hour(pub u8);

impl TryFrom<u8> for Hour {
    type Error = &'static str;

    fn try_from(hour: u8) -> Result<Self, Self::Error> {
        if hour < 24 { Ok(Self(hour)) } else { Err("expected an hour from 0 to 23") }
    }
}

/// Each is a line for `sh -c`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Hooks {
    pub start: Option<String>,
    pub reset: Option<String>,
    pub compaction: Option<String>,
    pub message_sent: Option<String>,
    pub timeout_seconds: Option<u32>,
    internal: InternalHooks,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct InternalHooks {
    enabled: Option<bool>,
    entries: BuiltIn,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
struct BuiltIn {
    boot_md: Switch,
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
