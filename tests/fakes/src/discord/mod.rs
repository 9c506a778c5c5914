//! A Discord REST API and gateway with one server, on loopback.
//!
//! As on Discord, ids grow with time, a session can be resumed but a new one is told nothing of the past,
//! and messages read over REST lack `guild_id` and `member`.

mod draft;
mod gateway;
mod rest;
mod state;

use std::time::{Duration, Instant};

use axum::{Router, routing::any};
use serde_json::{Value, json};

pub use draft::Draft;
use state::{Frame, State};

use crate::{Watched, server::Server};

pub const TOKEN: &str = "OTAwMDAwMDAwMDAwMDAwMDAx.GfakeA.only-the-fake-discord-accepts-this";
pub const BOT_ID: u64 = 900_000_000_000_000_001;
pub const BOT_NAME: &str = "pinch_bot";
/// The role that Discord manages for the bot.
pub const BOT_ROLE: u64 = 900_000_000_000_000_002;
pub const SERVER_ID: u64 = 800_000_000_000_000_001;
pub const SERVER_NAME: &str = "Garden";

/// A message that the bot posted.
#[derive(Clone, Debug)]
pub struct Sent {
    pub id: u64,
    pub text: String,
    /// The request, as it came.
    pub body: Value,
    pub reply_to: Option<u64>,
    /// The label and data of each button that it has now.
    pub buttons: Vec<(String, String)>,
    pub at: Instant,
}

#[derive(Clone, Debug)]
pub struct Call {
    /// Such as `POST /channels/12/typing`, without the query.
    pub route: String,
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
            state.change(|state| state.gateway_url = url.replacen("http", "ws", 1));
            Router::new()
                .route("/", any(gateway::upgrade))
                .route("/resume", any(gateway::upgrade))
                .route("/api/v10/{*path}", any(rest::handle))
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

    pub fn delete_channel(&self, channel: u64) {
        self.state.change(|state| {
            let gone = state.channels.remove(&channel).unwrap();
            state.dispatch(if gone.is_thread() { "THREAD_DELETE" } else { "CHANNEL_DELETE" }, gone.json());
        });
    }
}

/// What people do. All of it also works while the bot is down.
impl Discord {
    /// Posts a plain message, and returns its id.
    pub fn say(&self, channel: u64, sender: u64, text: &str) -> u64 {
        self.message(channel, sender, text).send()
    }

    pub fn message(&self, channel: u64, sender: u64, text: &str) -> Draft<'_> {
        Draft::new(&self.state, channel, sender, text)
    }

    /// Several messages go in one bulk event.
    pub fn delete(&self, channel: u64, messages: &[u64]) {
        self.state.change(|state| {
            let place = state.channels.get_mut(&channel).unwrap();
            place.history.retain(|id, _| !messages.contains(id));
            let ids: Vec<_> = messages.iter().map(u64::to_string).collect();
            let (kind, event) = match ids.as_slice() {
                [id] => ("MESSAGE_DELETE", place.locate(json!({"id": id}))),
                _ => ("MESSAGE_DELETE_BULK", place.locate(json!({"ids": ids}))),
            };
            state.dispatch(kind, event);
        });
    }

    /// Presses a button, and returns the id of the interaction.
    pub fn press(&self, channel: u64, message: u64, sender: u64, data: &str) -> u64 {
        self.state.change(|state| {
            let id = state.next_id();
            let place = &state.channels[&channel];
            let mut event = place.locate(json!({
                "id": id.to_string(), "application_id": BOT_ID.to_string(), "type": 3, "token": format!("press-{id}"),
                "data": {"component_type": 2, "custom_id": data}, "message": place.history[&message],
            }));
            if place.in_server() {
                event["member"] = json!({"user": state::user(sender), "roles": []});
            } else {
                event["user"] = state::user(sender);
            }
            state.open_presses.insert(id, Instant::now());
            state.dispatch("INTERACTION_CREATE", event);
            id
        })
    }

    /// Sends any event, however malformed.
    pub fn dispatch(&self, kind: &str, data: Value) {
        self.state.change(|state| state.dispatch(kind, data));
    }
}

/// What the bot did.
impl Discord {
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

    /// Waits until a press has been answered in time.
    pub async fn wait_until_acknowledged(&self, press: u64) {
        let answered = |state: &State| (!state.open_presses.contains_key(&press)).then_some(());
        self.state.until("the answer to a press", answered).await;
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

    /// Waits until a socket is receiving events.
    pub async fn wait_until_connected(&self) {
        self.state.until("a gateway connection", |state| state.socket().map(drop)).await;
    }
}

/// What goes wrong.
impl Discord {
    /// The next call whose route contains `pattern` meets this fault. Faults queue up.
    pub fn fail_next(&self, pattern: &str, fault: Fault) {
        self.state.change(|state| state.faults.push((pattern.to_owned(), fault, 1)));
    }

    /// Every call whose route contains `pattern` meets this fault, until [`Discord::heal`].
    pub fn fail_always(&self, pattern: &str, fault: Fault) {
        self.state.change(|state| state.faults.push((pattern.to_owned(), fault, usize::MAX)));
    }

    /// Removes all REST faults.
    pub fn heal(&self) {
        self.state.change(|state| state.faults.clear());
    }

    /// Allows this many messages in each channel for each window, and announces it in `X-RateLimit` headers.
    pub fn limit_sends(&self, count: u32, window: Duration) {
        self.state.change(|state| state.send_limit = Some((count, window)));
    }

    /// Forgets every nonce, as Discord does after a few minutes.
    pub fn expire_nonces(&self) {
        self.state.change(|state| state.nonces.clear());
    }

    /// Closes the socket with this code, or with none. The session stays.
    pub fn drop_socket(&self, code: Option<u16>) {
        self.state.change(|state| state.hang_up(Frame::Close(code)));
    }

    /// Ends the session with opcode 9, so that what follows is lost until the bot identifies again.
    pub fn invalidate_session(&self) {
        self.state.change(|state| {
            state.hang_up(Frame::invalid_session());
            state.session = None;
        });
    }

    /// While set, each resume is closed with no status code.
    pub fn fail_resumes(&self, failing: bool) {
        self.state.change(|state| state.failing_resumes = failing);
    }

    /// Asks new sockets for heartbeats at this interval, and from now on answers them or not.
    pub fn set_heartbeat(&self, interval: Duration, answered: bool) {
        self.state.change(|state| state.heartbeat = Some((interval, answered)));
    }

    /// Turns the message content intent off. The application's flags show that only if `announced`.
    pub fn deny_content(&self, announced: bool) {
        self.state.change(|state| (state.content_denied, state.content_flag_off) = (true, announced));
    }

    /// Uses up the day's identifies, until `reset_after` has passed.
    pub fn exhaust_identifies(&self, reset_after: Duration) {
        self.state.change(|state| state.identifies_return_at = Some(Instant::now() + reset_after));
    }
}

impl Drop for Discord {
    fn drop(&mut self) {
        self.drop_socket(Some(1001));
    }
}
