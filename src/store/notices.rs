//! What has been said lately, so that it is said once.

use anyhow::Result;
use chrono::TimeDelta;

use super::{Db, now};

impl Db {
    /// `true` at most once in each period for a topic.
    pub async fn is_news(&mut self, topic: &str, period: TimeDelta) -> Result<bool> {
        let sql = "INSERT INTO notices (topic, quiet_until) VALUES ($1, $2)
                   ON CONFLICT (topic) DO UPDATE SET quiet_until = $2 WHERE notices.quiet_until <= $3";
        let query = sqlx::query(sql).bind(topic).bind(now() + period.num_milliseconds()).bind(now());
        Ok(query.execute(&mut self.connection).await?.rows_affected() > 0)
    }
}
