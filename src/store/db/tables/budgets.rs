//! What each guest, group and owner has used today, for the budgets.

use anyhow::Result;
use chrono::NaiveDate;
use sqlx::AssertSqlSafe;

use crate::{
    Drawn,
    db::{Db, followed_by, rows},
};

impl Db {
    /// Each of these budgets that has been drawn on.
    pub async fn drawn(&self, day: NaiveDate, budgets: &[&str]) -> Result<Vec<Drawn>> {
        let day = day.to_string();
        let names = rows("?", budgets.len(), 1);
        let sql = format!("SELECT purse, tokens, cost, raises FROM purses WHERE day = $1 AND purse IN ({names})");
        let rows = self.link.rows(AssertSqlSafe(sql), &followed_by(&[&day], budgets)).await?;
        Ok(rows.into_iter().map(|(budget, tokens, cost, raises)| Drawn { budget, tokens, cost, raises }).collect())
    }

    /// Raises a budget once more for this day. `false` unless it has been raised exactly so many times before.
    pub async fn raise_budget(&mut self, day: NaiveDate, budget: &str, raises_before: i64) -> Result<bool> {
        let sql = "UPDATE purses SET raises = raises + 1 WHERE purse = $1 AND day = $2 AND raises = $3";
        Ok(self.link.execute(sql, &[&budget, &day.to_string(), &raises_before]).await? > 0)
    }
}
