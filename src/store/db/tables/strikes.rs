//! How a waiting message's turn was last tried, and how often it has been to blame for a crash.

use anyhow::Result;

use crate::db::{Db, Store};

/// It stays on disk only if the process dies before the turn comes to rest. Each such death leads to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attempt {
    None = 0,
    AmongOthers = 1,
    AmongOthersAgain = 3,
    AmongSome = 4,
    AmongFew = 5,
    Alone = 2,
}

impl Db {
    pub async fn attempt(&self, id: i64) -> Result<Attempt> {
        Ok(match self.link.value("SELECT attempt FROM inbox WHERE id = $1", &[&id]).await? {
            Some(1_i64) => Attempt::AmongOthers,
            Some(2) => Attempt::Alone,
            Some(3) => Attempt::AmongOthersAgain,
            Some(4) => Attempt::AmongSome,
            Some(5) => Attempt::AmongFew,
            _ => Attempt::None,
        })
    }

    pub async fn strikes(&self, id: i64) -> Result<i64> {
        Ok(self.link.value("SELECT strikes FROM inbox WHERE id = $1", &[&id]).await?.unwrap_or_default())
    }

    /// Returns how many strikes it now has.
    pub async fn note_attempt(&mut self, id: i64, attempt: Attempt, is_a_strike: bool) -> Result<i64> {
        let sql = "UPDATE inbox SET attempt = $2, strikes = strikes + $3 WHERE id = $1 AND fate = 'waiting' RETURNING strikes";
        Ok(self.link.value(sql, &[&id, &(attempt as i64), &i64::from(is_a_strike)]).await?.unwrap_or_default())
    }
}

impl Store {
    /// For a stop in good order or a lost database, which no message is to blame for.
    pub async fn forget_attempts(&self) -> Result<()> {
        let tx = self.begin().await?;
        tx.link.run("UPDATE inbox SET attempt = 0 WHERE fate = 'waiting' AND attempt > 0").await?;
        tx.commit().await
    }
}
