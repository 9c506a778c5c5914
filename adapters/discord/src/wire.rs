//! The parts of Discord's payloads that we read.
//!
//! serenity's models fail as a whole when one field is missing or new in shape, which would lose the message.
//! These keep its ids, enums and flags, require only what cannot be done without, and skip what they cannot read.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use serde_json::value::RawValue;
use serenity::all::{
    ApplicationFlags, ApplicationId, ChannelId, ChannelType, GuildId, InteractionId, MessageId, MessageReferenceKind,
    MessageType, RoleId, UserId, WebhookId,
};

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
}

/// Something that happened in a channel.
pub enum Chat {
    Message(Box<Message>),
    Deletion(Deletion),
    Press(Box<Press>),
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
            "MESSAGE_CREATE" => Self::Chat(Chat::Message(from_str(data)?)),
            "MESSAGE_DELETE" | "MESSAGE_DELETE_BULK" => Self::Chat(Chat::Deletion(from_str(data)?)),
            "INTERACTION_CREATE" => Self::Chat(Chat::Press(from_str(data)?)),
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
            Self::Message(message) => (message.guild_id, message.channel_id),
            Self::Deletion(deletion) => (deletion.guild_id, deletion.channel_id),
            Self::Press(press) => (press.guild_id, press.channel_id),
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
}

impl Channel {
    pub fn holds_messages(&self) -> bool {
        const MEDIA: ChannelType = ChannelType::Unknown(16);
        ![ChannelType::Category, ChannelType::Directory, ChannelType::Forum, MEDIA].contains(&self.kind)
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

#[derive(Deserialize)]
pub struct Message {
    pub id: MessageId,
    pub channel_id: ChannelId,
    pub guild_id: Option<GuildId>,
    #[serde(default, rename = "type", deserialize_with = "lenient")]
    pub kind: MessageType,
    #[serde(default, deserialize_with = "lenient")]
    pub author: Option<User>,
    #[serde(default, deserialize_with = "lenient")]
    pub member: Member,
    #[serde(default, deserialize_with = "lenient")]
    pub webhook_id: Option<WebhookId>,
    #[serde(default, deserialize_with = "lenient")]
    timestamp: Option<DateTime<Utc>>,
    #[serde(default, deserialize_with = "lenient")]
    pub content: String,
    #[serde(default, deserialize_with = "readable")]
    pub mentions: Vec<User>,
    #[serde(default, deserialize_with = "readable")]
    pub attachments: Vec<Attachment>,
    #[serde(default, deserialize_with = "present")]
    pub sticker_items: bool,
    #[serde(default, deserialize_with = "present")]
    pub poll: bool,
    #[serde(default, deserialize_with = "lenient")]
    pub message_reference: Option<Reference>,
    #[serde(default, deserialize_with = "lenient")]
    pub referenced_message: Option<Excerpt>,
    #[serde(default, deserialize_with = "readable")]
    pub message_snapshots: Vec<Snapshot>,
}

impl Message {
    pub fn sent_at(&self) -> DateTime<Utc> {
        self.timestamp.or(DateTime::from_timestamp(self.id.created_at().unix_timestamp(), 0)).unwrap_or_default()
    }

    pub fn is_by(&self, user: UserId) -> bool {
        self.author.as_ref().is_some_and(|author| author.id == user)
    }
}

/// A message inside another: the one replied to, or forwarded.
#[derive(Deserialize)]
pub struct Excerpt {
    #[serde(default, deserialize_with = "lenient")]
    pub author: Option<Just<UserId>>,
    #[serde(default, deserialize_with = "lenient")]
    pub content: String,
    #[serde(default, deserialize_with = "readable")]
    pub mentions: Vec<User>,
    #[serde(default, deserialize_with = "readable")]
    pub attachments: Vec<Attachment>,
}

#[derive(Deserialize)]
pub struct Snapshot {
    pub message: Excerpt,
}

#[derive(Deserialize)]
pub struct Reference {
    #[serde(default, rename = "type")]
    pub kind: MessageReferenceKind,
    pub message_id: MessageId,
}

#[derive(Deserialize)]
pub struct Attachment {
    #[serde(default, deserialize_with = "lenient")]
    pub content_type: String,
    /// Only voice messages have one.
    #[serde(default, deserialize_with = "present")]
    pub waveform: bool,
}

#[derive(Deserialize)]
pub struct Deletion {
    pub channel_id: ChannelId,
    pub guild_id: Option<GuildId>,
    pub id: Option<MessageId>,
    #[serde(default, deserialize_with = "readable")]
    pub ids: Vec<MessageId>,
}

/// An interaction with a button, the only kind that we offer.
#[derive(Deserialize)]
pub struct Press {
    pub id: InteractionId,
    pub token: String,
    pub channel_id: ChannelId,
    pub guild_id: Option<GuildId>,
    pub message: Just<MessageId>,
    pub data: PressData,
    member: Option<PressMember>,
    user: Option<Just<UserId>>,
}

impl Press {
    pub fn sender(&self) -> Option<UserId> {
        self.member.as_ref().map(|member| &member.user).or(self.user.as_ref()).map(|user| user.id)
    }
}

#[derive(Deserialize)]
pub struct PressData {
    pub custom_id: String,
}

#[derive(Deserialize)]
struct PressMember {
    user: Just<UserId>,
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

fn present<'de, D: Deserializer<'de>>(input: D) -> Result<bool, D::Error> {
    Ok(!matches!(<&RawValue>::deserialize(input)?.get(), "null" | "[]"))
}
