//! Tracks how far each channel has been read. Every message up to a cursor is in the inbox, or in the same batch.
//!
//! A channel that has had no message since the bot joined has no cursor. Its server's cursor is used instead, which is
//! the newest message that Discord showed when it last listed that server.

use std::collections::{HashMap, HashSet};

use pinchbot_common::Cursor;
use serenity::all::{ChannelId, GuildId, UserId};

use crate::{shard::Shard, wire::Location};

/// The most cursors for one server, or for all direct chats. Every thread and every new person adds one.
pub(crate) const MAX_CURSORS: usize = 5000;

/// What a cursor belongs to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    Server(GuildId),
    Channel(Location),
}

impl Key {
    fn server(self) -> Option<GuildId> {
        match self {
            Self::Server(server) => Some(server),
            Self::Channel(location) => location.server,
        }
    }

    fn name(self, bot: UserId) -> String {
        match self {
            Self::Server(server) => format!("{bot}/{server}"),
            Self::Channel(Location { server: Some(server), channel }) => format!("{bot}/{server}/{channel}"),
            Self::Channel(Location { server: None, channel }) => format!("{bot}/dm/{channel}"),
        }
    }

    /// Returns `None` for another bot's cursor.
    fn parse(name: &str, bot: UserId) -> Option<Self> {
        let path = name.strip_prefix(&format!("{bot}/"))?;
        Some(match path.split_once('/') {
            Some((server, channel)) => {
                Self::Channel(Location { server: server.parse().ok(), channel: channel.parse::<ChannelId>().ok()? })
            }
            None => Self::Server(path.parse().ok()?),
        })
    }
}

/// The last message that has been read in each server and channel.
pub(crate) struct Cursors {
    bot: UserId,
    by_server: HashMap<Option<GuildId>, HashMap<Key, u64>>,
    unsaved: HashSet<Key>,
    must_save: bool,
}

impl Cursors {
    /// Loads only the cursors of the shard's own servers.
    pub fn load(bot: UserId, shard: Shard, stored: &[Cursor]) -> Self {
        let mut by_server = HashMap::<_, HashMap<_, _>>::new();
        for cursor in stored {
            let key = Key::parse(&cursor.name, bot).filter(|key| shard.receives(key.server()));
            if let Some((key, position)) = key.zip(cursor.position.as_ref().and_then(|it| it.parse().ok())) {
                by_server.entry(key.server()).or_default().insert(key, position);
            }
        }
        Self { bot, by_server, unsaved: HashSet::new(), must_save: false }
    }

    pub fn get(&self, key: Key) -> Option<u64> {
        self.by_server.get(&key.server())?.get(&key).copied()
    }

    /// Returns where to start reading a channel, or `None` if its server is new to the bot.
    pub fn start(&self, location: Location) -> Option<u64> {
        self.get(Key::Channel(location)).or_else(|| self.get(Key::Server(location.server?)))
    }

    pub fn servers(&self) -> Vec<GuildId> {
        self.by_server.keys().flatten().copied().collect()
    }

    /// Returns the channels of this server that have a cursor, most recently used first. `None` means the direct chats.
    pub fn locations(&self, server: Option<GuildId>) -> Vec<Location> {
        let mut cursors: Vec<_> = self.by_server.get(&server).into_iter().flatten().collect();
        cursors.sort_by_key(|&(_, position)| std::cmp::Reverse(position));
        cursors
            .into_iter()
            .filter_map(|(key, _)| if let Key::Channel(location) = key { Some(*location) } else { None })
            .collect()
    }

    /// If a server has too many cursors, returns the tenth of its channels that have been quiet for longest.
    pub fn surplus(&self, server: Option<GuildId>) -> Vec<Location> {
        let is_full = self.by_server.get(&server).is_some_and(|cursors| cursors.len() > MAX_CURSORS);
        if is_full { self.locations(server).split_off(MAX_CURSORS / 10 * 9) } else { Vec::new() }
    }

    /// Moves a cursor forward, and never back.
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

    /// Whether a cursor was created or removed. A cursor that only moved is not worth a disk write of its own, since
    /// losing the move costs just one more request after a restart.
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
