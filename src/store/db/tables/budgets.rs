//! What each guest, group and owner has used today, for the budgets.

use anyhow::Result;
use chrono::NaiveDate;
use sqlx::AssertSqlSafe;

use crate::{
    db::{Db, followed_by, rows},
    types::Spent,
};

impl Db {
    /// Each of these budgets that has been drawn on, with its tokens and dollars.
    pub async fn drawn(&self, day: NaiveDate, budgets: &[&str]) -> Result<Vec<(String, i64, f64)>> {
        let day = day.to_string();
        let names = rows("?", budgets.len(), 1);
        let sql = format!("SELECT purse, tokens, cost FROM purses WHERE day = $1 AND purse IN ({names})");
        self.link.rows(AssertSqlSafe(sql), &followed_by(&[&day], budgets)).await
    }

    /// A budget has one row, which starts again each day.
    pub async fn draw(&mut self, day: NaiveDate, budgets: &[&str], spent: &Spent) -> Result<()> {
        let sql = format!(
            "INSERT INTO purses (day, tokens, cost, purse) VALUES {} ON CONFLICT (purse) DO UPDATE SET day = $1,
             tokens = $2 + CASE WHEN purses.day = $1 THEN purses.tokens ELSE 0 END,
             cost = $3 + CASE WHEN purses.day = $1 THEN purses.cost ELSE 0 END",
            rows("($1, $2, $3, ?)", budgets.len(), 3)
        );
        let day = day.to_string();
        let tokens = spent.budget_tokens().cast_signed();
        self.link.execute(AssertSqlSafe(sql), &followed_by(&[&day, &tokens, &spent.cost], budgets)).await.map(drop)
    }
}
