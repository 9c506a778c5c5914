//! Caches what messages leave out about where they were written: the kind of channel, a thread's parent, names and
//! roles.

use std::collections::HashMap;

use pinchbot_common::{Address, ChatId, ServerId, ThreadId, Untrusted, Venue, channel_title};
use serenity::all::{ChannelId, ChannelType, GuildId, RoleId, UserId};

use crate::{
    text::truncate,
    wire::{Channel, Location, Role},
};

/// A topic is stored with each message, so a long one is cut.
const MAX_TOPIC_LENGTH: usize = 500;

/// The servers and channels that the bot knows.
pub(crate) struct Directory {
    pub bot: UserId,
    pub handle: String,
    servers: HashMap<GuildId, Server>,
    channels: HashMap<ChannelId, Entry>,
}

#[derive(Default)]
struct Server {
    name: String,
    roles: HashMap<RoleId, String>,
    /// The role that Discord made for our bot, which its mention picker offers in the bot's place.
    own_role: Option<RoleId>,
}

struct Entry {
    kind: ChannelType,
    server: Option<GuildId>,
    /// The parent channel of a thread.
    parent: Option<ChannelId>,
    name: String,
    topic: String,
    /// The name of the person in a direct chat.
    partner: Option<String>,
}

impl Directory {
    pub fn new(bot: UserId, handle: String) -> Self {
        Self { bot, handle, servers: HashMap::new(), channels: HashMap::new() }
    }

    pub fn name_server(&mut self, server: GuildId, name: String) {
        self.servers.entry(server).or_default().name = name;
    }

    pub fn add_role(&mut self, server: GuildId, role: Role) {
        let server = self.servers.entry(server).or_default();
        if role.tags.bot_id == Some(self.bot) {
            server.own_role = Some(role.id);
        }
        server.roles.insert(role.id, role.name);
    }

    pub fn add_channel(&mut self, channel: Channel) {
        use ChannelType::{NewsThread, PrivateThread, PublicThread};
        let parent = channel.parent_id.filter(|_| matches!(channel.kind, NewsThread | PublicThread | PrivateThread));
        let partner = channel.recipients.first().filter(|_| channel.kind == ChannelType::Private);
        let partner = partner.map(|user| user.name_as(&user.member).to_owned());
        let mut topic = truncate(&channel.topic, MAX_TOPIC_LENGTH);
        if topic.len() < channel.topic.len() {
            topic.push('…');
        }
        let entry = Entry { kind: channel.kind, server: channel.guild_id, parent, name: channel.name, topic, partner };
        self.channels.insert(channel.id, entry);
    }

    pub fn remove_channel(&mut self, channel: ChannelId) {
        self.channels.remove(&channel);
    }

    pub fn remove_server(&mut self, server: GuildId) {
        if self.servers.remove(&server).is_some() {
            self.channels.retain(|_, entry| entry.server != Some(server));
        }
    }

    pub fn knows(&self, channel: ChannelId) -> bool {
        self.channels.contains_key(&channel)
    }

    pub fn channel_name(&self, channel: ChannelId) -> Option<&str> {
        Some(&self.channels.get(&channel)?.name)
    }

    pub fn parent(&self, thread: ChannelId) -> Option<ChannelId> {
        self.channels.get(&thread)?.parent
    }

    pub fn partner(&self, channel: ChannelId) -> Option<&str> {
        self.channels.get(&channel)?.partner.as_deref()
    }

    pub fn role_name(&self, server: Option<GuildId>, role: RoleId) -> Option<&str> {
        self.servers.get(&server?)?.roles.get(&role).map(String::as_str)
    }

    pub fn own_role(&self, server: Option<GuildId>) -> Option<RoleId> {
        self.servers.get(&server?)?.own_role
    }

    /// A channel that could not be looked up counts as a group of its own, so it is never mistaken for a direct chat.
    pub fn locate(&self, location: Location) -> (Address, Venue) {
        let entry = self.channels.get(&location.channel);
        let address = match entry.and_then(|entry| entry.parent) {
            Some(parent) => Address { chat: ChatId::new(parent), thread: Some(ThreadId::new(location.channel)) },
            None => ChatId::new(location.channel).into(),
        };
        let server = location.server.or(entry.and_then(|entry| entry.server)).map(ServerId::new);
        let venue = match (server, entry.map(|entry| entry.kind)) {
            (Some(server), Some(ChannelType::PrivateThread)) => Venue::PrivateThread(server),
            (Some(server), _) => Venue::Channel(server),
            (None, Some(ChannelType::Private)) => Venue::Direct,
            (None, _) => Venue::Group,
        };
        (address, venue)
    }

    /// A thread has the topic of its channel.
    pub fn topic(&self, channel: ChannelId) -> Option<Untrusted> {
        let channel = self.parent(channel).unwrap_or(channel);
        let topic = &self.channels.get(&channel)?.topic;
        (!topic.is_empty()).then(|| Untrusted::new(topic))
    }

    pub fn thread_title(&self, channel: ChannelId) -> Option<Untrusted> {
        self.channels.get(&channel).filter(|entry| entry.parent.is_some()).map(|thread| Untrusted::new(&thread.name))
    }

    /// Returns a title such as `#general (Garden)`. A public thread has the title of its channel.
    pub fn title(&self, location: Location) -> Option<Untrusted> {
        let entry = self.channels.get(&location.channel)?;
        let parent = entry.parent.filter(|_| entry.kind != ChannelType::PrivateThread);
        let name = parent.map_or(Some(entry.name.as_str()), |parent| self.channel_name(parent))?;
        match location.server.and_then(|server| self.servers.get(&server)) {
            Some(server) => Some(channel_title(name, &server.name)),
            None => (!name.is_empty()).then(|| Untrusted::new(name)),
        }
    }
}
