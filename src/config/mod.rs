//! `pinchbot.json` and the environment. Every complaint names the file, the line and the key.

mod channel;
mod check;
mod env;
mod ids;
mod read;
mod schema;
mod source;
#[cfg(test)]
mod tests;

use std::fmt::Display;

use anyhow::{Error, Result, anyhow};
pub use channel::{Channel, DmPolicy, GroupPolicy, Rule, Rules, Trigger};
pub use env::Env;
pub use ids::{Id, Ids};
use pinchbot_common::Connector;
pub use schema::{AckScope, AgentEntry, Settings};
use secrecy::{ExposeSecret, SecretString};
use source::Source;

use crate::{home::Home, text};

pub struct Config {
    pub home: Home,
    pub env: Env,
    pub settings: Settings,
    pub warnings: Vec<String>,
    source: Source,
}

impl Config {
    pub fn load(home: &Home, connectors: &[Connector]) -> Result<Self> {
        Self::from_source(Source::read(home.config())?, home, connectors)
    }

    fn from_source(source: Source, home: &Home, connectors: &[Connector]) -> Result<Self> {
        let env = Env::load(home)?;
        let (settings, warnings) = read::read(&source, &env)?;
        let mut config = Self { home: home.clone(), env, settings, warnings, source };
        config.settle(connectors)?;
        Ok(config)
    }

    pub fn error_at(&self, key: &[&str], problem: impl Display) -> Error {
        anyhow!(self.source.complain(key, problem))
    }

    /// `None` if the platform is switched off or has no token.
    pub fn token(&self, connector: &Connector) -> Result<Option<SecretString>> {
        let Some(channel) = self.settings.channels.get(connector.name).filter(|it| it.enabled != Some(false)) else {
            return Ok(None);
        };
        let written = match (&channel.token, &channel.token_file) {
            (Some(token), _) => Some(token.expose_secret().to_owned()),
            (None, Some(file)) => {
                let unreadable = |why: &dyn Display| self.error_at(&["channels", connector.name, "tokenFile"], why);
                let token = text::read_if_present(&self.home.resolve(file)?).map_err(|error| unreadable(&error))?;
                Some(token.ok_or_else(|| unreadable(&"there is no such file"))?)
            }
            (None, None) => None,
        };
        let written = written.map(|token| token.trim().to_owned()).filter(|token| !token.is_empty());
        Ok(written.or_else(|| self.env.get(connector.token_variable)).map(SecretString::from))
    }
}
