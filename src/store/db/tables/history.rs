//! The turn log: each session's messages to and from the model.

use std::ops::RangeInclusive;

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_base::{
    provenance::{Provenance, Source},
    scope::SessionKey,
};
use pinchbot_model::Message;
use sqlx::AssertSqlSafe;

use super::gaps;
use crate::{
    db::{Db, Json, Param, ROWS_AT_ONCE, now, rows, to_json},
    types::DamagedRow,
};

/// A longer gap between two positions is a damaged number, and not that many lost rows.
const MAX_LOST_ROWS: i64 = 1000;

/// A session's messages, and where their text came from.
pub struct StoredHistory {
    /// One for each position.
    pub messages: Vec<Message>,
    /// By position. A message with none is trusted, unless its session is marked, and vouches for nothing.
    pub provenance: Vec<(i64, Provenance)>,
}

impl Db {
    /// The session's history from the position `from` on.
    pub async fn history(&self, session: &SessionKey, from: i64) -> Result<StoredHistory> {
        let sql = "SELECT position, message, provenance FROM history
                   WHERE session = $1 AND position >= $2 ORDER BY position";
        let rows: Vec<(i64, Json<Message>, Option<Json<Provenance>>)> =
            self.link.rows(sql, &[&session.as_str(), &from]).await?;
        let mut messages = Vec::with_capacity(rows.len());
        let mut provenance = Vec::new();
        for (position, message, stored) in rows {
            messages.push((position, message));
            if let Some(Json(read)) = stored {
                // Where it cannot be read, the worst is assumed.
                provenance.push((position, read.unwrap_or(Provenance::of(Source::Outside))));
            }
        }
        Ok(StoredHistory { messages: self.read_history(session, from, messages), provenance })
    }

    /// Oldest first.
    pub async fn latest_history(&self, session: &SessionKey, from: i64, max: i64) -> Result<Vec<Message>> {
        let sql = "SELECT position, message FROM history
                   WHERE session = $1 AND position >= $2 ORDER BY position DESC LIMIT $3";
        let mut rows = self.link.rows(sql, &[&session.as_str(), &from, &max]).await?;
        rows.reverse();
        let first = rows.first().map_or(from, |(position, _)| *position);
        Ok(self.read_history(session, first, rows))
    }

    /// A note stands in for each row that is damaged or gone.
    pub(crate) fn read_history(
        &self,
        session: &SessionKey,
        from: i64,
        rows: Vec<(i64, Json<Message>)>,
    ) -> Vec<Message> {
        let mut messages = Vec::with_capacity(rows.len());
        for (position, message) in rows {
            let expected = from + messages.len() as i64;
            if position - expected <= MAX_LOST_ROWS {
                messages.extend((expected..position).map(|_| None));
            }
            messages.push(self.readable(message, || DamagedRow::history(session, position)));
        }
        gaps::fill(messages)
    }

    /// `first` is the position of the first message.
    pub async fn append_history(
        &mut self,
        session: &SessionKey,
        first: i64,
        messages: &[Message],
        provenance: &[Provenance],
    ) -> Result<()> {
        let mut entries = Vec::new();
        for ((message, provenance), position) in messages.iter().zip(provenance).zip(first..) {
            let provenance = (*provenance != Provenance::default()).then(|| to_json(provenance)).transpose()?;
            entries.push((session, position, to_json(message)?, provenance));
            if entries.len() == ROWS_AT_ONCE {
                self.add_to_history(std::mem::take(&mut entries)).await?;
            }
        }
        self.add_to_history(entries).await
    }

    /// Each message with its position and its provenance, and already in its stored form.
    pub async fn add_to_history(&mut self, entries: Vec<(&SessionKey, i64, String, Option<String>)>) -> Result<()> {
        if entries.is_empty() {
            return Ok(());
        }
        let rows = rows("($1, ?, ?, ?, ?)", entries.len(), 1);
        let now = now();
        let sql = format!("INSERT INTO history (saved_at, session, position, message, provenance) VALUES {rows}");
        let mut params: Vec<&dyn Param> = vec![&now];
        for (session, position, message, provenance) in &entries {
            params.extend([&session.0 as &dyn Param, position, message, provenance]);
        }
        self.link.execute(AssertSqlSafe(sql), &params).await.map(drop)
    }

    /// The position of the last message that was saved before this time, or -1.
    pub async fn last_position_before(&self, session: &SessionKey, time: DateTime<Utc>) -> Result<i64> {
        let sql = "SELECT position FROM history WHERE session = $1 AND saved_at < $2 ORDER BY position DESC LIMIT 1";
        Ok(self.link.value(sql, &[&session.as_str(), &time.timestamp_millis()]).await?.unwrap_or(-1))
    }

    /// The next few rows after a position, also those that the model no longer sees. A damaged one has no message.
    pub async fn history_after(&self, session: &SessionKey, position: i64) -> Result<Vec<(i64, Option<Message>)>> {
        let sql =
            "SELECT position, message FROM history WHERE session = $1 AND position > $2 ORDER BY position LIMIT 100";
        let rows: Vec<(i64, Json<Message>)> = self.link.rows(sql, &[&session.as_str(), &position]).await?;
        Ok(rows.into_iter().map(|(position, Json(message))| (position, message)).collect())
    }

    /// Whether this very message is stored at one of these positions.
    pub async fn history_holds(
        &self,
        session: &SessionKey,
        positions: RangeInclusive<i64>,
        message: &Message,
    ) -> Result<bool> {
        let sql =
            "SELECT 1 FROM history WHERE session = $1 AND position >= $2 AND position <= $3 AND message = $4 LIMIT 1";
        self.link.finds(sql, &[&session.as_str(), positions.start(), positions.end(), &to_json(message)?]).await
    }

    /// Of its provenance only the source stays, since the rest quotes the old text.
    pub async fn rewrite_history(&mut self, session: &SessionKey, position: i64, message: &Message) -> Result<()> {
        let sql = "SELECT provenance FROM history WHERE session = $1 AND position = $2 AND provenance IS NOT NULL";
        let stored: Option<Json<Provenance>> = self.link.value(sql, &[&session.as_str(), &position]).await?;
        let source = stored.map(|Json(read)| read.map_or(Source::Outside, |it| it.source));
        let provenance = source.map(|source| to_json(&Provenance::of(source))).transpose()?;
        let sql = "UPDATE history SET message = $3, provenance = $4 WHERE session = $1 AND position = $2";
        self.link.execute(sql, &[&session.as_str(), &position, &to_json(message)?, &provenance]).await.map(drop)
    }

    pub async fn cut_history(&mut self, session: &SessionKey, from: i64) -> Result<()> {
        let sql = "DELETE FROM history WHERE session = $1 AND position >= $2";
        self.link.execute(sql, &[&session.as_str(), &from]).await.map(drop)
    }
}
