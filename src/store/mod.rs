//! The database: a file for each table.
//!
//! Every query is in SQL that SQLite and PostgreSQL both accept. What only one understands is in `sqlite.rs` or
//! `postgres.rs`.

mod approvals;
mod backup;
mod beats;
mod budgets;
mod console;
mod cursors;
mod damage;
mod failure;
mod forget;
mod gaps;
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
mod outside_marks;
mod paces;
mod postgres;
mod prune;
mod queues;
#[cfg(test)]
mod released_tests;
mod revisions;
mod scan;
mod sessions;
mod sqlite;
mod status;
mod strikes;
#[cfg(test)]
mod tests;
mod ticket;
mod transaction;
mod transfer;
mod turns;
mod usage;
mod values;
mod wal;

use std::{
    path::PathBuf,
    sync::{Arc, OnceLock, atomic::AtomicU64},
};

pub use self::console::{Line, Said};
use anyhow::Result;
pub use approvals::{Approval, Outcome, Request};
pub use backup::CopyError;
use damage::Damage;
pub use damage::DamagedRow;
use failure::NotSaved;
pub use failure::{is_an_outage, is_database_error, is_from_a_statement};
pub use grants::{Decision, Grants, Subject, Trust};
pub use heard::{Filter, Heard};
pub use inbox::{Arrival, LATE, Overheard, Waiting};
pub use inspect::{find_damage, inspect};
pub use jobs::{Job, JobPlan, Payload};
pub use lease::Claim;
use link::{Link, Param};
pub use outbox::{Destination, OutboundPart, Queued, Recipient, Tries};
pub use outside_marks::OutsideMark;
pub use postgres::NodeChannel;
pub use queues::Queue;
pub use revisions::Revision;
use secrecy::SecretString;
pub use sessions::{Footer, Positions, Preferences, SessionRow, Verbosity};
pub use status::MessageStatus;
pub use strikes::Attempt;
pub use ticket::{BackgroundRun, Hold, InternalMessage, Origin, Progress, Setbacks, Subagent, Task, Ticket};
use tokio::sync::Mutex;
pub use transaction::Tx;
pub use transfer::transfer;
pub use turns::{Asked, TurnRecord};
pub use usage::{Breakdown, Cause, Charge, Spent};
use values::{Json, ROWS_AT_ONCE, each_of, followed_by, now, rows, storable, time, to_json};
use wal::Wal;

/// The open database.
pub struct Store {
    db: Mutex<Db>,
    location: Location,
    /// A server syncs its own.
    wal: Option<Arc<Wal>>,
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
        let (link, wal) = match &location {
            Location::File(path) => (Link::Sqlite(sqlite::connect(path).await?.into()), Some(Wal::of(path)?)),
            Location::Server(url) => (Link::Postgres(postgres::connect(url).await?.into()), None),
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
        Ok(Self { db: Mutex::new(db), location, wal, lease: lease::Lease::default(), uses: AtomicU64::new(0), damage })
    }
}
