//! Reading and writing.
//!
//! A read waits for no writer, and sees only what is on disk. [`Tx::commit`] returns once its work is on disk. Any of
//! these futures may be dropped at any moment. That undoes the writer's own work, unless its commit has begun, which
//! then goes on.

use std::{
    ops::{Deref, DerefMut},
    panic::resume_unwind,
    sync::Arc,
};

use anyhow::Result;
use tracing::Instrument;

use super::{Backend, Db, Link, Lock, NotSaved, Store, sqlite::Savepoint};

/// One writer's transaction. Dropping it undoes its work.
pub struct Tx<'a> {
    store: &'a Store,
    db: Db,
    /// On SQLite, where writers share a transaction.
    savepoint: Option<Savepoint>,
}

impl Store {
    /// Each query sees what is committed at its own moment.
    pub fn read(&self) -> Arc<Db> {
        self.reader.clone()
    }

    /// Every other writer waits until it is committed or dropped.
    pub async fn begin(&self) -> Result<Tx<'_>> {
        self.begin_with(Lock::Everything).await
    }

    pub async fn begin_with(&self, lock: Lock<'_>) -> Result<Tx<'_>> {
        let (link, savepoint) = match &*self.reader.backend {
            Backend::Sqlite(file) => (Link::Sqlite(file.writer.connection.clone()), Some(file.writer.begin().await?)),
            Backend::Postgres(server) => (Link::Pooled(Box::new(Box::pin(server.begin(lock)).await?.into())), None),
        };
        let db = Db {
            link,
            backend: self.reader.backend.clone(),
            locks_everything: matches!(lock, Lock::Everything),
            grants: self.reader.known_grants().into(),
            damage: self.reader.damage.clone(),
        };
        Ok(Tx { store: self, db, savepoint })
    }
}

impl Tx<'_> {
    /// Returns once the transaction is on disk.
    pub async fn commit(self) -> Result<()> {
        self.commit_then(|| ()).await
    }

    /// Calls `followup` once the transaction is on disk, even if the caller has been dropped by then.
    pub async fn commit_then(self, followup: impl FnOnce() + Send + 'static) -> Result<()> {
        let Self { store, db, savepoint } = self;
        let reader = store.reader.clone();
        let committing = async move {
            let grants = db.known_grants();
            commit(db, savepoint).await?;
            reader.keep_grants(grants);
            followup();
            Ok(())
        };
        match tokio::spawn(committing.in_current_span()).await {
            Ok(outcome) => outcome,
            Err(error) if error.is_panic() => resume_unwind(error.into_panic()),
            Err(error) => Err(NotSaved::because(error).into()),
        }
    }
}

async fn commit(db: Db, savepoint: Option<Savepoint>) -> Result<(), NotSaved> {
    match (savepoint, &*db.backend, db.link) {
        (Some(savepoint), _, _) => savepoint.commit().await,
        (None, Backend::Postgres(server), Link::Pooled(connection)) => Box::pin(server.commit(connection.into_inner()))
            .await
            .map_err(|error| NotSaved::because(error.root_cause())),
        _ => unreachable!("a transaction has a savepoint or a connection of its own"),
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
