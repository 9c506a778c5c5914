//! How often each guest has had the bot work in the last minute, on whichever node. The rows are never synced.

use anyhow::Result;
use pinchbot_common::UserId;

use super::{Db, now};

const WINDOW_MILLISECONDS: i64 = 60_000;

impl Db {
    /// Counts one more, unless the guest has had `most`.
    pub async fn admit(&mut self, account: &str, guest: &UserId, most: usize) -> Result<bool> {
        self.admit_turn(account, guest, None, most).await
    }

    /// A turn that is begun again, as after a crash, counts once.
    pub async fn admit_turn(&mut self, account: &str, guest: &UserId, turn: Option<i64>, most: usize) -> Result<bool> {
        self.admit_at(&format!("{account} {guest}"), turn.unwrap_or_else(|| fastrand::i64(..0)), most, now()).await
    }

    pub(super) async fn admit_at(&mut self, who: &str, turn: i64, most: usize, at: i64) -> Result<bool> {
        let sql = "INSERT INTO paces (who, turn, at) SELECT $1, $2, $3
                   WHERE (SELECT count(DISTINCT turn) FROM paces WHERE who = $1 AND turn <> $2 AND at > $4) < $5";
        let query = sqlx::query(sql).bind(who).bind(turn).bind(at).bind(at - WINDOW_MILLISECONDS);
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
