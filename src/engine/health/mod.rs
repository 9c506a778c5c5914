//! How the connections and models of this process stand, and what has become of its messages.

mod models;

use std::{
    collections::BTreeMap,
    sync::{Mutex, PoisonError},
};

use chrono::Utc;
use pinchbot_base::{secrets, text};
use pinchbot_common::Bot;
use pinchbot_store::{Connection, MessageStatus, State};
use tokio::sync::watch;

use crate::account::Account;

pub use self::models::ModelHealth;

const MAX_TROUBLE_LENGTH: usize = 400;

/// What this process knows at first hand.
#[derive(Default)]
pub struct Health {
    pub models: ModelHealth,
    connections: watch::Sender<BTreeMap<String, Connection>>,
    /// How many messages that waited for a turn have met each status.
    statuses: Mutex<BTreeMap<&'static str, u64>>,
}

impl Health {
    /// By account.
    pub fn connections(&self) -> watch::Receiver<BTreeMap<String, Connection>> {
        self.connections.subscribe()
    }

    /// How many messages that waited for a turn have ended in each status.
    pub fn statuses(&self) -> BTreeMap<&'static str, u64> {
        self.statuses.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn enter(&self, account: &Account, state: State, trouble: Option<&str>) {
        self.change(account, |connection| {
            (connection.state, connection.trouble) = (state, trouble.map(scrub_and_clip))
        });
    }

    /// The token may be accepted while the polls fail.
    pub fn introduce(&self, account: &Account, bot: &Bot) {
        self.change(account, |connection| {
            connection.handle = Some(bot.handle.clone());
            connection.advice = bot.visibility_advice.clone();
            if connection.trouble.is_none() {
                connection.state = State::Connected;
            }
        });
    }

    pub fn report(&self, account: &Account, trouble: Option<&str>) {
        self.change(account, |connection| {
            connection.trouble = trouble.map(scrub_and_clip);
            connection.state = match (trouble, &connection.handle) {
                (Some(_), _) => State::Failing,
                (None, Some(_)) => State::Connected,
                (None, None) => State::Connecting,
            };
        });
    }

    pub fn count(&self, status: MessageStatus) {
        *self.statuses.lock().unwrap_or_else(PoisonError::into_inner).entry(status.as_str()).or_default() += 1;
    }

    fn change(&self, account: &Account, change: impl FnOnce(&mut Connection)) {
        // What needs no token has no connection.
        if account.connector.token_variable.is_empty() {
            return;
        }
        self.connections.send_if_modified(|all| {
            let now = all.entry(account.name.clone()).or_insert_with(|| connection_of(account, State::Offline));
            let before = now.clone();
            change(now);
            if now.state != before.state {
                now.since = Some(Utc::now());
            }
            *now != before
        });
    }
}

fn scrub_and_clip(trouble: &str) -> String {
    text::clip(&secrets::scrub(trouble), MAX_TROUBLE_LENGTH).into_owned()
}

/// A report that says no more than the state.
pub fn connection_of(account: &Account, state: State) -> Connection {
    Connection {
        account: account.name.clone(),
        title: account.title(),
        state,
        since: None,
        handle: None,
        trouble: None,
        advice: None,
    }
}
