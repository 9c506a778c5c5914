//! The turn log: each session's messages to and from the model. It is only ever appended to.

use anyhow::Result;

use super::{Db, from_json, to_json};
use crate::{model::Message, scope::SessionKey};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    /// The position at which the model's view of the history begins.
    pub history_from: i64,
    /// The inbox row up to which chatter has been given to the model.
    pub heard_through: i64,
}

impl Db {
    pub async fn history(&mut self, session: &SessionKey) -> Result<(Marks, Vec<Message>)> {
        let query = sqlx::query_as("SELECT history_from, heard_through FROM sessions WHERE session = $1");
        let (history_from, heard_through) =
            query.bind(session.as_str()).fetch_optional(&mut self.connection).await?.unwrap_or_default();
        let sql = "SELECT message FROM history WHERE session = $1 AND position >= $2 ORDER BY position";
        let rows: Vec<String> =
            sqlx::query_scalar(sql).bind(session.as_str()).bind(history_from).fetch_all(&mut self.connection).await?;
        Ok((Marks { history_from, heard_through }, rows.iter().map(|json| from_json(json)).collect::<Result<_>>()?))
    }

    pub async fn append_history(&mut self, session: &SessionKey, position: i64, message: &Message) -> Result<()> {
        let query = sqlx::query("INSERT INTO history (session, position, message) VALUES ($1, $2, $3)");
        query.bind(session.as_str()).bind(position).bind(to_json(message)?).execute(&mut self.connection).await?;
        Ok(())
    }

    pub async fn set_marks(&mut self, session: &SessionKey, marks: Marks) -> Result<()> {
        let sql = "INSERT INTO sessions (session, history_from, heard_through) VALUES ($1, $2, $3)
                   ON CONFLICT (session) DO UPDATE SET history_from = $2, heard_through = $3";
        let query = sqlx::query(sql).bind(session.as_str()).bind(marks.history_from).bind(marks.heard_through);
        query.execute(&mut self.connection).await?;
        Ok(())
    }
}
