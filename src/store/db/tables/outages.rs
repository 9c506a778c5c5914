//! Which models are failing, so that every node and every command can say so.

use anyhow::Result;
use chrono::{DateTime, Utc};

use crate::{
    db::{Db, Link, storable, time},
    types::{ModelOutage, OutageCause},
};

pub(crate) async fn read_outages(link: &Link) -> Result<Vec<ModelOutage>> {
    let rows = link.rows("SELECT model, cause, detail, failed_at FROM model_outages ORDER BY model", &[]).await?;
    let read = |(model, cause, detail, failed_at): (String, String, String, i64)| {
        Some(ModelOutage { model, cause: OutageCause::named(&cause)?, detail, failed_at: time(failed_at) })
    };
    Ok(rows.into_iter().filter_map(read).collect())
}

impl Db {
    pub async fn model_outages(&self) -> Result<Vec<ModelOutage>> {
        read_outages(&self.link).await
    }

    /// A later failure, which another node has saved, stays.
    pub async fn save_outage(&mut self, outage: &ModelOutage) -> Result<()> {
        let sql = "INSERT INTO model_outages (model, cause, detail, failed_at) VALUES ($1, $2, $3, $4)
                   ON CONFLICT (model) DO UPDATE SET cause = $2, detail = $3, failed_at = $4
                   WHERE model_outages.failed_at < $4";
        let ModelOutage { model, cause, detail, failed_at } = outage;
        let failed_at = failed_at.timestamp_millis();
        self.link.execute(sql, &[&storable(model), &cause.as_str(), &storable(detail), &failed_at]).await.map(drop)
    }

    pub async fn end_outage(&mut self, model: &str, answered_at: DateTime<Utc>) -> Result<()> {
        let sql = "DELETE FROM model_outages WHERE model = $1 AND failed_at <= $2";
        self.link.execute(sql, &[&storable(model), &answered_at.timestamp_millis()]).await.map(drop)
    }

    /// A provider's words may quote the chat whose request it failed on.
    pub(super) async fn erase_outage_details(&mut self) -> Result<()> {
        self.link.run("UPDATE model_outages SET detail = ''").await
    }
}
