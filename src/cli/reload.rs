//! Follows the config and `.env` while the bot runs. A change that would not start is never taken up.

use std::{
    fs,
    sync::Arc,
    time::{Duration, SystemTime},
};

use anyhow::{Result, ensure};
use tokio::time::sleep;
use tracing::{error, info, warn};

use crate::{
    app::App,
    home::{Home, replace_file},
    notice::{Voice, plain},
    startup::Startup,
    text,
};

/// How long a new config has in which to have its tokens refused.
pub const TRIAL: Duration = Duration::from_secs(30);

type Stamp = [Option<(SystemTime, u64)>; 2];

pub struct Watch {
    home: Home,
    seen: Stamp,
}

impl Watch {
    pub fn new(home: &Home) -> Self {
        let mut watch = Self { home: home.clone(), seen: Stamp::default() };
        watch.look();
        watch
    }

    /// Returns whether either file has changed since the last look.
    pub fn look(&mut self) -> bool {
        let stamp = |path| fs::metadata(path).and_then(|it| Ok((it.modified()?, it.len()))).ok();
        let now = [self.home.config(), self.home.env_file()].map(stamp);
        std::mem::replace(&mut self.seen, now) != now
    }

    pub async fn next_good_config(&mut self, app: &Arc<App>) -> String {
        loop {
            sleep(Duration::from_secs(1)).await;
            if !self.look() {
                continue;
            }
            // An editor may write a file in several steps.
            loop {
                sleep(Duration::from_millis(200)).await;
                if !self.look() {
                    break;
                }
            }
            match self.read(app) {
                Ok(text) => {
                    info!("the settings have changed, and are being taken up");
                    return text;
                }
                Err(why) => {
                    error!("the last good settings stay: {why:#}");
                    tell_owner(app, app.voice.config_refused(&plain(&format!("{why:#}")))).await;
                }
            }
        }
    }

    fn read(&self, app: &App) -> Result<String> {
        let text = text::read_if_present(&self.home.config())?.unwrap_or_default();
        let is_emptied = text.trim().is_empty() && !app.config.text().trim().is_empty();
        ensure!(!is_emptied, "{} is empty or gone; write {{}} in it for no settings", self.home.config().display());
        Startup::try_out(&self.home, &text)?.config.warnings.iter().for_each(|warning| warn!("{warning}"));
        Ok(text)
    }
}

/// The config has passed its trial.
pub fn confirm(home: &Home) {
    _ = fs::remove_file(home.config_before_trial());
}

/// Puts the old file back if the assistant wrote the new one. The owner's own edit is left for them to put right.
pub fn go_back(home: &Home, voice: Voice, why: &anyhow::Error) -> String {
    error!("the new settings failed, so the last good ones are used: {why:#}");
    let before = text::read_if_present(&home.config_before_trial()).ok().flatten();
    let is_restored = before.is_some_and(|before| replace_file(&home.config(), &before).is_ok());
    confirm(home);
    let why = plain(&format!("{why:#}"));
    if is_restored { voice.config_taken_back(&why) } else { voice.config_refused(&why) }
}

pub async fn tell_owner(app: &Arc<App>, notice: String) {
    let tell = async {
        let mut change = app.change().await?;
        change.tell_owner_of(None, None, notice).await?;
        change.commit().await
    };
    tell.await.unwrap_or_else(|error| error!("cannot tell the owner: {error:#}"));
}
