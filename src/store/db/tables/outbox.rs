//! Every part that is to be sent. Each is marked as delivered by its own id.

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_common::{Address, ChatId, MessageId, ThreadId};
use sqlx::AssertSqlSafe;

use super::record::{Values, record_delivered};
use crate::{
    QueuedPart, RecordedMessage, Tries,
    db::{Db, Json, Param, ROWS_AT_ONCE, followed_by, now, rows, storable, time, to_json},
    types::{DamagedRow, Destination, OutboundPart, Recipient},
};

impl Db {
    /// Returns their ids, in order.
    pub async fn enqueue(&mut self, destination: &Destination, parts: &[OutboundPart]) -> Result<Vec<i64>> {
        // Or the parts of two answers could be sent mixed up.
        self.lock_destination(destination).await?;
        let recipient = to_json(&destination.recipient)?;
        let now = now();
        let mut ids = Vec::new();
        for parts in parts.iter().map(to_json).collect::<Result<Vec<_>>>()?.chunks(ROWS_AT_ONCE) {
            let sql = format!(
                "INSERT INTO outbox (account, recipient, queued_at, state, parcel) VALUES {} RETURNING id",
                rows("($1, $2, $3, 'pending', ?)", parts.len(), 3)
            );
            let params = followed_by(&[&destination.account, &recipient, &now], parts);
            ids.extend(self.link.column::<i64>(AssertSqlSafe(sql), &params).await?);
        }
        // They are given out in the order of the rows, but may come back in any.
        ids.sort_unstable();
        Ok(ids)
    }

    pub async fn next_unsent(&self, destination: &Destination) -> Result<Option<QueuedPart>> {
        let sql = "SELECT id, queued_at, parcel, failures, announced FROM outbox
                   WHERE account = $1 AND recipient = $2 AND state = 'pending' AND id > $3 ORDER BY id LIMIT 1";
        let recipient = to_json(&destination.recipient)?;
        let mut after = 0_i64;
        loop {
            let row: Option<(_, _, _, _, i64)> =
                self.link.row(sql, &[&destination.account, &recipient, &after]).await?;
            let Some((id, at, part, failures, announced)) = row else { return Ok(None) };
            if let Some(part) = self.readable(part, || DamagedRow::Outbox(id)) {
                let tries = Tries { failures, is_announced: announced != 0 };
                return Ok(Some(QueuedPart { id, at: time(at), part, tries }));
            }
            after = id;
        }
    }

    pub async fn count_unsent(&self, destination: &Destination) -> Result<i64> {
        let sql = "SELECT count(*) FROM outbox WHERE account = $1 AND recipient = $2 AND state = 'pending'";
        Ok(self.link.value(sql, &[&destination.account, &to_json(&destination.recipient)?]).await?.unwrap_or_default())
    }

    pub async fn destinations_with_work(&self) -> Result<Vec<Destination>> {
        let sql = "SELECT min(id), account, recipient FROM outbox WHERE state = 'pending' GROUP BY account, recipient";
        let read = |(id, account, recipient): (_, _, Json<Recipient>)| {
            Some(Destination { account, recipient: self.readable(recipient, || DamagedRow::Outbox(id))? })
        };
        Ok(self.link.rows(sql, &[]).await?.into_iter().filter_map(read).collect())
    }

    pub async fn save_tries(&mut self, id: i64, tries: Tries) -> Result<()> {
        let sql = "UPDATE outbox SET failures = $2, announced = $3 WHERE id = $1";
        self.link.execute(sql, &[&id, &tries.failures, &i64::from(tries.is_announced)]).await.map(drop)
    }

    /// Takes a destination's oldest part off the queue without reading it, and returns its id.
    pub async fn set_oldest_part_aside(&mut self, destination: &Destination) -> Result<Option<i64>> {
        let sql = "UPDATE outbox SET state = 'set aside' WHERE id = (
                       SELECT min(id) FROM outbox WHERE account = $1 AND recipient = $2 AND state = 'pending')
                   RETURNING id";
        self.link.value(sql, &[&destination.account, &to_json(&destination.recipient)?]).await
    }

    /// Returns whether there were any parts to drop.
    pub async fn cancel_unsent(&mut self, destination: &Destination) -> Result<bool> {
        self.assert_everything_is_locked();
        let sql = "UPDATE outbox SET state = 'stopped', parcel = '' WHERE account = $1 AND recipient = $2 AND state = 'pending'";
        Ok(self.link.execute(sql, &[&destination.account, &to_json(&destination.recipient)?]).await? > 0)
    }

    /// With where the part went, the platform's id for it, and what its chat's record is to keep of it.
    pub async fn mark_delivered(
        &mut self,
        id: i64,
        address: &Address,
        message: &MessageId,
        recorded: Option<&RecordedMessage>,
    ) -> Result<()> {
        let sql = "UPDATE outbox SET state = 'sent', receipt = $2, chat = $3, thread = $4, parcel = '' WHERE id = $1";
        let thread = address.thread.as_ref().map(ThreadId::to_string);
        let receipt = storable(message.as_str());
        let chat = address.chat.as_str();
        let mut params: Vec<&dyn Param> = vec![&id, &receipt, &chat, &thread];
        let mut statements = Vec::new();
        let values = recorded.map(Values::of);
        if let Some(values) = &values {
            statements.push(record_delivered(params.len()));
            params.extend(values.params());
        }
        statements.push(sql.to_owned());
        self.link.execute_together(&statements, &params).await
    }

    pub async fn mark_refused(&mut self, id: i64, reason: &str) -> Result<()> {
        let sql = "UPDATE outbox SET state = 'refused', receipt = $2, parcel = '' WHERE id = $1";
        self.link.execute(sql, &[&id, &storable(reason)]).await.map(drop)
    }

    /// The message's id or the reason that there is none, once the part no longer waits.
    pub async fn receipt(&self, id: i64) -> Result<Option<Result<MessageId, String>>> {
        let sql = "SELECT state, receipt FROM outbox WHERE id = $1 AND state <> 'pending'";
        let row: Option<(String, Option<String>)> = self.link.row(sql, &[&id]).await?;
        Ok(row.map(|(state, receipt)| match receipt {
            Some(message) if state == "sent" => Ok(MessageId::new(message)),
            reason => Err(reason.unwrap_or(state)),
        }))
    }

    /// Where a message is, if we sent it.
    pub async fn address_of_own_message(
        &self,
        account: &str,
        chat: &ChatId,
        message: &MessageId,
    ) -> Result<Option<Address>> {
        let sql = "SELECT thread FROM outbox WHERE account = $1 AND chat = $2 AND receipt = $3 AND state = 'sent'";
        let thread: Option<Option<String>> =
            self.link.value(sql, &[&account, &chat.as_str(), &message.as_str()]).await?;
        Ok(thread.map(|thread| Address { chat: chat.clone(), thread: thread.map(ThreadId::new) }))
    }

    pub async fn oldest_unsent(&self) -> Result<Option<DateTime<Utc>>> {
        let sql = "SELECT queued_at FROM outbox WHERE state = 'pending' ORDER BY queued_at LIMIT 1";
        Ok(self.link.value(sql, &[]).await?.map(time))
    }
}
