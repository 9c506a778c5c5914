//! How far `/catchup` has brought each reader of a chat.

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_base::scope::SessionKey;

use crate::{
    RecordPosition,
    db::{Db, time},
};

impl Db {
    pub async fn caught_up_to(&self, chat: &SessionKey, reader: &str) -> Result<Option<RecordPosition>> {
        let sql = "SELECT said_at, record FROM catch_ups WHERE chat = $1 AND reader = $2";
        let row = self.link.row(sql, &[&chat.as_str(), &reader]).await?;
        Ok(row.map(|(at, id)| RecordPosition { said_at: time(at), id }))
    }

    pub async fn note_catch_up(&mut self, chat: &SessionKey, reader: &str, through: RecordPosition) -> Result<()> {
        let sql = "INSERT INTO catch_ups (chat, reader, said_at, record) VALUES ($1, $2, $3, $4)
                   ON CONFLICT (chat, reader) DO UPDATE SET said_at = $3, record = $4";
        let said_at = through.said_at.timestamp_millis();
        self.link.execute(sql, &[&chat.as_str(), &reader, &said_at, &through.id]).await.map(drop)
    }

    pub async fn prune_catch_ups(&mut self, before: DateTime<Utc>) -> Result<()> {
        self.link.execute("DELETE FROM catch_ups WHERE said_at < $1", &[&before.timestamp_millis()]).await.map(drop)
    }
}
