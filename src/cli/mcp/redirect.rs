//! Waits for the redirect that ends a sign-in: from a browser on this machine, or pasted from one elsewhere.

use std::{
    io::{self, Write},
    net::{IpAddr, Ipv4Addr, SocketAddr},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use axum::{Router, http::Uri};
use pinchbot_host::mcp::Login;
use tokio::{
    io::{AsyncBufReadExt, BufReader, stdin},
    net::TcpListener,
    sync::mpsc,
    time::timeout,
};
use tracing::warn;
use url::{Host, Url};

const TIME_TO_SIGN_IN: Duration = Duration::from_secs(15 * 60);
const MAX_WAITING_VISITS: usize = 16;
const PAGE: &str = "You can close this page. The terminal says whether the sign-in has worked.";

/// Where the browser is sent, and the visits that arrive there.
pub struct Redirects {
    pub url: Url,
    /// It is closed if nothing listens at the address.
    visits: mpsc::Receiver<Url>,
}

impl Redirects {
    pub async fn open(configured: Option<&Url>) -> Result<Self> {
        let (url, socket) = match configured {
            Some(url) => (url.clone(), listen_at(url).await),
            None => {
                let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.context("cannot open a port")?;
                (format!("http://{}/callback", socket.local_addr()?).parse()?, Some(socket))
            }
        };
        let (report, visits) = mpsc::channel(MAX_WAITING_VISITS);
        if let Some(socket) = socket {
            let mut visited = url.clone();
            let note_visit = move |uri: Uri| async move {
                visited.set_query(uri.query());
                _ = report.send(visited).await;
                PAGE
            };
            tokio::spawn(axum::serve(socket, Router::new().fallback(note_visit)).into_future());
        }
        Ok(Self { url, visits })
    }

    pub async fn answer_to(&mut self, login: &Login) -> Result<Url> {
        timeout(TIME_TO_SIGN_IN, self.wait(login)).await.ok().context("no answer came in 15 minutes")?
    }

    async fn wait(&mut self, login: &Login) -> Result<Url> {
        let mut pasted = BufReader::new(stdin()).lines();
        let mut has_input = true;
        let mut is_listening = true;
        loop {
            tokio::select! {
                visit = self.visits.recv(), if is_listening => match visit {
                    Some(url) if login.is_answered_by(&url) => return Ok(url),
                    // A browser also asks for an icon.
                    Some(_) => {}
                    None => is_listening = false,
                },
                line = pasted.next_line(), if has_input => match line?.map(|line| Url::parse(line.trim())) {
                    Some(Ok(url)) if login.is_answered_by(&url) => return Ok(url),
                    Some(_) => writeln!(
                        io::stdout(),
                        "That is not the answer to this sign-in. Paste the whole address, which begins with {}:",
                        self.url
                    )?,
                    None => has_input = false,
                },
                else => bail!("no address was pasted"),
            }
        }
    }
}

/// Only a plain loopback address can be served here. The redirect to any other has to be pasted.
async fn listen_at(url: &Url) -> Option<TcpListener> {
    let ip: IpAddr = match url.host()? {
        Host::Domain("localhost") => Ipv4Addr::LOCALHOST.into(),
        Host::Domain(_) => return None,
        Host::Ipv4(ip) => ip.into(),
        Host::Ipv6(ip) => ip.into(),
    };
    if url.scheme() != "http" || !ip.is_loopback() {
        return None;
    }
    let address = SocketAddr::new(ip, url.port_or_known_default()?);
    let socket = TcpListener::bind(address).await;
    socket.inspect_err(|error| warn!("cannot listen on {address}, so the address has to be pasted: {error}")).ok()
}
