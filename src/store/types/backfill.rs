//! Stored rows on their way into the record.

use chrono::{DateTime, Utc};
use pinchbot_base::{provenance::Source, scope::SessionKey};
use pinchbot_common::Envelope;
use pinchbot_model::Message;

use super::{MessageStatus, Task};

/// Rows that have yet to be read into the record.
#[derive(Clone)]
pub struct Backfill {
    /// The session whose history they are in. `None` for the inbox.
    pub session: Option<SessionKey>,
    pub next_row: i64,
    pub last_row: i64,
    /// When the last message was written that has been read from the history.
    pub asked_at: DateTime<Utc>,
    pub asked_source: Source,
}

/// A row of the inbox. Whatever is damaged in it is `None`.
pub struct OldInboxRow {
    pub id: i64,
    pub account: String,
    pub session: SessionKey,
    pub status: Option<MessageStatus>,
    pub is_internal: bool,
    pub envelope: Option<Envelope>,
    /// Chatter has none.
    pub task: Option<Task>,
}

/// A row of a session's history.
pub struct OldHistoryRow {
    pub position: i64,
    /// `None` if it is damaged.
    pub message: Option<Message>,
    /// `None` if none was stored.
    pub source: Option<Source>,
    pub saved_at: DateTime<Utc>,
}
