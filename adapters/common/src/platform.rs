//! The seam between the core and a platform. The core never asks which platform it has.

use std::{error::Error, sync::Arc, time::Duration};

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{Address, ChatId, Event, MessageId, UserId};

pub type BoxError = Box<dyn Error + Send + Sync>;

/// All that start-up knows of a platform.
#[derive(Clone, Copy, Debug)]
pub struct Connector {
    /// Its key under `channels`, and the prefix of its ids: `telegram`.
    pub name: &'static str,
    /// As people write it: `Telegram`.
    pub title: &'static str,
    /// Other prefixes that its ids may carry in a config.
    pub aliases: &'static [&'static str],
    /// Its rooms are channels in servers, and not groups on their own.
    pub has_servers: bool,
    pub token_variable: &'static str,
    /// Ends the sentence "Get a token …".
    pub token_source: &'static str,
    /// Does no I/O: a bad token shows when the platform listens.
    pub build: fn(Settings) -> Result<Arc<dyn Platform>, BoxError>,
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub token: SecretString,
    pub api_root: Option<Url>,
    pub link_preview: bool,
    /// Lowers the platform's own limit on a message's length.
    pub text_limit: Option<usize>,
    /// Shared by the whole process. It has no overall deadline, so each request sets its own.
    pub http: reqwest::Client,
}

#[async_trait]
pub trait Platform: Send + Sync {
    /// Hands events to the inbox, in order, riding out every fault that can pass. Dropping the future disconnects.
    async fn listen(&self, inbox: Arc<dyn Inbox>) -> Fatal;

    /// Fits Markdown to what the platform can show, in parts that it will accept.
    fn render(&self, markdown: &str) -> Vec<Part>;

    /// Sends one part, first waiting as long as the platform's known limits require. The caller retries.
    async fn send(&self, outgoing: &Outgoing) -> Result<MessageId, SendError>;

    /// Finds or opens the direct chat with a person.
    async fn direct_chat(&self, user: &UserId) -> Result<ChatId, SendError>;

    /// Reacts with this emoji, or with the default ack where the platform lacks it.
    async fn react(&self, address: &Address, message: &MessageId, emoji: &str) -> Result<(), SendError>;

    /// Takes back what [`Platform::react`] did with the same arguments.
    async fn unreact(&self, address: &Address, message: &MessageId, emoji: &str) -> Result<(), SendError>;

    /// Shows the bot as typing, and returns when to call again.
    async fn typing(&self, address: &Address) -> Result<Duration, SendError>;

    async fn remove_buttons(&self, address: &Address, message: &MessageId) -> Result<(), SendError>;

    /// If the platform would keep this group's ordinary messages from the bot: what the owner must do about it.
    async fn hearing_advice(&self, chat: &ChatId) -> Option<String>;
}

/// The core, as a listening platform sees it.
#[async_trait]
pub trait Inbox: Send + Sync {
    /// Returns once the batch is on disk, however long that takes. Only then may the platform be told that we have it.
    /// A message that was accepted before is ignored.
    async fn accept(&self, batch: Batch);

    /// The latest position that was accepted for each cursor.
    async fn cursors(&self) -> Vec<Cursor>;

    /// Called when the token has been accepted, before the first batch.
    async fn connected(&self, bot: Bot);
}

#[derive(Clone, Debug, Default)]
pub struct Batch {
    pub events: Vec<Event>,
    /// Saved in the same transaction as the events.
    pub cursors: Vec<Cursor>,
}

/// How far an adapter has read something. Both fields are its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cursor {
    pub name: String,
    pub position: String,
}

#[derive(Clone, Debug)]
pub struct Bot {
    pub handle: String,
    /// Opens a direct chat with the bot and sends `/start CODE`, once the code is appended.
    pub start_link: Option<String>,
    /// Opens the bot's profile, or adds it to a server.
    pub link: String,
    /// Set when name triggers will not work in groups: what the owner must do about it.
    pub hearing_advice: Option<String>,
}

/// Why a platform stopped listening. Trying again unchanged would not help.
#[derive(Debug, thiserror::Error)]
pub enum Fatal {
    #[error("the token was refused")]
    TokenRefused,
    #[error("{0}")]
    Other(String),
}

/// One message's worth of a reply.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    /// In the platform's own markup.
    pub markup: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Button {
    pub label: String,
    /// Comes back in the press. At most 64 bytes.
    pub data: String,
}

#[derive(Clone, Debug)]
pub struct Outgoing {
    pub address: Address,
    pub part: Part,
    /// Dropped, and the part sent anyway, where it cannot be honoured.
    pub reply_to: Option<MessageId>,
    pub buttons: Vec<Button>,
    /// The same on every try of this part and on no other part. At most 25 ASCII characters.
    pub nonce: String,
    /// Set when an earlier try, made after this time, may have arrived.
    pub unconfirmed_since: Option<DateTime<Utc>>,
}

/// Each variant exists because the caller does something different about it.
#[derive(Debug, thiserror::Error)]
pub enum SendError {
    #[error("rate limited for {0:?}")]
    RetryAfter(Duration),
    #[error("refused: {0}")]
    Refused(BoxError),
    /// It did not arrive, and a later try may.
    #[error("unavailable: {0}")]
    Unavailable(BoxError),
    #[error("no answer came, so it may have arrived: {0}")]
    Unconfirmed(BoxError),
}
