//! The background work that no message asks for.

mod damage;
mod ended_commands;
mod mcp_sign_ins;
mod other_processes;
mod wipe;

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use tokio::{task::spawn_blocking, time::sleep};
use tracing::error;

use crate::{
    app::App,
    media::{self, Expiry},
    record, record_search,
};

/// Takes up what an earlier run left, then what other processes add, and deletes what has expired.
pub async fn run_housekeeping(app: Arc<App>) {
    tokio::join!(
        other_processes::follow_other_processes(&app,),
        damage::set_damaged_rows_aside(&app,),
        index_notes(&app,),
        index_records(&app),
        prune_hourly(&app,),
        wipe::wipe_when_asked(&app),
        mcp_sign_ins::ask_for_sign_ins(&app),
        ended_commands::report_ended_commands(&app,)
    );
}

async fn index_notes(app: &App) {
    sleep(Duration::from_secs(2)).await;
    if !app.config.settings.agents.defaults.memory_search.enabled {
        return;
    }
    for agent in &app.agents {
        agent.memory.warm_up().await;
    }
}

async fn index_records(app: &App) {
    if app.config.settings.agents.defaults.memory_search.enabled {
        record_search::keep_indexed(&app.store, &app.queues.indexing).await;
    }
}

async fn prune_hourly(app: &Arc<App>) {
    // The first pass is delayed, so that it does not slow the start.
    sleep(Duration::from_secs(1)).await;
    fill_record(app).await;
    sleep(Duration::from_secs(4)).await;
    loop {
        let before = Utc::now() - TimeDelta::days(app.config.settings.limits.retention_days().into());
        if let Err(error) = prune_files(app, before).await {
            error!("cannot prune the received files: {error:#}");
        }
        if let Err(error) = prune_database(app, before).await {
            error!("cannot prune the database: {error:#}");
        }
        if let Err(error) = record::prune(app).await {
            error!("cannot prune the record: {error:#}");
        }
        // This also covers what was deleted just before a crash.
        app.wipe.notify_one();
        sleep(Duration::from_secs(3600)).await;
        fill_record(app).await;
    }
}

/// It comes before pruning, so that the record gets what is about to expire.
async fn fill_record(app: &App) {
    _ = app.wait_out("fill the record", || record::backfill(app)).await;
    app.queues.indexing.ask();
}

async fn prune_database(app: &App, before: DateTime<Utc>) -> Result<()> {
    app.store.prune(before).await?;
    if app.store.was_upgraded_since(before).await? {
        return Ok(());
    }
    app.store.prune_revisions(before).await
}

async fn prune_files(app: &Arc<App>, before: DateTime<Utc>) -> Result<()> {
    let unsent_since = app.store.read().oldest_unsent().await?.unwrap_or_else(Utc::now);
    // After an upgrade the owner gets time to move what they had kept in `received/`.
    let keeps_received = app.store.was_upgraded_since(before).await?;
    let expiry = Expiry { before: before.into(), keeps_received };
    let app = app.clone();
    Ok(spawn_blocking(move || media::prune(&app.config, &app.agents, expiry, unsent_since)).await??)
}
