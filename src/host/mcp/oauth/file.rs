//! The private file that holds a server's sign-in. The bot, its other nodes and the command line all use it.

use std::{
    collections::VecDeque,
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use chrono::Utc;
use oauth2::TokenResponse;
use pinchbot_base::{
    home::{Home, Lock, create_private_folder, read_text, replace_file},
    secrets,
};
use rmcp::transport::StoredCredentials;
use serde::{Deserialize, Serialize};
use tokio::{
    task::spawn_blocking,
    time::{Instant, sleep},
};

use crate::mcp::tool::label;

/// A token is renewed this many seconds before it expires, or after half its life if that is later.
const RENEW_EARLY: u64 = 60;
const LOCK_TIMEOUT: Duration = Duration::from_secs(60);
const LOCK_RETRY: Duration = Duration::from_millis(50);
/// A token that has been replaced stays masked for several more renewals, by when it has expired.
const MAX_MASKED: usize = 32;

/// One sign-in. Its keys are a stored format.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Saved {
    /// It is random, and lasts through renewals.
    pub id: String,
    /// The only address that the token is sent to.
    pub url: String,
    pub client_secret: Option<String>,
    pub credentials: StoredCredentials,
}

impl Saved {
    pub fn access_token(&self) -> Option<&str> {
        Some(self.credentials.token_response.as_ref()?.access_token().secret())
    }

    pub fn refresh_token(&self) -> Option<&str> {
        Some(self.credentials.token_response.as_ref()?.refresh_token()?.secret())
    }

    pub fn is_due_for_renewal(&self) -> bool {
        let life = self.credentials.token_response.as_ref().and_then(TokenResponse::expires_in);
        let Some((life, received)) = life.zip(self.credentials.token_received_at) else { return false };
        let age = Utc::now().timestamp().unsigned_abs().saturating_sub(received);
        let early = RENEW_EARLY.min(life.as_secs() / 2);
        self.refresh_token().is_some() && age >= life.as_secs() - early
    }
}

/// Where a server's sign-in is kept.
pub struct SignInFile {
    path: PathBuf,
    home: Home,
    lock_name: String,
    /// The secrets that have been registered, the newest last.
    masked: Mutex<VecDeque<String>>,
}

impl SignInFile {
    pub fn new(server: &str, home: &Home, folder: &Path) -> Self {
        let label = label(server);
        Self {
            path: folder.join(format!("{label}.sign-in.json")),
            home: home.clone(),
            lock_name: format!("mcp-{label}"),
            masked: Mutex::default(),
        }
    }

    /// A damaged file counts as none, since signing in again mends it.
    pub(super) async fn read(&self) -> Result<Option<Saved>> {
        let path = self.path.clone();
        let text = spawn_blocking(move || read_text(&path)).await??;
        Ok(text.and_then(|text| serde_json::from_str(&text).ok()).inspect(|saved| self.mask(saved)))
    }

    pub(super) async fn write(&self, saved: &Saved, _held: &Lock) -> Result<()> {
        self.mask(saved);
        let path = self.path.clone();
        let text = serde_json::to_string(saved)?;
        spawn_blocking(move || {
            path.parent().map(create_private_folder).transpose()?;
            replace_file(&path, &text)
        })
        .await?
    }

    /// Returns whether there was a file.
    pub async fn remove(&self) -> Result<bool> {
        let _held = self.lock().await?;
        let path = self.path.clone();
        match spawn_blocking(move || fs::remove_file(path)).await? {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            outcome => outcome.map(|()| true).with_context(|| format!("cannot delete {}", self.path.display())),
        }
    }

    /// Keeps other writers out. A refresh token may work only once, and its second use may revoke the whole sign-in.
    pub(super) async fn lock(&self) -> Result<Lock> {
        let deadline = Instant::now() + LOCK_TIMEOUT;
        while Instant::now() < deadline {
            let home = self.home.clone();
            let name = self.lock_name.clone();
            if let Some(lock) = spawn_blocking(move || home.try_lock(&name)).await?? {
                return Ok(lock);
            }
            sleep(LOCK_RETRY).await;
        }
        bail!("another process has held {} for {LOCK_TIMEOUT:?}", self.home.lock_file(&self.lock_name).display())
    }

    fn mask(&self, saved: &Saved) {
        let mut masked = self.masked.lock().unwrap_or_else(PoisonError::into_inner);
        for secret in
            [saved.access_token(), saved.refresh_token(), saved.client_secret.as_deref()].into_iter().flatten()
        {
            match masked.iter().position(|known| known == secret) {
                Some(place) => drop(masked.remove(place)),
                None => secrets::register(&secret.into()),
            }
            masked.push_back(secret.to_owned());
        }
        let excess = masked.len().saturating_sub(MAX_MASKED);
        masked.drain(..excess).for_each(|old| secrets::forget(&old.into()));
    }
}
