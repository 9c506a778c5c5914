//! The web console: the owner's private scope in a browser, and one more platform.
//!
//! All that it shows is in the database, so every node serves it. Every request passes through `auth`, and all text
//! reaches a page through maud, which escapes it, or through `markdown`.

mod auth;
mod chart;
mod key;
mod language;
mod layout;
mod markdown;
mod pages;
mod platform;

use std::sync::Arc;

use anyhow::{Context, Result};
use axum::serve::ListenerExt;
use pinchbot_engine::{app::App, config::ConsoleConfig};
use tokio::net::TcpListener;
use tracing::{info, warn};

pub use self::{
    key::{key, renew_key},
    platform::{CONNECTOR, Console},
};

/// Serves the console until the runtime ends, if it is enabled.
pub async fn serve(app: &Arc<App>) -> Result<()> {
    let ConsoleConfig { enabled: true, listen, .. } = app.config.settings.console else { return Ok(()) };
    let socket = TcpListener::bind(listen).await;
    let socket = socket.with_context(|| format!("the console cannot listen on {listen}; change console.listen"))?;
    key(app).await?;
    if !listen.ip().is_loopback() {
        warn!("the console is on the network and speaks plain HTTP; reach it only by a VPN or a proxy with TLS");
    }
    info!("`pinchbot console` prints the link to the console, which is on {}", socket.local_addr()?);
    let router = auth::protect(pages::router(app), app);
    let socket = socket.tap_io(|stream| drop(stream.set_nodelay(true)));
    tokio::spawn(axum::serve(socket, router).into_future());
    Ok(())
}
