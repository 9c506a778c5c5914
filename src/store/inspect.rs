//! Looks into a database without writing to it or migrating it, since an older bot may be running on it.

use anyhow::{Result, anyhow, ensure};
use secrecy::ExposeSecret;
use sqlx::{AnyConnection, Connection, query_as, query_scalar};
use url::Url;

use super::{Grants, Location, from_json, migrations::MIGRATIONS};

/// Fails if it is damaged, out of reach or too new. One that has yet to be made holds no grants.
pub async fn inspect(location: &Location) -> Result<Grants> {
    sqlx::any::install_default_drivers();
    let mut grants = Grants::default();
    let (mut db, list_tables) = match location {
        Location::File(path) if !path.try_exists()? => return Ok(grants),
        Location::File(path) => {
            ensure!(path.metadata()?.len() > 0, "it has been emptied");
            let file = Url::from_file_path(path).map_err(|()| anyhow!("the path is not absolute"))?;
            let mut db = AnyConnection::connect(&format!("sqlite://{}?mode=ro", file.path())).await?;
            let verdict: String = query_scalar("PRAGMA quick_check(1)").fetch_one(&mut db).await?;
            ensure!(verdict == "ok", "it is damaged: {}", verdict.lines().last().unwrap_or_default());
            (db, "SELECT name FROM sqlite_master")
        }
        Location::Server(url) => (
            AnyConnection::connect(url.expose_secret()).await?,
            "SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()",
        ),
    };
    let db = &mut db;
    let tables: Vec<String> = query_scalar(list_tables).fetch_all(&mut *db).await?;
    if tables.iter().any(|name| name == "grants") {
        let applied: i64 = query_scalar("SELECT count(*) FROM _sqlx_migrations").fetch_one(&mut *db).await?;
        ensure!(usize::try_from(applied)? <= MIGRATIONS.len(), "a newer Pinchbot has used it");
        let rows: Vec<(i64, String, String)> =
            query_as("SELECT id, account, decision FROM grants ORDER BY id").fetch_all(db).await?;
        for (id, account, decision) in rows {
            grants.apply(id, account, from_json(&decision)?);
        }
    }
    Ok(grants)
}
