//! One connection to the file, which several tasks may use in turn.

use anyhow::Result;
use futures::executor::block_on;
use sqlx::{
    ConnectOptions, SqlStr, SqliteConnection,
    sqlite::{SqliteArguments, SqliteConnectOptions, SqliteRow},
};
use tokio::sync::{MappedMutexGuard, Mutex, MutexGuard};

/// A connection that is closed by the time it has been dropped.
pub(crate) struct Connection(Mutex<Option<SqliteConnection>>);

impl From<SqliteConnection> for Connection {
    fn from(connection: SqliteConnection) -> Self {
        Self(Mutex::new(Some(connection)))
    }
}

impl Connection {
    pub async fn open(options: &SqliteConnectOptions) -> Result<Self> {
        Ok(options.connect().await?.into())
    }

    async fn lock(&self) -> Result<MappedMutexGuard<'_, SqliteConnection>, sqlx::Error> {
        MutexGuard::try_map(self.0.lock().await, Option::as_mut).map_err(|_| sqlx::Error::WorkerCrashed)
    }

    /// It may be several statements. The first that fails ends it.
    pub async fn run(&self, sql: &'static str) -> Result<(), sqlx::Error> {
        sqlx::query(sql).execute(&mut *self.lock().await?).await.map(drop)
    }

    pub async fn execute(&self, sql: SqlStr, arguments: SqliteArguments) -> Result<u64> {
        Ok(sqlx::query_with(sql, arguments).execute(&mut *self.lock().await?).await?.rows_affected())
    }

    pub async fn fetch(&self, sql: SqlStr, arguments: SqliteArguments) -> Result<Vec<SqliteRow>> {
        Ok(sqlx::query_with(sql, arguments).fetch_all(&mut *self.lock().await?).await?)
    }

    pub async fn number(&self, sql: &'static str) -> Result<i64> {
        Ok(sqlx::query_scalar(sql).fetch_one(&mut *self.lock().await?).await?)
    }
}

impl Drop for Connection {
    /// Closing folds the write-ahead log into the file. Left to sqlx's thread, the process could end before that.
    fn drop(&mut self) {
        if let Some(connection) = self.0.get_mut().take() {
            _ = block_on(sqlx::Connection::close(connection));
        }
    }
}
