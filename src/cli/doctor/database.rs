//! Checks that the database opens, that its rows can be read, and that its disk has free space.

use pinchbot_base::home::Home;
use pinchbot_store as store;
use pinchbot_store::{DamagedRow, Location};
use rustix::fs::statvfs;

use super::{Check, Finding};

const MIN_FREE_BYTES: u64 = 100 << 20;

const MAX_ROWS_NAMED: usize = 5;

pub fn server(error: Option<anyhow::Error>) -> Finding {
    match error {
        Some(error) => {
            Check("database").failed(format!("PostgreSQL: {error}"), "Check DATABASE_URL, and that the server is up.")
        }
        None => Check("database").ok("PostgreSQL answers"),
    }
}

pub fn file(home: &Home, error: Option<anyhow::Error>) -> Finding {
    let check = Check("database");
    let path = home.database();
    let free = statvfs(home.path()).map_or(u64::MAX, |disk| disk.f_bavail.saturating_mul(disk.f_frsize));
    if let Some(error) = error {
        return check.failed(
            format!("{}: {error}", path.display()),
            "Use the newest Pinchbot, as the bot's user. If the file is damaged, restore it from a backup, or move it \
             away to start with no history and no owner.",
        );
    }
    if free < MIN_FREE_BYTES {
        return check.warning(format!("Its disk has {} MB left", free >> 20), "Free some: a full disk stops the bot.");
    }
    match path.metadata() {
        Ok(file) => check.ok(format!("{} is sound, at {} KB", path.display(), file.len() >> 10)),
        Err(_) => check.skipped("It is made at the first start"),
    }
}

/// Reports the rows that cannot be read, if there are any.
pub async fn rows(location: &Location) -> Vec<Finding> {
    let check = Check("database");
    let rows = match store::find_damage(location).await {
        Ok(rows) if rows.is_empty() => return Vec::new(),
        Ok(rows) => rows,
        Err(error) => return vec![check.failed(format!("Its rows cannot be read: {error:#}"), "Restore a backup.")],
    };
    let describe = |rows: &[DamagedRow]| {
        let keys: Vec<_> = rows.iter().take(MAX_ROWS_NAMED).map(DamagedRow::key).collect();
        let more = if rows.len() > keys.len() { ", …" } else { "" };
        format!("{} in {} ({}{more})", rows.len(), rows[0].table(), keys.join(", "))
    };
    let tables: Vec<_> = rows.chunk_by(|one, next| one.table() == next.table()).map(describe).collect();
    vec![check.warning(
        format!("Some rows cannot be read: {}", tables.join("; ")),
        "The bot goes on without them, and `pinchbot restore` brings back a backup. Check the disk if more appear.",
    )]
}
