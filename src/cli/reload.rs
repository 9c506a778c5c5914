//! Watches the config and `.env` while the bot runs. A change that would stop it from starting is never applied.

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
use tokio::{task::spawn_blocking, time::sleep};
use tracing::{error, info, warn};

use crate::startup::{self, CONNECTORS};

/// For this long after a reload, a refused token brings the previous config back.
pub const ROLLBACK_WINDOW: Duration = Duration::from_secs(30);
const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// An editor may write a file in several steps.
const DEBOUNCE_DELAY: Duration = Duration::from_millis(200);

/// The time and size of the config and of `.env`.
type Stamp = [Option<(SystemTime, u64)>; 2];

/// Notices changes to the config and `.env`.
pub struct ConfigWatcher {
    home: Home,
    seen: Stamp,
}

impl ConfigWatcher {
    pub fn new(running: &Config) -> Self {
        let mut watcher = Self { home: running.home.clone(), seen: Stamp::default() };
        watcher.poll();
        if watcher.home.config_text().is_ok_and(|text| text != running.text()) {
            watcher.seen = Stamp::default();
        }
        watcher
    }

    /// Returns whether either file has changed since the last call.
    fn poll(&mut self) -> bool {
        let stamp = |path| fs::metadata(path).and_then(|it| Ok((it.modified()?, it.len()))).ok();
        let now = [self.home.config(), self.home.env_file()].map(stamp);
        std::mem::replace(&mut self.seen, now) != now
    }

    /// Waits for a change that loads, and returns the very settings that were checked. The next call finds any later
    /// change.
    pub async fn next_good_config(&mut self, app: &Arc<App>) -> Startup {
        loop {
            sleep(POLL_INTERVAL).await;
            if !self.poll() {
                continue;
            }
            loop {
                sleep(DEBOUNCE_DELAY).await;
                if !self.poll() {
                    break;
                }
            }
            match load_changed(app.clone()).await {
                Ok(startup) => {
                    info!("the settings have changed, and are being taken up");
                    return startup;
                }
                Err(why) => {
                    error!("the last good settings stay: {why:#}");
                    tell_owner(app, app.owners_language(None).config_refused(&plain(&format!("{why:#}")))).await;
                }
            }
        }
    }

    /// Puts the old file back if the assistant wrote the new one. The owner's own edit is left for them to put right.
    pub fn roll_back(&mut self, failed: &ConfigSnapshot, language: Language, why: &anyhow::Error) -> String {
        error!("the new settings failed, so the last good ones are used: {why:#}");
        let before =
            end_trial(&self.home, &failed.text).filter(|_| self.home.config_text().is_ok_and(|now| now == failed.text));
        let why = plain(&format!("{why:#}"));
        if before.is_some_and(|before| replace_file(&self.home.config(), &before).is_ok()) {
            self.poll();
            return language.config_taken_back(&why);
        }
        language.config_refused(&why)
    }
}

/// Loads the changed settings on another thread, since that reads files and builds every client.
async fn load_changed(app: Arc<App>) -> Result<Startup> {
    let load = move || {
        let home = &app.config.home;
        let text = home.config_text()?;
        let is_emptied = text.trim().is_empty() && !app.config.text().trim().is_empty();
        ensure!(!is_emptied, "{} is empty or gone; write {{}} in it for no settings", home.config().display());
        startup::try_out(home, &text)
    };
    let startup = spawn_blocking(load).await??;
    startup.config.warnings.iter().for_each(|warning| warn!("{warning}"));
    Ok(startup)
}

/// All that a config was made from, so that it can be made again whatever the files have become.
pub struct ConfigSnapshot {
    text: String,
    env: Env,
}

impl ConfigSnapshot {
    pub fn of(config: &Config) -> Self {
        Self { text: config.text().to_owned(), env: config.env.clone() }
    }

    pub fn load(self, home: &Home) -> Result<Startup> {
        startup::from_config(Config::with_text_and_env(self.text, self.env, home, CONNECTORS)?, Keys::Required)
    }
}

/// Marks the config as good, so that it is no longer rolled back.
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
