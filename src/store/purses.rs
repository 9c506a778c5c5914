//! What each guest, group and owner has used today, for the budgets.

use anyhow::Result;
use chrono::NaiveDate;

use super::{Db, Spent};

impl Db {
    /// In tokens and in dollars.
    pub async fn drawn(&mut self, day: NaiveDate, purse: &str) -> Result<(u64, f64)> {
        let query = sqlx::query_as("SELECT tokens, cost FROM purses WHERE purse = $1 AND day = $2").bind(purse);
        let (tokens, cost): (i64, f64) =
            query.bind(day.to_string()).fetch_optional(&mut self.connection).await?.unwrap_or_default();
        Ok((tokens.unsigned_abs(), cost))
    }

    /// A purse has one row, which starts again each day.
    pub async fn draw(&mut self, day: NaiveDate, purse: &str, spent: &Spent) -> Result<()> {
        let sql =
            "INSERT INTO purses (purse, day, tokens, cost) VALUES ($1, $2, $3, $4) ON CONFLICT (purse) DO UPDATE SET
                   tokens = $3 + CASE WHEN purses.day = $2 THEN purses.tokens ELSE 0 END,
                   cost = $4 + CASE WHEN purses.day = $2 THEN purses.cost ELSE 0 END, day = $2";
        let query = sqlx::query(sql).bind(purse).bind(day.to_string()).bind(spent.tokens().cast_signed());
        query.bind(spent.cost).execute(&mut self.connection).await?;
        Ok(())
    }
}
