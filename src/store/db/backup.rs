//! Copies SQLite's file while it is in use, and makes such a copy ready for use.

use std::{fmt::Display, io, os::unix::ffi::OsStrExt, path::Path};

use anyhow::Result;
use futures::executor::block_on;
use sqlx::{ConnectOptions, Connection};

use super::{Store, failure::is_damaged_file, sqlite, to_json};

/// Why there is no copy of the database.
#[derive(Debug)]
pub enum CopyError {
    /// The database is at fault, so a backup goes on without it.
    Unreadable(String),
    Failed(anyhow::Error),
}

impl CopyError {
    pub fn unreadable(why: impl Display) -> Self {
        Self::Unreadable(why.to_string())
    }
}

impl From<io::Error> for CopyError {
    fn from(error: io::Error) -> Self {
        Self::Failed(error.into())
    }
}

impl From<sqlx::Error> for CopyError {
    fn from(error: sqlx::Error) -> Self {
        let error = anyhow::Error::from(error);
        if is_damaged_file(&error) {
            return Self::unreadable(format!("it is damaged ({})", error.root_cause()));
        }
        Self::Failed(error)
    }
}

impl Store {
    /// As it stands at one moment, without holding up a writer. The schema is not upgraded. It blocks the thread.
    pub fn copy_file(file: &Path, to: &Path) -> Result<(), CopyError> {
        if file.metadata().map_err(CopyError::unreadable)?.len() == 0 {
            return Err(CopyError::unreadable("it has been emptied"));
        }
        let options = sqlite::options(file).map_err(CopyError::unreadable)?;
        block_on(async {
            let mut connection = options.connect().await.map_err(CopyError::unreadable)?;
            let copy = sqlx::query("VACUUM INTO CAST($1 AS TEXT)").bind(to.as_os_str().as_bytes());
            let copied = copy.execute(&mut connection).await;
            connection.close().await?;
            Ok(copied.map(drop)?)
        })
    }

    /// Fails if it is damaged or too new. Pictures and unsent files are known by paths in the home that it came from.
    pub async fn adopt_file(file: &Path, old_home: &Path, home: &Path) -> Result<()> {
        let mut connection = sqlite::connect(file).await?;
        sqlite::check(&mut connection).await?;
        let statements = [
            "UPDATE history SET message = replace(message, $1, $2) WHERE message LIKE '{\"picture\"%'",
            "UPDATE inbox SET progress = replace(progress, $1, $2) WHERE fate = 'waiting'",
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
