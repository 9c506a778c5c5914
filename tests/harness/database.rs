//! With `PINCHBOT_TEST_POSTGRES=postgres://user@host:port`, every bot gets an empty database on that server.
//!
//! The databases are reused, so there are only as many as have been in use at once.

use std::env;

use sqlx::{AnyConnection, AssertSqlSafe, Connection, PgConnection};

use super::{Bot, Postgres};

pub fn postgres_server() -> Option<String> {
    env::var("PINCHBOT_TEST_POSTGRES").ok().filter(|server| !server.is_empty())
}

/// An empty PostgreSQL database, which is no one else's until this is dropped.
pub struct Database {
    pub url: String,
    /// This connection holds the advisory lock that keeps other tests from taking the database.
    _reservation: Option<PgConnection>,
    _own_server: Option<Postgres>,
}

impl Database {
    /// Gets a database even where the rest of the suite runs on SQLite. Returns `None` if the test is left out.
    pub async fn postgres() -> Option<Self> {
        match Self::on_given_server().await {
            None => {
                Postgres::start().await.map(|own| Self { url: own.url(), _reservation: None, _own_server: Some(own) })
            }
            given => given,
        }
    }

    pub(super) async fn on_given_server() -> Option<Self> {
        let server = postgres_server()?;
        let mut keeper = PgConnection::connect(&format!("{server}/postgres")).await.unwrap();
        let mut number = 0;
        let lock = "SELECT pg_try_advisory_lock(hashtext('pinchbot_test'), $1)";
        while !sqlx::query_scalar::<_, bool>(lock).bind(number).fetch_one(&mut keeper).await.unwrap() {
            number += 1;
        }
        let name = format!("pinchbot_test_{number}");
        let known = "SELECT 1 FROM pg_database WHERE datname = $1";
        if sqlx::query(known).bind(&name).fetch_optional(&mut keeper).await.unwrap().is_none() {
            sqlx::raw_sql(AssertSqlSafe(format!("CREATE DATABASE {name}"))).execute(&mut keeper).await.unwrap();
        }
        let url = format!("{server}/{name}");
        let mut inside = PgConnection::connect(&url).await.unwrap();
        sqlx::raw_sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public").execute(&mut inside).await.unwrap();
        inside.close().await.unwrap();
        Some(Self { url, _reservation: Some(keeper), _own_server: None })
    }
}

impl Bot {
    pub fn database_url(&self) -> Option<&str> {
        self.env.get("DATABASE_URL").map(String::as_str).filter(|url| !url.is_empty())
    }

    /// Takes effect at the next start or command. An empty URL means SQLite.
    pub fn set_database_url(&mut self, url: &str) {
        self.set_env("DATABASE_URL", url);
    }

    /// Carries a stopped bot's SQLite database to the given server. Returns whether there is one.
    pub async fn move_to_given_server(&mut self) -> bool {
        let Some(database) = Database::on_given_server().await else { return false };
        self.set_database_url(&database.url);
        self.database = Some(database);
        // Moving a large database takes longer than `cli` waits.
        let moved = tokio::process::Command::from(self.command(&["db", "move"])).output().await.unwrap();
        assert!(moved.status.success(), "{moved:?}");
        true
    }

    /// Connects to the bot's database, whether that is SQLite or PostgreSQL.
    pub async fn database(&self) -> AnyConnection {
        self.try_database().await.unwrap()
    }

    pub async fn try_database(&self) -> sqlx::Result<AnyConnection> {
        sqlx::any::install_default_drivers();
        let file = format!("sqlite://{}", self.path("pinchbot.db").display());
        AnyConnection::connect(self.database_url().unwrap_or(&file)).await
    }

    /// Runs a query that gives one number.
    pub async fn count_rows(&self, sql: &str) -> i64 {
        let mut database = self.database().await;
        let count = sqlx::query_scalar(AssertSqlSafe(sql)).fetch_one(&mut database).await.unwrap();
        database.close().await.unwrap();
        count
    }

    /// Returns how many rows it changed.
    pub async fn run_sql(&self, sql: &str) -> u64 {
        let mut database = self.database().await;
        let changed = sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut database).await.unwrap().rows_affected();
        database.close().await.unwrap();
        changed
    }

    /// Returns once no message waits and all that was sent is marked as delivered, so that a kill repeats nothing.
    pub async fn wait_until_at_rest(&self) {
        let sql = "SELECT (SELECT count(*) FROM inbox WHERE fate = 'waiting')
                        + (SELECT count(*) FROM outbox WHERE state = 'pending')";
        super::eventually("the bot to come to rest", async || self.count_rows(sql).await == 0).await;
    }
}
