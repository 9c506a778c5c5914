//! The terminal as one more platform. `pinchbot chat` reads the keyboard and feeds the inbox; this prints.

use std::{
    io::{self, Write},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use async_trait::async_trait;
use pinchbot_common::{
    Action, Address, Body, ChatId, Connector, Fatal, Inbox, MessageId, Outgoing, Part, Platform, SendError, UserId,
};

/// Whoever has the terminal.
pub const OWNER: &str = "owner";

pub const CONNECTOR: Connector = Connector {
    name: "terminal",
    title: "The terminal",
    aliases: &[],
    is_id: pinchbot_common::is_number,
    has_servers: false,
    takes_webhook: false,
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
        let text = match &outgoing.body {
            Body::Text(part) => part.markup.clone(),
            Body::File { name, .. } => format!("(sends the file {name})"),
            Body::Poll { question, options, .. } => format!("{question}\n- {}", options.join("\n- ")),
        };
        self.show(&text).map(MessageId::new)
    }

    async fn direct_chat(&self, user: &UserId) -> Result<ChatId, SendError> {
        Ok(ChatId::new(user))
    }

    async fn act(&self, _: &Address, _: &MessageId, action: &Action) -> Result<(), SendError> {
        match action {
            Action::React(emoji) => self.show(&format!("(reacts with {emoji})")).map(drop),
            Action::Unreact(_) | Action::RemoveButtons => Ok(()),
            _ => Err(SendError::unsupported()),
        }
    }
}
