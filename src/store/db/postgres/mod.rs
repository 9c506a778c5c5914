//! All that is particular to PostgreSQL.
//!
//! A process reads and writes through a [`Pool`]. One more connection holds its [`Lease`] and its claims, and a node
//! has another for [notifications](NodeChannel).
//!
//! | Advisory lock | Meaning |
//! |---|---|
//! | `(1, 1)` | [`Lock::Everything`] |
//! | `(1, 2)` | A commit is under way |
//! | `(2, n)` | The lease of one process |
//! | `(3, n)` | Any other [`Lock`] |
//! | A single number | A [`Claim`] |

mod address;
mod channel;
mod lease;
mod pool;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use anyhow::{Context, Result};
use pinchbot_model::Fingerprint;
use sqlx::{AssertSqlSafe, PgConnection, SqlSafeStr, SqlStr};
use tokio::{
    sync::{Mutex, MutexGuard},
    time::timeout,
};

use super::{Lock, migrations};

pub use self::{address::ServerAddress, channel::NodeChannel, lease::Claim};
pub(crate) use self::{
    lease::Lease,
    pool::{Pool, Pooled},
};

/// Waits for every other writer, and keeps them all out.
pub(crate) const BEGIN_ALONE: &str = "BEGIN; SELECT pg_advisory_xact_lock(1, 1)";
/// On its own, `COMMIT` would report success for a transaction that has failed.
pub(crate) const COMMIT: &str = "SELECT 1; COMMIT";

const SET_UP: &str = "SET idle_in_transaction_session_timeout = '6s'; SET tcp_user_timeout = '6s';
    SET client_min_messages = warning; SET application_name = pinchbot";
const END_WHEN_QUIET: &str = "SET idle_session_timeout = '6s'";
/// Its rows are worth no sync.
const PACES: &str =
    "CREATE UNLOGGED TABLE IF NOT EXISTS paces (who TEXT NOT NULL, turn BIGINT NOT NULL, at BIGINT NOT NULL);
    CREATE INDEX IF NOT EXISTS paces_by_who ON paces (who, at); COMMIT";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// This process's connections to the server.
pub(crate) struct Server {
    address: ServerAddress,
    pub pool: Arc<Pool>,
    pub lease: Lease,
    is_a_node: AtomicBool,
    /// Each guest has one of these, by their name.
    guests: Box<[Mutex<()>; 32]>,
}

impl Server {
    pub async fn open(address: &ServerAddress) -> Result<Self> {
        let lease = Lease::take(connect(address).await?).await?;
        Ok(Self {
            address: address.clone(),
            pool: Pool::new(address),
            lease,
            is_a_node: AtomicBool::new(false),
            guests: Default::default(),
        })
    }

    pub async fn become_a_node(&self) -> Result<()> {
        self.is_a_node.store(true, Relaxed);
        self.lease.end_when_quiet().await
    }

    pub async fn node_channel(&self) -> Result<NodeChannel> {
        NodeChannel::open(&self.address).await
    }

    /// Two statements that count a guest's turns at once, on two connections, would not see each other.
    pub async fn lock_guest(&self, name: &str) -> MutexGuard<'_, ()> {
        self.guests[Fingerprint::of(name).0 as usize % self.guests.len()].lock().await
    }

    pub async fn begin(&self, lock: Lock<'_>) -> Result<Pooled> {
        // A command may have ended before it could name what it changed, so the nodes are told to look everywhere.
        let notify = if self.is_a_node.load(Relaxed) { "" } else { "; NOTIFY pinchbot" };
        self.pool.begin(AssertSqlSafe(format!("BEGIN; {}{notify}", take_lock(lock).as_str()))).await
    }

    /// Fails if this process has lost its lease.
    pub async fn commit(&self, transaction: Pooled) -> Result<()> {
        transaction.end(AssertSqlSafe(self.lease.commit_if_held())).await
    }
}

/// Every transaction holds the lock on everything, either alone or shared. Two names may get the same number, which
/// only makes one writer wait for the other.
pub(crate) fn take_lock(lock: Lock<'_>) -> SqlStr {
    let Some(name) = lock.name() else { return "SELECT pg_advisory_xact_lock(1, 1)".into_sql_str() };
    let number = Fingerprint::of(&name).0 % i32::MAX as u64;
    let sql = format!("SELECT pg_advisory_xact_lock_shared(1, 1); SELECT pg_advisory_xact_lock(3, {number})");
    AssertSqlSafe(sql).into_sql_str()
}

/// Brings the schema up to date.
pub(crate) async fn connect(address: &ServerAddress) -> Result<PgConnection> {
    open_and_migrate(address).await.context("cannot open the database at DATABASE_URL")
}

async fn open_and_migrate(address: &ServerAddress) -> Result<PgConnection> {
    let mut connection = open(address).await?;
    // Migrating takes a lock, which a process that stalls here must not keep from the others.
    sqlx::raw_sql(END_WHEN_QUIET).execute(&mut connection).await?;
    migrations::run(&mut connection, in_dialect).await?;
    for statements in [BEGIN_ALONE, PACES, "RESET idle_session_timeout"] {
        sqlx::raw_sql(statements).execute(&mut connection).await?;
    }
    Ok(connection)
}

async fn open(address: &ServerAddress) -> Result<PgConnection> {
    let connecting = timeout(CONNECT_TIMEOUT, address.connect());
    let mut connection = connecting.await.map_err(|_| no_answer())??;
    sqlx::raw_sql(SET_UP).execute(&mut connection).await?;
    Ok(connection)
}

fn no_answer() -> sqlx::Error {
    std::io::Error::new(std::io::ErrorKind::TimedOut, "the server does not answer").into()
}

/// Keys are compared in ranges, so text must sort by its bytes.
pub(crate) fn in_dialect(sqlite: &str) -> String {
    // Triggers cannot be translated, so a migration may end in a part for each database.
    let (common, own_parts) = sqlite.split_once("-- Only on SQLite:").unwrap_or((sqlite, ""));
    let own =
        own_parts.split_once("/* Only on PostgreSQL:").map_or("", |(_, own)| own.trim_end().trim_end_matches("*/"));
    format!("{common}{own}")
        .replace(" BLOB", " BYTEA")
        .replace("INTEGER PRIMARY KEY AUTOINCREMENT", "BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY")
        .replace(" WITHOUT ROWID", "")
        .replace(" TEXT", " TEXT COLLATE \"C\"")
}
