//! The payloads that say who can read a channel. Unlike the others they are read strictly, since a field that was
//! skipped could make a closed channel look open.

use serde::Deserialize;
use serenity::all::{ChannelId, ChannelType, Permissions, RoleId};

use super::lenient_list;

/// A server's channels, without those that cannot be read.
#[derive(Deserialize)]
pub(crate) struct ChannelList(#[serde(deserialize_with = "lenient_list")] pub Vec<ChannelAccess>);

/// A server's channel, with what limits its readers.
#[derive(Deserialize)]
pub(crate) struct ChannelAccess {
    pub id: ChannelId,
    #[serde(rename = "type")]
    pub kind: ChannelType,
    pub permission_overwrites: Vec<Overwrite>,
    /// It is age-restricted.
    #[serde(default)]
    pub nsfw: bool,
}

/// What a channel allows or denies to one role or member.
#[derive(Deserialize)]
pub(crate) struct Overwrite {
    /// It may be a member's id too.
    pub id: RoleId,
    pub allow: Permissions,
    pub deny: Permissions,
}

/// What a role may do in the whole server.
#[derive(Deserialize)]
pub(crate) struct RolePermissions {
    pub permissions: Permissions,
}
