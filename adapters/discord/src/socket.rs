//! One connection to the gateway: the upgrade, frames and heartbeats.
//!
//! serenity's sockets can be read only by its shard runner, which starts a task for each event, resumes without
//! delay or bound, hides close codes 4010 to 4012, and spins after a close with no code. So this module speaks
//! serenity's opcodes over a socket of the process's own HTTP client.

use std::time::Duration;

use futures::{SinkExt, StreamExt};
use reqwest::{StatusCode, Upgraded, Version, header};
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};
use serenity::constants::{GATEWAY_VERSION, Opcode};
use tokio::time::{self, Instant, sleep_until};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Message,
        handshake::client::generate_key,
        protocol::{Role, WebSocketConfig},
    },
};
use url::Url;

use crate::{
    rest::{self, Failure},
    wire::Dispatch,
};

/// Why a connection has ended.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Ended {
    #[error("Discord closed the connection with code {0}")]
    Closed(u16),
    #[error("Discord ended the session")]
    SessionOver,
    #[error("{0}")]
    Broken(String),
}

impl Ended {
    pub fn broken(reason: impl ToString) -> Self {
        Self::Broken(reason.to_string())
    }
}

/// What the gateway has delivered.
pub(crate) enum Received {
    Event(Dispatch),
    Resumed,
}

#[derive(Deserialize)]
struct Frame<'a> {
    op: Opcode,
    s: Option<u64>,
    t: Option<&'a str>,
    #[serde(borrow)]
    d: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Hello {
    heartbeat_interval: u32,
}

/// One open connection to the gateway.
pub(crate) struct Socket {
    stream: WebSocketStream<Upgraded>,
    timeout: Duration,
    heartbeat_interval: Duration,
    next_heartbeat: Instant,
    /// Any frame counts as a sign of life, since a heartbeat's acknowledgement may be queued behind many events.
    received_since_heartbeat: bool,
    /// The number of the last event that was received.
    pub sequence: Option<u64>,
}

impl Socket {
    /// Connects, and returns once Discord has sent its Hello.
    pub async fn open(http: &reqwest::Client, url: &str, timeout: Duration) -> Result<Self, Ended> {
        let opening = async {
            let mut stream = upgrade(http, url).await?;
            let text = next_text(&mut stream).await?;
            let frame: Frame = serde_json::from_str(&text).map_err(Ended::broken)?;
            let hello: Hello = serde_json::from_str(frame.d.map_or("null", RawValue::get)).map_err(Ended::broken)?;
            let heartbeat_interval = Duration::from_millis(hello.heartbeat_interval.into());
            let next_heartbeat = Instant::now() + heartbeat_interval / 2;
            Ok(Self {
                stream,
                timeout,
                heartbeat_interval,
                next_heartbeat,
                received_since_heartbeat: true,
                sequence: None,
            })
        };
        time::timeout(timeout, opening).await.map_err(|_| Ended::broken("the gateway did not say hello"))?
    }

    pub async fn send(&mut self, op: Opcode, data: Value) -> Result<(), Ended> {
        let frame = Message::text(json!({"op": op, "d": data}).to_string());
        time::timeout(self.timeout, self.stream.send(frame)).await.map_err(Ended::broken)?.map_err(Ended::broken)
    }

    /// Returns the next event, and sends heartbeats while it waits.
    pub async fn receive(&mut self) -> Result<Received, Ended> {
        loop {
            if self.received_since_heartbeat && self.next_heartbeat <= Instant::now() {
                self.received_since_heartbeat = false;
                self.next_heartbeat = Instant::now() + self.heartbeat_interval;
                self.send_heartbeat().await?;
            }
            tokio::select! {
                biased;
                text = next_text(&mut self.stream) => {
                    self.received_since_heartbeat = true;
                    if let Some(received) = self.read(&text?).await? {
                        return Ok(received);
                    }
                }
                () = sleep_until(self.next_heartbeat) => if !self.received_since_heartbeat {
                    return Err(Ended::broken("a heartbeat went unanswered"));
                },
            }
        }
    }

    async fn send_heartbeat(&mut self) -> Result<(), Ended> {
        self.send(Opcode::Heartbeat, self.sequence.into()).await
    }

    async fn read(&mut self, text: &str) -> Result<Option<Received>, Ended> {
        let Ok(frame) = serde_json::from_str::<Frame>(text) else {
            tracing::warn!("skipped an unreadable frame from Discord");
            return Ok(None);
        };
        self.sequence = frame.s.or(self.sequence);
        let data = frame.d.map_or("null", RawValue::get);
        match (frame.op, frame.t) {
            (Opcode::Dispatch, Some("RESUMED")) => return Ok(Some(Received::Resumed)),
            (Opcode::Dispatch, Some(kind)) => match Dispatch::parse(kind, data) {
                Ok(event) => return Ok(event.map(Received::Event)),
                Err(error) => tracing::warn!(kind, %error, "skipped an unreadable event from Discord"),
            },
            (Opcode::Heartbeat, _) => self.send_heartbeat().await?,
            (Opcode::InvalidSession, _) if data != "true" => return Err(Ended::SessionOver),
            (Opcode::InvalidSession | Opcode::Reconnect, _) => return Err(Ended::broken("Discord asked to reconnect")),
            _ => {}
        }
        Ok(None)
    }
}

async fn upgrade(http: &reqwest::Client, url: &str) -> Result<WebSocketStream<Upgraded>, Ended> {
    let mut url = Url::parse(url).map_err(Ended::broken)?;
    let scheme = if url.scheme() == "ws" { "http" } else { "https" };
    url.set_scheme(scheme).map_err(|()| Ended::broken("the gateway's address is not a WebSocket's"))?;
    url.set_query(Some(&format!("v={GATEWAY_VERSION}&encoding=json")));
    let request = http
        .get(url)
        .version(Version::HTTP_11)
        .header(header::USER_AGENT, rest::BOT_USER_AGENT)
        .header(header::CONNECTION, "Upgrade")
        .header(header::UPGRADE, "websocket")
        .header(header::SEC_WEBSOCKET_VERSION, "13")
        .header(header::SEC_WEBSOCKET_KEY, generate_key());
    let broken = |error| Ended::broken(Failure::from(error));
    let response = request.send().await.map_err(broken)?;
    if response.status() != StatusCode::SWITCHING_PROTOCOLS {
        return Err(Ended::Broken(format!("the gateway answered {}", response.status())));
    }
    let config = WebSocketConfig::default().read_buffer_size(16 * 1024);
    Ok(WebSocketStream::from_raw_socket(response.upgrade().await.map_err(broken)?, Role::Client, Some(config)).await)
}

async fn next_text(
    stream: &mut WebSocketStream<Upgraded>,
) -> Result<impl std::ops::Deref<Target = str> + use<>, Ended> {
    loop {
        match stream.next().await.transpose().map_err(Ended::broken)? {
            Some(Message::Text(text)) => return Ok(text),
            Some(Message::Close(Some(frame))) => return Err(Ended::Closed(frame.code.into())),
            Some(Message::Close(None)) | None => return Err(Ended::broken("Discord closed the connection")),
            Some(_) => {}
        }
    }
}
