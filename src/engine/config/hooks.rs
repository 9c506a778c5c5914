//! `hooks`: what runs at a start, a reset and other such moments.

use std::time::Duration;

use serde::Deserialize;

use super::Switch;

const DEFAULT_SECONDS: u32 = 30;

/// The commands that run at certain moments. Each is a line for `sh -c`.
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
    #[schemars(extend("default" = DEFAULT_SECONDS))]
    timeout_seconds: Option<u32>,
    internal: InternalHooks,
}

#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct InternalHooks {
    /// `false` turns both built-in hooks off.
    #[schemars(extend("default" = InternalHooks::default().is_enabled()))]
    enabled: Option<bool>,
    entries: BuiltIn,
}

impl InternalHooks {
    fn is_enabled(&self) -> bool {
        self.enabled.unwrap_or(true)
    }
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
    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.unwrap_or(DEFAULT_SECONDS).into())
    }

    pub fn runs_boot_file(&self) -> bool {
        self.internal.is_enabled() && self.internal.entries.boot_md.enabled
    }

    pub fn saves_before_reset(&self) -> bool {
        self.internal.is_enabled() && self.internal.entries.session_memory.enabled
    }
}
