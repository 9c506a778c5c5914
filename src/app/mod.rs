//! What every stage shares, and the background work that keeps it going.

mod account;
mod agent;
mod change;
mod workers;

use std::{sync::Arc, time::Duration};

pub use account::Account;
pub use agent::{Agent, Keys, Persona};
use anyhow::Result;
pub use change::Change;
use chrono::{TimeDelta, Utc};
use tokio::time::{MissedTickBehavior, interval, sleep};
use tracing::error;
pub use workers::{Next, Pokes, Workers};

use crate::{config::Config, outbox::Outbox, store::Store, turn::Turns};

pub struct App {
    pub config: Config,
    pub store: Store,
    pub agent: Agent,
    pub accounts: Vec<Arc<Account>>,
    pub turns: Turns,
    pub outbox: Outbox,
}

impl App {
    pub async fn open(config: Config, agent: Agent, accounts: Vec<Account>) -> Result<Arc<Self>> {
        config.home.create()?;
        Ok(Arc::new(Self {
            store: Store::open(&config.home.database()).await?,
            accounts: accounts.into_iter().map(Arc::new).collect(),
            turns: Turns::new(&config.settings, &agent),
            outbox: Outbox::default(),
            agent,
            config,
        }))
    }

    pub fn account(&self, name: &str) -> Option<&Arc<Account>> {
        self.accounts.iter().find(|account| account.name == name)
    }

    /// The account, if this process is the one that answers and sends for it.
    pub fn served(&self, name: &str) -> Option<&Arc<Account>> {
        self.account(name).filter(|account| account.is_served)
    }

    /// Takes up what an earlier run left, then what other processes add, and prunes the database.
    pub async fn keep_house(self: Arc<Self>) {
        tokio::join!(self.follow_other_processes(), self.prune_hourly());
    }

    /// Returns when no turn or delivery can go on without something from outside.
    pub async fn idle(&self) {
        loop {
            self.turns.sessions.idle().await;
            self.outbox.lanes.idle().await;
            if self.turns.sessions.is_idle() {
                return;
            }
        }
    }

    async fn follow_other_processes(self: &Arc<Self>) {
        let (mut ticks, mut seen) = (interval(Duration::from_secs(1)), None);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            ticks.tick().await;
            match self.take_up_work(seen).await {
                Ok(writes) => seen = Some(writes),
                Err(error) => error!("cannot look for work: {error:#}"),
            }
        }
    }

    async fn take_up_work(self: &Arc<Self>, seen: Option<i64>) -> Result<i64> {
        let mut db = self.store.read().await;
        let writes = db.outside_writes().await?;
        if seen != Some(writes) {
            db.sessions_with_work().await?.into_iter().for_each(|session| self.wake_session(session));
            db.lanes_with_work().await?.into_iter().for_each(|lane| self.wake_lane(lane));
        }
        Ok(writes)
    }

    async fn prune_hourly(&self) {
        // Not at once, so that start-up does not wait for it.
        sleep(Duration::from_secs(60)).await;
        loop {
            if let Err(error) = self.prune().await {
                error!("cannot prune the database: {error:#}");
            }
            sleep(Duration::from_secs(3600)).await;
        }
    }

    async fn prune(&self) -> Result<()> {
        // A platform may repeat a message for a day, and only its row shows that it is a repeat.
        let before = Utc::now() - TimeDelta::days(self.config.settings.limits.chatter_days.max(1).into());
        while self.store.read().await.prune(before).await? {}
        Ok(())
    }
}
