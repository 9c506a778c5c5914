//! What is known of a session besides its history.

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{DamagedRow, Db, Json, now, time, to_json};
use crate::{config::QueueMode, model::Thinking, scope::SessionKey};

/// What is stored of a session besides its history.
#[derive(Default)]
pub struct SessionRow {
    pub positions: Positions,
    pub preferences: Preferences,
    pub active_at: DateTime<Utc>,
    pub is_exposed: bool,
    /// Until when the bot's words in this chat may have come from an exposed turn. `None` if they never did.
    pub exposed_at: Option<DateTime<Utc>>,
}

/// How much of its chat a session's model has been shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Positions {
    /// The position at which the model's view of the history begins.
    pub history_from: i64,
    /// The inbox row up to which chatter has been given to the model.
    pub heard_through: i64,
    /// A fingerprint of the ROOM.md that the model has been shown.
    pub room_memory: i64,
}

/// What commands have set. They outlast a reset.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    pub model: Option<String>,
    pub think: Option<Thinking>,
    pub reasoning: Option<Verbosity>,
    pub verbose: Option<Verbosity>,
    pub usage: Option<Footer>,
    pub queue: Option<QueueMode>,
}

/// How much of the model's work a chat is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verbosity {
    #[default]
    Off,
    #[serde(alias = "stream")]
    On,
    Full,
}

/// What follows each answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Footer {
    #[default]
    Off,
    #[serde(alias = "on")]
    Tokens,
    Full,
}

impl Preferences {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            model: self.model.or(other.model),
            think: self.think.or(other.think),
            reasoning: self.reasoning.or(other.reasoning),
            verbose: self.verbose.or(other.verbose),
            usage: self.usage.or(other.usage),
            queue: self.queue.or(other.queue),
        }
    }
}

impl Db {
    pub async fn session(&self, session: &SessionKey) -> Result<SessionRow> {
        let sql = "SELECT history_from, heard_through, room_memory, active_at, preferences, tainted, exposed_at
                   FROM sessions WHERE session = $1";
        let row: Option<(_, _, _, _, Option<Json<Preferences>>, i64, i64)> =
            self.link.row(sql, &[&session.as_str()]).await?;
        let (history_from, heard_through, room_memory, active_at, preferences, exposed, exposed_at) =
            row.unwrap_or_default();
        Ok(SessionRow {
            positions: Positions { history_from, heard_through, room_memory },
            preferences: preferences
                .and_then(|it| self.readable(it, || DamagedRow::Session(session.0.clone())))
                .unwrap_or_default(),
            active_at: time(active_at),
            is_exposed: exposed != 0,
            exposed_at: (exposed_at > 0).then(|| time(exposed_at)),
        })
    }

    /// Notes that the session holds, or no longer holds, what strangers wrote.
    pub async fn set_exposed(&mut self, session: &SessionKey, is_exposed: bool) -> Result<()> {
        // On letting go too, since the session's words were exposed until now.
        self.note_exposure(session).await?;
        let sql = "UPDATE sessions SET tainted = $2 WHERE session = $1";
        self.link.execute(sql, &[&session.as_str(), &i64::from(is_exposed)]).await.map(drop)
    }

    /// Notes that a chat may be shown the words of an exposed turn, which a later message could quote.
    pub async fn note_exposure(&mut self, chat: &SessionKey) -> Result<()> {
        let sql = "INSERT INTO sessions (session, exposed_at) VALUES ($1, $2) ON CONFLICT (session) DO UPDATE SET exposed_at = $2";
        self.link.execute(sql, &[&chat.as_str(), &now()]).await.map(drop)
    }

    /// How many turns no one asked for since a person last had one, up to a handful.
    pub async fn internal_turns_in_a_row(&self, session: &SessionKey) -> Result<u8> {
        let sql = "SELECT message FROM inbox WHERE session = $1 AND ticket IS NOT NULL ORDER BY id DESC LIMIT 10";
        let latest: Vec<String> = self.link.column(sql, &[&session.as_str()]).await?;
        Ok(latest.iter().take_while(|id| id.starts_with("errand-")).count().try_into()?)
    }

    pub async fn set_positions(&mut self, session: &SessionKey, positions: Positions) -> Result<()> {
        let sql = "INSERT INTO sessions (session, history_from, heard_through, room_memory, active_at) VALUES ($1, $2, $3, $4, $5)
                   ON CONFLICT (session) DO UPDATE SET history_from = $2, heard_through = $3, room_memory = $4, active_at = $5";
        let Positions { history_from, heard_through, room_memory } = positions;
        self.link
            .execute(sql, &[&session.as_str(), &history_from, &heard_through, &room_memory, &now()])
            .await
            .map(drop)
    }

    pub async fn set_preferences(&mut self, session: &SessionKey, preferences: &Preferences) -> Result<()> {
        let sql = "INSERT INTO sessions (session, preferences) VALUES ($1, $2)
                   ON CONFLICT (session) DO UPDATE SET preferences = $2";
        self.link.execute(sql, &[&session.as_str(), &to_json(preferences)?]).await.map(drop)
    }

    /// The latest first.
    pub async fn sessions_within(&self, session: &SessionKey, max: u16) -> Result<Vec<(SessionKey, DateTime<Utc>)>> {
        let sql = "SELECT session, active_at FROM sessions
                   WHERE (session = $1 OR (session > $1 || ':' AND session < $1 || ';')) AND active_at > 0
                   ORDER BY active_at DESC LIMIT $2";
        let rows = self.link.rows(sql, &[&session.as_str(), &i64::from(max)]).await?;
        Ok(rows.into_iter().map(|(key, active_at)| (SessionKey(key), time(active_at))).collect())
    }

    /// The inbox row of the session's latest message.
    pub async fn last_row(&self, session: &SessionKey) -> Result<i64> {
        let sql = "SELECT id FROM inbox WHERE session = $1 ORDER BY id DESC LIMIT 1";
        Ok(self.link.value(sql, &[&session.as_str()]).await?.unwrap_or_default())
    }

    /// Erases what was said in a session, and in every session within it.
    pub async fn erase_sessions(&mut self, session: &SessionKey) -> Result<()> {
        // A range, since `;` follows `:` and a key may hold what `LIKE` takes for a wildcard.
        let statements = [
            "DELETE FROM history WHERE session = $1 OR (session > $1 || ':' AND session < $1 || ';')",
            "UPDATE sessions SET history_from = 0, room_memory = 0, tainted = 0
             WHERE session = $1 OR (session > $1 || ':' AND session < $1 || ';')",
            "UPDATE inbox SET envelope = NULL, ticket = NULL, note = NULL
             WHERE fate <> 'waiting' AND (session = $1 OR (session > $1 || ':' AND session < $1 || ';'))",
            "DELETE FROM turns WHERE id IN (
                 SELECT id FROM inbox WHERE session = $1 OR (session > $1 || ':' AND session < $1 || ';'))",
            "DELETE FROM prompts WHERE chat = $1",
            "DELETE FROM console_lines WHERE session = $1",
            "DELETE FROM jobs WHERE chat = $1 AND chat NOT LIKE '%:main'",
        ];
        for statement in statements {
            self.link.execute(statement, &[&session.as_str()]).await?;
        }
        Ok(())
    }
}
