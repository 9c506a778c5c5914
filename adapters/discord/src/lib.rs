//! Pinchbot on Discord.
//!
//! Incoming, for each shard: `socket` → `gateway` → `intake` → `envelope` → the inbox.
//!
//! Outgoing: `render` → `send` → `rest`.

mod act;
mod admins;
mod answer;
mod attachments;
mod calls;
mod client;
mod cursors;
mod directory;
mod edits;
mod envelope;
mod fetcher;
mod gateway;
mod ids;
mod intake;
mod interactions;
mod limiter;
mod listen;
mod mentions;
mod menu;
mod preview;
mod public_channels;
mod render;
mod rest;
mod rights;
mod send;
mod setup;
mod shard;
mod socket;
mod switches;
#[cfg(test)]
mod tests;
mod text;
mod threads;
mod voice;
mod votes;
mod wire;

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use async_trait::async_trait;
use pinchbot_common::{
    Action, Address, Attachment, CallLimits, ChatId, Checkup, CheckupError, Clearance, Connector, Download, Fatal,
    Inbox, Interaction, MenuCommand, MenuLanguages, MessageId, Moderation, Outgoing, Part, Ping, Platform, PollLimits,
    Preview, Rank, Role, SendError, SentPoll, ServerId, ThreadId, Trusted, UserId, Venue,
};
use url::Url;

use crate::{
    client::{Discord, Timing},
    ids::{channel_of, parse_id},
};

/// Describes Discord to start-up, and builds its adapter.
pub const CONNECTOR: Connector = Connector {
    name: "discord",
    title: "Discord",
    aliases: &[],
    is_id: pinchbot_common::is_number,
    has_servers: true,
    takes_webhook: false,
    token_variable: "DISCORD_BOT_TOKEN",
    token_source: "at https://discord.com/developers/applications, on your application's Bot page",
    build: |settings| Ok(Arc::new(Discord::new(settings, Timing::REAL)?)),
};

/// Discord shows the bot as typing for ten seconds.
const TYPING_INTERVAL: Duration = Duration::from_secs(8);

#[async_trait]
impl Platform for Discord {
    async fn listen(&self, inbox: Arc<dyn Inbox>) -> Fatal {
        self.missing_permissions.report_to(&inbox);
        tokio::select! {
            fatal = listen::run(self, &*inbox) => fatal,
            never = self.votes.pass_on(&self.rest, &*inbox) => match never {},
        }
    }

    fn render(&self, markdown: &str) -> Vec<Part> {
        render::render(markdown, self.settings.text_limit)
    }

    fn render_with_ping(&self, markdown: &str, ping: &Ping) -> Vec<Part> {
        let mention = format!("<@{}>", ping.person);
        let text = markdown.strip_prefix(&mention).map_or(markdown, str::trim_start);
        // A list, heading or fence only works at the start of a line.
        let gap = if text.starts_with(char::is_alphabetic) { " " } else { "\n\n" };
        self.render(&format!("{mention}{gap}{text}"))
    }

    async fn send(&self, outgoing: &Outgoing) -> Result<MessageId, SendError> {
        self.post(outgoing).await.map(MessageId::new)
    }

    fn poll_limits(&self) -> Option<PollLimits> {
        Some(PollLimits { question_length: 300, options: 10, option_length: 55 })
    }

    async fn send_poll(&self, outgoing: &Outgoing) -> Result<SentPoll, SendError> {
        let message = self.post(outgoing).await?;
        Ok(SentPoll { message: MessageId::new(message), poll: Some(message.to_string()) })
    }

    async fn direct_chat(&self, user: &UserId) -> Result<ChatId, SendError> {
        Ok(ChatId::new(self.rest.open_dm(parse_id(user.as_str())?).await?.id))
    }

    async fn act(&self, address: &Address, message: &MessageId, action: &Action) -> Result<(), SendError> {
        let outcome = self.perform(channel_of(address)?, parse_id(message.as_str())?, action).await;
        match (outcome, switches::for_action(action)) {
            (Err(failure), Some(needed)) if switches::is_to_blame(&failure) => {
                let advice = switches::advice(needed);
                self.missing_permissions.report(&address.chat, &advice);
                Err(SendError::Forbidden(advice))
            }
            (outcome, _) => Ok(outcome?),
        }
    }

    async fn typing(&self, address: &Address) -> Result<Duration, SendError> {
        self.rest.typing(channel_of(address)?).await?;
        Ok(TYPING_INTERVAL)
    }

    async fn preview(&self, address: &Address, message: Option<&MessageId>, part: &Part) -> Result<Preview, SendError> {
        let message = message.map(|id| parse_id(id.as_str())).transpose()?;
        let shown = self.show_preview(channel_of(address)?, message, part).await?;
        Ok(Preview { message: shown.map(MessageId::new), again_after: self.timing.between_previews })
    }

    async fn open_thread(&self, chat: &ChatId, from: Option<&MessageId>, name: &str) -> Result<ThreadId, SendError> {
        let from = from.and_then(|id| id.as_str().parse().ok());
        let opened = self.start_thread(parse_id(chat.as_str())?, from, name).await;
        opened.map(ThreadId::new).map_err(|failure| switches::explain(failure, switches::OPEN_THREAD))
    }

    async fn download(&self, attachment: &Attachment) -> Result<Download, SendError> {
        self.fetch_file(&attachment.source).await.map(Download::Response)
    }

    async fn set_menu(
        &self,
        commands: &[MenuCommand],
        languages: &MenuLanguages,
        only_for: Option<&UserId>,
    ) -> Result<(), SendError> {
        match only_for {
            Some(_) => Ok(()),
            None => Ok(self.menu.publish(&self.rest, commands, languages).await?),
        }
    }

    async fn dismiss(&self, interaction: &Interaction) -> Result<(), SendError> {
        Ok(self.stop_thinking(&interaction.handle.parse()?).await?)
    }

    fn call_limits(&self) -> CallLimits {
        calls::LIMITS
    }

    fn message_link(&self, venue: &Venue, address: &Address, message: &MessageId) -> Option<Url> {
        format!("https://discord.com/channels/{}/{}/{message}", venue.server()?, channel_of(address).ok()?).parse().ok()
    }

    async fn public_chats(&self, server: &ServerId, from: &ChatId) -> Result<Vec<ChatId>, SendError> {
        let channels = self.public_channels(parse_id(server.as_str())?, parse_id(from.as_str())?).await?;
        Ok(channels.into_iter().map(ChatId::new).collect())
    }

    async fn visibility_advice(&self, _chat: &ChatId) -> Option<String> {
        self.advice()
    }

    fn advice_on_joins(&self) -> Option<String> {
        self.lacks_members.load(Ordering::Relaxed).then(|| setup::MEMBERS_ADVICE.to_owned())
    }

    async fn rank_of_sender(&self, message: &Trusted) -> Result<Rank, SendError> {
        self.rank(message).await
    }

    async fn find_role(&self, server: &ServerId, name: &str) -> Result<Option<Role>, SendError> {
        Ok(self.role_named(parse_id(server.as_str())?, name).await?)
    }

    async fn clearance(&self, message: &Trusted, moderation: &Moderation) -> Result<Clearance, SendError> {
        self.clear(message, moderation).await
    }

    async fn moderate(&self, message: &Trusted, moderation: &Moderation) -> Result<(), SendError> {
        self.carry_out(message, moderation).await
    }

    async fn check_up(&self, _may_interrupt: bool) -> Result<Checkup, CheckupError> {
        Ok(self.rest.check_up().await?)
    }
}
