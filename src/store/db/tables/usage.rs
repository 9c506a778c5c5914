//! What the models were paid for, summed by day, chat, model, cause and person.

use anyhow::Result;
use chrono::NaiveDate;
use pinchbot_base::scope::SessionKey;
use sqlx::AssertSqlSafe;

use crate::{
    db::Db,
    types::{Breakdown, Spent},
};

/// The chat of the rows that hold the sum of all others.
pub(super) const ALL_CHATS: &str = "";
/// Given both ends of a range, SQLite reads only its days.
const LAST_DAY: &str = "9999-12-31";

impl Db {
    /// In one chat, or in all.
    pub async fn spent(&self, since: NaiveDate, chat: Option<&SessionKey>) -> Result<Spent> {
        let mut total = Spent::default();
        self.spent_by(Breakdown::Day, since, chat).await?.into_iter().for_each(|(_, spent)| total += spent);
        Ok(total)
    }

    /// Days in order, and anything else largest first.
    pub async fn spent_by(
        &self,
        by: Breakdown,
        since: NaiveDate,
        chat: Option<&SessionKey>,
    ) -> Result<Vec<(String, Spent)>> {
        self.first_spent_by(by, since, chat, u32::MAX).await
    }

    pub async fn first_spent_by(
        &self,
        by: Breakdown,
        since: NaiveDate,
        chat: Option<&SessionKey>,
        max: u32,
    ) -> Result<Vec<(String, Spent)>> {
        let column = by.name();
        let order = if by == Breakdown::Day { "day" } else { "sum(input + output) DESC" };
        let adds_up_chats = matches!(by, Breakdown::Chat | Breakdown::Person) && chat.is_none();
        let filter = if adds_up_chats { "chat <> $2" } else { "chat = $2" };
        let table = if by == Breakdown::Person { "usage_by_person" } else { "usage" };
        let sql = format!(
            "SELECT {column}, CAST(sum(calls) AS BIGINT), CAST(sum(input) AS BIGINT), CAST(sum(cached) AS BIGINT),
                    CAST(sum(output) AS BIGINT), sum(cost)
             FROM {table} WHERE day BETWEEN $1 AND $3 AND {filter} GROUP BY {column} ORDER BY {order} LIMIT {max}"
        );
        let since = since.to_string();
        let chat = chat.map_or(ALL_CHATS, SessionKey::as_str);
        let read = |(name, calls, input, cached, output, cost)| {
            let [calls, input, cached, output] = [calls, input, cached, output].map(i64::unsigned_abs);
            (name, Spent { calls, input, cached, output, cost })
        };
        let rows = self.link.rows(AssertSqlSafe(sql), &[&since, &chat, &LAST_DAY]).await?;
        Ok(rows.into_iter().map(read).collect())
    }
}
