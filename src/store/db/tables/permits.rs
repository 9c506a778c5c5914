//! What `/elevated` and a first `/forget` permit.

use anyhow::Result;
use chrono::TimeDelta;

use crate::{
    Permit,
    db::{Db, now},
};

impl Db {
    pub async fn add_permit(&mut self, permit: Permit<'_>, lifetime: TimeDelta) -> Result<()> {
        let sql = "INSERT INTO permits (kind, holder, expires_at) VALUES ($1, $2, $3)
                   ON CONFLICT (kind, holder) DO UPDATE SET expires_at = $3";
        let (kind, holder) = key(permit);
        self.link.execute(sql, &[&kind, &holder, &(now() + lifetime.num_milliseconds())]).await.map(drop)
    }

    /// Uses the permit up. Returns whether there was one that had not expired.
    pub async fn take_permit(&mut self, permit: Permit<'_>) -> Result<bool> {
        let sql = "DELETE FROM permits WHERE kind = $1 AND holder = $2 AND expires_at > $3";
        let (kind, holder) = key(permit);
        Ok(self.link.execute(sql, &[&kind, &holder, &now()]).await? > 0)
    }
}

fn key(permit: Permit<'_>) -> (&'static str, String) {
    match permit {
        Permit::Elevation(session) => ("elevation", session.as_str().to_owned()),
        Permit::Forgetting(chat, person) => ("forgetting", format!("{} {person}", chat.as_str())),
    }
}
