//! The connection that holds a process's claims, and the check that keeps it from committing without them.
//!
//! Claims are advisory locks on this one connection, and so is the lease: a lock under a number that only this process
//! has. The server ends a node's connection once it has gone quiet, and all these locks end with it. Two rules keep a
//! node that was stalled from writing over the work of the one that took its place:
//!
//! - Every commit, on whichever connection, first has the server check that the lease is still held.
//! - A claim is granted only when all commits that had passed that check have ended.

use std::{collections::HashSet, time::Duration};

use anyhow::{Error, Result};
use pinchbot_model::Fingerprint;
use sqlx::PgConnection;
use tokio::{
    sync::{mpsc, oneshot, watch},
    time::{Instant, timeout},
};

use super::{END_WHEN_QUIET, no_answer};
use crate::db::failure::NotSaved;

const RENEWAL_INTERVAL: Duration = Duration::from_secs(1);
/// Less than the server waits before it ends a quiet connection.
const CERTAIN_FOR: Duration = Duration::from_secs(4);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(20);
const MAX_REQUESTS_AT_ONCE: usize = 1000;

/// Every commit holds this lock, shared, from its check of the lease until it has ended.
const COMMITTING: &str = "SELECT pg_advisory_xact_lock_shared(1, 2)";
/// Tries each key of `$1`. If it has won any, it then waits for the commits that are under way.
const CLAIM: &str = "SELECT array_agg(key), pg_advisory_xact_lock(1, 2) FROM unnest($1::bigint[]) AS key
    WHERE pg_try_advisory_lock(key) HAVING count(*) > 0";
const RELEASE: &str = "SELECT pg_advisory_unlock(key) FROM unnest($1::bigint[]) AS key";
const ALL_CLAIMS: &str =
    "SELECT (classid::bigint << 32) | objid::bigint FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 1
     AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";

/// This process's standing with the server. A task of its own renews it, and makes the claims.
pub(crate) struct Lease {
    number: i32,
    /// When the server was last known to hold it, or why it is lost.
    renewed_at: watch::Receiver<Result<Instant, NotSaved>>,
    requests: mpsc::UnboundedSender<Request>,
}

/// The sole right to a session or an account, among all nodes. It is held until it is dropped or the lease is lost.
pub struct Claim(Option<(i64, mpsc::WeakUnboundedSender<Request>)>);

enum Request {
    Claim(i64, oneshot::Sender<Option<Claim>>),
    Release(i64),
    ListClaims(oneshot::Sender<HashSet<i64>>),
    EndWhenQuiet(oneshot::Sender<()>),
}

impl Claim {
    /// Where there are no other nodes.
    pub(crate) const UNCONTESTED: Self = Self(None);
}

impl Drop for Claim {
    fn drop(&mut self) {
        if let Some((key, requests)) = &self.0
            && let Some(requests) = requests.upgrade()
        {
            _ = requests.send(Request::Release(*key));
        }
    }
}

impl Lease {
    pub async fn take(mut connection: PgConnection) -> Result<Self> {
        let number = fastrand::i32(1..);
        let asked_at = Instant::now();
        sqlx::query("SELECT pg_advisory_lock(2, $1)").bind(number).execute(&mut connection).await?;
        let (renewals, renewed_at) = watch::channel(Ok(asked_at));
        let (requests, queue) = mpsc::unbounded_channel();
        tokio::spawn(Holder { connection, requests: requests.downgrade() }.serve(queue, renewals));
        Ok(Self { number, renewed_at, requests })
    }

    /// The statements that end a transaction. Another connection can take the lease's lock only if the lease is lost.
    pub fn commit_if_held(&self) -> String {
        format!(
            "{COMMITTING}; DO $$ BEGIN IF pg_try_advisory_xact_lock_shared(2, {}) THEN
             RAISE 'this process has lost its claims'; END IF; END $$; COMMIT",
            self.number
        )
    }

    /// From now on the server ends the lease if this process stalls.
    pub async fn end_when_quiet(&self) -> Result<()> {
        self.ask(Request::EndWhenQuiet).await
    }

    /// `None` while another process holds it.
    pub async fn claim(&self, name: &str) -> Result<Option<Claim>> {
        self.ask(|answer| Request::Claim(key_of(name), answer)).await
    }

    pub async fn keep_unclaimed<T>(&self, things: &mut Vec<T>, name: impl Fn(&T) -> &str) -> Result<()> {
        let claimed = self.ask(Request::ListClaims).await?;
        things.retain(|thing| !claimed.contains(&key_of(name(thing))));
        Ok(())
    }

    async fn ask<T>(&self, request: impl FnOnce(oneshot::Sender<T>) -> Request) -> Result<T> {
        let (answer, answered) = oneshot::channel();
        _ = self.requests.send(request(answer));
        match answered.await {
            Ok(answer) => Ok(answer),
            Err(_) => Err(self.lost().await),
        }
    }

    pub fn is_certain(&self) -> bool {
        is_recent(&self.renewed_at.borrow())
    }

    /// Never returns once the lease is lost.
    pub async fn certain(&self) {
        let is_lost = self.renewed_at.clone().wait_for(is_recent).await.is_err();
        if is_lost {
            std::future::pending().await
        }
    }

    /// Returns when the lease is lost, with the reason.
    pub async fn lost(&self) -> Error {
        let mut renewed_at = self.renewed_at.clone();
        let why = renewed_at.wait_for(Result::is_err).await.ok().and_then(|lost| lost.clone().err());
        why.unwrap_or_else(|| NotSaved::because("the connection has ended")).into()
    }
}

fn is_recent(renewed_at: &Result<Instant, NotSaved>) -> bool {
    renewed_at.as_ref().is_ok_and(|at| at.elapsed() < CERTAIN_FOR)
}

fn key_of(name: &str) -> i64 {
    Fingerprint::of(name).0.cast_signed()
}

/// The task that has the connection. Requests that queue up share their round trips.
struct Holder {
    connection: PgConnection,
    requests: mpsc::WeakUnboundedSender<Request>,
}

impl Holder {
    async fn serve(
        mut self,
        mut queue: mpsc::UnboundedReceiver<Request>,
        renewals: watch::Sender<Result<Instant, NotSaved>>,
    ) {
        loop {
            let mut requests = Vec::new();
            if timeout(RENEWAL_INTERVAL, queue.recv_many(&mut requests, MAX_REQUESTS_AT_ONCE)).await == Ok(0) {
                return;
            }
            let asked_at = Instant::now();
            let outcome = timeout(ANSWER_TIMEOUT, self.answer(requests)).await.unwrap_or_else(|_| Err(no_answer()));
            let is_lost = outcome.is_err();
            _ = renewals.send_replace(outcome.map(|()| asked_at).map_err(NotSaved::because));
            if is_lost {
                return;
            }
        }
    }

    /// Makes at least one round trip, which renews the lease.
    async fn answer(&mut self, requests: Vec<Request>) -> Result<(), sqlx::Error> {
        if requests.is_empty() {
            return sqlx::raw_sql("SELECT 1").execute(&mut self.connection).await.map(drop);
        }
        let mut released = Vec::new();
        let mut wanted = Vec::new();
        let mut listers = Vec::new();
        for request in requests {
            match request {
                Request::Claim(key, answer) => wanted.push((key, answer)),
                Request::Release(key) => released.push(key),
                Request::ListClaims(answer) => listers.push(answer),
                Request::EndWhenQuiet(answer) => {
                    sqlx::raw_sql(END_WHEN_QUIET).execute(&mut self.connection).await?;
                    _ = answer.send(());
                }
            }
        }
        if !released.is_empty() {
            sqlx::query(RELEASE).bind(released).execute(&mut self.connection).await?;
        }
        if !wanted.is_empty() {
            self.claim(wanted).await?;
        }
        for answer in listers {
            _ = answer
                .send(sqlx::query_scalar(ALL_CLAIMS).fetch_all(&mut self.connection).await?.into_iter().collect());
        }
        Ok(())
    }

    async fn claim(&mut self, wanted: Vec<(i64, oneshot::Sender<Option<Claim>>)>) -> Result<(), sqlx::Error> {
        let keys: Vec<i64> = wanted.iter().map(|(key, _)| *key).collect();
        let won: Option<Vec<i64>> = sqlx::query_scalar(CLAIM).bind(keys).fetch_optional(&mut self.connection).await?;
        let won = won.unwrap_or_default();
        for (key, answer) in wanted {
            // If its caller has gone, the claim is dropped here, and so released.
            _ = answer.send(won.contains(&key).then(|| Claim(Some((key, self.requests.clone())))));
        }
        Ok(())
    }
}
