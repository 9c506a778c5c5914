//! How the connections stand, and how much work waits.

use anyhow::Result;

use crate::{
    db::{Db, now, to_json},
    types::{Connection, DamagedRow},
};

/// Of the whole install, whichever node is asked.
pub struct Workload {
    pub received: i64,
    pub waiting: i64,
    pub queued: i64,
    pub unsent: i64,
    pub approvals: i64,
}

impl Db {
    pub async fn connections(&self) -> Result<Vec<Connection>> {
        let rows = self.link.rows("SELECT account, report FROM connections", &[]).await?;
        let read = |(account, report)| self.readable(report, || DamagedRow::Connection(account));
        Ok(rows.into_iter().filter_map(read).collect())
    }

    pub async fn save_connection(&mut self, connection: &Connection) -> Result<()> {
        let sql = "INSERT INTO connections (account, report) VALUES ($1, $2)
                   ON CONFLICT (account) DO UPDATE SET report = excluded.report";
        self.link.execute(sql, &[&connection.account, &to_json(connection)?]).await.map(drop)
    }

    pub async fn forget_connections(&mut self) -> Result<()> {
        self.link.run("DELETE FROM connections").await
    }

    pub async fn workload(&self) -> Result<Workload> {
        let sql =
            "SELECT (SELECT coalesce(max(id), 0) FROM inbox), (SELECT count(*) FROM inbox WHERE fate = 'waiting'),
                          (SELECT coalesce(max(id), 0) FROM outbox),
                          (SELECT count(*) FROM outbox WHERE state = 'pending'),
                          (SELECT count(*) FROM approvals WHERE outcome IS NULL AND expires_at > $1)";
        let (received, waiting, queued, unsent, approvals) = self.link.row(sql, &[&now()]).await?.unwrap_or_default();
        Ok(Workload { received, waiting, queued, unsent, approvals })
    }
}
