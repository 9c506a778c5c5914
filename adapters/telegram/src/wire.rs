//! The parts of Telegram's JSON that we read.
//!
//! Only what a message cannot do without is required. Any other field that has an odd shape counts as absent,
//! so that a change in the Bot API never costs someone their text.

use std::ops::Deref;

use serde::{Deserialize, Deserializer, de::IgnoredAny};
use serde_json::{Value, value::RawValue};

/// The topic that every forum starts with.
pub(crate) const GENERAL_TOPIC: i32 = 1;

/// A field that is `None` when it is missing or unreadable.
pub(crate) struct Maybe<T>(pub Option<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Maybe<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(Option::<&RawValue>::deserialize(deserializer)?.and_then(|raw| serde_json::from_str(raw.get()).ok())))
    }
}

impl<T> Deref for Maybe<T> {
    type Target = Option<T>;

    fn deref(&self) -> &Option<T> {
        &self.0
    }
}

impl Maybe<bool> {
    pub fn is_true(&self) -> bool {
        self.0 == Some(true)
    }
}

/// A field that matters only by being there.
type Present = Option<IgnoredAny>;

/// A field whose presence matters even if its value cannot be read.
pub(crate) type MaybePresent<T> = Option<Maybe<T>>;

/// An update of which only the id is read.
#[derive(Deserialize)]
pub(crate) struct UpdateId {
    pub update_id: i64,
}

/// One update from Telegram. The large fields are boxed, since only one of them is ever set.
#[derive(Deserialize)]
pub(crate) struct Update<'a> {
    pub update_id: Maybe<i64>,
    #[serde(borrow)]
    pub message: Option<Box<Message<'a>>>,
    #[serde(borrow)]
    pub edited_message: Option<Box<Message<'a>>>,
    #[serde(borrow)]
    pub guest_message: Option<Box<Message<'a>>>,
    pub message_reaction: Option<ReactionChange>,
    #[serde(borrow)]
    pub callback_query: Option<Box<CallbackQuery<'a>>>,
    pub my_chat_member: Option<MembershipChange>,
    pub poll_answer: Option<PollAnswer>,
}

/// A message in a chat.
#[derive(Deserialize)]
pub(crate) struct Message<'a> {
    pub message_id: i64,
    pub chat: Chat,
    pub date: Maybe<i64>,
    pub from: Option<User>,
    pub sender_chat: Option<Chat>,
    pub message_thread_id: Maybe<i64>,
    pub is_topic_message: Maybe<bool>,
    /// If it is there, the chat's id may equal that of another chat.
    pub guest_query_id: Option<String>,

    pub text: Option<String>,
    pub entities: Maybe<Vec<Maybe<Entity>>>,
    pub caption: Maybe<String>,
    pub caption_entities: Maybe<Vec<Maybe<Entity>>>,
    pub rich_message: Maybe<Value>,

    /// This is parsed on demand, so that nested replies cannot make the parser recurse.
    #[serde(borrow)]
    reply_to_message: Option<&'a RawValue>,
    pub quote: Maybe<Quote>,
    pub external_reply: MaybePresent<ExternalReply>,
    /// Its presence makes the message a forward, even if it cannot be read.
    pub forward_origin: MaybePresent<Origin>,
    pub is_automatic_forward: Maybe<bool>,
    pub via_bot: Present,
    pub reply_markup: Maybe<Keyboard>,

    pub migrate_to_chat_id: Maybe<i64>,
    pub migrate_from_chat_id: Maybe<i64>,
    pub new_chat_members: Maybe<Vec<Maybe<User>>>,
    pub forum_topic_created: MaybePresent<Topic>,

    pub media_group_id: Maybe<String>,
    pub photo: MaybePresent<Vec<Maybe<File>>>,
    pub sticker: MaybePresent<Sticker>,
    pub animation: MaybePresent<File>,
    pub audio: MaybePresent<File>,
    pub document: MaybePresent<File>,
    pub video: MaybePresent<File>,
    pub video_note: MaybePresent<File>,
    pub voice: MaybePresent<File>,

    pub checklist: MaybePresent<Value>,
    pub contact: MaybePresent<Value>,
    pub dice: MaybePresent<Value>,
    pub game: MaybePresent<Value>,
    pub giveaway: MaybePresent<Value>,
    pub invoice: MaybePresent<Value>,
    pub location: MaybePresent<Value>,
    pub paid_media: MaybePresent<Value>,
    pub poll: MaybePresent<Value>,
    pub story: MaybePresent<Value>,
    pub venue: MaybePresent<Value>,
}

impl Message<'_> {
    pub fn replied(&self) -> Option<Self> {
        serde_json::from_str(self.reply_to_message?.get()).ok()
    }

    /// Returns the forum topic. A reply chain has a thread id too but is not a topic, and General counts as the chat
    /// itself.
    pub fn topic(&self) -> Option<i64> {
        self.message_thread_id.filter(|&id| self.is_topic_message.is_true() && id != i64::from(GENERAL_TOPIC))
    }
}

/// The answer to any method that sends a message.
#[derive(Deserialize)]
pub(crate) struct Sent {
    pub message_id: i64,
    pub poll: Option<PollId>,
}

/// A poll of which only the id is read.
#[derive(Deserialize)]
pub(crate) struct PollId {
    pub id: String,
}

/// All of one voter's answers in one of the bot's polls.
#[derive(Deserialize)]
pub(crate) struct PollAnswer {
    pub poll_id: String,
    pub voter_chat: Option<Chat>,
    pub user: Option<User>,
    pub option_ids: Vec<u8>,
}

/// Any kind of file, or one size of a photo.
#[derive(Deserialize)]
pub(crate) struct File {
    pub file_id: String,
    pub file_name: Maybe<String>,
    pub file_size: Maybe<u64>,
    pub width: Maybe<u32>,
    pub height: Maybe<u32>,
}

/// A still or animated sticker.
#[derive(Deserialize)]
pub(crate) struct Sticker {
    pub file_id: String,
    pub file_size: Maybe<u64>,
    pub emoji: Maybe<String>,
    pub is_animated: Maybe<bool>,
    pub is_video: Maybe<bool>,
    pub thumbnail: Maybe<File>,
}

/// The buttons under a message.
#[derive(Deserialize)]
pub(crate) struct Keyboard {
    pub inline_keyboard: Vec<Vec<KeyboardButton>>,
}

/// One button under a message.
#[derive(Deserialize)]
pub(crate) struct KeyboardButton {
    pub text: String,
    pub callback_data: Maybe<String>,
}

/// A change in one person's reactions to a message.
#[derive(Deserialize)]
pub(crate) struct ReactionChange {
    pub chat: Chat,
    pub message_id: i64,
    pub date: Maybe<i64>,
    pub user: Option<User>,
    pub actor_chat: Option<Chat>,
    pub old_reaction: Vec<Reaction>,
    pub new_reaction: Vec<Reaction>,
}

/// A reaction. A custom or paid one has no emoji.
#[derive(Deserialize, PartialEq)]
pub(crate) struct Reaction {
    pub emoji: Option<String>,
}

/// A direct chat, a group or a channel.
#[derive(Deserialize)]
pub(crate) struct Chat {
    pub id: i64,
    #[serde(rename = "type")]
    pub kind: Maybe<ChatKind>,
    pub title: Maybe<String>,
    pub is_forum: Maybe<bool>,
}

/// The kinds of chat in which the bot works.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ChatKind {
    Private,
    Group,
    Supergroup,
}

/// A person or a bot.
#[derive(Deserialize)]
pub(crate) struct User {
    pub id: i64,
    pub is_bot: Maybe<bool>,
    first_name: Maybe<String>,
    last_name: Maybe<String>,
    pub language_code: Maybe<String>,
}

impl User {
    pub fn into_name(self) -> String {
        match (self.first_name.0, self.last_name.0) {
            (Some(first), Some(last)) => format!("{first} {last}"),
            (first, last) => first.or(last).unwrap_or_default(),
        }
    }
}

/// The answer to `getMe`.
#[derive(Deserialize)]
pub(crate) struct Me {
    pub id: i64,
    pub username: String,
    #[serde(default)]
    pub can_read_all_group_messages: bool,
}

/// A marked range of a message's text, such as a link or code.
#[derive(Deserialize)]
pub(crate) struct Entity {
    #[serde(rename = "type")]
    pub kind: String,
    /// The offset and the length are in UTF-16 units.
    pub offset: usize,
    pub length: usize,
    pub url: Maybe<String>,
    pub language: Maybe<String>,
    pub user: Maybe<User>,
}

/// The part of a message that a reply has selected.
#[derive(Deserialize)]
pub(crate) struct Quote {
    pub text: String,
}

/// A message in another chat or topic that a message replies to.
#[derive(Deserialize)]
pub(crate) struct ExternalReply {
    pub origin: Maybe<Origin>,
    pub photo: Maybe<Vec<Maybe<File>>>,
}

/// A topic of a forum, as it was opened.
#[derive(Deserialize)]
pub(crate) struct Topic {
    pub name: String,
}

/// The original author of a forwarded or quoted message.
#[derive(Deserialize)]
pub(crate) struct Origin {
    pub date: Option<i64>,
    sender_user: Option<User>,
    sender_user_name: Option<String>,
    #[serde(alias = "sender_chat")]
    chat: Option<Chat>,
}

impl Origin {
    pub fn into_name(self) -> Option<String> {
        self.sender_user.map(User::into_name).or(self.sender_user_name).or_else(|| self.chat?.title.0)
    }
}

/// A button press.
#[derive(Deserialize)]
pub(crate) struct CallbackQuery<'a> {
    pub id: String,
    pub from: User,
    #[serde(borrow)]
    pub message: Maybe<Message<'a>>,
    pub data: Maybe<String>,
}

/// A change in the bot's own membership of a chat.
#[derive(Deserialize)]
pub(crate) struct MembershipChange {
    pub chat: Chat,
    pub old_chat_member: Member,
    pub new_chat_member: Member,
}

/// A user's status in a chat.
#[derive(Deserialize)]
pub(crate) struct Member {
    status: String,
    is_member: Option<bool>,
}

impl Member {
    pub fn is_admin(&self) -> bool {
        matches!(self.status.as_str(), "creator" | "administrator")
    }

    pub fn is_present(&self) -> bool {
        self.is_admin() || self.status == "member" || self.is_member == Some(true)
    }
}
