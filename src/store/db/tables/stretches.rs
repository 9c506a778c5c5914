//! Reads a record in order.

use std::ops::RangeInclusive;

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_base::scope::SessionKey;
use pinchbot_common::{Envelope, UserId};
use sqlx::AssertSqlSafe;

use super::record::{RECORD_COLUMNS, read_recorded};
use crate::{
    Author, DamagedRow, End, MessageKind, RecordPosition, RecordedMessage, Stretch,
    db::{Db, Json, Param, each_of, storable, time},
};

/// The condition for the messages of a stretch, with the values of its parameters.
struct Condition {
    sql: String,
    bounds: [i64; 4],
    texts: Vec<String>,
}

impl Condition {
    fn of(chat: &SessionKey, stretch: &Stretch) -> Self {
        let Stretch { after, before, author, thread } = stretch;
        let bounds = [after.said_at.timestamp_millis(), after.id, before.said_at.timestamp_millis(), before.id];
        let mut sql = "chat = $5 AND (said_at, id) > ($1, $2) AND (said_at, id) < ($3, $4)".to_owned();
        let mut texts = vec![chat.0.clone()];
        match author {
            None => {}
            Some(Author::Bot) => sql += " AND is_ours = 1",
            Some(Author::Person(name)) => {
                // `LIKE` would take some characters of the name for wildcards.
                sql += " AND (author = $6 OR replace(lower(author_name), lower($6), '') <> lower(author_name))";
                texts.push(storable(name));
            }
        }
        if let Some(thread) = thread {
            texts.push(storable(thread.as_str()));
            sql += &format!(" AND thread = ${}", bounds.len() + texts.len());
        }
        Self { sql, bounds, texts }
    }

    fn params(&self) -> Vec<&dyn Param> {
        each_of(&self.bounds).chain(each_of(&self.texts)).collect()
    }

    /// The parameter that follows those of [`Self::params`].
    fn next_param(&self) -> String {
        format!("${}", self.bounds.len() + self.texts.len() + 1)
    }
}

fn order(from: End) -> &'static str {
    match from {
        End::Oldest => "said_at, id",
        End::Newest => "said_at DESC, id DESC",
    }
}

impl Db {
    pub async fn recorded(&self, id: i64) -> Result<Option<RecordedMessage>> {
        let sql = format!("SELECT {RECORD_COLUMNS} FROM record WHERE id = $1");
        Ok(self.link.row(AssertSqlSafe(sql), &[&id]).await?.map(read_recorded))
    }

    /// The messages nearest to one end, the nearest first.
    pub async fn read_stretch(
        &self,
        chat: &SessionKey,
        stretch: &Stretch,
        from: End,
        max: u32,
    ) -> Result<Vec<RecordedMessage>> {
        let condition = Condition::of(chat, stretch);
        let sql = format!(
            "SELECT {RECORD_COLUMNS} FROM record WHERE {} ORDER BY {} LIMIT {}",
            condition.sql,
            order(from),
            condition.next_param()
        );
        let max = i64::from(max);
        let rows = self.link.rows(AssertSqlSafe(sql), &[condition.params(), vec![&max]].concat()).await?;
        Ok(rows.into_iter().map(read_recorded).collect())
    }

    pub async fn count_stretch(&self, chat: &SessionKey, stretch: &Stretch) -> Result<usize> {
        let condition = Condition::of(chat, stretch);
        let sql = format!("SELECT count(*) FROM record WHERE {}", condition.sql);
        let count: Option<i64> = self.link.value(AssertSqlSafe(sql), &condition.params()).await?;
        Ok(count.unwrap_or_default().try_into()?)
    }

    /// The positions of the messages that follow the first `skipped` from one end, whoever wrote them and wherever.
    pub async fn positions_in_stretch(
        &self,
        chat: &SessionKey,
        stretch: &Stretch,
        from: End,
        skipped: u32,
        max: u32,
    ) -> Result<Vec<RecordPosition>> {
        let condition = Condition::of(chat, &Stretch { author: None, thread: None, ..stretch.clone() });
        let sql = format!(
            "SELECT said_at, id FROM record WHERE {} ORDER BY {} LIMIT $6 OFFSET $7",
            condition.sql,
            order(from)
        );
        let window = [i64::from(max), i64::from(skipped)];
        let params: Vec<_> = condition.params().into_iter().chain(each_of(&window)).collect();
        let rows = self.link.rows(AssertSqlSafe(sql), &params).await?;
        Ok(rows.into_iter().map(|(at, id)| RecordPosition { said_at: time(at), id }).collect())
    }

    /// The position of a person's last message within these times.
    pub async fn last_written(
        &self,
        chat: &SessionKey,
        author: &UserId,
        times: RangeInclusive<DateTime<Utc>>,
    ) -> Result<Option<RecordPosition>> {
        let sql = "SELECT said_at, id FROM record WHERE chat = $1 AND said_at BETWEEN $2 AND $3 AND author = $4
                   ORDER BY said_at DESC, id DESC LIMIT 1";
        let [start, end] = [times.start(), times.end()].map(DateTime::timestamp_millis);
        let row = self.link.row(sql, &[&chat.as_str(), &start, &end, &author.as_str()]).await?;
        Ok(row.map(|(at, id)| RecordPosition { said_at: time(at), id }))
    }

    /// Whether anyone but the bot has written after this position.
    pub async fn has_news(&self, chat: &SessionKey, after: RecordPosition) -> Result<bool> {
        let sql = "SELECT 1 FROM record WHERE chat = $1 AND (said_at, id) > ($2, $3) AND is_ours = 0
                   ORDER BY said_at, id LIMIT 1";
        self.link.finds(sql, &[&chat.as_str(), &after.said_at.timestamp_millis(), &after.id]).await
    }

    /// An agent's chats that have a record, each with the time of its last message, the latest first.
    pub async fn recorded_chats(&self, agent: &str) -> Result<Vec<(SessionKey, DateTime<Utc>)>> {
        // It jumps through the index from one chat to the next, where `GROUP BY` would read every message.
        let sql = "WITH RECURSIVE chats (name) AS (
                       SELECT min(chat) FROM record WHERE chat > $1 AND chat < $2
                       UNION ALL
                       SELECT (SELECT min(chat) FROM record WHERE chat > name AND chat < $2)
                       FROM chats WHERE name IS NOT NULL
                   )
                   SELECT name, (SELECT max(said_at) FROM record WHERE chat = name) AS latest
                   FROM chats WHERE name IS NOT NULL ORDER BY latest DESC, name";
        let [first, last] = SessionKey::bounds_of(agent);
        let rows = self.link.rows(sql, &[&first.as_str(), &last.as_str()]).await?;
        Ok(rows.into_iter().map(|(chat, latest)| (SessionKey(chat), time(latest))).collect())
    }

    /// The last message that the inbox still has from the place where a chat was last written in, with its account.
    pub async fn last_envelope(&self, chat: &SessionKey) -> Result<Option<(String, Envelope)>> {
        let sql = "SELECT id, account, envelope FROM inbox
                   WHERE envelope IS NOT NULL AND kind = $2 AND fate <> 'ours' AND session = (
                       SELECT coalesce(session, chat) FROM record WHERE chat = $1 AND is_ours = 0
                       ORDER BY said_at DESC, id DESC LIMIT 1
                   )
                   ORDER BY id DESC LIMIT 1";
        let row: Option<(i64, String, Json<Envelope>)> =
            self.link.row(sql, &[&chat.as_str(), &(MessageKind::Received as i64)]).await?;
        Ok(row.and_then(|(id, account, envelope)| Some((account, self.readable(envelope, || DamagedRow::Inbox(id))?))))
    }
}
