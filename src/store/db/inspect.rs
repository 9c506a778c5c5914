//! Looks into a database without writing to it or migrating it, since an older bot may be running on it.

use std::sync::Arc;

use anyhow::{Result, ensure};
use sqlx::ConnectOptions;

use super::{Link, Location, migrations::MIGRATIONS, postgres::Pool, scan, sqlite};
use crate::{
    db::tables::{apply_rows, read_outages},
    types::{DamagedRow, Grants, ModelOutage},
};

#[derive(PartialEq)]
enum Check {
    Schema,
    WholeFile,
}

/// Fails if it is damaged, out of reach or too new. One that has yet to be made holds no grants.
pub async fn inspect(location: &Location) -> Result<Grants> {
    let mut grants = Grants::default();
    if let Some(link) = connect(location, Check::WholeFile).await? {
        apply_rows(&mut grants, link.rows("SELECT id, account, decision FROM grants ORDER BY id", &[]).await?);
    }
    Ok(grants)
}

/// Every row that the bot would have to leave out.
pub async fn find_damage(location: &Location) -> Result<Vec<DamagedRow>> {
    match connect(location, Check::Schema).await? {
        Some(link) => scan::damaged_rows(&link).await,
        None => Ok(Vec::new()),
    }
}

/// The models that failed the bot when it last asked them. An older schema holds none.
pub async fn find_outages(location: &Location) -> Result<Vec<ModelOutage>> {
    let has_the_table = "SELECT 1 FROM _sqlx_migrations WHERE description = 'model outages'";
    match connect(location, Check::Schema).await? {
        Some(link) if link.finds(has_the_table, &[]).await? => read_outages(&link).await,
        _ => Ok(Vec::new()),
    }
}

/// `None` if it has yet to be made.
async fn connect(location: &Location, check: Check) -> Result<Option<Link>> {
    let (link, find_grants) = match location {
        Location::File(path) if !path.try_exists()? => return Ok(None),
        Location::File(path) => {
            ensure!(path.metadata()?.len() > 0, "it has been emptied");
            let mut connection = sqlite::options(path)?.read_only(true).connect().await?;
            if check == Check::WholeFile {
                sqlite::check(&mut connection).await?;
            }
            (Link::Sqlite(Arc::new(connection.into())), "SELECT 1 FROM sqlite_master WHERE name = 'grants'")
        }
        Location::Server(address) => (
            Link::Pool(Pool::new(address)),
            "SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'grants'",
        ),
    };
    if !link.finds(find_grants, &[]).await? {
        return Ok(None);
    }
    let applied: Option<i64> = link.value("SELECT count(*) FROM _sqlx_migrations", &[]).await?;
    ensure!(applied <= Some(MIGRATIONS.len().try_into()?), "a newer Pinchbot has used it");
    Ok(Some(link))
}
