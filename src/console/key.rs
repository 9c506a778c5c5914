//! The secrets in the link to the console.

use anyhow::Result;
use pinchbot_base::{random::random_code, secrets};
use pinchbot_engine::app::App;
use pinchbot_store::ConsoleKey;

/// Returns the console's key, and creates it on first use.
pub async fn key(app: &App) -> Result<ConsoleKey> {
    let known = app.store.read().console_key().await?;
    let key = if let Some(key) = known { key } else { create(app, false).await? };
    secrets::register(&key.path_prefix.as_str().into());
    secrets::register(&key.token.as_str().into());
    Ok(key)
}

/// Replaces the key, which signs every browser out.
pub async fn renew_key(app: &App) -> Result<ConsoleKey> {
    create(app, true).await
}

async fn create(app: &App, replaces: bool) -> Result<ConsoleKey> {
    let mut tx = app.store.begin().await?;
    let fresh = ConsoleKey { path_prefix: random_code::<12>()?.to_lowercase(), token: random_code::<32>()? };
    // Another node may have got here first.
    let key = tx.console_key().await?.filter(|_| !replaces).unwrap_or(fresh);
    tx.set_console_key(&key).await?;
    tx.commit().await?;
    Ok(key)
}
