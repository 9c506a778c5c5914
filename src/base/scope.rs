//! Who will read what a turn says. Code fixes this from trusted fields, and no setting changes it.

use std::fmt::{self, Write};

use pinchbot_common::{ChatId, Trusted, Venue};
use serde::{Deserialize, Serialize};

/// Who can read a chat: the owner alone, or a room.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    /// The owner alone.
    Private,
    Shared(Room),
}

/// A group, a channel, a private thread or a guest's direct chat. It is also the name of the room's folder.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Room(String);

/// Names one history, in which one turn runs at a time.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SessionKey(pub String);

/// What a session is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SessionKind {
    /// The owner's private conversation, or a topic in their direct chat.
    Main,
    /// A room, or a topic or thread in one.
    Room,
    /// A job, a heartbeat, BOOT.md or a subagent.
    Background,
}

impl Scope {
    /// `chat` is the id that the chat had when it was first seen.
    pub fn of(platform: &str, chat: &ChatId, message: &Trusted, from_owner: bool) -> Self {
        match (&message.venue, &message.address.thread) {
            (Venue::Direct, _) if from_owner => Self::Private,
            (Venue::PrivateThread(_), Some(thread)) => Self::Shared(Room::new(platform, thread.as_str())),
            _ => Self::Shared(Room::new(platform, chat.as_str())),
        }
    }

    /// Returns the key of the chat as a whole. The keys of its topics, and of other bot accounts in it, add to this
    /// after a colon.
    pub fn first_session(&self, agent: &str) -> SessionKey {
        SessionKey(match self {
            Self::Private => format!("{agent}:main"),
            Self::Shared(room) => format!("{agent}:{room}"),
        })
    }

    /// Returns the key of the session that a message belongs to. `account` is the id of a named bot account.
    pub fn session(&self, agent: &str, account: Option<&str>, message: &Trusted) -> SessionKey {
        let mut key = self.first_session(agent);
        let thread = message.address.thread.as_ref();
        // Outside topics, the owner has one conversation with all the bots.
        if *self != Self::Private || thread.is_some() {
            key.0.extend(account.map(|account| format!(":@{account}")));
        }
        match thread {
            Some(thread) => key.thread(thread.as_str()),
            None => key,
        }
    }
}

impl Room {
    /// Whatever the id holds, the result is one harmless folder name, and no other id gives the same.
    pub fn new(platform: &str, id: &str) -> Self {
        let mut name = format!("{platform}-");
        for byte in id.bytes() {
            match byte {
                b'0'..=b'9' | b'a'..=b'z' | b'-' => name.push(byte.into()),
                _ => _ = write!(name, "%{byte:02x}"),
            }
        }
        Self(name)
    }

    /// `None` if no room can have a folder of this name.
    pub fn of_folder(name: &str) -> Option<Self> {
        let is_allowed = |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'z' | b'-' | b'%');
        (name.contains('-') && name.bytes().all(is_allowed)).then(|| Self(name.to_owned()))
    }
}

impl fmt::Display for Room {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl SessionKey {
    /// All keys that add to an agent's id or to another key sort between these two, since `;` follows `:`.
    pub fn bounds_of(start: &str) -> [Self; 2] {
        [':', ';'].map(|end| Self(format!("{start}{end}")))
    }

    pub fn agent(&self) -> &str {
        self.0.split(':').next().unwrap_or_default()
    }

    /// Returns the first session of the chat that this session belongs to.
    pub fn chat(&self) -> Self {
        let end = self.0.match_indices(':').nth(1).map_or(self.0.len(), |(at, _)| at);
        Self(self.0.split_at(end).0.to_owned())
    }

    /// `None` for a session of the owner's private chat.
    pub fn room(&self) -> Option<Room> {
        self.0.split(':').nth(1).filter(|_| !self.is_private()).map(|name| Room(name.to_owned()))
    }

    /// The id of the named bot account that the session belongs to.
    pub fn account(&self) -> Option<&str> {
        self.0.split(':').nth(2)?.strip_prefix('@')
    }

    /// Returns the key of a topic or thread in this session's chat.
    pub fn thread(&self, id: &str) -> Self {
        Self(format!("{}:{id}", self.0))
    }

    /// Returns the key for background work that belongs to this session and has a history of its own.
    pub fn background(&self, name: &str) -> Self {
        Self(format!("{}:~{name}", self.0))
    }

    /// The name of the background work that the session is for, if it is for any.
    pub fn background_name(&self) -> Option<&str> {
        self.0.rsplit_once(":~").map(|(_, name)| name)
    }

    /// Whether it is such work of that very session, and not of one of its topics.
    pub fn is_background_of(&self, session: &Self) -> bool {
        self.0.starts_with(&session.background("").0)
    }

    pub fn for_subagent(&self) -> Self {
        self.background(&format!("sub-{:08x}", fastrand::u32(..)))
    }

    pub fn is_private(&self) -> bool {
        self.0.split(':').nth(1) == Some("main")
    }

    /// Whether it is a topic in the owner's direct chat.
    pub fn is_private_topic(&self) -> bool {
        self.kind() == SessionKind::Main && *self != self.chat()
    }

    pub fn kind(&self) -> SessionKind {
        if self.0.contains(":~") {
            return SessionKind::Background;
        }
        if self.is_private() { SessionKind::Main } else { SessionKind::Room }
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.0.strip_prefix(&other.0).is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}
