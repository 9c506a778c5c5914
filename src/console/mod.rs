//! The web console: the owner's private scope in a browser, and one more platform.
//!
//! All that it shows is in the database, so every node serves it. Every request passes `door`, and all text reaches a
//! page through maud, which escapes it, or through `markdown`.

mod chart;
mod door;
mod key;
mod layout;
mod markdown;
mod pages;
mod platform;

use std::{
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
};

use anyhow::{Context, Result};
use axum::serve::ListenerExt;
pub use key::{key, renew_key};
use pinchbot_store::ConsoleKey;
pub use platform::{CONNECTOR, Console};
use serde::Deserialize;
use tokio::net::TcpListener;
use tracing::{info, warn};
use url::Url;

use crate::app::App;

/// For each agent. Further pages are refused until the owner removes some.
pub const MAX_CANVAS_PAGES: i64 = 200;

#[derive(Debug, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ConsoleConfig {
    /// Serve the web console.
    pub enabled: bool,
    /// Its address and port.
    pub listen: SocketAddr,
    /// Where a browser finds it, if that is a proxy or a name.
    #[schemars(with = "Option<String>")]
    pub url: Option<Site>,
}

impl Default for ConsoleConfig {
    fn default() -> Self {
        Self { enabled: false, listen: (Ipv4Addr::LOCALHOST, 18790).into(), url: None }
    }
}

/// A web address with no path.
#[derive(Debug, Deserialize)]
#[serde(try_from = "Url")]
pub struct Site(Url);

impl TryFrom<Url> for Site {
    type Error = &'static str;

    fn try_from(url: Url) -> Result<Self, Self::Error> {
        let is_bare = matches!(url.scheme(), "http" | "https") && url.path() == "/";
        is_bare.then_some(Self(url)).ok_or("expected an address with no path, such as https://bot.example.org")
    }
}

impl ConsoleConfig {
    /// Whoever has it is the owner.
    pub fn link(&self, key: &ConsoleKey) -> String {
        let mut local = self.listen;
        if local.ip().is_unspecified() {
            local.set_ip(if local.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
        }
        let site = self.url.as_ref().map_or(format!("http://{local}"), |site| site.0.origin().ascii_serialization());
        format!("{site}/{}/?token={}", key.door, key.token)
    }
}

/// Serves it until the runtime ends, if it is on.
pub async fn serve(app: &Arc<App>) -> Result<()> {
    let ConsoleConfig { enabled: true, listen, .. } = app.config.settings.console else { return Ok(()) };
    let socket = TcpListener::bind(listen).await;
    let socket = socket.with_context(|| format!("the console cannot listen on {listen}; change console.listen"))?;
    key(app).await?;
    if !listen.ip().is_loopback() {
        warn!("the console is on the network and speaks plain HTTP; reach it only by a VPN or a proxy with TLS");
    }
    info!("`pinchbot console` prints the link to the console, which is on {}", socket.local_addr()?);
    let router = door::around(pages::router(), app);
    tokio::spawn(axum::serve(socket.tap_io(|socket| drop(socket.set_nodelay(true))), router).into_future());
    Ok(())
}
