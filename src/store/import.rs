//! Rows that come from another program, and the marks that keep them from coming twice.

use std::collections::HashSet;

use anyhow::Result;
use pinchbot_common::Cursor;
use sqlx::AssertSqlSafe;

use super::{Db, now, rows};
use crate::scope::SessionKey;

/// The marks are cursors, under a name that no account can have.
const READER: &str = ":import";

impl Db {
    pub async fn imported(&mut self) -> Result<HashSet<String>> {
        Ok(self.cursors(READER).await?.into_iter().map(|cursor| cursor.name).collect())
    }

    pub async fn mark_imported(&mut self, name: String) -> Result<()> {
        self.move_cursor(READER, &Cursor { name, position: Some(String::new()) }).await
    }

    /// Each with its position, and already in its stored form.
    pub async fn import_history(&mut self, messages: Vec<(&SessionKey, i64, String)>) -> Result<()> {
        if messages.is_empty() {
            return Ok(());
        }
        let rows = rows("(?, ?, ?, $1)", messages.len(), 1);
        let sql = format!("INSERT INTO history (session, position, message, saved_at) VALUES {rows}");
        let mut query = sqlx::query(AssertSqlSafe(sql)).bind(now());
        for (session, position, message) in messages {
            query = query.bind(session.as_str()).bind(position).bind(message);
        }
        query.execute(&mut self.connection).await?;
        Ok(())
    }
}
