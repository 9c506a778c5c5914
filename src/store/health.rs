//! How the connections stand, and how much work waits.

use anyhow::Result;

use super::{Db, from_json, now, to_json};
use crate::health::Connection;

/// Of the whole install, whichever node is asked.
pub struct Workload {
    pub received: i64,
    pub waiting: i64,
    pub queued: i64,
    pub unsent: i64,
    pub approvals: i64,
}

impl Db {
    pub async fn connections(&mut self) -> Result<Vec<Connection>> {
        let query = sqlx::query_scalar("SELECT report FROM connections");
        query.fetch_all(&mut self.connection).await?.iter().map(|json: &String| from_json(json)).collect()
    }

    pub async fn save_connection(&mut self, connection: &Connection) -> Result<()> {
        let sql = "INSERT INTO connections (account, report) VALUES ($1, $2)
                   ON CONFLICT (account) DO UPDATE SET report = excluded.report";
        sqlx::query(sql).bind(&connection.account).bind(to_json(connection)?).execute(&mut self.connection).await?;
        Ok(())
    }

    pub async fn forget_connections(&mut self) -> Result<()> {
        self.run("DELETE FROM connections").await
    }

    pub async fn workload(&mut self) -> Result<Workload> {
        let sql =
            "SELECT (SELECT coalesce(max(id), 0) FROM inbox), (SELECT count(*) FROM inbox WHERE fate = 'waiting'),
                          (SELECT coalesce(max(id), 0) FROM outbox),
                          (SELECT count(*) FROM outbox WHERE state = 'pending'),
                          (SELECT count(*) FROM approvals WHERE outcome IS NULL AND expires_at > $1)";
        let (received, waiting, queued, unsent, approvals) =
            sqlx::query_as(sql).bind(now()).fetch_one(&mut self.connection).await?;
        Ok(Workload { received, waiting, queued, unsent, approvals })
    }
}
