//! The config's `tools.exec` and `tools.elevated`. Keys are OpenClaw's where it has one.

use std::{collections::BTreeMap, num::NonZeroU32};

use pinchbot_base::ids::Ids;
use serde::{Deserialize, de::IgnoredAny};

use super::plain;

const DEFAULT_TIMEOUT_SEC: u32 = 1800;
const DEFAULT_BACKGROUND_MS: u32 = 10_000;

/// The settings of the `exec` tool.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ExecConfig {
    /// Which commands are allowed: none, plain ones of approved programs, or all.
    #[schemars(extend("default" = Security::default()))]
    pub(super) security: Option<Security>,
    /// Whether the owner is asked: never, about what is not allowed, or always.
    #[schemars(extend("default" = Ask::default()))]
    pub(super) ask: Option<Ask>,
    /// Then a command is killed.
    #[schemars(extend("default" = DEFAULT_TIMEOUT_SEC))]
    timeout_sec: Option<NonZeroU32>,
    /// Then a running command goes to the background.
    #[schemars(extend("default" = DEFAULT_BACKGROUND_MS))]
    background_ms: Option<u32>,
    /// Approved programs, by name or full path.
    pub(super) allowlist: Option<Vec<Approved>>,
    /// OpenClaw's. Each means this machine's sandbox.
    #[serde(rename = "host")]
    _host: Option<Host>,
    apply_patch: Option<ApplyPatch>,
}

/// Which commands are allowed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Security {
    Deny,
    #[default]
    Allowlist,
    Full,
}

/// When the owner is asked about a command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Ask {
    Off,
    #[default]
    OnMiss,
    Always,
}

/// Each is this machine's sandbox. OpenClaw's `node` is refused, since its commands were meant for another machine.
#[derive(Clone, Copy, Debug, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Host {
    Auto,
    Gateway,
    Sandbox,
}

#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct ApplyPatch {
    /// Offers the `apply_patch` tool.
    enabled: bool,
    /// If there are any, only to these models.
    allow_models: Vec<String>,
    /// OpenClaw's, and ignored: it always is.
    #[serde(rename = "workspaceOnly")]
    #[schemars(with = "serde_json::Value")]
    _workspace_only: IgnoredAny,
}

/// A program's name or its full path.
#[derive(Clone, Debug, Deserialize, schemars::JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
pub(super) struct Approved(pub String);

impl TryFrom<String> for Approved {
    type Error = String;

    fn try_from(entry: String) -> Result<Self, String> {
        let name = entry.rsplit('/').next().unwrap_or_default();
        if name.is_empty() || name.contains(' ') || entry.contains('*') || !(name == entry || entry.starts_with('/')) {
            Err(format!("{entry:?} is not a program's name or full path"))
        } else if plain::runs_others(name) {
            Err(format!("{name} runs other programs, so it would approve them all; for that, set security to \"full\""))
        } else {
            Ok(Self(entry))
        }
    }
}

impl ExecConfig {
    /// Returns an agent's settings, with the gaps filled from the global ones.
    pub fn over(&self, global: &Self) -> Self {
        Self {
            security: self.security.or(global.security),
            ask: self.ask.or(global.ask),
            timeout_sec: self.timeout_sec.or(global.timeout_sec),
            background_ms: self.background_ms.or(global.background_ms),
            allowlist: self.allowlist.clone().or_else(|| global.allowlist.clone()),
            _host: None,
            apply_patch: self.apply_patch.clone().or_else(|| global.apply_patch.clone()),
        }
    }

    pub fn is_denied(&self) -> bool {
        self.security == Some(Security::Deny)
    }

    pub fn always_asks(&self) -> bool {
        self.ask == Some(Ask::Always)
    }

    pub fn allows_all(&self) -> bool {
        self.security == Some(Security::Full) && !self.always_asks()
    }

    /// `model` is `provider/id`.
    pub fn offers_apply_patch(&self, model: &str) -> bool {
        let names = [model, model.split_once('/').map_or(model, |(_, id)| id)];
        let is_listed = |models: &[String]| models.is_empty() || models.iter().any(|it| names.contains(&it.as_str()));
        self.apply_patch.as_ref().is_some_and(|patch| patch.enabled && is_listed(&patch.allow_models))
    }

    /// A command may ask for less time than the config gives, but not for more.
    pub fn seconds(&self, wanted: Option<u32>) -> u32 {
        let max = self.timeout_sec.map_or(DEFAULT_TIMEOUT_SEC, NonZeroU32::get);
        wanted.filter(|seconds| (1..max).contains(seconds)).unwrap_or(max)
    }

    pub(super) fn yield_ms(&self, wanted: Option<u32>) -> u32 {
        wanted.or(self.background_ms).unwrap_or(DEFAULT_BACKGROUND_MS)
    }
}

/// The settings for running commands outside the sandbox.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ElevatedConfig {
    /// Whether `/elevated` may take a command out of the sandbox.
    #[schemars(extend("default" = ElevatedConfig::default().is_enabled()))]
    enabled: Option<bool>,
    /// By platform. If it is set, only these of the owner's ids may.
    allow_from: Option<BTreeMap<String, Ids>>,
}

impl ElevatedConfig {
    pub fn is_enabled(&self) -> bool {
        self.enabled != Some(false)
    }

    /// The settings as they hold for one of the owner's accounts: `allowFrom` can only leave some out.
    pub fn for_sender(&self, platform: &str, sender: &str) -> Self {
        let admits = |lists: &BTreeMap<String, Ids>| lists.get(platform).is_some_and(|ids| ids.admits(sender));
        Self { enabled: Some(self.is_enabled() && self.allow_from.as_ref().is_none_or(admits)), allow_from: None }
    }
}
