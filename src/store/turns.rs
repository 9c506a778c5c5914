//! What each turn sent and said, so that the bot can explain itself later.

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_common::Envelope;
use serde::{Deserialize, Serialize};
use sqlx::AssertSqlSafe;

use super::{Db, Fate, from_json, now, time, to_json};
use crate::{
    model::{Message, Thinking, ToolSpec, Wire},
    scope::SessionKey,
};

const AMONG_THE_LATEST: &str = " AND id > (SELECT max(id) FROM inbox) - 5000";
/// Steps through the index from one account to the next.
const IN_ANY_ACCOUNT: &str = " AND account IN (WITH RECURSIVE found (name) AS (SELECT min(account) FROM inbox UNION ALL
    SELECT (SELECT min(account) FROM inbox WHERE account > name) FROM found WHERE name IS NOT NULL) SELECT name FROM found)";
/// How many more rows are looked at than are wanted, since some are not shown.
const SPARE: u32 = 500;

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
#[derive(Debug, Serialize, Deserialize)]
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

pub struct PastTurn {
    pub session: SessionKey,
    pub record: TurnRecord,
    pub prompt: Option<i64>,
    pub ended_at: i64,
}

/// A row of the inbox, whatever became of it.
pub struct Heard {
    pub id: i64,
    pub at: DateTime<Utc>,
    pub account: String,
    pub chat: String,
    pub fate: Fate,
    pub envelope: Option<Envelope>,
    pub sender: String,
    pub rule: String,
    pub turn: i64,
    pub progress: Option<super::Progress>,
    /// No one wrote it: it is a job, a heartbeat, or what another session had to say.
    pub is_errand: bool,
}

#[derive(Default)]
pub struct Filter<'a> {
    pub session: Option<&'a str>,
    pub chat: Option<&'a str>,
    pub message: Option<&'a str>,
    pub most: u32,
}

impl Db {
    pub async fn add_turn(
        &mut self,
        id: i64,
        session: &SessionKey,
        prompt: Option<i64>,
        record: &TurnRecord,
    ) -> Result<()> {
        let query =
            sqlx::query("INSERT INTO turns (id, session, prompt, record, ended_at) VALUES ($1, $2, $3, $4, $5)");
        let query = query.bind(id).bind(session.as_str()).bind(prompt).bind(to_json(record)?).bind(now());
        query.execute(&mut self.connection).await?;
        Ok(())
    }

    pub async fn note_joining(&mut self, id: i64, turn: i64) -> Result<()> {
        sqlx::query("UPDATE inbox SET turn = $2 WHERE id = $1")
            .bind(id)
            .bind(turn)
            .execute(&mut self.connection)
            .await?;
        Ok(())
    }

    pub async fn keep_prompt(
        &mut self,
        chat: &SessionKey,
        fingerprint: i64,
        system: &str,
        tools: &[ToolSpec],
    ) -> Result<()> {
        let known = sqlx::query("SELECT 1 FROM prompts WHERE chat = $1 AND fingerprint = $2").bind(chat.as_str());
        if known.bind(fingerprint).fetch_optional(&mut self.connection).await?.is_none() {
            let query = sqlx::query("INSERT INTO prompts (chat, fingerprint, body, saved_at) VALUES ($1, $2, $3, $4)");
            let query = query.bind(chat.as_str()).bind(fingerprint).bind(to_json(&(system, tools))?).bind(now());
            query.execute(&mut self.connection).await?;
        }
        Ok(())
    }

    pub async fn turn_record(&mut self, id: i64) -> Result<Option<TurnRecord>> {
        let query = sqlx::query_scalar("SELECT record FROM turns WHERE id = $1").bind(id);
        query.fetch_optional(&mut self.connection).await?.map(|json: String| from_json(&json)).transpose()
    }

    /// By the row of any message that it answered.
    pub async fn past_turn(&mut self, id: i64) -> Result<Option<PastTurn>> {
        let sql = "SELECT session, record, prompt, ended_at FROM turns
                   WHERE id = (SELECT coalesce(turn, id) FROM inbox WHERE id = $1)";
        let read = |(session, record, prompt, ended_at): (_, String, _, _)| {
            Ok(PastTurn { session: SessionKey(session), record: from_json(&record)?, prompt, ended_at })
        };
        sqlx::query_as(sql).bind(id).fetch_optional(&mut self.connection).await?.map(read).transpose()
    }

    pub async fn prompt(&mut self, chat: &SessionKey, fingerprint: i64) -> Result<Option<(String, Vec<ToolSpec>)>> {
        let query = sqlx::query_scalar("SELECT body FROM prompts WHERE chat = $1 AND fingerprint = $2");
        let body = query.bind(chat.as_str()).bind(fingerprint).fetch_optional(&mut self.connection).await?;
        body.map(|json: String| from_json(&json)).transpose()
    }

    /// `None` if they have since been deleted or written over.
    pub async fn shown_to(&mut self, turn: &PastTurn, (first, end): (i64, i64)) -> Result<Option<Vec<Message>>> {
        let sql = "SELECT message FROM history
                   WHERE session = $1 AND position >= $2 AND position < $3 AND saved_at <= $4 ORDER BY position";
        let query = sqlx::query_scalar(sql).bind(turn.session.as_str()).bind(first).bind(end).bind(turn.ended_at);
        let rows: Vec<String> = query.fetch_all(&mut self.connection).await?;
        (rows.len() as i64 == end - first).then(|| rows.iter().map(|json| from_json(json)).collect()).transpose()
    }

    /// Newest first, without what has been deleted or forgotten.
    pub async fn heard(&mut self, filter: &Filter<'_>) -> Result<Vec<Heard>> {
        if filter.chat.is_none() {
            return self.heard_among(filter, "", "id").await;
        }
        // The one index on chats is not in the order of time, so for a busy chat the latest rows are the quicker way.
        match self.heard_among(filter, AMONG_THE_LATEST, "id").await? {
            enough if enough.len() >= filter.most as usize => Ok(enough),
            // `+ 0` keeps the planner from walking every id.
            _ => self.heard_among(filter, IN_ANY_ACCOUNT, "id + 0").await,
        }
    }

    async fn heard_among(&mut self, filter: &Filter<'_>, rows: &str, order: &str) -> Result<Vec<Heard>> {
        type Row = (i64, i64, String, String, String, Option<String>, Option<String>, i64, Option<String>);
        // `|| ''` keeps it off the index on sessions, where one message is looked for.
        let session = if filter.message.is_some() && filter.chat.is_some() { "session || ''" } else { "session" };
        let wanted = [(session, filter.session), ("chat", filter.chat), ("message", filter.message)];
        let wanted: Vec<_> = wanted.into_iter().filter_map(|(column, value)| Some((column, value?))).collect();
        let conditions: String =
            wanted.iter().zip(2..).map(|((column, _), at)| format!(" AND {column} = ${at}")).collect();
        let query = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT id, received_at, account, chat, fate, envelope, note, coalesce(turn, id), progress FROM inbox
             WHERE id IN (SELECT id FROM inbox WHERE TRUE{rows}{conditions} ORDER BY {order} DESC LIMIT $1 + {SPARE})
             AND fate <> 'ours' AND (envelope IS NOT NULL OR note IS NOT NULL) ORDER BY id DESC LIMIT $1"
        )));
        let query = wanted.iter().fold(query.bind(i64::from(filter.most)), |query, (_, value)| query.bind(*value));
        let read = |(id, at, account, chat, fate, envelope, note, turn, progress): Row| {
            let envelope: Option<Envelope> = envelope.as_deref().map(from_json).transpose()?;
            let (sender, rule) = note.as_deref().and_then(|note| note.split_once(' ')).unwrap_or_default();
            let sender = envelope.as_ref().map_or(sender, |it| it.trusted.sender.id.as_str()).to_owned();
            let (fate, progress) =
                (Fate::named(&fate).unwrap_or(Fate::Failed), progress.as_deref().map(from_json).transpose()?);
            let is_errand = envelope.as_ref().is_some_and(|it| it.trusted.message.as_str().starts_with("errand-"));
            let (at, rule) = (time(at), rule.to_owned());
            Ok(Heard { id, at, account, chat, fate, envelope, sender, rule, turn, progress, is_errand })
        };
        query.fetch_all(&mut self.connection).await?.into_iter().map(read).collect()
    }
}
