//! How far each adapter has read.

use anyhow::Result;
use pinchbot_common::Cursor;

use crate::db::Db;

impl Db {
    pub async fn cursors(&self, account: &str) -> Result<Vec<Cursor>> {
        let rows = self.link.rows("SELECT name, position FROM cursors WHERE account = $1", &[&account]).await?;
        Ok(rows.into_iter().map(|(name, position)| Cursor { name, position }).collect())
    }

    pub async fn move_cursor(&mut self, account: &str, cursor: &Cursor) -> Result<()> {
        let Some(position) = &cursor.position else {
            let sql = "DELETE FROM cursors WHERE account = $1 AND name = $2";
            return self.link.execute(sql, &[&account, &cursor.name]).await.map(drop);
        };
        let sql = "INSERT INTO cursors (account, name, position) VALUES ($1, $2, $3)
                   ON CONFLICT (account, name) DO UPDATE SET position = excluded.position";
        self.link.execute(sql, &[&account, &cursor.name, position]).await.map(drop)
    }
}
