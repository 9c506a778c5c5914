//! A proxy that speaks HTTP and SOCKS5 on one port. It forwards to loopback only, and looks up no name.

use std::{
    io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
};

use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    task::{JoinHandle, JoinSet},
};

use crate::Watched;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Connect,
    AbsoluteForm,
    Socks5,
}

/// One connection, whether or not it was forwarded.
#[derive(Clone, Debug)]
pub struct Passage {
    pub way: Way,
    /// `host:port`
    pub target: String,
    /// All that the client has sent the target.
    pub sent: Vec<u8>,
}

pub struct Proxy {
    address: SocketAddr,
    passages: Watched<Vec<Passage>>,
    task: JoinHandle<()>,
}

type Client = BufReader<TcpStream>;

impl Proxy {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let passages = Watched::<Vec<Passage>>::default();
        let record = passages.clone();
        let task = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((client, _)) = listener.accept().await {
                connections.spawn(serve(BufReader::new(client), record.clone()));
            }
        });
        Self { address, passages, task }
    }

    /// `scheme` is `http`, `socks5` or `socks5h`.
    pub fn url(&self, scheme: &str) -> String {
        format!("{scheme}://{}", self.address)
    }

    pub fn passages(&self) -> Vec<Passage> {
        self.passages.read(Vec::clone)
    }

    /// How often this text has gone through, unencrypted, towards a target.
    pub fn carried(&self, text: &str) -> usize {
        self.passages().iter().map(|passage| String::from_utf8_lossy(&passage.sent).matches(text).count()).sum()
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn serve(mut client: Client, passages: Watched<Vec<Passage>>) -> io::Result<()> {
    let is_socks = client.fill_buf().await?.first() == Some(&5);
    let passage = if is_socks { read_socks(&mut client).await? } else { read_http(&mut client).await? };
    let index = passages.change(|all| {
        all.push(passage.clone());
        all.len() - 1
    });
    let address = passage.target.replace("localhost:", "127.0.0.1:").parse::<SocketAddr>();
    let server = match address.ok().filter(|address| address.ip().is_loopback()) {
        Some(address) => TcpStream::connect(address).await.ok(),
        None => None,
    };
    let greeting: &[u8] = match (passage.way, server.is_some()) {
        (Way::Socks5, true) => &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0],
        (Way::Socks5, false) => &[5, 2, 0, 1, 0, 0, 0, 0, 0, 0],
        (Way::Connect, true) => b"HTTP/1.1 200 OK\r\n\r\n",
        (Way::AbsoluteForm, true) => b"",
        (_, false) => b"HTTP/1.1 502 Bad Gateway\r\ncontent-length: 0\r\n\r\n",
    };
    client.write_all(greeting).await?;
    let Some(mut server) = server else { return Ok(()) };
    server.set_nodelay(true).and(client.get_ref().set_nodelay(true))?;
    server.write_all(&passage.sent).await?;

    let (mut from_client, mut to_client) = tokio::io::split(client);
    let (mut from_server, mut to_server) = server.split();
    let upstream = async {
        let mut buffer = vec![0; 16 * 1024];
        while let count @ 1.. = from_client.read(&mut buffer).await? {
            passages.change(|all| all[index].sent.extend(&buffer[..count]));
            to_server.write_all(&buffer[..count]).await?;
        }
        Ok(())
    };
    tokio::select! {
        outcome = upstream => outcome,
        outcome = tokio::io::copy(&mut from_server, &mut to_client) => outcome.map(drop),
    }
}

/// A request in absolute form goes on as it is, which every HTTP server must accept.
async fn read_http(client: &mut Client) -> io::Result<Passage> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") && client.read_line(&mut head).await? > 0 {}
    let target = head.split(' ').nth(1).ok_or(io::ErrorKind::InvalidData)?;
    if head.starts_with("CONNECT ") {
        return Ok(Passage { way: Way::Connect, target: target.into(), sent: Vec::new() });
    }
    let target =
        target.strip_prefix("http://").and_then(|url| url.split('/').next()).ok_or(io::ErrorKind::InvalidData)?;
    Ok(Passage { way: Way::AbsoluteForm, target: target.into(), sent: head.into_bytes() })
}

async fn read_socks(client: &mut Client) -> io::Result<Passage> {
    let _version = client.read_u8().await?;
    let _methods = read_counted(client).await?;
    client.write_all(&[5, 0]).await?;
    let host = match client.read_u32().await?.to_be_bytes() {
        [5, 1, 0, 1] => Ipv4Addr::from(client.read_u32().await?).to_string(),
        [5, 1, 0, 3] => String::from_utf8_lossy(&read_counted(client).await?).into(),
        [5, 1, 0, 4] => format!("[{}]", Ipv6Addr::from(client.read_u128().await?)),
        _ => return Err(io::ErrorKind::InvalidData.into()),
    };
    Ok(Passage { way: Way::Socks5, target: format!("{host}:{}", client.read_u16().await?), sent: Vec::new() })
}

async fn read_counted(client: &mut Client) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; client.read_u8().await?.into()];
    client.read_exact(&mut bytes).await.map(|_| bytes)
}
