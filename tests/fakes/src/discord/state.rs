//! All that the fake knows: channels, their history, the gateway sessions and the record of calls.

use std::{
    collections::{BTreeMap, HashMap},
    sync::LazyLock,
    time::{Duration, Instant},
};

use chrono::Utc;
use regex::Regex;
use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedSender;

use super::{
    BOT_ID, BOT_NAME, Call, Fault, SERVER_ID, Sent, files::Cdn, interactions::Interaction, kind, members::Members,
    user_install::FOREIGN_SERVER,
};

const DISCORD_EPOCH_MS: i64 = 1_420_070_400_000;
static USER_MENTION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"<@!?(\d{1,19})>").unwrap());

#[derive(Default)]
pub struct State {
    pub gateway_url: String,
    /// Besides the first.
    pub more_servers: Vec<u64>,
    pub last_id: u64,
    pub channels: BTreeMap<u64, Channel>,
    pub dms: HashMap<u64, u64>,
    pub roles: HashMap<u64, Vec<String>>,
    pub locales: HashMap<u64, String>,
    pub members: Members,
    /// The permissions that `@everyone` has lost.
    pub denied_to_everyone: u64,
    pub sent: HashMap<u64, Vec<Sent>>,
    pub sent_privately: HashMap<u64, Vec<Sent>>,
    pub reactions: HashMap<u64, Vec<String>>,
    pub nonces: HashMap<String, Value>,
    pub interactions: HashMap<u64, Interaction>,
    pub commands: Vec<Value>,
    pub allows_user_install: bool,
    pub cdn: Cdn,
    pub voice_denied: bool,
    pub calls: Vec<Call>,
    pub refusals: Vec<String>,
    /// A pattern, its fault, and how many more calls meet it.
    pub faults: Vec<(String, Fault, usize)>,
    pub send_limit: Option<(u32, Duration)>,
    /// For each channel, the sends in its window and the window's end.
    pub send_windows: HashMap<u64, (u32, Instant)>,
    /// By shard.
    pub sessions: BTreeMap<u64, Session>,
    pub sharding: Sharding,
    pub identifies: usize,
    pub resumes: usize,
    pub heartbeats: usize,
    pub failing_resumes: bool,
    pub heartbeat: Option<(Duration, bool)>,
    pub content_denied: bool,
    pub content_flag_off: bool,
    pub identifies_return_at: Option<Instant>,
}

#[derive(Default)]
pub struct Sharding {
    pub recommended: u64,
    pub required: u64,
    pub max_concurrency: u64,
    pub between_identifies: Duration,
    /// By a shard's id modulo `max_concurrency`.
    pub last_identify: HashMap<u64, Instant>,
}

pub const MESSAGE_CONTENT: u64 = 1 << 15;
pub const MEMBERS: u64 = 1 << 1;

pub struct Session {
    pub id: String,
    pub shards: u64,
    pub intents: u64,
    /// Every event so far, kept for a resume.
    pub events: Vec<String>,
    pub socket: Option<UnboundedSender<Frame>>,
}

impl Session {
    pub fn dispatch(&mut self, kind: &str, data: Value) {
        let event = json!({"op": 0, "t": kind, "s": self.events.len() + 1, "d": data}).to_string();
        if let Some(socket) = &self.socket {
            socket.send(Frame::Text(event.clone())).ok();
        }
        self.events.push(event);
    }

    /// Sends the socket its last frame.
    pub fn hang_up(&mut self, last: Frame) {
        if let Some(socket) = self.socket.take() {
            socket.send(last).ok();
        }
    }
}

pub enum Frame {
    Text(String),
    Close(Option<u16>),
}

impl Frame {
    pub fn invalid_session() -> Self {
        Self::Text(json!({"op": 9, "d": false}).to_string())
    }
}

pub struct Channel {
    pub fields: Value,
    pub archived: bool,
    pub locked: bool,
    pub history: BTreeMap<u64, Value>,
    /// The messages that only one person sees.
    pub private: BTreeMap<u64, Value>,
}

impl Channel {
    pub fn in_server(&self) -> bool {
        self.fields["type"] != kind::DM && self.fields["type"] != kind::GROUP_DM
    }

    pub fn is_thread(&self) -> bool {
        self.fields["type"] == kind::PUBLIC_THREAD || self.fields["type"] == kind::PRIVATE_THREAD
    }

    pub fn is_forum(&self) -> bool {
        self.fields["type"] == kind::FORUM
    }

    pub fn server(&self) -> Option<u64> {
        number(&self.fields["guild_id"])
    }

    pub fn json(&self) -> Value {
        self.fields.clone()
    }

    /// Adds the fields that tell where an event happened.
    pub fn locate(&self, mut event: Value) -> Value {
        event["channel_id"] = self.fields["id"].clone();
        if self.in_server() {
            event["guild_id"] = self.fields["guild_id"].clone();
        }
        event
    }
}

/// A user's name is `user` and the last four digits of the id.
pub fn user(id: u64) -> Value {
    let name = if id == BOT_ID { BOT_NAME.to_owned() } else { format!("user{}", id % 10_000) };
    json!({"id": id.to_string(), "username": name, "global_name": null, "discriminator": "0", "bot": id == BOT_ID})
}

/// A message that lacks only its id and place.
pub fn draft(sender: u64, text: &str) -> Value {
    let mentions: Vec<_> = USER_MENTION.captures_iter(text).map(|found| user(found[1].parse().unwrap())).collect();
    json!({
        "type": 0, "author": user(sender), "content": text, "timestamp": Utc::now(), "mentions": mentions,
        "mention_everyone": text.contains("@everyone"), "attachments": [], "embeds": [], "components": [], "flags": 0,
        "edited_timestamp": null, "pinned": false,
    })
}

impl State {
    pub fn next_id(&mut self) -> u64 {
        let now = (Utc::now().timestamp_millis() - DISCORD_EPOCH_MS).unsigned_abs() << 22;
        self.last_id = now.max(self.last_id + 1);
        self.last_id
    }

    pub fn add_channel(&mut self, mut fields: Value) -> u64 {
        let id = number(&fields["id"]).unwrap_or_else(|| self.next_id());
        fields["id"] = id.to_string().into();
        fields["last_message_id"] = Value::Null;
        let parent = number(&fields["parent_id"]).and_then(|parent| self.channels.get(&parent));
        let server = number(&fields["guild_id"]).or(parent.and_then(Channel::server)).unwrap_or(SERVER_ID);
        let mut channel =
            Channel { fields, archived: false, locked: false, history: BTreeMap::new(), private: BTreeMap::new() };
        if channel.in_server() {
            channel.fields["guild_id"] = server.to_string().into();
            if !channel.is_thread() {
                channel.fields["permission_overwrites"] = json!([]);
            }
            self.dispatch(if channel.is_thread() { "THREAD_CREATE" } else { "CHANNEL_CREATE" }, channel.json());
        }
        self.channels.insert(id, channel);
        id
    }

    pub fn dm(&mut self, with: u64) -> u64 {
        let known = self.dms.get(&with).copied();
        let id = known.unwrap_or_else(|| self.add_channel(json!({"type": kind::DM, "recipients": [user(with)]})));
        self.dms.insert(with, id);
        id
    }

    /// Puts a message in the channel's history and on the gateway. Returns its id.
    pub fn post(&mut self, channel: u64, mut message: Value, reply_to: Option<u64>) -> u64 {
        let id = self.next_id();
        let place = self.channels.get_mut(&channel).expect("the channel exists");
        message["id"] = id.to_string().into();
        message["channel_id"] = channel.to_string().into();
        if let Some(target) = reply_to {
            message["type"] = 19.into();
            message["message_reference"] = place.locate(json!({"type": 0, "message_id": target.to_string()}));
            message["referenced_message"] = place.history.get(&target).cloned().into();
            if let Some(quoted) = message["referenced_message"].as_object_mut() {
                quoted.remove("referenced_message");
            }
        }
        place.fields["last_message_id"] = id.to_string().into();
        place.archived = false;
        place.history.insert(id, message.clone());
        self.announce("MESSAGE_CREATE", channel, id);
        id
    }

    /// Puts a message on the gateway as it is now.
    pub fn announce(&mut self, kind: &str, channel: u64, message: u64) {
        let place = &self.channels[&channel];
        if let Some(private) = place.private.get(&message) {
            // Discord treats it as a direct message, wherever it is.
            return self.dispatch(kind, private.clone());
        }
        let mut event = place.locate(place.history[&message].clone());
        if place.in_server() {
            let sender = number(&event["author"]["id"]).and_then(|sender| self.roles.get(&sender));
            event["member"] = json!({"roles": sender.cloned().unwrap_or_default()});
            let pings_bot = event["mentions"].as_array().is_some_and(|users| users.contains(&user(BOT_ID)));
            if !pings_bot && self.sessions.values().any(|session| session.intents & MESSAGE_CONTENT == 0) {
                event["content"] = "".into();
                event["attachments"] = json!([]);
            }
        }
        self.dispatch(kind, event);
    }

    pub fn message_mut(&mut self, channel: u64, id: u64) -> Option<&mut Value> {
        let place = self.channels.get_mut(&channel)?;
        place.history.get_mut(&id).or(place.private.get_mut(&id))
    }

    /// Adds who caused an event: a member in a server, and otherwise a user.
    pub fn sign(&self, channel: u64, sender: u64, event: Value) -> Value {
        let place = &self.channels[&channel];
        let mut event = place.locate(event);
        if place.in_server() {
            event["member"] =
                json!({"user": user(sender), "roles": self.roles.get(&sender).cloned().unwrap_or_default()});
        } else {
            event["user"] = user(sender);
        }
        event
    }

    /// Goes to the shard of the event's server, if it asked for that kind.
    pub fn dispatch(&mut self, kind: &str, data: Value) {
        let server = number(&data["guild_id"]).or(number(&data["id"]).filter(|_| kind.starts_with("GUILD_")));
        if server == Some(FOREIGN_SERVER) && kind != "INTERACTION_CREATE" {
            return;
        }
        let intent = match (kind, server) {
            ("GUILD_MEMBER_ADD", _) => MEMBERS,
            ("MESSAGE_REACTION_ADD", Some(_)) => 1 << 10,
            ("MESSAGE_REACTION_ADD", None) => 1 << 13,
            ("MESSAGE_POLL_VOTE_ADD" | "MESSAGE_POLL_VOTE_REMOVE", Some(_)) => 1 << 24,
            ("MESSAGE_POLL_VOTE_ADD" | "MESSAGE_POLL_VOTE_REMOVE", None) => 1 << 25,
            _ => 0,
        };
        let owner =
            self.sessions.iter_mut().find(|(id, session)| shard_of(server.unwrap_or(0), session.shards) == **id);
        if let Some((_, session)) = owner.filter(|(_, session)| session.intents & intent == intent) {
            session.dispatch(kind, data);
        }
    }

    /// The shards whose sockets are receiving events.
    pub fn connected(&self) -> usize {
        self.sessions
            .values()
            .filter_map(|session| session.socket.as_ref())
            .filter(|socket| !socket.is_closed())
            .count()
    }

    pub fn sent(&self, channel: u64) -> &[Sent] {
        self.sent.get(&channel).map_or(&[], Vec::as_slice)
    }

    pub fn reactions(&self, message: u64) -> &[String] {
        self.reactions.get(&message).map_or(&[], Vec::as_slice)
    }

    pub fn calls(&self, pattern: &str) -> impl Iterator<Item = &Call> {
        self.calls.iter().filter(move |call| call.route.contains(pattern))
    }

    /// How long until the bot may identify again, if it may not now.
    pub fn identify_ban(&self) -> Option<Duration> {
        self.identifies_return_at?.checked_duration_since(Instant::now())
    }
}

pub fn shard_of(server: u64, shards: u64) -> u64 {
    (server >> 22) % shards
}

/// An id, which Discord writes as a string.
pub fn number(id: &Value) -> Option<u64> {
    id.as_str()?.parse().ok()
}
