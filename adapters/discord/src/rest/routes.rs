//! The REST routes that the adapter uses.

use reqwest::{Method, RequestBuilder, header::CONTENT_LENGTH};
use serde::Serialize;
use serde_json::json;
use serenity::all::{
    ApplicationId, BotGateway, ChannelId, CreateInteractionResponse, GuildId, MessageId, RoleId, UserId,
};

use super::{Failure, Rest};
use crate::{
    limiter::{Bucket, Priority},
    rest::{InteractionHandle, Payload},
    wire::{Application, Channel, ChannelList, IdOnly, Member, Message, RegisteredCommand, RolePermissions, Voter},
};

/// The most messages that one request returns.
pub(crate) const PAGE_SIZE: usize = 100;

/// Which end of a channel's history a page is read from.
pub(crate) enum PageStart {
    After(u64),
    /// The messages before this one, or the latest messages for `None`.
    Before(Option<MessageId>),
}

/// Identifies a message for a REST call. An answer to an interaction is reached through the interaction's token.
pub(crate) enum Target {
    InChannel(ChannelId, MessageId),
    /// The first answer to a command, or the message whose button was pressed.
    Original(InteractionHandle),
    FollowUp(InteractionHandle, MessageId),
}

impl Bucket {
    pub fn send(channel: ChannelId) -> Self {
        Self("send", channel.get())
    }

    pub fn edit(channel: ChannelId) -> Self {
        Self("edit", channel.get())
    }

    fn interaction(handle: &InteractionHandle) -> Self {
        Self("interaction", handle.id.get())
    }
}

impl Rest {
    pub async fn gateway(&self) -> Result<BotGateway, Failure> {
        self.fetch(Bucket("gateway", 0), Priority::High, self.request(Method::GET, "gateway/bot")).await
    }

    pub async fn application(&self) -> Result<Application, Failure> {
        self.fetch(Bucket("application", 0), Priority::High, self.request(Method::GET, "applications/@me")).await
    }

    pub async fn own_user(&self) -> Result<IdOnly<UserId>, Failure> {
        self.fetch(Bucket("user", 0), Priority::High, self.request(Method::GET, "users/@me")).await
    }

    pub async fn open_dm(&self, user: UserId) -> Result<IdOnly<ChannelId>, Failure> {
        let request = self.request(Method::POST, "users/@me/channels").json(&json!({"recipient_id": user}));
        self.fetch(Bucket("dm", 0), Priority::High, request).await
    }

    pub async fn channel(&self, channel: ChannelId, priority: Priority) -> Result<Channel, Failure> {
        let request = self.request(Method::GET, &format!("channels/{channel}"));
        self.fetch(Bucket("channel", channel.get()), priority, request).await
    }

    /// Returns the server's channels that the bot can see, without threads.
    pub async fn channels(&self, server: GuildId) -> Result<ChannelList, Failure> {
        let request = self.request(Method::GET, &format!("guilds/{server}/channels"));
        self.fetch(Bucket("channels", server.get()), Priority::High, request).await
    }

    pub async fn role(&self, server: GuildId, role: RoleId) -> Result<RolePermissions, Failure> {
        let request = self.request(Method::GET, &format!("guilds/{server}/roles/{role}"));
        self.fetch(Bucket("role", server.get()), Priority::High, request).await
    }

    pub async fn member(&self, server: GuildId, user: UserId, priority: Priority) -> Result<Member, Failure> {
        let request = self.request(Method::GET, &format!("guilds/{server}/members/{user}"));
        self.fetch(Bucket("member", server.get()), priority, request).await
    }

    pub async fn voter(&self, server: GuildId, user: UserId) -> Result<Voter, Failure> {
        let request = self.request(Method::GET, &format!("guilds/{server}/members/{user}"));
        self.fetch(Bucket("member", server.get()), Priority::Low, request).await
    }

    /// Returns a page of a channel's history, oldest first.
    pub async fn messages(
        &self,
        channel: ChannelId,
        start: PageStart,
        priority: Priority,
    ) -> Result<Vec<Message>, Failure> {
        let request = self.request(Method::GET, &format!("channels/{channel}/messages")).query(&[("limit", PAGE_SIZE)]);
        let request = match start {
            PageStart::After(id) => request.query(&[("after", id)]),
            PageStart::Before(id) => request.query(&[("before", id)]),
        };
        let mut page: Vec<Message> = self.fetch(Bucket("history", channel.get()), priority, request).await?;
        page.sort_by_key(|message| message.id);
        Ok(page)
    }

    pub async fn post(&self, channel: ChannelId, payload: &Payload<'_>) -> Result<MessageId, Failure> {
        let request = self.request(Method::POST, &format!("channels/{channel}/messages"));
        self.deliver(Bucket::send(channel), request, payload).await
    }

    pub async fn follow_up(&self, handle: &InteractionHandle, payload: &Payload<'_>) -> Result<MessageId, Failure> {
        self.deliver(Bucket::interaction(handle), self.to_webhook(Method::POST, handle, &[]), payload).await
    }

    /// Replaces the whole body of an existing message.
    pub async fn replace_body(&self, target: &Target, payload: &Payload<'_>) -> Result<(), Failure> {
        let (bucket, request) = self.to_message(Method::PATCH, target);
        self.call(bucket, Priority::High, payload.attach_to(request, self.timeout).await?).await.map(drop)
    }

    pub async fn message(&self, target: &Target) -> Result<Message, Failure> {
        let (bucket, request) = self.to_message(Method::GET, target);
        self.fetch(bucket, Priority::High, request).await
    }

    pub async fn edit(&self, target: &Target, edit: &impl Serialize) -> Result<(), Failure> {
        let (bucket, request) = self.to_message(Method::PATCH, target);
        self.call(bucket, Priority::High, request.json(edit)).await.map(drop)
    }

    pub async fn delete(&self, target: &Target) -> Result<(), Failure> {
        let (bucket, request) = self.to_message(Method::DELETE, target);
        self.call(bucket, Priority::High, request).await.map(drop)
    }

    /// Pins with `PUT`, and unpins with `DELETE`.
    pub async fn pin(&self, method: Method, channel: ChannelId, id: MessageId) -> Result<(), Failure> {
        let request = self.request(method, &format!("channels/{channel}/messages/pins/{id}")).header(CONTENT_LENGTH, 0);
        self.call(Bucket("pin", channel.get()), Priority::High, request).await.map(drop)
    }

    pub async fn close_poll(&self, channel: ChannelId, id: MessageId) -> Result<(), Failure> {
        let request =
            self.request(Method::POST, &format!("channels/{channel}/polls/{id}/expire")).header(CONTENT_LENGTH, 0);
        self.call(Bucket("poll", channel.get()), Priority::High, request).await.map(drop)
    }

    /// Adds a reaction with `PUT`, and removes it with `DELETE`.
    pub async fn reaction(
        &self,
        method: Method,
        channel: ChannelId,
        id: MessageId,
        emoji: &str,
    ) -> Result<(), Failure> {
        let path = format!("channels/{channel}/messages/{id}/reactions");
        let request = self.request_to(method, path.split('/').chain([emoji, "@me"])).header(CONTENT_LENGTH, 0);
        self.call(Bucket("reaction", channel.get()), Priority::Low, request).await.map(drop)
    }

    pub async fn typing(&self, channel: ChannelId) -> Result<(), Failure> {
        let request = self.request(Method::POST, &format!("channels/{channel}/typing")).header(CONTENT_LENGTH, 0);
        self.call(Bucket("typing", channel.get()), Priority::Low, request).await.map(drop)
    }

    pub async fn start_thread(
        &self,
        channel: ChannelId,
        from: Option<MessageId>,
        thread: &impl Serialize,
    ) -> Result<IdOnly<ChannelId>, Failure> {
        let path = match from {
            Some(message) => format!("channels/{channel}/messages/{message}/threads"),
            None => format!("channels/{channel}/threads"),
        };
        self.fetch(Bucket("thread", channel.get()), Priority::High, self.request(Method::POST, &path).json(thread))
            .await
    }

    pub async fn commands(&self, application: ApplicationId) -> Result<Vec<RegisteredCommand>, Failure> {
        let request = self.request(Method::GET, &format!("applications/{application}/commands"));
        let request = request.query(&[("with_localizations", "true")]);
        self.fetch(Bucket("commands", 0), Priority::Low, request).await
    }

    pub async fn overwrite_commands(
        &self,
        application: ApplicationId,
        commands: &[serde_json::Value],
    ) -> Result<(), Failure> {
        let request = self.request(Method::PUT, &format!("applications/{application}/commands")).json(commands);
        self.call(Bucket("overwrite commands", 0), Priority::Low, request).await.map(drop)
    }

    /// Acknowledges an interaction. This must happen within three seconds, and the bot's rate limits do not apply.
    pub async fn acknowledge(
        &self,
        handle: &InteractionHandle,
        response: &CreateInteractionResponse,
    ) -> Result<(), Failure> {
        let request =
            self.request_to(Method::POST, ["interactions", &handle.id.to_string(), &handle.token, "callback"]);
        Ok(request.json(response).send().await?.error_for_status().map(drop)?)
    }

    async fn deliver(
        &self,
        bucket: Bucket,
        request: RequestBuilder,
        payload: &Payload<'_>,
    ) -> Result<MessageId, Failure> {
        let request = payload.attach_to(request, self.timeout).await?;
        Ok(self.fetch::<IdOnly<MessageId>>(bucket, Priority::High, request).await?.id)
    }

    fn to_message(&self, method: Method, target: &Target) -> (Bucket, RequestBuilder) {
        let (handle, message) = match target {
            Target::Original(handle) => (handle, "@original".to_owned()),
            Target::FollowUp(handle, id) => (handle, id.to_string()),
            Target::InChannel(channel, id) => {
                let bucket = match method {
                    Method::PATCH => Bucket::edit(*channel),
                    Method::DELETE => Bucket("delete", channel.get()),
                    _ => Bucket("message", channel.get()),
                };
                return (bucket, self.request(method, &format!("channels/{channel}/messages/{id}")));
            }
        };
        (Bucket::interaction(handle), self.to_webhook(method, handle, &["messages", &message]))
    }

    fn to_webhook(&self, method: Method, handle: &InteractionHandle, tail: &[&str]) -> RequestBuilder {
        self.request_to(
            method,
            ["webhooks", &handle.application.to_string(), &handle.token].iter().chain(tail).copied(),
        )
    }
}
