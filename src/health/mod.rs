//! How each connection stands. The node that listens writes that down when it changes, so any process can [`read`] it.

mod metrics;
mod probes;

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use anyhow::Result;
use chrono::Utc;
use pinchbot_base::{secrets, text};
use pinchbot_common::Bot;
use pinchbot_store::MessageStatus;
use pinchbot_store::{Connection, State};
pub use probes::{HealthConfig, Probes};
use tokio::{sync::watch, time::sleep};
use tracing::debug;

use crate::app::{Account, App};

/// So that a start costs one write, and a connection that comes and goes few.
const BETWEEN_WRITES: Duration = Duration::from_millis(250);
const MAX_TROUBLE_LENGTH: usize = 400;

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
            Some(written) => Some(Connection { handle: written.handle.clone(), ..connection_of(account, state) }),
            None => matches!(app.config.token(settings), Ok(Some(_))).then(|| connection_of(account, state)),
        }
    });
    Ok(connections.collect())
}

fn connection_of(account: &Account, state: State) -> Connection {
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

#[cfg(test)]
mod tests {
    use pinchbot_base::home::{BOT_LOCK, Home};

    use super::*;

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
