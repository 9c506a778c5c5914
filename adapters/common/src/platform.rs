//! The interface between the engine and a platform. The engine never asks which platform it has.

use crate::{Bot, Clearance, Moderation, Rank, Role, Trusted};
use std::{error::Error, net::SocketAddr, path::PathBuf, sync::Arc, time::Duration};

use async_trait::async_trait;
use secrecy::SecretString;
use url::Url;

use crate::{
    Action, Address, Attachment, CallLimits, ChatId, Checkup, CheckupError, Event, Interaction, MenuCommand,
    MenuLanguages, MessageId, Outgoing, Part, Ping, PollLimits, Preview, SentPoll, ServerId, ThreadId, UserId, Venue,
};

/// Any error, boxed so that the engine need not name an adapter's libraries.
pub type BoxError = Box<dyn Error + Send + Sync>;

/// Describes a platform and builds its adapter. Start-up needs nothing else.
#[derive(Clone, Copy, Debug)]
pub struct Connector {
    /// Its key under `channels`, and the prefix of its ids: `telegram`. Lower-case letters only, since folders
    /// and variables are named after it.
    pub name: &'static str,
    /// Its name as people write it, such as `Telegram`.
    pub title: &'static str,
    /// Other prefixes that its ids may carry in a config.
    pub aliases: &'static [&'static str],
    /// Whether a text can be one of its ids. A user name must not pass, because anyone could take it.
    pub is_id: fn(&str) -> bool,
    /// Its group chats are channels in servers.
    pub has_servers: bool,
    pub takes_webhook: bool,
    pub token_variable: &'static str,
    /// The words that complete the sentence "Get a token …".
    pub token_source: &'static str,
    /// Builds the adapter. It does no I/O, so a bad token is found only when the platform listens.
    pub build: fn(Settings) -> Result<Arc<dyn Platform>, BoxError>,
}

impl Connector {
    /// Whether this is the platform's name or one of its aliases.
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || self.aliases.contains(&name)
    }
}

/// What an adapter needs in order to connect.
#[derive(Clone, Debug)]
pub struct Settings {
    pub token: SecretString,
    pub api_root: Option<Url>,
    pub link_preview: bool,
    /// Lowers the platform's own limit on a message's length.
    pub text_limit: Option<usize>,
    /// The core sets it only for a platform whose connector takes one.
    pub webhook: Option<Webhook>,
    /// This client uses the proxy and follows no redirect. It has no overall timeout, so each request sets its own.
    pub http: reqwest::Client,
}

/// The settings for receiving updates by webhook instead of by polling.
#[derive(Clone, Debug)]
pub struct Webhook {
    /// The public address that the platform calls.
    pub url: Url,
    pub listen_on: SocketAddr,
    pub path: String,
    /// A call that lacks this secret is rejected. It is never blank.
    pub secret: SecretString,
}

/// A file that a platform is ready to hand over.
pub enum Download {
    /// A successful response whose body has not been read. The caller limits its size and time, and strips the URL from
    /// errors.
    Response(reqwest::Response),
    /// A self-hosted server keeps the file on this machine.
    Local(PathBuf),
}

/// A connection to one bot account on a chat platform.
///
/// The methods that have a default body are for features that a platform may lack.
#[async_trait]
pub trait Platform: Send + Sync {
    /// Passes events to the inbox in order, and retries after every temporary failure. Dropping the future disconnects.
    async fn listen(&self, inbox: Arc<dyn Inbox>) -> Fatal;

    /// Fits Markdown to what the platform can show, in parts that it will accept.
    fn render(&self, markdown: &str) -> Vec<Part>;

    /// Like `render`, but the first part begins with a mention of this person, and no part can notify anyone else.
    fn render_with_ping(&self, markdown: &str, _ping: &Ping) -> Vec<Part> {
        self.render(markdown)
    }

    /// A rendered part as text to search and to read back. Markdown will do.
    fn plain_text(&self, part: &Part) -> String {
        part.markup.clone()
    }

    /// Sends one message, first waiting as long as the platform's known limits require. The caller retries.
    async fn send(&self, outgoing: &Outgoing) -> Result<MessageId, SendError>;

    /// Like `send`, for a poll.
    async fn send_poll(&self, outgoing: &Outgoing) -> Result<SentPoll, SendError> {
        Ok(SentPoll { message: self.send(outgoing).await?, poll: None })
    }

    /// `None` if a poll may have any size.
    fn poll_limits(&self) -> Option<PollLimits> {
        None
    }

    /// Finds or opens the direct chat with a person.
    async fn direct_chat(&self, user: &UserId) -> Result<ChatId, SendError>;

    /// Applies an action to one message. It succeeds if the action is done already, or removes something that is gone.
    async fn act(&self, address: &Address, message: &MessageId, action: &Action) -> Result<(), SendError>;

    /// Shows the bot as typing, and returns when to call again.
    async fn typing(&self, _address: &Address) -> Result<Duration, SendError> {
        Err(SendError::unsupported())
    }

    /// Shows an answer that is still being written. The caller passes on the last call's `message`.
    ///
    /// It is tried once. It is skipped if it would use up the rate limit that real messages need.
    async fn preview(
        &self,
        _address: &Address,
        _message: Option<&MessageId>,
        _part: &Part,
    ) -> Result<Preview, SendError> {
        Err(SendError::unsupported())
    }

    /// Opens a thread or topic in a chat, from a message if the platform can. If that message has a thread already, it
    /// returns that thread.
    async fn open_thread(&self, _chat: &ChatId, _from: Option<&MessageId>, _name: &str) -> Result<ThreadId, SendError> {
        Err(SendError::unsupported())
    }

    async fn download(&self, _attachment: &Attachment) -> Result<Download, SendError> {
        Err(SendError::unsupported())
    }

    /// Sets the command menu for everyone, or for one person if the platform can. Commands that it cannot list are left
    /// out.
    async fn set_menu(
        &self,
        _commands: &[MenuCommand],
        _languages: &MenuLanguages,
        _only_for: Option<&UserId>,
    ) -> Result<(), SendError> {
        Ok(())
    }

    /// Removes the sign that an answer is coming, for a command that will get none.
    async fn dismiss(&self, _interaction: &Interaction) -> Result<(), SendError> {
        Ok(())
    }

    /// For a platform that passes on calls from anywhere.
    fn call_limits(&self) -> CallLimits {
        CallLimits { max_parts: 1, placeholder_after: None }
    }

    /// Returns the address at which those who can read a message can open it.
    fn message_link(&self, _venue: &Venue, _address: &Address, _message: &MessageId) -> Option<Url> {
        None
    }

    /// Returns the server's chats whose past messages every member can read at this moment, and so every reader of
    /// `from`. A chat about which there is any doubt is left out.
    async fn public_chats(&self, _server: &ServerId, _from: &ChatId) -> Result<Vec<ChatId>, SendError> {
        Ok(Vec::new())
    }

    /// Returns what the owner must do if the platform hides this group's ordinary messages from the bot.
    async fn visibility_advice(&self, _chat: &ChatId) -> Option<String> {
        None
    }

    /// Returns what the owner must do if the platform does not say who joins.
    fn advice_on_joins(&self) -> Option<String> {
        None
    }

    /// Asks how much the message's sender runs of the place where they wrote it. Nothing is cached.
    async fn rank_of_sender(&self, _message: &Trusted) -> Result<Rank, SendError> {
        Ok(Rank::Member)
    }

    /// Finds a server's role by its id, or by a name that only one role has.
    async fn find_role(&self, _server: &ServerId, _name: &str) -> Result<Option<Role>, SendError> {
        Err(SendError::unsupported())
    }

    /// Asks whether the message's sender and the bot may both do this where the message was written. Nothing is cached.
    async fn clearance(&self, _message: &Trusted, _moderation: &Moderation) -> Result<Clearance, SendError> {
        Err(SendError::unsupported())
    }

    /// Does it with the bot's own rights, where the message was written. The caller has asked for clearance.
    async fn moderate(&self, _message: &Trusted, _moderation: &Moderation) -> Result<(), SendError> {
        Err(SendError::unsupported())
    }

    /// Asks the platform about the bot, without taking a message or changing a setting. Set-up saves only tokens that
    /// pass this check, so every platform that has a token must implement it.
    ///
    /// With `may_interrupt` it also looks for another listener, which may interrupt that listener's current request.
    async fn check_up(&self, _may_interrupt: bool) -> Result<Checkup, CheckupError> {
        Err(CheckupError::Unreachable("there is no server to ask".into()))
    }
}

/// Receives the events of a listening platform. The engine implements it.
#[async_trait]
pub trait Inbox: Send + Sync {
    /// Returns once the batch is on disk, however long that takes. Only then may the platform be told that we have it.
    /// A message that was accepted before is ignored.
    async fn accept(&self, batch: Batch);

    /// The latest position that was accepted for each cursor.
    async fn cursors(&self) -> Vec<Cursor>;

    /// Called when the token has been accepted, before the first batch.
    async fn connected(&self, bot: Bot);

    /// Whether votes in the poll with this id are counted. It spares an adapter the work for other people's polls.
    async fn counts_votes_in(&self, _poll: &str) -> bool {
        true
    }

    /// Reports a permission that the bot lacks in a chat, in words that name the switch. Repeating a report is harmless.
    fn lacks_permission(&self, _chat: &ChatId, _advice: &str) {}

    /// Reports why no messages can be received for now, or `None` if all is well. Repeating a report is harmless.
    fn report(&self, _trouble: Option<&str>) {}
}

/// Events that are stored in one transaction, with the cursors that they advance.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    pub events: Vec<Event>,
    /// These are saved in the same transaction as the events.
    pub cursors: Vec<Cursor>,
}

/// How far an adapter has read a stream. Only the adapter interprets the name and the position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cursor {
    pub name: String,
    /// `None` removes the cursor.
    pub position: Option<String>,
}

/// Why a platform stopped listening. Trying again unchanged would not help.
#[derive(Debug, thiserror::Error)]
pub enum Fatal {
    #[error("the token was refused")]
    TokenRefused,
    #[error("{0}")]
    Other(String),
}

/// Why a request to a platform failed. The caller handles each variant differently.
#[derive(Debug, thiserror::Error)]
pub enum SendError {
    #[error("rate limited for {0:?}")]
    RetryAfter(Duration),
    #[error("refused: {0}")]
    Refused(BoxError),
    /// The bot was kicked or blocked, or lacks a permission. The text tells the owner which.
    #[error("{0}")]
    Forbidden(String),
    /// The request did not arrive, and a later attempt may work.
    #[error("unavailable: {0}")]
    Unavailable(BoxError),
    #[error("no answer came, so it may have arrived: {0}")]
    Unconfirmed(BoxError),
}

impl SendError {
    pub fn unsupported() -> Self {
        Self::Refused("this platform cannot do that".into())
    }
}
