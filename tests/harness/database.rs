//! With `PINCHBOT_TEST_POSTGRES=postgres://user@host:port`, each bot gets a fresh database on that server.

use std::env;

use sqlx::{AnyConnection, AssertSqlSafe, Connection, PgConnection};

use super::Bot;

pub fn postgres_server() -> Option<String> {
    env::var("PINCHBOT_TEST_POSTGRES").ok().filter(|server| !server.is_empty())
}

/// Returns its URL.
pub async fn fresh_database(server: &str) -> String {
    let name = format!("pinchbot_test_{:016x}", fastrand::u64(..));
    let mut connection = PgConnection::connect(&format!("{server}/postgres")).await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(format!("CREATE DATABASE {name}"))).execute(&mut connection).await.unwrap();
    format!("{server}/{name}")
}

impl Bot {
    pub fn database_url(&self) -> Option<&str> {
        self.env.get("DATABASE_URL").map(String::as_str).filter(|url| !url.is_empty())
    }

    /// Whichever kind it is.
    pub async fn database(&self) -> AnyConnection {
        sqlx::any::install_default_drivers();
        let file = format!("sqlite://{}", self.path("pinchbot.db").display());
        AnyConnection::connect(self.database_url().unwrap_or(&file)).await.unwrap()
    }

    /// The number that a query gives.
    pub async fn count_rows(&self, sql: &str) -> i64 {
        let mut database = self.database().await;
        let count = sqlx::query_scalar(AssertSqlSafe(sql)).fetch_one(&mut database).await.unwrap();
        database.close().await.unwrap();
        count
    }

    /// Returns once no message waits and all that was sent is ticked off, so that a kill repeats nothing.
    pub async fn wait_until_at_rest(&self) {
        let sql = "SELECT (SELECT count(*) FROM inbox WHERE fate = 'waiting')
                        + (SELECT count(*) FROM outbox WHERE state = 'pending')";
        super::eventually("the bot to come to rest", async || self.count_rows(sql).await == 0).await;
    }
}
