//! The owner's notes in an SQLite file. It holds nothing that the notes do not, so it can always be thrown away.
//!
//! A note's stamp and chunks change in one transaction, so any process can take up the work where another left it.
//! Rows cross to the database's thread in bulk, as JSON, since a crossing costs more than a row does.

use std::{collections::HashMap, fs, io, path::Path, time::Duration};

use anyhow::{Context, Result, ensure};
use pinchbot_base::{
    hash,
    home::{create_private_folder, open_private},
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::json;
use sqlx::{
    ConnectOptions, Connection, Sqlite, SqliteConnection, Transaction,
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous},
};
use tokio::sync::mpsc::Receiver;

use super::{
    chunk::{Chunk, title},
    dates::day_in_name,
    query::{Counts, Query, TermSet},
    shortlist,
};

/// Raise this with any change to the tables of `schema.sql`. The index is then rebuilt, and its embeddings are paid for
/// again.
const VERSION: i64 = 1;
/// The vectors of single lines, oldest first. An index that lacks the table is given it, and keeps all else.
const LINE_VECTORS: &str = "CREATE TABLE IF NOT EXISTS line_vectors
    (id INTEGER PRIMARY KEY, digest INTEGER NOT NULL UNIQUE, vector BLOB NOT NULL)";

/// SQLite gives this code for a missing table, among other errors.
const SQLITE_ERROR: i32 = 1;
const SQLITE_BUSY: i32 = 5;
const SQLITE_CORRUPT: i32 = 11;
const SQLITE_CONSTRAINT: i32 = 19;
const SQLITE_NOTADB: i32 = 26;

/// The open SQLite index of the owner's notes.
pub(super) struct Index {
    pub(super) connection: SqliteConnection,
}

/// Notes to replace, ready to be written. A long note goes on over several batches.
#[derive(Default)]
pub(super) struct Batch {
    /// The paths of the notes that begin here.
    begun: Vec<String>,
    /// Each note's path and stamp, and its numbers of chunks and bytes so far.
    notes: Vec<(String, i64, usize, usize)>,
    /// Each chunk's path, first line, digest and text.
    chunks: Vec<(String, usize, i64, String)>,
    terms: Vec<String>,
    /// Its last note goes on in the next batch.
    is_unfinished: bool,
    pub bytes: usize,
}

impl Batch {
    pub fn begin_note(&mut self, path: &str, stamp: i64) {
        self.bytes += path.len();
        self.begun.push(path.to_owned());
        self.notes.push((path.to_owned(), stamp, 0, 0));
    }

    /// Adds to the last note.
    pub fn add(&mut self, chunks: Vec<Chunk>) {
        let Some((_, _, count, bytes)) = self.notes.last_mut() else { return };
        for chunk in chunks {
            *count += 1;
            *bytes += chunk.text.len();
            self.bytes += chunk.text.len();
            self.terms.push(chunk.terms());
            self.chunks.push((chunk.path, chunk.first_line, hash::of(&chunk.text), chunk.text));
        }
    }

    /// Returns the batch in which the last note goes on.
    pub fn split_note(&mut self) -> Self {
        self.is_unfinished = true;
        Self { notes: self.notes.pop().into_iter().collect(), ..Self::default() }
    }
}

impl Index {
    pub async fn open(file: &Path) -> Result<Self> {
        if !file.exists() {
            if let Some(folder) = file.parent() {
                create_private_folder(folder)?;
            }
            open_private(file)?;
        }
        let options = SqliteConnectOptions::new()
            .filename(file)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Normal)
            // A negative size is in KiB. It is small, because the system caches the file outside this process's memory
            // anyway.
            .pragma("cache_size", "-256")
            .busy_timeout(Duration::from_secs(30))
            .disable_statement_logging();
        let mut retries = 0..50;
        let mut index = loop {
            match options.connect().await {
                // SQLite does not wait its turn when two processes switch a new file to WAL.
                Err(error) if code(&error) == Some(SQLITE_BUSY) && retries.next().is_some() => {
                    tokio::time::sleep(Duration::from_millis(20)).await;
                }
                connection => break Self { connection: connection? },
            }
        };
        let mut transaction = index.write().await?;
        let version: i64 = sqlx::query_scalar("PRAGMA user_version").fetch_one(&mut *transaction).await?;
        ensure!(version == 0 || version == VERSION, OtherVersion);
        if version == 0 {
            let schema = format!("{} PRAGMA user_version = {VERSION}", include_str!("schema.sql"));
            sqlx::raw_sql(sqlx::AssertSqlSafe(schema)).execute(&mut *transaction).await?;
        }
        sqlx::query(LINE_VECTORS).execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(index)
    }

    /// Deletes the index's files. Another process that has them open goes on with its own copy.
    pub fn discard(file: &Path) -> io::Result<()> {
        for ending in ["-wal", "-shm", ""] {
            let mut path = file.as_os_str().to_owned();
            path.push(ending);
            match fs::remove_file(path) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) async fn write(&mut self) -> sqlx::Result<Transaction<'_, Sqlite>> {
        self.connection.begin_with("BEGIN IMMEDIATE").await
    }

    pub async fn stamps(&mut self) -> Result<Vec<i64>> {
        let stamps = sqlx::query_scalar("SELECT json_group_array(stamp) FROM notes");
        from_json(stamps.fetch_one(&mut self.connection).await?)
    }

    /// Takes as many batches from `more` as it needs to finish the last note.
    pub async fn replace(&mut self, mut batch: Batch, more: &mut Receiver<Batch>) -> Result<()> {
        let mut transaction = self.write().await?;
        let mut digests = write_batch(&mut transaction, &batch).await?;
        while batch.is_unfinished {
            batch = more.recv().await.context("a note was not read to its end")?;
            digests.extend(write_batch(&mut transaction, &batch).await?);
        }
        remove_unused_vectors(&mut transaction, &digests).await?;
        Ok(transaction.commit().await?)
    }

    /// Deleted text lingers in the vectors of lines, the full-text table's segments, free pages and the write-ahead log.
    pub async fn wipe_deleted(&mut self) -> Result<()> {
        let optimize = "INSERT INTO postings (postings) VALUES ('optimize')";
        for sql in ["DELETE FROM line_vectors", optimize, "VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)"] {
            sqlx::query(sql).execute(&mut self.connection).await?;
        }
        Ok(())
    }

    /// Forgets the notes that still have these stamps.
    pub async fn remove(&mut self, stamps: &[i64]) -> Result<()> {
        let mut transaction = self.write().await?;
        let notes = "DELETE FROM notes WHERE stamp IN (SELECT value FROM json_each(?)) RETURNING path";
        let paths: Vec<String> = sqlx::query_scalar(notes).bind(to_json(stamps)).fetch_all(&mut *transaction).await?;
        let digests = remove_chunks(&mut transaction, &paths).await?;
        remove_unused_vectors(&mut transaction, &digests).await?;
        Ok(transaction.commit().await?)
    }
}

/// Scores each chunk that matches the query, by its id, without reading any. Also counts the chunks.
pub(super) async fn matches(connection: &mut SqliteConnection, query: &Query) -> Result<(Vec<(f32, i64)>, Counts)> {
    let chunks = sqlx::query_scalar("SELECT coalesce(sum(chunks), 0) FROM notes");
    let chunks: i64 = chunks.fetch_one(&mut *connection).await?;
    // A term holds only letters, digits and marks, so in quotes it is never syntax.
    let holders = r#"SELECT (SELECT json_group_array(rowid) FROM postings WHERE postings MATCH '"' || value || '"')
        FROM json_each(?) ORDER BY key"#;
    let holders = sqlx::query_scalar(holders).bind(to_json(query.terms().collect::<Vec<_>>()));
    let holders = holders.fetch_all(&mut *connection).await?.into_iter().map(from_json);
    let holders: Vec<Vec<i64>> = holders.collect::<Result<_>>()?;

    let counts = Counts { texts: chunks as usize, holders: holders.iter().map(Vec::len).collect() };
    let mut matches: HashMap<i64, (TermSet, f32)> = HashMap::new();
    for (term, ids) in holders.iter().enumerate() {
        for id in ids {
            let (terms, _) = matches.entry(*id).or_default();
            *terms = terms.and(TermSet::of(term));
        }
    }
    for (id, closeness) in near_the_date(connection, query).await? {
        matches.entry(id).or_default().1 = closeness;
    }
    let weights = query.weights(&counts);
    let score = |(id, (terms, closeness))| (shortlist::score(query, &weights, terms, closeness), id);
    Ok((matches.into_iter().map(score).collect(), counts))
}

/// Lists the chunks of the daily notes that are close to the query's date, each with how close.
async fn near_the_date(connection: &mut SqliteConnection, query: &Query) -> Result<Vec<(i64, f32)>> {
    if !query.has_dates() {
        return Ok(Vec::new());
    }
    let paths = sqlx::query_scalar("SELECT json_group_array(path) FROM notes");
    let paths: Vec<String> = from_json(paths.fetch_one(&mut *connection).await?)?;
    let days = paths.iter().filter_map(|path| Some((path, day_in_name(title(path))?)));
    let near: Vec<_> = days.map(|(path, day)| (path, query.closeness(day, day))).filter(|(_, it)| *it > 0.0).collect();
    let chunks = "SELECT json_group_array(json_array(chunks.id, value ->> 1))
        FROM json_each(?) CROSS JOIN chunks ON chunks.path = value ->> 0";
    from_json(sqlx::query_scalar(chunks).bind(to_json(near)).fetch_one(connection).await?)
}

/// Loads chunks in the order of their notes' text, each with the digest of its own.
pub(super) async fn load(connection: &mut SqliteConnection, ids: &[i64]) -> Result<Vec<(Chunk, i64)>> {
    let chunks = "SELECT path, first_line, text, digest FROM chunks WHERE id IN (SELECT value FROM json_each(?))
        ORDER BY id";
    let rows: Vec<(String, u32, String, i64)> = sqlx::query_as(chunks).bind(to_json(ids)).fetch_all(connection).await?;
    let chunk = |(path, line, text, digest)| (Chunk { path, first_line: line as usize, text }, digest);
    Ok(rows.into_iter().map(chunk).collect())
}

/// Returns the digests of the chunks that it replaced.
async fn write_batch(connection: &mut SqliteConnection, batch: &Batch) -> Result<Vec<i64>> {
    let last = sqlx::query_scalar("SELECT coalesce(max(id), 0) FROM chunks");
    let last: i64 = last.fetch_one(&mut *connection).await?;
    let digests = remove_chunks(connection, &batch.begun).await?;

    let notes = "REPLACE INTO notes SELECT value ->> 0, value ->> 1, value ->> 2, value ->> 3 FROM json_each(?)";
    let chunks = "INSERT INTO chunks
        SELECT ? + key, value ->> 0, value ->> 1, value ->> 2, value ->> 3 FROM json_each(?)";
    let postings = "INSERT INTO postings (rowid, terms) SELECT ? + key, value FROM json_each(?)";
    sqlx::query(notes).bind(to_json(&batch.notes)).execute(&mut *connection).await?;
    sqlx::query(chunks).bind(last + 1).bind(to_json(&batch.chunks)).execute(&mut *connection).await?;
    sqlx::query(postings).bind(last + 1).bind(to_json(&batch.terms)).execute(connection).await?;
    Ok(digests)
}

/// Removes the chunks of these notes, and returns the digests of their texts.
async fn remove_chunks(connection: &mut SqliteConnection, paths: &[impl Serialize]) -> Result<Vec<i64>> {
    let chunks = "DELETE FROM chunks WHERE path IN (SELECT value FROM json_each(?)) RETURNING id, digest";
    let removed: Vec<(i64, i64)> = sqlx::query_as(chunks).bind(to_json(paths)).fetch_all(&mut *connection).await?;
    let (ids, digests): (Vec<i64>, _) = removed.into_iter().unzip();
    let postings = "DELETE FROM postings WHERE rowid IN (SELECT value FROM json_each(?))";
    sqlx::query(postings).bind(to_json(ids)).execute(connection).await?;
    Ok(digests)
}

async fn remove_unused_vectors(connection: &mut SqliteConnection, digests: &[i64]) -> Result<()> {
    for table in ["vectors", "sketches"] {
        let unused = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT digest FROM chunks)";
        let statement = sqlx::AssertSqlSafe(format!("DELETE FROM {table} WHERE digest IN ({unused})"));
        sqlx::query(statement).bind(to_json(digests)).execute(&mut *connection).await?;
    }
    Ok(())
}

#[derive(Debug, thiserror::Error)]
#[error("another version of Pinchbot made it")]
struct OtherVersion;

/// Whether rebuilding the index would help. It would not with a full disk or a busy file.
pub(super) fn is_corruption(error: &anyhow::Error) -> bool {
    let damaged = |error: &sqlx::Error| {
        matches!(code(error), Some(SQLITE_ERROR | SQLITE_CORRUPT | SQLITE_CONSTRAINT | SQLITE_NOTADB))
            || matches!(error, sqlx::Error::ColumnDecode { .. })
    };
    error.is::<OtherVersion>() || error.is::<serde_json::Error>() || error.downcast_ref().is_some_and(damaged)
}

/// The primary code, which is the low byte of an extended one.
fn code(error: &sqlx::Error) -> Option<i32> {
    Some(error.as_database_error()?.code()?.parse::<i32>().ok()? & 0xff)
}

pub(super) fn to_json(value: impl Serialize) -> String {
    json!(value).to_string()
}

fn from_json<T: DeserializeOwned>(text: String) -> Result<T> {
    Ok(serde_json::from_str(&text)?)
}
