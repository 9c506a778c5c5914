//! Tells a failure of the database, which passes, from a statement that it will refuse however often it is tried.

use std::{fmt::Display, io};

use anyhow::Error;
use rustix::io::Errno;
use sqlx::{error::DatabaseError, sqlite::SqliteError};

/// PostgreSQL's classes of error for a bad value, a broken constraint, a value past a limit and damaged data.
const REFUSED_CLASSES: [&str; 5] = ["22", "23", "54", "XX001", "XX002"];
/// The machine is short of something, or its disk is failing. That is the fault of no message.
const HOST_TROUBLES: [Errno; 5] = [Errno::MFILE, Errno::NFILE, Errno::NOMEM, Errno::IO, Errno::ROFS];
// SQLite's result codes, from https://sqlite.org/rescode.html. The low byte of an extended code is its primary code.
const CORRUPT: i32 = 11;
const FULL: i32 = 13;
const TOO_BIG: i32 = 18;
const NOT_A_DATABASE: i32 = 26;
const IOERR_READ: i32 = 266;
/// There is no room for the log's index.
const IOERR_SHMSIZE: i32 = 4874;
/// A foreign key, `NOT NULL`, a primary key and `UNIQUE`.
const BROKEN_CONSTRAINTS: [i32; 4] = [787, 1299, 1555, 2067];

/// Why a transaction could not begin or commit. It is text, since every writer who shared it gets a copy.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct NotSaved(String);

impl NotSaved {
    pub fn because(why: impl Display) -> Self {
        Self(why.to_string())
    }
}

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
    let of_a_file = error.downcast_ref().map(io::Error::kind);
    matches!(sqlite_code(error), Some(FULL | IOERR_SHMSIZE))
        || matches!(of_a_file, Some(io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded))
}

pub(crate) fn is_damaged_file(error: &Error) -> bool {
    sqlite_code(error).is_some_and(|code| matches!(code & 0xff, CORRUPT | NOT_A_DATABASE) || code == IOERR_READ)
}

/// After such an error the transaction cannot be committed.
pub fn is_from_a_statement(error: &Error) -> bool {
    error.is::<sqlx::Error>() || error.is::<NotSaved>()
}

fn is_refusal(error: &Error) -> bool {
    if let Some(code) = sqlite_code(error) {
        return matches!(code & 0xff, TOO_BIG | CORRUPT) || BROKEN_CONSTRAINTS.contains(&code);
    }
    match error.downcast_ref::<sqlx::Error>() {
        Some(sqlx::Error::Database(refusal)) => {
            refusal.code().is_some_and(|code| REFUSED_CLASSES.iter().any(|class| code.starts_with(class)))
        }
        Some(sqlx::Error::ColumnDecode { .. } | sqlx::Error::Encode(_)) => true,
        _ => false,
    }
}

/// The extended result code, if the error is SQLite's.
fn sqlite_code(error: &Error) -> Option<i32> {
    let failure = error.chain().find_map(|cause| cause.downcast_ref::<sqlx::Error>())?.as_database_error()?;
    failure.try_downcast_ref::<SqliteError>()?.code()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_passes_is_an_outage_and_what_stays_is_not() {
        let of_a_file = |errno: Errno| Error::from(io::Error::from(errno)).context("cannot open the lock");
        let cases =
            [(of_a_file(Errno::MFILE), true), (of_a_file(Errno::NOSPC), true), (of_a_file(Errno::ACCESS), false)];
        for (error, expected) in cases {
            assert_eq!(is_an_outage(&error), expected, "{error:#}");
        }
    }
}
