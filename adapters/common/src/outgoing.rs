//! What the core asks a platform to show.

use std::{path::PathBuf, time::Duration};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{Address, FileKind, Interaction, MessageId};

/// One message for a platform to send.
#[derive(Clone, Debug)]
pub struct Outgoing {
    pub address: Address,
    pub body: Body,
    /// Dropped, and the message sent anyway, where it cannot be honoured.
    pub reply_to: Option<MessageId>,
    /// In rows. The adapter wraps a row that is too long.
    pub buttons: Vec<Vec<Button>>,
    /// A preview that this text takes the place of. If that is gone, it is sent as a new message.
    pub replaces: Option<MessageId>,
    /// The menu command that it answers. Once that has lapsed it goes to the chat, or is refused if it was private.
    pub interaction: Option<Interaction>,
    /// The same on every try of this message and on no other. At most 25 ASCII characters.
    pub nonce: String,
    /// Set when an earlier try, made after this time, may have arrived.
    pub unconfirmed_since: Option<DateTime<Utc>>,
}

/// What an outgoing message shows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Body {
    Text(Part),
    /// Streamed from the disk. One that the platform will not take as its kind goes as a document.
    File {
        path: PathBuf,
        name: String,
        kind: FileKind,
    },
    /// Plain text, which the adapter does not shorten: over the platform's limits it is refused.
    Poll {
        question: String,
        options: Vec<String>,
        multiple: bool,
    },
}

/// One message's worth of a reply.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    /// In the platform's own markup.
    pub markup: String,
}

/// A button under a message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Button {
    pub label: String,
    /// Comes back in the press. At most 64 bytes.
    pub data: String,
}

/// Something to do to a message that is in the chat already.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// With this emoji, or with the default ack where the platform lacks it.
    React(String),
    /// Takes back what `React` did with the same emoji.
    Unreact(String),
    Edit(Part),
    Delete,
    Pin,
    Unpin,
    RemoveButtons,
}

impl Action {
    /// Whether it is as good as done once the message is gone.
    pub fn takes_away(&self) -> bool {
        matches!(self, Self::Unreact(_) | Self::Delete | Self::Unpin | Self::RemoveButtons)
    }
}

/// The state of a message that shows an answer while it is written.
#[derive(Clone, Debug)]
pub struct Preview {
    /// Set where the preview is a real message, which the answer must replace or the core delete.
    pub message: Option<MessageId>,
    pub again_after: Duration,
}

/// Chosen from the menu, it arrives as the message `/name argument`.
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

/// It is always optional.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    None,
    Choice(Vec<String>),
    Text,
}
