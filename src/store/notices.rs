//! What has been said lately, so that it is said once.

use anyhow::Result;
use chrono::TimeDelta;

use super::{Db, now, storable};

impl Db {
    /// Whether the topic's period is still running. It ends with this call.
    pub async fn take_notice(&mut self, topic: &str) -> Result<bool> {
        let query = sqlx::query("DELETE FROM notices WHERE topic = $1 AND quiet_until > $2").bind(topic).bind(now());
        Ok(query.execute(&mut self.connection).await?.rows_affected() > 0)
    }

    /// `true` at most once in each period for a topic.
    pub async fn is_news(&mut self, topic: &str, period: TimeDelta) -> Result<bool> {
        let sql = "INSERT INTO notices (topic, quiet_until) VALUES ($1, $2)
                   ON CONFLICT (topic) DO UPDATE SET quiet_until = $2 WHERE notices.quiet_until <= $3";
        let query = sqlx::query(sql)
            .bind(storable(&crate::text::clip(topic, 600)))
            .bind(now() + period.num_milliseconds())
            .bind(now());
        Ok(query.execute(&mut self.connection).await?.rows_affected() > 0)
    }
}
