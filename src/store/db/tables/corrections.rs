//! Edits and deletions that wait to be carried into a session's history.

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_base::scope::SessionKey;
use pinchbot_common::MessageId;

use crate::db::{Db, storable, time};

/// A message that its author has changed, or that someone has deleted.
pub struct Correction {
    pub message: MessageId,
    /// When the message was first sent.
    pub said_at: DateTime<Utc>,
    /// `None` if it was deleted.
    pub new_text: Option<String>,
}

impl Db {
    pub async fn add_correction(&mut self, session: &SessionKey, correction: &Correction) -> Result<()> {
        let Correction { message, said_at, new_text } = correction;
        let sql = "INSERT INTO corrections (session, message, said_at, new_text) VALUES ($1, $2, $3, $4)";
        let new_text = new_text.as_deref().map(storable);
        self.link.execute(sql, &[&session.as_str(), &message.as_str(), &said_at.timestamp_millis(), &new_text]).await?;
        Ok(())
    }

    /// Oldest first, each with its id.
    pub async fn corrections(&self, session: &SessionKey) -> Result<Vec<(i64, Correction)>> {
        let sql = "SELECT id, message, said_at, new_text FROM corrections WHERE session = $1 ORDER BY id";
        let read = |(id, message, said_at, new_text): (_, String, _, _)| {
            (id, Correction { message: MessageId::new(message), said_at: time(said_at), new_text })
        };
        Ok(self.link.rows(sql, &[&session.as_str()]).await?.into_iter().map(read).collect())
    }

    /// Removes those up to this id. One whose message still waits for its turn stays, since that enters the history later.
    pub async fn remove_corrections(&mut self, session: &SessionKey, last: i64) -> Result<()> {
        let sql = "DELETE FROM corrections WHERE session = $1 AND id <= $2
                   AND message NOT IN (SELECT message FROM inbox WHERE session = $1 AND fate = 'waiting')";
        self.link.execute(sql, &[&session.as_str(), &last]).await.map(drop)
    }
}
