//! The `console` and `health` blocks, for the two servers that the bot can run.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};

use pinchbot_store::ConsoleKey;
use serde::Deserialize;
use url::Url;

/// The settings of the web console.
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
pub struct Site(pub Url);

impl TryFrom<Url> for Site {
    type Error = &'static str;

    fn try_from(url: Url) -> Result<Self, Self::Error> {
        let is_bare = matches!(url.scheme(), "http" | "https") && url.path() == "/";
        is_bare.then_some(Self(url)).ok_or("expected an address with no path, such as https://bot.example.org")
    }
}

impl ConsoleConfig {
    /// Returns the link that signs in to the console. Whoever has it counts as the owner.
    pub fn link(&self, key: &ConsoleKey) -> String {
        let mut local = self.listen;
        if local.ip().is_unspecified() {
            local.set_ip(if local.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
        }
        let site = self.url.as_ref().map_or(format!("http://{local}"), |site| site.0.origin().ascii_serialization());
        format!("{site}/{}/?token={}", key.path_prefix, key.token)
    }
}

/// The settings of the health and metrics endpoints.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct HealthConfig {
    /// An address and port for `/healthz`, `/readyz` and `/metrics`, such as `127.0.0.1:9090`.
    pub listen: Option<SocketAddr>,
}
