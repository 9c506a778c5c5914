//! Checks a changed config, and saves it under a lock.

use std::{
    fs,
    io::{self, Write},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, bail, ensure};
use pinchbot_base::home::{Home, Lock, replace_file};
use pinchbot_engine::{
    agent::Keys,
    config::{self, Config},
    startup::Role,
};
use serde::Serialize;
use tracing::warn;

use crate::{
    cli::style::Status,
    startup::{self, CONNECTORS},
};

const LOCK_TIMEOUT: Duration = Duration::from_secs(30);

/// What is worth reporting about a config that loads.
#[derive(Default, Serialize)]
pub(super) struct Findings {
    pub warnings: Vec<String>,
    /// A key or token that is not set here. The bot's own environment may have it.
    pub missing: Vec<String>,
    #[serde(skip)]
    ignored: Vec<String>,
}

/// Runs every check that the bot makes before it connects.
pub(super) fn validate(home: &Home, text: &str) -> Result<Findings> {
    let load = |keys| startup::from_config(Config::with_text(text.to_owned(), home, CONNECTORS)?, keys);
    let startup = load(Keys::Unneeded)?;
    startup.check_prices()?;
    startup.accounts(Role::CommandLine)?;
    startup.config.database()?;
    let missing = [load(Keys::Required).err(), startup.config.require_tokens().err()];
    Ok(Findings {
        missing: missing.iter().flatten().map(|error| format!("{error:#}")).collect(),
        ignored: startup.config.ignored_keys().map(str::to_owned).collect(),
        warnings: startup.config.warnings,
    })
}

/// The config file, locked so that no other command changes it.
pub(super) struct ConfigFile<'a> {
    home: &'a Home,
    pub text: String,
    _lock: Lock,
}

impl<'a> ConfigFile<'a> {
    pub(super) fn open(home: &'a Home) -> Result<Self> {
        home.create()?;
        let start = Instant::now();
        while start.elapsed() < LOCK_TIMEOUT {
            if let Some(lock) = home.try_lock("config")? {
                let text = home.config_text()?;
                let is_a_block = config::parse(&text)?.is_object();
                ensure!(is_a_block, "{} is not a block in {{ }}", home.config().display());
                return Ok(Self { home, text, _lock: lock });
            }
            thread::sleep(Duration::from_millis(10));
        }
        bail!("another command is changing {}", home.config().display())
    }

    pub(super) fn try_out(&self, text: String) -> Result<(String, Findings)> {
        let findings = validate(self.home, &text)?;
        // A warning begins with its file and line, which may have moved.
        let without_location =
            |warning: &str| warning.split_once(": ").map(|(_, without_location)| without_location.to_owned());
        let before = Config::with_text(self.text.clone(), self.home, CONNECTORS);
        let is_new = |new: &&String| {
            before.as_ref().is_ok_and(|it| it.ignored_keys().all(|old| without_location(old) != without_location(new)))
        };
        match findings.ignored.iter().find(is_new) {
            Some(unknown) => bail!("{unknown}"),
            None => Ok((text, findings)),
        }
    }

    pub(super) fn save(&self, (text, findings): (String, Findings), report: &str) -> Result<()> {
        let path = self.home.config();
        let has_bom = fs::read(&path).is_ok_and(|bytes| encoding_rs::Encoding::for_bom(&bytes).is_some());
        if text != self.text {
            ensure!(self.home.config_text()? == self.text, "{} was edited meanwhile", path.display());
            replace_file(&path, &format!("{}{text}", if has_bom { "\u{feff}" } else { "" }))?;
        }
        findings.warnings.iter().chain(&findings.missing).for_each(|warning| warn!("{warning}"));
        // The change is saved, so a closed pipe must not make the command fail.
        _ = writeln!(io::stdout(), "{}", Status::Ok.line(report));
        Ok(())
    }
}
