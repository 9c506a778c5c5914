//! Changes to the config and to `.env`, held back until they are known to load.

use std::env;

use anyhow::{Result, ensure};
use pinchbot_base::{
    env::Env,
    home::{Home, replace_file},
};
use pinchbot_engine::{
    agent::Keys,
    config::{self, Config, edit},
    startup::Startup,
};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;

use crate::{
    cli::style::Status,
    startup::{self, CONNECTORS},
};

/// Changes to the config and `.env` that are not saved yet.
pub struct Draft {
    /// The config as it was before any change.
    pub config: Config,
    text: String,
    variables: Vec<(String, SecretString)>,
}

impl Draft {
    pub fn open(home: &Home) -> Result<Self> {
        let config = Config::load(home, CONNECTORS)?;
        Ok(Self { text: config.text().to_owned(), config, variables: Vec::new() })
    }

    /// Another draft with the same changes, in which something can be tried.
    pub fn copy(&self) -> Result<Self> {
        Ok(Self { text: self.text.clone(), variables: self.variables.clone(), ..Self::open(&self.config.home)? })
    }

    /// Returns the value as it is written, with no variable expanded, or `null` if the key is not there.
    pub fn written(&self, key: &[&str]) -> Value {
        let tree = config::parse(&self.text).unwrap_or_default();
        tree.pointer(&key.iter().flat_map(|part| ["/", part]).collect::<String>()).cloned().unwrap_or_default()
    }

    pub fn set(&mut self, key: &[&str], value: impl Into<Value>) -> Result<()> {
        self.text = edit::set(&self.text, &owned(key), &value.into())?;
        Ok(())
    }

    pub fn unset(&mut self, key: &[&str]) -> Result<()> {
        self.text = edit::unset(&self.text, &owned(key))?;
        Ok(())
    }

    pub fn unset_if_present(&mut self, key: &[&str]) -> Result<()> {
        if self.written(key).is_null() { Ok(()) } else { self.unset(key) }
    }

    /// Puts a secret in `.env`. Any of `keys` that is set would override it, and so is changed to refer to the
    /// variable.
    pub fn set_secret(&mut self, variable: &str, secret: &SecretString, keys: &[Vec<&str>]) -> Result<()> {
        self.variables.push((variable.to_owned(), secret.clone()));
        for key in keys {
            if !self.written(key).is_null() {
                self.set(key, format!("${{{variable}}}"))?;
            }
        }
        Ok(())
    }

    pub fn startup(&self) -> Result<Startup> {
        let mut config = Config::with_text(self.text.clone(), &self.config.home, CONNECTORS)?;
        self.variables.iter().for_each(|(name, secret)| config.env.fall_back(name, secret.expose_secret()));
        startup::from_config(config, Keys::Unneeded)
    }

    pub fn save(self) -> Result<()> {
        self.startup()?;
        let home = &self.config.home;
        let path = self.config.home.config();
        let is_as_it_was = home.config_text()? == self.config.text();
        ensure!(is_as_it_was, "{} was changed in the meantime, so nothing is saved; run this again", path.display());
        home.create()?;
        // `.env` is written first, so that a running bot never sees a reference to a missing variable.
        for (name, secret) in &self.variables {
            Env::save(home, name, secret.expose_secret())?;
            if env::var(name).is_ok_and(|other| !["", secret.expose_secret()].contains(&other.trim())) {
                Status::Warning.print(&format!("This shell has another {name}, which wins. Run: unset {name}"));
            }
        }
        if self.text != self.config.text() {
            replace_file(&path, &self.text)?;
        }
        Ok(())
    }
}

fn owned(key: &[&str]) -> Vec<String> {
    key.iter().map(|&part| part.to_owned()).collect()
}
