//! Sets aside the rows that queries could not read, and tells the owner of each once.

use std::{collections::HashSet, sync::Arc};

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_store::DamagedRow;

use super::App;
use crate::notice::plain;

const MAX_ROWS_NAMED: usize = 5;
const NEVER_AGAIN: TimeDelta = TimeDelta::days(36_500);

impl App {
    pub(super) async fn set_damaged_rows_aside(self: &Arc<Self>) {
        loop {
            let rows = self.store.newly_damaged().await;
            _ = self.wait_out("set damaged rows aside", || self.set_aside(&rows)).await;
            // A turn may be waiting for an approval that is now known to be lost.
            _ = self.wait_out("look for work", || self.look_at_everything()).await;
        }
    }

    async fn set_aside(self: &Arc<Self>, rows: &[DamagedRow]) -> Result<()> {
        let mut change = self.change().await?;
        let mut chats = HashSet::new();
        let mut untold = Vec::new();
        for row in rows {
            chats.extend(change.db.set_aside(row).await?);
            if change.db.is_news(&format!("damaged {row}"), NEVER_AGAIN).await? {
                untold.push(row);
            }
        }
        for destination in chats {
            if let Some(account) = self.account(&destination.account) {
                change.post(account, destination.recipient, self.language.message_damaged()).await?;
            }
        }
        if !untold.is_empty() {
            change.tell_owner_of(None, None, self.damage_notice(&untold)).await?;
        }
        change.commit().await
    }

    fn damage_notice(&self, rows: &[&DamagedRow]) -> String {
        let mut names: Vec<_> = rows.iter().take(MAX_ROWS_NAMED).map(|row| plain(&row.to_string())).collect();
        if rows.len() > MAX_ROWS_NAMED {
            names.push(self.language.more_rows(rows.len() - MAX_ROWS_NAMED));
        }
        let notice = self.language.rows_damaged(&names.join(", "));
        if rows.iter().any(|row| matches!(row, DamagedRow::Grant(_))) {
            return format!("{notice}\n\n{}", self.language.grant_damaged());
        }
        notice
    }
}
