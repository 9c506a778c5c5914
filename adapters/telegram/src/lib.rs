//! Pinchbot on Telegram, through the Bot API.
//!
//! `poll` fetches updates, `wire` decodes them and `inbound` makes events of them. Replies go through `render` and
//! `send`. Every request is made in `api`.

mod api;
mod forums;
mod hearing;
mod ids;
mod inbound;
mod poll;
mod reaction;
mod render;
mod rich;
mod send;
#[cfg(test)]
mod tests;
mod text;
mod wire;

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use pinchbot_common::{
    Address, Backoff, BoxError, ChatId, Connector, Fatal, Inbox, MessageId, Outgoing, Part, Platform, SendError,
    Settings, UserId,
};
use serde::de::IgnoredAny;
use teloxide::{
    payloads::{EditMessageReplyMarkup, SendChatAction, SetMessageReaction, SetMessageReactionSetters},
    types::{ChatAction, ReactionType},
};

use crate::{api::Api, forums::Forums, send::Pacing};

pub const CONNECTOR: Connector = Connector {
    name: "telegram",
    title: "Telegram",
    aliases: &["tg"],
    has_servers: false,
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
            link_preview: settings.link_preview,
            text_limit: settings.text_limit,
        })
    }

    /// A bot has at most one reaction on a message.
    async fn set_reaction(&self, address: &Address, message: &MessageId, emoji: Option<&str>) -> Result<(), SendError> {
        let request = SetMessageReaction::new(ids::chat(&address.chat)?, ids::message(message)?)
            .reaction(emoji.map(|emoji| ReactionType::Emoji { emoji: emoji.into() }));
        self.api.call::<IgnoredAny>(request).await?;
        Ok(())
    }
}

#[async_trait]
impl Platform for Telegram {
    async fn listen(&self, inbox: Arc<dyn Inbox>) -> Fatal {
        let Err(fatal) = poll::listen(self, inbox.as_ref()).await;
        fatal
    }

    fn render(&self, markdown: &str) -> Vec<Part> {
        render::render(markdown, self.text_limit)
    }

    async fn send(&self, outgoing: &Outgoing) -> Result<MessageId, SendError> {
        Ok(send::send(self, outgoing).await?)
    }

    /// A direct chat has its person's id. An anonymous sender has a group's id, and must never get private text there.
    async fn direct_chat(&self, user: &UserId) -> Result<ChatId, SendError> {
        let chat = ChatId::new(user);
        if ids::is_group(ids::chat(&chat)?) {
            return Err(SendError::Refused("a group or channel has no direct chat".into()));
        }
        Ok(chat)
    }

    async fn react(&self, address: &Address, message: &MessageId, emoji: &str) -> Result<(), SendError> {
        self.set_reaction(address, message, Some(reaction::accepted(emoji))).await
    }

    async fn unreact(&self, address: &Address, message: &MessageId, _emoji: &str) -> Result<(), SendError> {
        self.set_reaction(address, message, None).await
    }

    async fn typing(&self, address: &Address) -> Result<Duration, SendError> {
        let chat = ids::chat(&address.chat)?;
        let message_thread_id = ids::topic(address).or_else(|| self.forums.general_topic(chat));
        let request = SendChatAction { message_thread_id, ..SendChatAction::new(chat, ChatAction::Typing) };
        self.api.call::<IgnoredAny>(request).await?;
        Ok(TYPING_RENEWAL)
    }

    async fn remove_buttons(&self, address: &Address, message: &MessageId) -> Result<(), SendError> {
        let request = EditMessageReplyMarkup::new(ids::chat(&address.chat)?, ids::message(message)?);
        match self.api.call::<IgnoredAny>(request).await {
            Err(failure) if !failure.is_about(&["not modified", "to edit not found"]) => Err(failure.into()),
            _ => Ok(()),
        }
    }

    async fn hearing_advice(&self, chat: &ChatId) -> Option<String> {
        hearing::advice_for(&self.api, chat).await
    }
}
