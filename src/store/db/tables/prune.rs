//! What is deleted once it is old.

use anyhow::Result;
use chrono::{DateTime, Utc};

use crate::db::{Db, Store, now};

impl Store {
    /// Whether it was after this time that the install left the release that kept received files and revisions for
    /// ever.
    pub async fn was_upgraded_since(&self, time: DateTime<Utc>) -> Result<bool> {
        let sql = "SELECT quiet_until FROM notices WHERE topic = 'first start with expiry'";
        let Some(upgraded_at) = self.reader.link.value::<i64>(sql, &[]).await? else { return Ok(false) };
        let now = now();
        // It is in the future at the first start, and after the clock was put back.
        if upgraded_at > now {
            let sql =
                "UPDATE notices SET quiet_until = $1 WHERE topic = 'first start with expiry' AND quiet_until > $1";
            let tx = self.begin().await?;
            tx.link.execute(sql, &[&now]).await?;
            tx.commit().await?;
        }
        Ok(upgraded_at.min(now) >= time.timestamp_millis())
    }
    /// A handful at a time, so that nothing else waits long for the database.
    pub async fn prune(&self, before: DateTime<Utc>) -> Result<()> {
        loop {
            let mut tx = self.begin().await?;
            let may_be_more = tx.prune_a_handful(before).await?;
            tx.commit().await?;
            if !may_be_more {
                return Ok(());
            }
        }
    }
}

impl Db {
    async fn prune_a_handful(&mut self, before: DateTime<Utc>) -> Result<bool> {
        // Looking only at the oldest rows spares both an index on the time and a scan.
        let statements = [
            "DELETE FROM inbox WHERE received_at < $1
             AND id IN (SELECT id FROM inbox WHERE fate <> 'waiting' ORDER BY id LIMIT 500)",
            "DELETE FROM outbox WHERE queued_at < $1
             AND id IN (SELECT id FROM outbox WHERE state <> 'pending' ORDER BY id LIMIT 500)",
            // What a room's model no longer sees. The owner's own history is kept.
            "DELETE FROM history WHERE (session, position) IN (
                 SELECT history.session, position FROM sessions
                 JOIN history ON history.session = sessions.session AND position < history_from
                 WHERE history_from > 0 AND kind <> 'main' AND saved_at < $1 LIMIT 500)",
            "DELETE FROM history WHERE session IN (SELECT session FROM sessions WHERE kind = 'background' AND active_at < $1)",
            "DELETE FROM sessions WHERE kind = 'background' AND active_at < $1",
            "DELETE FROM turns WHERE ended_at < $1 AND id IN (SELECT id FROM turns ORDER BY id LIMIT 500)",
            "DELETE FROM jobs WHERE next_at IS NULL AND paused = 0 AND changed_at < $1",
            "DELETE FROM reminder_counts WHERE changed_at < $1",
            "DELETE FROM polls WHERE sent_at < $1",
            "DELETE FROM moderations WHERE changed_at < $1",
            "DELETE FROM approvals WHERE expires_at < $1",
            "DELETE FROM notices WHERE quiet_until < $1",
            "DELETE FROM open_questions WHERE asked_at < $1",
            "DELETE FROM permits WHERE expires_at < $1",
        ];
        let mut deleted = 0;
        for statement in statements {
            deleted += self.link.execute(statement, &[&before.timestamp_millis()]).await?;
        }
        if deleted == 0 {
            let sql = "DELETE FROM prompts WHERE saved_at < $1
                       AND fingerprint NOT IN (SELECT prompt FROM turns WHERE prompt IS NOT NULL)";
            self.link.execute(sql, &[&before.timestamp_millis()]).await?;
        }
        Ok(deleted > 0)
    }
}
