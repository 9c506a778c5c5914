//! What is to be sent, and to whom.

use std::fmt;

use chrono::{DateTime, Utc};
use pinchbot_common::{Address, Body, Button, ChatId, Interaction, MessageId, Ping, ThreadId, UserId};
use serde::{Deserialize, Serialize};

use super::Recording;

/// Parts for one destination go out in order, and no destination waits for another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Destination {
    pub account: String,
    pub recipient: Recipient,
}

/// A chat, or a person whose direct chat is looked up when sending.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Recipient {
    Chat(Address),
    /// Someone whose direct chat has yet to be looked up.
    Person(UserId),
}

impl fmt::Display for Recipient {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Chat(Address { chat, thread: None }) => write!(formatter, "{chat}"),
            Self::Chat(Address { chat, thread: Some(thread) }) => write!(formatter, "{chat}:topic:{thread}"),
            Self::Person(person) => write!(formatter, "user:{person}"),
        }
    }
}

impl Recipient {
    /// Reads what it displays as, and OpenClaw's `channel:ID`.
    pub fn parse(written: &str, is_id: fn(&str) -> bool) -> Option<Self> {
        let chat = |chat, thread: Option<&str>| {
            Self::Chat(Address { chat: ChatId::new(chat), thread: thread.map(ThreadId::new) })
        };
        match written.split(':').collect::<Vec<_>>()[..] {
            ["user", id] if is_id(id) => Some(Self::Person(UserId::new(id))),
            [id] | ["channel" | "group", id] if is_id(id) => Some(chat(id, None)),
            [id, "topic", thread] | ["channel" | "group", id, "topic", thread] if is_id(id) && is_id(thread) => {
                Some(chat(id, Some(thread)))
            }
            _ => None,
        }
    }
}

/// A piece of an outbound message that fits one message on its platform.
#[derive(Debug, Serialize, Deserialize)]
pub struct OutboundPart {
    pub body: Body,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reply_to: Option<MessageId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ping: Option<UserId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub buttons: Vec<Vec<Button>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaces: Option<MessageId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub interaction: Option<Interaction>,
    /// The run of a job that has failed if this is refused.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recording: Option<Recording>,
}

impl OutboundPart {
    pub fn answers_a_call(&self) -> bool {
        self.interaction.as_ref().is_some_and(|interaction| interaction.is_call)
    }
}

/// A part that waits in the outbox.
pub struct QueuedPart {
    pub id: i64,
    pub at: DateTime<Utc>,
    pub part: OutboundPart,
    pub tries: Tries,
}

/// How a part that will not go out has fared so far.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Tries {
    /// In a row, while the platform answered other calls.
    pub failures: i64,
    /// Its chat has been told that it could not be sent.
    pub is_announced: bool,
}

/// Markdown, files and buttons for a chat, before they are split into parts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct OutboundMessage {
    pub markdown: String,
    /// Files and polls, which follow the text.
    pub enclosures: Vec<Body>,
    /// Goes on the first part.
    pub reply_to: Option<MessageId>,
    /// Whom the first part mentions and notifies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ping: Option<Ping>,
    /// The preview whose place the first part takes.
    pub replaces: Option<MessageId>,
    /// In rows, on the last part of the text.
    pub buttons: Vec<Vec<Button>>,
    /// The menu command that it answers.
    pub interaction: Option<Interaction>,
    /// The run of a job that has failed if this is refused.
    pub run: Option<i64>,
    /// `None` for a notice, which no record keeps.
    pub recording: Option<Recording>,
}

impl From<String> for OutboundMessage {
    fn from(markdown: String) -> Self {
        Self { markdown, ..Self::default() }
    }
}
