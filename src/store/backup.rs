//! Copies SQLite's file while it is in use, and makes such a copy ready for use.

use std::path::Path;

use anyhow::{Context, Result};

use super::{Store, link::PATIENCE, sqlite, to_json};

impl Store {
    /// As it stands at one moment, without holding up a writer.
    pub async fn copy_file(file: &Path, to: &Path) -> Result<()> {
        let connection = sqlite::connect(file).await?;
        connection.busy_timeout(PATIENCE)?;
        connection.execute("VACUUM INTO ?1", [to.to_str().context("the path is not text")?])?;
        sqlite::close(connection)
    }

    /// Fails if it is damaged or too new. Pictures and unsent files are known by paths in the home that it came from.
    pub async fn adopt_file(file: &Path, old_home: &Path, home: &Path) -> Result<()> {
        let connection = sqlite::connect(file).await?;
        sqlite::check(&connection)?;
        let statements = [
            "UPDATE history SET message = replace(message, ?1, ?2) WHERE message LIKE '{\"picture\"%'",
            "UPDATE outbox SET parcel = replace(parcel, ?1, ?2) WHERE state = 'pending'",
            "UPDATE approvals SET request = replace(request, ?1, ?2) WHERE outcome IS NULL",
        ];
        let start =
            |home: &Path| to_json(&home.join("")).map(|json| format!("\"path\":{}", json.trim_end_matches('"')));
        for sql in statements.into_iter().filter(|_| old_home != home) {
            connection.execute(sql, [start(old_home)?, start(home)?])?;
        }
        sqlite::close(connection)
    }
}
