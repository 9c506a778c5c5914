//! A Discord REST API and gateway on loopback, with one server unless more are added.
//!
//! As on Discord, ids grow with time, a session can be resumed but a new one is told nothing of the past,
//! and messages read over REST lack `guild_id` and `member`.

mod draft;
mod files;
mod gateway;
mod interactions;
mod menu;
mod messages;
mod people;
mod rest;
mod state;
mod trouble;

use std::time::{Duration, Instant};

use axum::{
    Router,
    extract::DefaultBodyLimit,
    routing::{any, get},
};
use serde_json::{Value, json};

pub use draft::Draft;
use state::State;

use crate::{Watched, server::Server};

pub const TOKEN: &str = "OTAwMDAwMDAwMDAwMDAwMDAx.GfakeA.only-the-fake-discord-accepts-this";
pub const BOT_ID: u64 = 900_000_000_000_000_001;
pub const BOT_NAME: &str = "pinch_bot";
/// The role that Discord manages for the bot.
pub const BOT_ROLE: u64 = 900_000_000_000_000_002;
pub const SERVER_ID: u64 = 800_000_000_000_000_001;
pub const SERVER_NAME: &str = "Garden";

/// A message that the bot posted, as it is now.
#[derive(Clone, Debug)]
pub struct Sent {
    pub id: u64,
    pub text: String,
    /// The request, as it came.
    pub body: Value,
    pub reply_to: Option<u64>,
    /// The label and data of each button that it has now.
    pub buttons: Vec<(String, String)>,
    pub files: Vec<File>,
    /// The texts that it had before, oldest first.
    pub earlier: Vec<String>,
    /// The interaction that it answers.
    pub interaction: Option<u64>,
    pub at: Instant,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    pub name: String,
    pub content_type: String,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug)]
pub struct Call {
    /// Such as `POST /channels/12/typing`, without the query.
    pub route: String,
    /// For an upload, its `payload_json`.
    pub body: Value,
    pub at: Instant,
}

/// What happens to a REST call in place of the usual.
#[derive(Clone, Debug)]
pub enum Fault {
    RateLimit {
        retry_after: Duration,
        global: bool,
    },
    Error {
        status: u16,
        code: u32,
    },
    /// Nothing is done, and no answer comes.
    Hang,
    /// The call takes effect, and the answer is a 502.
    LostResponse,
}

pub struct Discord {
    server: Server,
    state: Watched<State>,
}

/// Setting the scene.
impl Discord {
    pub async fn start() -> Self {
        let state = Watched::<State>::default();
        let server = Server::start(|url| {
            state.change(|state| (state.gateway_url, state.cdn.url) = (url.replacen("http", "ws", 1), url.into()));
            Router::new()
                .route("/", any(gateway::upgrade))
                .route("/resume", any(gateway::upgrade))
                .route("/api/v10/{*path}", any(rest::handle))
                .route("/attachments/{*path}", get(files::serve))
                .route("/stickers/{*path}", get(files::serve))
                .layer(DefaultBodyLimit::max(files::REQUEST_BYTES))
                .with_state(state.clone())
        });
        Self { server: server.await, state }
    }

    /// The value for `channels.discord.apiRoot`.
    pub fn url(&self) -> &str {
        &self.server.url
    }

    pub fn channel(&self, name: &str) -> u64 {
        self.state.change(|state| state.add_channel(json!({"type": 0, "name": name})))
    }

    /// Adds a server. Each goes to the shard after that of the last.
    pub fn add_server(&self) -> u64 {
        self.state.change(|state| {
            let id = SERVER_ID + ((state.more_servers.len() as u64 + 1) << 22);
            state.more_servers.push(id);
            state.dispatch("GUILD_CREATE", gateway::server(state, id));
            id
        })
    }

    pub fn channel_in(&self, server: u64, name: &str) -> u64 {
        self.state.change(|state| state.add_channel(json!({"type": 0, "name": name, "guild_id": server.to_string()})))
    }

    /// Sets what `/gateway/bot` recommends, and holds identifies to `max_concurrency` in each `interval`.
    pub fn recommend_shards(&self, count: u64, max_concurrency: u64, interval: Duration) {
        self.state.change(|State { sharding, .. }| {
            (sharding.recommended, sharding.max_concurrency, sharding.between_identifies) =
                (count, max_concurrency, interval);
        });
    }

    pub fn forum(&self, name: &str) -> u64 {
        self.state.change(|state| state.add_channel(json!({"type": 15, "name": name})))
    }

    /// A public thread, or a post if `parent` is a forum.
    pub fn thread(&self, parent: u64, name: &str) -> u64 {
        self.state.change(|state| state.add_channel(json!({"type": 11, "name": name, "parent_id": parent.to_string()})))
    }

    pub fn private_thread(&self, parent: u64, name: &str) -> u64 {
        self.state.change(|state| state.add_channel(json!({"type": 12, "name": name, "parent_id": parent.to_string()})))
    }

    /// The direct chat between this user and the bot.
    pub fn dm(&self, user: u64) -> u64 {
        self.state.change(|state| state.dm(user))
    }

    pub fn group_dm(&self) -> u64 {
        self.state.change(|state| state.add_channel(json!({"type": 3, "name": "Friends"})))
    }

    /// Takes a thread off the list that a new session is given.
    pub fn archive(&self, thread: u64) {
        self.state.change(|state| state.channels.get_mut(&thread).unwrap().archived = true);
    }

    /// Empties every channel without telling the bot, so that a long run does not grow.
    pub fn forget_history(&self) {
        self.state.change(|state| state.channels.values_mut().for_each(|channel| channel.history.clear()));
    }

    pub fn delete_channel(&self, channel: u64) {
        self.state.change(|state| {
            let gone = state.channels.remove(&channel).unwrap();
            state.dispatch(if gone.is_thread() { "THREAD_DELETE" } else { "CHANNEL_DELETE" }, gone.json());
        });
    }
}

/// What the bot did.
impl Discord {
    /// What everyone in the channel sees, less what the bot has deleted.
    pub fn sent(&self, channel: u64) -> Vec<Sent> {
        self.state.read(|state| state.sent(channel).to_vec())
    }

    pub fn texts(&self, channel: u64) -> Vec<String> {
        self.sent(channel).into_iter().map(|sent| sent.text).collect()
    }

    /// Waits for the first message in the channel that contains `text`.
    pub async fn wait_for_text(&self, channel: u64, text: &str) -> Sent {
        let find = |state: &State| state.sent(channel).iter().find(|sent| sent.text.contains(text)).cloned();
        self.state.until(&format!("{text:?} on Discord"), find).await
    }

    /// Waits until the channel has been sent at least `count` messages, and returns them all.
    pub async fn wait_for_sent(&self, channel: u64, count: usize) -> Vec<Sent> {
        let enough = |state: &State| (state.sent(channel).len() >= count).then(|| state.sent(channel).to_vec());
        self.state.until(&format!("{count} messages on Discord"), enough).await
    }

    /// The bot's reactions to a message. A custom emoji is `name:id`.
    pub fn reactions(&self, message: u64) -> Vec<String> {
        self.state.read(|state| state.reactions(message).to_vec())
    }

    pub async fn wait_for_reactions(&self, message: u64, emoji: &[&str]) {
        let matches = |state: &State| (state.reactions(message) == emoji).then_some(());
        self.state.until(&format!("the reactions {emoji:?}"), matches).await;
    }

    /// Waits until a press or a command has had its first response in time.
    pub async fn wait_until_acknowledged(&self, interaction: u64) {
        let answered = |state: &State| state.interactions[&interaction].original.map(drop);
        self.state.until("the response to an interaction", answered).await;
    }

    /// What only the person who asked sees.
    pub fn sent_privately(&self, channel: u64) -> Vec<Sent> {
        self.state.read(|state| state.sent_privately.get(&channel).cloned().unwrap_or_default())
    }

    /// Waits for the first private answer in the channel that contains `text`.
    pub async fn wait_for_private_text(&self, channel: u64, text: &str) -> Sent {
        let find =
            |state: &State| state.sent_privately.get(&channel)?.iter().find(|sent| sent.text.contains(text)).cloned();
        self.state.until(&format!("{text:?} in private on Discord"), find).await
    }

    /// Whether a command still shows "thinking…".
    pub fn is_thinking(&self, interaction: u64) -> bool {
        self.state.read(|state| state.is_thinking(interaction))
    }

    pub async fn wait_until_done_thinking(&self, interaction: u64) {
        self.wait_until_acknowledged(interaction).await;
        self.state.until("an answer or a dismissal", |state| (!state.is_thinking(interaction)).then_some(())).await;
    }

    /// The global commands, as Discord lists them.
    pub fn commands(&self) -> Vec<Value> {
        self.state.read(|state| state.commands.clone())
    }

    pub async fn wait_for_command(&self, name: &str) -> Value {
        self.state.until(name, |state| state.commands.iter().find(|command| command["name"] == name).cloned()).await
    }

    pub fn pins(&self, channel: u64) -> Vec<u64> {
        self.state.read(|state| {
            state.channels[&channel]
                .history
                .iter()
                .filter(|(_, message)| message["pinned"] == true)
                .map(|(id, _)| *id)
                .collect()
        })
    }

    /// The id and name of each public thread or post.
    pub fn threads(&self, parent: u64) -> Vec<(u64, String)> {
        self.state.read(|state| {
            let all = state.channels.iter().map(|(id, channel)| (*id, &channel.fields));
            let public =
                all.filter(|(_, fields)| fields["type"] == 11 && state::number(&fields["parent_id"]) == Some(parent));
            public.map(|(id, fields)| (id, fields["name"].as_str().unwrap().to_owned())).collect()
        })
    }

    /// The REST calls whose route contains `pattern`.
    pub fn calls(&self, pattern: &str) -> Vec<Call> {
        self.state.read(|state| state.calls(pattern).cloned().collect())
    }

    pub async fn wait_for_calls(&self, pattern: &str, count: usize) {
        self.state.until(pattern, |state| (state.calls(pattern).count() >= count).then_some(())).await;
    }

    /// Each request that broke one of Discord's rules, with the reason. Injected faults are not listed.
    pub fn refusals(&self) -> Vec<String> {
        self.state.read(|state| state.refusals.clone())
    }

    /// Tries, whether or not they succeeded.
    pub fn identifies(&self) -> usize {
        self.state.read(|state| state.identifies)
    }

    /// Tries, whether or not they succeeded.
    pub fn resumes(&self) -> usize {
        self.state.read(|state| state.resumes)
    }

    pub async fn wait_for_resumes(&self, count: usize) {
        self.state.until("a resume", |state| (state.resumes >= count).then_some(())).await;
    }

    pub async fn wait_for_heartbeats(&self, count: usize) {
        self.state.until("a heartbeat", |state| (state.heartbeats >= count).then_some(())).await;
    }

    /// Waits until there are exactly this many shards, and all are connected.
    pub async fn wait_for_shards(&self, count: usize) {
        let all = |state: &State| state.sessions.values().all(|session| session.shards == count as u64);
        self.state.until("the shards", |state| (all(state) && state.connected() == count).then_some(())).await;
    }
}

impl Drop for Discord {
    fn drop(&mut self) {
        self.drop_socket(Some(1001));
    }
}
