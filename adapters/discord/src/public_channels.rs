//! Finds the channels that every member of a server can read.
//!
//! Discord is asked each time, because the gateway's news of a change may be late.

use serenity::all::{ChannelId, ChannelType, GuildId, Permissions, RoleId};

use crate::{client::Discord, rest::Failure, wire::ChannelAccess};

const READ: Permissions = Permissions::VIEW_CHANNEL.union(Permissions::READ_MESSAGE_HISTORY);

impl Discord {
    /// Returns none if `from` may have readers who are not members of the server.
    pub async fn public_channels(&self, server: GuildId, from: ChannelId) -> Result<Vec<ChannelId>, Failure> {
        // The role `@everyone` has the id of its server.
        let everyone = RoleId::new(server.get());
        let (role, channels) = tokio::try_join!(self.rest.role(server, everyone), self.rest.channels(server))?;
        let mut channels = channels.0;
        channels.retain(is_for_text);
        if !channels.iter().any(|channel| channel.id == from) {
            return Ok(Vec::new());
        }
        channels.retain(|channel| is_public(channel, everyone, role.permissions));
        Ok(channels.iter().map(|channel| channel.id).collect())
    }
}

/// A voice channel's chat is left out: reading it takes a further permission, and it can have guests from outside.
fn is_for_text(channel: &ChannelAccess) -> bool {
    matches!(channel.kind, ChannelType::Text | ChannelType::News | ChannelType::Forum)
}

/// A category does not count, since Discord copies its overwrites into each channel that follows it.
fn is_public(channel: &ChannelAccess, everyone: RoleId, in_server: Permissions) -> bool {
    let overwrites = &channel.permission_overwrites;
    let in_channel = overwrites.iter().find(|it| it.id == everyone).map_or(Permissions::empty(), |it| it.allow);
    // Someone who is shut out by role or by name could otherwise read it through the bot.
    let shuts_someone_out = overwrites.iter().any(|it| it.deny.intersects(READ));
    (in_server | in_channel).contains(READ) && !shuts_someone_out && !channel.nsfw
}
