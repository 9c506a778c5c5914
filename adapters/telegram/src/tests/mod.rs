//! The adapter against a fake Telegram.

mod envelopes;
mod polling;
mod sending;

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use pinchbot_common::{Batch, Bot, Cursor, Envelope, Event, Fatal, Inbox, Platform, Settings};
use pinchbot_fakes::{Watched, telegram as fake};
use tokio::{net::TcpSocket, task::JoinHandle};
use url::Url;

use crate::{TIMING, Telegram, Timing};

const ANN: i64 = 11;
const GROUP: i64 = -1_000_000_000_500;

const QUICK: Timing =
    Timing { first_retry: Duration::from_millis(1), longest_retry: Duration::from_millis(5), ..TIMING };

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

    fn listen(&self) -> JoinHandle<Fatal> {
        let (adapter, inbox) = (self.adapter.clone(), Arc::new(Recorder(self.heard.clone())));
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

/// A loopback port that refuses connections for as long as the socket is held.
fn closed_port() -> (TcpSocket, Url) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    (socket, url.parse().unwrap())
}
