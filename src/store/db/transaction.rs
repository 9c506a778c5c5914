//! Reading and writing.
//!
//! A read waits for no writer, and sees only what is on disk. [`Tx::commit`] returns once its work is on disk. Any of
//! these futures may be dropped at any moment: that undoes the writer's own work, unless its commit has begun.

use std::{
    ops::{Deref, DerefMut},
    sync::Arc,
};

use anyhow::Result;

use super::{Backend, Db, Link, NotSaved, Store, sqlite::Savepoint};

/// One writer's transaction. Dropping it undoes its work.
pub struct Tx<'a> {
    store: &'a Store,
    db: Db,
    /// On SQLite, where writers share a transaction.
    savepoint: Option<Savepoint>,
}

impl Store {
    /// Each query sees what is committed at its own moment.
    pub async fn read(&self) -> Arc<Db> {
        self.reader.clone()
    }

    /// Every other writer waits until it is committed or dropped.
    pub async fn begin(&self) -> Result<Tx<'_>> {
        let (link, savepoint) = match &*self.reader.backend {
            Backend::Sqlite(file) => (Link::Sqlite(file.writer.connection.clone()), Some(file.writer.begin().await?)),
            Backend::Postgres(server) => (Link::Pooled(Box::new(Box::pin(server.begin()).await?.into())), None),
        };
        let db = Db {
            link,
            backend: self.reader.backend.clone(),
            grants: self.reader.known_grants().into(),
            damage: self.reader.damage.clone(),
        };
        Ok(Tx { store: self, db, savepoint })
    }
}

impl Tx<'_> {
    /// Returns once the transaction is on disk.
    pub async fn commit(self) -> Result<()> {
        let grants = self.db.known_grants();
        if let Some(savepoint) = self.savepoint {
            savepoint.commit().await?;
        } else if let (Backend::Postgres(server), Link::Pooled(connection)) = (&*self.db.backend, self.db.link) {
            Box::pin(server.commit(connection.into_inner()))
                .await
                .map_err(|error| NotSaved::because(error.root_cause()))?;
        }
        self.store.reader.keep_grants(grants);
        Ok(())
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
