//! Sets aside the rows that queries could not read, and tells the owner of each once.

use std::{collections::HashSet, sync::Arc};

use anyhow::Result;
use pinchbot_store::DamagedRow;

use crate::{
    housekeeping::App,
    notice::{Language, plain},
    outbox,
};

const MAX_ROWS_NAMED: usize = 5;

pub(super) async fn set_damaged_rows_aside(app: &Arc<App>) {
    loop {
        let rows = app.store.newly_damaged().await;
        _ = app.wait_out("set damaged rows aside", || set_aside(app, &rows)).await;
        // A turn may be waiting for an approval that is now known to be lost.
        _ = app.wait_out("look for work", || app.queues.look_at_everything(&app.store)).await;
    }
}

async fn set_aside(app: &Arc<App>, rows: &[DamagedRow]) -> Result<()> {
    let mut change = app.change().await?;
    let mut chats = HashSet::new();
    let mut untold = Vec::new();
    for row in rows {
        chats.extend(change.db.set_aside(row).await?);
        if change.db.is_news(&format!("damaged {row}"), outbox::NEVER_AGAIN).await? {
            untold.push(row);
        }
    }
    for destination in chats {
        if let Some(account) = app.account(&destination.account) {
            let language = app.recipients_language(&change.db, account, &destination.recipient).await?;
            outbox::post(&mut change, account, destination.recipient, language.message_damaged()).await?;
        }
    }
    if !untold.is_empty() {
        outbox::tell_owner_of(&mut change, None, None, damage_notice(app.owners_language(None), &untold)).await?;
    }
    change.commit().await
}

fn damage_notice(language: Language, rows: &[&DamagedRow]) -> String {
    let mut names: Vec<_> = rows.iter().take(MAX_ROWS_NAMED).map(|row| plain(&row.to_string())).collect();
    if rows.len() > MAX_ROWS_NAMED {
        names.push(language.more_rows(rows.len() - MAX_ROWS_NAMED));
    }
    let notice = language.rows_damaged(&names.join(", "));
    if rows.iter().any(|row| matches!(row, DamagedRow::Grant(_))) {
        return format!("{notice}\n\n{}", language.grant_damaged());
    }
    notice
}
