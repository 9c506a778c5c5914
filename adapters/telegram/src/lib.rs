//! Pinchbot on Telegram, through the Bot API.
//!
//! Updates come by `poll` or `webhook` to `intake`, where `wire` decodes them and `inbound` makes events of them.
//! Replies go through `render` and `send`. Every request is made in `api`.

mod act;
mod api;
mod failure;
mod files;
mod forums;
mod hearing;
mod ids;
mod inbound;
mod intake;
mod media;
mod menu;
mod pacing;
mod poll;
mod preview;
mod reaction;
mod render;
mod rich;
mod send;
#[cfg(test)]
mod tests;
mod text;
mod webhook;
mod wire;

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use pinchbot_common::{
    Action, Address, Attachment, Backoff, BoxError, ChatId, Checkup, Connector, Download, Fatal, Inbox, MenuCommand,
    MessageId, Outgoing, Part, Platform, Preview, SendError, Settings, ThreadId, Unchecked, UserId, Webhook,
};
use teloxide::{payloads::SendChatAction, types::ChatAction};

use crate::{api::Api, forums::Forums, pacing::Pacing, preview::Previews, reaction::Reactions};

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

/// The topic that every forum starts with.
const GENERAL_TOPIC: i32 = 1;

/// Telegram shows typing for five seconds.
const TYPING_RENEWAL: Duration = Duration::from_secs(4);

const TIMING: Timing = Timing {
    poll: Duration::from_secs(30),
    poll_grace: Duration::from_secs(5),
    request: Duration::from_secs(20),
    first_retry: Duration::from_millis(250),
    longest_retry: Duration::from_secs(10),
    between_drafts: Duration::from_secs(1),
    between_edits: Duration::from_secs(3),
};

#[derive(Clone, Copy)]
struct Timing {
    /// How long Telegram may hold a poll, in whole seconds.
    poll: Duration,
    /// How much longer we wait before we take the connection for dead.
    poll_grace: Duration,
    /// For any other request. It must outlast the 10 s that teloxide sleeps before it reports a 5xx.
    request: Duration,
    first_retry: Duration,
    longest_retry: Duration,
    between_drafts: Duration,
    /// Of a preview that is a real message.
    between_edits: Duration,
}

impl Timing {
    fn backoff(&self) -> Backoff {
        Backoff::new(self.first_retry, self.longest_retry)
    }
}

struct Telegram {
    api: Api,
    timing: Timing,
    pacing: Pacing,
    forums: Forums,
    previews: Previews,
    reactions: Reactions,
    webhook: Option<Webhook>,
    /// The owner has named a server that is not Telegram's own, and so may have other limits.
    is_self_hosted: bool,
    link_preview: bool,
    text_limit: Option<usize>,
}

impl Telegram {
    fn new(settings: &Settings, timing: Timing) -> Result<Self, BoxError> {
        Ok(Self {
            api: Api::new(settings, timing.request)?,
            timing,
            pacing: Pacing::new(),
            forums: Forums::default(),
            previews: Previews::new(&timing),
            reactions: Reactions::default(),
            webhook: settings.webhook.clone(),
            is_self_hosted: settings.api_root.as_ref().is_some_and(|root| root.domain() != Some("api.telegram.org")),
            link_preview: settings.link_preview,
            text_limit: settings.text_limit,
        })
    }
}

#[async_trait]
impl Platform for Telegram {
    async fn listen(&self, inbox: Arc<dyn Inbox>) -> Fatal {
        let Err(fatal) = match &self.webhook {
            Some(webhook) => webhook::listen(self, webhook, inbox.as_ref()).await,
            None => poll::listen(self, inbox.as_ref()).await,
        };
        fatal
    }

    fn render(&self, markdown: &str) -> Vec<Part> {
        render::render(markdown, self.text_limit)
    }

    async fn send(&self, outgoing: &Outgoing) -> Result<MessageId, SendError> {
        Ok(send::send(self, outgoing).await?)
    }

    async fn direct_chat(&self, user: &UserId) -> Result<ChatId, SendError> {
        Ok(ChatId::new(ids::direct_chat(user)?))
    }

    async fn act(&self, address: &Address, message: &MessageId, action: &Action) -> Result<(), SendError> {
        Ok(act::act(self, ids::chat(&address.chat)?, ids::message(message)?, action).await?)
    }

    async fn typing(&self, address: &Address) -> Result<Duration, SendError> {
        let chat = ids::chat(&address.chat)?;
        let message_thread_id = ids::topic(address).or_else(|| self.forums.general_topic(chat));
        let request = SendChatAction { message_thread_id, ..SendChatAction::new(chat, ChatAction::Typing) };
        self.api.tell(request).await?;
        Ok(TYPING_RENEWAL)
    }

    async fn preview(&self, address: &Address, message: Option<&MessageId>, part: &Part) -> Result<Preview, SendError> {
        Ok(preview::show(self, address, message, part).await?)
    }

    /// A topic cannot grow from a message.
    async fn open_thread(&self, chat: &ChatId, _from: Option<&MessageId>, name: &str) -> Result<ThreadId, SendError> {
        Ok(ThreadId::new(forums::open_topic(&self.api, ids::chat(chat)?, name).await?))
    }

    async fn download(&self, attachment: &Attachment) -> Result<Download, SendError> {
        Ok(files::download(self, attachment).await?)
    }

    async fn set_menu(&self, commands: &[MenuCommand], only_for: Option<&UserId>) -> Result<(), SendError> {
        Ok(menu::set(&self.api, commands, only_for.map(ids::direct_chat).transpose()?).await?)
    }

    async fn hearing_advice(&self, chat: &ChatId) -> Option<String> {
        hearing::advice_for(&self.api, chat).await
    }

    async fn check_up(&self, may_interrupt: bool) -> Result<Checkup, Unchecked> {
        Ok(self.api.check_up(self.webhook.as_ref(), may_interrupt).await?)
    }
}
