//! How far each channel has been read: all up to its cursor is in the inbox, or in the same batch.
//!
//! A channel that has had no message since the bot came has no cursor. Its server's stands in: the newest message
//! that Discord showed when it last listed that server.

use std::collections::{HashMap, HashSet};

use pinchbot_common::Cursor;
use serenity::all::{ChannelId, GuildId, UserId};

use crate::{shards::Shard, wire::Place};

/// In one server, or among the direct chats. Every thread and every stranger adds one.
pub const MAX_PLACES: usize = 5000;

/// What a cursor belongs to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    Server(GuildId),
    Channel(Place),
}

impl Key {
    fn server(self) -> Option<GuildId> {
        match self {
            Self::Server(server) => Some(server),
            Self::Channel(place) => place.server,
        }
    }

    fn name(self, bot: UserId) -> String {
        match self {
            Self::Server(server) => format!("{bot}/{server}"),
            Self::Channel(Place { server: Some(server), channel }) => format!("{bot}/{server}/{channel}"),
            Self::Channel(Place { server: None, channel }) => format!("{bot}/dm/{channel}"),
        }
    }

    /// `None` for another bot's cursor.
    fn parse(name: &str, bot: UserId) -> Option<Self> {
        let path = name.strip_prefix(&format!("{bot}/"))?;
        Some(match path.split_once('/') {
            Some((server, channel)) => {
                Self::Channel(Place { server: server.parse().ok(), channel: channel.parse::<ChannelId>().ok()? })
            }
            None => Self::Server(path.parse().ok()?),
        })
    }
}

/// The last message that has been read in each server and channel.
pub struct Cursors {
    bot: UserId,
    by_server: HashMap<Option<GuildId>, HashMap<Key, u64>>,
    unsaved: HashSet<Key>,
    must_save: bool,
}

impl Cursors {
    /// Takes only those of the shard's own servers.
    pub fn load(bot: UserId, shard: Shard, stored: &[Cursor]) -> Self {
        let mut by_server = HashMap::<_, HashMap<_, _>>::new();
        for cursor in stored {
            let key = Key::parse(&cursor.name, bot).filter(|key| shard.hears(key.server()));
            if let Some((key, position)) = key.zip(cursor.position.as_ref().and_then(|it| it.parse().ok())) {
                by_server.entry(key.server()).or_default().insert(key, position);
            }
        }
        Self { bot, by_server, unsaved: HashSet::new(), must_save: false }
    }

    pub fn get(&self, key: Key) -> Option<u64> {
        self.by_server.get(&key.server())?.get(&key).copied()
    }

    /// Where to start reading a channel, unless its server is new to the bot.
    pub fn start(&self, place: Place) -> Option<u64> {
        self.get(Key::Channel(place)).or_else(|| self.get(Key::Server(place.server?)))
    }

    pub fn servers(&self) -> Vec<GuildId> {
        self.by_server.keys().flatten().copied().collect()
    }

    /// The channels with a cursor in this server, or in none, the most recently used first.
    pub fn places(&self, server: Option<GuildId>) -> Vec<Place> {
        let mut cursors: Vec<_> = self.by_server.get(&server).into_iter().flatten().collect();
        cursors.sort_by_key(|&(_, position)| std::cmp::Reverse(position));
        cursors
            .into_iter()
            .filter_map(|(key, _)| if let Key::Channel(place) = key { Some(*place) } else { None })
            .collect()
    }

    /// When there are too many, the tenth that have been quiet for longest.
    pub fn surplus(&self, server: Option<GuildId>) -> Vec<Place> {
        let is_full = self.by_server.get(&server).is_some_and(|cursors| cursors.len() > MAX_PLACES);
        if is_full { self.places(server).split_off(MAX_PLACES / 10 * 9) } else { Vec::new() }
    }

    /// Never moves a cursor back.
    pub fn advance(&mut self, key: Key, position: u64) {
        let old = self.get(key);
        if old < Some(position) {
            self.by_server.entry(key.server()).or_default().insert(key, position);
            self.unsaved.insert(key);
            self.must_save |= old.is_none();
        }
    }

    pub fn forget(&mut self, key: Key) {
        if self.by_server.get_mut(&key.server()).and_then(|cursors| cursors.remove(&key)).is_some() {
            self.unsaved.insert(key);
            self.must_save = true;
        }
    }

    pub fn forget_server(&mut self, server: GuildId) {
        self.unsaved.extend(self.by_server.remove(&Some(server)).into_iter().flat_map(HashMap::into_keys));
        self.must_save = true;
    }

    /// Whether a cursor was made or removed. One that only moved, as past the bot's own message, is not worth a
    /// write to disk of its own: losing the move costs one more request after a restart.
    pub fn must_save(&self) -> bool {
        self.must_save
    }

    pub fn take_unsaved(&mut self) -> Vec<Cursor> {
        self.must_save = false;
        let cursor = |key: Key, position: Option<u64>| Cursor {
            name: key.name(self.bot),
            position: position.map(|position| position.to_string()),
        };
        std::mem::take(&mut self.unsaved).into_iter().map(|key| cursor(key, self.get(key))).collect()
    }
}
