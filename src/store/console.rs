//! What the console keeps: its key, and the lines of its chat. Any node can show them.

use std::path::Path;

use anyhow::Result;
use chrono::{DateTime, NaiveDate, Utc};
use pinchbot_common::{Body, Button, MessageId};
use serde::{Deserialize, Serialize};

use super::{Db, Revision, Spent, from_json, storable, to_json};
use crate::{console::Key, scope::SessionKey};

const LINES_KEPT: i64 = 200;

#[derive(Debug, Serialize, Deserialize)]
pub struct Line {
    pub message: MessageId,
    pub at: DateTime<Utc>,
    pub said: Said,
    pub buttons: Vec<Vec<Button>>,
    pub reaction: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Said {
    /// By the owner.
    Typed(String),
    Sent(Body),
    /// By its title.
    Canvas(String),
}

impl Line {
    pub fn new(message: MessageId, said: Said) -> Self {
        Self { message, at: Utc::now(), said, buttons: Vec::new(), reaction: None }
    }
}

impl Db {
    pub async fn console_key(&mut self) -> Result<Option<Key>> {
        let query = sqlx::query_as("SELECT door, token FROM console_key");
        Ok(query.fetch_optional(&mut self.connection).await?.map(|(door, token)| Key { door, token }))
    }

    pub async fn set_console_key(&mut self, key: &Key) -> Result<()> {
        let sql = "INSERT INTO console_key (id, door, token) VALUES (1, $1, $2)
                   ON CONFLICT (id) DO UPDATE SET door = excluded.door, token = excluded.token";
        sqlx::query(sql).bind(&key.door).bind(&key.token).execute(&mut self.connection).await?;
        Ok(())
    }

    /// A repeat is ignored, and the oldest line makes way.
    pub async fn add_line(&mut self, session: &SessionKey, line: &Line, page: Option<&str>) -> Result<()> {
        let sql =
            "INSERT INTO console_lines (session, message, line, page) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
        let query = sqlx::query(sql).bind(session.as_str()).bind(line.message.as_str()).bind(to_json(line)?);
        query.bind(page.map(storable)).execute(&mut self.connection).await?;
        let sql = "DELETE FROM console_lines WHERE session = $1
                   AND id <= (SELECT id FROM console_lines WHERE session = $1 ORDER BY id DESC LIMIT 1 OFFSET $2)";
        sqlx::query(sql).bind(session.as_str()).bind(LINES_KEPT).execute(&mut self.connection).await?;
        Ok(())
    }

    /// Oldest first.
    pub async fn lines(&mut self, session: &SessionKey) -> Result<Vec<Line>> {
        let query = sqlx::query_scalar("SELECT line FROM console_lines WHERE session = $1 ORDER BY id");
        let rows: Vec<String> = query.bind(session.as_str()).fetch_all(&mut self.connection).await?;
        rows.iter().map(|json| from_json(json)).collect()
    }

    /// With its HTML, if it is a canvas.
    pub async fn line(&mut self, session: &SessionKey, message: &MessageId) -> Result<Option<(Line, Option<String>)>> {
        let query = sqlx::query_as("SELECT line, page FROM console_lines WHERE session = $1 AND message = $2");
        let query = query.bind(session.as_str()).bind(storable(message.as_str()));
        let row: Option<(String, Option<String>)> = query.fetch_optional(&mut self.connection).await?;
        row.map(|(line, page)| Ok((from_json(&line)?, page))).transpose()
    }

    pub async fn save_line(&mut self, line: &Line) -> Result<()> {
        let query = sqlx::query("UPDATE console_lines SET line = $2 WHERE message = $1").bind(line.message.as_str());
        query.bind(to_json(line)?).execute(&mut self.connection).await?;
        Ok(())
    }

    pub async fn remove_line(&mut self, message: &MessageId) -> Result<()> {
        let query = sqlx::query("DELETE FROM console_lines WHERE message = $1").bind(message.as_str());
        query.execute(&mut self.connection).await?;
        Ok(())
    }

    /// Newest first.
    pub async fn revisions_of(&mut self, agent: &str, path: &Path, most: i64) -> Result<Vec<Revision>> {
        let query =
            sqlx::query_scalar("SELECT id FROM revisions WHERE agent = $1 AND path = $2 ORDER BY id DESC LIMIT $3");
        let query = query.bind(agent).bind(storable(&path.to_string_lossy())).bind(most);
        let (ids, mut revisions): (Vec<i64>, _) = (query.fetch_all(&mut self.connection).await?, Vec::new());
        for id in ids {
            revisions.extend(self.revisions(id, 1).await?);
        }
        Ok(revisions)
    }

    /// The chats that have used the most tokens, with only their input, output and cost.
    pub async fn busiest_chats(&mut self, since: NaiveDate, most: i64) -> Result<Vec<(String, Spent)>> {
        let sql = "SELECT chat, CAST(sum(input) AS BIGINT), CAST(sum(output) AS BIGINT), sum(cost) FROM usage
                   WHERE day >= $1 GROUP BY chat ORDER BY sum(input + output) DESC LIMIT $2";
        let rows = sqlx::query_as(sql).bind(since.to_string()).bind(most).fetch_all(&mut self.connection).await?;
        let read = |(chat, input, output, cost): (String, i64, i64, f64)| {
            (chat, Spent { input: input.unsigned_abs(), output: output.unsigned_abs(), cost, ..Spent::default() })
        };
        Ok(rows.into_iter().map(read).collect())
    }
}
