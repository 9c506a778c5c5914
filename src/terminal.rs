//! The terminal as one more platform. `pinchbot chat` reads the keyboard and feeds the inbox; this prints.

use std::{
    io::{self, Write},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use anyhow::Result;
use async_trait::async_trait;
use chrono::Utc;
use pinchbot_base::random::random_code;
use pinchbot_common::{
    Action, Address, Body, ChatId, Command, Connector, Content, Envelope, Fatal, Form, Inbox, MessageId, Outgoing,
    Part, Platform, SendError, Sender, SenderKind, Trusted, Untrusted, UserId, Venue,
};
use pinchbot_engine::{
    account::{Account, TERMINAL},
    config::{Channel, GroupPolicy},
};

/// The user id of whoever is at the terminal.
pub const OWNER: &str = "owner";
/// The bot's handle in the terminal, where `@bot` mentions it.
pub const HANDLE: &str = "bot";

pub const CONNECTOR: Connector = Connector {
    name: TERMINAL,
    title: "The terminal",
    aliases: &[],
    is_id: pinchbot_common::is_number,
    has_servers: false,
    takes_webhook: false,
    token_variable: "",
    token_source: "",
    build: |_| Ok(Arc::new(Terminal::default())),
};

/// Makes the terminal's account, which needs no token and lets anyone speak in its group.
pub fn account(name: &str, platform: Arc<dyn Platform>) -> Result<Account> {
    let mut channel = Channel::default();
    channel.group_policy = Some(GroupPolicy::Open);
    Ok(Account {
        name: name.to_owned(),
        connector: CONNECTOR,
        platform,
        channel,
        listed_owners: vec![UserId::new(OWNER)],
        claim_code: random_code::<12>()?,
        is_served: true,
    })
}

/// Wraps a typed line as the owner's direct message, or as a guest's message in a group.
pub fn envelope(text: &str, in_group: bool) -> Envelope {
    let sender = if in_group { "guest" } else { OWNER };
    let chat = if in_group { "group" } else { OWNER };
    let venue = if in_group { Venue::Group } else { Venue::Direct };
    let now = Utc::now();
    let mention = format!("@{HANDLE}");
    let is_mention =
        |word: &str| word.trim_end_matches(|c: char| c.is_ascii_punctuation()).eq_ignore_ascii_case(&mention);
    Envelope {
        trusted: Trusted {
            bot: UserId::new(HANDLE),
            address: ChatId::new(chat).into(),
            venue,
            message: MessageId::new(format!("{:x}", now.timestamp_micros())),
            sender: Sender { id: UserId::new(sender), kind: SenderKind::Person, roles: Vec::new(), locale: None },
            reply_to: None,
            mentioned: text.split_whitespace().any(is_mention),
            form: Form::Message,
            album: None,
            interaction: None,
            sent_at: now,
        },
        content: Content {
            text: Untrusted::new(text),
            command: Command::parse(text, HANDLE),
            sender_name: Untrusted::new(sender),
            ..Content::default()
        },
    }
}

/// The terminal chat, as a platform.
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
        writeln!(io::stdout(), "{}", sanitize(text)).map_err(|error| SendError::Refused(error.into()))?;
        Ok(self.shown.fetch_add(1, Relaxed))
    }
}

/// Replaces control characters. A model's escape sequences could rewrite the screen, and with it a diff that awaits
/// approval.
pub fn sanitize(text: &str) -> String {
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
