//! The database: a file for each table.
//!
//! Every query goes through sqlx's `Any` driver, in SQL that SQLite and PostgreSQL both accept. What only one
//! understands is in `sqlite.rs` or `postgres.rs`.
//!
//! Writers that queue up share one transaction, and so one sync. [`Tx::commit`] returns only when that is on disk,
//! and a reader never sees what is not.

mod approvals;
mod backup;
mod beats;
mod console;
mod cursors;
mod fate;
mod grants;
mod health;
mod history;
mod import;
mod inbox;
mod inspect;
mod jobs;
mod lease;
mod migrations;
mod notices;
mod outbox;
mod paces;
mod postgres;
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
pub use inbox::{Arrival, LATE, Waiting};
pub use inspect::inspect;
pub use jobs::{Job, Payload, Plan};
pub use lease::Claim;
pub use outbox::{Lane, Parcel, Queued, Recipient};
pub use postgres::{Grapevine, is_bad_value};
pub use queues::Queue;
pub use revisions::Revision;
use secrecy::SecretString;
use serde::{Serialize, de::DeserializeOwned};
pub use sessions::{Footer, Marks, Preferences, SessionRow, Verbosity};
use sqlx::AnyConnection;
pub use strikes::Attempt;
pub use ticket::{Errand, Hold, Mission, Origin, Progress, Subagent, Task, Ticket};
use tokio::sync::{Mutex, MutexGuard};
pub use transfer::transfer;
pub use turns::{Asked, Filter, Heard, TurnRecord};
pub use usage::{Breakdown, Cause, Charge, Spent};

/// Each number of rows is a statement of its own to prepare and keep.
const ROWS_AT_ONCE: usize = 8;

pub struct Store {
    db: Mutex<Db>,
    location: Location,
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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Engine {
    Sqlite,
    Postgres,
}

/// The connection, on which each table's file declares its queries.
pub struct Db {
    connection: AnyConnection,
    engine: Engine,
    is_a_node: bool,
    /// The open transaction, as the place where its writers will learn how it ended.
    group: Option<Arc<OnceLock<Result<(), String>>>>,
    /// A writer left without finishing, so the open transaction must not be committed.
    spoiled: bool,
    grants: Arc<Grants>,
    /// What they go back to if the open transaction fails.
    grants_at_start: Arc<Grants>,
}

pub struct Tx<'a> {
    store: &'a Store,
    db: MutexGuard<'a, Db>,
}

impl Store {
    pub async fn open(location: Location) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let (engine, connection) = match &location {
            Location::File(path) => (
                Engine::Sqlite,
                sqlite::connect(path).await.with_context(|| format!("cannot open {}", path.display()))?,
            ),
            Location::Server(url) => {
                (Engine::Postgres, postgres::connect(url).await.context("cannot open the database at DATABASE_URL")?)
            }
        };
        let db = Db {
            connection,
            engine,
            is_a_node: false,
            group: None,
            spoiled: false,
            grants: Arc::default(),
            grants_at_start: Arc::default(),
        };
        Ok(Self { db: Mutex::new(db), location, lease: lease::Lease::default(), uses: AtomicU64::new(0) })
    }

    async fn lock(&self) -> MutexGuard<'_, Db> {
        let db = self.db.lock().await;
        self.uses.fetch_add(1, Relaxed);
        db
    }

    pub async fn read(&self) -> MutexGuard<'_, Db> {
        let mut db = self.lock().await;
        db.end_group().await;
        db
    }

    pub async fn begin(&self) -> Result<Tx<'_>> {
        let mut db = self.lock().await;
        if db.spoiled {
            db.end_group().await;
        }
        db.spoiled = true;
        if db.group.is_none() {
            (db.group, db.grants_at_start) = (Some(Arc::default()), db.grants.clone());
            let begin = match db.engine {
                Engine::Sqlite => sqlite::BEGIN,
                Engine::Postgres if db.is_a_node => postgres::BEGIN,
                Engine::Postgres => postgres::BEGIN_AS_VISITOR,
            };
            db.run(begin).await?;
        }
        Ok(Tx { store: self, db })
    }
}

impl Tx<'_> {
    pub async fn commit(mut self) -> Result<()> {
        self.db.spoiled = false;
        let group = self.db.group.clone().unwrap_or_default();
        // The lock is fair, so everyone who waits for it now joins the transaction before it ends.
        drop(self.db);
        let mut db = self.store.db.lock().await;
        if group.get().is_none() {
            db.end_group().await;
        }
        group.get().context("the transaction was abandoned")?.clone().map_err(|error| anyhow!(error))
    }
}

impl Db {
    async fn end_group(&mut self) {
        let Some(group) = self.group.clone() else { return };
        let outcome = if self.spoiled {
            Err("another write in the same transaction failed".to_owned())
        } else {
            self.run(if self.engine == Engine::Postgres { postgres::COMMIT } else { "COMMIT" })
                .await
                .map_err(|error| error.to_string())
        };
        if outcome.is_err() {
            // This fails where the database has already rolled back by itself.
            _ = self.run("ROLLBACK").await;
            self.grants = self.grants_at_start.clone();
        }
        (self.group, self.spoiled) = (None, false);
        _ = group.set(outcome);
    }

    async fn run(&mut self, statement: &'static str) -> Result<()> {
        match self.engine {
            Engine::Sqlite => sqlx::query(statement).execute(&mut self.connection).await?,
            // Several statements in one round trip.
            Engine::Postgres => sqlx::raw_sql(statement).execute(&mut self.connection).await?,
        };
        Ok(())
    }

    /// Deletes a handful of what is past keeping. Returns whether there may be more.
    pub async fn prune(&mut self, before: DateTime<Utc>) -> Result<bool> {
        // Looking only at the oldest rows spares both an index on the time and a scan.
        let statements = [
            "DELETE FROM inbox WHERE received_at < $1
             AND id IN (SELECT id FROM inbox WHERE fate <> 'waiting' ORDER BY id LIMIT 500)",
            "DELETE FROM outbox WHERE queued_at < $1
             AND id IN (SELECT id FROM outbox WHERE state <> 'pending' ORDER BY id LIMIT 500)",
            // What a room's model no longer sees. The owner's own history is kept.
            "DELETE FROM history WHERE (session, position) IN (
                 SELECT history.session, position FROM sessions
                 JOIN history ON history.session = sessions.session AND position < history_from
                 WHERE history_from > 0 AND sessions.session NOT LIKE '%:main' AND saved_at < $1 LIMIT 500)",
            "DELETE FROM history WHERE session IN (SELECT session FROM sessions WHERE session LIKE '%:~%' AND active_at < $1)",
            "DELETE FROM sessions WHERE session LIKE '%:~%' AND active_at < $1",
            "DELETE FROM turns WHERE ended_at < $1 AND id IN (SELECT id FROM turns ORDER BY id LIMIT 500)",
            "DELETE FROM jobs WHERE next_at IS NULL AND paused = 0 AND changed_at < $1",
            "DELETE FROM approvals WHERE expires_at < $1",
            "DELETE FROM notices WHERE quiet_until < $1",
        ];
        let mut deleted = 0;
        for statement in statements {
            let query = sqlx::query(statement).bind(before.timestamp_millis());
            deleted += query.execute(&mut self.connection).await?.rows_affected();
        }
        if deleted == 0 {
            let sql = "DELETE FROM prompts WHERE saved_at < $1
                       AND fingerprint NOT IN (SELECT prompt FROM turns WHERE prompt IS NOT NULL)";
            sqlx::query(sql).bind(before.timestamp_millis()).execute(&mut self.connection).await?;
        }
        Ok(deleted > 0)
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
/// because each statement is a trip to the database, which costs more than a row does.
fn rows(row: &str, count: usize, shared: usize) -> String {
    let all = vec![row; count].join(", ");
    let mut pieces = all.split('?');
    let opening = pieces.next().unwrap_or_default().to_owned();
    pieces.zip(shared + 1..).fold(opening, |mut sql, (piece, number)| {
        _ = write!(sql, "${number}{piece}");
        sql
    })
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
