//! The record's search index. Triggers delete a segment when a message that it covers changes.

use anyhow::Result;
use pinchbot_base::scope::SessionKey;
use pinchbot_workspace::memory::{
    TERMS_VERSION,
    segment::{Block, EncodedSegment},
};
use sqlx::AssertSqlSafe;

use super::record::{RECORD_COLUMNS, read_recorded};
use crate::{
    RecordPosition, RecordedMessage, StoredSegment,
    db::{Db, Param, ROWS_AT_ONCE, each_of, followed_by, rows, time},
};

/// More than the blocks that a search picks can hold.
const MAX_MESSAGES_IN_BLOCKS: usize = 1000;
const NEW_MESSAGES_AT_ONCE: usize = 5000;

fn numbers(after: RecordPosition, last: RecordPosition) -> [i64; 4] {
    [after.said_at.timestamp_millis(), after.id, last.said_at.timestamp_millis(), last.id]
}

impl Db {
    /// A chat's finished segments of today's version, in order.
    pub async fn segments(&self, chat: &SessionKey) -> Result<Vec<StoredSegment>> {
        let sql = "SELECT id, after_at, after_id, last_at, last_id, messages, is_full, blocks FROM record_segments
                   WHERE chat = $1 AND version = $2 ORDER BY last_at, last_id";
        type Row = (i64, i64, i64, i64, i64, i64, i64, Vec<u8>);
        let rows: Vec<Row> = self.link.rows(sql, &[&chat.as_str(), &TERMS_VERSION]).await?;
        let segment = |(id, after_at, after_id, last_at, last_id, messages, is_full, blocks): Row| StoredSegment {
            id,
            after: RecordPosition { said_at: time(after_at), id: after_id },
            last: RecordPosition { said_at: time(last_at), id: last_id },
            messages: messages.try_into().unwrap_or_default(),
            is_full: is_full != 0,
            blocks,
        };
        Ok(rows.into_iter().map(segment).collect())
    }

    /// These few parts of each of a chat's segments: the segment's id, the part's number and its entries.
    pub async fn segment_parts(&self, chat: &SessionKey, parts: &[i64]) -> Result<Vec<(i64, i64, Vec<u8>)>> {
        let sql = format!(
            "SELECT segment, part, entries FROM record_terms
             WHERE segment IN (SELECT id FROM record_segments WHERE chat = $1) AND part IN ({})",
            rows("?", parts.len(), 1)
        );
        self.link.rows(AssertSqlSafe(sql), &followed_by(&[&chat.as_str()], parts)).await
    }

    /// The messages of these blocks, in order.
    pub async fn messages_in(&self, chat: &SessionKey, blocks: &[Block]) -> Result<Vec<RecordedMessage>> {
        // The order and the limit make either database use the index for each block.
        let one_block = format!(
            "SELECT * FROM (SELECT {RECORD_COLUMNS} FROM record
                 WHERE chat = $1 AND (said_at, id) >= (?, ?) AND (said_at, id) <= (?, ?)
                 ORDER BY said_at, id LIMIT {MAX_MESSAGES_IN_BLOCKS}) AS block"
        );
        let mut messages = Vec::new();
        for some in blocks.chunks(ROWS_AT_ONCE) {
            let sql = rows(&vec![&*one_block; some.len()].join(" UNION ALL "), 1, 1);
            let ends: Vec<i64> = some.iter().flat_map(|it| [it.first.0, it.first.1, it.last.0, it.last.1]).collect();
            let found = self.link.rows(AssertSqlSafe(sql), &followed_by(&[&chat.as_str()], &ends)).await?;
            messages.extend(found.into_iter().map(read_recorded));
        }
        messages.sort_by_key(RecordPosition::of);
        Ok(messages)
    }

    /// The highest id in any record, or 0.
    pub async fn last_recorded_id(&self) -> Result<i64> {
        Ok(self.link.value("SELECT coalesce(max(id), 0) FROM record", &[]).await?.unwrap_or_default())
    }

    /// The chats of the next few thousand messages after an id, each with the highest of its ids among them.
    pub async fn chats_recorded_after(&self, id: i64) -> Result<Vec<(SessionKey, i64)>> {
        let sql = format!(
            "SELECT chat, max(id) FROM (SELECT chat, id FROM record WHERE id > $1 ORDER BY id LIMIT {NEW_MESSAGES_AT_ONCE})
             AS later GROUP BY chat"
        );
        let rows: Vec<(String, i64)> = self.link.rows(AssertSqlSafe(sql), &[&id]).await?;
        Ok(rows.into_iter().map(|(chat, id)| (SessionKey(chat), id)).collect())
    }

    /// Adds an empty segment before its messages are read, so that a change to one of them deletes it. Returns its id.
    pub async fn begin_segment(
        &mut self,
        chat: &SessionKey,
        after: RecordPosition,
        last: RecordPosition,
    ) -> Result<i64> {
        // No other writer is then halfway through a change that has missed the segment.
        self.assert_everything_is_locked();
        let sql = "INSERT INTO record_segments (chat, after_at, after_id, last_at, last_id) VALUES ($1, $2, $3, $4, $5)
                   RETURNING id";
        Ok(self.link.value(sql, &followed_by(&[&chat.as_str()], &numbers(after, last))).await?.unwrap_or_default())
    }

    /// Fills a segment that was begun, and deletes those that it overlaps. `false` if it has been deleted meanwhile.
    pub async fn finish_segment(&mut self, id: i64, last: RecordPosition, segment: &EncodedSegment) -> Result<bool> {
        self.assert_everything_is_locked();
        let sql = "UPDATE record_segments SET blocks = $2, last_at = $3, last_id = $4, version = $5, messages = $6,
                   is_full = $7 WHERE id = $1";
        let last_at = last.said_at.timestamp_millis();
        let values = [last_at, last.id, TERMS_VERSION, segment.messages.try_into()?, segment.is_full.into()];
        if self.link.execute(sql, &followed_by(&[&id, &segment.blocks], &values)).await? == 0 {
            return Ok(false);
        }
        let sql = "DELETE FROM record_segments WHERE id IN (
                       SELECT other.id FROM record_segments AS own JOIN record_segments AS other ON other.chat = own.chat
                       WHERE own.id = $1 AND other.id <> $1
                       AND (other.last_at, other.last_id) > (own.after_at, own.after_id)
                       AND (other.after_at, other.after_id) < (own.last_at, own.last_id))";
        self.link.execute(sql, &[&id]).await?;

        // Every segment has as many parts, so this is one statement to prepare.
        let parts = &segment.parts;
        let values: Vec<_> = (0..parts.len()).map(|part| format!("($1, {part}, ${})", part + 2)).collect();
        let sql = format!("INSERT INTO record_terms (segment, part, entries) VALUES {}", values.join(", "));
        let params: Vec<&dyn Param> = [&id as &dyn Param].into_iter().chain(each_of(parts)).collect();
        self.link.execute(AssertSqlSafe(sql), &params).await.map(|_| true)
    }
}
