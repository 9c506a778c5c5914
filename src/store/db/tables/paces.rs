//! How often each guest has had the bot work in the last minute, on whichever node. The rows are never synced.

use anyhow::Result;
use pinchbot_common::UserId;

use crate::db::{Backend, Db, Link, now};

const WINDOW_MILLISECONDS: i64 = 60_000;

impl Db {
    /// Counts one more, unless the guest has had `max`.
    pub async fn admit(&self, account: &str, guest: &UserId, max: usize) -> Result<bool> {
        self.admit_turn(account, guest, None, max).await
    }

    /// A turn that is begun again, as after a crash, counts once.
    pub async fn admit_turn(&self, account: &str, guest: &UserId, turn: Option<i64>, max: usize) -> Result<bool> {
        self.admit_at(&format!("{account} {guest}"), turn.unwrap_or_else(|| fastrand::i64(..0)), max, now()).await
    }

    pub(crate) async fn admit_at(&self, who: &str, turn: i64, max: usize, at: i64) -> Result<bool> {
        // Rows from the future were written by a clock that has since been put back.
        let sql = "INSERT INTO paces (who, turn, at) SELECT $1, $2, $3
                   WHERE (SELECT count(DISTINCT turn) FROM paces WHERE who = $1 AND turn <> $2 AND at > $4 AND at < $5) < $6";
        let since = at - WINDOW_MILLISECONDS;
        let until = at + WINDOW_MILLISECONDS;
        let max = i64::try_from(max).unwrap_or(i64::MAX);
        let (own_link, _one_at_a_time) = match &*self.backend {
            // Only the reading connection has the table, so that counting waits for no sync.
            Backend::Sqlite(file) => (Some(Link::Sqlite(file.reader.clone())), None),
            Backend::Postgres(server) => (None, Some(server.lock_guest(who).await)),
        };
        let link = own_link.as_ref().unwrap_or(&self.link);
        let added = link.execute(sql, &[&who, &turn, &at, &since, &until, &max]).await?;
        if fastrand::u8(..) == 0 {
            link.execute("DELETE FROM paces WHERE at <= $1 OR at >= $2", &[&since, &until]).await?;
        }
        Ok(added > 0)
    }
}
