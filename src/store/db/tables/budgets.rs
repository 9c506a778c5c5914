//! What each guest, group and owner has used today, for the budgets.

use anyhow::Result;
use chrono::NaiveDate;
use sqlx::AssertSqlSafe;

use crate::db::{Db, followed_by, rows};

impl Db {
    /// Each of these budgets that has been drawn on, with its tokens and dollars.
    pub async fn drawn(&self, day: NaiveDate, budgets: &[&str]) -> Result<Vec<(String, i64, f64)>> {
        let day = day.to_string();
        let names = rows("?", budgets.len(), 1);
        let sql = format!("SELECT purse, tokens, cost FROM purses WHERE day = $1 AND purse IN ({names})");
        self.link.rows(AssertSqlSafe(sql), &followed_by(&[&day], budgets)).await
    }
}
