//! Looks a host up once, checks the answer, and connects to just what was checked, directly or through the proxy.

use std::{
    io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use futures::{FutureExt, future::select_ok};
use hyper_util::client::{
    legacy::connect::{
        HttpConnector,
        proxy::{SocksV5, Tunnel},
    },
    proxy::matcher::{Intercept, Matcher},
};
use pinchbot_base::tls::Certificates;
use tokio::{
    net::TcpStream,
    task::spawn_blocking,
    time::{sleep, timeout},
};
use tower_service::Service;
use url::{Host, Url};

use super::{
    WebConfig,
    rules::{Rules, is_public},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// How long one of a host's addresses is tried before the next is tried as well.
const HEAD_START: Duration = Duration::from_millis(300);
const MAX_ADDRESSES: usize = 8;

/// Makes the connections to addresses that a model or a page chose.
pub struct Network {
    rules: Rules,
    trust_proxy_dns: bool,
    proxies: Matcher,
    pub(super) certificates: Certificates,
    pub(super) look_up: fn(&str) -> io::Result<Vec<IpAddr>>,
}

/// How a checked host is reached.
#[derive(Debug)]
pub(super) enum Route {
    Direct(Vec<IpAddr>),
    /// The proxy, and what it is asked for.
    Proxied(Box<Intercept>, Host),
}

impl Network {
    /// Without a `proxy`, the usual proxy variables apply.
    pub fn new(config: &WebConfig, proxy: Option<&Url>, certificates: Certificates) -> Result<Self> {
        let proxies = match proxy {
            Some(proxy) => {
                Matcher::builder().all(proxy.as_str()).build_strict().ok().context("the proxy's URL is not usable")?
            }
            None => Matcher::from_env(),
        };
        let look_up = |name: &str| Ok((name, 0).to_socket_addrs()?.map(|address| address.ip()).collect());
        Ok(Self {
            rules: config.allow_hosts.clone(),
            trust_proxy_dns: config.trust_proxy_dns,
            proxies,
            certificates,
            look_up,
        })
    }

    /// Refuses a URL that is known to be local without a lookup. A lookup would already tell the name's owner
    /// something.
    pub fn check_without_lookup(&self, url: &Url) -> Result<()> {
        let host = url.host().context("that URL has no host")?.to_owned();
        let addresses: Vec<IpAddr> = match &host {
            Host::Ipv4(address) => vec![(*address).into()],
            Host::Ipv6(address) => vec![(*address).into()],
            Host::Domain(name) if name.trim_end_matches('.').rsplit('.').next() == Some("localhost") => {
                vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]
            }
            Host::Domain(_) => return Ok(()),
        };
        ensure!(addresses.into_iter().any(|address| self.rules.allow(&host, address)), refusal(&host));
        Ok(())
    }

    pub(super) async fn connect(&self, host: &Host, port: u16) -> Result<TcpStream> {
        let connecting = async {
            let route = self.route(host, port).await?;
            let is_direct = matches!(route, Route::Direct(_));
            let stream = dial(route, port).await.map_err(|why| anyhow!("cannot connect to {host}: {why}"))?;
            // This machine's own public address is refused too, because from inside it leads past the firewall.
            let peer = stream.peer_addr()?.ip();
            let is_listed = self.rules.lists_name(host) || self.rules.lists_address(peer);
            ensure!(!is_direct || is_listed || peer != stream.local_addr()?.ip(), refusal(host));
            Ok(stream)
        };
        timeout(CONNECT_TIMEOUT, connecting)
            .await
            .map_err(|_| anyhow!("cannot connect to {host}: it does not answer"))?
    }

    pub(super) async fn route(&self, host: &Host, port: u16) -> Result<Route> {
        let addresses = match host.clone() {
            Host::Ipv4(address) => vec![address.into()],
            Host::Ipv6(address) => vec![address.into()],
            Host::Domain(name) => {
                let look_up = self.look_up;
                spawn_blocking(move || look_up(&name)).await?.unwrap_or_default()
            }
        };
        ensure!(addresses.iter().all(|address| self.rules.allow(host, *address)), refusal(host));

        // Only the port tells whether the proxy for http or for https applies.
        let target = format!("{}://{host}:{port}", if port == 80 { "http" } else { "https" });
        let proxy = self.proxies.intercept(&target.parse().ok().context("that is not a valid host")?);
        // To a proxy elsewhere, a local address would mean another machine.
        let Some(proxy) = proxy.filter(|_| addresses.iter().copied().all(is_public)) else {
            ensure!(!addresses.is_empty(), "the host {host} was not found");
            return Ok(Route::Direct(addresses));
        };
        let by_name =
            self.trust_proxy_dns || proxy.uri().scheme_str() == Some("socks5h") || self.rules.lists_name(host);
        if by_name {
            let may_be_local = addresses.is_empty() && is_local_name(host) && !self.rules.lists_name(host);
            ensure!(!may_be_local, refusal(host));
            return Ok(Route::Proxied(proxy.into(), host.clone()));
        }
        // IPv4 is preferred, because not every proxy has IPv6.
        let target = match addresses.iter().min_by_key(|address| address.is_ipv6()) {
            Some(IpAddr::V4(address)) => Host::Ipv4(*address),
            Some(IpAddr::V6(address)) => Host::Ipv6(*address),
            None => bail!("the host {host} was not found; if only the proxy can find it, see tools.web.trustProxyDns"),
        };
        Ok(Route::Proxied(proxy.into(), target))
    }
}

fn refusal(host: &Host) -> String {
    format!("{host} is a local or private address; only the owner can allow it, in tools.web.allowHosts")
}

/// For a name that only the proxy can look up, its form is all there is to go by.
fn is_local_name(host: &Host) -> bool {
    const ENDINGS: [&str; 8] = ["localhost", "localdomain", "local", "internal", "lan", "home", "corp", "arpa"];
    host.to_string().trim_end_matches('.').rsplit_once('.').is_none_or(|(_, ending)| ENDINGS.contains(&ending))
}

pub(super) async fn dial(route: Route, port: u16) -> Result<TcpStream> {
    let stream = match route {
        Route::Direct(addresses) => {
            let attempts = addresses.into_iter().take(MAX_ADDRESSES).zip(0..).map(|(address, place)| {
                sleep(HEAD_START * place).then(move |()| TcpStream::connect(SocketAddr::new(address, port))).boxed()
            });
            select_ok(attempts).await.map_err(|error| anyhow!("{}", error.kind()))?.0
        }
        Route::Proxied(proxy, host) => connect_through_proxy(&proxy, &host, port).await?,
    };
    stream.set_nodelay(true)?;
    Ok(stream)
}

async fn connect_through_proxy(proxy: &Intercept, host: &Host, port: u16) -> Result<TcpStream> {
    let target = format!("http://{host}:{port}").parse()?;
    let mut connector = HttpConnector::new();
    connector.enforce_http(false);
    let stream = match proxy.uri().scheme_str() {
        Some("http") => {
            let mut tunnel = Tunnel::new(proxy.uri().clone(), connector);
            if let Some(credentials) = proxy.basic_auth() {
                tunnel = tunnel.with_auth(credentials.clone());
            }
            tunnel.call(target).await.map_err(|why| why.to_string())
        }
        Some("socks5" | "socks5h") => {
            let mut socks = SocksV5::new(proxy.uri().clone(), connector);
            if let Some((user, password)) = proxy.raw_auth() {
                socks = socks.with_auth(user.into(), password.into());
            }
            socks.call(target).await.map_err(|why| why.to_string())
        }
        _ => bail!("the web tools need an http, socks5 or socks5h proxy"),
    };
    Ok(stream.map_err(|why| anyhow!("the proxy failed ({why})"))?.into_inner())
}
