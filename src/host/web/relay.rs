//! A SOCKS5 server on loopback, through which a client reaches only what [`Network`] allows.
//!
//! The client hands over names and looks up none, so each redirect, script and socket is checked without its help.

use std::{
    collections::VecDeque,
    io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use anyhow::{Result, bail, ensure};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional},
    net::{TcpListener, TcpStream},
    task::JoinSet,
    time::{sleep, timeout},
};
use tokio_util::task::AbortOnDropHandle;
use url::{Host, Url};

use super::Network;

/// This is more than a browser keeps open for ordinary pages. Each takes two file descriptors.
const MAX_CONNECTIONS: usize = 192;
const MAX_REMEMBERED_FAILURES: usize = 32;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

const VERSION: u8 = 5;
const NO_AUTHENTICATION: u8 = 0;
const SUCCEEDED: u8 = 0;
const FAILED: u8 = 1;
const CONNECT: u8 = 1;
const IPV4: u8 = 1;
const NAME: u8 = 3;
const IPV6: u8 = 4;

/// A running SOCKS5 server. It serves until it is dropped.
pub struct Relay {
    pub address: SocketAddr,
    failures: Arc<Failures>,
    _task: AbortOnDropHandle<()>,
}

/// The reasons why recent connections failed, which SOCKS cannot pass on.
#[derive(Default)]
struct Failures(Mutex<VecDeque<(Target, String)>>);

type Target = (Host, u16);

impl Relay {
    pub async fn start(network: Arc<Network>) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let address = listener.local_addr()?;
        let failures = Arc::<Failures>::default();
        let task = AbortOnDropHandle::new(tokio::spawn(listen(listener, network, failures.clone())));
        Ok(Self { address, failures, _task: task })
    }

    /// Why the latest connection to this URL's host failed, if it did.
    pub fn failure(&self, url: &Url) -> Option<String> {
        let target = (url.host()?.to_owned(), url.port_or_known_default()?);
        let failures = self.failures.0.lock().unwrap_or_else(PoisonError::into_inner);
        failures.iter().find(|(failed, _)| *failed == target).map(|(_, why)| why.clone())
    }
}

impl Failures {
    fn note(&self, target: Target, why: Option<String>) {
        let mut failures = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        failures.retain(|(failed, _)| *failed != target);
        if let Some(why) = why {
            failures.push_front((target, why));
            failures.truncate(MAX_REMEMBERED_FAILURES);
        }
    }
}

async fn listen(listener: TcpListener, network: Arc<Network>, failures: Arc<Failures>) {
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            Some(_) = connections.join_next() => {}
            accepted = listener.accept(), if connections.len() < MAX_CONNECTIONS => match accepted {
                Ok((client, _)) => drop(connections.spawn(serve(client, network.clone(), failures.clone()))),
                // There is no file descriptor left for now.
                Err(_) => sleep(Duration::from_millis(100)).await,
            },
        }
    }
}

async fn serve(mut client: TcpStream, network: Arc<Network>, failures: Arc<Failures>) -> Result<()> {
    client.set_nodelay(true)?;
    let (host, port) = timeout(HANDSHAKE_TIMEOUT, read_target(&mut client)).await??;
    let server = network.connect(&host, port).await;
    failures.note((host, port), server.as_ref().err().map(ToString::to_string));
    let outcome = if server.is_ok() { SUCCEEDED } else { FAILED };
    // No client needs the address and port that we connected from, so they are zeros.
    client.write_all(&[VERSION, outcome, 0, IPV4, 0, 0, 0, 0, 0, 0]).await?;
    copy_bidirectional(&mut client, &mut server?).await?;
    Ok(())
}

async fn read_target(client: &mut TcpStream) -> Result<Target> {
    ensure!(client.read_u8().await? == VERSION, "not SOCKS5");
    let _methods = read_counted(client).await?;
    client.write_all(&[VERSION, NO_AUTHENTICATION]).await?;
    let host = match client.read_u32().await?.to_be_bytes() {
        [VERSION, CONNECT, 0, IPV4] => Host::Ipv4(client.read_u32().await?.into()),
        [VERSION, CONNECT, 0, IPV6] => Host::Ipv6(client.read_u128().await?.into()),
        [VERSION, CONNECT, 0, NAME] => {
            // Chromium sends addresses as names too.
            let name = String::from_utf8(read_counted(client).await?)?;
            name.parse::<Ipv6Addr>().map(Host::Ipv6).or_else(|_| Host::parse(&name))?
        }
        _ => bail!("not a request to connect"),
    };
    Ok((host, client.read_u16().await?))
}

async fn read_counted(client: &mut TcpStream) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; client.read_u8().await?.into()];
    client.read_exact(&mut bytes).await.map(|_| bytes)
}
