//! What a process holds in a database that others share, and whether it can still count on holding it.

use std::{future::poll_fn, pin::pin, task::Poll};

use anyhow::Result;

use super::{
    Backend, Store,
    postgres::{Claim, NodeChannel, Server},
};

impl Store {
    fn server(&self) -> Option<&Server> {
        match &*self.reader.backend {
            Backend::Sqlite(_) => None,
            Backend::Postgres(server) => Some(server),
        }
    }

    /// Whether other nodes may be using it.
    pub fn is_shared(&self) -> bool {
        self.server().is_some()
    }

    /// From now on it loses its claims if it stalls, and must tell the others of new work itself.
    pub async fn become_a_node(&self) -> Result<()> {
        let Some(server) = self.server() else { return Ok(()) };
        server.become_a_node().await
    }

    /// `None` while another node holds it.
    pub async fn claim(&self, name: &str) -> Result<Option<Claim>> {
        let Some(server) = self.server() else { return Ok(Some(Claim::UNCONTESTED)) };
        server.lease.claim(name).await
    }

    /// Leaves those of which no node holds the claim.
    pub async fn keep_unclaimed<T>(&self, things: &mut Vec<T>, name: impl Fn(&T) -> &str) -> Result<()> {
        let Some(server) = self.server().filter(|_| !things.is_empty()) else { return Ok(()) };
        server.lease.keep_unclaimed(things, name).await
    }

    /// To be awaited just before anything that cannot be taken back. A node that was stalled never gets past it.
    pub async fn wait_for_lease(&self) {
        if let Some(server) = self.server() {
            server.lease.certain().await;
        }
    }

    /// Runs work that waits along the way, as for a rate limit. After each wait it goes on only if the lease still holds.
    pub async fn while_held<T>(&self, work: impl Future<Output = T>) -> T {
        let mut work = pin!(work);
        loop {
            self.wait_for_lease().await;
            let step = poll_fn(|context| {
                let may_go_on = self.server().is_none_or(|server| server.lease.is_certain());
                if may_go_on { work.as_mut().poll(context).map(Some) } else { Poll::Ready(None) }
            });
            if let Some(done) = step.await {
                return done;
            }
        }
    }

    /// Returns when the lease is lost, and every claim with it. The store is then of no further use.
    pub async fn keep_lease(&self) -> anyhow::Error {
        let Some(server) = self.server() else { return std::future::pending().await };
        server.lease.lost().await
    }

    /// `None` where there are no other nodes.
    pub async fn node_channel(&self) -> Result<Option<NodeChannel>> {
        let Some(server) = self.server() else { return Ok(None) };
        server.node_channel().await.map(Some)
    }
}
