//! What the console keeps: its key, the lines of its chat and the canvas pages. Any node can show them.

use anyhow::Result;
use pinchbot_base::scope::SessionKey;
use pinchbot_common::MessageId;

use crate::{
    db::{Db, Json, storable, to_json},
    types::{ConsoleKey, DamagedRow, Line},
};

const LINES_KEPT: i64 = 200;

impl Db {
    pub async fn console_key(&self) -> Result<Option<ConsoleKey>> {
        Ok(self
            .link
            .row("SELECT door, token FROM console_key", &[])
            .await?
            .map(|(path_prefix, token)| ConsoleKey { path_prefix, token }))
    }

    pub async fn set_console_key(&mut self, key: &ConsoleKey) -> Result<()> {
        let sql = "INSERT INTO console_key (id, door, token) VALUES (1, $1, $2)
                   ON CONFLICT (id) DO UPDATE SET door = excluded.door, token = excluded.token";
        self.link.execute(sql, &[&key.path_prefix, &key.token]).await.map(drop)
    }

    /// A repeat is ignored, and the oldest line makes way. A canvas stays until it is removed.
    pub async fn add_line(&mut self, session: &SessionKey, line: &Line, page: Option<&str>) -> Result<()> {
        let sql =
            "INSERT INTO console_lines (session, message, line, page) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
        self.link
            .execute(sql, &[&session.as_str(), &line.message.as_str(), &to_json(line)?, &page.map(storable)])
            .await?;
        let sql = "DELETE FROM console_lines WHERE session = $1 AND page IS NULL
                   AND id <= (SELECT id FROM console_lines WHERE session = $1 ORDER BY id DESC LIMIT 1 OFFSET $2)";
        self.link.execute(sql, &[&session.as_str(), &LINES_KEPT]).await.map(drop)
    }

    /// The latest, oldest first.
    pub async fn lines(&self, session: &SessionKey) -> Result<Vec<Line>> {
        let sql = "SELECT message, line FROM console_lines WHERE session = $1 ORDER BY id DESC LIMIT $2";
        Ok(self.read_lines(self.link.rows(sql, &[&session.as_str(), &LINES_KEPT]).await?.into_iter().rev()))
    }

    /// Newest first.
    pub async fn canvases(&self, session: &SessionKey) -> Result<Vec<Line>> {
        let sql = "SELECT message, line FROM console_lines WHERE session = $1 AND page IS NOT NULL ORDER BY id DESC";
        Ok(self.read_lines(self.link.rows(sql, &[&session.as_str()]).await?))
    }

    fn read_lines(&self, rows: impl IntoIterator<Item = (String, Json<Line>)>) -> Vec<Line> {
        rows.into_iter()
            .filter_map(|(message, line)| self.readable(line, || DamagedRow::ConsoleLine(message)))
            .collect()
    }

    pub async fn count_canvases(&self, session: &SessionKey) -> Result<i64> {
        let sql = "SELECT count(*) FROM console_lines WHERE session = $1 AND page IS NOT NULL";
        Ok(self.link.value(sql, &[&session.as_str()]).await?.unwrap_or_default())
    }

    pub async fn remove_canvas(&mut self, session: &SessionKey, message: &MessageId) -> Result<()> {
        let sql = "DELETE FROM console_lines WHERE session = $1 AND message = $2 AND page IS NOT NULL";
        self.link.execute(sql, &[&session.as_str(), &storable(message.as_str())]).await.map(drop)
    }

    /// With its HTML, if it is a canvas.
    pub async fn line(&self, session: &SessionKey, message: &MessageId) -> Result<Option<(Line, Option<String>)>> {
        let sql = "SELECT line, page FROM console_lines WHERE session = $1 AND message = $2";
        let row = self.link.row(sql, &[&session.as_str(), &storable(message.as_str())]).await?;
        Ok(row.and_then(|(line, page)| {
            Some((self.readable(line, || DamagedRow::ConsoleLine(message.to_string()))?, page))
        }))
    }

    pub async fn save_line(&mut self, line: &Line) -> Result<()> {
        let sql = "UPDATE console_lines SET line = $2 WHERE message = $1";
        self.link.execute(sql, &[&line.message.as_str(), &to_json(line)?]).await.map(drop)
    }

    pub async fn remove_line(&mut self, message: &MessageId) -> Result<()> {
        let sql = "DELETE FROM console_lines WHERE message = $1";
        self.link.execute(sql, &[&message.as_str()]).await.map(drop)
    }
}
