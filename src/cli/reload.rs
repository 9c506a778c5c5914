//! Follows the config and `.env` while the bot runs. A change that would not start is never taken up.

use std::{
    fs,
    sync::Arc,
    time::{Duration, SystemTime},
};

use anyhow::{Result, ensure};
use pinchbot_base::{
    env::Env,
    home::{Home, replace_file},
};
use pinchbot_engine::{
    agent::Keys,
    app::App,
    config::Config,
    notice::{Language, plain},
    outbox,
    startup::Startup,
    tools::end_trial,
};
use tokio::time::sleep;
use tracing::{error, info, warn};

use crate::startup::{self, CONNECTORS};

/// How long a new config has in which to have its tokens refused.
pub const TRIAL: Duration = Duration::from_secs(30);
const BETWEEN_LOOKS: Duration = Duration::from_secs(1);
/// An editor may write a file in several steps.
const SETTLE_DELAY: Duration = Duration::from_millis(200);

/// The time and size of the config and of `.env`.
type Stamp = [Option<(SystemTime, u64)>; 2];

/// The config and `.env` as they were last seen.
pub struct Watch {
    home: Home,
    seen: Stamp,
}

impl Watch {
    pub fn new(running: &Config) -> Self {
        let mut watch = Self { home: running.home.clone(), seen: Stamp::default() };
        watch.look();
        if watch.home.config_text().is_ok_and(|text| text != running.text()) {
            watch.seen = Stamp::default();
        }
        watch
    }

    /// Returns whether either file has changed since the last look.
    fn look(&mut self) -> bool {
        let stamp = |path| fs::metadata(path).and_then(|it| Ok((it.modified()?, it.len()))).ok();
        let now = [self.home.config(), self.home.env_file()].map(stamp);
        std::mem::replace(&mut self.seen, now) != now
    }

    /// What is returned is what was checked. A later change to the files is noticed in its turn.
    pub async fn next_good_config(&mut self, app: &Arc<App>) -> Startup {
        loop {
            sleep(BETWEEN_LOOKS).await;
            if !self.look() {
                continue;
            }
            loop {
                sleep(SETTLE_DELAY).await;
                if !self.look() {
                    break;
                }
            }
            match self.read(app) {
                Ok(startup) => {
                    info!("the settings have changed, and are being taken up");
                    return startup;
                }
                Err(why) => {
                    error!("the last good settings stay: {why:#}");
                    tell_owner(app, app.language.config_refused(&plain(&format!("{why:#}")))).await;
                }
            }
        }
    }

    fn read(&self, app: &App) -> Result<Startup> {
        let text = self.home.config_text()?;
        let is_emptied = text.trim().is_empty() && !app.config.text().trim().is_empty();
        ensure!(!is_emptied, "{} is empty or gone; write {{}} in it for no settings", self.home.config().display());
        let startup = startup::try_out(&self.home, &text)?;
        startup.config.warnings.iter().for_each(|warning| warn!("{warning}"));
        Ok(startup)
    }

    /// Puts the old file back if the assistant wrote the new one. The owner's own edit is left for them to put right.
    pub fn go_back(&mut self, failed: &Sources, language: Language, why: &anyhow::Error) -> String {
        error!("the new settings failed, so the last good ones are used: {why:#}");
        let before =
            end_trial(&self.home, &failed.text).filter(|_| self.home.config_text().is_ok_and(|now| now == failed.text));
        let why = plain(&format!("{why:#}"));
        if before.is_some_and(|before| replace_file(&self.home.config(), &before).is_ok()) {
            self.look();
            return language.config_taken_back(&why);
        }
        language.config_refused(&why)
    }
}

/// All that a config was made from, so that it can be made again whatever the files have become.
pub struct Sources {
    text: String,
    env: Env,
}

impl Sources {
    pub fn of(config: &Config) -> Self {
        Self { text: config.text().to_owned(), env: config.env.clone() }
    }

    pub fn start_again(self, home: &Home) -> Result<Startup> {
        startup::from_config(Config::with_text_and_env(self.text, self.env, home, CONNECTORS)?, Keys::Required)
    }
}

/// The config has passed its trial.
pub fn confirm(config: &Config) {
    end_trial(&config.home, config.text());
}

pub async fn tell_owner(app: &Arc<App>, notice: String) {
    let tell = async {
        let mut change = app.change().await?;
        outbox::tell_owner_of(&mut change, None, None, notice).await?;
        change.commit().await
    };
    tell.await.unwrap_or_else(|error| error!("cannot tell the owner: {error:#}"));
}
