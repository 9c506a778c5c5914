//! Carries an install from SQLite to PostgreSQL, in one transaction, so that a failure leaves nothing half done.

use std::{fmt::Write, path::Path};

use anyhow::{Result, bail, ensure};
use rusqlite::types::ValueRef;
use secrecy::{ExposeSecret, SecretString};
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use super::{link::BUSY_TIMEOUT, postgres, sqlite, storable};

/// A table comes after those that it refers to.
const TABLES: &str = "SELECT name FROM sqlite_master
    WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name <> '_sqlx_migrations' ORDER BY rowid";
const BYTES_AT_A_TIME: usize = 256 << 10;

/// `report` is given each table and its number of rows, once both databases agree on that.
pub async fn transfer(file: &Path, url: &SecretString, mut report: impl FnMut(&str, i64)) -> Result<()> {
    let source = sqlite::connect(file).await?;
    // The connection that migrates it would not be allowed to wait while a large table is read.
    postgres::connect(url).await?;
    let mut target = PgConnection::connect(url.expose_secret()).await?;
    source.busy_timeout(BUSY_TIMEOUT)?;
    source.execute_batch(sqlite::BEGIN)?;
    sqlx::raw_sql(postgres::BEGIN).execute(&mut target).await?;

    let tables: Vec<String> = source.prepare(TABLES)?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
    let count = |table: &str| AssertSqlSafe(format!("SELECT count(*) FROM {table}"));
    for table in &tables {
        let rows: i64 = sqlx::query_scalar(count(table)).fetch_one(&mut target).await?;
        ensure!(rows == 0, "the PostgreSQL database is in use already: {table} has {rows} rows");
    }
    for table in &tables {
        let mut copy = target.copy_in_raw(&format!("COPY {table} FROM STDIN (FORMAT csv)")).await?;
        let mut select = source.prepare(&format!("SELECT * FROM {table}"))?;
        let mut rows = select.query([])?;
        let mut text = String::new();
        let mut had = 0;
        while let Some(row) = rows.next()? {
            had += 1;
            append_csv(row, &mut text)?;
            if text.len() > BYTES_AT_A_TIME {
                copy.send(std::mem::take(&mut text).into_bytes()).await?;
            }
        }
        copy.send(text.into_bytes()).await?;
        copy.finish().await?;
        // Or the planner would take it for empty.
        sqlx::raw_sql(AssertSqlSafe(format!("ANALYZE {table}"))).execute(&mut target).await?;
        let has: i64 = sqlx::query_scalar(count(table)).fetch_one(&mut target).await?;
        ensure!(had == has, "{table} has {had} rows, and {has} arrived");
        report(table, has);
    }
    // Ids go on from the highest that was ever given, since other rows may still refer to one that is pruned.
    let highest: Vec<(String, i64)> = source
        .prepare("SELECT name, seq FROM sqlite_sequence WHERE seq > 0")?
        .query_map([], |row| row.try_into())?
        .collect::<Result<_, _>>()?;
    for (table, id) in highest {
        sqlx::query("SELECT setval(pg_get_serial_sequence($1, 'id'), $2)")
            .bind(table)
            .bind(id)
            .execute(&mut target)
            .await?;
    }
    sqlx::raw_sql(postgres::COMMIT).execute(&mut target).await?;
    sqlite::close(source)
}

fn append_csv(row: &rusqlite::Row, text: &mut String) -> Result<()> {
    for column in 0..row.as_ref().column_count() {
        text.push_str(if column == 0 { "" } else { "," });
        match row.get_ref(column)? {
            ValueRef::Null => {}
            ValueRef::Integer(number) => write!(text, "{number}")?,
            ValueRef::Real(number) => write!(text, "{number}")?,
            ValueRef::Text(words) => write!(text, "\"{}\"", storable(str::from_utf8(words)?).replace('"', "\"\""))?,
            ValueRef::Blob(_) => bail!("{} holds a value of an unknown kind", row.as_ref().column_name(column)?),
        }
    }
    Ok(writeln!(text)?)
}
