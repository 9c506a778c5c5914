//! Looks into a database without writing to it or migrating it, since an older bot may be running on it.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use sqlx::{AnyConnection, Connection, query_as, query_scalar};
use url::Url;

use super::MIGRATIONS;
use crate::store::{Grants, from_json};

/// Fails if the file is damaged or is too new. A missing one holds no grants.
pub async fn inspect(path: &Path) -> Result<Grants> {
    let mut grants = Grants::default();
    if !path.try_exists()? {
        return Ok(grants);
    }
    sqlx::any::install_default_drivers();
    let file = Url::from_file_path(path).map_err(|()| anyhow!("the path is not absolute"))?;
    let db = &mut AnyConnection::connect(&format!("sqlite://{}?mode=ro", file.path())).await?;
    let verdict: String = query_scalar("PRAGMA quick_check(1)").fetch_one(&mut *db).await?;
    ensure!(verdict == "ok", "it is damaged: {}", verdict.lines().last().unwrap_or_default());

    let tables: Vec<String> = query_scalar("SELECT name FROM sqlite_master").fetch_all(&mut *db).await?;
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
