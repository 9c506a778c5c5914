//! The connections for reading and writing, opened as they are needed.
//!
//! sqlx's own pool spends a round trip on every connection that comes back, to learn its state. Here a connection
//! comes back only if its last statement ran to its end. Any other is closed, which also rolls its transaction back.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use anyhow::Result;
use sqlx::{
    PgConnection, SqlSafeStr, SqlStr,
    postgres::{PgArguments, PgRow},
};
use tokio::{
    runtime::Handle,
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{Instant, sleep},
};

use super::{CONNECT_TIMEOUT, ServerAddress, open};
use crate::db::failure::NotSaved;

/// With the two others that a node has, six nodes fit into the 100 that a server allows by default.
const MAX_CONNECTIONS: usize = 14;
/// Fewer, so that reads go on while writers wait for a lock.
const MAX_TRANSACTIONS: usize = MAX_CONNECTIONS - 2;
/// A firewall may forget a connection that is quiet for longer.
const IDLE_TIMEOUT: Duration = Duration::from_secs(60);
const TOO_MANY_CONNECTIONS: &str = "53300";
const RETRY_INTERVAL: Duration = Duration::from_millis(50);

/// The connections that are not in use, and the right to open more.
pub(crate) struct Pool {
    address: ServerAddress,
    /// Each with the time at which it came back. The latest is last.
    idle: Mutex<Vec<(PgConnection, Instant)>>,
    connections: Arc<Semaphore>,
    transactions: Arc<Semaphore>,
}

/// A connection that goes back to its pool when it is dropped.
pub(crate) struct Pooled {
    pool: Arc<Pool>,
    /// `None` while a statement runs, and for good if that failed or was dropped.
    connection: Option<PgConnection>,
    permit: Option<OwnedSemaphorePermit>,
    /// Held while a transaction is open.
    transaction: Option<OwnedSemaphorePermit>,
}

impl Pool {
    pub fn new(address: &ServerAddress) -> Arc<Self> {
        Arc::new(Self {
            address: address.clone(),
            idle: Mutex::default(),
            connections: Arc::new(Semaphore::new(MAX_CONNECTIONS)),
            transactions: Arc::new(Semaphore::new(MAX_TRANSACTIONS)),
        })
    }

    pub async fn take(self: &Arc<Self>) -> Result<Pooled> {
        let permit = self.connections.clone().acquire_owned().await?;
        let connection = match self.take_idle() {
            Some(connection) => connection,
            None => Box::pin(self.open_or_wait()).await?,
        };
        Ok(Pooled { pool: self.clone(), connection: Some(connection), permit: Some(permit), transaction: None })
    }

    /// `statements` open the transaction.
    pub async fn begin(self: &Arc<Self>, statements: impl SqlSafeStr) -> Result<Pooled> {
        let statements = statements.into_sql_str();
        let transaction = self.transactions.clone().acquire_owned().await?;
        let mut pooled = self.take().await?;
        pooled.transaction = Some(transaction);
        pooled.run(statements).await?;
        Ok(pooled)
    }

    fn take_idle(&self) -> Option<PgConnection> {
        let mut idle = self.idle();
        idle.retain(|(_, since)| since.elapsed() < IDLE_TIMEOUT);
        idle.pop().map(|(connection, _)| connection)
    }

    /// If the server has no room for another connection, one of ours will soon be free.
    async fn open_or_wait(&self) -> Result<PgConnection> {
        let began = Instant::now();
        loop {
            match open(&self.address).await {
                Err(error) if is_server_full(&error) && began.elapsed() < CONNECT_TIMEOUT => {}
                outcome => return outcome,
            }
            sleep(RETRY_INTERVAL).await;
            if let Some(connection) = self.take_idle() {
                return Ok(connection);
            }
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<(PgConnection, Instant)>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn put_back(&self, connection: PgConnection) {
        self.idle().push((connection, Instant::now()));
    }
}

fn is_server_full(error: &anyhow::Error) -> bool {
    let refusal = error.downcast_ref().and_then(sqlx::Error::as_database_error);
    refusal.and_then(|it| it.code()).is_some_and(|code| code == TOO_MANY_CONNECTIONS)
}

impl Pooled {
    pub async fn execute(&mut self, sql: SqlStr, arguments: PgArguments) -> Result<u64> {
        let mut connection = self.take_connection()?;
        let outcome = sqlx::query_with(sql, arguments).execute(&mut connection).await?;
        self.connection = Some(connection);
        Ok(outcome.rows_affected())
    }

    pub async fn fetch(&mut self, sql: SqlStr, arguments: PgArguments) -> Result<Vec<PgRow>> {
        let mut connection = self.take_connection()?;
        let rows = sqlx::query_with(sql, arguments).fetch_all(&mut connection).await?;
        self.connection = Some(connection);
        Ok(rows)
    }

    /// Several statements with no parameters, in one round trip.
    pub async fn run(&mut self, statements: SqlStr) -> Result<()> {
        let mut connection = self.take_connection()?;
        sqlx::raw_sql(statements).execute(&mut connection).await?;
        self.connection = Some(connection);
        Ok(())
    }

    /// `statements` end the transaction.
    pub async fn end(mut self, statements: impl SqlSafeStr) -> Result<()> {
        self.run(statements.into_sql_str()).await?;
        self.transaction = None;
        Ok(())
    }

    fn take_connection(&mut self) -> Result<PgConnection, NotSaved> {
        self.connection.take().ok_or_else(|| NotSaved::because("an earlier statement did not succeed"))
    }
}

impl Drop for Pooled {
    fn drop(&mut self) {
        let Some(mut connection) = self.connection.take() else { return };
        if self.transaction.is_none() {
            return self.pool.put_back(connection);
        }
        let Ok(runtime) = Handle::try_current() else { return };
        let pool = self.pool.clone();
        let permit = self.permit.take();
        runtime.spawn(async move {
            if sqlx::raw_sql("ROLLBACK").execute(&mut connection).await.is_ok() {
                pool.put_back(connection);
            }
            drop(permit);
        });
    }
}
