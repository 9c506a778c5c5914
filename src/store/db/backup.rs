//! Copies SQLite's file while it is in use, and makes such a copy ready for use.

use std::{fmt::Display, io, os::unix::ffi::OsStrExt, path::Path};

use anyhow::Result;
use rusqlite::{Connection, ErrorCode, OpenFlags, ffi::SQLITE_IOERR_READ};

use super::{Store, link::BUSY_TIMEOUT, sqlite, to_json};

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

impl From<rusqlite::Error> for CopyError {
    fn from(error: rusqlite::Error) -> Self {
        let is_damage = error.sqlite_error().is_some_and(|it| {
            matches!(it.code, ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)
                || it.extended_code == SQLITE_IOERR_READ
        });
        if is_damage { Self::unreadable(format!("it is damaged ({error})")) } else { Self::Failed(error.into()) }
    }
}

impl Store {
    /// As it stands at one moment, without holding up a writer. The schema is not upgraded.
    pub fn copy_file(file: &Path, to: &Path) -> Result<(), CopyError> {
        if file.metadata().map_err(CopyError::unreadable)?.len() == 0 {
            return Err(CopyError::unreadable("it has been emptied"));
        }
        let connection = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_WRITE);
        let connection = connection.map_err(CopyError::unreadable)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.execute_batch("PRAGMA temp_store = MEMORY")?;
        connection.execute("VACUUM INTO CAST(?1 AS TEXT)", [to.as_os_str().as_bytes()])?;
        Ok(())
    }

    /// Fails if it is damaged or too new. Pictures and unsent files are known by paths in the home that it came from.
    pub async fn adopt_file(file: &Path, old_home: &Path, home: &Path) -> Result<()> {
        let connection = sqlite::connect(file).await?;
        sqlite::check(&connection)?;
        let statements = [
            "UPDATE history SET message = replace(message, ?1, ?2) WHERE message LIKE '{\"picture\"%'",
            "UPDATE outbox SET parcel = replace(parcel, ?1, ?2) WHERE state = 'pending'",
            "UPDATE approvals SET request = replace(request, ?1, ?2) WHERE outcome IS NULL",
        ];
        let start =
            |home: &Path| to_json(&home.join("")).map(|json| format!("\"path\":{}", json.trim_end_matches('"')));
        for sql in statements.into_iter().filter(|_| old_home != home) {
            connection.execute(sql, [start(old_home)?, start(home)?])?;
        }
        sqlite::close(connection)
    }
}
