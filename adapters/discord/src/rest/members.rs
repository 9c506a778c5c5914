//! The REST routes that say what a server's members may do, and that moderate them.

use chrono::{DateTime, Utc};
use reqwest::{Method, header::CONTENT_LENGTH};
use serde_json::json;
use serenity::all::{ChannelId, GuildId, RoleId, UserId};

use super::{Failure, Rest};
use crate::{
    limiter::{Bucket, Priority},
    wire::{ChannelAccess, Hierarchy, Membership},
};

impl Rest {
    pub async fn hierarchy(&self, server: GuildId) -> Result<Hierarchy, Failure> {
        let request = self.request(Method::GET, &format!("guilds/{server}"));
        self.fetch(Bucket("server", server.get()), Priority::High, request).await
    }

    pub async fn channel_access(&self, channel: ChannelId) -> Result<ChannelAccess, Failure> {
        let request = self.request(Method::GET, &format!("channels/{channel}"));
        self.fetch(Bucket("channel", channel.get()), Priority::High, request).await
    }

    pub async fn membership(&self, server: GuildId, user: UserId) -> Result<Membership, Failure> {
        let request = self.request(Method::GET, &format!("guilds/{server}/members/{user}"));
        self.fetch(Bucket("member", server.get()), Priority::High, request).await
    }

    pub async fn time_out(&self, server: GuildId, user: UserId, until: DateTime<Utc>) -> Result<(), Failure> {
        let request = self.request(Method::PATCH, &format!("guilds/{server}/members/{user}"));
        let request = request.json(&json!({"communication_disabled_until": until}));
        self.call(Bucket("time out", server.get()), Priority::High, request).await.map(drop)
    }

    pub async fn kick(&self, server: GuildId, user: UserId) -> Result<(), Failure> {
        let request = self.request(Method::DELETE, &format!("guilds/{server}/members/{user}"));
        self.call(Bucket("kick", server.get()), Priority::High, request).await.map(drop)
    }

    pub async fn give_role(&self, server: GuildId, user: UserId, role: RoleId) -> Result<(), Failure> {
        let request = self.request(Method::PUT, &format!("guilds/{server}/members/{user}/roles/{role}"));
        self.call(Bucket("give role", server.get()), Priority::High, request.header(CONTENT_LENGTH, 0)).await.map(drop)
    }
}
