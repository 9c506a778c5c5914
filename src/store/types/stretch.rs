//! Which messages of a record are to be read.

use chrono::{DateTime, Utc};
use pinchbot_common::ThreadId;

use super::RecordedMessage;

/// A place in the order of a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RecordPosition {
    pub said_at: DateTime<Utc>,
    pub id: i64,
}

impl RecordPosition {
    pub fn of(message: &RecordedMessage) -> Self {
        Self { said_at: message.said_at, id: message.id }
    }

    /// Just before every message of this time.
    pub fn at(time: DateTime<Utc>) -> Self {
        Self { said_at: time, id: 0 }
    }
}

/// The messages between two positions, without those at the positions themselves.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub after: RecordPosition,
    pub before: RecordPosition,
    pub author: Option<Author>,
    pub thread: Option<ThreadId>,
}

impl Default for Stretch {
    /// The whole record.
    fn default() -> Self {
        Self {
            after: RecordPosition::at(DateTime::<Utc>::MIN_UTC),
            before: RecordPosition::at(DateTime::<Utc>::MAX_UTC),
            author: None,
            thread: None,
        }
    }
}

impl Stretch {
    /// Moves one end inwards, to just past this position.
    pub fn with_end(&self, end: End, position: RecordPosition) -> Self {
        match end {
            End::Oldest => Self { after: position, ..self.clone() },
            End::Newest => Self { before: position, ..self.clone() },
        }
    }
}

/// Whose messages are wanted.
#[derive(Clone, Debug)]
pub enum Author {
    Bot,
    /// By their id, or by a part of their name.
    Person(String),
}

/// One end of a stretch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Oldest,
    Newest,
}

impl End {
    pub fn other(self) -> Self {
        match self {
            Self::Oldest => Self::Newest,
            Self::Newest => Self::Oldest,
        }
    }
}
