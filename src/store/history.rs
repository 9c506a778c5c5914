//! The turn log: each session's messages to and from the model.

use anyhow::Result;

use super::{Db, from_json, now, to_json};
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

    pub async fn append_history(&mut self, session: &SessionKey, position: i64, message: &Message) -> Result<()> {
        let query = sqlx::query("INSERT INTO history (session, position, message, saved_at) VALUES ($1, $2, $3, $4)");
        let query = query.bind(session.as_str()).bind(position).bind(to_json(message)?).bind(now());
        query.execute(&mut self.connection).await?;
        Ok(())
    }

    pub async fn cut_history(&mut self, session: &SessionKey, from: i64) -> Result<()> {
        let query = sqlx::query("DELETE FROM history WHERE session = $1 AND position >= $2");
        query.bind(session.as_str()).bind(from).execute(&mut self.connection).await?;
        Ok(())
    }
}
