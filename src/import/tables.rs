//! One of OpenClaw's SQLite files. A copy is read, since SQLite writes beside a file even when it only reads it.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use sqlx::{
    Connection, FromRow, SqliteConnection,
    sqlite::{SqliteConnectOptions, SqliteRow},
};
use tempfile::TempDir;
use tokio::sync::Mutex;

/// A copy of one of OpenClaw's databases.
pub struct Tables {
    path: PathBuf,
    /// The connection to the copy, and its folder. It is `None` if there is no such file.
    copy: Option<(Mutex<SqliteConnection>, TempDir)>,
}

impl Tables {
    pub async fn open(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Ok(Self { path: path.to_owned(), copy: None });
        }
        let folder = super::private_scratch()?;
        let file = copy(path, folder.path()).with_context(|| format!("cannot copy {}", path.display()))?;
        let connection = SqliteConnection::connect_with(&SqliteConnectOptions::new().filename(file)).await;
        let connection = connection.with_context(|| format!("{} is damaged", path.display()))?;
        let tables = Self { path: path.to_owned(), copy: Some((Mutex::new(connection), folder)) };
        let found: Vec<(String,)> = tables.rows("SELECT name FROM sqlite_schema LIMIT 1", None).await?;
        ensure!(!found.is_empty(), "{} is damaged: it has no tables", path.display());
        Ok(tables)
    }

    pub fn exist(&self) -> bool {
        self.copy.is_some()
    }

    /// Runs a query. A table that this release of OpenClaw does not have gives no rows.
    pub async fn rows<T>(&self, sql: &'static str, argument: Option<&str>) -> Result<Vec<T>>
    where
        T: for<'row> FromRow<'row, SqliteRow> + Send + Unpin,
    {
        let Some((connection, _)) = &self.copy else { return Ok(Vec::new()) };
        let query = argument.into_iter().fold(sqlx::query_as(sql), |query, argument| query.bind(argument));
        match query.fetch_all(&mut *connection.lock().await).await {
            Err(sqlx::Error::Database(error)) if error.message().starts_with("no such table") => Ok(Vec::new()),
            rows => rows.map_err(|error| self.damage(error)),
        }
    }

    /// The JSON in the first row, or `null`.
    pub async fn json(&self, sql: &'static str) -> Result<Value> {
        let rows: Vec<(String,)> = self.rows(sql, None).await?;
        rows.first().map_or(Ok(Value::Null), |(json,)| self.parse(json))
    }

    pub fn parse(&self, json: &str) -> Result<Value> {
        serde_json::from_str(json).map_err(|error| self.damage(error))
    }

    pub fn damage(&self, cause: impl std::fmt::Display) -> anyhow::Error {
        anyhow::anyhow!("{} is damaged, or of a release that is not known here: {cause}", self.path.display())
    }
}

/// Copies a database together with its write-ahead log, which holds the latest rows.
fn copy(path: &Path, folder: &Path) -> Result<PathBuf> {
    let real = path.canonicalize()?;
    let mut log = real.clone().into_os_string();
    log.push("-wal");
    let files = [(real, "copy.db"), (log.into(), "copy.db-wal")];
    let stamps = || files.each_ref().map(|(file, _)| fs::metadata(file).map(|it| (it.len(), it.modified().ok())).ok());
    let before = stamps();
    for (file, name) in files.iter().filter(|(file, _)| file.exists()) {
        io::copy(&mut File::open(file)?, &mut File::create(folder.join(name))?)?;
    }
    ensure!(before == stamps(), "it is being written; stop OpenClaw first");
    Ok(folder.join(files[0].1))
}
