//! The database: a file for each table.
//!
//! Every query is in SQL that SQLite and PostgreSQL both accept. What only one understands is in `sqlite.rs` or
//! `postgres.rs`.
//!
//! Writers that queue up share one transaction, and [`Tx::commit`] returns only when that is on disk. A reader may see
//! it a moment sooner, and awaits [`Store::sync`] before doing anything that cannot be taken back.

mod approvals;
mod backup;
mod beats;
mod console;
mod cursors;
mod fate;
mod grants;
mod health;
mod heard;
mod history;
mod import;
mod inbox;
mod inspect;
mod jobs;
mod lease;
mod link;
mod migrations;
mod notices;
mod outbox;
mod paces;
mod postgres;
mod prune;
mod purses;
mod queues;
mod revisions;
mod sessions;
mod sqlite;
mod strikes;
#[cfg(test)]
mod tests;
mod ticket;
mod transfer;
mod turns;
mod usage;
mod wal;

use std::{
    fmt::Write,
    ops::{Deref, DerefMut},
    path::PathBuf,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

pub use self::console::{Line, Said};
use anyhow::{Context, Result, anyhow};
pub use approvals::{Approval, Outcome, Request};
use chrono::{DateTime, Utc};
pub use fate::Fate;
pub use grants::{Decision, Grants, Subject, Trust};
pub use heard::{Filter, Heard};
pub use inbox::{Arrival, LATE, Waiting};
pub use inspect::inspect;
pub use jobs::{Job, Payload, Plan};
pub use lease::Claim;
pub use link::is_the_databases;
use link::{Link, Param};
pub use outbox::{Lane, Parcel, Queued, Recipient};
pub use postgres::{Grapevine, is_bad_value};
pub use queues::Queue;
pub use revisions::Revision;
use secrecy::SecretString;
use serde::{Serialize, de::DeserializeOwned};
pub use sessions::{Footer, Marks, Preferences, SessionRow, Verbosity};
pub use strikes::Attempt;
pub use ticket::{Errand, Hold, Mission, Origin, Progress, Subagent, Task, Ticket};
use tokio::sync::{Mutex, MutexGuard};
pub use transfer::transfer;
pub use turns::{Asked, TurnRecord};
pub use usage::{Breakdown, Cause, Charge, Spent};
use wal::Wal;

/// Each number of rows is a statement of its own to prepare and keep.
const ROWS_AT_ONCE: usize = 8;

pub struct Store {
    db: Mutex<Db>,
    location: Location,
    /// A server syncs its own.
    wal: Option<Wal>,
    lease: lease::Lease,
    /// How often the connection has changed hands.
    uses: AtomicU64,
}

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
    group: Option<Arc<OnceLock<Result<(), String>>>>,
    /// A writer left without finishing, so the open transaction must not be committed.
    spoiled: bool,
    grants: std::sync::Mutex<Arc<Grants>>,
    /// What they go back to if the open transaction fails.
    grants_at_start: Arc<Grants>,
}

pub struct Reader<'a>(MutexGuard<'a, Db>);

pub struct Tx<'a> {
    store: &'a Store,
    db: MutexGuard<'a, Db>,
}

impl Store {
    pub async fn open(location: Location) -> Result<Self> {
        let (link, wal) = match &location {
            Location::File(path) => (Link::Sqlite(sqlite::connect(path).await?.into()), Some(Wal::of(path)?)),
            Location::Server(url) => (Link::Postgres(postgres::connect(url).await?.into()), None),
        };
        let (grants, grants_at_start) = Default::default();
        let db = Db { link, is_a_node: false, group: None, spoiled: false, grants, grants_at_start };
        Ok(Self { db: Mutex::new(db), location, wal, lease: lease::Lease::default(), uses: AtomicU64::new(0) })
    }

    async fn lock(&self) -> MutexGuard<'_, Db> {
        let db = self.db.lock().await;
        self.uses.fetch_add(1, Relaxed);
        db
    }

    pub async fn read(&self) -> Reader<'_> {
        let mut db = self.lock().await;
        self.end_group(&mut db).await;
        Reader(db)
    }

    pub async fn begin(&self) -> Result<Tx<'_>> {
        let mut db = self.lock().await;
        if db.spoiled {
            self.end_group(&mut db).await;
        }
        db.spoiled = true;
        if db.group.is_none() {
            (db.group, db.grants_at_start) = (Some(Arc::default()), db.known_grants());
            let begin = match db.link {
                Link::Sqlite(_) => sqlite::BEGIN,
                Link::Postgres(_) if db.is_a_node => postgres::BEGIN,
                Link::Postgres(_) => postgres::BEGIN_AS_VISITOR,
            };
            db.link.run(begin).await?;
        }
        Ok(Tx { store: self, db })
    }

    /// Returns when all that this process has committed is on disk.
    pub async fn sync(&self) -> Result<()> {
        if let Some(wal) = &self.wal { wal.sync().await } else { Ok(()) }
    }

    async fn end_group(&self, db: &mut Db) {
        let Some(group) = db.group.clone() else { return };
        let outcome = if db.spoiled {
            Err("another write in the same transaction failed".to_owned())
        } else {
            let commit = if self.is_shared() { postgres::COMMIT } else { "COMMIT" };
            db.link.run(commit).await.map_err(|error| error.to_string())
        };
        if outcome.is_err() {
            // This fails where the database has already rolled back by itself.
            _ = db.link.run("ROLLBACK").await;
            db.grants = db.grants_at_start.clone().into();
        }
        self.wal.iter().for_each(Wal::count_commit);
        (db.group, db.spoiled) = (None, false);
        _ = group.set(outcome);
    }
}

impl Tx<'_> {
    pub async fn commit(self) -> Result<()> {
        let store = self.store;
        self.commit_unsynced().await?;
        store.sync().await
    }

    /// Readers see it from here on, but it is sure to outlast a power cut only after [`Store::sync`].
    pub async fn commit_unsynced(mut self) -> Result<()> {
        self.db.spoiled = false;
        let group = self.db.group.clone().unwrap_or_default();
        // The lock is fair, so everyone who waits for it now joins the transaction before it ends.
        drop(self.db);
        let mut db = self.store.db.lock().await;
        if group.get().is_none() {
            self.store.end_group(&mut db).await;
        }
        group.get().context("the transaction was abandoned")?.clone().map_err(|error| anyhow!(error))
    }
}

impl Deref for Reader<'_> {
    type Target = Db;

    fn deref(&self) -> &Db {
        &self.0
    }
}

impl Deref for Tx<'_> {
    type Target = Db;

    fn deref(&self) -> &Db {
        &self.db
    }
}

impl DerefMut for Tx<'_> {
    fn deref_mut(&mut self) -> &mut Db {
        &mut self.db
    }
}

/// A row of `VALUES` so many times over, with each `?` numbered in turn after the `shared` parameters. Rows go together
/// because a statement costs more than a row does.
fn rows(row: &str, count: usize, shared: usize) -> String {
    let all = vec![row; count].join(", ");
    let mut pieces = all.split('?');
    let opening = pieces.next().unwrap_or_default().to_owned();
    pieces.zip(shared + 1..).fold(opening, |mut sql, (piece, number)| {
        _ = write!(sql, "${number}{piece}");
        sql
    })
}

fn each_of(values: &[impl Param]) -> impl Iterator<Item = &dyn Param> {
    values.iter().map(|value| value as &dyn Param)
}

/// The parameters for [`rows`] that have one value each.
fn followed_by<'a>(shared: &[&'a dyn Param], values: &'a [impl Param]) -> Vec<&'a dyn Param> {
    shared.iter().copied().chain(each_of(values)).collect()
}

fn now() -> i64 {
    Utc::now().timestamp_millis()
}

fn time(milliseconds: i64) -> DateTime<Utc> {
    DateTime::from_timestamp_millis(milliseconds).unwrap_or_default()
}

/// PostgreSQL's text cannot hold a NUL. JSON never does.
fn storable(text: &str) -> String {
    text.replace('\0', "")
}

fn to_json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?)
}

fn from_json<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).context("a stored row cannot be read")
}

fn from_jsons<T: DeserializeOwned>(column: impl IntoIterator<Item = String>) -> Result<Vec<T>> {
    column.into_iter().map(|json| from_json(&json)).collect()
}
