//! The terminal as one more platform. `pinchbot chat` reads the keyboard and feeds the inbox; this prints.

use std::{
    io::{self, Write},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use async_trait::async_trait;
use pinchbot_common::{
    Address, ChatId, Connector, Fatal, Inbox, MessageId, Outgoing, Part, Platform, SendError, UserId,
};

/// Whoever has the terminal.
pub const OWNER: &str = "owner";

pub const CONNECTOR: Connector = Connector {
    name: "terminal",
    title: "The terminal",
    aliases: &[],
    has_servers: false,
    token_variable: "",
    token_source: "",
    build: |_| Ok(Arc::new(Terminal::default())),
};

#[derive(Default)]
pub struct Terminal {
    shown: AtomicUsize,
}

impl Terminal {
    /// How many messages and reactions it has printed.
    pub fn shown(&self) -> usize {
        self.shown.load(Relaxed)
    }

    fn show(&self, text: &str) -> Result<usize, SendError> {
        writeln!(io::stdout(), "{}", harmless(text)).map_err(|error| SendError::Refused(error.into()))?;
        Ok(self.shown.fetch_add(1, Relaxed))
    }
}

/// A model's escape sequences could rewrite the screen, and with it a diff that awaits approval.
pub fn harmless(text: &str) -> String {
    text.replace("\r\n", "\n").replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}")
}

#[async_trait]
impl Platform for Terminal {
    async fn listen(&self, _: Arc<dyn Inbox>) -> Fatal {
        std::future::pending().await
    }

    fn render(&self, markdown: &str) -> Vec<Part> {
        vec![Part { markup: markdown.trim_end().to_owned() }]
    }

    async fn send(&self, outgoing: &Outgoing) -> Result<MessageId, SendError> {
        self.show(&outgoing.part.markup).map(MessageId::new)
    }

    async fn direct_chat(&self, user: &UserId) -> Result<ChatId, SendError> {
        Ok(ChatId::new(user))
    }

    async fn react(&self, _: &Address, _: &MessageId, emoji: &str) -> Result<(), SendError> {
        self.show(&format!("(reacts with {emoji})")).map(drop)
    }

    async fn unreact(&self, _: &Address, _: &MessageId, _: &str) -> Result<(), SendError> {
        Ok(())
    }

    async fn typing(&self, _: &Address) -> Result<Duration, SendError> {
        Ok(Duration::from_secs(3600))
    }

    async fn remove_buttons(&self, _: &Address, _: &MessageId) -> Result<(), SendError> {
        Ok(())
    }

    async fn hearing_advice(&self, _: &ChatId) -> Option<String> {
        None
    }
}
