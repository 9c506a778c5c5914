//! Which lines of a room's files the bot wrote for whom. A line is known by its fingerprint.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
};

use anyhow::Result;
use pinchbot_base::scope::SessionKey;
use pinchbot_common::UserId;

use crate::db::{Db, storable};

fn read(fingerprints: &str) -> BTreeSet<i64> {
    fingerprints.split(' ').filter_map(|number| number.parse().ok()).collect()
}

impl Db {
    /// Each person who has lines in this file, with those lines.
    pub async fn lines_in_file(&self, chat: &SessionKey, path: &Path) -> Result<HashMap<UserId, BTreeSet<i64>>> {
        let sql = "SELECT person, fingerprints FROM room_lines WHERE chat = $1 AND path = $2";
        let rows: Vec<(String, String)> =
            self.link.rows(sql, &[&chat.as_str(), &storable(&path.to_string_lossy())]).await?;
        Ok(rows.into_iter().map(|(person, lines)| (UserId::new(person), read(&lines))).collect())
    }

    /// Each file in which this person has lines, with those lines.
    pub async fn lines_of_person(&self, chat: &SessionKey, person: &UserId) -> Result<Vec<(PathBuf, BTreeSet<i64>)>> {
        let sql = "SELECT path, fingerprints FROM room_lines WHERE chat = $1 AND person = $2";
        let rows: Vec<(String, String)> = self.link.rows(sql, &[&chat.as_str(), &person.as_str()]).await?;
        Ok(rows.into_iter().map(|(path, lines)| (path.into(), read(&lines))).collect())
    }

    pub async fn set_lines(
        &mut self,
        chat: &SessionKey,
        path: &Path,
        person: &UserId,
        lines: &BTreeSet<i64>,
    ) -> Result<()> {
        self.assert_everything_is_locked();
        let path = storable(&path.to_string_lossy());
        if lines.is_empty() {
            let sql = "DELETE FROM room_lines WHERE chat = $1 AND path = $2 AND person = $3";
            return self.link.execute(sql, &[&chat.as_str(), &path, &person.as_str()]).await.map(drop);
        }
        let sql = "INSERT INTO room_lines (chat, path, person, fingerprints) VALUES ($1, $2, $3, $4)
                   ON CONFLICT (chat, path, person) DO UPDATE SET fingerprints = $4";
        let lines = lines.iter().map(i64::to_string).collect::<Vec<_>>().join(" ");
        self.link.execute(sql, &[&chat.as_str(), &path, &person.as_str(), &lines]).await.map(drop)
    }
}
