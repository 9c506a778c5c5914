//! Reads every stored value as the bot would, to find the rows that it could not use.

use anyhow::Result;
use pinchbot_base::provenance::Provenance;
use pinchbot_common::Envelope;
use pinchbot_model::{Message, ToolSpec};
use pinchbot_workspace::Splice;
use serde::de::DeserializeOwned;
use sqlx::AssertSqlSafe;

use super::{Json, Link};
use crate::types::{
    Connection, DamagedRow, Decision, JobPlan, Line, MessageStatus, OutboundPart, Outcome, Preferences, Progress,
    Recipient, Request, Ticket, TurnRecord,
};

const ROWS_IN_A_PAGE: usize = 100;

/// The columns that make up a table's key.
#[derive(Clone, Copy)]
enum Key {
    Id(fn(i64) -> DamagedRow),
    Name(&'static str, fn(String) -> DamagedRow),
    Pair(&'static str, &'static str, fn(String, i64) -> DamagedRow),
}

struct Scan<'a> {
    link: &'a Link,
    found: Vec<DamagedRow>,
}

pub(crate) async fn damaged_rows(link: &Link) -> Result<Vec<DamagedRow>> {
    let mut scan = Scan { link, found: Vec::new() };
    let approval = Key::Name("code", DamagedRow::Approval);
    let history = Key::Pair("session", "position", |session, position| DamagedRow::History { session, position });
    let prompt = Key::Pair("chat", "fingerprint", |chat, fingerprint| DamagedRow::Prompt { chat, fingerprint });
    let inbox = Key::Id(DamagedRow::Inbox);
    let outbox = Key::Id(DamagedRow::Outbox);

    scan.json::<Request>("approvals", approval, "request").await?;
    scan.json::<Outcome>("approvals", approval, "outcome").await?;
    scan.json::<Connection>("connections", Key::Name("account", DamagedRow::Connection), "report").await?;
    scan.json::<Line>("console_lines", Key::Name("message", DamagedRow::ConsoleLine), "line").await?;
    scan.json::<Decision>("grants", Key::Id(DamagedRow::Grant), "decision").await?;
    scan.json::<Message>("history", history, "message").await?;
    scan.json::<Provenance>("history", history, "provenance").await?;
    scan.json::<Envelope>("inbox", inbox, "envelope").await?;
    scan.json::<Ticket>("inbox", inbox, "ticket").await?;
    scan.json::<Progress>("inbox", inbox, "progress").await?;
    scan.word("inbox", inbox, "fate", |status| MessageStatus::named(status).is_some()).await?;
    scan.json::<JobPlan>("jobs", Key::Id(DamagedRow::Job), "plan").await?;
    scan.json::<Recipient>("outbox", outbox, "recipient").await?;
    scan.json::<OutboundPart>("outbox", outbox, "CASE WHEN state IN ('pending', 'set aside') THEN parcel END").await?;
    let is_state = |state: &str| ["pending", "sent", "refused", "stopped", "set aside"].contains(&state);
    scan.word("outbox", outbox, "state", is_state).await?;
    scan.json::<(String, Vec<ToolSpec>)>("prompts", prompt, "body").await?;
    scan.json::<Splice>("revisions", Key::Id(DamagedRow::Revision), "splice").await?;
    scan.json::<Preferences>("sessions", Key::Name("session", DamagedRow::Session), "preferences").await?;
    scan.json::<TurnRecord>("turns", Key::Id(DamagedRow::Turn), "record").await?;

    scan.found.sort();
    scan.found.dedup();
    Ok(scan.found)
}

impl Scan<'_> {
    async fn json<T: DeserializeOwned + Send + Unpin>(&mut self, table: &str, key: Key, column: &str) -> Result<()> {
        self.column(table, key, column, |_: T| true).await
    }

    /// In quotes a word is JSON too.
    async fn word(&mut self, table: &str, key: Key, column: &str, is_known: fn(&str) -> bool) -> Result<()> {
        self.column(table, key, &format!("'\"' || {column} || '\"'"), |word: String| is_known(&word)).await
    }

    async fn column<T>(&mut self, table: &str, key: Key, column: &str, is_sound: impl Fn(T) -> bool) -> Result<()>
    where
        T: DeserializeOwned + Send + Unpin,
    {
        // Each page goes on from the name and number of the last row. A key that lacks one hands the parameter back.
        let (columns, after, order) = match key {
            Key::Id(_) => ("$1, id".to_owned(), "id > $2".to_owned(), "id".to_owned()),
            Key::Name(name, _) => (format!("{name}, $2"), format!("{name} > $1"), name.to_owned()),
            Key::Pair(name, number, _) => {
                (format!("{name}, {number}"), format!("({name}, {number}) > ($1, $2)"), format!("{name}, {number}"))
            }
        };
        let sql = format!(
            "SELECT {columns}, {column} FROM {table} WHERE {after} AND {column} IS NOT NULL
             ORDER BY {order} LIMIT {ROWS_IN_A_PAGE}"
        );
        let mut last = (String::new(), i64::MIN);
        loop {
            let page: Vec<(String, i64, Json<T>)> = self.link.rows(AssertSqlSafe(&*sql), &[&last.0, &last.1]).await?;
            let Some((name, number, _)) = page.last() else { return Ok(()) };
            last = (name.clone(), *number);
            for (name, number, value) in page {
                if !value.0.is_some_and(&is_sound) {
                    self.found.push(match key {
                        Key::Id(row) => row(number),
                        Key::Name(_, row) => row(name),
                        Key::Pair(_, _, row) => row(name, number),
                    });
                }
            }
        }
    }
}
