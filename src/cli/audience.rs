//! Makes up a message from someone, so that a command can show the prompt and tools that they would get.

use std::sync::Arc;

use anyhow::{Context, Result};
use clap::ValueEnum;
use pinchbot_base::scope::SessionKey;
use pinchbot_common::{Envelope, ServerId, Venue};
use pinchbot_engine::{
    account::Account,
    context::{TurnContext, TurnKind},
    gate::{Gate, Incoming},
    startup::{Role, Startup},
    tools::Toolset,
};
use pinchbot_store::{Grants, Location, Preferences, Recipient, Store, Task, Ticket, Trigger};

use crate::terminal::{self, Terminal};

/// The flags that say whose message to make up.
#[derive(clap::Args)]
pub struct Audience {
    /// Who is writing
    #[arg(long = "as", value_enum, default_value = "owner")]
    pub speaker: Speaker,
    /// For `--as group`: use the rules of this room, such as telegram:-100123 or discord:SERVER/CHANNEL
    #[arg(long)]
    room: Option<String>,
    /// Use this agent instead of the default one
    #[arg(long)]
    agent: Option<String>,
}

/// Whom a command pretends to be.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Speaker {
    /// The owner, in a direct chat
    Owner,
    /// Anyone in a group
    Group,
    /// Someone else, in a direct chat
    Guest,
    /// The assistant, handing one of the owner's tasks to a subagent
    Subagent,
}

/// A made-up message from that speaker, with the context that its turn would have.
pub struct SampleTurn {
    pub context: TurnContext,
    pub tools: Toolset,
    pub session: SessionKey,
    pub envelope: Envelope,
    pub ticket: Ticket,
}

impl Audience {
    pub async fn sample_turn(&self, startup: &Startup, text: &str) -> Result<SampleTurn> {
        let agent = startup.agent(self.agent.as_deref())?;
        let settings = &startup.config.settings;
        let models = &startup.models;
        let from_owner = self.room.is_none() && matches!(self.speaker, Speaker::Owner | Speaker::Subagent);
        let mut envelope = terminal::envelope(text, !from_owner);
        if self.speaker == Speaker::Guest {
            envelope.trusted.venue = Venue::Direct;
        }
        let account = &Arc::new(match &self.room {
            Some(room) => move_to_room(room, &mut envelope, startup)?,
            None => terminal::account(terminal::CONNECTOR.name, Arc::new(Terminal::default()))?,
        });
        let grants = &*if self.room.is_some() { stored_grants(startup).await? } else { Arc::default() };
        let gate = Gate { settings, models, account, grants, agent, persona: &agent.persona() };
        let Incoming { scope, session, .. } = gate.classify(&envelope);
        let mut context = TurnContext::new(&gate, &envelope.trusted, &scope, Preferences::default())?;
        if self.speaker == Speaker::Subagent {
            context = context.with_kind(TurnKind::Subagent { may_spawn: false });
        }
        let ticket = Ticket::new(&agent.id, scope, from_owner, Task::Answer(Some(Trigger::Mention)));
        let tools = Toolset::new(&context, settings, &startup.kit, &startup.kit.mcp.tools().await);
        Ok(SampleTurn { context, tools, session, envelope, ticket })
    }
}

/// They hold a room's rules. No database is made if there is none yet.
async fn stored_grants(startup: &Startup) -> Result<Arc<Grants>> {
    match startup.config.database()? {
        Location::File(path) if !path.exists() => Ok(Arc::default()),
        location => Store::open(location).await?.read().grants().await,
    }
}

fn move_to_room(room: &str, envelope: &mut Envelope, startup: &Startup) -> Result<Account> {
    const ROOM_SYNTAX: &str = "a room is like telegram:-100123, telegram:-100123:topic:7 or discord:SERVER/CHANNEL";
    let (platform, place) = room.split_once(':').context(ROOM_SYNTAX)?;
    let (server, chat) = match place.split_once('/') {
        Some((server, chat)) => (Some(server), chat),
        None => (None, place),
    };
    let is_meant = |account: &Account| account.connector.is_called(&platform.trim().to_lowercase());
    let account = startup.accounts(Role::CommandLine)?.into_iter().find(is_meant).context(ROOM_SYNTAX)?;
    let Some(Recipient::Chat(address)) = Recipient::parse(chat, account.connector.is_id) else {
        anyhow::bail!(ROOM_SYNTAX)
    };
    envelope.trusted.address = address;
    envelope.trusted.venue = server.map_or(Venue::Group, |server| Venue::Channel(ServerId::new(server)));
    Ok(account)
}
