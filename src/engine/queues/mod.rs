//! Tells the workers where there is work. Whoever stores work calls this, and needs to know nothing of who does it.

mod indexing;
mod peers;
mod work_queue;

use std::{
    collections::HashMap,
    sync::{Mutex, PoisonError},
    time::Duration,
};

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use pinchbot_base::scope::SessionKey;
use pinchbot_store::{Claim, Destination, Store};
use tokio::{sync::Notify, time::sleep};
use tracing::error;

use crate::account::Account;

pub use self::{
    indexing::IndexRequests,
    peers::{News, Peers},
    work_queue::{Next, Pokes, WorkQueue},
};

/// The name of the background session in which a chat's heartbeats run.
pub const HEARTBEAT_SESSION: &str = "beat";
const CLAIM_RETRY_INTERVAL: Duration = Duration::from_millis(500);
/// How far another node's clock may be ahead.
const MAX_CLOCK_SKEW: TimeDelta = TimeDelta::seconds(10);

/// The signals between the stages of the bot.
pub struct Queues {
    /// The sessions that have a message waiting for a turn.
    pub sessions: WorkQueue<SessionKey>,
    /// The chats that have a part waiting to be sent.
    pub destinations: WorkQueue<Destination>,
    /// A job has been added or moved.
    pub schedule_changed: Notify,
    /// A watch is to be checked.
    pub check_queued: Notify,
    /// A part has been sent or refused.
    pub delivered: Notify,
    pub indexing: IndexRequests,
    /// `None` on SQLite, which no other node can share.
    pub peers: Option<Peers>,
    /// The accounts that this process sends for, and since when. One node sends for each, so that its pace holds.
    senders: Mutex<HashMap<String, (DateTime<Utc>, Claim)>>,
}

impl Queues {
    pub fn new(store: &Store) -> Self {
        Self {
            sessions: WorkQueue::default(),
            destinations: WorkQueue::default(),
            schedule_changed: Notify::new(),
            check_queued: Notify::new(),
            delivered: Notify::new(),
            indexing: IndexRequests::default(),
            peers: store.is_shared().then(Peers::default),
            senders: Mutex::default(),
        }
    }

    /// Has the session looked at, on whichever node runs it.
    pub fn wake_session(&self, session: SessionKey) {
        if let Some(peers) = &self.peers {
            peers.tell(&News::Session(session.clone()));
        }
        self.look_at_session(session);
    }

    /// Has the session looked at in this process.
    pub fn look_at_session(&self, session: SessionKey) {
        // A heartbeat gives way to whoever writes.
        self.sessions.poke_if_there(&session.background(HEARTBEAT_SESSION));
        self.sessions.poke(session);
    }

    /// Has the destination's parts sent, by whichever node sends for its account.
    pub fn wake_destination(&self, destination: Destination) {
        if let Some(peers) = &self.peers
            && self.sending_since(&destination.account).is_none()
        {
            peers.tell(&News::Destination(destination.account.clone(), destination.recipient.clone()));
        }
        self.look_at_destination(destination);
    }

    /// Has the destination's parts sent, if this process sends for its account.
    pub fn look_at_destination(&self, destination: Destination) {
        if self.sending_since(&destination.account).is_some() {
            self.destinations.poke(destination);
        }
    }

    pub async fn look_at_everything(&self, store: &Store) -> Result<()> {
        let db = store.read();
        self.schedule_changed.notify_one();
        self.check_queued.notify_one();
        db.sessions_with_work().await?.into_iter().for_each(|session| self.look_at_session(session));
        db.destinations_with_work().await?.into_iter().for_each(|destination| self.look_at_destination(destination));
        Ok(())
    }

    /// Returns once this process is the one that sends for the account, which it then stays.
    pub async fn become_sender(&self, store: &Store, account: &Account) {
        let claim = loop {
            match store.claim(&account.sender_claim()).await {
                Ok(Some(claim)) => break claim,
                _ => sleep(CLAIM_RETRY_INTERVAL).await,
            }
        };
        let since = if store.is_shared() { Utc::now() + MAX_CLOCK_SKEW } else { Utc::now() };
        self.senders.lock().unwrap_or_else(PoisonError::into_inner).insert(account.name.clone(), (since, claim));
        self.look_at_everything(store).await.unwrap_or_else(|error| error!("cannot look for work: {error:#}"));
    }

    /// `None` if this process does not send for the account.
    pub fn sending_since(&self, account: &str) -> Option<DateTime<Utc>> {
        self.senders.lock().unwrap_or_else(PoisonError::into_inner).get(account).map(|(since, _)| *since)
    }

    /// Returns when no turn or delivery can go on without something from outside.
    pub async fn idle(&self) {
        loop {
            self.sessions.idle().await;
            self.destinations.idle().await;
            if self.sessions.is_idle() {
                return;
            }
        }
    }
}
