//! The parts of Discord's payloads that we read.
//!
//! serenity's models fail as a whole when one field is missing or new in shape, which would lose the message.
//! These keep its ids, enums and flags, require only what cannot be done without, and skip what they cannot read.

mod chat;
mod command;
mod embed;
mod installs;
mod permissions;
mod vote;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use serde_json::value::RawValue;
use serenity::all::{
    ApplicationFlags, ApplicationId, ChannelId, ChannelType, GuildId, MessageId, RoleId, Timestamp, UserId,
};

pub(crate) use chat::{Deletion, Interaction, Invocation, Media, Message, NestedMessage, Reaction};
pub(crate) use command::RegisteredCommand;
pub(crate) use installs::Installs;
pub(crate) use permissions::{
    ChannelAccess, ChannelList, Hierarchy, Membership, Overwrite, RankedRole, RolePermissions,
};
pub(crate) use vote::{PollVote, Voter};

/// An event from the gateway.
pub(crate) enum Dispatch {
    Ready(Ready),
    Server(Server),
    ServerRenamed(Server),
    ServerGone(ServerGone),
    Role(RoleChange),
    MemberJoined(Box<NewMember>),
    Channels(Vec<Channel>),
    ChannelGone(Channel),
    Chat(ChatEvent),
    /// An answer of the bot's that only one person sees. It is in no channel's history.
    Private(Box<Message>),
}

/// Something that happened in a channel.
pub(crate) enum ChatEvent {
    Message(Box<Message>),
    Deletion(Deletion),
    /// An edit, or anything else that changes a message.
    Update(Box<Message>),
    Reaction(Box<Reaction>),
    Vote(PollVote),
    Interaction(Box<Interaction>),
}

impl Dispatch {
    /// Returns `None` for the kinds of event that the bot ignores.
    pub fn parse(kind: &str, data: &str) -> serde_json::Result<Option<Self>> {
        use serde_json::from_str;
        Ok(Some(match kind {
            "READY" => Self::Ready(from_str(data)?),
            "GUILD_CREATE" => Self::Server(from_str(data)?),
            "GUILD_UPDATE" => Self::ServerRenamed(from_str(data)?),
            "GUILD_DELETE" => Self::ServerGone(from_str(data)?),
            "GUILD_ROLE_CREATE" | "GUILD_ROLE_UPDATE" => Self::Role(from_str(data)?),
            "GUILD_MEMBER_ADD" => Self::MemberJoined(from_str(data)?),
            "CHANNEL_CREATE" | "CHANNEL_UPDATE" | "THREAD_CREATE" | "THREAD_UPDATE" => {
                Self::Channels(vec![from_str(data)?])
            }
            "THREAD_LIST_SYNC" => Self::Channels(from_str::<ThreadList>(data)?.threads),
            "CHANNEL_DELETE" | "THREAD_DELETE" => Self::ChannelGone(from_str(data)?),
            "MESSAGE_CREATE" => match from_str::<Box<Message>>(data)? {
                message if message.is_private() => Self::Private(message),
                message => Self::Chat(ChatEvent::Message(message)),
            },
            "MESSAGE_UPDATE" => Self::Chat(ChatEvent::Update(from_str(data)?)),
            "MESSAGE_REACTION_ADD" => Self::Chat(ChatEvent::Reaction(from_str(data)?)),
            "MESSAGE_POLL_VOTE_ADD" => Self::Chat(ChatEvent::Vote(from_str(data)?)),
            "MESSAGE_POLL_VOTE_REMOVE" => Self::Chat(ChatEvent::Vote(PollVote { is_removed: true, ..from_str(data)? })),
            "MESSAGE_DELETE" | "MESSAGE_DELETE_BULK" => Self::Chat(ChatEvent::Deletion(from_str(data)?)),
            "INTERACTION_CREATE" => Self::Chat(ChatEvent::Interaction(from_str(data)?)),
            _ => return Ok(None),
        }))
    }
}

/// A channel or thread, with its server if it has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Location {
    pub server: Option<GuildId>,
    pub channel: ChannelId,
}

impl ChatEvent {
    pub fn location(&self) -> Location {
        let (server, channel) = match self {
            Self::Message(message) | Self::Update(message) => (message.guild_id, message.channel_id),
            Self::Deletion(deletion) => (deletion.guild_id, deletion.channel_id),
            Self::Reaction(reaction) => (reaction.guild_id, reaction.channel_id),
            Self::Vote(vote) => (vote.guild_id, vote.channel_id),
            Self::Interaction(interaction) => (interaction.guild_id, interaction.channel_id),
        };
        Location { server, channel }
    }
}

/// An object of which only the id is read.
#[derive(Deserialize)]
pub(crate) struct IdOnly<Id> {
    pub id: Id,
}

/// The first event of a new session.
#[derive(Deserialize)]
pub(crate) struct Ready {
    pub user: User,
    pub session_id: String,
    pub resume_gateway_url: Option<String>,
    pub guilds: Vec<IdOnly<GuildId>>,
    pub application: IdOnly<ApplicationId>,
}

/// The bot's application, whose flags say which intents it may use.
#[derive(Deserialize)]
pub(crate) struct Application {
    pub id: ApplicationId,
    pub flags: ApplicationFlags,
    #[serde(default, deserialize_with = "lenient")]
    pub integration_types_config: Installs,
}

/// A server, which Discord's API calls a guild.
#[derive(Deserialize)]
pub(crate) struct Server {
    pub id: GuildId,
    #[serde(default, deserialize_with = "lenient")]
    pub unavailable: bool,
    #[serde(default, deserialize_with = "lenient")]
    pub name: String,
    #[serde(default, deserialize_with = "lenient_list")]
    pub roles: Vec<Role>,
    #[serde(default, deserialize_with = "lenient_list")]
    pub channels: Vec<Channel>,
    #[serde(default, deserialize_with = "lenient_list")]
    pub threads: Vec<Channel>,
}

/// A server that the bot has left, or that has an outage.
#[derive(Deserialize)]
pub(crate) struct ServerGone {
    pub id: GuildId,
    /// True during an outage. False means that the bot has left the server.
    #[serde(default, deserialize_with = "lenient")]
    pub unavailable: bool,
}

/// A role in a server.
#[derive(Deserialize)]
pub(crate) struct Role {
    pub id: RoleId,
    #[serde(default, deserialize_with = "lenient")]
    pub name: String,
    #[serde(default, deserialize_with = "lenient")]
    pub tags: RoleTags,
}

/// Says which bot a role belongs to, if any.
#[derive(Default, Deserialize)]
pub(crate) struct RoleTags {
    pub bot_id: Option<UserId>,
}

/// A role that was created or updated.
#[derive(Deserialize)]
pub(crate) struct RoleChange {
    pub guild_id: GuildId,
    pub role: Role,
}

/// Someone who has joined a server.
#[derive(Deserialize)]
pub(crate) struct NewMember {
    pub guild_id: GuildId,
    pub user: User,
}

#[derive(Deserialize)]
struct ThreadList {
    #[serde(deserialize_with = "lenient_list")]
    threads: Vec<Channel>,
}

/// A channel, a thread or a direct chat.
#[derive(Deserialize)]
pub(crate) struct Channel {
    pub id: ChannelId,
    #[serde(rename = "type")]
    pub kind: ChannelType,
    pub guild_id: Option<GuildId>,
    /// For a thread this is its channel, and for a channel it is its category.
    pub parent_id: Option<ChannelId>,
    #[serde(default, deserialize_with = "lenient")]
    pub name: String,
    #[serde(default, deserialize_with = "lenient")]
    pub topic: String,
    #[serde(default, deserialize_with = "lenient")]
    pub last_message_id: Option<MessageId>,
    #[serde(default, deserialize_with = "lenient_list")]
    pub recipients: Vec<User>,
}

impl Channel {
    pub fn holds_messages(&self) -> bool {
        !self.is_forum() && ![ChannelType::Category, ChannelType::Directory].contains(&self.kind)
    }

    pub fn is_forum(&self) -> bool {
        const MEDIA: ChannelType = ChannelType::Unknown(16);
        [ChannelType::Forum, MEDIA].contains(&self.kind)
    }
}

/// A person or a bot.
#[derive(Deserialize)]
pub(crate) struct User {
    pub id: UserId,
    #[serde(default, deserialize_with = "lenient")]
    pub username: String,
    #[serde(default, deserialize_with = "lenient")]
    pub global_name: Option<String>,
    #[serde(default, deserialize_with = "lenient")]
    pub bot: bool,
    /// Discord includes this when the user is mentioned in a server.
    #[serde(default, deserialize_with = "lenient")]
    pub member: Member,
}

impl User {
    pub fn name_as<'a>(&'a self, member: &'a Member) -> &'a str {
        member.nick.as_deref().or(self.global_name.as_deref()).unwrap_or(&self.username)
    }
}

/// A user's nickname and roles in one server.
#[derive(Clone, Default, Deserialize)]
pub(crate) struct Member {
    #[serde(default, deserialize_with = "lenient")]
    pub nick: Option<String>,
    #[serde(default, deserialize_with = "lenient_list")]
    pub roles: Vec<RoleId>,
}

pub(crate) fn time_of(timestamp: Timestamp) -> DateTime<Utc> {
    DateTime::from_timestamp(timestamp.unix_timestamp(), 0).unwrap_or_default()
}

/// Deserializes a value, or gives its default if it has an unexpected shape.
fn lenient<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(input: D) -> Result<T, D::Error> {
    Ok(serde_json::from_str(<&RawValue>::deserialize(input)?.get()).unwrap_or_default())
}

/// Deserializes a list, and skips the items that cannot be read.
fn lenient_list<'de, D: Deserializer<'de>, T: DeserializeOwned>(input: D) -> Result<Vec<T>, D::Error> {
    let items: Vec<&RawValue> = serde_json::from_str(<&RawValue>::deserialize(input)?.get()).unwrap_or_default();
    Ok(items.into_iter().filter_map(|item| serde_json::from_str(item.get()).ok()).collect())
}
