//! Pinchbot on Discord.
//!
//! In: `socket` → `gateway` → `intake` → `envelope` → the inbox. Out: `render` → `send` → `rest`.

mod cursors;
mod directory;
mod envelope;
mod errands;
mod gateway;
mod intake;
mod limiter;
mod mentions;
mod render;
mod rest;
mod send;
mod socket;
#[cfg(test)]
mod tests;
mod wire;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use async_trait::async_trait;
use pinchbot_common::{
    Address, Backoff, BoxError, ChatId, Connector, Fatal, Inbox, MessageId, Outgoing, Part, Platform, SendError,
    Settings, UserId,
};
use reqwest::Method;
use serenity::all::{ApplicationId, Permissions};

use crate::{
    rest::Rest,
    send::{channel_of, parse_id},
};

pub const CONNECTOR: Connector = Connector {
    name: "discord",
    title: "Discord",
    aliases: &[],
    has_servers: true,
    token_variable: "DISCORD_BOT_TOKEN",
    token_source: "at https://discord.com/developers/applications, on your application's Bot page",
    build: |settings| Ok(Arc::new(Discord::new(settings, Timing::REAL)?)),
};

const CONTENT_ADVICE: &str = "In servers, Discord shows the bot only the messages that @mention it. Open your \
    application at https://discord.com/developers/applications, turn on Bot > Privileged Gateway Intents > \
    Message Content Intent, and restart Pinchbot.";

/// Discord shows the bot as typing for ten seconds.
const TYPING_AGAIN: Duration = Duration::from_secs(8);

const PERMISSIONS: Permissions = Permissions::VIEW_CHANNEL
    .union(Permissions::READ_MESSAGE_HISTORY)
    .union(Permissions::SEND_MESSAGES)
    .union(Permissions::SEND_MESSAGES_IN_THREADS)
    .union(Permissions::CREATE_PUBLIC_THREADS)
    .union(Permissions::ADD_REACTIONS)
    .union(Permissions::EMBED_LINKS)
    .union(Permissions::ATTACH_FILES);

struct Timing {
    /// For a REST call, and for each step of opening a session.
    deadline: Duration,
    backoff: Backoff,
    /// A connection that lasts this long starts the delays over.
    steady: Duration,
    between_identifies: Duration,
}

impl Timing {
    const REAL: Self = Self {
        deadline: Duration::from_secs(15),
        backoff: Backoff::new(Duration::from_millis(500), Duration::from_secs(60)),
        steady: Duration::from_secs(30),
        between_identifies: Duration::from_secs(5),
    };
}

struct Discord {
    settings: Settings,
    timing: Timing,
    rest: Arc<Rest>,
    /// The session lacks the message content intent.
    deaf: AtomicBool,
}

impl Discord {
    fn new(settings: Settings, timing: Timing) -> Result<Self, BoxError> {
        let rest = Arc::new(Rest::new(&settings, timing.deadline)?);
        Ok(Self { settings, timing, rest, deaf: AtomicBool::new(false) })
    }

    fn is_deaf(&self) -> bool {
        self.deaf.load(Ordering::Relaxed)
    }

    fn advice(&self) -> Option<String> {
        self.is_deaf().then(|| CONTENT_ADVICE.to_owned())
    }
}

#[async_trait]
impl Platform for Discord {
    async fn listen(&self, inbox: Arc<dyn Inbox>) -> Fatal {
        let (sender, receiver) = tokio::sync::mpsc::channel(intake::BATCH);
        tokio::join!(gateway::run(self, sender), intake::run(self, receiver, &*inbox)).0
    }

    fn render(&self, markdown: &str) -> Vec<Part> {
        render::render(markdown, self.settings.text_limit)
    }

    async fn send(&self, outgoing: &Outgoing) -> Result<MessageId, SendError> {
        self.post(outgoing).await.map(MessageId::new)
    }

    async fn direct_chat(&self, user: &UserId) -> Result<ChatId, SendError> {
        Ok(ChatId::new(self.rest.open_dm(parse_id(user.as_str())?).await?.id))
    }

    async fn react(&self, address: &Address, message: &MessageId, emoji: &str) -> Result<(), SendError> {
        self.reaction(Method::PUT, address, message, emoji).await
    }

    async fn unreact(&self, address: &Address, message: &MessageId, emoji: &str) -> Result<(), SendError> {
        self.reaction(Method::DELETE, address, message, emoji).await
    }

    async fn typing(&self, address: &Address) -> Result<Duration, SendError> {
        self.rest.typing(channel_of(address)?).await?;
        Ok(TYPING_AGAIN)
    }

    async fn remove_buttons(&self, address: &Address, message: &MessageId) -> Result<(), SendError> {
        Ok(self.rest.remove_buttons(channel_of(address)?, parse_id(message.as_str())?).await?)
    }

    async fn hearing_advice(&self, _chat: &ChatId) -> Option<String> {
        self.advice()
    }
}

/// People paste a token with and without the prefix that REST calls need.
fn bare(token: &str) -> &str {
    token.trim().trim_start_matches("Bot ")
}

fn invite(application: ApplicationId) -> String {
    let query = format!("client_id={application}&scope=bot+applications.commands&permissions={}", PERMISSIONS.bits());
    format!("https://discord.com/oauth2/authorize?{query}")
}
