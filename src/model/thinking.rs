//! How hard a model is asked to think.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// How hard a model is asked to think.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Thinking {
    Off,
    Minimal,
    Low,
    Medium,
    High,
    Xhigh,
}

/// A word that names no thinking level.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0:?} is not a thinking level: use one of {levels}", levels = Thinking::ALL.map(Thinking::name).join(", "))]
pub struct UnknownLevel(String);

impl Thinking {
    pub const ALL: [Self; 6] = [Self::Off, Self::Minimal, Self::Low, Self::Medium, Self::High, Self::Xhigh];

    pub(super) fn name(self) -> &'static str {
        ["off", "minimal", "low", "medium", "high", "xhigh"][self as usize]
    }
}

impl fmt::Display for Thinking {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Thinking {
    type Err = UnknownLevel;

    fn from_str(word: &str) -> Result<Self, UnknownLevel> {
        let found = Self::ALL.into_iter().find(|level| level.name().eq_ignore_ascii_case(word));
        found.ok_or_else(|| UnknownLevel(word.to_owned()))
    }
}
