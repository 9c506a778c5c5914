//! Every part that is to be sent. Each is ticked off by its own id.

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_common::{Address, Button, MessageId, Part, UserId};
use serde::{Deserialize, Serialize};

use super::{Db, from_json, now, time, to_json};

/// Parts in one lane go out in order, and no lane waits for another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lane {
    pub account: String,
    pub recipient: Recipient,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Recipient {
    Chat(Address),
    /// Someone whose direct chat has yet to be looked up.
    Person(UserId),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Parcel {
    pub part: Part,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reply_to: Option<MessageId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub buttons: Vec<Button>,
    /// The run of a job that has failed if this is refused.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<i64>,
}

pub struct Queued {
    pub id: i64,
    pub at: DateTime<Utc>,
    pub parcel: Parcel,
}

impl Db {
    pub async fn enqueue(&mut self, lane: &Lane, parcel: &Parcel) -> Result<()> {
        let sql =
            "INSERT INTO outbox (account, recipient, parcel, queued_at, state) VALUES ($1, $2, $3, $4, 'pending')";
        let query = sqlx::query(sql).bind(&lane.account).bind(to_json(&lane.recipient)?).bind(to_json(parcel)?);
        query.bind(now()).execute(&mut self.connection).await?;
        Ok(())
    }

    pub async fn next_in_lane(&mut self, lane: &Lane) -> Result<Option<Queued>> {
        let sql = "SELECT id, queued_at, parcel FROM outbox
                   WHERE account = $1 AND recipient = $2 AND state = 'pending' ORDER BY id LIMIT 1";
        let query = sqlx::query_as(sql).bind(&lane.account).bind(to_json(&lane.recipient)?);
        let row: Option<(i64, i64, String)> = query.fetch_optional(&mut self.connection).await?;
        row.map(|(id, at, parcel)| Ok(Queued { id, at: time(at), parcel: from_json(&parcel)? })).transpose()
    }

    pub async fn lanes_with_work(&mut self) -> Result<Vec<Lane>> {
        let sql = "SELECT DISTINCT account, recipient FROM outbox WHERE state = 'pending'";
        let rows: Vec<(String, String)> = sqlx::query_as(sql).fetch_all(&mut self.connection).await?;
        rows.into_iter().map(|(account, recipient)| Ok(Lane { account, recipient: from_json(&recipient)? })).collect()
    }

    /// Returns whether there were any parts to drop.
    pub async fn cancel_lane(&mut self, lane: &Lane) -> Result<bool> {
        let sql = "UPDATE outbox SET state = 'stopped', parcel = '' WHERE account = $1 AND recipient = $2 AND state = 'pending'";
        let query = sqlx::query(sql).bind(&lane.account).bind(to_json(&lane.recipient)?);
        Ok(query.execute(&mut self.connection).await?.rows_affected() > 0)
    }

    /// With the platform's id for the message, or its reason for refusing it.
    pub async fn tick_off(&mut self, id: i64, receipt: Result<&MessageId, &str>) -> Result<()> {
        let (state, receipt) = receipt.map_or_else(|reason| ("refused", reason), |message| ("sent", message.as_str()));
        let query = sqlx::query("UPDATE outbox SET state = $2, receipt = $3, parcel = '' WHERE id = $1");
        query.bind(id).bind(state).bind(receipt).execute(&mut self.connection).await?;
        Ok(())
    }
}
