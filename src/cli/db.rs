//! `pinchbot db`.

use std::fs;

use anyhow::{Context, Result, bail, ensure};
use clap::Subcommand;
use pinchbot_base::home::{BOT_LOCK, Home};
use pinchbot_engine::config::Config;
use pinchbot_store as store;
use pinchbot_store::Location;

use crate::startup::CONNECTORS;

#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Carry everything from SQLite to the empty PostgreSQL database that DATABASE_URL names
    Move,
}

pub async fn run(home: &Home, Options { action: Action::Move }: &Options) -> Result<()> {
    let Location::Server(address) = Config::load(home, CONNECTORS)?.database()? else {
        bail!("set DATABASE_URL to the PostgreSQL database, in the environment or in {}", home.env_file().display());
    };
    let file = home.database();
    let kept = home.database().with_extension("db.moved");
    ensure!(file.exists(), "there is no {}, so there is nothing to move", file.display());
    let _no_bot = home.try_lock(BOT_LOCK)?.context("stop the bot first")?;
    store::transfer(&file, &address, |table, rows| println!("{rows:>10}  {table}"))
        .await
        .context("nothing was moved")?;
    fs::rename(&file, &kept)?;
    println!("Moved, and the counts agree. The old database is kept as {}.", kept.display());
    Ok(())
}
