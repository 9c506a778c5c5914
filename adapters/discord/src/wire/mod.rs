//! The parts of Discord's payloads that we read.
//!
//! serenity's models fail as a whole when one field is missing or new in shape, which would lose the message.
//! These keep its ids, enums and flags, require only what cannot be done without, and skip what they cannot read.

mod chat;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use serde_json::value::RawValue;
use serenity::all::{
    ApplicationFlags, ApplicationId, ChannelId, ChannelType, GuildId, MessageId, RoleId, Timestamp, UserId,
};

pub use chat::{Deletion, Interaction, Invoked, Matter, Message, Reaction};

/// An event from the gateway.
pub enum Dispatch {
    Ready(Ready),
    Server(Server),
    ServerRenamed(Server),
    ServerGone(ServerGone),
    Role(RoleChange),
    Channels(Vec<Channel>),
    ChannelGone(Channel),
    Chat(Chat),
    /// An answer of ours that only one person sees. It is in no channel's history.
    Private(Box<Message>),
}

/// Something that happened in a channel.
pub enum Chat {
    Message(Box<Message>),
    Deletion(Deletion),
    /// An edit, or anything else that changes a message.
    Update(Box<Message>),
    Reaction(Box<Reaction>),
    Interaction(Box<Interaction>),
}

impl Dispatch {
    /// `None` for the kinds that we have no use for.
    pub fn parse(kind: &str, data: &str) -> serde_json::Result<Option<Self>> {
        use serde_json::from_str;
        Ok(Some(match kind {
            "READY" => Self::Ready(from_str(data)?),
            "GUILD_CREATE" => Self::Server(from_str(data)?),
            "GUILD_UPDATE" => Self::ServerRenamed(from_str(data)?),
            "GUILD_DELETE" => Self::ServerGone(from_str(data)?),
            "GUILD_ROLE_CREATE" | "GUILD_ROLE_UPDATE" => Self::Role(from_str(data)?),
            "CHANNEL_CREATE" | "CHANNEL_UPDATE" | "THREAD_CREATE" | "THREAD_UPDATE" => {
                Self::Channels(vec![from_str(data)?])
            }
            "THREAD_LIST_SYNC" => Self::Channels(from_str::<ThreadList>(data)?.threads),
            "CHANNEL_DELETE" | "THREAD_DELETE" => Self::ChannelGone(from_str(data)?),
            "MESSAGE_CREATE" => match from_str::<Box<Message>>(data)? {
                message if message.is_private() => Self::Private(message),
                message => Self::Chat(Chat::Message(message)),
            },
            "MESSAGE_UPDATE" => Self::Chat(Chat::Update(from_str(data)?)),
            "MESSAGE_REACTION_ADD" => Self::Chat(Chat::Reaction(from_str(data)?)),
            "MESSAGE_DELETE" | "MESSAGE_DELETE_BULK" => Self::Chat(Chat::Deletion(from_str(data)?)),
            "INTERACTION_CREATE" => Self::Chat(Chat::Interaction(from_str(data)?)),
            _ => return Ok(None),
        }))
    }
}

/// A channel or thread, with its server if it has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub server: Option<GuildId>,
    pub channel: ChannelId,
}

impl Chat {
    pub fn place(&self) -> Place {
        let (server, channel) = match self {
            Self::Message(message) | Self::Update(message) => (message.guild_id, message.channel_id),
            Self::Deletion(deletion) => (deletion.guild_id, deletion.channel_id),
            Self::Reaction(reaction) => (reaction.guild_id, reaction.channel_id),
            Self::Interaction(interaction) => (interaction.guild_id, interaction.channel_id),
        };
        Place { server, channel }
    }
}

#[derive(Deserialize)]
pub struct Just<Id> {
    pub id: Id,
}

#[derive(Deserialize)]
pub struct Ready {
    pub user: User,
    pub session_id: String,
    pub resume_gateway_url: Option<String>,
    pub guilds: Vec<Just<GuildId>>,
    pub application: Just<ApplicationId>,
}

#[derive(Deserialize)]
pub struct Application {
    pub id: ApplicationId,
    pub flags: ApplicationFlags,
}

#[derive(Deserialize)]
pub struct Server {
    pub id: GuildId,
    #[serde(default, deserialize_with = "lenient")]
    pub unavailable: bool,
    #[serde(default, deserialize_with = "lenient")]
    pub name: String,
    #[serde(default, deserialize_with = "readable")]
    pub roles: Vec<Role>,
    #[serde(default, deserialize_with = "readable")]
    pub channels: Vec<Channel>,
    #[serde(default, deserialize_with = "readable")]
    pub threads: Vec<Channel>,
}

#[derive(Deserialize)]
pub struct ServerGone {
    pub id: GuildId,
    /// An outage. Otherwise the bot has left.
    #[serde(default, deserialize_with = "lenient")]
    pub unavailable: bool,
}

#[derive(Deserialize)]
pub struct Role {
    pub id: RoleId,
    #[serde(default, deserialize_with = "lenient")]
    pub name: String,
    #[serde(default, deserialize_with = "lenient")]
    pub tags: RoleTags,
}

#[derive(Default, Deserialize)]
pub struct RoleTags {
    pub bot_id: Option<UserId>,
}

#[derive(Deserialize)]
pub struct RoleChange {
    pub guild_id: GuildId,
    pub role: Role,
}

#[derive(Deserialize)]
struct ThreadList {
    #[serde(deserialize_with = "readable")]
    threads: Vec<Channel>,
}

#[derive(Deserialize)]
pub struct Channel {
    pub id: ChannelId,
    #[serde(rename = "type")]
    pub kind: ChannelType,
    pub guild_id: Option<GuildId>,
    /// A thread's channel, but a channel's category.
    pub parent_id: Option<ChannelId>,
    #[serde(default, deserialize_with = "lenient")]
    pub name: String,
    #[serde(default, deserialize_with = "lenient")]
    pub last_message_id: Option<MessageId>,
    #[serde(default, deserialize_with = "readable")]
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

#[derive(Deserialize)]
pub struct User {
    pub id: UserId,
    #[serde(default, deserialize_with = "lenient")]
    pub username: String,
    #[serde(default, deserialize_with = "lenient")]
    pub global_name: Option<String>,
    #[serde(default, deserialize_with = "lenient")]
    pub bot: bool,
    /// Comes with a mention in a server.
    #[serde(default, deserialize_with = "lenient")]
    pub member: Member,
}

impl User {
    pub fn name_as<'a>(&'a self, member: &'a Member) -> &'a str {
        member.nick.as_deref().or(self.global_name.as_deref()).unwrap_or(&self.username)
    }
}

#[derive(Clone, Default, Deserialize)]
pub struct Member {
    #[serde(default, deserialize_with = "lenient")]
    pub nick: Option<String>,
    #[serde(default, deserialize_with = "readable")]
    pub roles: Vec<RoleId>,
}

pub fn time_of(timestamp: Timestamp) -> DateTime<Utc> {
    DateTime::from_timestamp(timestamp.unix_timestamp(), 0).unwrap_or_default()
}

/// The value, or its default if it has another shape.
fn lenient<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(input: D) -> Result<T, D::Error> {
    Ok(serde_json::from_str(<&RawValue>::deserialize(input)?.get()).unwrap_or_default())
}

/// Those items of a list that can be read.
fn readable<'de, D: Deserializer<'de>, T: DeserializeOwned>(input: D) -> Result<Vec<T>, D::Error> {
    let items: Vec<&RawValue> = serde_json::from_str(<&RawValue>::deserialize(input)?.get()).unwrap_or_default();
    Ok(items.into_iter().filter_map(|item| serde_json::from_str(item.get()).ok()).collect())
}
