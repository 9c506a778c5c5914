//! What the owner is asked, and how they answered.

use chrono::{DateTime, Utc};
use pinchbot_base::scope::SessionKey;
use pinchbot_common::{Address, ChatId, Untrusted, UserId};
use pinchbot_workspace::Edit;
use serde::{Deserialize, Serialize};

use crate::{
    Origin, Subject,
    types::{OutboundMessage, PendingAction, Recipient},
};

/// A request to the owner, with its answer once there is one.
#[derive(Debug)]
pub struct Approval {
    pub code: String,
    pub account: String,
    pub request: Request,
    pub expires_at: DateTime<Utc>,
    pub outcome: Option<Outcome>,
}

/// Holds all that is needed to carry it out, so a yes works after a restart and from any process.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Pair {
        person: UserId,
        name: Untrusted,
        address: Address,
        /// The language of their app.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        locale: Option<String>,
    },
    Room {
        chat: ChatId,
        title: Untrusted,
    },
    Edit {
        agent: String,
        edits: Vec<Edit>,
        session: SessionKey,
        /// Outside text had reached the turn that asked.
        #[serde(default)]
        is_exposed: bool,
        /// No room reads these files. The owner is asked because they make the bot act.
        #[serde(default)]
        is_private: bool,
        /// The first session of the room in whose folder any of the files are.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        room: Option<SessionKey>,
    },
    /// Words from a private turn, for a session with another audience.
    Relay {
        agent: String,
        session: SessionKey,
        target: Box<Origin>,
        hops: u8,
        text: String,
    },
    /// From a private turn, to another chat.
    Send {
        agent: String,
        session: SessionKey,
        account: String,
        recipient: Recipient,
        #[serde(rename = "letter")]
        outbound: Box<OutboundMessage>,
    },
    /// The turn that asked carries it out. If that has gone on or ended, a new one does, for `origin`.
    #[serde(rename = "deed")]
    Action {
        agent: String,
        session: SessionKey,
        origin: Option<Box<Origin>>,
        #[serde(rename = "deed")]
        action: PendingAction,
    },
}

/// How a request was closed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Approved,
    /// A command is approved, and with it the later sandboxed ones of the turn that asked.
    ApprovedForTask,
    Denied,
    /// Approved, but it could not be done.
    Failed(String),
    /// Approved, and taken up by the turn of this inbox row.
    Begun(i64),
    /// The assistant changed its files before it was begun.
    Lapsed,
}

/// The owner's "Allow for this task". It is kept with a turn's progress, and so ends with the turn.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TaskApproval {
    pub since: DateTime<Utc>,
    /// The owner gave it for a command that asked for the network.
    pub has_network: bool,
}

impl Request {
    /// Whom a yes would let in.
    pub fn subject(&self) -> Option<Subject> {
        match self {
            Self::Pair { person, .. } => Some(Subject::Person(person.clone())),
            Self::Room { chat, .. } => Some(Subject::Room(chat.clone())),
            _ => None,
        }
    }

    /// The agent and the session whose turn asked.
    pub fn asker(&self) -> Option<(&str, &SessionKey)> {
        match self {
            Self::Pair { .. } | Self::Room { .. } => None,
            Self::Edit { agent, session, .. }
            | Self::Relay { agent, session, .. }
            | Self::Send { agent, session, .. }
            | Self::Action { agent, session, .. } => Some((agent, session)),
        }
    }

    /// Whether the owner's chat has asked to change a file in this room's folder.
    pub fn edits_files_of(&self, chat: &SessionKey) -> bool {
        matches!(self, Self::Edit { room: Some(room), .. } if room == chat)
    }

    pub fn is_action_within(&self, chat: &SessionKey) -> bool {
        matches!(self, Self::Action { session, .. } if session.is_within(chat))
    }
}
