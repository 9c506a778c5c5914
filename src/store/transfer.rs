//! Carries an install from SQLite to PostgreSQL, in one transaction, so that a failure leaves nothing half done.

use std::{fmt::Write, path::Path};

use anyhow::{Result, bail, ensure};
use futures::TryStreamExt;
use secrecy::{ExposeSecret, SecretString};
use sqlx::{AssertSqlSafe, Column, Connection, PgConnection, Row, any::AnyRow};

use super::{Location, Store, postgres};

/// A table comes after those that it refers to.
const TABLES: &str = "SELECT name FROM sqlite_master
    WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name <> '_sqlx_migrations' ORDER BY rowid";
const BYTES_AT_A_TIME: usize = 256 << 10;

/// `report` is given each table and its number of rows, once both databases agree on that.
pub async fn transfer(file: &Path, url: &SecretString, mut report: impl FnMut(&str, i64)) -> Result<()> {
    let store = Store::open(Location::File(file.to_owned())).await?;
    Store::open(Location::Server(url.clone())).await?;
    let (mut source, mut target) = (store.begin().await?, PgConnection::connect(url.expose_secret()).await?);
    sqlx::raw_sql(postgres::BEGIN).execute(&mut target).await?;

    let tables: Vec<String> = sqlx::query_scalar(TABLES).fetch_all(&mut source.connection).await?;
    let count = |table: &str| AssertSqlSafe(format!("SELECT count(*) FROM {table}"));
    for table in &tables {
        let rows: i64 = sqlx::query_scalar(count(table)).fetch_one(&mut target).await?;
        ensure!(rows == 0, "the PostgreSQL database is in use already: {table} has {rows} rows");
    }
    for table in &tables {
        let mut copy = target.copy_in_raw(&format!("COPY {table} FROM STDIN (FORMAT csv)")).await?;
        let mut rows = sqlx::query(AssertSqlSafe(format!("SELECT * FROM {table}"))).fetch(&mut source.connection);
        let mut text = String::new();
        while let Some(row) = rows.try_next().await? {
            append_csv(&row, &mut text)?;
            if text.len() > BYTES_AT_A_TIME {
                copy.send(std::mem::take(&mut text).into_bytes()).await?;
            }
        }
        copy.send(text.into_bytes()).await?;
        copy.finish().await?;
        drop(rows);

        let had: i64 = sqlx::query_scalar(count(table)).fetch_one(&mut source.connection).await?;
        let has: i64 = sqlx::query_scalar(count(table)).fetch_one(&mut target).await?;
        ensure!(had == has, "{table} has {had} rows, and {has} arrived");
        report(table, has);
    }
    // Ids go on from the highest that was ever given, since other rows may still refer to one that is pruned.
    let highest: Vec<(String, i64)> =
        sqlx::query_as("SELECT CAST(name AS TEXT), CAST(seq AS BIGINT) FROM sqlite_sequence WHERE seq > 0")
            .fetch_all(&mut source.connection)
            .await?;
    for (table, id) in highest {
        sqlx::query("SELECT setval(pg_get_serial_sequence($1, 'id'), $2)")
            .bind(table)
            .bind(id)
            .execute(&mut target)
            .await?;
    }
    sqlx::raw_sql(postgres::COMMIT).execute(&mut target).await?;
    source.commit().await?;
    // Closing folds the write-ahead log into the file.
    Ok(store.db.into_inner().connection.close().await?)
}

fn append_csv(row: &AnyRow, text: &mut String) -> Result<()> {
    for column in row.columns() {
        let at = column.ordinal();
        text.push_str(if at == 0 { "" } else { "," });
        match (row.try_get::<Option<i64>, _>(at), row.try_get::<f64, _>(at), row.try_get::<String, _>(at)) {
            (Ok(None), ..) => {}
            (Ok(Some(number)), ..) => write!(text, "{number}")?,
            (_, Ok(number), _) => write!(text, "{number}")?,
            (.., Ok(words)) => write!(text, "\"{}\"", words.replace('"', "\"\"").replace('\0', ""))?,
            _ => bail!("{} holds a value of an unknown kind", column.name()),
        }
    }
    Ok(writeln!(text)?)
}
