//! One shape for what arrives from any platform.
//!
//! [`Trusted`] holds what the platform vouches for, and [`Content`] whatever a person can type.
//! Only the first may decide access or enter a system prompt.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{ChatId, Command, MessageId, RoleId, ServerId, ThreadId, UserId};

/// Something that has happened in a chat.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// A message, or a command from the platform's menu.
    Message(Box<Envelope>),
    /// The new text of a message that a person has edited.
    Edited(Box<Envelope>),
    /// The envelope has an id of its own, replies to the button's message, and has the button's label as its text.
    /// A client can send any `data`, whatever the button held.
    Press {
        envelope: Box<Envelope>,
        data: Untrusted,
    },
    /// A reaction was added. The envelope has an id of its own, replies to the message, and has the emoji as its text.
    /// Where the platform does not say whose message that is, it is not marked as ours.
    Reaction(Box<Envelope>),
    /// The bot was added to a group.
    Joined {
        chat: ChatId,
        title: Untrusted,
    },
    /// A group lives on under a new id.
    Moved {
        from: ChatId,
        to: ChatId,
    },
    Deleted {
        chat: ChatId,
        message: MessageId,
    },
}

/// One message, from any platform.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Envelope {
    pub trusted: Trusted,
    pub content: Content,
}

/// What the platform vouches for about a message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trusted {
    /// The bot that received it. With the chat and message ids, this tells a repeat from a new message.
    pub bot: UserId,
    pub address: Address,
    pub venue: Venue,
    pub message: MessageId,
    /// An adapter leaves it as `Message`, and the core sets it from the kind of event.
    #[serde(default, skip_serializing_if = "Form::is_message")]
    pub form: Form,
    pub sender: Sender,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reply_to: Option<ReplyTo>,
    /// The platform's own way of addressing the bot was used.
    pub mentioned: bool,
    /// The same on each message of an album that arrives in pieces.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub album: Option<String>,
    /// Set on a command from the menu, which is no message that could be quoted or reacted to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub interaction: Option<Interaction>,
    #[serde(with = "chrono::serde::ts_seconds")]
    pub sent_at: DateTime<Utc>,
}

impl Trusted {
    /// Whether the chat shows it, so that it can be quoted or reacted to.
    pub fn is_in_chat(&self) -> bool {
        matches!(self.form, Form::Message | Form::Edit) && self.interaction.is_none()
    }
}

/// What kind of event a message was made from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    #[default]
    Message,
    /// It takes the place of a message that had set nothing in motion.
    Edit,
    /// Of the message that it replies to, which has been dealt with.
    LateEdit,
    Press,
    Reaction,
}

impl Form {
    pub fn is_message(&self) -> bool {
        *self == Self::Message
    }
}

/// Where a message was written, and so where all that it causes goes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Address {
    /// For a thread, the chat that it hangs from, whose rules it inherits.
    pub chat: ChatId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thread: Option<ThreadId>,
}

impl From<ChatId> for Address {
    fn from(chat: ChatId) -> Self {
        Self { chat, thread: None }
    }
}

/// Who can read a chat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Venue {
    /// The sender and the bot, and certainly no one else.
    Direct,
    /// A group that belongs to no server.
    Group,
    /// A server's channel, or a thread that the whole channel can read.
    Channel(ServerId),
    /// A thread with fewer readers than its channel, which makes it a room of its own.
    PrivateThread(ServerId),
}

impl Venue {
    pub fn server(&self) -> Option<&ServerId> {
        match self {
            Self::Direct | Self::Group => None,
            Self::Channel(server) | Self::PrivateThread(server) => Some(server),
        }
    }
}

/// Who sent a message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sender {
    pub id: UserId,
    pub kind: SenderKind,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub roles: Vec<RoleId>,
}

/// Whether a sender is a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SenderKind {
    Person,
    /// Another bot, a webhook or an automatic forward.
    Bot,
    /// Someone who speaks as a group or channel. The id is that chat's, and proves nothing about the person.
    Anonymous,
}

/// The message that another one replies to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReplyTo {
    pub message: MessageId,
    /// Our bot wrote that message.
    pub ours: bool,
    /// Who wrote it, where the platform says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author: Option<UserId>,
}

impl ReplyTo {
    pub fn new(message: MessageId, ours: bool) -> Self {
        Self { message, ours, author: None }
    }
}

/// The parts of a message that a person chooses, and that therefore decide nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Content {
    /// The message as Markdown, with people's mentions spelled as names.
    pub text: Untrusted,
    /// The text less what the platform marked as a link, code or someone else's mention, where that differs.
    #[serde(skip)]
    pub prose: Option<Untrusted>,
    #[serde(skip)]
    pub command: Option<Command>,
    pub sender_name: Untrusted,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chat_title: Option<Untrusted>,
    /// The text of the message replied to, or the part of it that was selected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quoted: Option<Untrusted>,
    /// Set on a forward: who first wrote it, or nothing where the platform hides that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forwarded_from: Option<Untrusted>,
    /// A place, contact, poll, die or sticker, in words: `location 52.52, 13.40`, `poll "Lunch?": "Soup", "Pie"`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub described: Option<Untrusted>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    /// Those of the message replied to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub quoted_attachments: Vec<Attachment>,
}

/// A file on the platform. Nothing is downloaded until a turn needs it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attachment {
    pub kind: FileKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<Untrusted>,
    /// As the sender's client claims it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
    /// What the adapter needs in order to download it, also hours later. It holds no token.
    pub source: String,
}

/// How a platform presents a file. A still sticker is a photo.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileKind {
    Photo,
    Voice,
    Audio,
    Video,
    Document,
}

/// A command from a platform's menu that is waiting for its answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Interaction {
    /// The adapter's own. It is never logged.
    pub handle: String,
    /// Only the sender will see the answer.
    pub is_private: bool,
}

/// Text that a person chose. It has no `Display`, so it cannot slip into a prompt or notice unencoded.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Untrusted(String);

impl Untrusted {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub fn as_typed(&self) -> &str {
        &self.0
    }
}
