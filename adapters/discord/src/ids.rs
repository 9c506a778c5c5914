//! Parses the engine's opaque ids as Discord's numbers. A model or a config may have written an invalid one.

use std::str::FromStr;

use pinchbot_common::{Address, SendError, ThreadId};
use serenity::all::ChannelId;

pub(crate) fn parse_id<Id: FromStr>(id: &str) -> Result<Id, SendError> {
    id.parse().map_err(|_| SendError::Refused(format!("{id:?} is not a Discord id").into()))
}

/// Discord addresses a thread as a channel of its own.
pub(crate) fn channel_of(address: &Address) -> Result<ChannelId, SendError> {
    parse_id(address.thread.as_ref().map_or(address.chat.as_str(), ThreadId::as_str))
}
