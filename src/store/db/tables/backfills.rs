//! The queries for filling the record from what was stored before there was one, and from an import.

use std::{collections::HashSet, ops::RangeInclusive};

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_base::{
    provenance::{Provenance, Source},
    scope::SessionKey,
};
use pinchbot_common::{Envelope, MessageId};
use pinchbot_model::Message;
use sqlx::AssertSqlSafe;

use super::record::{RECORD_COLUMNS, read_recorded, source_from, source_number};
use crate::{
    Backfill, MessageKind, MessageStatus, OldHistoryRow, OldInboxRow, RecordedMessage, Ticket,
    db::{Db, Json, storable, time},
};

impl Db {
    /// The inbox comes first, and then each session's history.
    pub async fn next_backfill(&self) -> Result<Option<Backfill>> {
        let sql = "SELECT session, next_row, last_row, asked_at, asked_source FROM backfills ORDER BY session LIMIT 1";
        let row: Option<(String, _, _, _, _)> = self.link.row(sql, &[]).await?;
        Ok(row.map(|(session, next_row, last_row, asked_at, source)| Backfill {
            session: (!session.is_empty()).then_some(SessionKey(session)),
            next_row,
            last_row,
            asked_at: time(asked_at),
            asked_source: source_from(source),
        }))
    }

    /// For a history of so many messages that was stored without passing through a chat.
    pub async fn add_backfill(&mut self, session: &SessionKey, messages: i64) -> Result<()> {
        let sql = "INSERT INTO backfills (session, next_row, last_row) VALUES ($1, 0, $2)
                   ON CONFLICT (session) DO UPDATE SET next_row = 0, last_row = $2";
        self.link.execute(sql, &[&session.as_str(), &(messages - 1)]).await.map(drop)
    }

    /// `false` if it no longer stands at `from`, because another node has moved it on or its chat was erased.
    pub async fn advance_backfill(&mut self, from: i64, to: &Backfill) -> Result<bool> {
        self.assert_everything_is_locked();
        let session = to.session.as_ref().map_or("", SessionKey::as_str);
        if to.next_row > to.last_row {
            let sql = "DELETE FROM backfills WHERE session = $1 AND next_row = $2";
            return Ok(self.link.execute(sql, &[&session, &from]).await? > 0);
        }
        let sql = "UPDATE backfills SET next_row = $3, asked_at = $4, asked_source = $5
                   WHERE session = $1 AND next_row = $2";
        let asked_at = to.asked_at.timestamp_millis();
        let source = source_number(to.asked_source);
        Ok(self.link.execute(sql, &[&session, &from, &to.next_row, &asked_at, &source]).await? > 0)
    }

    /// Oldest first.
    pub async fn old_inbox(&self, ids: RangeInclusive<i64>, max: i64) -> Result<Vec<OldInboxRow>> {
        let sql = "SELECT id, account, session, fate, kind, envelope, ticket FROM inbox
                   WHERE id >= $1 AND id <= $2 ORDER BY id LIMIT $3";
        type Row = (i64, String, String, String, i64, Option<Json<Envelope>>, Option<Json<Ticket>>);
        let read = |(id, account, session, status, kind, envelope, ticket): Row| OldInboxRow {
            id,
            account,
            session: SessionKey(session),
            status: MessageStatus::named(&status),
            is_internal: kind == MessageKind::Internal as i64,
            envelope: envelope.and_then(|it| it.0),
            task: ticket.and_then(|it| it.0).map(|ticket| ticket.task),
        };
        Ok(self.link.rows(sql, &[ids.start(), ids.end(), &max]).await?.into_iter().map(read).collect())
    }

    /// Oldest first, without the results of tools.
    pub async fn old_history(
        &self,
        session: &SessionKey,
        positions: RangeInclusive<i64>,
        max: i64,
    ) -> Result<Vec<OldHistoryRow>> {
        let sql = r#"SELECT position, message, provenance, saved_at FROM history
                     WHERE session = $1 AND position >= $2 AND position <= $3 AND message NOT LIKE '{"tool_result"%'
                     ORDER BY position LIMIT $4"#;
        type Row = (i64, Json<Message>, Option<Json<Provenance>>, i64);
        let read = |(position, message, provenance, saved_at): Row| OldHistoryRow {
            position,
            message: message.0,
            source: provenance.map(|it| it.0.map_or(Source::Outside, |provenance| provenance.source)),
            saved_at: time(saved_at),
        };
        let rows = self.link.rows(sql, &[&session.as_str(), positions.start(), positions.end(), &max]).await?;
        Ok(rows.into_iter().map(read).collect())
    }

    /// The session's messages whose text was dropped because their platform deleted them.
    pub async fn deleted_messages(&self, session: &SessionKey) -> Result<HashSet<MessageId>> {
        let sql = "SELECT message FROM inbox WHERE session = $1 AND envelope IS NULL AND note IS NULL";
        Ok(self.link.column::<String>(sql, &[&session.as_str()]).await?.into_iter().map(MessageId::new).collect())
    }

    /// The latest message in a chat's record that was said within these times, and whose text begins so.
    pub async fn recorded_with_opening(
        &self,
        chat: &SessionKey,
        times: RangeInclusive<DateTime<Utc>>,
        is_ours: bool,
        opening: &str,
    ) -> Result<Option<RecordedMessage>> {
        let sql = format!(
            "SELECT {RECORD_COLUMNS} FROM record WHERE chat = $1 AND said_at >= $2 AND said_at <= $3
             AND is_ours = $4 AND substr(text, 1, length($5)) = $5 ORDER BY said_at DESC LIMIT 1"
        );
        let [from, to] = [times.start(), times.end()].map(DateTime::timestamp_millis);
        let is_ours = i64::from(is_ours);
        let row =
            self.link.row(AssertSqlSafe(sql), &[&chat.as_str(), &from, &to, &is_ours, &storable(opening)]).await?;
        Ok(row.map(read_recorded))
    }
}
