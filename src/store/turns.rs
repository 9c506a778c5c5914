//! What each turn sent and said, so that the bot can explain itself later.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{DamagedRow, Db, now, to_json};
use crate::{
    model::{Message, Thinking, ToolSpec, Wire},
    scope::SessionKey,
};

/// What a turn last asked its model, and what it sent.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TurnRecord {
    /// `None` if it asked no model.
    pub asked: Option<Asked>,
    /// The outbox rows of its answer.
    pub parts: Vec<i64>,
    /// What it said in place of an answer.
    pub notice: Option<String>,
}

/// A turn's last request. The prompt and the history are stored anyway, so it only points at them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Asked {
    /// Under which its prompt is kept.
    pub chat: SessionKey,
    pub model: String,
    pub thinking: Option<Thinking>,
    pub show_reasoning: bool,
    /// The positions in the history of its first message, and of the one after the last.
    pub shown: (i64, i64),
    /// What followed those, and was taken out of the history because the provider refused it.
    pub withdrawn: Vec<Message>,
    /// The tokens that the messages were fitted into, and the index of the turn's own first one.
    pub fitted: (usize, usize),
    pub wire: Wire,
    /// For the owner alone.
    pub failure: Option<String>,
}

/// A turn that has ended, as the reports read it.
pub struct PastTurn {
    pub session: SessionKey,
    pub record: TurnRecord,
    pub prompt: Option<i64>,
    pub ended_at: i64,
}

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
            let sql = "INSERT INTO prompts (chat, fingerprint, body, saved_at) VALUES ($1, $2, $3, $4)";
            self.link.execute(sql, &[&chat.as_str(), &fingerprint, &to_json(&(system, tools))?, &now()]).await?;
        }
        Ok(())
    }

    pub async fn turn_record(&self, id: i64) -> Result<Option<TurnRecord>> {
        let record = self.link.value("SELECT record FROM turns WHERE id = $1", &[&id]).await?;
        Ok(record.and_then(|record| self.readable(record, || DamagedRow::Turn(id))))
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
