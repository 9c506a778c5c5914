//! The seam between the core and a platform. The core never asks which platform it has.

use std::{error::Error, net::SocketAddr, path::PathBuf, sync::Arc, time::Duration};

use async_trait::async_trait;
use secrecy::SecretString;
use url::Url;

use crate::{
    Action, Address, Attachment, ChatId, Checkup, Event, Interaction, MenuCommand, MessageId, Outgoing, Part, Preview,
    ThreadId, Unchecked, UserId,
};

pub type BoxError = Box<dyn Error + Send + Sync>;

/// All that start-up knows of a platform.
#[derive(Clone, Copy, Debug)]
pub struct Connector {
    /// Its key under `channels`, and the prefix of its ids: `telegram`. Lower-case letters only, since folders
    /// and variables are named after it.
    pub name: &'static str,
    /// As people write it: `Telegram`.
    pub title: &'static str,
    /// Other prefixes that its ids may carry in a config.
    pub aliases: &'static [&'static str],
    /// Whether what someone wrote can be one of its ids. A name that anyone could take must not pass.
    pub is_id: fn(&str) -> bool,
    /// Its rooms are channels in servers, and not groups on their own.
    pub has_servers: bool,
    pub takes_webhook: bool,
    pub token_variable: &'static str,
    /// Ends the sentence "Get a token …".
    pub token_source: &'static str,
    /// Does no I/O: a bad token shows when the platform listens.
    pub build: fn(Settings) -> Result<Arc<dyn Platform>, BoxError>,
}

impl Connector {
    /// By its name or an alias.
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
    /// It goes through the proxy, follows no redirect and has no overall deadline, so each request sets its own.
    pub http: reqwest::Client,
}

/// Has the platform call us, in place of our polling it.
#[derive(Clone, Debug)]
pub struct Webhook {
    /// What the platform is told to call.
    pub url: Url,
    pub listen_on: SocketAddr,
    pub path: String,
    /// Never blank. A call without it is turned away.
    pub secret: SecretString,
}

/// A file that a platform is ready to hand over.
pub enum Download {
    /// A success, whose body has not been read. The caller bounds its size and time, and strips the URL from errors.
    Response(reqwest::Response),
    /// A self-hosted server keeps the file on this machine.
    Local(PathBuf),
}

/// A method with a body is for something that a platform may lack.
#[async_trait]
pub trait Platform: Send + Sync {
    /// Hands events to the inbox, in order, riding out every fault that can pass. Dropping the future disconnects.
    async fn listen(&self, inbox: Arc<dyn Inbox>) -> Fatal;

    /// Fits Markdown to what the platform can show, in parts that it will accept.
    fn render(&self, markdown: &str) -> Vec<Part>;

    /// Sends one message, first waiting as long as the platform's known limits require. The caller retries.
    async fn send(&self, outgoing: &Outgoing) -> Result<MessageId, SendError>;

    /// Finds or opens the direct chat with a person.
    async fn direct_chat(&self, user: &UserId) -> Result<ChatId, SendError>;

    /// Does something to one message. Done already, or gone already where it was to go, is a success.
    async fn act(&self, address: &Address, message: &MessageId, action: &Action) -> Result<(), SendError>;

    /// Shows the bot as typing, and returns when to call again.
    async fn typing(&self, _address: &Address) -> Result<Duration, SendError> {
        Err(SendError::unsupported())
    }

    /// Shows an answer that is still being written. The caller passes on the last call's `message`.
    ///
    /// It is tried once, and is skipped, not delayed, where it would use up the allowance for real messages.
    async fn preview(
        &self,
        _address: &Address,
        _message: Option<&MessageId>,
        _part: &Part,
    ) -> Result<Preview, SendError> {
        Err(SendError::unsupported())
    }

    /// Opens a thread or topic in a chat, from a message where the platform can. One that it has already is returned.
    async fn open_thread(&self, _chat: &ChatId, _from: Option<&MessageId>, _name: &str) -> Result<ThreadId, SendError> {
        Err(SendError::unsupported())
    }

    async fn download(&self, _attachment: &Attachment) -> Result<Download, SendError> {
        Err(SendError::unsupported())
    }

    /// Sets everyone's menu, or one person's where the platform has such. What a platform cannot list is left out.
    async fn set_menu(&self, _commands: &[MenuCommand], _only_for: Option<&UserId>) -> Result<(), SendError> {
        Ok(())
    }

    /// Takes away the sign that an answer is coming, when none will.
    async fn dismiss(&self, _interaction: &Interaction) -> Result<(), SendError> {
        Ok(())
    }

    /// If the platform would keep this group's ordinary messages from the bot: what the owner must do about it.
    async fn hearing_advice(&self, _chat: &ChatId) -> Option<String> {
        None
    }

    /// Asks the platform about the bot, without listening. It takes no message and changes no setting.
    /// Set-up saves no token that this has not accepted, so every platform that takes one needs it.
    ///
    /// Only with `may_interrupt` does it look for another listener in a way that makes that one ask again.
    async fn check_up(&self, _may_interrupt: bool) -> Result<Checkup, Unchecked> {
        Err(Unchecked::Unreachable("there is no server to ask".into()))
    }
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

    /// Says why nothing can be heard for now, or with `None` that all is well. Saying the same again costs nothing.
    fn report(&self, _trouble: Option<&str>) {}
}

/// Events that are stored in one transaction, with the cursors that they advance.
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
    /// `None` removes the cursor.
    pub position: Option<String>,
}

/// What a platform says about the bot once it has connected.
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

/// Each variant exists because the caller does something different about it.
#[derive(Debug, thiserror::Error)]
pub enum SendError {
    #[error("rate limited for {0:?}")]
    RetryAfter(Duration),
    #[error("refused: {0}")]
    Refused(BoxError),
    /// The bot was kicked or blocked, or lacks a permission. Says which, in a few words for the owner.
    #[error("{0}")]
    Barred(String),
    /// It did not arrive, and a later try may.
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
