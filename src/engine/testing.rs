//! What the unit tests of several modules share. Nothing here connects to anything.

use std::{fs, path::Path, sync::Arc};

use async_trait::async_trait;
use chrono::DateTime;
use pinchbot_base::home::Home;
use pinchbot_common::{
    Action, Address, ChatId, Connector, Content, Envelope, Fatal, Inbox, MessageId, Outgoing, Part, Platform,
    SendError, Sender, SenderKind, Trusted, Untrusted, UserId, Venue,
};
use pinchbot_store::{Decision, Grants};
use tempfile::TempDir;

use crate::{
    account::Account,
    agent::Keys,
    app::App,
    commands,
    gate::{Gate, route},
    startup::{BuiltIn, Role, Startup},
};

/// Stands in for Telegram, which this crate does not know.
const TELEGRAM: Connector = Connector {
    name: "telegram",
    title: "Telegram",
    aliases: &["tg"],
    is_id: pinchbot_common::is_number,
    has_servers: false,
    takes_webhook: true,
    token_variable: "TELEGRAM_BOT_TOKEN",
    token_source: "from BotFather",
    build: |_| Ok(Arc::new(Offline)),
};
const DISCORD: Connector = Connector {
    name: "discord",
    title: "Discord",
    aliases: &[],
    has_servers: true,
    takes_webhook: false,
    token_variable: "DISCORD_BOT_TOKEN",
    ..TELEGRAM
};
pub const CONNECTORS: &[Connector] = &[TELEGRAM, DISCORD];

/// A platform that hears nothing and takes whatever is sent.
struct Offline;

#[async_trait]
impl Platform for Offline {
    async fn listen(&self, _: Arc<dyn Inbox>) -> Fatal {
        std::future::pending().await
    }

    fn render(&self, markdown: &str) -> Vec<Part> {
        vec![Part { markup: markdown.trim_end().to_owned() }]
    }

    async fn send(&self, _: &Outgoing) -> Result<MessageId, SendError> {
        Ok(MessageId::new(1))
    }

    async fn direct_chat(&self, user: &UserId) -> Result<ChatId, SendError> {
        Ok(ChatId::new(user))
    }

    async fn act(&self, _: &Address, _: &MessageId, _: &Action) -> Result<(), SendError> {
        Ok(())
    }
}

pub fn load(home: &Path) -> Startup {
    let built_in = BuiltIn { connectors: CONNECTORS, commands: commands::names() };
    Startup::load(&Home::at(home), built_in, Keys::Unneeded).unwrap()
}

/// An app that serves no account.
pub async fn open(home: &Path) -> Arc<App> {
    let startup = load(home);
    let accounts = startup.accounts(Role::CommandLine).unwrap();
    App::open(startup, accounts).await.unwrap()
}

pub const OWNER: &str = "1";

pub const GUEST: &str = "7";

/// In group -100.
pub fn group_message(number: u32, sender: &str, text: &str) -> Envelope {
    Envelope {
        trusted: Trusted {
            bot: UserId::new(99),
            address: ChatId::new(-100).into(),
            venue: Venue::Group,
            message: MessageId::new(number),
            sender: Sender { id: UserId::new(sender), kind: SenderKind::Person, roles: Vec::new(), locale: None },
            reply_to: None,
            mentioned: false,
            form: pinchbot_common::Form::Message,
            album: None,
            interaction: None,
            sent_at: DateTime::UNIX_EPOCH,
        },
        content: Content {
            text: Untrusted::new(text),
            command: pinchbot_common::Command::parse(text, "bot"),
            ..Content::default()
        },
    }
}

pub fn group(sender: &str) -> Envelope {
    group_message(1, sender, "Nora, hello")
}

pub fn direct(sender: &str) -> Envelope {
    changed(group(sender), |it| (it.venue, it.address) = (Venue::Direct, ChatId::new(sender).into()))
}

pub fn changed(mut envelope: Envelope, change: impl FnOnce(&mut Trusted)) -> Envelope {
    change(&mut envelope.trusted);
    envelope
}

/// A home with this config, whose owner is `OWNER` on both platforms. Nothing connects to anything.
pub struct World {
    home: TempDir,
    pub startup: Startup,
    accounts: Vec<Arc<Account>>,
    grants: Grants,
}

impl World {
    pub fn new(config: &str, decisions: &[Decision]) -> Self {
        let home = tempfile::tempdir().unwrap();
        let usual = "commands: { ownerAllowFrom: ['tg:1', 'discord:1'] }, identity: { name: 'Nora', emoji: '🦄' },
            models: { providers: { test: { baseUrl: 'http://127.0.0.1:9/v1', models: [{ id: 'small' }] } } }";
        fs::write(home.path().join("pinchbot.json"), format!("{{ {usual}, {config} }}")).unwrap();
        let startup = load(home.path());
        let accounts: Vec<_> = startup.accounts(Role::CommandLine).unwrap().into_iter().map(Arc::new).collect();
        let mut grants = Grants::default();
        for (account, (decision, id)) in
            accounts.iter().flat_map(|account| decisions.iter().zip(1..).map(move |it| (account, it)))
        {
            grants.apply(id, account.name.clone(), decision.clone());
        }
        Self { home, startup, accounts, grants }
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.home().join("workspace").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// The gate that the message comes to: Discord's if it is from a server.
    pub fn gate<T>(&self, envelope: &Envelope, then: impl FnOnce(Gate) -> T) -> T {
        let has_server = envelope.trusted.venue.server().is_some();
        let account = self.accounts.iter().find(|account| account.connector.has_servers == has_server).unwrap();
        let settings = &self.startup.config.settings;
        let grants = &self.grants;
        let agent = route(settings, &self.startup.agents, account, grants, &envelope.trusted);
        then(Gate { settings, models: &self.startup.models, account, grants, agent, persona: &agent.persona() })
    }
}
