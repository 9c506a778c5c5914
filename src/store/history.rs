//! The turn log: each session's messages to and from the model.

use anyhow::Result;
use sqlx::AssertSqlSafe;

use super::{Db, Param, ROWS_AT_ONCE, from_jsons, now, rows, to_json};
use crate::{model::Message, scope::SessionKey};

impl Db {
    pub async fn history(&self, session: &SessionKey, from: i64) -> Result<Vec<Message>> {
        let sql = "SELECT message FROM history WHERE session = $1 AND position >= $2 ORDER BY position";
        from_jsons(self.link.column(sql, &[&session.as_str(), &from]).await?)
    }

    /// Oldest first.
    pub async fn latest_history(&self, session: &SessionKey, from: i64, most: i64) -> Result<Vec<Message>> {
        let sql = "SELECT message FROM history WHERE session = $1 AND position >= $2 ORDER BY position DESC LIMIT $3";
        from_jsons(self.link.column(sql, &[&session.as_str(), &from, &most]).await?.into_iter().rev())
    }

    /// `first` is the position of the first message.
    pub async fn append_history(&mut self, session: &SessionKey, first: i64, messages: &[Message]) -> Result<()> {
        for (messages, first) in messages.chunks(ROWS_AT_ONCE).zip((first..).step_by(ROWS_AT_ONCE)) {
            let entries =
                messages.iter().zip(first..).map(|(message, position)| Ok((session, position, to_json(message)?)));
            self.add_to_history(entries.collect::<Result<_>>()?).await?;
        }
        Ok(())
    }

    /// Each message with its position, and already in its stored form.
    pub async fn add_to_history(&mut self, entries: Vec<(&SessionKey, i64, String)>) -> Result<()> {
        if entries.is_empty() {
            return Ok(());
        }
        let (rows, now) = (rows("($1, ?, ?, ?)", entries.len(), 1), now());
        let sql = format!("INSERT INTO history (saved_at, session, position, message) VALUES {rows}");
        let mut params: Vec<&dyn Param> = vec![&now];
        for (session, position, message) in &entries {
            params.extend([&session.0 as &dyn Param, position, message]);
        }
        self.link.execute(AssertSqlSafe(sql), &params).await.map(drop)
    }

    pub async fn cut_history(&mut self, session: &SessionKey, from: i64) -> Result<()> {
        let sql = "DELETE FROM history WHERE session = $1 AND position >= $2";
        self.link.execute(sql, &[&session.as_str(), &from]).await.map(drop)
    }
}
