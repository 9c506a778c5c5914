//! What every stage shares.

mod account;
mod agent;
mod alarm;
mod change;
mod command_watch;
mod damage;
mod hooks;
mod housekeeping;
mod marks;
mod models;
mod peers;
mod retry;
mod workers;
mod writing;

use std::{sync::Arc, time::Duration};

pub use account::Account;
pub use agent::{Agent, Persona};
pub use alarm::{Alarm, AlarmChannel, WORTH_TELLING_AFTER};
use anyhow::{Result, ensure};
pub use change::Change;
use chrono::NaiveDate;
pub use hooks::Moment;
pub use marks::Marked;
pub use models::{Keys, Models, NotChosen};
pub use peers::{News, Peers};
use pinchbot_common::UserId;
pub use retry::{Retry, catch_panic};
use tokio::{sync::Notify, time::timeout};
pub use workers::{Next, Pokes, Work, Workers};
pub use writing::Author;

use pinchbot_base::{home::Home, ids::Id};
use pinchbot_store::{Grants, Location, Store};

use crate::{
    config::Config,
    health::Health,
    media::Speech,
    notice::Language,
    outbox::Outbox,
    startup::{Role, Startup},
    terminal,
    tools::Toolkit,
    turn::Turns,
};

const TURN_END_TIMEOUT: Duration = Duration::from_secs(5);
const DELIVERY_TIMEOUT: Duration = Duration::from_secs(2);

/// The running bot: its config, database, accounts, agents and workers.
pub struct App {
    pub config: Config,
    pub store: Store,
    pub peers: Peers,
    pub alarm: Alarm,
    pub health: Health,
    pub language: Language,
    pub models: Models,
    pub speech: Speech,
    pub kit: Toolkit,
    /// The default agent comes first.
    pub agents: Vec<Arc<Agent>>,
    pub accounts: Vec<Arc<Account>>,
    pub turns: Turns,
    pub outbox: Outbox,
    /// A job has been added or moved.
    pub schedule_changed: Notify,
    /// The owner has approved a restart.
    pub restart: Notify,
}

impl App {
    pub async fn open(
        Startup { config, models, speech, kit, agents, console, .. }: Startup,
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
        Ok(console.attach(Arc::new(Self {
            store: Store::open(location).await?,
            peers: Peers::default(),
            alarm: Alarm::default(),
            health: Health::default(),
            accounts: accounts.into_iter().map(Arc::new).collect(),
            turns: Turns::new(
                &config.settings,
                agents.iter().all(|it| models.get(&it.models[0]).is_ok_and(|it| it.is_local())),
            ),
            outbox: Outbox::default(),
            schedule_changed: Notify::new(),
            restart: Notify::new(),
            language: config.language(),
            models,
            speech,
            kit,
            agents,
            config,
        })))
    }

    /// For a command that works beside the running bot, and asks no model.
    pub async fn visit(home: &Home) -> Result<Arc<Self>> {
        let startup = Startup::load(home, Keys::Unneeded)?;
        let accounts = startup.accounts(Role::Visitor)?;
        Self::open(startup, accounts).await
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
        grants.allow_a_room()
            || self.accounts.iter().filter(|it| it.connector.name != terminal::CONNECTOR.name).any(by_config)
    }

    /// Gives the turns under way a moment to end, and their answers one to go out. Any other turn is parked as it
    /// stands, and goes on from its last step at the next start or on another node.
    pub async fn wind_down(self: &Arc<Self>) {
        let app = self.clone();
        _ = timeout(TURN_END_TIMEOUT, tokio::spawn(async move { app.turns.close().await })).await;
        _ = timeout(DELIVERY_TIMEOUT, self.outbox.destinations.idle()).await;
        _ = timeout(DELIVERY_TIMEOUT, self.store.forget_attempts()).await;
    }

    /// Returns when no turn or delivery can go on without something from outside.
    pub async fn idle(&self) {
        loop {
            self.turns.sessions.idle().await;
            self.outbox.destinations.idle().await;
            if self.turns.sessions.is_idle() {
                return;
            }
        }
    }
}
