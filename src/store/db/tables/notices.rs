//! What has been said lately, so that it is said once.

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_base::text;

use crate::db::{Db, now, storable};

/// PostgreSQL indexes no key of more than about 2,700 bytes.
const MAX_TOPIC_LENGTH: usize = 600;

impl Db {
    /// Whether `is_news` would say so now. It changes nothing.
    pub async fn would_be_news(&self, topic: &str, period: TimeDelta) -> Result<bool> {
        let sql = "SELECT 1 FROM notices WHERE topic = $1 AND quiet_until > $2 AND quiet_until <= $3";
        let topic = storable(&text::clip(topic, MAX_TOPIC_LENGTH));
        let now = now();
        Ok(!self.link.finds(sql, &[&topic, &now, &(now + 2 * period.num_milliseconds())]).await?)
    }

    /// `true` at most `max` times in each period for a topic.
    pub async fn is_among_the_first(&mut self, max: usize, topic: &str, period: TimeDelta) -> Result<bool> {
        for place in 0..max {
            if self.is_news(&format!("{topic} #{place}"), period).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// `true` at most once in each period for a topic.
    pub async fn is_news(&mut self, topic: &str, period: TimeDelta) -> Result<bool> {
        // An end that is more than two periods away was set by a clock that has since been put back.
        let sql = "INSERT INTO notices (topic, quiet_until) VALUES ($1, $2)
                   ON CONFLICT (topic) DO UPDATE SET quiet_until = $2
                   WHERE notices.quiet_until <= $3 OR notices.quiet_until > $2 + ($2 - $3)";
        let topic = storable(&text::clip(topic, MAX_TOPIC_LENGTH));
        let now = now();
        Ok(self.link.execute(sql, &[&topic, &(now + period.num_milliseconds()), &now]).await? > 0)
    }
}
