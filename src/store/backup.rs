//! Copies SQLite's file while it is in use, and makes such a copy ready for use.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use sqlx::{ConnectOptions, Connection, SqliteConnection, sqlite::SqliteConnectOptions};

use super::{Location, Store, to_json};

impl Store {
    /// As it stands at one moment, without holding up a writer.
    pub async fn copy_file(file: &Path, to: &Path) -> Result<()> {
        let mut connection = for_slow_work(file).await?;
        let to = to.to_str().context("the path is not text")?;
        sqlx::query("VACUUM INTO $1").bind(to).execute(&mut connection).await?;
        Ok(connection.close().await?)
    }

    /// Fails if it is damaged or too new. Pictures and unsent files are known by paths in the home that it came from.
    pub async fn adopt_file(file: &Path, old_home: &Path, home: &Path) -> Result<()> {
        let mut connection = for_slow_work(file).await?;
        let verdict: String = sqlx::query_scalar("PRAGMA quick_check(1)").fetch_one(&mut connection).await?;
        ensure!(verdict == "ok", "it is damaged: {}", verdict.lines().last().unwrap_or_default());
        let statements = [
            "UPDATE history SET message = replace(message, $1, $2) WHERE message LIKE '{\"picture\"%'",
            "UPDATE outbox SET parcel = replace(parcel, $1, $2) WHERE state = 'pending'",
            "UPDATE approvals SET request = replace(request, $1, $2) WHERE outcome IS NULL",
        ];
        let start =
            |home: &Path| to_json(&home.join("")).map(|json| format!("\"path\":{}", json.trim_end_matches('"')));
        for sql in statements.into_iter().filter(|_| old_home != home) {
            sqlx::query(sql).bind(start(old_home)?).bind(start(home)?).execute(&mut connection).await?;
        }
        // Closing folds the write-ahead log into the file.
        Ok(connection.close().await?)
    }
}

/// Opens it as the bot would, and then again without the library's warning about each slow statement.
async fn for_slow_work(file: &Path) -> Result<SqliteConnection> {
    Store::open(Location::File(file.to_owned())).await?.db.into_inner().connection.close().await?;
    Ok(SqliteConnectOptions::new().filename(file).disable_statement_logging().connect().await?)
}
