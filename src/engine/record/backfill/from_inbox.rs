//! Reads the inbox into the record. It goes first, since it has each message whole and with its exact time.

use anyhow::Result;
use pinchbot_base::provenance::Source;
use pinchbot_common::{Envelope, Form};
use pinchbot_store::{Backfill, Db, MessageStatus, OldInboxRow, RecordedMessage};

use crate::{
    app::App,
    record::{
        changes::find,
        heard::{heard, is_a_message, source_of},
        sent::{asker_in, source_of_ours},
        words,
    },
};

const ROWS_AT_ONCE: i64 = 200;

pub(super) async fn read_some(app: &App, backfill: Backfill) -> Result<()> {
    // They are read inside the transaction, so that none is erased between being read and being recorded.
    let mut tx = app.store.begin().await?;
    let rows = tx.old_inbox(backfill.next_row..=backfill.last_row, ROWS_AT_ONCE).await?;
    let next_row = rows.last().map_or(backfill.last_row, |row| row.id).saturating_add(1);
    if !tx.advance_backfill(backfill.next_row, &Backfill { next_row, ..backfill.clone() }).await? {
        return Ok(());
    }
    let mut messages = Vec::new();
    let mut edits = Vec::new();
    for row in &rows {
        let Some(envelope) = &row.envelope else { continue };
        if row.status == Some(MessageStatus::Ours) {
            messages.push(sent_unasked(&tx, row, envelope).await?);
        } else if !was_shown(row) {
            continue;
        } else if envelope.trusted.form == Form::LateEdit {
            edits.push((row, envelope));
        } else {
            messages.extend(heard(&row.account, &row.session, envelope));
        }
    }
    messages.retain(|message| !message.text.is_empty());
    tx.add_to_record(&messages).await?;
    for (row, edit) in edits {
        apply_edit(&mut tx, row, edit).await?;
    }
    tx.commit().await
}

/// Whether it is a message of someone who is let in.
fn was_shown(row: &OldInboxRow) -> bool {
    let is_let_in = row.status.is_some_and(|status| status != MessageStatus::NotAllowed);
    is_let_in && !row.is_internal && row.task.as_ref().is_none_or(is_a_message)
}

async fn sent_unasked(db: &Db, row: &OldInboxRow, Envelope { trusted, content }: &Envelope) -> Result<RecordedMessage> {
    let may_be_exposed = db.session(&row.session).await?.exposed_at.is_some_and(|until| trusted.sent_at <= until);
    let source = source_of_ours(&row.session, may_be_exposed);
    Ok(RecordedMessage {
        account: row.account.clone(),
        address: Some(trusted.address.clone()),
        is_ours: true,
        asker: asker_in(&row.session, &trusted.sender.id),
        ..RecordedMessage::new(&row.session, trusted.sent_at, source, words::of_content(content))
    })
}

async fn apply_edit(db: &mut Db, row: &OldInboxRow, Envelope { trusted, content }: &Envelope) -> Result<()> {
    let Some(target) = &trusted.reply_to else { return Ok(()) };
    let found = find(db, &row.session.chat(), &row.account, &trusted.address.chat, &target.message).await?;
    let Some(old) = found else { return Ok(()) };
    let source = Source::max(old.source, source_of(&row.session, content));
    db.update_recorded(&RecordedMessage { text: words::of_content(content), source, ..old }).await
}
