//! How a waiting message's turn was last tried, and how often it has been to blame for a crash.

use anyhow::Result;

use super::Db;

/// It stays on disk only if the process dies before the turn comes to rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attempt {
    None,
    AmongOthers,
    Alone,
}

impl Db {
    pub async fn attempt(&mut self, id: i64) -> Result<Attempt> {
        let query = sqlx::query_scalar("SELECT attempt FROM inbox WHERE id = $1").bind(id);
        Ok(match query.fetch_optional(&mut self.connection).await? {
            Some(1_i64) => Attempt::AmongOthers,
            Some(2) => Attempt::Alone,
            _ => Attempt::None,
        })
    }

    pub async fn strikes(&mut self, id: i64) -> Result<i64> {
        let query = sqlx::query_scalar("SELECT strikes FROM inbox WHERE id = $1").bind(id);
        Ok(query.fetch_optional(&mut self.connection).await?.unwrap_or_default())
    }

    /// Returns how many strikes it now has.
    pub async fn note_attempt(&mut self, id: i64, attempt: Attempt, is_a_strike: bool) -> Result<i64> {
        let sql = "UPDATE inbox SET attempt = $2, strikes = strikes + $3 WHERE id = $1 AND fate = 'waiting' RETURNING strikes";
        let query = sqlx::query_scalar(sql).bind(id).bind(attempt as i64).bind(i64::from(is_a_strike));
        Ok(query.fetch_all(&mut self.connection).await?.pop().unwrap_or_default())
    }

    /// For a stop in good order or a lost database, which no message is to blame for.
    pub async fn forget_attempts(&mut self) -> Result<()> {
        self.run("UPDATE inbox SET attempt = 0 WHERE fate = 'waiting' AND attempt > 0").await
    }
}
