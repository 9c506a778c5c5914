//! How far each adapter has read.

use anyhow::Result;
use pinchbot_common::Cursor;

use super::Db;

impl Db {
    pub async fn cursors(&mut self, account: &str) -> Result<Vec<Cursor>> {
        let query = sqlx::query_as("SELECT name, position FROM cursors WHERE account = $1").bind(account);
        let rows = query.fetch_all(&mut self.connection).await?;
        Ok(rows.into_iter().map(|(name, position)| Cursor { name, position }).collect())
    }

    pub async fn move_cursor(&mut self, account: &str, cursor: &Cursor) -> Result<()> {
        let Some(position) = &cursor.position else {
            let query = sqlx::query("DELETE FROM cursors WHERE account = $1 AND name = $2");
            query.bind(account).bind(&cursor.name).execute(&mut self.connection).await?;
            return Ok(());
        };
        let sql = "INSERT INTO cursors (account, name, position) VALUES ($1, $2, $3)
                   ON CONFLICT (account, name) DO UPDATE SET position = excluded.position";
        sqlx::query(sql).bind(account).bind(&cursor.name).bind(position).execute(&mut self.connection).await?;
        Ok(())
    }
}
