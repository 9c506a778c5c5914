//! The way to the database, which takes the same SQL and the same values for either kind.

use std::sync::Arc;

use anyhow::Result;
use sqlx::{
    Arguments, AssertSqlSafe, Encode, FromRow, Postgres, SqlSafeStr, Sqlite, Type,
    error::BoxDynError,
    postgres::{PgArguments, PgRow},
    sqlite::{SqliteArguments, SqliteRow},
};
use tokio::sync::Mutex;

use super::{
    postgres::{Pool, Pooled},
    sqlite,
};

/// Where a statement runs.
pub(crate) enum Link {
    Sqlite(Arc<sqlite::Connection>),
    /// On whichever connection is free.
    Pool(Arc<Pool>),
    /// On the connection that a transaction has taken from the pool.
    Pooled(Box<Mutex<Pooled>>),
}

/// What `$1`, `$2` and so on stand for.
pub(crate) trait Param: Send + Sync {
    fn add_for_sqlite(&self, arguments: &mut SqliteArguments) -> Result<(), BoxDynError>;
    fn add_for_postgres(&self, arguments: &mut PgArguments) -> Result<(), BoxDynError>;
}

impl<T> Param for T
where
    T: for<'q> Encode<'q, Sqlite> + Type<Sqlite> + for<'q> Encode<'q, Postgres> + Type<Postgres> + Send + Sync,
{
    fn add_for_sqlite(&self, arguments: &mut SqliteArguments) -> Result<(), BoxDynError> {
        arguments.add(self)
    }

    fn add_for_postgres(&self, arguments: &mut PgArguments) -> Result<(), BoxDynError> {
        arguments.add(self)
    }
}

/// A tuple of columns.
pub(crate) trait Row: for<'r> FromRow<'r, PgRow> + for<'r> FromRow<'r, SqliteRow> + Send + Unpin {}
impl<T: for<'r> FromRow<'r, PgRow> + for<'r> FromRow<'r, SqliteRow> + Send + Unpin> Row for T {}

impl Link {
    /// Returns how many rows it changed.
    pub async fn execute(&self, sql: impl SqlSafeStr, params: &[&dyn Param]) -> Result<u64> {
        let sql = sql.into_sql_str();
        match self {
            Self::Sqlite(connection) => connection.execute(sql, for_sqlite(params)?).await,
            Self::Pool(pool) => pool.take().await?.execute(sql, for_postgres(params)?).await,
            Self::Pooled(connection) => connection.lock().await.execute(sql, for_postgres(params)?).await,
        }
    }

    /// Runs writes to different tables in one round trip. They share the parameters, and none may rely on another.
    pub async fn execute_together(&self, statements: &[String], params: &[&dyn Param]) -> Result<()> {
        if statements.is_empty() {
            return Ok(());
        }
        self.execute(self.together(statements), params).await.map(drop)
    }

    /// Joins writes to different tables, for one round trip. None may read what an earlier one writes, and only the
    /// last may return rows.
    pub fn together(&self, statements: &[String]) -> AssertSqlSafe<String> {
        AssertSqlSafe(match statements {
            [others @ .., last] if !others.is_empty() && !matches!(self, Self::Sqlite(_)) => {
                let named: Vec<_> = others.iter().enumerate().map(|(n, sql)| format!("write{n} AS ({sql})")).collect();
                format!("WITH {} {last}", named.join(", "))
            }
            _ => statements.join("; "),
        })
    }

    /// For a statement with no parameters.
    pub async fn run(&self, sql: &'static str) -> Result<()> {
        self.execute(sql, &[]).await.map(drop)
    }

    pub async fn rows<T: Row>(&self, sql: impl SqlSafeStr, params: &[&dyn Param]) -> Result<Vec<T>> {
        let sql = sql.into_sql_str();
        match self {
            Self::Sqlite(connection) => decode(connection.fetch(sql, for_sqlite(params)?).await?),
            Self::Pool(pool) => decode(pool.take().await?.fetch(sql, for_postgres(params)?).await?),
            Self::Pooled(connection) => decode(connection.lock().await.fetch(sql, for_postgres(params)?).await?),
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

fn decode<R: sqlx::Row, T: for<'r> FromRow<'r, R>>(rows: Vec<R>) -> Result<Vec<T>> {
    Ok(rows.into_iter().map(|row| T::from_row(&row)).collect::<Result<_, _>>()?)
}

fn for_sqlite(params: &[&dyn Param]) -> Result<SqliteArguments> {
    let mut arguments = SqliteArguments::default();
    params.iter().try_for_each(|param| param.add_for_sqlite(&mut arguments)).map_err(sqlx::Error::Encode)?;
    Ok(arguments)
}

fn for_postgres(params: &[&dyn Param]) -> Result<PgArguments> {
    let mut arguments = PgArguments::default();
    params.iter().try_for_each(|param| param.add_for_postgres(&mut arguments)).map_err(sqlx::Error::Encode)?;
    Ok(arguments)
}
