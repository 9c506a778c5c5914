//! What a process holds in a database that others share, and whether it can still count on holding it.

use std::{future::poll_fn, pin::pin, sync::atomic::Ordering::Relaxed, task::Poll, time::Duration};

use anyhow::{Result, ensure};
use tokio::{
    sync::{Mutex, mpsc, watch},
    time::{Instant, MissedTickBehavior, interval, timeout},
};

use super::{
    Location, Store,
    postgres::{self, NodeChannel, lock_key},
    transaction::Reader,
};

const RENEWAL: Duration = Duration::from_secs(1);
/// Less than the server waits before it ends a quiet connection.
const CERTAIN_FOR: Duration = Duration::from_secs(4);
/// Long enough to wait behind a stalled node's transaction.
const GIVEN_UP_AFTER: Duration = Duration::from_secs(20);

pub(crate) struct Lease {
    /// `None` once it is lost.
    renewed_at: watch::Sender<Option<Instant>>,
    release: mpsc::UnboundedSender<i64>,
    released: Mutex<mpsc::UnboundedReceiver<i64>>,
}

/// Held until it is dropped or the connection ends.
pub struct Claim(Option<(i64, mpsc::UnboundedSender<i64>)>);

impl Default for Lease {
    fn default() -> Self {
        let (release, released) = mpsc::unbounded_channel();
        Self { renewed_at: watch::Sender::new(Some(Instant::now())), release, released: Mutex::new(released) }
    }
}

fn is_certain(renewed_at: &Option<Instant>) -> bool {
    renewed_at.is_some_and(|at| at.elapsed() < CERTAIN_FOR)
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.0.iter().for_each(|(key, release)| _ = release.send(*key));
    }
}

impl Store {
    /// Whether other nodes may be using it.
    pub fn is_shared(&self) -> bool {
        matches!(self.location, Location::Server(_))
    }

    /// From now on it must [keep its lease](Self::keep_lease), and tell the others of new work itself.
    pub async fn become_a_node(&self) -> Result<()> {
        let Reader(mut db) = self.read().await;
        db.is_a_node = true;
        if self.is_shared() { db.link.run(postgres::BECOME_A_NODE).await } else { Ok(()) }
    }

    /// `None` while another node holds it.
    pub async fn claim(&self, name: &str) -> Result<Option<Claim>> {
        if !self.is_shared() {
            return Ok(Some(Claim(None)));
        }
        let key = lock_key(name);
        Ok(self.read().await.try_lock(key).await?.then(|| Claim(Some((key, self.lease.release.clone())))))
    }

    /// Leaves those of which no node holds the claim.
    pub async fn keep_unclaimed<T>(&self, things: &mut Vec<T>, name: impl Fn(&T) -> &str) -> Result<()> {
        if self.is_shared() && !things.is_empty() {
            let held = self.read().await.held_locks().await?;
            things.retain(|thing| !held.contains(&lock_key(name(thing))));
        }
        Ok(())
    }

    /// To be awaited just before anything that cannot be taken back. A node that was stalled never gets past it.
    pub async fn still_held(&self) {
        if self.is_shared() {
            _ = self.lease.renewed_at.subscribe().wait_for(is_certain).await;
        }
    }

    /// The same for work that waits along the way, as for a rate limit: it goes on from no wait unless the lease
    /// holds. It must not use the database, which the renewal needs.
    pub async fn while_held<T>(&self, work: impl Future<Output = T>) -> T {
        let mut work = pin!(work);
        loop {
            self.still_held().await;
            let step = poll_fn(|context| {
                let may_go_on = !self.is_shared() || is_certain(&self.lease.renewed_at.borrow());
                if may_go_on { work.as_mut().poll(context).map(Some) } else { Poll::Ready(None) }
            });
            if let Some(done) = step.await {
                return done;
            }
        }
    }

    /// Returns when the connection is lost, and every claim with it. The store is of no further use.
    pub async fn keep_lease(&self) -> anyhow::Error {
        if !self.is_shared() {
            return std::future::pending().await;
        }
        let mut ticks = interval(RENEWAL);
        let mut released = self.lease.released.lock().await;
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let key = tokio::select! {
                key = released.recv() => key,
                _ = ticks.tick() => None,
            };
            let renew = async {
                let db = self.read().await;
                let asked_at = Instant::now();
                for key in key.into_iter().chain(std::iter::from_fn(|| released.try_recv().ok())) {
                    db.unlock(key).await?;
                }
                if key.is_none() {
                    db.link.run("SELECT 1").await?;
                }
                Ok(asked_at)
            };
            let renewal = self.unless_stuck(renew).await;
            self.lease.renewed_at.send_replace(renewal.as_ref().ok().copied());
            if let Err(error) = renewal {
                return error;
            }
        }
    }

    /// A long queue for the connection is no reason to give up, as long as it moves.
    async fn unless_stuck<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let mut work = pin!(work);
        loop {
            let uses = self.uses.load(Relaxed);
            match timeout(GIVEN_UP_AFTER, &mut work).await {
                Ok(outcome) => return outcome,
                Err(_) => ensure!(self.uses.load(Relaxed) != uses, "the server does not answer"),
            }
        }
    }

    /// `None` where there are no other nodes.
    pub async fn node_channel(&self) -> Result<Option<NodeChannel>> {
        match &self.location {
            Location::Server(url) => NodeChannel::open(url).await.map(Some),
            Location::File(_) => Ok(None),
        }
    }
}
