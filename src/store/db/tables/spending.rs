//! Adds what a turn has cost to the usage figures and to the budgets.
//!
//! Every turn adds to the same totals, and on PostgreSQL holds those rows until its commit. So this is one round trip,
//! and it belongs last in its transaction.

use std::collections::BTreeMap;

use anyhow::Result;
use chrono::NaiveDate;
use pinchbot_base::scope::SessionKey;

use super::usage::ALL_CHATS;
use crate::{
    db::{Db, Param, each_of, rows},
    types::{Charge, Payer, Spent},
};

impl Db {
    /// `tokens` and `cost` are drawn from each budget. A budget has one row, which starts again each day.
    pub async fn add_spending(
        &mut self,
        day: NaiveDate,
        &Payer { chat, person, budgets }: &Payer<'_>,
        charges: &[Charge],
        tokens: u64,
        cost: f64,
    ) -> Result<()> {
        let day = day.to_string();
        let tokens = tokens.cast_signed();
        let usage = usage_rows(chat, charges);
        let by_person = person.filter(|_| !charges.is_empty()).map(|person| person_row(chat, person, charges));
        let mut params: Vec<&dyn Param> = vec![&day, &tokens, &cost];
        let mut statements = Vec::new();
        if !usage.is_empty() {
            statements.push(format!(
                "INSERT INTO usage (day, model, cause, chat, calls, input, cached, output, cost) VALUES {}
                 ON CONFLICT (day, chat, model, cause) DO UPDATE SET calls = usage.calls + excluded.calls,
                 input = usage.input + excluded.input, cached = usage.cached + excluded.cached,
                 output = usage.output + excluded.output, cost = usage.cost + excluded.cost",
                rows("($1, ?, ?, ?, ?, ?, ?, ?, ?)", usage.len(), params.len())
            ));
            for (key, counts, cost) in &usage {
                params.extend(each_of(key).chain(each_of(counts)));
                params.push(cost);
            }
        }
        if let Some((key, counts, cost)) = &by_person {
            statements.push(format!(
                "INSERT INTO usage_by_person AS earlier (day, chat, person, calls, input, cached, output, cost) VALUES {}
                 ON CONFLICT (day, chat, person) DO UPDATE SET calls = earlier.calls + excluded.calls,
                 input = earlier.input + excluded.input, cached = earlier.cached + excluded.cached,
                 output = earlier.output + excluded.output, cost = earlier.cost + excluded.cost",
                rows("($1, ?, ?, ?, ?, ?, ?, ?)", 1, params.len())
            ));
            params.extend(each_of(key).chain(each_of(counts)));
            params.push(cost);
        }
        if !budgets.is_empty() {
            statements.push(format!(
                "INSERT INTO purses (day, tokens, cost, purse) VALUES {} ON CONFLICT (purse) DO UPDATE SET day = $1,
                 tokens = $2 + CASE WHEN purses.day = $1 THEN purses.tokens ELSE 0 END,
                 cost = $3 + CASE WHEN purses.day = $1 THEN purses.cost ELSE 0 END,
                 raises = CASE WHEN purses.day = $1 THEN purses.raises ELSE 0 END",
                rows("($1, $2, $3, ?)", budgets.len(), params.len())
            ));
            params.extend(each_of(budgets));
        }
        self.link.execute_together(&statements, &params).await
    }
}

/// One row for the chat and one for all chats, for each model and cause. They are sorted, so that two turns never
/// each hold a row that the other waits for.
fn usage_rows<'a>(chat: &'a SessionKey, charges: &'a [Charge]) -> Vec<([&'a str; 3], [i64; 4], f64)> {
    let mut sums = BTreeMap::<_, Spent>::new();
    for Charge { model, cause, spent } in charges {
        for chat in [chat.as_str(), ALL_CHATS] {
            *sums.entry([model.as_str(), cause.as_str(), chat]).or_default() += *spent;
        }
    }
    sums.into_iter().map(|(key, spent)| row(key, spent)).collect()
}

fn person_row<'a>(chat: &'a SessionKey, person: &'a str, charges: &[Charge]) -> ([&'a str; 2], [i64; 4], f64) {
    let mut total = Spent::default();
    charges.iter().for_each(|charge| total += charge.spent);
    row([chat.as_str(), person], total)
}

fn row<Key>(key: Key, Spent { calls, input, cached, output, cost }: Spent) -> (Key, [i64; 4], f64) {
    (key, [calls, input, cached, output].map(u64::cast_signed), cost)
}
