//! What every stage shares: the config, the database, the accounts and the agents. It knows none of the stages.

mod alarm;
mod bot_talk;
mod change;
mod hooks;
mod languages;
mod lulls;
mod retry;

use std::sync::Arc;

use anyhow::{Result, ensure};
use chrono::NaiveDate;
use pinchbot_base::ids::Id;
use pinchbot_common::UserId;
use pinchbot_store::{Grants, Location, Store};
use tokio::sync::Notify;

use self::{alarm::Alarm, lulls::Lulls};
use crate::{
    account::{Account, AccountKind},
    agent::{Agent, Models},
    config::Config,
    health::Health,
    media::Speech,
    notice::Language,
    presence::Acks,
    queues::Queues,
    startup::{BuiltIn, Startup},
    toolkit::Toolkit,
};

pub use self::{
    alarm::{ALARM_DELAY, AlarmChannel},
    bot_talk::BotTalk,
    change::Change,
    hooks::HookEvent,
    retry::{Retry, catch_panic},
};

/// The config, database, accounts and agents of one process.
pub struct App {
    pub config: Arc<Config>,
    pub built_in: BuiltIn,
    pub store: Store,
    pub queues: Queues,
    pub health: Health,
    /// The setting. A notice goes by its reader instead, as `Incoming::language` and `owners_language` do.
    pub language: Language,
    pub models: Models,
    pub speech: Speech,
    pub kit: Toolkit,
    /// The default agent comes first.
    pub agents: Vec<Arc<Agent>>,
    pub accounts: Vec<Arc<Account>>,
    pub acks: Acks,
    pub bot_talk: BotTalk,
    pub lulls: Lulls,
    /// The owner has approved a restart.
    pub restart: Notify,
    /// Words have been edited or deleted, and SQLite's log still holds them.
    pub(crate) wipe: Notify,
    alarm: Alarm,
}

impl App {
    pub async fn open(
        Startup { config, models, speech, kit, agents, built_in, .. }: Startup,
        accounts: Vec<Account>,
    ) -> Result<Arc<Self>> {
        config.home.create()?;
        let location = config.database()?;
        let file = config.home.database();
        ensure!(
            matches!(location, Location::File(_)) || !file.exists(),
            "DATABASE_URL is set, and this bot's data is in {}; `pinchbot db move` carries it over",
            file.display()
        );
        let store = Store::open(location).await?;
        Ok(Arc::new(Self {
            queues: Queues::new(&store),
            store,
            built_in,
            health: Health::default(),
            language: config.language(),
            models,
            speech,
            kit,
            agents,
            accounts: accounts.into_iter().map(Arc::new).collect(),
            acks: Acks::default(),
            bot_talk: BotTalk::new(config.settings.limits.bot_rounds),
            lulls: Lulls::default(),
            restart: Notify::new(),
            wipe: Notify::new(),
            alarm: Alarm::default(),
            config: Arc::new(config),
        }))
    }

    pub fn agent(&self, id: &str) -> Option<&Arc<Agent>> {
        self.agents.iter().find(|agent| agent.id == id)
    }

    /// The day of the usage figures and the budgets.
    pub fn today(&self) -> NaiveDate {
        self.agents[0].today()
    }

    pub fn account(&self, name: &str) -> Option<&Arc<Account>> {
        self.accounts.iter().find(|account| account.name == name)
    }

    /// The account, if this process is the one that answers and sends for it.
    pub fn served(&self, name: &str) -> Option<&Arc<Account>> {
        self.account(name).filter(|account| account.is_served)
    }

    /// Where to reach the agent's owner, or with no agent the bot's. `preferred` is tried first.
    pub fn find_owner(
        &self,
        agent: Option<&Agent>,
        preferred: Option<&Account>,
        grants: &Grants,
    ) -> Option<(&Arc<Account>, UserId)> {
        let preferred = preferred.and_then(|account| self.account(&account.name));
        preferred.into_iter().chain(self.accounts.iter().filter(|account| account.is_served)).find_map(|account| {
            let owners = agent.map_or(account.owners(grants), |agent| agent.owners(account, grants));
            Some((account, owners.first()?.clone()))
        })
    }

    /// Whether the bot may speak anywhere but in the owner's direct chats.
    pub fn allows_a_room(&self, grants: &Grants) -> bool {
        let by_config = |account: &Arc<Account>| {
            let is_owner = |id: &Id| account.owners(grants).iter().any(|owner| owner.as_str() == id.value);
            account.channel.admits_a_group() || !account.channel.allow_from.0.iter().all(is_owner)
        };
        grants.allow_a_room() || self.accounts.iter().filter(|it| it.kind() == AccountKind::Platform).any(by_config)
    }
}
