//! What has been set in rooms: their rules, their welcome, and whom their admins have denied.

use std::{collections::HashMap, sync::Arc};

use pinchbot_common::{ChatId, ServerId, Trusted, UserId};
use serde::{Deserialize, Serialize};

/// A decision that holds in one room or server.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RoomDecision {
    /// `None` clears them.
    Rules {
        place: RuledPlace,
        text: Option<String>,
    },
    /// `None` switches it off.
    Welcome {
        room: ChatId,
        welcome: Option<Box<Welcome>>,
    },
    Access {
        room: ChatId,
        person: UserId,
        is_denied: bool,
    },
}

/// What can have rules.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RuledPlace {
    Room(ChatId),
    Server(ServerId),
}

/// How a room greets those who join.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Welcome {
    /// Markdown.
    pub text: String,
    /// The command that set it, which says where to greet.
    pub command: Trusted,
}

impl Welcome {
    /// What stands in the text for those who have joined.
    pub const NAME: &str = "{name}";
}

/// What one account's room decisions add up to. Each entry has the number of the decision that made it.
#[derive(Clone, Debug, Default)]
pub struct RoomSettings {
    rules: HashMap<RuledPlace, (i64, Arc<str>)>,
    welcomes: HashMap<ChatId, (i64, Arc<Welcome>)>,
    denied: HashMap<ChatId, HashMap<UserId, i64>>,
}

impl RoomSettings {
    pub fn rules(&self, place: &RuledPlace) -> Option<&str> {
        self.rules.get(place).map(|(_, text)| &**text)
    }

    pub fn welcome(&self, room: &ChatId) -> Option<&Welcome> {
        self.welcomes.get(room).map(|(_, welcome)| &**welcome)
    }

    pub fn welcomes(&self) -> impl Iterator<Item = &Welcome> {
        self.welcomes.values().map(|(_, welcome)| &**welcome)
    }

    /// The number of the decision that denies the person in this room.
    pub fn denial(&self, room: &ChatId, person: &UserId) -> Option<i64> {
        self.denied.get(room)?.get(person).copied()
    }

    pub fn count_denied(&self, room: &ChatId) -> usize {
        self.denied.get(room).map_or(0, HashMap::len)
    }

    /// The number of the decision that this one takes the place of.
    pub(crate) fn replaced_by(&self, decision: &RoomDecision) -> Option<i64> {
        match decision {
            RoomDecision::Rules { place, .. } => self.rules.get(place).map(|(id, _)| *id),
            RoomDecision::Welcome { room, .. } => self.welcomes.get(room).map(|(id, _)| *id),
            RoomDecision::Access { room, person, .. } => self.denial(room, person),
        }
    }

    pub(crate) fn apply(&mut self, id: i64, decision: RoomDecision) {
        match decision {
            RoomDecision::Rules { place, text: Some(text) } => _ = self.rules.insert(place, (id, text.into())),
            RoomDecision::Rules { place, text: None } => _ = self.rules.remove(&place),
            RoomDecision::Welcome { room, welcome: Some(it) } => _ = self.welcomes.insert(room, (id, it.into())),
            RoomDecision::Welcome { room, welcome: None } => _ = self.welcomes.remove(&room),
            RoomDecision::Access { room, person, is_denied } => {
                let denied = self.denied.entry(room).or_default();
                _ = if is_denied { denied.insert(person, id) } else { denied.remove(&person) };
            }
        }
    }
}
