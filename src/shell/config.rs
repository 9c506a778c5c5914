//! The config's `tools.exec`, `tools.elevated` and `sandbox`. Keys are OpenClaw's where it has one.

use std::{collections::BTreeMap, num::NonZeroU32, path::PathBuf};

use anyhow::Result;
use serde::{Deserialize, de::IgnoredAny};

use super::{Access, Confinement, plain};
use crate::{config::Ids, home::Home};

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
    #[schemars(extend("default" = ExecConfig::default().seconds(None)))]
    timeout_sec: Option<NonZeroU32>,
    /// Then a running command goes to the background.
    #[schemars(extend("default" = ExecConfig::default().yield_ms(None)))]
    background_ms: Option<u32>,
    /// Approved programs, by name or full path.
    pub(super) allowlist: Option<Vec<Approved>>,
    /// OpenClaw's. Each means this machine's sandbox.
    #[serde(rename = "host")]
    _host: Option<Host>,
    apply_patch: Option<ApplyPatch>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Security {
    Deny,
    #[default]
    Allowlist,
    Full,
}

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
    /// An agent's block, with its gaps filled from the global one.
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

    pub fn allows_all(&self) -> bool {
        self.security == Some(Security::Full) && self.ask != Some(Ask::Always)
    }

    /// `model` is `provider/id`.
    pub fn offers_apply_patch(&self, model: &str) -> bool {
        let names = [model, model.split_once('/').map_or(model, |(_, id)| id)];
        let is_listed = |models: &[String]| models.is_empty() || models.iter().any(|it| names.contains(&it.as_str()));
        self.apply_patch.as_ref().is_some_and(|patch| patch.enabled && is_listed(&patch.allow_models))
    }

    /// A command may ask for less time than the config gives, but not for more.
    pub(super) fn seconds(&self, wanted: Option<u32>) -> u32 {
        let most = self.timeout_sec.map_or(1800, NonZeroU32::get);
        wanted.filter(|seconds| (1..most).contains(seconds)).unwrap_or(most)
    }

    pub(super) fn yield_ms(&self, wanted: Option<u32>) -> u32 {
        wanted.or(self.background_ms).unwrap_or(10_000)
    }
}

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

#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct SandboxConfig {
    /// More files and folders that commands may read.
    readable: Option<Vec<PathBuf>>,
    /// More files and folders that commands may write.
    writable: Option<Vec<PathBuf>>,
    /// The names of variables that commands get.
    pass_env: Option<Vec<String>>,
    /// Whether commands reach the network. A room's never do.
    #[schemars(extend("default" = true))]
    network: Option<bool>,
    /// OpenClaw's. The sandbox is always on; sessions that it names default to no workspace and no network.
    mode: Option<Mode>,
    /// What commands may do in the workspace.
    #[schemars(extend("default" = Access::default()))]
    workspace_access: Option<Access>,
    docker: Option<Docker>,
    /// OpenClaw's, and ignored: each command has a sandbox of its own.
    #[serde(rename = "scope")]
    #[schemars(with = "serde_json::Value")]
    _scope: IgnoredAny,
}

/// Which sessions OpenClaw put in a container. They keep a container's defaults, and the rest are sandboxed too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "SandboxMode")]
enum Mode {
    Off,
    NonMain,
    All,
}

/// Its other keys describe a container, and there is none.
#[derive(Clone, Debug, Deserialize, schemars::JsonSchema)]
struct Docker {
    /// OpenClaw's. `host` gives the network to the sessions that `mode` names.
    network: Option<String>,
}

impl SandboxConfig {
    /// An agent's block, with its gaps filled from the defaults.
    pub fn over(&self, defaults: &Self) -> Self {
        let (own, defaults) = (self.clone(), defaults.clone());
        Self {
            readable: own.readable.or(defaults.readable),
            writable: own.writable.or(defaults.writable),
            pass_env: own.pass_env.or(defaults.pass_env),
            network: own.network.or(defaults.network),
            mode: own.mode.or(defaults.mode),
            workspace_access: own.workspace_access.or(defaults.workspace_access),
            docker: own.docker.filter(|docker| docker.network.is_some()).or(defaults.docker),
            _scope: IgnoredAny,
        }
    }

    /// Makes the paths absolute.
    pub fn settle(&mut self, home: &Home) -> Result<()> {
        for path in self.readable.iter_mut().chain(&mut self.writable).flatten() {
            *path = home.resolve(path)?;
        }
        Ok(())
    }

    /// For an agent that is another person's, which inherits none of the owner's paths, variables or network.
    pub fn limits(&self) -> Self {
        Self { mode: self.mode, workspace_access: self.workspace_access, network: Some(false), ..Self::default() }
    }

    fn was_contained(&self, is_main_session: bool) -> bool {
        self.mode == Some(Mode::All) || self.mode == Some(Mode::NonMain) && !is_main_session
    }

    /// What a session's commands and file tools may do in its scope's folder.
    pub fn access(&self, is_room: bool, is_main_session: bool) -> Access {
        let was_contained = self.was_contained(is_main_session && !is_room);
        match self.workspace_access {
            Some(Access::Read) if was_contained => Access::Read,
            // Its own folder is what a container's was.
            _ if is_room => Access::Write,
            chosen if was_contained => chosen.unwrap_or(Access::None),
            chosen if self.mode.is_none() => chosen.unwrap_or_default(),
            _ => Access::Write,
        }
    }

    /// Adds the owner's settings to a confinement. A room's can only be narrowed.
    pub fn apply(&self, to: &mut Confinement, is_main_session: bool, variable: impl Fn(&str) -> Option<String>) {
        to.access = self.access(to.is_room, is_main_session);
        if to.is_room {
            return;
        }
        // Any other network of Docker's would have kept the host's own ports out of reach.
        let had_hosts_network = self.docker.as_ref().and_then(|docker| docker.network.as_deref()) == Some("host");
        to.network = self.network.unwrap_or(!self.was_contained(is_main_session) || had_hosts_network);
        to.readable.extend(self.readable.iter().flatten().cloned());
        to.writable.extend(self.writable.iter().flatten().cloned());
        to.variables.extend(self.pass_env.iter().flatten().filter_map(|name| Some((name.clone(), variable(name)?))));
    }
}
