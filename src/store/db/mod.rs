//! The connection to either database. What only one of them understands is in `sqlite/` or `postgres/`.

mod backup;
mod claims;
mod damage;
mod failure;
mod inspect;
mod link;
mod lock;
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
    sync::{Arc, Mutex},
};

use anyhow::{Context, Result};
use pinchbot_base::{env::Env, home::Home, secrets, tls::Certificates};
use url::Url;

use self::{
    damage::Damage,
    failure::NotSaved,
    link::{Link, Param},
    values::{Json, LossyText, ROWS_AT_ONCE, each_of, followed_by, now, rows, storable, time, to_json},
};
use crate::types::Grants;

pub use self::{
    backup::CopyError,
    failure::{is_an_outage, is_database_error, is_from_a_statement},
    inspect::{find_damage, find_outages, inspect},
    lock::Lock,
    postgres::{Claim, NodeChannel, ServerAddress},
    tables::{
        Attempt, Correction, CorrectionKind, Filter, Heard, JobResult, ModerationRequest, ModerationState,
        OpenQuestion, OutsideMark, PersonTraces, Queue, Revision, StoredHistory, WatchState, moderation_in_words,
    },
    transaction::Tx,
    transfer::transfer,
};

/// The open database.
pub struct Store {
    reader: Arc<Db>,
}

enum Backend {
    Sqlite(sqlite::File),
    Postgres(postgres::Server),
}

/// Where the database is: an SQLite file or a PostgreSQL server.
#[derive(Clone)]
pub enum Location {
    File(PathBuf),
    Server(ServerAddress),
}

/// What each table's file declares its queries on. Those that write what must last take `&mut self`, which only a
/// [`Tx`] gives.
pub struct Db {
    link: Link,
    backend: Arc<Backend>,
    locks_everything: bool,
    /// As they were last read. A transaction has its own, since it sees decisions that may yet be undone.
    grants: Mutex<Arc<Grants>>,
    damage: Damage,
}

impl Store {
    pub async fn open(location: Location) -> Result<Self> {
        let (link, backend) = match &location {
            Location::File(path) => {
                let file = sqlite::File::open(path).await?;
                (Link::Sqlite(file.reader.clone()), Backend::Sqlite(file))
            }
            Location::Server(address) => {
                let server = postgres::Server::open(address).await?;
                (Link::Pool(server.pool.clone()), Backend::Postgres(server))
            }
        };
        let reader = Db {
            link,
            backend: Arc::new(backend),
            locks_everything: false,
            grants: Mutex::default(),
            damage: Damage::default(),
        };
        Ok(Self { reader: Arc::new(reader) })
    }
}

impl Db {
    /// Empties SQLite's write-ahead log, which still holds the text of deleted rows, into the database's own file.
    /// `false` if another process kept it from that. It waits for the open transaction, so do not call it in one.
    pub async fn empty_log(&self) -> Result<bool> {
        let Backend::Sqlite(file) = &*self.backend else { return Ok(true) };
        file.writer.empty_log().await
    }

    /// A number that changes whenever another process has written to SQLite's file.
    pub async fn outside_writes(&self) -> Result<i64> {
        let Backend::Sqlite(file) = &*self.backend else { return Ok(0) };
        file.writer.outside_writes().await
    }
}

impl Location {
    /// PostgreSQL if `DATABASE_URL` is set, else the file in the home folder.
    pub fn from_env(env: &Env, home: &Home) -> Result<Self> {
        let Some(written) = env.get("DATABASE_URL") else { return Ok(Self::File(home.database())) };
        let url = Url::parse(&written).ok().filter(|url| matches!(url.scheme(), "postgres" | "postgresql"));
        let url = url.context("DATABASE_URL is not like postgres://user:password@host/name; unset it to use SQLite")?;
        url.password().into_iter().for_each(|password| secrets::register(&password.into()));
        Ok(Self::Server(ServerAddress::new(written.into(), Certificates::new(env))))
    }
}
