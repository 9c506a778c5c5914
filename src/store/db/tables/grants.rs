//! Who was let in or shut out at run time: a log of decisions, and the picture that they add up to.

use std::sync::{Arc, PoisonError};

use anyhow::Result;
use pinchbot_common::UserId;

use crate::{
    db::{Db, Json, now, to_json},
    types::{DamagedRow, Decision, Grants, RoomDecision},
};

impl Db {
    /// Only who has claimed the bot, which spares a short command the reading of every room.
    pub async fn claims(&self) -> Result<Grants> {
        let sql = r#"SELECT id, account, decision FROM grants WHERE decision LIKE '{"claim"%' ORDER BY id"#;
        let mut grants = Grants::default();
        apply_rows(&mut grants, self.link.rows(sql, &[]).await?).into_iter().for_each(|row| self.note_damage(row));
        Ok(grants)
    }

    pub async fn remember_locale(&mut self, platform: &str, person: &UserId, locale: &str) -> Result<()> {
        self.replace_locale(platform, person, Some(locale.to_owned())).await
    }

    pub async fn forget_locale(&mut self, platform: &str, person: &UserId) -> Result<()> {
        if self.grants().await?.locale(platform, person).is_none() {
            return Ok(());
        }
        self.replace_locale(platform, person, None).await
    }

    /// It takes the place of their last one, so that no one can fill the log by changing their language.
    async fn replace_locale(&mut self, platform: &str, person: &UserId, locale: Option<String>) -> Result<()> {
        let sql = "DELETE FROM grants WHERE account = $1 AND decision LIKE $2";
        let theirs = format!(r#"{{"locale":{{"person":{},%"#, to_json(person)?);
        self.link.execute(sql, &[&platform, &theirs]).await?;
        self.decide(platform, &Decision::Locale { person: person.clone(), locale }).await
    }

    /// As they were last read, for when the database cannot be.
    pub fn known_grants(&self) -> Arc<Grants> {
        self.grants.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Up to date with every process's decisions.
    pub async fn grants(&self) -> Result<Arc<Grants>> {
        let sql = "SELECT id, account, decision FROM grants WHERE id > $1 ORDER BY id";
        let mut grants = self.known_grants();
        let rows = self.link.rows(sql, &[&grants.read_through]).await?;
        if !rows.is_empty() {
            apply_rows(Arc::make_mut(&mut grants), rows).into_iter().for_each(|row| self.note_damage(row));
            self.keep_grants(grants.clone());
        }
        Ok(grants)
    }

    /// Unless later ones are known already.
    pub(crate) fn keep_grants(&self, grants: Arc<Grants>) {
        let mut known = self.grants.lock().unwrap_or_else(PoisonError::into_inner);
        if grants.read_through > known.read_through {
            *known = grants;
        }
    }

    /// The decision that it replaces is deleted, so that old texts are not kept.
    pub async fn decide_in_room(&mut self, account: &str, decision: RoomDecision) -> Result<()> {
        let replaced = self.grants().await?.rooms(account).and_then(|rooms| rooms.replaced_by(&decision));
        if let Some(id) = replaced {
            self.link.execute("DELETE FROM grants WHERE id = $1", &[&id]).await?;
        }
        self.decide(account, &Decision::InRoom(decision)).await
    }

    pub async fn decide(&mut self, account: &str, decision: &Decision) -> Result<()> {
        self.assert_everything_is_locked();
        let sql = "INSERT INTO grants (account, decision, made_at) VALUES ($1, $2, $3)";
        self.link.execute(sql, &[&account, &to_json(decision)?, &now()]).await.map(drop)
    }
}

/// Returns the rows that are damaged, and so left out.
pub(crate) fn apply_rows(grants: &mut Grants, rows: Vec<(i64, String, Json<Decision>)>) -> Vec<DamagedRow> {
    let mut damaged = Vec::new();
    for (id, account, decision) in rows {
        grants.read_through = id;
        match decision.0 {
            Some(decision) => grants.apply(id, account, decision),
            None => damaged.push(DamagedRow::Grant(id)),
        }
    }
    damaged
}
