//! `heartbeat` and `subagents`.

use pinchbot_base::clock::{ActiveHours, Period};
use serde::Deserialize;

const DEFAULT_TARGET: &str = "owner";

/// The settings of the heartbeat. An agent's own block overrides the default one key by key.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Heartbeat {
    /// How often HEARTBEAT.md is gone through. `0m` turns that off.
    #[schemars(extend("default" = Heartbeat::default().every()))]
    every: Option<Period>,
    /// Heartbeats run only between these times.
    pub active_hours: Option<ActiveHours>,
    /// Where an alert goes: `owner`, `last`, `none` or a platform.
    #[schemars(extend("default" = DEFAULT_TARGET))]
    pub target: Option<String>,
    /// A chat on the platform that `target` names.
    pub to: Option<serde_json::Value>,
    /// An account on the platform that `target` names.
    pub account_id: Option<String>,
    /// In place of the usual instruction.
    pub prompt: Option<String>,
    /// In place of the agent's.
    pub model: Option<String>,
    /// Up to so many characters beside `HEARTBEAT_OK` are not sent.
    #[schemars(extend("default" = Heartbeat::default().ack_max_chars()))]
    ack_max_chars: Option<usize>,
}

impl Heartbeat {
    pub fn target(&self) -> &str {
        self.target.as_deref().unwrap_or(DEFAULT_TARGET)
    }

    pub fn every(&self) -> Period {
        self.every.unwrap_or(Period::minutes(30))
    }

    pub fn ack_max_chars(&self) -> usize {
        self.ack_max_chars.unwrap_or(300)
    }

    pub fn or(self, other: Self) -> Self {
        // A chat's id means nothing on another platform.
        let place = if self.target.is_some() { &self } else { &other };
        let to = self.to.clone().or(place.to.clone());
        let account_id = self.account_id.clone().or(place.account_id.clone());
        Self {
            every: self.every.or(other.every),
            active_hours: self.active_hours.or(other.active_hours),
            target: self.target.or(other.target),
            to,
            account_id,
            prompt: self.prompt.or(other.prompt),
            model: self.model.or(other.model),
            ack_max_chars: self.ack_max_chars.or(other.ack_max_chars),
        }
    }
}

/// The settings of subagents.
#[derive(Debug, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Subagents {
    /// In place of the agent's.
    pub model: Option<String>,
    /// At once, in one chat.
    pub max_concurrent: usize,
    /// Above 1, subagents may have subagents.
    pub max_spawn_depth: u8,
    /// Then a subagent is stopped.
    pub run_timeout_seconds: u32,
}

impl Default for Subagents {
    fn default() -> Self {
        Self { model: None, max_concurrent: 8, max_spawn_depth: 1, run_timeout_seconds: 900 }
    }
}

/// One agent's own settings for subagents.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct OwnSubagents {
    /// Other agents that it may hand a task to, or `*`.
    pub allow_agents: Vec<String>,
}
