//! People who have joined a group or a server.

use crate::{ChatId, ServerId, Untrusted, UserId};

/// Those who joined together. Bots are left out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Joins {
    pub place: JoinedPlace,
    /// Each with their name.
    pub people: Vec<(UserId, Untrusted)>,
}

/// What someone can join.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum JoinedPlace {
    Group(ChatId),
    Server(ServerId),
}
