//! A Discord REST API and gateway on loopback, with one server unless more are added.
//!
//! As on Discord, ids grow with time, a session can be resumed but a new one is told nothing of the past,
//! and messages read over REST lack `guild_id` and `member`.

mod draft;
mod files;
mod gateway;
mod interactions;
mod kind;
mod members;
mod menu;
mod messages;
mod observe;
mod people;
mod permissions;
mod rest;
mod state;
mod trouble;
mod user_install;

use std::time::{Duration, Instant};

use axum::{
    Router,
    extract::DefaultBodyLimit,
    routing::{any, get},
};
use serde_json::{Value, json};

pub use draft::Draft;
pub use members::{
    ADD_REACTIONS, ADMINISTRATOR, ATTACH_FILES, BOT_ROLE_POSITION, CREATE_THREADS, KICK_MEMBERS, MANAGE_MESSAGES,
    MANAGE_ROLES, MANAGE_SERVER, PIN_MESSAGES, SEND_POLLS, SERVER_OWNER, TIME_OUT_MEMBERS,
};
pub use permissions::{READ_HISTORY, VIEW_CHANNEL};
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

/// As a fault's pattern, it matches the calls that carry a file.
pub const UPLOAD: &str = "(upload)";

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

    /// Names another address as the gateway's, such as that of a TLS front.
    pub fn move_gateway(&self, url: &str) {
        self.state.change(|state| state.gateway_url = url.replacen("http", "ws", 1));
    }

    /// The value for `channels.discord.apiRoot`.
    pub fn url(&self) -> &str {
        &self.server.url
    }

    pub fn channel(&self, name: &str) -> u64 {
        self.state.change(|state| state.add_channel(json!({"type": kind::TEXT, "name": name})))
    }

    /// A channel that a stored database already knows.
    pub fn channel_with_id(&self, id: u64, name: &str) {
        self.state.change(|state| state.add_channel(json!({"type": kind::TEXT, "name": name, "id": id.to_string()})));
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
        self.state.change(|state| {
            state.add_channel(json!({"type": kind::TEXT, "name": name, "guild_id": server.to_string()}))
        })
    }

    /// Sets what `/gateway/bot` recommends, and holds identifies to `max_concurrency` in each `interval`.
    pub fn recommend_shards(&self, count: u64, max_concurrency: u64, interval: Duration) {
        self.state.change(|State { sharding, .. }| {
            sharding.recommended = count;
            sharding.max_concurrency = max_concurrency;
            sharding.between_identifies = interval;
        });
    }

    pub fn forum(&self, name: &str) -> u64 {
        self.state.change(|state| state.add_channel(json!({"type": kind::FORUM, "name": name})))
    }

    /// A public thread, or a post if `parent` is a forum.
    pub fn thread(&self, parent: u64, name: &str) -> u64 {
        self.state.change(|state| {
            state.add_channel(json!({"type": kind::PUBLIC_THREAD, "name": name, "parent_id": parent.to_string()}))
        })
    }

    /// A public thread that begins with a message, whose id it has.
    pub fn thread_from(&self, parent: u64, message: u64, name: &str) {
        let id = message.to_string();
        let fields = json!({"type": kind::PUBLIC_THREAD, "id": id, "name": name, "parent_id": parent.to_string()});
        self.state.change(|state| state.add_channel(fields));
    }

    pub fn private_thread(&self, parent: u64, name: &str) -> u64 {
        self.state.change(|state| {
            state.add_channel(json!({"type": kind::PRIVATE_THREAD, "name": name, "parent_id": parent.to_string()}))
        })
    }

    /// The direct chat between this user and the bot.
    pub fn dm(&self, user: u64) -> u64 {
        self.state.change(|state| state.dm(user))
    }

    pub fn group_dm(&self) -> u64 {
        self.state.change(|state| state.add_channel(json!({"type": kind::GROUP_DM, "name": "Friends"})))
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

impl Drop for Discord {
    fn drop(&mut self) {
        self.drop_socket(Some(1001));
    }
}
