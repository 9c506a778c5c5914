//! The `nodes` tool and its config: one approved command on a named host, through the system's `ssh`.

use std::{
    collections::BTreeMap,
    env,
    num::NonZeroU16,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use pinchbot_base::home::{Home, is_program};
use serde::{Deserialize, Serialize};

use super::{
    Confinement, ExecConfig, Shell,
    child::ChildPlan,
    decision::{self, DENIED},
    job::JobSpec,
};

/// With these options `ssh` never asks a question, and forwards neither keys nor ports to the host.
const OPTIONS: [&str; 5] =
    ["BatchMode=yes", "ConnectTimeout=15", "ServerAliveInterval=30", "ForwardAgent=no", "ClearAllForwardings=yes"];

/// The SSH hosts on which commands may run, by name.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(transparent)]
pub struct Nodes(BTreeMap<String, Node>);

#[derive(Clone, Debug, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Node {
    /// `host` or `user@host`, for the system's `ssh`.
    destination: Destination,
    /// By default as `ssh` is configured.
    port: Option<NonZeroU16>,
    /// The private key.
    identity_file: Option<PathBuf>,
}

/// `host` or `user@host`, with nothing that `ssh`, or a shell in its config, would read as more.
#[derive(Clone, Debug, Deserialize, schemars::JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
struct Destination(String);

impl TryFrom<String> for Destination {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_name = |part: &str| {
            !part.is_empty()
                && !part.starts_with('-')
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-._:".contains(c))
        };
        if text.split('@').all(is_name) { Ok(Self(text)) } else { Err("expected a host, or user@host") }
    }
}

/// The arguments of the `nodes` tool.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Arguments {
    pub node: String,
    pub command: String,
    pub timeout: Option<u32>,
}

impl Nodes {
    pub fn names(&self) -> Vec<&str> {
        self.0.keys().map(String::as_str).collect()
    }

    /// Makes the paths absolute.
    pub fn resolve_paths(&mut self, home: &Home) -> Result<()> {
        for path in self.0.values_mut().filter_map(|node| node.identity_file.as_mut()) {
            *path = home.resolve(path)?;
        }
        Ok(())
    }

    /// Returns the private keys, which must be hidden from the sandbox.
    pub fn identity_files(&self) -> impl Iterator<Item = &Path> {
        self.0.values().filter_map(|node| node.identity_file.as_deref())
    }

    /// Checks that the call could run, before the owner is asked about it.
    pub fn check(&self, exec: &ExecConfig, arguments: &Arguments) -> Result<()> {
        self.ssh_arguments(exec, arguments).map(drop)
    }

    fn ssh_arguments(&self, exec: &ExecConfig, Arguments { node, command, .. }: &Arguments) -> Result<Vec<String>> {
        ensure!(!exec.is_denied(), DENIED);
        let node = self.0.get(node).with_context(|| format!("the nodes are: {}", self.names().join(", ")))?;
        if let Some(invalid_reason) = decision::invalid_reason(command) {
            bail!(invalid_reason);
        }
        let mut words = vec!["-T".to_owned()];
        words.extend(OPTIONS.map(|option| format!("-o{option}")));
        words.extend(node.port.map(|port| format!("-p{port}")));
        if let Some(file) = &node.identity_file {
            words.extend(["-oIdentitiesOnly=yes".into(), "-i".into(), file.to_string_lossy().into_owned()]);
        }
        words.extend(["--".into(), node.destination.0.clone(), command.clone()]);
        Ok(words)
    }
}

impl Shell {
    /// Runs an approved command on a host. It never goes to the background, and dropping the future ends it.
    pub async fn on_node(&self, owner: &str, nodes: &Nodes, exec: &ExecConfig, call: &Arguments) -> Result<String> {
        let mut words = nodes.ssh_arguments(exec, call)?;
        let ssh = self.path.iter().map(|folder| folder.join("ssh")).find(|file| is_program(file));
        words.insert(0, ssh.context("ssh is not installed")?.to_string_lossy().into_owned());
        let variables = env::var("SSH_AUTH_SOCK").map(|socket| ("SSH_AUTH_SOCK".into(), socket)).into_iter().collect();
        let plan =
            ChildPlan::new(Confinement { folder: "/".into(), variables, ..Confinement::default() }, &self.path, words);
        let time = Duration::from_secs(exec.seconds(call.timeout).into());
        let job = self.start(JobSpec::new(owner, &call.command, ChildPlan { is_confined: false, ..plan }, time))?;
        self.wait_or_background(&job, Duration::MAX).await
    }
}
