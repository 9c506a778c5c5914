//! The adapter against a fake Telegram.

mod actions;
mod damaged;
mod envelopes;
mod files;
mod media;
mod polling;
mod previews;
mod sending;
mod webhooks;

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use pinchbot_common::{
    Address, Batch, Body, Bot, Button, ChatId, Cursor, Envelope, Event, Fatal, Inbox, Outgoing, Part, Platform,
    Settings, ThreadId, Untrusted,
};
use pinchbot_fakes::{Watched, telegram as fake};
use tokio::{net::TcpSocket, task::JoinHandle};
use url::Url;

use crate::{
    client::Telegram,
    timing::{TIMING, Timing},
};

const ANN: i64 = 11;
const GROUP: i64 = -1_000_000_000_500;

const QUICK: Timing = Timing { first_retry: Duration::from_millis(1), max_retry: Duration::from_millis(5), ..TIMING };

#[derive(Default)]
struct Heard {
    bot: Option<Bot>,
    events: Vec<Event>,
    /// While this is set, `accept` does not return.
    disk_is_busy: bool,
}

struct Recorder(Watched<Heard>);

#[async_trait]
impl Inbox for Recorder {
    async fn accept(&self, batch: Batch) {
        assert!(self.0.read(|heard| heard.bot.is_some()), "a batch came before `connected`");
        self.0.change(|heard| heard.events.extend(batch.events));
        self.0.until("the disk", |heard| (!heard.disk_is_busy).then_some(())).await;
    }

    async fn cursors(&self) -> Vec<Cursor> {
        Vec::new()
    }

    async fn connected(&self, bot: Bot) {
        self.0.change(|heard| heard.bot = Some(bot));
    }
}

struct World {
    telegram: fake::Telegram,
    adapter: Arc<Telegram>,
    heard: Watched<Heard>,
}

impl World {
    async fn new() -> Self {
        Self::with(QUICK, |_| {}).await
    }

    async fn with(timing: Timing, adjust: impl FnOnce(&mut Settings)) -> Self {
        let telegram = fake::Telegram::start().await;
        let mut settings = Settings {
            token: fake::TOKEN.into(),
            api_root: Some(telegram.url().parse().unwrap()),
            link_preview: false,
            text_limit: None,
            webhook: None,
            http: reqwest::Client::builder().no_proxy().build().unwrap(),
        };
        adjust(&mut settings);
        Self { telegram, adapter: Arc::new(Telegram::new(&settings, timing).unwrap()), heard: Watched::default() }
    }

    async fn listening() -> Self {
        let world = Self::new().await;
        world.listen();
        world
    }

    /// Keeps to the limits of Telegram's own server, while it still talks to the fake.
    async fn official() -> Self {
        let mut world = Self::new().await;
        Arc::get_mut(&mut world.adapter).unwrap().is_self_hosted = false;
        world
    }

    fn listen(&self) -> JoinHandle<Fatal> {
        let adapter = self.adapter.clone();
        let inbox = Arc::new(Recorder(self.heard.clone()));
        tokio::spawn(async move { adapter.listen(inbox).await })
    }

    /// What has come since the last call, once every update is confirmed.
    async fn events(&self) -> Vec<Event> {
        self.telegram.wait_until_confirmed().await;
        self.heard.change(|heard| std::mem::take(&mut heard.events))
    }

    async fn texts(&self) -> Vec<String> {
        let text = |event| match event {
            Event::Message(envelope) => envelope.content.text.as_typed().to_owned(),
            other => panic!("expected a message: {other:?}"),
        };
        self.events().await.into_iter().map(text).collect()
    }

    async fn hear(&self, draft: fake::Draft<'_>) -> Envelope {
        draft.send();
        match self.events().await.pop() {
            Some(Event::Message(envelope)) => *envelope,
            other => panic!("expected a message: {other:?}"),
        }
    }
}

fn address(chat: i64, topic: Option<i64>) -> Address {
    Address { chat: ChatId::new(chat), thread: topic.map(ThreadId::new) }
}

fn part(markup: &str) -> Part {
    Part { markup: markup.into() }
}

fn button(label: &str) -> Button {
    Button { label: label.into(), data: label.to_lowercase() }
}

fn outgoing(chat: i64, markup: &str) -> Outgoing {
    Outgoing {
        address: address(chat, None),
        body: Body::Text(part(markup)),
        reply_to: None,
        ping: None,
        buttons: Vec::new(),
        replaces: None,
        interaction: None,
        nonce: "1".into(),
        unconfirmed_since: None,
    }
}

fn typed(text: &Option<Untrusted>) -> Option<&str> {
    text.as_ref().map(Untrusted::as_typed)
}

/// A loopback port that refuses connections for as long as the socket is held.
fn closed_port() -> (TcpSocket, Url) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    (socket, url.parse().unwrap())
}
