//! The turn log: each session's messages to and from the model.

use anyhow::Result;
use sqlx::AssertSqlSafe;

use super::{Db, ROWS_AT_ONCE, from_json, now, rows, to_json};
use crate::{model::Message, scope::SessionKey};

impl Db {
    pub async fn history(&mut self, session: &SessionKey, from: i64) -> Result<Vec<Message>> {
        let sql = "SELECT message FROM history WHERE session = $1 AND position >= $2 ORDER BY position";
        let query = sqlx::query_scalar(sql).bind(session.as_str()).bind(from);
        query.fetch_all(&mut self.connection).await?.iter().map(|json: &String| from_json(json)).collect()
    }

    /// Oldest first.
    pub async fn latest_history(&mut self, session: &SessionKey, from: i64, most: i64) -> Result<Vec<Message>> {
        let sql = "SELECT message FROM history WHERE session = $1 AND position >= $2 ORDER BY position DESC LIMIT $3";
        let query = sqlx::query_scalar(sql).bind(session.as_str()).bind(from).bind(most);
        query.fetch_all(&mut self.connection).await?.iter().rev().map(|json: &String| from_json(json)).collect()
    }

    /// `first` is the position of the first message.
    pub async fn append_history(&mut self, session: &SessionKey, first: i64, messages: &[Message]) -> Result<()> {
        for (messages, first) in messages.chunks(ROWS_AT_ONCE).zip((first..).step_by(ROWS_AT_ONCE)) {
            let values = rows("($1, $2, ?, ?)", messages.len(), 2);
            let sql = format!("INSERT INTO history (session, saved_at, position, message) VALUES {values}");
            let mut query = sqlx::query(AssertSqlSafe(sql)).bind(session.as_str()).bind(now());
            for (message, position) in messages.iter().zip(first..) {
                query = query.bind(position).bind(to_json(message)?);
            }
            query.execute(&mut self.connection).await?;
        }
        Ok(())
    }

    pub async fn cut_history(&mut self, session: &SessionKey, from: i64) -> Result<()> {
        let query = sqlx::query("DELETE FROM history WHERE session = $1 AND position >= $2");
        query.bind(session.as_str()).bind(from).execute(&mut self.connection).await?;
        Ok(())
    }
}
