//! Notifications between the nodes.

use anyhow::{Context, Result};
use sqlx::postgres::{PgListener, PgPoolOptions};
use tokio::time::timeout;

use super::{CONNECT_TIMEOUT, ServerAddress};

/// A connection on which the nodes tell each other where to look. What it loses, a sweep finds.
pub struct NodeChannel(PgListener);

impl NodeChannel {
    pub(super) async fn open(address: &ServerAddress) -> Result<Self> {
        // The listener takes options only through a pool.
        let pool = PgPoolOptions::new().max_connections(1).max_lifetime(None).idle_timeout(None);
        let pool = pool.connect_lazy_with(address.options()?);
        let mut listener = timeout(CONNECT_TIMEOUT, PgListener::connect_with(&pool)).await??;
        listener.listen("pinchbot").await?;
        Ok(Self(listener))
    }

    pub async fn next(&mut self) -> Result<String> {
        Ok(self.0.try_recv().await?.context("the connection for notifications was lost")?.payload().to_owned())
    }

    pub async fn spread(&mut self, words: &[String]) -> Result<()> {
        let query = sqlx::query("SELECT pg_notify('pinchbot', word) FROM unnest($1::text[]) AS word");
        query.bind(words).execute(&mut self.0).await?;
        Ok(())
    }
}
