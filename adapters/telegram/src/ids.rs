//! Parses the engine's opaque ids as Telegram's numbers. A model or a config may have written an invalid one.

use pinchbot_common as common;
use teloxide::types::{ChatId, MessageId, ThreadId};

use crate::{failure::Failure, wire::GENERAL_TOPIC};

/// The Bot API gives a supergroup this id, less the one that its links have.
pub(crate) const SUPERGROUP_BASE: i64 = -1_000_000_000_000;

pub(crate) fn chat(id: &common::ChatId) -> Result<ChatId, Failure> {
    id.as_str().parse().map(ChatId).map_err(|_| Failure::Refused("a Telegram chat id is a number".into()))
}

/// teloxide's own check panics on an id outside the ranges that it knows.
pub(crate) fn is_group(chat: ChatId) -> bool {
    chat.0 < 0
}

pub(crate) fn is_supergroup(chat: ChatId) -> bool {
    chat.0 < SUPERGROUP_BASE
}

/// A direct chat has its person's id. An anonymous sender has a group's id, and must never get private text there.
pub(crate) fn direct_chat(user: &common::UserId) -> Result<ChatId, Failure> {
    let chat = chat(&common::ChatId::new(user))?;
    if is_group(chat) { Err(Failure::Refused("a group or channel has no direct chat".into())) } else { Ok(chat) }
}

pub(crate) fn message(id: &common::MessageId) -> Result<MessageId, Failure> {
    positive(id.as_str()).ok_or_else(|| Failure::Refused("a Telegram message id is a positive number".into()))
}

/// Returns `None` for the General topic, because Telegram refuses a message that names it.
pub(crate) fn topic(address: &common::Address) -> Option<ThreadId> {
    positive(address.thread.as_ref()?.as_str()).filter(|id| id.0 != GENERAL_TOPIC).map(ThreadId)
}

fn positive(id: &str) -> Option<MessageId> {
    id.parse().ok().filter(|&id| id > 0).map(MessageId)
}
