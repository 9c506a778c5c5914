//! What a chat showed.

use chrono::{DateTime, Utc};
use pinchbot_base::{provenance::Source, scope::SessionKey};
use pinchbot_common::{Address, MessageId, UserId};
use serde::{Deserialize, Serialize};

/// One message in a chat's record.
#[derive(Clone, Debug, PartialEq)]
pub struct RecordedMessage {
    /// It is 0 until the message is stored. Ids only grow, but old messages may be stored after newer ones.
    pub id: i64,
    /// Whose record it is in: the first session of a room, or of the owner's private chat.
    pub chat: SessionKey,
    /// The chat itself, or one of its topics or threads.
    pub session: SessionKey,
    /// Empty if it is not known.
    pub account: String,
    /// `None` if it is not known.
    pub address: Option<Address>,
    /// `None` if it is not known, and for a command from the menu.
    pub message: Option<MessageId>,
    /// Empty for the bot, and if it is not known.
    pub author: UserId,
    /// The author chose it. It is empty for the bot, and if it is not known.
    pub author_name: String,
    /// The bot wrote it.
    pub is_ours: bool,
    /// In whole seconds. Messages of one second are in the order of their ids.
    pub said_at: DateTime<Utc>,
    pub source: Source,
    /// With the names of its files, what it was forwarded from, and its transcript.
    pub text: String,
    /// For a message of the bot's in a room: whom it answered, or whose job it came from.
    pub asker: Option<UserId>,
}

impl RecordedMessage {
    /// A message of which nothing else is known.
    pub fn new(session: &SessionKey, said_at: DateTime<Utc>, source: Source, text: String) -> Self {
        Self {
            id: 0,
            chat: session.chat(),
            session: session.clone(),
            account: String::new(),
            address: None,
            message: None,
            author: UserId::new(""),
            author_name: String::new(),
            is_ours: false,
            said_at,
            source,
            text,
            asker: None,
        }
    }
}

/// In whose record a message of the bot's is kept, once it is delivered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Recording {
    /// It is said in the conversation that made it.
    In {
        session: SessionKey,
        source: Source,
        /// As in [`RecordedMessage`].
        #[serde(default, skip_serializing_if = "Option::is_none")]
        asker: Option<UserId>,
    },
    /// It comes from another chat or from the command line, and only its address shows whose it is.
    WhereShown,
}

impl Recording {
    pub fn is_within(&self, chat: &SessionKey) -> bool {
        matches!(self, Self::In { session, .. } if session.is_within(chat))
    }
}

/// How much one chat's record holds.
pub struct RecordSize {
    pub chat: SessionKey,
    pub messages: i64,
    pub oldest: DateTime<Utc>,
}
