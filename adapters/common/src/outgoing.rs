//! What the core asks a platform to show.

use std::{collections::HashMap, path::PathBuf, time::Duration};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{Address, FileKind, Interaction, MessageId, Untrusted, UserId};

/// One message for a platform to send.
#[derive(Clone, Debug)]
pub struct Outgoing {
    pub address: Address,
    pub body: Body,
    /// The message to reply to. If the platform refuses the reply, the message is sent without it.
    pub reply_to: Option<MessageId>,
    /// The one person whom a mention in the text may notify.
    pub ping: Option<UserId>,
    /// Rows of buttons. The adapter wraps a row that is too long.
    pub buttons: Vec<Vec<Button>>,
    /// A preview that this text takes the place of. If that is gone, it is sent as a new message.
    ///
    /// For a call, it is the last message that was sent in answer to it.
    pub replaces: Option<MessageId>,
    /// The menu command that this answers. If the command has expired, the answer goes to the chat, unless it is
    /// private or a call: then it is refused.
    pub interaction: Option<Interaction>,
    /// An id that is the same for every attempt to send this message. It has at most 25 ASCII characters.
    pub nonce: String,
    /// Set if an earlier attempt, made after this time, may have arrived.
    pub unconfirmed_since: Option<DateTime<Utc>>,
}

/// The person whom a message is to notify.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ping {
    pub person: UserId,
    /// For a platform that does not fill it in by itself.
    pub name: Untrusted,
}

/// What an outgoing message shows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Body {
    Text(Part),
    /// A file, which is streamed from the disk. If the platform refuses it as its kind, it is sent as a document.
    File {
        path: PathBuf,
        name: String,
        kind: FileKind,
    },
    /// A poll in plain text. The adapter does not shorten it, so one over the platform's limits is refused.
    Poll {
        question: String,
        options: Vec<String>,
        multiple: bool,
    },
}

/// The part of a reply that fits in one message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    /// The text in the platform's own markup.
    pub markup: String,
}

/// A button under a message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Button {
    pub label: String,
    /// The value that comes back when the button is pressed. It has at most 64 bytes.
    pub data: String,
}

/// Something to do to a message that is in the chat already.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// Reacts with this emoji, or with the default ack if the platform lacks it.
    React(String),
    /// Removes the reaction that `React` added with the same emoji.
    Unreact(String),
    Edit(Part),
    Delete,
    Pin,
    Unpin,
    RemoveButtons,
    ClosePoll,
}

impl Action {
    /// Whether the action removes something, and so counts as done if the message is gone.
    pub fn is_removal(&self) -> bool {
        matches!(self, Self::Unreact(_) | Self::Delete | Self::Unpin | Self::RemoveButtons)
    }
}

/// The state of a message that shows an answer while it is written.
#[derive(Clone, Debug)]
pub struct Preview {
    /// Set if the preview is a real message. The answer must replace it, or the engine must delete it.
    pub message: Option<MessageId>,
    pub again_after: Duration,
}

/// A command in the platform's menu. When it is chosen, it arrives as the message `/name argument`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MenuCommand {
    pub name: String,
    pub description: String,
    pub argument: Argument,
    /// Its answer is for the sender alone, where the platform can do that.
    pub is_private: bool,
}

impl MenuCommand {
    /// Platforms refuse a blank description, so the name stands in for one.
    pub fn shown_description(&self) -> &str {
        Some(self.description.trim()).filter(|text| !text.is_empty()).unwrap_or(&self.name)
    }
}

/// The languages in which a menu is shown. Its texts are given in English.
#[derive(Debug, Default)]
pub struct MenuLanguages {
    /// For everyone whose app is in none of the others.
    pub usual: Translation,
    pub others: Vec<Translation>,
}

/// A menu's texts in one language.
#[derive(Debug, Default)]
pub struct Translation {
    /// As in ISO 639-1.
    pub language: &'static str,
    /// By their English.
    pub texts: HashMap<String, String>,
}

impl Translation {
    /// A text that has no translation, such as a skill's description, stays as it is.
    pub fn of<'a>(&'a self, english: &'a str) -> &'a str {
        self.texts.get(english).map_or(english, String::as_str)
    }
}

/// The argument of a menu command, which is always optional.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    None,
    Choice(Vec<String>),
    Text,
}
