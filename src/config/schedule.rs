//! `heartbeat`, `subagents`, `cron`, and the daily budgets.

use serde::Deserialize;

use crate::clock::{ActiveHours, Period};

/// An agent's own block overrides the default one key by key.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Heartbeat {
    every: Option<Period>,
    pub active_hours: Option<ActiveHours>,
    /// `owner`, `last`, `none` or a platform.
    pub target: Option<String>,
    pub to: Option<serde_json::Value>,
    pub account_id: Option<String>,
    pub prompt: Option<String>,
    pub model: Option<String>,
    ack_max_chars: Option<usize>,
}

impl Heartbeat {
    pub fn every(&self) -> Period {
        self.every.unwrap_or(Period::minutes(30))
    }

    pub fn ack_max_chars(&self) -> usize {
        self.ack_max_chars.unwrap_or(300)
    }

    pub fn or(self, other: Self) -> Self {
        // A chat's id means nothing on another platform.
        let place = if self.target.is_some() { &self } else { &other };
        let (to, account_id) =
            (self.to.clone().or(place.to.clone()), self.account_id.clone().or(place.account_id.clone()));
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

#[derive(Debug, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Subagents {
    pub model: Option<String>,
    /// In one chat.
    pub max_concurrent: usize,
    pub max_spawn_depth: u8,
    pub run_timeout_seconds: u32,
}

impl Default for Subagents {
    fn default() -> Self {
        Self { model: None, max_concurrent: 8, max_spawn_depth: 1, run_timeout_seconds: 900 }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct OwnSubagents {
    /// Other agents that it may hand a task to, or `*`.
    pub allow_agents: Vec<String>,
}

/// A cap for each kind of purse, in tokens or in dollars.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Caps {
    pub guest: Option<f64>,
    /// A group, or a whole server.
    pub group: Option<f64>,
    /// All rooms together.
    pub rooms: Option<f64>,
    pub owner: Option<f64>,
}
