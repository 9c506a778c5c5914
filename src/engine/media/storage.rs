//! Puts files and pictures into a chat's folders, within the limits on their size.

use std::sync::Arc;

use anyhow::Result;
use pinchbot_base::scope::Scope;
use pinchbot_host::decode::Scaled;
use pinchbot_model::Picture;
use pinchbot_workspace::{FileError, Files};
use tokio::task::spawn_blocking;
use tracing::warn;

use super::retention::count_arrival;
use crate::{agent::Agent, config::Config};

const PIXELS_IN_A_TOKEN: usize = 750;

/// Where one chat's received files and pictures go.
#[derive(Clone, Copy)]
pub struct Storage<'a> {
    pub config: &'a Arc<Config>,
    pub agent: &'a Arc<Agent>,
    pub scope: &'a Scope,
}

impl Storage<'_> {
    /// `work` stores this many bytes for the chat. They count towards the total.
    pub(super) async fn store<T: Send + 'static>(
        self,
        bytes: u64,
        work: impl FnOnce(Files, u64) -> Result<T, FileError> + Send + 'static,
    ) -> Result<T> {
        let config = self.config.clone();
        let agent = self.agent.clone();
        let scope = self.scope.clone();
        let storing = spawn_blocking(move || {
            let stored = work(agent.workspace.files(&scope), config.settings.limits.received_bytes);
            if let Err(error) = count_arrival(&config, &agent, &scope, bytes) {
                warn!("cannot count a received file towards limits.receivedTotalBytes: {error}");
            }
            stored
        });
        Ok(storing.await??)
    }

    /// Stores a picture that the model is to be shown.
    pub async fn store_picture(self, scaled: Scaled) -> Result<Picture> {
        let Scaled { bytes, media_type, width, height, .. } = scaled;
        let path = self.store(bytes.len() as u64, move |files, max| Ok(files.save_picture(&bytes, max)?)).await?;
        Ok(Picture { path, media_type, tokens: (width as usize * height as usize).div_ceil(PIXELS_IN_A_TOKEN) })
    }
}
