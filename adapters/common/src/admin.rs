//! What a chat's own admins may do, as the platform sees it.

use crate::{MessageId, RoleId, Untrusted, UserId};

/// How much of a place someone runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Member,
    RoomAdmin,
    /// They run every room of the server.
    ServerAdmin,
}

/// Something that an admin could do by hand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Moderation {
    Delete(MessageId),
    Pin(MessageId),
    Unpin(MessageId),
    TimeOut {
        person: UserId,
        minutes: u32,
    },
    /// The person can join again.
    Remove(UserId),
    GiveRole {
        person: UserId,
        role: RoleId,
    },
}

impl Moderation {
    /// The message that it is done to.
    pub fn message(&self) -> Option<&MessageId> {
        match self {
            Self::Delete(message) | Self::Pin(message) | Self::Unpin(message) => Some(message),
            Self::TimeOut { .. } | Self::Remove(_) | Self::GiveRole { .. } => None,
        }
    }

    /// The person whom it is done to.
    pub fn person(&self) -> Option<&UserId> {
        match self {
            Self::TimeOut { person, .. } | Self::Remove(person) | Self::GiveRole { person, .. } => Some(person),
            Self::Delete(_) | Self::Pin(_) | Self::Unpin(_) => None,
        }
    }
}

/// Whether both the person who asks and the bot may do a [`Moderation`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Clearance {
    /// With the name of the person whom it is done to. That is empty for a message.
    Granted(Untrusted),
    /// The person who asks could not do it by hand.
    NoRight,
    /// The bot cannot do it. The text says why, and names the switch if there is one.
    Impossible(String),
}

/// A role in a server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Role {
    pub id: RoleId,
    pub name: Untrusted,
}
