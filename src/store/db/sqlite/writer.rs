//! Lends the writing connection to one writer at a time. Those who queue up share one commit, and so one sync.
//!
//! A task of its own begins and ends every transaction, so a writer may be dropped at any moment. Each works inside a
//! savepoint. If it leaves without asking for a commit, its own work is undone and the others' stays.

use std::sync::{Arc, Weak};

use anyhow::Result;
use tokio::sync::{Mutex, mpsc, oneshot};

use super::Connection;
use crate::db::failure::NotSaved;

/// Takes the write lock at once. A transaction that asks for it later fails instead of waiting.
pub(crate) const BEGIN: &str = "BEGIN IMMEDIATE; SAVEPOINT writer";
/// After some errors SQLite rolls the whole transaction back by itself. `RELEASE` then fails, which tells us so.
const NEXT_WRITER: &str = "RELEASE writer; SAVEPOINT writer";
const UNDO_WRITER: &str = "ROLLBACK TO writer";
const COMMIT: &str = "RELEASE writer; COMMIT";

/// So that a steady stream of writers cannot put the commit off for ever.
const MAX_WRITERS_IN_A_COMMIT: usize = 100;

/// A writer that waits for its savepoint.
type Request = oneshot::Sender<Result<Savepoint, NotSaved>>;
/// A writer that has done its work, and waits for the commit.
type Finished = oneshot::Sender<Result<(), NotSaved>>;

/// The connection that writes, and the queue for it.
pub(crate) struct Writer {
    pub connection: Arc<Connection>,
    /// Held for as long as a transaction is open.
    in_use: Arc<Mutex<()>>,
    requests: mpsc::UnboundedSender<Request>,
}

/// One writer's part of a transaction. Dropping it undoes that part.
pub(crate) struct Savepoint(oneshot::Sender<Finished>);

impl Writer {
    pub fn new(connection: Connection) -> Self {
        let connection = Arc::new(connection);
        let in_use = Arc::new(Mutex::new(()));
        let (requests, queue) = mpsc::unbounded_channel();
        tokio::spawn(serve(Arc::downgrade(&connection), in_use.clone(), queue));
        Self { connection, in_use, requests }
    }

    /// The connection is the caller's until the savepoint is committed or dropped.
    pub async fn begin(&self) -> Result<Savepoint, NotSaved> {
        let (request, savepoint) = oneshot::channel();
        _ = self.requests.send(request);
        savepoint.await.map_err(NotSaved::because)?
    }

    /// `false` if another process kept it from that.
    pub async fn empty_log(&self) -> Result<bool> {
        let _between_transactions = self.in_use.lock().await;
        Ok(self.connection.number("PRAGMA wal_checkpoint(TRUNCATE)").await? == 0)
    }

    /// It counts the writes of every other connection, and this process has no other that writes.
    pub async fn outside_writes(&self) -> Result<i64> {
        self.connection.number("PRAGMA data_version").await
    }
}

impl Savepoint {
    /// Returns once the transaction is on disk.
    pub async fn commit(self) -> Result<(), NotSaved> {
        let (finished, outcome) = oneshot::channel();
        _ = self.0.send(finished);
        outcome.await.map_err(NotSaved::because)?
    }
}

async fn serve(connection: Weak<Connection>, in_use: Arc<Mutex<()>>, mut queue: mpsc::UnboundedReceiver<Request>) {
    while let Some(first) = queue.recv().await {
        let Some(connection) = connection.upgrade() else { return };
        let _in_use = in_use.lock().await;
        let mut finished = Vec::new();
        let outcome = share_a_transaction(&connection, first, &mut queue, &mut finished).await;
        if outcome.is_err() {
            // This fails where SQLite has already rolled back by itself.
            _ = connection.run("ROLLBACK").await;
        }
        for writer in finished {
            _ = writer.send(outcome.clone());
        }
    }
}

async fn share_a_transaction(
    connection: &Connection,
    first: Request,
    queue: &mut mpsc::UnboundedReceiver<Request>,
    finished: &mut Vec<Finished>,
) -> Result<(), NotSaved> {
    finished.extend(lend(connection, BEGIN, first).await?);
    for _ in 1..MAX_WRITERS_IN_A_COMMIT {
        let Ok(request) = queue.try_recv() else { break };
        finished.extend(lend(connection, NEXT_WRITER, request).await?);
    }
    connection.run(COMMIT).await.map_err(NotSaved::because)
}

/// Opens a savepoint, and waits until its writer is done. `None` if the writer left, and its work is undone.
async fn lend(connection: &Connection, opening: &'static str, request: Request) -> Result<Option<Finished>, NotSaved> {
    if let Err(error) = connection.run(opening).await.map_err(NotSaved::because) {
        _ = request.send(Err(error.clone()));
        return Err(error);
    }
    let (savepoint, done) = oneshot::channel();
    _ = request.send(Ok(Savepoint(savepoint)));
    if let Ok(finished) = done.await {
        return Ok(Some(finished));
    }
    connection.run(UNDO_WRITER).await.map(|()| None).map_err(NotSaved::because)
}
