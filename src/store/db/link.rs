//! The connection, which takes the same SQL and the same values for either database.
//!
//! SQLite's statements run on the caller's own thread, since most take less time than a trip to another thread would.
//! None waits there for a lock or for its commit to be synced; only emptying the log, after every 4 MB of writes,
//! waits for the disk.

use std::time::Duration;

use anyhow::{Result, anyhow};
use rusqlite::{ErrorCode, ToSql, params_from_iter};
use sqlx::{
    Arguments, Encode, FromRow, PgConnection, Postgres, SqlSafeStr, Type,
    error::BoxDynError,
    postgres::{PgArguments, PgRow},
};
use tokio::{
    sync::Mutex,
    task::yield_now,
    time::{Instant, sleep},
};

/// How long another process may keep SQLite's file locked.
pub(crate) const BUSY_TIMEOUT: Duration = Duration::from_secs(5);
pub(crate) const BETWEEN_TRIES: Duration = Duration::from_millis(1);
/// After a query that took longer, the sockets and the other tasks get their turn.
const SLOW: Duration = Duration::from_millis(2);

pub(crate) enum Link {
    Sqlite(Mutex<rusqlite::Connection>),
    Postgres(Mutex<PgConnection>),
}

/// What `$1`, `$2` and so on stand for.
pub(crate) trait Param: ToSql + Send + Sync {
    fn add_to(&self, arguments: &mut PgArguments) -> Result<(), BoxDynError>;
}

impl<T: ToSql + for<'q> Encode<'q, Postgres> + Type<Postgres> + Send + Sync> Param for T {
    fn add_to(&self, arguments: &mut PgArguments) -> Result<(), BoxDynError> {
        arguments.add(self)
    }
}

/// A tuple of columns.
pub(crate) trait Row: for<'r> FromRow<'r, PgRow> + FromSqlite + Send + Unpin {}
impl<T: for<'r> FromRow<'r, PgRow> + FromSqlite + Send + Unpin> Row for T {}

pub(crate) trait FromSqlite: for<'r> TryFrom<&'r rusqlite::Row<'r>, Error = rusqlite::Error> {}
impl<T: for<'r> TryFrom<&'r rusqlite::Row<'r>, Error = rusqlite::Error>> FromSqlite for T {}

impl Link {
    /// Returns how many rows it changed.
    pub async fn execute(&self, sql: impl SqlSafeStr, params: &[&dyn Param]) -> Result<u64> {
        let sql = sql.into_sql_str();
        match self {
            Self::Sqlite(connection) => {
                let execute = |it: &mut rusqlite::Statement| it.execute(params_from_iter(params));
                Ok(on_sqlite(connection, sql.as_str(), execute).await? as u64)
            }
            Self::Postgres(connection) => {
                let query = sqlx::query_with(sql, for_postgres(params)?);
                Ok(query.execute(&mut *connection.lock().await).await?.rows_affected())
            }
        }
    }

    /// On PostgreSQL it may be several statements, which then take one round trip.
    pub async fn run(&self, sql: &'static str) -> Result<()> {
        match self {
            Self::Sqlite(_) => _ = self.execute(sql, &[]).await?,
            Self::Postgres(connection) => _ = sqlx::raw_sql(sql).execute(&mut *connection.lock().await).await?,
        }
        Ok(())
    }

    pub async fn rows<T: Row>(&self, sql: impl SqlSafeStr, params: &[&dyn Param]) -> Result<Vec<T>> {
        let sql = sql.into_sql_str();
        match self {
            Self::Sqlite(connection) => {
                let read = |it: &mut rusqlite::Statement| {
                    it.query_map(params_from_iter(params), |row| T::try_from(row))?.collect()
                };
                let began = Instant::now();
                let rows = on_sqlite(connection, sql.as_str(), read).await?;
                if began.elapsed() > SLOW {
                    yield_now().await;
                }
                Ok(rows)
            }
            Self::Postgres(connection) => {
                let query = sqlx::query_with(sql, for_postgres(params)?);
                let rows = query.fetch_all(&mut *connection.lock().await).await?;
                Ok(rows.iter().map(T::from_row).collect::<Result<_, _>>()?)
            }
        }
    }

    /// For a query that gives at most one.
    pub async fn row<T: Row>(&self, sql: impl SqlSafeStr, params: &[&dyn Param]) -> Result<Option<T>> {
        Ok(self.rows(sql, params).await?.pop())
    }

    pub async fn column<T>(&self, sql: impl SqlSafeStr, params: &[&dyn Param]) -> Result<Vec<T>>
    where
        (T,): Row,
    {
        Ok(self.rows(sql, params).await?.into_iter().map(|(value,)| value).collect())
    }

    pub async fn value<T>(&self, sql: impl SqlSafeStr, params: &[&dyn Param]) -> Result<Option<T>>
    where
        (T,): Row,
    {
        Ok(self.column(sql, params).await?.pop())
    }

    /// For a query that begins `SELECT 1`.
    pub async fn finds(&self, sql: &'static str, params: &[&dyn Param]) -> Result<bool> {
        Ok(self.value::<i32>(sql, params).await?.is_some())
    }
}

async fn on_sqlite<T>(
    connection: &Mutex<rusqlite::Connection>,
    sql: &str,
    work: impl Fn(&mut rusqlite::Statement) -> rusqlite::Result<T>,
) -> rusqlite::Result<T> {
    // SQLite would take `$2` for a name, and number it by where it first stands.
    let sql = sql.replace('$', "?");
    let began = Instant::now();
    loop {
        let outcome = connection.lock().await.prepare_cached(&sql).and_then(|mut statement| work(&mut statement));
        match outcome {
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) && began.elapsed() < BUSY_TIMEOUT => {}
            outcome => return outcome,
        }
        sleep(BETWEEN_TRIES).await;
    }
}

fn for_postgres(params: &[&dyn Param]) -> Result<PgArguments> {
    let mut arguments = PgArguments::default();
    params.iter().try_for_each(|param| param.add_to(&mut arguments)).map_err(|error| anyhow!(error))?;
    Ok(arguments)
}
