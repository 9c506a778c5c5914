//! What the models were paid for, summed by day, chat, model and cause.

use std::ops::AddAssign;

use anyhow::Result;
use chrono::NaiveDate;

use super::Db;
use crate::{model::Completion, scope::SessionKey};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Chat,
    Compaction,
    Boot,
}

impl Cause {
    fn as_str(self) -> &'static str {
        match self {
            Self::Chat => "chat",
            Self::Compaction => "compaction",
            Self::Boot => "boot",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spent {
    pub calls: u64,
    pub input: u64,
    pub cached: u64,
    pub output: u64,
    /// In dollars, for the models that have a price.
    pub cost: f64,
}

impl AddAssign for Spent {
    fn add_assign(&mut self, more: Self) {
        self.calls += more.calls;
        self.input += more.input;
        self.cached += more.cached;
        self.output += more.output;
        self.cost += more.cost;
    }
}

pub struct Charge {
    pub model: String,
    pub cause: Cause,
    pub spent: Spent,
}

impl Charge {
    pub fn new(completion: &Completion, cause: Cause) -> Self {
        // A server's figures are outside data, and sums of them must not overflow.
        let [input, cached, output] = [completion.usage.input, completion.usage.cached, completion.usage.output]
            .map(|tokens| tokens.min(u32::MAX.into()));
        let spent = Spent { calls: 1, input, cached, output, cost: completion.cost.unwrap_or_default() };
        Self { model: completion.model.clone(), cause, spent }
    }
}

impl Db {
    pub async fn charge(&mut self, day: NaiveDate, chat: &SessionKey, charge: &Charge) -> Result<()> {
        let sql = "INSERT INTO usage (day, chat, model, cause, calls, input, cached, output, cost)
                   VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT (day, chat, model, cause) DO UPDATE
                   SET calls = usage.calls + $5, input = usage.input + $6, cached = usage.cached + $7,
                       output = usage.output + $8, cost = usage.cost + $9";
        let Spent { calls, input, cached, output, cost } = charge.spent;
        let query =
            sqlx::query(sql).bind(day.to_string()).bind(chat.as_str()).bind(&charge.model).bind(charge.cause.as_str());
        let query =
            [calls, input, cached, output].into_iter().fold(query, |query, count| query.bind(count.cast_signed()));
        query.bind(cost).execute(&mut self.connection).await?;
        Ok(())
    }

    /// In one chat, or in all.
    pub async fn spent(&mut self, since: NaiveDate, chat: Option<&SessionKey>) -> Result<Spent> {
        macro_rules! sums {
            ($rest:literal) => {
                concat!(
                    "SELECT CAST(sum(calls) AS BIGINT), CAST(sum(input) AS BIGINT), CAST(sum(cached) AS BIGINT),
                     CAST(sum(output) AS BIGINT), sum(cost) FROM usage WHERE day >= $1 ",
                    $rest,
                    " HAVING count(*) > 0"
                )
            };
        }
        let query = match chat {
            Some(chat) => sqlx::query_as(sums!("AND chat = $2")).bind(since.to_string()).bind(chat.as_str()),
            None => sqlx::query_as(sums!("")).bind(since.to_string()),
        };
        let (calls, input, cached, output, cost) =
            query.fetch_optional(&mut self.connection).await?.unwrap_or_default();
        let [calls, input, cached, output] = [calls, input, cached, output].map(i64::unsigned_abs);
        Ok(Spent { calls, input, cached, output, cost })
    }
}
