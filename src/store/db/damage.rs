//! Rows whose JSON cannot be read, as a bad disk or an edit by hand leaves them.
//!
//! A query leaves such a row out and notes it. The bot then takes it off its queue and tells the owner. The row stays
//! in its table, so it is pruned and forgotten like any other.

use std::collections::BTreeMap;

use anyhow::Result;
use pinchbot_common::{Address, ChatId, Envelope};
use tokio::sync::watch;
use tracing::warn;

use super::{Db, Json, Store};
use crate::{
    MessageKind,
    types::{DamagedRow, Destination, MessageStatus, Recipient, Ticket},
};

/// The damaged rows that this process has met, each with whether it is still to be dealt with.
pub(crate) type Damage = watch::Sender<BTreeMap<DamagedRow, bool>>;

impl Store {
    /// Waits until a query meets damaged rows. Each is returned once.
    pub async fn newly_damaged(&self) -> Vec<DamagedRow> {
        _ = self.reader.damage.subscribe().wait_for(|rows| rows.values().any(|is_new| *is_new)).await;
        let mut new = Vec::new();
        self.reader.damage.send_modify(|rows| {
            new.extend(rows.iter_mut().filter_map(|(row, is_new)| std::mem::take(is_new).then(|| row.clone())));
        });
        new
    }
}

impl Db {
    /// The column's value. If it has none, its row is noted as damaged.
    pub(crate) fn readable<T>(&self, column: Json<T>, row: impl FnOnce() -> DamagedRow) -> Option<T> {
        if column.0.is_none() {
            self.note_damage(row());
        }
        column.0
    }

    pub(crate) fn note_damage(&self, row: DamagedRow) {
        if !self.damage.borrow().contains_key(&row) {
            warn!("a row of the database cannot be read, and is left out: {row}");
            self.damage.send_modify(|rows| _ = rows.insert(row, true));
        }
    }

    /// Takes a row off its queue, if it is on one. Returns the chat that now misses an answer, or a part of one.
    pub async fn set_aside(&mut self, row: &DamagedRow) -> Result<Option<Destination>> {
        match *row {
            DamagedRow::Inbox(id) => self.set_message_aside(id).await,
            DamagedRow::Outbox(id) => self.set_part_aside(id).await,
            DamagedRow::Job(id) => self.end_job(id).await.map(|()| None),
            _ => Ok(None),
        }
    }

    async fn set_message_aside(&mut self, id: i64) -> Result<Option<Destination>> {
        type Row = (String, String, i64, Json<Envelope>, Json<Ticket>);
        let sql = "SELECT account, chat, kind, envelope, ticket FROM inbox WHERE id = $1 AND fate = 'waiting'";
        let Some((account, chat, kind, envelope, ticket)): Option<Row> = self.link.row(sql, &[&id]).await? else {
            return Ok(None);
        };
        // Only its progress is damaged, so its turn begins again.
        if envelope.0.is_some() && ticket.0.is_some() {
            return Ok(None);
        }
        self.settle(id, MessageStatus::SetAside).await?;
        let address = envelope.0.map_or_else(|| Address::from(ChatId::new(chat)), |it| it.trusted.address);
        Ok((kind == MessageKind::Received as i64)
            .then_some(Destination { account, recipient: Recipient::Chat(address) }))
    }

    async fn set_part_aside(&mut self, id: i64) -> Result<Option<Destination>> {
        let sql = "UPDATE outbox SET state = 'set aside' WHERE id = $1 AND state = 'pending'
                   RETURNING account, recipient";
        let row: Option<(String, Json<Recipient>)> = self.link.row(sql, &[&id]).await?;
        Ok(row.and_then(|(account, recipient)| Some(Destination { account, recipient: recipient.0? })))
    }
}
