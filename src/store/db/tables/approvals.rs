//! What waits for the owner's yes or no.

use anyhow::Result;
use chrono::{DateTime, Utc};

use crate::{
    Approval,
    db::{Db, Json, now, time, to_json},
    types::{DamagedRow, Outcome, Request},
};

type Row = (String, String, Json<Request>, i64, Option<Json<Outcome>>);

impl Db {
    fn read_approval(&self, (code, account, request, expires_at, outcome): Row) -> Option<Approval> {
        let row = || DamagedRow::Approval(code.clone());
        let request = self.readable(request, row)?;
        let outcome = match outcome {
            Some(outcome) => Some(self.readable(outcome, row)?),
            None => None,
        };
        Some(Approval { code, account, request, expires_at: time(expires_at), outcome })
    }

    pub async fn add_approval(&mut self, approval: &Approval) -> Result<()> {
        let sql = "INSERT INTO approvals (code, account, request, expires_at) VALUES ($1, $2, $3, $4)";
        let request = to_json(&approval.request)?;
        let expires_at = approval.expires_at.timestamp_millis();
        self.link.execute(sql, &[&approval.code, &approval.account, &request, &expires_at]).await.map(drop)
    }

    pub async fn approval(&self, code: &str) -> Result<Option<Approval>> {
        let sql = "SELECT code, account, request, expires_at, outcome FROM approvals WHERE code = $1";
        Ok(self.link.row(sql, &[&code]).await?.and_then(|row| self.read_approval(row)))
    }

    /// The requests to let in a person or a group, answered or not, the latest first.
    pub async fn requests_to_come_in(&self, max: u32) -> Result<Vec<Approval>> {
        let sql = r#"SELECT code, account, request, expires_at, outcome FROM approvals
                     WHERE request LIKE '{"pair"%' OR request LIKE '{"room"%' ORDER BY expires_at DESC LIMIT $1"#;
        let rows = self.link.rows(sql, &[&i64::from(max)]).await?;
        Ok(rows.into_iter().filter_map(|row| self.read_approval(row)).collect())
    }

    pub async fn open_approvals(&self) -> Result<Vec<Approval>> {
        let sql = "SELECT code, account, request, expires_at, outcome FROM approvals
                   WHERE outcome IS NULL AND expires_at > $1 ORDER BY expires_at";
        Ok(self.link.rows(sql, &[&now()]).await?.into_iter().filter_map(|row| self.read_approval(row)).collect())
    }

    /// Returns whether it would have expired later.
    pub async fn expire_approval_by(&mut self, code: &str, latest: DateTime<Utc>) -> Result<bool> {
        let sql = "UPDATE approvals SET expires_at = $2 WHERE code = $1 AND expires_at > $2";
        Ok(self.link.execute(sql, &[&code, &latest.timestamp_millis()]).await? > 0)
    }

    /// Those that are still open, and those that are approved and wait for a turn.
    pub async fn actions_not_begun(&self) -> Result<Vec<Approval>> {
        let sql = r#"SELECT code, account, request, expires_at, outcome FROM approvals
                     WHERE ((outcome IS NULL AND expires_at > $1) OR outcome IN ($2, $3))
                     AND request LIKE '{"deed"%'"#;
        let rows =
            self.link.rows(sql, &[&now(), &to_json(&Outcome::Approved)?, &to_json(&Outcome::ApprovedForTask)?]).await?;
        Ok(rows.into_iter().filter_map(|row| self.read_approval(row)).collect())
    }

    pub async fn close_approval(&mut self, code: &str, outcome: &Outcome) -> Result<()> {
        self.assert_everything_is_locked();
        let sql = "UPDATE approvals SET outcome = $2 WHERE code = $1";
        self.link.execute(sql, &[&code, &to_json(outcome)?]).await.map(drop)
    }
}
