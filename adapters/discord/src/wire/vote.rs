//! The payloads of votes in polls.

use serde::Deserialize;
use serenity::all::{ChannelId, GuildId, MessageId, RoleId, UserId};

use super::{User, lenient, lenient_list};

/// One answer that someone has chosen or taken back.
#[derive(Deserialize)]
pub(crate) struct PollVote {
    pub user_id: UserId,
    pub channel_id: ChannelId,
    pub guild_id: Option<GuildId>,
    pub message_id: MessageId,
    /// Answers are counted from 1.
    pub answer_id: u8,
    /// The kind of event says this.
    #[serde(skip)]
    pub is_removed: bool,
}

/// A server's member, with their user.
#[derive(Deserialize)]
pub(crate) struct Voter {
    pub user: User,
    #[serde(default, deserialize_with = "lenient")]
    pub nick: Option<String>,
    #[serde(default, deserialize_with = "lenient_list")]
    pub roles: Vec<RoleId>,
}
