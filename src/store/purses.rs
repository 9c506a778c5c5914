//! What each guest, group and owner has used today, for the budgets.

use anyhow::Result;
use chrono::NaiveDate;
use sqlx::AssertSqlSafe;

use super::{Db, Spent, rows};

impl Db {
    /// Each of these purses that has been drawn on, with its tokens and dollars.
    pub async fn drawn(&mut self, day: NaiveDate, purses: &[&str]) -> Result<Vec<(String, i64, f64)>> {
        let names = rows("?", purses.len(), 1);
        let sql = format!("SELECT purse, tokens, cost FROM purses WHERE day = $1 AND purse IN ({names})");
        let query = sqlx::query_as(AssertSqlSafe(sql)).bind(day.to_string());
        Ok(purses.iter().fold(query, |query, purse| query.bind(*purse)).fetch_all(&mut self.connection).await?)
    }

    /// A purse has one row, which starts again each day.
    pub async fn draw(&mut self, day: NaiveDate, purses: &[&str], spent: &Spent) -> Result<()> {
        let query = sqlx::query(AssertSqlSafe(format!(
            "INSERT INTO purses (day, tokens, cost, purse) VALUES {} ON CONFLICT (purse) DO UPDATE SET day = $1,
             tokens = $2 + CASE WHEN purses.day = $1 THEN purses.tokens ELSE 0 END,
             cost = $3 + CASE WHEN purses.day = $1 THEN purses.cost ELSE 0 END",
            rows("($1, $2, $3, ?)", purses.len(), 3)
        )));
        let query = query.bind(day.to_string()).bind(spent.tokens().cast_signed()).bind(spent.cost);
        purses.iter().fold(query, |query, purse| query.bind(*purse)).execute(&mut self.connection).await?;
        Ok(())
    }
}
