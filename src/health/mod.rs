//! How each connection stands. The node that listens writes that down when it changes, so any process can [`read`] it.

mod metrics;
mod probes;

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_common::Bot;
pub use probes::{HealthConfig, Probes};
use serde::{Deserialize, Serialize};
use tokio::{sync::watch, time::sleep};
use tracing::debug;

use crate::{
    app::{Account, App},
    secrets,
    store::MessageStatus,
    text,
};

/// So that a start costs one write, and a connection that comes and goes few.
const BETWEEN_WRITES: Duration = Duration::from_millis(250);
const MAX_TROUBLE_LENGTH: usize = 400;

/// How the connection to a platform stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Connecting,
    Connected,
    /// It is being tried again.
    Failing,
    /// Trying again would not help.
    Stopped,
    /// Another node listens. Only a node's own metrics say this.
    StandingBy,
    /// No bot is running for it.
    Offline,
}

impl State {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Connecting => "connecting",
            Self::Connected => "connected",
            Self::Failing => "failing",
            Self::Stopped => "stopped",
            Self::StandingBy => "standing by",
            Self::Offline => "offline",
        }
    }
}

/// Its strings are plain text, with secrets scrubbed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Connection {
    pub account: String,
    pub title: String,
    pub state: State,
    /// Unknown for one that is offline.
    pub since: Option<DateTime<Utc>>,
    /// The bot's name on the platform, once it has connected.
    pub handle: Option<String>,
    /// Why it is failing or has stopped.
    pub trouble: Option<String>,
    /// What the owner must do for it to hear everything in groups.
    pub advice: Option<String>,
}

impl Connection {
    fn new(account: &Account, state: State) -> Self {
        Self {
            account: account.name.clone(),
            title: account.title(),
            state,
            since: None,
            handle: None,
            trouble: None,
            advice: None,
        }
    }
}

/// What this process knows at first hand.
#[derive(Default)]
pub struct Health {
    connections: watch::Sender<BTreeMap<String, Connection>>,
    /// How many messages that waited for a turn have met each status.
    statuses: Mutex<BTreeMap<&'static str, u64>>,
}

impl Health {
    pub fn enter(&self, account: &Account, state: State, trouble: Option<&str>) {
        self.change(account, |connection| (connection.state, connection.trouble) = (state, trouble.map(presentable)));
    }

    /// The token may be accepted while the polls fail.
    pub fn introduce(&self, account: &Account, bot: &Bot) {
        self.change(account, |connection| {
            connection.handle = Some(bot.handle.clone());
            connection.advice = bot.hearing_advice.clone();
            if connection.trouble.is_none() {
                connection.state = State::Connected;
            }
        });
    }

    pub fn report(&self, account: &Account, trouble: Option<&str>) {
        self.change(account, |connection| {
            connection.trouble = trouble.map(presentable);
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
            let now = all.entry(account.name.clone()).or_insert_with(|| Connection::new(account, State::Offline));
            let before = now.clone();
            change(now);
            if now.state != before.state {
                now.since = Some(Utc::now());
            }
            *now != before
        });
    }
}

fn presentable(trouble: &str) -> String {
    text::clip(&secrets::scrub(trouble), MAX_TROUBLE_LENGTH).into_owned()
}

/// For the running bot.
pub async fn keep_written(app: Arc<App>) {
    let mut changes = app.health.connections.subscribe();
    loop {
        sleep(BETWEEN_WRITES).await;
        let connections = changes.borrow_and_update().values().cloned().collect();
        match write(&app, connections).await {
            Ok(()) => _ = changes.changed().await,
            Err(error) => debug!("cannot write down how the connections stand: {error:#}"),
        }
    }
}

async fn write(app: &App, connections: Vec<Connection>) -> Result<()> {
    let mut tx = app.store.begin().await?;
    if !app.store.is_shared() {
        tx.forget_connections().await?;
    }
    for connection in connections.iter().filter(|it| it.state != State::StandingBy) {
        tx.save_connection(connection).await?;
    }
    tx.commit().await
}

/// Whether a bot runs in this home, or on any node that shares its database.
pub async fn is_running(app: &App) -> Result<bool> {
    let mut idle: Vec<_> = app.accounts.iter().map(|account| account.duty()).collect();
    app.store.keep_unclaimed(&mut idle, String::as_str).await?;
    Ok(app.config.home.has_running_bot() || idle.len() < app.accounts.len())
}

/// One for each account that has a token or has been served, in the config's order. Any process or node may ask.
pub async fn read(app: &App) -> Result<Vec<Connection>> {
    let written = app.store.read().await.connections().await?;
    // What a bot wrote before it died counts for nothing.
    let mut unattended: Vec<_> = app.accounts.iter().map(|account| account.duty()).collect();
    if app.store.is_shared() {
        app.store.keep_unclaimed(&mut unattended, String::as_str).await?;
    } else if app.config.home.has_running_bot() {
        unattended.clear();
    }
    let connections = app.accounts.iter().zip(&app.config.accounts).filter_map(|(account, settings)| {
        let written = written.iter().find(|connection| connection.account == account.name);
        let state = if unattended.contains(&account.duty()) { State::Offline } else { State::Connecting };
        match written {
            Some(written) if state != State::Offline => Some(written.clone()),
            Some(written) => Some(Connection { handle: written.handle.clone(), ..Connection::new(account, state) }),
            None => matches!(app.config.token(settings), Ok(Some(_))).then(|| Connection::new(account, state)),
        }
    });
    Ok(connections.collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::home::{BOT_LOCK, Home};

    #[tokio::test]
    async fn another_process_reads_what_the_bot_wrote_for_as_long_as_that_runs() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        let config =
            "{channels: {telegram: {botToken: '1:a', apiRoot: 'http://127.0.0.1:1'}, discord: {enabled: false}}}";
        std::fs::write(home.config(), config).unwrap();
        let bot = App::visit(&home).await.unwrap();
        let visitor = App::visit(&home).await.unwrap();
        let seen = async || read(&visitor).await.unwrap().into_iter().map(|it| (it.state, it.trouble)).next();
        assert_eq!(seen().await, Some((State::Offline, None)));

        let running = home.try_lock(BOT_LOCK).unwrap();
        assert_eq!(seen().await, Some((State::Connecting, None)));
        bot.health.report(&bot.accounts[0], Some("no route"));
        let connections = bot.health.connections.borrow().values().cloned().collect();
        write(&bot, connections).await.unwrap();
        assert_eq!(seen().await, Some((State::Failing, Some("no route".into()))));

        // A child that another test has just forked may hold the lock a moment longer.
        drop(running);
        while home.try_lock(BOT_LOCK).unwrap().is_none() {
            sleep(Duration::from_millis(10)).await;
        }
        assert_eq!(seen().await, Some((State::Offline, None)));
    }
}
