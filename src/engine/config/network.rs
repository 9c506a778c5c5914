//! The proxy, and an account's webhook.

use std::{
    net::{Ipv4Addr, SocketAddr},
    time::Duration,
};

use anyhow::{Result, ensure};
use pinchbot_base::{random::random_code, secrets};
use pinchbot_common::Webhook;
use reqwest::{Client, NoProxy, Proxy, redirect::Policy};
use secrecy::ExposeSecret;
use url::Url;

use super::{AccountSettings, Config, is_plain_name};

pub(super) const DEFAULT_HOST: Ipv4Addr = Ipv4Addr::LOCALHOST;
pub(super) const DEFAULT_PORT: u16 = 8787;

/// The limit for each host. An idle connection keeps a buffer as large as the largest response that it has carried.
const MAX_IDLE_CONNECTIONS: usize = 8;

impl Config {
    /// Builds an HTTP client. `key` is where the proxy is written in the config, for error messages.
    pub fn http_client(&self, proxy: Option<&Url>, key: &[&str]) -> Result<Client> {
        // A redirect would carry a provider's key header to another host.
        let mut builder = Client::builder()
            .use_preconfigured_tls(self.certificates.for_http()?)
            .redirect(Policy::none())
            .connect_timeout(Duration::from_secs(15))
            .pool_max_idle_per_host(MAX_IDLE_CONNECTIONS);
        if let Some(url) = proxy {
            let is_known = matches!(url.scheme(), "http" | "https" | "socks5" | "socks5h") && url.has_host();
            ensure!(
                is_known,
                self.error_at(key, "expected an address such as http://host:3128 or socks5h://host:1080")
            );
            url.password().into_iter().for_each(|password| secrets::register(&password.into()));
            builder = builder.proxy(Proxy::all(url.clone())?.no_proxy(NoProxy::from_env()));
        }
        Ok(builder.user_agent(concat!("pinchbot/", env!("CARGO_PKG_VERSION"))).build()?)
    }

    pub fn webhook(&self, account: &AccountSettings) -> Result<Option<Webhook>> {
        let channel = &account.channel;
        let locate_problem = |setting, problem| self.error_at(&account.key_of(setting), problem);
        let Some(url) = channel.webhook_url.clone() else { return Ok(None) };
        ensure!(account.connector.takes_webhook, locate_problem("webhookUrl", "this platform has no webhooks"));
        let secret = match &channel.webhook_secret {
            Some(secret) => secret.clone(),
            None if self.env.get("DATABASE_URL").is_some() => {
                return Err(locate_problem("webhookSecret", "every node needs the same one, so it must be set"));
            }
            None => random_code::<32>()?.into(),
        };
        ensure!(
            is_plain_name(secret.expose_secret()) && secret.expose_secret().len() <= 256,
            locate_problem(
                "webhookSecret",
                "expected 1 to 256 letters, digits, _ and -; leave it out to get a random one"
            )
        );
        secrets::register(&secret);
        let host = channel.webhook_host.unwrap_or(DEFAULT_HOST.into());
        let path = channel.webhook_path.as_deref().unwrap_or(url.path());
        Ok(Some(Webhook {
            listen_on: SocketAddr::new(host, channel.webhook_port.unwrap_or(DEFAULT_PORT)),
            path: format!("/{}", path.trim_start_matches('/')),
            url,
            secret,
        }))
    }
}
