//! Carries an install from SQLite to PostgreSQL, in one transaction, so that a failure leaves nothing half done.

use std::{fmt::Write, path::Path};

use anyhow::{Result, bail, ensure};
use futures::TryStreamExt;
use sqlx::{AssertSqlSafe, Column, Connection, Row, TypeInfo, ValueRef, sqlite::SqliteRow};

use super::{ServerAddress, postgres, sqlite, storable};

/// A table comes after those that it refers to.
const TABLES: &str = "SELECT name FROM sqlite_master
    WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name <> '_sqlx_migrations' ORDER BY rowid";
const BYTES_AT_A_TIME: usize = 256 << 10;

/// `report` is given each table and its number of rows, once both databases agree on that.
pub async fn transfer(file: &Path, address: &ServerAddress, mut report: impl FnMut(&str, i64)) -> Result<()> {
    let mut source = sqlite::connect(file).await?;
    // The connection that migrates it would not be allowed to wait while a large table is read.
    postgres::connect(address).await?;
    let mut target = address.connect().await?;
    sqlx::raw_sql(sqlite::BEGIN).execute(&mut source).await?;
    sqlx::raw_sql(postgres::BEGIN_ALONE).execute(&mut target).await?;

    let tables: Vec<String> = sqlx::query_scalar(TABLES).fetch_all(&mut source).await?;
    let count = |table: &str| AssertSqlSafe(format!("SELECT count(*) FROM {table}"));
    for table in &tables {
        let rows: i64 = sqlx::query_scalar(count(table)).fetch_one(&mut target).await?;
        ensure!(rows == 0, "the PostgreSQL database is in use already: {table} has {rows} rows");
    }
    for table in &tables {
        let mut copy = target.copy_in_raw(&format!("COPY {table} FROM STDIN (FORMAT csv)")).await?;
        let mut rows = sqlx::query(AssertSqlSafe(format!("SELECT * FROM {table}"))).fetch(&mut source);
        let mut text = String::new();
        let mut had = 0;
        while let Some(row) = rows.try_next().await? {
            had += 1;
            append_csv(&row, &mut text)?;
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
    let highest: Vec<(String, i64)> =
        sqlx::query_as("SELECT name, seq FROM sqlite_sequence WHERE seq > 0").fetch_all(&mut source).await?;
    for (table, id) in highest {
        sqlx::query("SELECT setval(pg_get_serial_sequence($1, 'id'), $2)")
            .bind(table)
            .bind(id)
            .execute(&mut target)
            .await?;
    }
    sqlx::raw_sql(postgres::COMMIT).execute(&mut target).await?;
    // Closing folds the write-ahead log into the file.
    Ok(source.close().await?)
}

fn append_csv(row: &SqliteRow, text: &mut String) -> Result<()> {
    for (index, column) in row.columns().iter().enumerate() {
        text.push_str(if index == 0 { "" } else { "," });
        let value = row.try_get_raw(index)?;
        if value.is_null() {
            continue;
        }
        match value.type_info().name() {
            "INTEGER" => write!(text, "{}", row.try_get::<i64, _>(index)?)?,
            "REAL" => write!(text, "{}", row.try_get::<f64, _>(index)?)?,
            "TEXT" => write!(text, "\"{}\"", storable(row.try_get(index)?).replace('"', "\"\""))?,
            "BLOB" => {
                text.push_str("\\x");
                row.try_get::<&[u8], _>(index)?.iter().try_for_each(|byte| write!(text, "{byte:02x}"))?;
            }
            _ => bail!("{} holds a value of an unknown kind", column.name()),
        }
    }
    Ok(writeln!(text)?)
}
