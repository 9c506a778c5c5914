//! The adapter against the fake Discord, with an inbox that records.

mod actions;
mod catch_up;
mod commands;
mod connection;
mod damaged;
mod envelopes;
mod files;
mod proxy;
mod public_channels;
mod sending;
mod shards;

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use async_trait::async_trait;
use pinchbot_common::{
    Backoff, Batch, Body, Bot, ChatId, Cursor, Envelope, Event, Fatal, Inbox, Outgoing, Part, Platform, SendError,
    Settings,
};
use pinchbot_fakes::{
    TEST_TIMEOUT, Watched,
    discord::{self as fake, TOKEN},
};
use tokio::task::JoinHandle;

use crate::client::{Discord, Timing};

const ANN: u64 = 700_000_000_000_001_001;
const BOB: u64 = 700_000_000_000_001_002;

const QUICK: Timing = Timing {
    timeout: TEST_TIMEOUT,
    backoff: Backoff::new(Duration::from_millis(2), Duration::from_millis(20)),
    stable_after: TEST_TIMEOUT,
    between_identifies: Duration::ZERO,
    between_previews: Duration::ZERO,
};

fn settings(api_root: &str) -> Settings {
    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    Settings {
        token: TOKEN.into(),
        api_root: Some(api_root.parse().unwrap()),
        link_preview: false,
        text_limit: None,
        webhook: None,
        http,
    }
}

/// Sending needs no gateway.
async fn world() -> (World, u64) {
    let world = World::new().await;
    let channel = world.fake.channel("general");
    (world, channel)
}

fn part(channel: u64, text: &str) -> Outgoing {
    Outgoing {
        address: ChatId::new(channel).into(),
        body: Body::Text(markup(text)),
        reply_to: None,
        ping: None,
        buttons: Vec::new(),
        replaces: None,
        interaction: None,
        nonce: text.chars().take(25).collect(),
        unconfirmed_since: None,
    }
}

fn kind(error: &SendError) -> &'static str {
    match error {
        SendError::RetryAfter(_) => "retry",
        SendError::Refused(_) => "refused",
        SendError::Forbidden(_) => "barred",
        SendError::Unavailable(_) => "unavailable",
        SendError::Unconfirmed(_) => "unconfirmed",
    }
}

fn markup(text: &str) -> Part {
    Part { markup: text.into() }
}

#[derive(Default)]
struct Record {
    bot: Option<Bot>,
    batches: Vec<Batch>,
    /// Without repeated messages, as in the real inbox.
    events: Vec<Event>,
    seen: HashSet<(String, String)>,
    cursors: HashMap<String, String>,
    /// While set, no batch is finished.
    stalled: bool,
}

impl Record {
    fn messages(&self) -> impl Iterator<Item = &Envelope> {
        self.events.iter().filter_map(|event| if let Event::Message(message) = event { Some(&**message) } else { None })
    }

    fn cursor(&self, channel: u64) -> Option<u64> {
        self.cursors.iter().find(|(name, _)| name.ends_with(&format!("/{channel}")))?.1.parse().ok()
    }
}

struct Recorder(Watched<Record>);

#[async_trait]
impl Inbox for Recorder {
    async fn accept(&self, batch: Batch) {
        self.0.until("the stall to end", |record| (!record.stalled).then_some(())).await;
        self.0.change(|record| {
            assert!(record.bot.is_some(), "a batch came before `connected`");
            for event in &batch.events {
                let is_new = match event {
                    Event::Message(message) => record
                        .seen
                        .insert((message.trusted.address.chat.to_string(), message.trusted.message.to_string())),
                    _ => true,
                };
                record.events.extend(is_new.then(|| event.clone()));
            }
            for Cursor { name, position } in batch.cursors.clone() {
                record.cursors.remove(&name);
                record.cursors.extend(position.map(|position| (name, position)));
            }
            record.batches.push(batch);
        });
    }

    async fn cursors(&self) -> Vec<Cursor> {
        self.0.read(|record| {
            record.cursors.clone().into_iter().map(|(name, at)| Cursor { name, position: Some(at) }).collect()
        })
    }

    async fn connected(&self, bot: Bot) {
        self.0.change(|record| record.bot = Some(bot));
    }
}

struct World {
    fake: fake::Discord,
    adapter: Arc<Discord>,
    record: Watched<Record>,
    listening: Option<JoinHandle<Fatal>>,
}

impl World {
    /// The bot is not listening yet.
    async fn new() -> Self {
        let fake = fake::Discord::start().await;
        let adapter = Arc::new(Discord::new(settings(fake.url()), QUICK).unwrap());
        Self { fake, adapter, record: Watched::default(), listening: None }
    }

    /// A listening bot, and a channel that was there before it.
    async fn running() -> (Self, u64) {
        let mut world = Self::new().await;
        let channel = world.fake.channel("general");
        world.start().await;
        (world, channel)
    }

    fn configure(&mut self, edit: impl FnOnce(&mut Settings, &mut Timing)) {
        let mut settings = settings(self.fake.url());
        let mut timing = QUICK;
        edit(&mut settings, &mut timing);
        self.adapter = Arc::new(Discord::new(settings, timing).unwrap());
    }

    fn listen(&mut self) {
        self.record.change(|record| record.bot = None);
        let adapter = self.adapter.clone();
        let inbox = Arc::new(Recorder(self.record.clone()));
        self.listening = Some(tokio::spawn(async move { adapter.listen(inbox).await }));
    }

    /// Returns what the inbox was told of the bot, once the server is known.
    async fn start(&mut self) -> Bot {
        self.listen();
        self.record.until("a session", |record| record.cursor(fake::SERVER_ID).and(record.bot.clone())).await
    }

    async fn kill(&mut self) {
        let listening = self.listening.take().unwrap();
        listening.abort();
        assert!(listening.await.unwrap_err().is_cancelled());
    }

    async fn fatal(&mut self) -> Fatal {
        tokio::time::timeout(TEST_TIMEOUT, self.listening.take().unwrap()).await.unwrap().unwrap()
    }

    async fn heard(&self, message: u64) -> Envelope {
        let id = message.to_string();
        let find = |record: &Record| record.messages().find(|found| found.trusted.message.as_str() == id).cloned();
        self.record.until("a message", find).await
    }

    /// Waits for the first event that `pick` takes.
    async fn event<T>(&self, pick: impl Fn(&Event) -> Option<T>) -> T {
        self.record.until("an event", |record| record.events.iter().find_map(&pick)).await
    }

    /// Waits for a press, and returns its envelope and data.
    async fn pressed(&self, interaction: u64) -> (Envelope, String) {
        self.event(|event| match event {
            Event::Press { envelope, data } if envelope.trusted.message.as_str() == interaction.to_string() => {
                Some(((**envelope).clone(), data.as_typed().to_owned()))
            }
            _ => None,
        })
        .await
    }

    /// Says something as Ann, and waits for it to arrive.
    async fn hear(&self, channel: u64, text: &str) -> Envelope {
        self.heard(self.fake.say(channel, ANN, text)).await
    }

    fn texts(&self) -> Vec<String> {
        self.record.read(|record| record.messages().map(|found| found.content.text.as_typed().to_owned()).collect())
    }

    fn cursor(&self, channel: u64) -> Option<u64> {
        self.record.read(|record| record.cursor(channel))
    }
}
