//! The marks that keep what comes from another program from coming twice.

use std::collections::HashSet;

use anyhow::Result;
use pinchbot_common::Cursor;

use crate::db::Db;

/// The marks are cursors, under a name that no account can have.
const READER: &str = ":import";

impl Db {
    pub async fn imported(&self) -> Result<HashSet<String>> {
        Ok(self.cursors(READER).await?.into_iter().map(|cursor| cursor.name).collect())
    }

    pub async fn mark_imported(&mut self, name: String) -> Result<()> {
        self.move_cursor(READER, &Cursor { name, position: Some(String::new()) }).await
    }
}
