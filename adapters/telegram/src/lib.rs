//! Pinchbot on Telegram, through the Bot API.
//!
//! Updates come by `poll` or `webhook` to `intake`, where `wire` decodes them and `inbound` makes events of them.
//! Replies go through `render` and `send`. Every request is made in `api`.

mod act;
mod admins;
mod api;
mod calls;
mod checkup;
mod client;
mod failure;
mod files;
mod forums;
mod ids;
mod inbound;
mod intake;
mod link;
mod media;
mod menu;
mod pacing;
mod ping;
mod poll;
mod preview;
mod privacy_mode;
mod reaction;
mod render;
mod rich;
mod send;
mod switches;
#[cfg(test)]
mod tests;
mod text;
mod timing;
mod votes;
mod webhook;
mod wire;

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use pinchbot_common::{
    Action, Address, Attachment, CallLimits, ChatId, Checkup, CheckupError, Clearance, Connector, Download, Fatal,
    Inbox, MenuCommand, MenuLanguages, MessageId, Moderation, Outgoing, Part, Ping, Platform, PollLimits, Preview,
    Rank, SendError, SentPoll, ThreadId, Trusted, UserId, Venue,
};
use teloxide::{payloads::SendChatAction, types::ChatAction};
use url::Url;

use crate::{client::Telegram, failure::Failure, timing::TIMING};

/// Describes Telegram to start-up, and builds its adapter.
pub const CONNECTOR: Connector = Connector {
    name: "telegram",
    title: "Telegram",
    aliases: &["tg"],
    is_id: pinchbot_common::is_number,
    has_servers: false,
    takes_webhook: true,
    token_variable: "TELEGRAM_BOT_TOKEN",
    token_source: "by sending /newbot to https://t.me/BotFather",
    build: |settings| Ok(Arc::new(Telegram::new(&settings, TIMING)?)),
};

/// Telegram shows typing for five seconds.
const TYPING_INTERVAL: Duration = Duration::from_secs(4);

#[async_trait]
impl Platform for Telegram {
    async fn listen(&self, inbox: Arc<dyn Inbox>) -> Fatal {
        self.missing_permissions.report_to(&inbox);
        let Err(fatal) = match &self.webhook {
            Some(webhook) => webhook::listen(self, webhook, inbox.as_ref()).await,
            None => poll::listen(self, inbox.as_ref()).await,
        };
        fatal
    }

    fn render(&self, markdown: &str) -> Vec<Part> {
        render::render(markdown, self.text_limit)
    }

    fn render_with_ping(&self, markdown: &str, ping: &Ping) -> Vec<Part> {
        ping::render(markdown, self.text_limit, ping)
    }

    fn plain_text(&self, part: &Part) -> String {
        render::plain(&part.markup)
    }

    async fn send(&self, outgoing: &Outgoing) -> Result<MessageId, SendError> {
        match outgoing.interaction.as_ref().filter(|interaction| interaction.is_call) {
            Some(call) => Ok(calls::answer(self, &call.handle, outgoing).await?),
            None => Ok(MessageId::new(send::send(self, outgoing).await?.message_id)),
        }
    }

    fn poll_limits(&self) -> Option<PollLimits> {
        Some(PollLimits { question_length: 300, options: 12, option_length: 100 })
    }

    async fn send_poll(&self, outgoing: &Outgoing) -> Result<SentPoll, SendError> {
        let sent = send::send(self, outgoing).await?;
        Ok(SentPoll { message: MessageId::new(sent.message_id), poll: sent.poll.map(|poll| poll.id) })
    }

    async fn direct_chat(&self, user: &UserId) -> Result<ChatId, SendError> {
        Ok(ChatId::new(ids::direct_chat(user)?))
    }

    async fn act(&self, address: &Address, message: &MessageId, action: &Action) -> Result<(), SendError> {
        let outcome = act::act(self, ids::chat(&address.chat)?, ids::message(message)?, action).await;
        if let Some(switch) = outcome.as_ref().err().and_then(Failure::switch) {
            self.missing_permissions.report(&address.chat, &switch.advice());
        }
        Ok(outcome?)
    }

    async fn typing(&self, address: &Address) -> Result<Duration, SendError> {
        let chat = ids::chat(&address.chat)?;
        let message_thread_id = ids::topic(address).or_else(|| self.forums.general_topic(chat));
        let request = SendChatAction { message_thread_id, ..SendChatAction::new(chat, ChatAction::Typing) };
        self.api.call_ignoring_result(request).await?;
        Ok(TYPING_INTERVAL)
    }

    async fn preview(&self, address: &Address, message: Option<&MessageId>, part: &Part) -> Result<Preview, SendError> {
        Ok(preview::show(self, address, message, part).await?)
    }

    /// Telegram cannot start a topic from a message.
    async fn open_thread(&self, chat: &ChatId, _from: Option<&MessageId>, name: &str) -> Result<ThreadId, SendError> {
        Ok(ThreadId::new(forums::open_topic(&self.api, ids::chat(chat)?, name).await?))
    }

    async fn download(&self, attachment: &Attachment) -> Result<Download, SendError> {
        Ok(files::download(self, attachment).await?)
    }

    async fn set_menu(
        &self,
        commands: &[MenuCommand],
        languages: &MenuLanguages,
        only_for: Option<&UserId>,
    ) -> Result<(), SendError> {
        Ok(menu::set(&self.api, commands, languages, only_for.map(ids::direct_chat).transpose()?).await?)
    }

    fn call_limits(&self) -> CallLimits {
        calls::LIMITS
    }

    fn message_link(&self, _venue: &Venue, address: &Address, message: &MessageId) -> Option<Url> {
        link::to_message(address, message)
    }

    async fn visibility_advice(&self, chat: &ChatId) -> Option<String> {
        privacy_mode::advice_for(&self.api, chat).await
    }

    async fn rank_of_sender(&self, message: &Trusted) -> Result<Rank, SendError> {
        Ok(admins::rank_of_sender(&self.api, message).await?)
    }

    async fn clearance(&self, message: &Trusted, moderation: &Moderation) -> Result<Clearance, SendError> {
        Ok(admins::clearance(&self.api, message, moderation).await?)
    }

    async fn moderate(&self, message: &Trusted, moderation: &Moderation) -> Result<(), SendError> {
        Ok(admins::moderate(self, ids::chat(&message.address.chat)?, moderation).await?)
    }

    async fn check_up(&self, may_interrupt: bool) -> Result<Checkup, CheckupError> {
        Ok(self.api.check_up(self.webhook.as_ref(), may_interrupt).await?)
    }
}
