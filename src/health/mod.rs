//! The state of each connection. The node that listens saves it when it changes, so that any process can [`read`] it.

mod metrics;
mod probes;

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use pinchbot_engine::{app::App, health::connection_of};
use pinchbot_store::{Connection, ModelOutage, State};
use tokio::time::sleep;
use tracing::debug;

pub use self::probes::Probes;

/// Changes within this time are saved together, so a start costs one write and an unstable connection few.
const SAVE_INTERVAL: Duration = Duration::from_millis(250);

/// Saves the connections' states whenever they change. The running bot spawns this.
pub async fn save_changes(app: Arc<App>) {
    let mut changes = app.health.connections();
    loop {
        sleep(SAVE_INTERVAL).await;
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
    let mut idle: Vec<_> = app.accounts.iter().map(|account| account.sender_claim()).collect();
    app.store.keep_unclaimed(&mut idle, String::as_str).await?;
    Ok(app.config.home.has_running_bot() || idle.len() < app.accounts.len())
}

/// Returns a connection for each account that has a token or has been served, in the config's order.
pub async fn read(app: &App) -> Result<Vec<Connection>> {
    let written = app.store.read().connections().await?;
    // The saved state is stale for an account that no running bot serves.
    let mut unserved: Vec<_> = app.accounts.iter().map(|account| account.sender_claim()).collect();
    if app.store.is_shared() {
        app.store.keep_unclaimed(&mut unserved, String::as_str).await?;
    } else if app.config.home.has_running_bot() {
        unserved.clear();
    }
    let connections = app.accounts.iter().zip(&app.config.accounts).filter_map(|(account, settings)| {
        let written = written.iter().find(|connection| connection.account == account.name);
        let state = if unserved.contains(&account.sender_claim()) { State::Offline } else { State::Connecting };
        match written {
            Some(written) if state != State::Offline => Some(written.clone()),
            Some(written) => Some(Connection { handle: written.handle.clone(), ..connection_of(account, state) }),
            None => matches!(app.config.token(settings), Ok(Some(_))).then(|| connection_of(account, state)),
        }
    });
    Ok(connections.collect())
}

/// Returns the failing models: an agent's own, and any other that has failed lately.
pub async fn outages(app: &App) -> Result<Vec<ModelOutage>> {
    let mut outages = app.health.models.outages(&app.store.read()).await?;
    outages.retain(|outage| outage.is_recent() || app.agents.iter().any(|agent| agent.models.contains(&outage.model)));
    Ok(outages)
}

#[cfg(test)]
mod tests {
    use pinchbot_base::home::{BOT_LOCK, Home};

    use super::*;
    use crate::startup;

    #[tokio::test]
    async fn another_process_reads_what_the_bot_wrote_for_as_long_as_that_runs() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        let config =
            "{channels: {telegram: {botToken: '1:a', apiRoot: 'http://127.0.0.1:1'}, discord: {enabled: false}}}";
        std::fs::write(home.config(), config).unwrap();
        let bot = startup::open_for_command(&home).await.unwrap();
        let reader = startup::open_for_command(&home).await.unwrap();
        let seen = async || read(&reader).await.unwrap().into_iter().map(|it| (it.state, it.trouble)).next();
        assert_eq!(seen().await, Some((State::Offline, None)));

        let running = home.try_lock(BOT_LOCK).unwrap();
        assert_eq!(seen().await, Some((State::Connecting, None)));
        bot.health.report(&bot.accounts[0], Some("no route"));
        let connections = bot.health.connections().borrow().values().cloned().collect();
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
