//! Looks into a database without writing to it or migrating it, since an older bot may be running on it.

use anyhow::{Result, ensure};
use rusqlite::OpenFlags;
use secrecy::ExposeSecret;
use sqlx::{Connection, PgConnection};
use tokio::task::spawn_blocking;

use super::{Link, Location, migrations::MIGRATIONS, scan, sqlite};
use crate::{
    db::tables::apply_rows,
    types::{DamagedRow, Grants},
};

/// Fails if it is damaged, out of reach or too new. One that has yet to be made holds no grants.
pub async fn inspect(location: &Location) -> Result<Grants> {
    let mut grants = Grants::default();
    if let Some(link) = connect(location, sqlite::check).await? {
        apply_rows(&mut grants, link.rows("SELECT id, account, decision FROM grants ORDER BY id", &[]).await?);
    }
    Ok(grants)
}

/// Every row that the bot would have to leave out.
pub async fn find_damage(location: &Location) -> Result<Vec<DamagedRow>> {
    match connect(location, |_| Ok(())).await? {
        Some(link) => scan::damaged_rows(&link).await,
        None => Ok(Vec::new()),
    }
}

/// `None` if it has yet to be made.
async fn connect(location: &Location, check_file: fn(&rusqlite::Connection) -> Result<()>) -> Result<Option<Link>> {
    let (link, find_grants) = match location {
        Location::File(path) if !path.try_exists()? => return Ok(None),
        Location::File(path) => {
            ensure!(path.metadata()?.len() > 0, "it has been emptied");
            let connection = rusqlite::Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
            // The check reads the whole file, while other checks are being timed.
            let connection = spawn_blocking(move || check_file(&connection).map(|()| connection)).await??;
            (Link::Sqlite(connection.into()), "SELECT 1 FROM sqlite_master WHERE name = 'grants'")
        }
        Location::Server(url) => (
            Link::Postgres(PgConnection::connect(url.expose_secret()).await?.into()),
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
