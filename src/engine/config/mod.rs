//! Loads `pinchbot.json` and the environment. Every error and warning names the file, the line and the key.

mod accounts;
mod agents;
mod bindings;
mod channel;
mod check;
mod compaction;
pub mod describe;
pub mod edit;
mod hooks;
mod limits;
mod media;
mod network;
mod outline;
mod read;
mod schedule;
mod servers;
mod session;
mod settings;
mod source;
#[cfg(test)]
mod tests;
mod tools;
mod webhooks;

use std::{fmt::Display, path::Path};

use anyhow::{Error, Result, anyhow, bail};
use pinchbot_base::{env::Env, home::Home, tls::Certificates};
use pinchbot_common::Connector;
use pinchbot_store::Location;
use serde_json::Value;

use self::{read::Read, source::Source};
use crate::notice::Language;

pub use self::{
    accounts::{AccountSettings, DEFAULT_ACCOUNT},
    agents::{AgentEntry, Agents, RoomMemory, TimeFormat, Warning},
    bindings::{Binding, PeerKind},
    channel::{Bots, Channel, Channels, DEFAULT_REQUIRE_MENTION, DmPolicy, GroupPolicy, Rule, Rules},
    check::is_plain_name,
    compaction::{Compaction, ContextPruning, PruningMode, Switch},
    hooks::Hooks,
    limits::{Caps, Limits},
    media::{LOCAL_SPEAKER, Media, Speaking, Transcription, Tts, Voice},
    read::{Misfit, misfit},
    schedule::{Heartbeat, OwnSubagents, Subagents},
    servers::{ConsoleConfig, HealthConfig},
    session::{Reset, ResetMode, Session},
    settings::{AckScope, DEFAULT_HISTORY_LIMIT, GroupChat, Settings, Toggle, Unmentioned},
    tools::{AgentTools, Tools},
    webhooks::{Webhook, Webhooks},
};

/// Parses the config's text as it is written, with no variable filled in.
pub fn parse(text: &str) -> Result<Value> {
    parse_file("pinchbot.json".as_ref(), text.to_owned())
}

/// Parses any JSON5 text. An error names `path`.
pub fn parse_file(path: &Path, text: String) -> Result<Value> {
    Source { path: path.to_owned(), text }.parse()
}

/// The loaded config, with the home folder and the environment.
pub struct Config {
    pub home: Home,
    pub env: Env,
    pub certificates: Certificates,
    pub settings: Settings,
    /// Each platform's default account, whether or not it has a token, and its named ones.
    pub accounts: Vec<AccountSettings>,
    pub warnings: Vec<String>,
    source: Source,
    tree: Value,
    unset_secrets: Vec<(Vec<String>, String)>,
}

impl Config {
    pub fn load(home: &Home, connectors: &[Connector]) -> Result<Self> {
        Self::from_source(Source::read(home.config())?, home, connectors)
    }

    /// Loads the config as if its file held this text.
    pub fn with_text(text: String, home: &Home, connectors: &[Connector]) -> Result<Self> {
        Self::from_source(Source { path: home.config(), text }, home, connectors)
    }

    /// Loads the config as if its file held this text, and `.env` these variables.
    pub fn with_text_and_env(text: String, env: Env, home: &Home, connectors: &[Connector]) -> Result<Self> {
        Self::from_parts(Source { path: home.config(), text }, env, home.clone(), connectors)
    }

    pub fn text(&self) -> &str {
        &self.source.text
    }

    fn from_source(source: Source, home: &Home, connectors: &[Connector]) -> Result<Self> {
        Self::from_parts(source, Env::load(home)?, home.clone(), connectors)
    }

    fn from_parts(source: Source, mut env: Env, home: Home, connectors: &[Connector]) -> Result<Self> {
        let Read { mut settings, tree, warnings, unset_secrets } = read::read(&source, &mut env)?;
        settings.host_is_chinese = env.get("LANG").is_some_and(|locale| locale.starts_with("zh"));
        let certificates = Certificates::new(&env);
        let mut config =
            Self { home, env, certificates, settings, accounts: Vec::new(), warnings, source, tree, unset_secrets };
        config.normalize(connectors)?;
        Ok(config)
    }

    /// Every rule for a group, topic, server or channel.
    pub fn rules(&self) -> Vec<&Rule> {
        let mut lists: Vec<&Rules> =
            self.accounts.iter().flat_map(|it| [&it.channel.groups, &it.channel.guilds]).collect();
        let mut rules = Vec::new();
        while let Some(list) = lists.pop() {
            rules.extend(list.values());
            lists.extend(list.values().flat_map(|rule| [&rule.topics, &rule.channels]));
        }
        rules
    }

    pub fn tree(&self) -> &Value {
        &self.tree
    }

    pub fn error_at(&self, key: &[&str], problem: impl Display) -> Error {
        anyhow!(self.source.locate_problem(key, problem))
    }

    /// Fails if a token or key in this section comes from a variable that is not set.
    pub fn require_secrets(&self, section: &[&str]) -> Result<()> {
        match self.unset_secrets.iter().find(|(key, _)| key.iter().take(section.len()).eq(section)) {
            Some((_, message)) => bail!("{message}"),
            None => Ok(()),
        }
    }

    pub fn database(&self) -> Result<Location> {
        Location::from_env(&self.env, &self.home)
    }

    pub fn language(&self) -> Language {
        self.settings.language()
    }
}
