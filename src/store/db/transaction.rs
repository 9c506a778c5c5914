//! Hands the connection to one reader or writer at a time.
//!
//! Writers that queue up share one transaction, and [`Tx::commit`] returns only when that is on disk.

use std::{
    mem::replace,
    ops::{Deref, DerefMut},
    sync::{Arc, atomic::Ordering::Relaxed},
};

use anyhow::Result;
use tokio::sync::MutexGuard;

use super::{Db, Link, NotSaved, Store, postgres, sqlite};

/// The connection, held for reading.
pub struct Reader<'a>(pub(crate) MutexGuard<'a, Db>);

/// The connection, held for one writer's transaction.
pub struct Tx<'a> {
    store: &'a Store,
    db: MutexGuard<'a, Db>,
}

impl Store {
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
            db.group = Some(Arc::default());
            db.grants_at_start = db.known_grants();
            let begin = match db.link {
                Link::Sqlite(_) => sqlite::BEGIN,
                Link::Postgres(_) if db.is_a_node => postgres::BEGIN,
                Link::Postgres(_) => postgres::BEGIN_AS_VISITOR,
            };
            db.link.run(begin).await?;
        }
        Ok(Tx { store: self, db })
    }

    async fn end_group(&self, db: &mut Db) {
        let Some(group) = db.group.clone() else { return };
        // Spoiled until it is over, since the caller may be dropped half way.
        let outcome = if replace(&mut db.spoiled, true) {
            Err(NotSaved("another write in the same transaction failed".into()))
        } else {
            let commit = if self.is_shared() { postgres::COMMIT } else { "COMMIT" };
            db.link.run(commit).await.map_err(|error| NotSaved(error.to_string()))
        };
        if outcome.is_err() {
            // This fails where the database has already rolled back by itself.
            _ = db.link.run("ROLLBACK").await;
            db.grants = db.grants_at_start.clone().into();
        }

        db.group = None;
        db.spoiled = false;
        _ = group.set(outcome);
    }
}

impl Tx<'_> {
    /// Returns once the transaction is on disk.
    pub async fn commit(mut self) -> Result<()> {
        self.db.spoiled = false;
        let group = self.db.group.clone().unwrap_or_default();
        // The lock is fair, so everyone who waits for it now joins the transaction before it ends.
        drop(self.db);
        let mut db = self.store.db.lock().await;
        if group.get().is_none() {
            self.store.end_group(&mut db).await;
        }
        Ok(group.get().cloned().unwrap_or_else(|| Err(NotSaved("the transaction was abandoned".into())))?)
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
