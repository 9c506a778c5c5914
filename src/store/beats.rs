//! When each agent's heartbeat last came due, so that a restart neither repeats a beat nor puts one off.

use anyhow::Result;
use chrono::{DateTime, Utc};

use super::{Db, time};

impl Db {
    /// The time, and how many beats in a row have failed.
    pub async fn last_beat(&mut self, agent: &str) -> Result<Option<(DateTime<Utc>, i64)>> {
        let query = sqlx::query_as("SELECT beat_at, failures FROM beats WHERE agent = $1").bind(agent);
        Ok(query.fetch_optional(&mut self.connection).await?.map(|(at, failures)| (time(at), failures)))
    }

    pub async fn note_beat(&mut self, agent: &str, at: DateTime<Utc>) -> Result<()> {
        let sql = "INSERT INTO beats (agent, beat_at) VALUES ($1, $2) ON CONFLICT (agent) DO UPDATE SET beat_at = $2";
        sqlx::query(sql).bind(agent).bind(at.timestamp_millis()).execute(&mut self.connection).await?;
        Ok(())
    }

    /// Returns how many in a row have now failed.
    pub async fn judge_beat(&mut self, agent: &str, has_failed: bool) -> Result<i64> {
        let query =
            sqlx::query_scalar("UPDATE beats SET failures = (failures + 1) * $2 WHERE agent = $1 RETURNING failures");
        Ok(query
            .bind(agent)
            .bind(i64::from(has_failed))
            .fetch_all(&mut self.connection)
            .await?
            .pop()
            .unwrap_or_default())
    }
}
