//! Who will read what a turn says. Code fixes this from trusted fields, and no setting changes it.

use std::fmt::{self, Write};

use pinchbot_common::{ChatId, Trusted, Venue};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    /// The owner alone.
    Private,
    Shared(Room),
}

/// A group, a channel, a private thread or a guest's direct chat. It is also the name of the room's folder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Room(String);

/// Names one history, in which one turn runs at a time.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SessionKey(pub String);

impl Scope {
    /// `chat` is the id that the chat had when it was first seen.
    pub fn of(platform: &str, chat: &ChatId, message: &Trusted, from_owner: bool) -> Self {
        match (&message.venue, &message.address.thread) {
            (Venue::Direct, _) if from_owner => Self::Private,
            (Venue::PrivateThread(_), Some(thread)) => Self::Shared(Room::new(platform, thread.as_str())),
            _ => Self::Shared(Room::new(platform, chat.as_str())),
        }
    }

    pub fn session(&self, agent: &str, message: &Trusted) -> SessionKey {
        SessionKey(match (self, &message.address.thread) {
            (Self::Private, _) => format!("{agent}:main"),
            (Self::Shared(room), None) => format!("{agent}:{room}"),
            (Self::Shared(room), Some(thread)) => format!("{agent}:{room}:{thread}"),
        })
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
}

impl fmt::Display for Room {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl SessionKey {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}
