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
}
