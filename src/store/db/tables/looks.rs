//! What the database is asked about looks at chatter.

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_base::scope::SessionKey;

use crate::db::{Db, now};

/// An end that is further away was set by a clock that has since been put back.
const MAX_LEAD: TimeDelta = TimeDelta::days(2);

impl Db {
    /// How far the looks that draw on this budget are ahead of an even pace.
    pub async fn lead_of_looks(&self, budget: &str) -> Result<TimeDelta> {
        let sql = "SELECT quiet_until FROM notices WHERE topic = $1 AND quiet_until > $2 AND quiet_until <= $3";
        let now = now();
        let until = self.link.value(sql, &[&topic(budget), &now, &(now + MAX_LEAD.num_milliseconds())]).await?;
        Ok(TimeDelta::milliseconds(until.unwrap_or(now) - now))
    }

    pub async fn add_to_lead_of_looks(&mut self, budget: &str, time: TimeDelta) -> Result<()> {
        let sql = "INSERT INTO notices (topic, quiet_until) VALUES ($1, $2) ON CONFLICT (topic) DO UPDATE
                   SET quiet_until = CASE WHEN notices.quiet_until > $3 AND notices.quiet_until <= $4
                                          THEN notices.quiet_until + ($2 - $3) ELSE $2 END";
        let now = now();
        let until = now + time.num_milliseconds();
        self.link.execute(sql, &[&topic(budget), &until, &now, &(now + MAX_LEAD.num_milliseconds())]).await.map(drop)
    }

    /// The inbox row of the session's last turn that ended in silence, or 0.
    pub async fn last_silence(&self, session: &SessionKey) -> Result<i64> {
        let sql = "SELECT id FROM inbox WHERE session = $1 AND fate = 'held back' ORDER BY id DESC LIMIT 1";
        Ok(self.link.value(sql, &[&session.as_str()]).await?.unwrap_or_default())
    }
}

fn topic(budget: &str) -> String {
    format!("pace of looks {budget}")
}
