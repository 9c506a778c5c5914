//! How often each guest has had the bot work in the last minute, on whichever node. The rows are never synced.

use anyhow::Result;
use pinchbot_common::UserId;

use super::{Db, now};

const WINDOW_MILLISECONDS: i64 = 60_000;

impl Db {
    /// Counts one more, unless the guest has had `most`.
    pub async fn admit(&mut self, account: &str, guest: &UserId, most: usize) -> Result<bool> {
        self.admit_at(&format!("{account} {guest}"), most, now()).await
    }

    pub(super) async fn admit_at(&mut self, who: &str, most: usize, at: i64) -> Result<bool> {
        let sql = "INSERT INTO paces (who, at) SELECT $1, $2 WHERE (SELECT count(*) FROM paces WHERE who = $1 AND at > $3) < $4";
        let query = sqlx::query(sql).bind(who).bind(at).bind(at - WINDOW_MILLISECONDS);
        let added = query.bind(i64::try_from(most).unwrap_or(i64::MAX)).execute(&mut self.connection).await?;
        if fastrand::u8(..) == 0 {
            sqlx::query("DELETE FROM paces WHERE at <= $1")
                .bind(at - WINDOW_MILLISECONDS)
                .execute(&mut self.connection)
                .await?;
        }
        Ok(added.rows_affected() > 0)
    }
}
