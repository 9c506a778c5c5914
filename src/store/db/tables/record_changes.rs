//! Every query that changes or deletes rows of the record, and those that find the rows.

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_base::scope::SessionKey;
use pinchbot_common::MessageId;
use sqlx::AssertSqlSafe;

use super::record::{RECORD_COLUMNS, read_recorded, source_number};
use crate::{
    RecordSize, RecordedMessage,
    db::{Db, Store, storable, time},
};

/// So that no other writer waits long for the database.
pub(super) const DELETED_AT_ONCE: usize = 200;

impl Db {
    /// The messages with this id in one chat's record, oldest first. Its bots and platforms may each use the id.
    pub async fn recorded_as(&self, chat: &SessionKey, message: &MessageId) -> Result<Vec<RecordedMessage>> {
        let sql = format!("SELECT {RECORD_COLUMNS} FROM record WHERE message = $1 AND chat = $2 ORDER BY said_at");
        let rows = self.link.rows(AssertSqlSafe(sql), &[&message.as_str(), &chat.as_str()]).await?;
        Ok(rows.into_iter().map(read_recorded).collect())
    }

    /// The messages with this id that an account has heard or sent, in any chat.
    pub async fn recorded_anywhere_as(&self, account: &str, message: &MessageId) -> Result<Vec<RecordedMessage>> {
        let sql = format!("SELECT {RECORD_COLUMNS} FROM record WHERE message = $1 AND account = $2");
        let rows = self.link.rows(AssertSqlSafe(sql), &[&message.as_str(), &account]).await?;
        Ok(rows.into_iter().map(read_recorded).collect())
    }

    /// Saves a stored message's text, source and session.
    pub async fn update_recorded(&mut self, message: &RecordedMessage) -> Result<()> {
        let sql = "UPDATE record SET text = $2, source = $3, session = nullif($4, chat) WHERE id = $1";
        let text = storable(&message.text);
        let source = source_number(message.source);
        self.link.execute(sql, &[&message.id, &text, &source, &message.session.as_str()]).await.map(drop)
    }

    pub async fn delete_recorded(&mut self, id: i64) -> Result<()> {
        self.link.execute("DELETE FROM record WHERE id = $1", &[&id]).await.map(drop)
    }

    pub(super) async fn erase_record(&mut self, chat: &SessionKey) -> Result<()> {
        self.link.execute("DELETE FROM record WHERE chat = $1", &[&chat.as_str()]).await.map(drop)
    }

    /// It asks for one chat at a time, so that no other read waits for the whole table to be counted.
    pub async fn record_sizes(&self) -> Result<Vec<RecordSize>> {
        let sql = "SELECT chat, count(*), min(said_at) FROM record
                   WHERE chat = (SELECT min(chat) FROM record WHERE chat > $1) GROUP BY chat";
        let mut sizes = Vec::new();
        let mut last = String::new();
        while let Some((chat, messages, oldest)) = self.link.row::<(String, i64, i64)>(sql, &[&last]).await? {
            last.clone_from(&chat);
            sizes.push(RecordSize { chat: SessionKey(chat), messages, oldest: time(oldest) });
        }
        Ok(sizes)
    }
}

impl Store {
    /// Deletes what a chat said before a time, and all but its latest `keep` messages.
    pub async fn trim_record(&self, chat: &SessionKey, before: DateTime<Utc>, keep: i64) -> Result<()> {
        // It deletes up to a message, and not a number of them, since another node may be doing the same.
        let sql = "SELECT said_at, id FROM record WHERE chat = $1 ORDER BY said_at DESC, id DESC LIMIT 1 OFFSET $2";
        let last_over_limit: Option<(i64, i64)> = self.reader.link.row(sql, &[&chat.as_str(), &keep]).await?;
        let last_expired = (before.timestamp_millis(), 0);
        let (said_at, id) = last_over_limit.map_or(last_expired, |it| it.max(last_expired));

        let sql = format!(
            "DELETE FROM record WHERE id IN (
                 SELECT id FROM record WHERE chat = $1 AND (said_at, id) <= ($2, $3)
                 ORDER BY said_at, id LIMIT {DELETED_AT_ONCE})"
        );
        loop {
            let tx = self.begin().await?;
            let deleted = tx.link.execute(AssertSqlSafe(sql.as_str()), &[&chat.as_str(), &said_at, &id]).await?;
            tx.commit().await?;
            if deleted < DELETED_AT_ONCE as u64 {
                return Ok(());
            }
        }
    }
}
