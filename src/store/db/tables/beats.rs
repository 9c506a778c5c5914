//! When each agent's heartbeat last came due, so that a restart neither repeats a heartbeat nor puts one off.

use anyhow::Result;
use chrono::{DateTime, Utc};

use crate::db::{Db, time};

impl Db {
    /// The time, and how many heartbeats in a row have failed.
    pub async fn last_heartbeat(&self, agent: &str) -> Result<Option<(DateTime<Utc>, i64)>> {
        let sql = "SELECT beat_at, failures FROM beats WHERE agent = $1";
        Ok(self.link.row(sql, &[&agent]).await?.map(|(at, failures)| (time(at), failures)))
    }

    pub async fn note_heartbeat(&mut self, agent: &str, at: DateTime<Utc>) -> Result<()> {
        self.assert_everything_is_locked();
        let sql = "INSERT INTO beats (agent, beat_at) VALUES ($1, $2) ON CONFLICT (agent) DO UPDATE SET beat_at = $2";
        self.link.execute(sql, &[&agent, &at.timestamp_millis()]).await.map(drop)
    }

    /// Returns how many in a row have now failed.
    pub async fn count_heartbeat_failures(&mut self, agent: &str, has_failed: bool) -> Result<i64> {
        let sql = "UPDATE beats SET failures = (failures + 1) * $2 WHERE agent = $1 RETURNING failures";
        Ok(self.link.value(sql, &[&agent, &i64::from(has_failed)]).await?.unwrap_or_default())
    }
}
