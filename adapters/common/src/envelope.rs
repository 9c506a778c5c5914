//! One shape for what arrives from any platform.
//!
//! [`Trusted`] holds what the platform vouches for, and [`Content`] whatever a person can type.
//! Only the first may decide access or enter a system prompt.

use crate::Untrusted;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{ChatId, Command, Joins, MessageId, RoleId, ServerId, ThreadId, UserId, Vote};

/// Something that has happened in a chat.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// A message, or a command from the platform's menu.
    Message(Box<Envelope>),
    /// The new text of a message that a person has edited.
    Edited(Box<Envelope>),
    /// A button was pressed. The envelope has an id of its own, replies to the button's message, and has the button's
    /// label as its text. A client can send any `data`, whatever the button held.
    Press {
        envelope: Box<Envelope>,
        data: Untrusted,
    },
    /// A reaction was added. The envelope has an id of its own, replies to the message, and has the emoji as its text.
    /// Where the platform does not say whose message that is, it is not marked as ours.
    Reaction(Box<Envelope>),
    Vote(Box<Vote>),
    /// The bot was added to a group.
    Joined {
        chat: ChatId,
        title: Untrusted,
    },
    MembersJoined(Joins),
    /// A group's id has changed.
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
    /// The message addresses the bot in the platform's own way, such as an @mention.
    pub mentioned: bool,
    /// An id that all messages of one album share.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub album: Option<String>,
    /// Set for a command from the menu. Such a command is not a chat message, so it cannot be quoted or reacted to.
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

    /// As if it had been written outside any topic or public thread. Only a private thread is a room of its own.
    pub fn in_its_room(mut self) -> Self {
        self.address.thread.take_if(|_| !matches!(self.venue, Venue::PrivateThread(_)));
        self
    }
}

/// What kind of event a message was made from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    #[default]
    Message,
    /// An edit that replaces a message to which the bot had not yet responded.
    Edit,
    /// An edit of a message that has been handled already. The envelope replies to that message.
    LateEdit,
    Press,
    Reaction,
    /// The envelope replies to the bot's poll, and has the results so far as its text.
    Vote,
}

impl Form {
    pub fn is_message(&self) -> bool {
        *self == Self::Message
    }
}

/// The chat and thread in which a message was written. Replies go to the same place.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Address {
    /// For a thread, this is the parent chat, whose rules the thread inherits.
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
    /// Only the sender and the bot can read it.
    Direct,
    /// A group that belongs to no server.
    Group,
    /// A server's channel, or a thread that the whole channel can read.
    Channel(ServerId),
    /// A thread with fewer readers than its channel, which makes it a room of its own.
    PrivateThread(ServerId),
    /// A chat into which the bot was called for one answer. Who can read it is unknown.
    Anywhere,
}

impl Venue {
    pub fn server(&self) -> Option<&ServerId> {
        match self {
            Self::Direct | Self::Group | Self::Anywhere => None,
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
    /// The language of their app, such as `pt-BR`, where the platform gives it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub locale: Option<String>,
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
    /// The text without links, code and other people's mentions. It is set only if it differs from `text`.
    #[serde(skip)]
    pub prose: Option<Untrusted>,
    #[serde(skip)]
    pub command: Option<Command>,
    pub sender_name: Untrusted,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chat_title: Option<Untrusted>,
    /// What the channel says that it is for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chat_topic: Option<Untrusted>,
    /// The title of the thread, forum post or topic.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread_title: Option<Untrusted>,
    /// The text of the message replied to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quoted: Option<Untrusted>,
    /// The part of that text which the sender selected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quoted_part: Option<Untrusted>,
    /// The name of whoever wrote the message replied to, unless that is our bot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quoted_author: Option<Untrusted>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub external_quote: Option<ExternalQuote>,
    /// The text is about as long as a message can be, so the sender's client may send the rest as another.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub may_continue: bool,
    /// The original author of a forwarded message. It is empty if the platform hides the author.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forwarded_from: Option<Untrusted>,
    /// When the original of a forwarded message was sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_sent_at: Option<DateTime<Utc>>,
    /// A place, contact, poll, die or sticker, in words: `location 52.52, 13.40`, `poll "Lunch?": "Soup", "Pie"`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub described: Option<Untrusted>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    /// The attachments of the message that this one replies to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub quoted_attachments: Vec<Attachment>,
}

/// Words from another chat, which the chat shows as part of the message that quotes them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExternalQuote {
    /// It is empty if the platform hides the author.
    pub author: Untrusted,
    /// It is empty if the original has no text.
    pub text: Untrusted,
}

/// A file on the platform. Nothing is downloaded until a turn needs it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attachment {
    pub kind: FileKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<Untrusted>,
    /// The size that the sender's client claims.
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

/// A command from a platform's menu, or a call from anywhere, that is waiting for its answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Interaction {
    /// A value that only the adapter understands. It is never logged.
    pub handle: String,
    /// Only the sender will see the answer.
    pub is_private: bool,
    /// It is a call, so its answer has no other way into the chat.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_call: bool,
}
