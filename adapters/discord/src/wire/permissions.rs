//! The payloads that say who may do what. Unlike the others they are read strictly, since a field that was
//! skipped could make a closed channel look open.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Deserializer, de::Error};
use serenity::all::{ChannelId, ChannelType, GuildId, Permissions, RoleId, UserId};

use super::{User, lenient_list};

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
    #[serde(deserialize_with = "all_bits")]
    pub allow: Permissions,
    #[serde(deserialize_with = "all_bits")]
    pub deny: Permissions,
}

/// What a role may do in the whole server.
#[derive(Deserialize)]
pub(crate) struct RolePermissions {
    pub permissions: Permissions,
}

/// A server's owner and roles.
#[derive(Deserialize)]
pub(crate) struct Hierarchy {
    pub id: GuildId,
    pub owner_id: UserId,
    pub roles: Vec<RankedRole>,
}

/// A role, with its place among the others.
#[derive(Deserialize)]
pub(crate) struct RankedRole {
    pub id: RoleId,
    pub name: String,
    pub position: i64,
    #[serde(deserialize_with = "all_bits")]
    pub permissions: Permissions,
    /// It belongs to a bot or an integration, so no one can give it.
    pub managed: bool,
}

/// A server's member, with what decides their rights.
#[derive(Deserialize)]
pub(crate) struct Membership {
    pub user: User,
    pub nick: Option<String>,
    pub roles: Vec<RoleId>,
    pub communication_disabled_until: Option<DateTime<Utc>>,
}

/// serenity would drop the permissions that are newer than it is.
fn all_bits<'de, D: Deserializer<'de>>(input: D) -> Result<Permissions, D::Error> {
    String::deserialize(input)?.parse().map(Permissions::from_bits_retain).map_err(D::Error::custom)
}
