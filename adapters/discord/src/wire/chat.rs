//! The payloads of what people do in a channel.

use pinchbot_common::Body;
use std::collections::HashMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, value::RawValue};
use serenity::all::{
    ApplicationId, ChannelId, EmojiId, GuildId, InteractionId, InteractionType, MessageFlags, MessageId,
    MessageReferenceKind, MessageType, StickerFormatType, StickerId, UserId, WebhookId,
};

use super::{
    Channel, IdOnly, Installs, Member, User,
    embed::{self, Embed},
    lenient, lenient_list, time_of,
};

/// A message, from the gateway or from REST.
#[derive(Deserialize)]
pub(crate) struct Message {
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
    #[serde(default, deserialize_with = "lenient_list")]
    pub mentions: Vec<User>,
    #[serde(default, deserialize_with = "lenient_list")]
    pub attachments: Vec<Attachment>,
    #[serde(default, deserialize_with = "lenient_list")]
    embeds: Vec<Embed>,
    #[serde(default, deserialize_with = "lenient")]
    components: Value,
    #[serde(default, deserialize_with = "lenient_list")]
    sticker_items: Vec<Sticker>,
    #[serde(default, deserialize_with = "lenient")]
    pub poll: Option<Poll>,
    #[serde(default, deserialize_with = "lenient")]
    pub message_reference: Option<Reference>,
    #[serde(default, deserialize_with = "lenient")]
    pub referenced_message: Option<Box<NestedMessage>>,
    #[serde(default, deserialize_with = "lenient_list")]
    pub message_snapshots: Vec<Snapshot>,
    #[serde(default, deserialize_with = "lenient")]
    pub interaction_metadata: Option<IdOnly<InteractionId>>,
}

impl Message {
    pub fn sent_at(&self) -> DateTime<Utc> {
        self.timestamp.unwrap_or_else(|| time_of(self.id.created_at()))
    }

    pub fn is_by(&self, user: UserId) -> bool {
        self.author.as_ref().is_some_and(|author| author.id == user)
    }

    /// Whether the message shows this body. Discord's history has no nonces, so only the content can identify a message.
    pub fn shows(&self, body: &Body) -> bool {
        // Discord rewrites the other characters of a file's name.
        let letters = |name: &str| name.chars().filter(char::is_ascii_alphanumeric).collect::<String>();
        match body {
            Body::Text(part) => self.content.trim() == part.markup.trim(),
            Body::File { name, .. } => self.attachments.iter().any(|file| letters(&file.filename) == letters(name)),
            Body::Poll { question, .. } => {
                self.poll.as_ref().is_some_and(|poll| poll.question.text.trim() == question.trim())
            }
        }
    }

    /// Returns the content with the text of the embeds and layout components.
    pub fn whole_text(&self) -> String {
        embed::whole_text(&self.content, &self.components, &self.embeds)
    }

    pub fn is_private(&self) -> bool {
        self.flags.contains(MessageFlags::EPHEMERAL)
    }

    /// Returns what the message holds besides text. For a forward, it comes from the forwarded message.
    pub fn media(&self) -> Media<'_> {
        match self.message_snapshots.first() {
            Some(forward) => forward.message.media(),
            None => Media {
                flags: self.flags,
                files: &self.attachments,
                stickers: &self.sticker_items,
                poll: self.poll.as_ref(),
            },
        }
    }
}

/// What a message holds besides text.
pub(crate) struct Media<'a> {
    pub flags: MessageFlags,
    pub files: &'a [Attachment],
    pub stickers: &'a [Sticker],
    pub poll: Option<&'a Poll>,
}

/// A message inside another: the one replied to, or forwarded.
#[derive(Deserialize)]
pub(crate) struct NestedMessage {
    #[serde(default, deserialize_with = "lenient")]
    pub author: Option<User>,
    #[serde(default, deserialize_with = "lenient")]
    pub timestamp: Option<DateTime<Utc>>,
    #[serde(default, deserialize_with = "lenient")]
    flags: MessageFlags,
    #[serde(default, deserialize_with = "lenient")]
    pub content: String,
    #[serde(default, deserialize_with = "lenient_list")]
    pub mentions: Vec<User>,
    #[serde(default, deserialize_with = "lenient_list")]
    attachments: Vec<Attachment>,
    #[serde(default, deserialize_with = "lenient_list")]
    embeds: Vec<Embed>,
    #[serde(default, deserialize_with = "lenient")]
    components: Value,
    #[serde(default, deserialize_with = "lenient_list")]
    sticker_items: Vec<Sticker>,
    #[serde(default, deserialize_with = "lenient")]
    poll: Option<Poll>,
    #[serde(default, deserialize_with = "lenient_list")]
    message_snapshots: Vec<Snapshot>,
}

impl NestedMessage {
    /// Returns the forwarded message if this is a forward, and otherwise this message.
    pub fn shown(&self) -> &Self {
        self.message_snapshots.first().map_or(self, |forward| &forward.message)
    }

    /// Returns the content with the text of the embeds and layout components.
    pub fn whole_text(&self) -> String {
        embed::whole_text(&self.content, &self.components, &self.embeds)
    }

    pub fn media(&self) -> Media<'_> {
        Media { flags: self.flags, files: &self.attachments, stickers: &self.sticker_items, poll: self.poll.as_ref() }
    }
}

/// The copy of a message inside a forward.
#[derive(Deserialize)]
pub(crate) struct Snapshot {
    pub message: NestedMessage,
}

/// Points to the message that is replied to or forwarded.
#[derive(Deserialize)]
pub(crate) struct Reference {
    #[serde(default, rename = "type")]
    pub kind: MessageReferenceKind,
    pub message_id: MessageId,
}

/// A file that is attached to a message.
#[derive(Deserialize)]
pub(crate) struct Attachment {
    #[serde(default, deserialize_with = "lenient")]
    pub url: String,
    #[serde(default, deserialize_with = "lenient")]
    pub filename: String,
    #[serde(default, deserialize_with = "lenient")]
    pub size: Option<u64>,
    #[serde(default, deserialize_with = "lenient")]
    pub content_type: String,
}

/// A sticker in a message.
#[derive(Deserialize)]
pub(crate) struct Sticker {
    pub id: StickerId,
    #[serde(default, deserialize_with = "lenient")]
    pub name: String,
    #[serde(default, deserialize_with = "lenient")]
    pub format_type: Option<StickerFormatType>,
}

/// A poll in a message.
#[derive(Deserialize)]
pub(crate) struct Poll {
    pub question: PollText,
    #[serde(default, deserialize_with = "lenient_list")]
    pub answers: Vec<PollAnswer>,
}

/// One option of a poll.
#[derive(Deserialize)]
pub(crate) struct PollAnswer {
    pub poll_media: PollText,
}

/// The text of a poll's question or option.
#[derive(Deserialize)]
pub(crate) struct PollText {
    #[serde(default, deserialize_with = "lenient")]
    pub text: String,
}

/// The deletion of one message, or of several at once.
#[derive(Deserialize)]
pub(crate) struct Deletion {
    pub channel_id: ChannelId,
    pub guild_id: Option<GuildId>,
    pub id: Option<MessageId>,
    #[serde(default, deserialize_with = "lenient_list")]
    pub ids: Vec<MessageId>,
}

/// A reaction that was added to a message.
#[derive(Deserialize)]
pub(crate) struct Reaction {
    pub user_id: UserId,
    pub channel_id: ChannelId,
    pub guild_id: Option<GuildId>,
    pub message_id: MessageId,
    #[serde(default, deserialize_with = "lenient")]
    pub message_author_id: Option<UserId>,
    /// This is absent outside a server.
    #[serde(default, deserialize_with = "user_of_member")]
    pub member: Option<User>,
    pub emoji: Emoji,
}

/// The emoji of a reaction.
#[derive(Deserialize)]
pub(crate) struct Emoji {
    /// Only a server's custom emoji have an id.
    pub id: Option<EmojiId>,
    #[serde(default, deserialize_with = "lenient")]
    pub name: String,
}

/// A slash command or a button press.
#[derive(Deserialize)]
pub(crate) struct Interaction {
    pub id: InteractionId,
    pub application_id: ApplicationId,
    pub token: String,
    #[serde(rename = "type")]
    kind: InteractionType,
    pub channel_id: ChannelId,
    pub guild_id: Option<GuildId>,
    #[serde(default, deserialize_with = "lenient")]
    pub channel: Option<Channel>,
    message: Option<ButtonMessage>,
    data: Data,
    #[serde(default, deserialize_with = "user_of_member")]
    member: Option<User>,
    user: Option<User>,
    /// The language of the sender's app.
    #[serde(default, deserialize_with = "lenient")]
    pub locale: Option<String>,
    #[serde(default, deserialize_with = "lenient")]
    authorizing_integration_owners: Installs,
    /// Whether only the sender sees the answer. It is set when the interaction is deferred.
    #[serde(skip)]
    pub is_private: bool,
}

/// What a person did to start an interaction.
pub(crate) enum Invocation<'a> {
    /// A slash command, written as it would be typed: `/name argument`.
    Command {
        line: String,
        mentions: &'a [User],
    },
    Press {
        message: &'a ButtonMessage,
        data: &'a str,
    },
    /// A call from anywhere: a question, or a message on which the menu was opened.
    Call {
        question: &'a str,
        mentions: &'a [User],
        about: Option<(MessageId, &'a NestedMessage)>,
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

    /// Only a user install has a message menu, and its commands may be used where the bot is no member.
    pub fn is_call(&self) -> bool {
        self.authorizing_integration_owners.has_only_user() || self.data.target_id.is_some()
    }

    /// Returns `None` for the kinds of interaction that the bot does not offer.
    pub fn invocation(&self) -> Option<Invocation<'_>> {
        let Data { name, options, resolved, custom_id, target_id } = &self.data;
        match self.kind {
            InteractionType::Command if self.is_call() => Some(Invocation::Call {
                question: options.first().map_or("", |option| &option.value),
                mentions: &resolved.users,
                about: target_id.and_then(|id| Some((id, resolved.messages.get(&id)?))),
            }),
            // The answer to a call has no buttons.
            _ if self.is_call() => None,
            InteractionType::Component => Some(Invocation::Press { message: self.message.as_ref()?, data: custom_id }),
            InteractionType::Command => {
                let line = options.iter().fold(format!("/{name}"), |line, option| line + " " + &option.value);
                Some(Invocation::Command { line, mentions: &resolved.users })
            }
            _ => None,
        }
    }
}

#[derive(Deserialize)]
struct Data {
    #[serde(default, deserialize_with = "lenient")]
    name: String,
    #[serde(default, deserialize_with = "lenient_list")]
    options: Vec<OptionValue>,
    #[serde(default, deserialize_with = "lenient")]
    resolved: Resolved,
    target_id: Option<MessageId>,
    #[serde(default, deserialize_with = "lenient")]
    custom_id: String,
}

/// What the ids in a command stand for.
#[derive(Default, Deserialize)]
struct Resolved {
    #[serde(default, deserialize_with = "users_by_id")]
    users: Vec<User>,
    #[serde(default, deserialize_with = "lenient")]
    messages: HashMap<MessageId, NestedMessage>,
}

#[derive(Deserialize)]
struct OptionValue {
    value: String,
}

/// The message that a button is on.
#[derive(Deserialize)]
pub(crate) struct ButtonMessage {
    pub id: MessageId,
    #[serde(default, deserialize_with = "lenient")]
    pub flags: MessageFlags,
    #[serde(default, deserialize_with = "lenient_list")]
    components: Vec<Row>,
}

impl ButtonMessage {
    pub fn label_of(&self, data: &str) -> Option<&str> {
        let mut buttons = self.components.iter().flat_map(|row| &row.components);
        buttons.find(|button| button.custom_id == data).map(|button| button.label.as_str())
    }
}

#[derive(Deserialize)]
struct Row {
    #[serde(deserialize_with = "lenient_list")]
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

fn users_by_id<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<User>, D::Error> {
    Ok(lenient::<_, HashMap<String, User>>(input)?.into_values().collect())
}
