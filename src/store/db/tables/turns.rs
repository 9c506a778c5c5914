//! What each turn sent and said, so that the bot can explain itself later.

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_base::scope::SessionKey;
use pinchbot_model::{Message, ToolSpec};

use crate::{
    PastTurn,
    db::{Db, now, to_json},
    types::{DamagedRow, TurnRecord},
};

impl Db {
    pub async fn add_turn(
        &mut self,
        id: i64,
        session: &SessionKey,
        prompt: Option<i64>,
        record: &TurnRecord,
    ) -> Result<()> {
        let sql = "INSERT INTO turns (id, session, prompt, record, ended_at) VALUES ($1, $2, $3, $4, $5)";
        self.link.execute(sql, &[&id, &session.as_str(), &prompt, &to_json(record)?, &now()]).await.map(drop)
    }

    pub async fn note_joining(&mut self, id: i64, turn: i64) -> Result<()> {
        self.link.execute("UPDATE inbox SET turn = $2 WHERE id = $1", &[&id, &turn]).await.map(drop)
    }

    pub async fn keep_prompt(
        &mut self,
        chat: &SessionKey,
        fingerprint: i64,
        system: &str,
        tools: &[ToolSpec],
    ) -> Result<()> {
        let sql = "SELECT 1 FROM prompts WHERE chat = $1 AND fingerprint = $2";
        if !self.link.finds(sql, &[&chat.as_str(), &fingerprint]).await? {
            // Another of the chat's sessions may be adding it too.
            let sql = "INSERT INTO prompts (chat, fingerprint, body, saved_at) VALUES ($1, $2, $3, $4)
                       ON CONFLICT DO NOTHING";
            self.link.execute(sql, &[&chat.as_str(), &fingerprint, &to_json(&(system, tools))?, &now()]).await?;
        }
        Ok(())
    }

    pub async fn turn_record(&self, id: i64) -> Result<Option<TurnRecord>> {
        let record = self.link.value("SELECT record FROM turns WHERE id = $1", &[&id]).await?;
        Ok(record.and_then(|record| self.readable(record, || DamagedRow::Turn(id))))
    }

    /// The session's turns that have failed since this time, each with its id. A damaged one is left out.
    pub async fn failed_turns(&self, session: &SessionKey, since: DateTime<Utc>) -> Result<Vec<(i64, TurnRecord)>> {
        let sql = "SELECT id, record FROM turns
                   WHERE id IN (SELECT id FROM inbox WHERE session = $1 AND fate = 'failed') AND ended_at >= $2";
        let rows = self.link.rows(sql, &[&session.as_str(), &since.timestamp_millis()]).await?;
        Ok(rows
            .into_iter()
            .filter_map(|(id, record)| Some((id, self.readable(record, || DamagedRow::Turn(id))?)))
            .collect())
    }

    pub async fn rewrite_turn(&mut self, id: i64, record: &TurnRecord) -> Result<()> {
        self.link.execute("UPDATE turns SET record = $2 WHERE id = $1", &[&id, &to_json(record)?]).await.map(drop)
    }

    /// By the row of any message that it answered.
    pub async fn past_turn(&self, id: i64) -> Result<Option<PastTurn>> {
        let sql = "SELECT id, session, record, prompt, ended_at FROM turns
                   WHERE id = (SELECT coalesce(turn, id) FROM inbox WHERE id = $1)";
        let read = |(id, session, record, prompt, ended_at)| {
            let record = self.readable(record, || DamagedRow::Turn(id))?;
            Some(PastTurn { session: SessionKey(session), record, prompt, ended_at })
        };
        Ok(self.link.row(sql, &[&id]).await?.and_then(read))
    }

    pub async fn prompt(&self, chat: &SessionKey, fingerprint: i64) -> Result<Option<(String, Vec<ToolSpec>)>> {
        let sql = "SELECT body FROM prompts WHERE chat = $1 AND fingerprint = $2";
        let body = self.link.value(sql, &[&chat.as_str(), &fingerprint]).await?;
        Ok(body.and_then(|body| self.readable(body, || DamagedRow::Prompt { chat: chat.0.clone(), fingerprint })))
    }

    /// `None` if they have since been deleted or written over.
    pub async fn shown_to(&self, turn: &PastTurn, (first, end): (i64, i64)) -> Result<Option<Vec<Message>>> {
        let sql = "SELECT position, message FROM history
                   WHERE session = $1 AND position >= $2 AND position < $3 AND saved_at <= $4 ORDER BY position";
        let rows = self.link.rows(sql, &[&turn.session.as_str(), &first, &end, &turn.ended_at]).await?;
        Ok((rows.len() as i64 == end - first).then(|| self.read_history(&turn.session, first, rows)))
    }
}
