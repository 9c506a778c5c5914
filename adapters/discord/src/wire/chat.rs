//! The payloads of what people do in a channel.

use std::collections::HashMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serenity::all::{
    ApplicationId, ChannelId, EmojiId, GuildId, InteractionId, InteractionType, MessageFlags, MessageId,
    MessageReferenceKind, MessageType, StickerFormatType, StickerId, UserId, WebhookId,
};

use super::{Channel, Just, Member, User, lenient, readable, time_of};

#[derive(Deserialize)]
pub struct Message {
    pub id: MessageId,
    pub channel_id: ChannelId,
    pub guild_id: Option<GuildId>,
    #[serde(default, rename = "type", deserialize_with = "lenient")]
    pub kind: MessageType,
    #[serde(default, deserialize_with = "lenient")]
    pub flags: MessageFlags,
    #[serde(default, deserialize_with = "lenient")]
    pub author: Option<User>,
    #[serde(default, deserialize_with = "lenient")]
    pub member: Member,
    #[serde(default, deserialize_with = "lenient")]
    pub webhook_id: Option<WebhookId>,
    #[serde(default, deserialize_with = "lenient")]
    timestamp: Option<DateTime<Utc>>,
    #[serde(default, deserialize_with = "lenient")]
    pub edited_timestamp: Option<DateTime<Utc>>,
    #[serde(default, deserialize_with = "lenient")]
    pub content: String,
    #[serde(default, deserialize_with = "readable")]
    pub mentions: Vec<User>,
    #[serde(default, deserialize_with = "readable")]
    pub attachments: Vec<Attachment>,
    #[serde(default, deserialize_with = "readable")]
    sticker_items: Vec<Sticker>,
    #[serde(default, deserialize_with = "lenient")]
    pub poll: Option<Poll>,
    #[serde(default, deserialize_with = "lenient")]
    pub message_reference: Option<Reference>,
    #[serde(default, deserialize_with = "lenient")]
    pub referenced_message: Option<Box<Excerpt>>,
    #[serde(default, deserialize_with = "readable")]
    pub message_snapshots: Vec<Snapshot>,
    #[serde(default, deserialize_with = "lenient")]
    pub interaction_metadata: Option<Just<InteractionId>>,
}

impl Message {
    pub fn sent_at(&self) -> DateTime<Utc> {
        self.timestamp.unwrap_or_else(|| time_of(self.id.created_at()))
    }

    pub fn is_by(&self, user: UserId) -> bool {
        self.author.as_ref().is_some_and(|author| author.id == user)
    }

    pub fn is_private(&self) -> bool {
        self.flags.contains(MessageFlags::EPHEMERAL)
    }

    /// For a forward, that of the message inside.
    pub fn matter(&self) -> Matter<'_> {
        match self.message_snapshots.first() {
            Some(forward) => forward.message.matter(),
            None => Matter {
                flags: self.flags,
                files: &self.attachments,
                stickers: &self.sticker_items,
                poll: self.poll.as_ref(),
            },
        }
    }
}

/// What a message holds besides text.
pub struct Matter<'a> {
    pub flags: MessageFlags,
    pub files: &'a [Attachment],
    pub stickers: &'a [Sticker],
    pub poll: Option<&'a Poll>,
}

/// A message inside another: the one replied to, or forwarded.
#[derive(Deserialize)]
pub struct Excerpt {
    #[serde(default, deserialize_with = "lenient")]
    pub author: Option<Just<UserId>>,
    #[serde(default, deserialize_with = "lenient")]
    flags: MessageFlags,
    #[serde(default, deserialize_with = "lenient")]
    pub content: String,
    #[serde(default, deserialize_with = "readable")]
    pub mentions: Vec<User>,
    #[serde(default, deserialize_with = "readable")]
    attachments: Vec<Attachment>,
    #[serde(default, deserialize_with = "readable")]
    sticker_items: Vec<Sticker>,
    #[serde(default, deserialize_with = "lenient")]
    poll: Option<Poll>,
    #[serde(default, deserialize_with = "readable")]
    message_snapshots: Vec<Snapshot>,
}

impl Excerpt {
    /// For a forward, the message inside.
    pub fn shown(&self) -> &Self {
        self.message_snapshots.first().map_or(self, |forward| &forward.message)
    }

    pub fn matter(&self) -> Matter<'_> {
        Matter { flags: self.flags, files: &self.attachments, stickers: &self.sticker_items, poll: self.poll.as_ref() }
    }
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
    pub url: String,
    #[serde(default, deserialize_with = "lenient")]
    pub filename: String,
    #[serde(default, deserialize_with = "lenient")]
    pub size: Option<u64>,
    #[serde(default, deserialize_with = "lenient")]
    pub content_type: String,
}

#[derive(Deserialize)]
pub struct Sticker {
    pub id: StickerId,
    #[serde(default, deserialize_with = "lenient")]
    pub name: String,
    #[serde(default, deserialize_with = "lenient")]
    pub format_type: Option<StickerFormatType>,
}

#[derive(Deserialize)]
pub struct Poll {
    pub question: PollText,
    #[serde(default, deserialize_with = "readable")]
    pub answers: Vec<PollAnswer>,
}

#[derive(Deserialize)]
pub struct PollAnswer {
    pub poll_media: PollText,
}

#[derive(Deserialize)]
pub struct PollText {
    #[serde(default, deserialize_with = "lenient")]
    pub text: String,
}

#[derive(Deserialize)]
pub struct Deletion {
    pub channel_id: ChannelId,
    pub guild_id: Option<GuildId>,
    pub id: Option<MessageId>,
    #[serde(default, deserialize_with = "readable")]
    pub ids: Vec<MessageId>,
}

#[derive(Deserialize)]
pub struct Reaction {
    pub user_id: UserId,
    pub channel_id: ChannelId,
    pub guild_id: Option<GuildId>,
    pub message_id: MessageId,
    #[serde(default, deserialize_with = "lenient")]
    pub message_author_id: Option<UserId>,
    /// Absent outside a server.
    #[serde(default, deserialize_with = "user_of_member")]
    pub member: Option<User>,
    pub emoji: Emoji,
}

#[derive(Deserialize)]
pub struct Emoji {
    /// Only a server's own emoji have one.
    pub id: Option<EmojiId>,
    #[serde(default, deserialize_with = "lenient")]
    pub name: String,
}

#[derive(Deserialize)]
pub struct Interaction {
    pub id: InteractionId,
    pub application_id: ApplicationId,
    pub token: String,
    #[serde(rename = "type")]
    kind: InteractionType,
    pub channel_id: ChannelId,
    pub guild_id: Option<GuildId>,
    #[serde(default, deserialize_with = "lenient")]
    pub channel: Option<Channel>,
    message: Option<Pressed>,
    data: Data,
    #[serde(default, deserialize_with = "user_of_member")]
    member: Option<User>,
    user: Option<User>,
    /// Decided when it is deferred.
    #[serde(skip)]
    pub is_private: bool,
}

pub enum Invoked<'a> {
    /// As it would have been typed: `/name argument`.
    Command {
        line: String,
        mentions: &'a [User],
    },
    Press {
        message: &'a Pressed,
        data: &'a str,
    },
}

impl Interaction {
    pub fn sender(&self) -> Option<&User> {
        self.member.as_ref().or(self.user.as_ref())
    }

    pub fn sent_at(&self) -> DateTime<Utc> {
        time_of(self.id.created_at())
    }

    pub fn command_name(&self) -> &str {
        &self.data.name
    }

    /// `None` for the kinds that we do not offer.
    pub fn invoked(&self) -> Option<Invoked<'_>> {
        let Data { name, options, resolved, custom_id } = &self.data;
        match self.kind {
            InteractionType::Component => Some(Invoked::Press { message: self.message.as_ref()?, data: custom_id }),
            InteractionType::Command => {
                let line = options.iter().fold(format!("/{name}"), |line, option| line + " " + &option.value);
                Some(Invoked::Command { line, mentions: resolved })
            }
            _ => None,
        }
    }
}

#[derive(Deserialize)]
struct Data {
    #[serde(default, deserialize_with = "lenient")]
    name: String,
    #[serde(default, deserialize_with = "readable")]
    options: Vec<Filled>,
    #[serde(default, deserialize_with = "resolved_users")]
    resolved: Vec<User>,
    #[serde(default, deserialize_with = "lenient")]
    custom_id: String,
}

#[derive(Deserialize)]
struct Filled {
    value: String,
}

/// The message that a button is on.
#[derive(Deserialize)]
pub struct Pressed {
    pub id: MessageId,
    #[serde(default, deserialize_with = "lenient")]
    pub flags: MessageFlags,
    #[serde(default, deserialize_with = "readable")]
    components: Vec<Row>,
}

impl Pressed {
    pub fn label_of(&self, data: &str) -> Option<&str> {
        let mut buttons = self.components.iter().flat_map(|row| &row.components);
        buttons.find(|button| button.custom_id == data).map(|button| button.label.as_str())
    }
}

#[derive(Deserialize)]
struct Row {
    #[serde(deserialize_with = "readable")]
    components: Vec<Button>,
}

#[derive(Deserialize)]
struct Button {
    custom_id: String,
    label: String,
}

/// Turns a member with its user inside into a user with its member inside.
fn user_of_member<'de, D: Deserializer<'de>>(input: D) -> Result<Option<User>, D::Error> {
    #[derive(Deserialize)]
    struct Outer {
        user: User,
    }

    let text = <&RawValue>::deserialize(input)?.get();
    let member = serde_json::from_str(text).unwrap_or_default();
    Ok(serde_json::from_str(text).ok().map(|Outer { user }| User { member, ..user }))
}

fn resolved_users<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<User>, D::Error> {
    #[derive(Default, Deserialize)]
    struct Resolved {
        users: HashMap<String, User>,
    }

    Ok(lenient::<_, Resolved>(input)?.users.into_values().collect())
}
