//! The config's `sandbox`. Where a key is OpenClaw's, it gives no more than it did there.

use std::{num::NonZeroU32, path::PathBuf};

use anyhow::Result;
use pinchbot_base::home::Home;
use serde::{Deserialize, de::IgnoredAny};

use super::{Access, Confinement, Limits};

/// The settings of the sandbox in which commands run.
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
    #[schemars(extend("default" = SandboxConfig::default().has_network(true)))]
    network: Option<bool>,
    /// The megabytes of memory that a command's processes may use together. Only Linux enforces it.
    #[schemars(extend("default" = Limits::default().memory_mb))]
    max_memory_mb: Option<NonZeroU32>,
    /// The megabytes of the largest file that a command may write.
    #[schemars(extend("default" = Limits::default().file_mb))]
    max_file_mb: Option<NonZeroU32>,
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
    /// Returns an agent's settings, with the gaps filled from the defaults.
    pub fn over(&self, defaults: &Self) -> Self {
        let own = self.clone();
        let defaults = defaults.clone();
        Self {
            readable: own.readable.or(defaults.readable),
            writable: own.writable.or(defaults.writable),
            pass_env: own.pass_env.or(defaults.pass_env),
            network: own.network.or(defaults.network),
            max_memory_mb: own.max_memory_mb.or(defaults.max_memory_mb),
            max_file_mb: own.max_file_mb.or(defaults.max_file_mb),
            mode: own.mode.or(defaults.mode),
            workspace_access: own.workspace_access.or(defaults.workspace_access),
            docker: own.docker.filter(|docker| docker.network.is_some()).or(defaults.docker),
            _scope: IgnoredAny,
        }
    }

    /// Makes the paths absolute.
    pub fn resolve_paths(&mut self, home: &Home) -> Result<()> {
        for path in self.readable.iter_mut().chain(&mut self.writable).flatten() {
            *path = home.resolve(path)?;
        }
        Ok(())
    }

    /// Returns the settings for another person's agent, which inherits none of the owner's paths, variables or network.
    pub fn limits(&self) -> Self {
        let &Self { mode, workspace_access, max_memory_mb, max_file_mb, .. } = self;
        Self { mode, workspace_access, max_memory_mb, max_file_mb, network: Some(false), ..Self::default() }
    }

    /// Warns about a `workspaceAccess` that looks like a limit but has no effect.
    pub fn warning(&self) -> Option<&'static str> {
        let is_limit = self.workspace_access.is_some_and(|access| access != Access::Write);
        (is_limit && self.mode == Some(Mode::Off)).then_some(
            "mode \"off\" makes workspaceAccess count for nothing, so commands and file tools can write the workspace; \
            remove mode to limit them",
        )
    }

    /// Whether `mode` names the session.
    pub fn was_contained(&self, is_main_session: bool) -> bool {
        self.mode == Some(Mode::All) || self.mode == Some(Mode::NonMain) && !is_main_session
    }

    /// What a session's commands and file tools may do in its scope's folder.
    pub fn access(&self, is_room: bool, is_main_session: bool) -> Access {
        let was_contained = self.was_contained(is_main_session && !is_room);
        if was_contained && self.workspace_access == Some(Access::Read) {
            return Access::Read;
        }
        // A room may write to its own folder, as it could in OpenClaw's container.
        if is_room {
            return Access::Write;
        }
        if was_contained {
            return self.workspace_access.unwrap_or(Access::None);
        }
        if self.mode.is_none() {
            return self.workspace_access.unwrap_or_default();
        }
        Access::Write
    }

    /// Whether a private session's commands reach the network.
    pub fn has_network(&self, is_main_session: bool) -> bool {
        // Any other network of Docker's would have kept the host's own ports out of reach.
        let had_hosts_network = self.docker.as_ref().and_then(|docker| docker.network.as_deref()) == Some("host");
        self.network.unwrap_or(!self.was_contained(is_main_session) || had_hosts_network)
    }

    /// The variables that every command gets.
    pub fn passed_variables(&self) -> &[String] {
        self.pass_env.as_deref().unwrap_or_default()
    }

    /// Adds the owner's settings to a confinement. A room's can only be narrowed.
    pub fn apply(&self, to: &mut Confinement, is_main_session: bool, variable: impl Fn(&str) -> Option<String>) {
        to.access = self.access(to.is_room, is_main_session);
        to.limits.memory_mb = self.max_memory_mb.map_or(to.limits.memory_mb, NonZeroU32::get);
        to.limits.file_mb = self.max_file_mb.map_or(to.limits.file_mb, NonZeroU32::get);
        if to.is_room {
            return;
        }
        to.network = self.has_network(is_main_session);
        to.readable.extend(self.readable.iter().flatten().cloned());
        to.writable.extend(self.writable.iter().flatten().cloned());
        to.variables.extend(self.pass_env.iter().flatten().filter_map(|name| Some((name.clone(), variable(name)?))));
    }
}
