//! The connection to either database. What only one of them understands is in `sqlite.rs` or `postgres.rs`.

mod backup;
mod damage;
mod failure;
mod inspect;
mod lease;
mod link;
mod migrations;
mod postgres;
mod scan;
mod sqlite;
mod tables;
#[cfg(test)]
mod tests;
mod transaction;
mod transfer;
mod values;

use std::{
    path::PathBuf,
    sync::{Arc, OnceLock, atomic::AtomicU64},
};

use anyhow::{Context, Result};
use pinchbot_base::{env::Env, home::Home, secrets};
use secrecy::SecretString;
use tokio::sync::Mutex;
use url::Url;

use self::{
    damage::Damage,
    failure::NotSaved,
    link::{Link, Param},
    values::{Json, ROWS_AT_ONCE, each_of, followed_by, now, rows, storable, time, to_json},
};
use crate::types::Grants;

pub use self::{
    backup::CopyError,
    failure::{is_an_outage, is_database_error, is_from_a_statement},
    inspect::{find_damage, inspect},
    lease::Claim,
    postgres::NodeChannel,
    tables::{Attempt, Filter, Heard, OutsideMark, Queue, Revision},
    transaction::Tx,
    transfer::transfer,
};

/// The open database.
pub struct Store {
    db: Mutex<Db>,
    location: Location,

    lease: lease::Lease,
    /// How often the connection has changed hands.
    uses: AtomicU64,
    damage: Damage,
}

/// Where the database is: an SQLite file or a PostgreSQL server.
#[derive(Clone)]
pub enum Location {
    File(PathBuf),
    /// By its URL.
    Server(SecretString),
}

/// The connection, on which each table's file declares its queries. Those that write what must last take `&mut self`,
/// which only a [`Tx`] gives.
pub struct Db {
    link: Link,
    is_a_node: bool,
    /// The open transaction, as the place where its writers will learn how it ended.
    group: Option<Arc<OnceLock<Result<(), NotSaved>>>>,
    /// A writer left without finishing, so the open transaction must not be committed.
    spoiled: bool,
    grants: std::sync::Mutex<Arc<Grants>>,
    /// What they go back to if the open transaction fails.
    grants_at_start: Arc<Grants>,
    damage: Damage,
}

impl Store {
    pub async fn open(location: Location) -> Result<Self> {
        let link = match &location {
            Location::File(path) => Link::Sqlite(sqlite::connect(path).await?.into()),
            Location::Server(url) => Link::Postgres(postgres::connect(url).await?.into()),
        };

        let damage = Damage::default();
        let db = Db {
            link,
            is_a_node: false,
            group: None,
            spoiled: false,
            grants: Default::default(),
            grants_at_start: Arc::default(),
            damage: damage.clone(),
        };
        Ok(Self { db: Mutex::new(db), location, lease: lease::Lease::default(), uses: AtomicU64::new(0), damage })
    }
}

impl Location {
    /// PostgreSQL if `DATABASE_URL` is set, else the file in the home folder.
    pub fn from_env(env: &Env, home: &Home) -> Result<Self> {
        let Some(written) = env.get("DATABASE_URL") else { return Ok(Self::File(home.database())) };
        let url = Url::parse(&written).ok().filter(|url| matches!(url.scheme(), "postgres" | "postgresql"));
        let url = url.context("DATABASE_URL is not like postgres://user:password@host/name; unset it to use SQLite")?;
        url.password().into_iter().for_each(|password| secrets::register(&password.into()));
        Ok(Self::Server(written.into()))
    }
}
