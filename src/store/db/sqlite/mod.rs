//! All that is particular to SQLite.
//!
//! The file is open twice. One connection writes, and the other reads, so a read never waits for a sync. It sees a
//! transaction only once that is on disk. sqlx runs each connection on a thread of its own.

mod connection;
mod opening;
mod writer;

use std::{path::Path, sync::Arc};

use anyhow::Result;

pub(crate) use self::{
    connection::Connection,
    opening::{check, connect, options},
    writer::{BEGIN, Savepoint, Writer},
};

/// The reader's cache is emptied by every write, so a large one would be of no use. `paces` is kept in its memory.
const SET_UP_READER: &str = "PRAGMA cache_size = -512;
    CREATE TEMP TABLE paces (who TEXT NOT NULL, turn BIGINT NOT NULL, at BIGINT NOT NULL);
    CREATE INDEX paces_by_who ON paces (who, at)";

/// The open database file.
pub(crate) struct File {
    pub reader: Arc<Connection>,
    pub writer: Writer,
}

impl File {
    pub async fn open(path: &Path) -> Result<Self> {
        let writer = Writer::new(connect(path).await?.into());
        let reader = Connection::open(&options(path)?).await?;
        reader.run(SET_UP_READER).await?;
        Ok(Self { reader: Arc::new(reader), writer })
    }
}
