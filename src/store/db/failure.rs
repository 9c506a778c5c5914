//! Tells a failure of the database, which passes, from a statement that it will refuse however often it is tried.

use std::io;

use anyhow::Error;
use rusqlite::{ErrorCode, ffi};
use rustix::io::Errno;

/// PostgreSQL's classes of error for a bad value, a broken constraint, a value past a limit and damaged data.
const REFUSED_CLASSES: [&str; 5] = ["22", "23", "54", "XX001", "XX002"];
/// The machine is short of something, or its disk is failing. That is the fault of no message.
const HOST_TROUBLES: [Errno; 5] = [Errno::MFILE, Errno::NFILE, Errno::NOMEM, Errno::IO, Errno::ROFS];
const BROKEN_CONSTRAINTS: [i32; 4] = [
    ffi::SQLITE_CONSTRAINT_PRIMARYKEY,
    ffi::SQLITE_CONSTRAINT_UNIQUE,
    ffi::SQLITE_CONSTRAINT_NOTNULL,
    ffi::SQLITE_CONSTRAINT_FOREIGNKEY,
];

/// Why a commit or a sync failed. It is text, since every writer who shared it gets a copy.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct NotSaved(pub String);

/// Whether it is the database that failed, and not the request that was refused.
pub fn is_database_error(error: &Error) -> bool {
    is_from_a_statement(error) && !is_refusal(error)
}

/// Only such an error is waited out. Any other would come again however often the work is tried.
pub fn is_an_outage(error: &Error) -> bool {
    let of_the_host = error.downcast_ref().and_then(Errno::from_io_error);
    is_database_error(error) || is_disk_full(error) || of_the_host.is_some_and(|it| HOST_TROUBLES.contains(&it))
}

pub(crate) fn is_disk_full(error: &Error) -> bool {
    let of_sqlite = error.downcast_ref().and_then(rusqlite::Error::sqlite_error);
    let of_a_file = error.downcast_ref().map(io::Error::kind);
    // SQLite has a code of its own for finding no room for the log's index.
    of_sqlite.is_some_and(|it| it.code == ErrorCode::DiskFull || it.extended_code == ffi::SQLITE_IOERR_SHMSIZE)
        || matches!(of_a_file, Some(io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded))
}

/// After such an error the transaction cannot be committed.
pub fn is_from_a_statement(error: &Error) -> bool {
    error.is::<rusqlite::Error>() || error.is::<sqlx::Error>() || error.is::<NotSaved>()
}

fn is_refusal(error: &Error) -> bool {
    if let Some(error) = error.downcast_ref::<rusqlite::Error>() {
        // An error that does not come from SQLite itself is about a value's type.
        return error.sqlite_error().is_none_or(|failure| {
            matches!(failure.code, ErrorCode::TooBig | ErrorCode::DatabaseCorrupt)
                || BROKEN_CONSTRAINTS.contains(&failure.extended_code)
        });
    }
    match error.downcast_ref::<sqlx::Error>() {
        Some(sqlx::Error::Database(refusal)) => {
            refusal.code().is_some_and(|code| REFUSED_CLASSES.iter().any(|class| code.starts_with(class)))
        }
        Some(sqlx::Error::ColumnDecode { .. } | sqlx::Error::Encode(_)) => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_passes_is_an_outage_and_what_stays_is_not() {
        let of_a_file = |errno: Errno| Error::from(io::Error::from(errno)).context("cannot open the lock");
        let of_sqlite = |code| Error::from(rusqlite::Error::SqliteFailure(ffi::Error::new(code), None));
        let cases = [
            (of_a_file(Errno::MFILE), true),
            (of_a_file(Errno::NOSPC), true),
            (of_a_file(Errno::ACCESS), false),
            (of_sqlite(ffi::SQLITE_BUSY), true),
            (of_sqlite(ffi::SQLITE_CORRUPT), false),
        ];
        for (error, expected) in cases {
            assert_eq!(is_an_outage(&error), expected, "{error:#}");
        }
    }
}
