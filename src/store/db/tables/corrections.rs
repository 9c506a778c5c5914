//! Changes that wait to be carried into a session's history.

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use pinchbot_base::scope::SessionKey;
use pinchbot_common::{MessageId, UserId};

use crate::db::{Db, Param, storable, time};

/// How far a platform's clock may be ahead of ours.
const MAX_CLOCK_SKEW: TimeDelta = TimeDelta::minutes(1);

/// Words that a session's model must no longer be sent.
pub struct Correction {
    pub kind: CorrectionKind,
    /// When the earliest of them were said.
    pub said_at: DateTime<Utc>,
}

impl Correction {
    /// Nothing that was saved before this can hold the words.
    pub fn earliest(&self) -> DateTime<Utc> {
        self.said_at - MAX_CLOCK_SKEW
    }

    pub fn forgets(&self) -> bool {
        matches!(self.kind, CorrectionKind::Forgotten(_))
    }
}

/// Whose words a correction is about.
#[derive(Clone, Debug, PartialEq)]
pub enum CorrectionKind {
    /// Its author has changed it, or with no new text someone has deleted it.
    Message { id: MessageId, new_text: Option<String> },
    /// A message of another of the chat's sessions has changed. This one can only have read it in the record.
    Elsewhere,
    /// They are no longer let in.
    Denied(UserId),
    /// They have asked to be forgotten.
    Forgotten(UserId),
}

impl Db {
    pub async fn add_correction(&mut self, session: &SessionKey, correction: &Correction) -> Result<()> {
        let (kind, message, person, new_text) = match &correction.kind {
            CorrectionKind::Message { id, new_text } => ("message", id.as_str(), "", new_text.as_deref().map(storable)),
            CorrectionKind::Elsewhere => ("elsewhere", "", "", None),
            CorrectionKind::Denied(person) => ("denied", "", person.as_str(), None),
            CorrectionKind::Forgotten(person) => ("forgotten", "", person.as_str(), None),
        };
        let sql = "INSERT INTO corrections (session, said_at, kind, message, person, new_text)
                   VALUES ($1, $2, $3, $4, $5, $6)";
        let said_at = correction.said_at.timestamp_millis();
        let params: &[&dyn Param] = &[&session.as_str(), &said_at, &kind, &message, &person, &new_text];
        self.link.execute(sql, params).await.map(drop)
    }

    /// Oldest first, each with its id.
    pub async fn corrections(&self, session: &SessionKey) -> Result<Vec<(i64, Correction)>> {
        let sql = "SELECT id, said_at, kind, message, person, new_text FROM corrections WHERE session = $1 ORDER BY id";
        let read = |(id, said_at, kind, message, person, new_text): (_, _, String, String, String, _)| {
            let kind = match kind.as_str() {
                "elsewhere" => CorrectionKind::Elsewhere,
                "denied" => CorrectionKind::Denied(UserId::new(person)),
                "forgotten" => CorrectionKind::Forgotten(UserId::new(person)),
                _ => CorrectionKind::Message { id: MessageId::new(message), new_text },
            };
            (id, Correction { kind, said_at: time(said_at) })
        };
        Ok(self.link.rows(sql, &[&session.as_str()]).await?.into_iter().map(read).collect())
    }

    /// Removes those up to this id. One whose message still waits for its turn stays, since that enters the history later.
    pub async fn remove_corrections(&mut self, session: &SessionKey, last: i64) -> Result<()> {
        let sql = "DELETE FROM corrections WHERE session = $1 AND id <= $2
                   AND message NOT IN (SELECT message FROM inbox WHERE session = $1 AND fate = 'waiting')";
        self.link.execute(sql, &[&session.as_str(), &last]).await.map(drop)
    }

    /// The sessions of a chat whose model has been sent anything since this time, or may be being sent it now.
    pub async fn sessions_used_since(&self, chat: &SessionKey, since: DateTime<Utc>) -> Result<Vec<SessionKey>> {
        let sql = "SELECT session FROM sessions WHERE (session = $1 OR (session > $1 || ':' AND session < $1 || ';'))
                   AND (SELECT saved_at FROM history WHERE history.session = sessions.session
                        ORDER BY position DESC LIMIT 1) >= $2
                   UNION SELECT session FROM inbox
                   WHERE fate = 'waiting' AND session >= $1 AND session < $1 || ';' AND (session = $1 OR session > $1 || ':')";
        let sessions = self.link.column(sql, &[&chat.as_str(), &since.timestamp_millis()]).await?;
        Ok(sessions.into_iter().map(SessionKey).collect())
    }

    /// Whether a session of the chat has corrections that need not wait for a turn to end.
    pub async fn has_corrections_due(&self, chat: &SessionKey) -> Result<bool> {
        let sql = "SELECT 1 FROM corrections WHERE (session = $1 OR (session > $1 || ':' AND session < $1 || ';'))
                   AND session NOT IN (SELECT session FROM inbox WHERE fate = 'waiting') LIMIT 1";
        self.link.finds(sql, &[&chat.as_str()]).await
    }

    /// Has the session's model shown ROOM.md again at its next turn.
    pub async fn forget_room_memory(&mut self, session: &SessionKey) -> Result<()> {
        self.link
            .execute("UPDATE sessions SET room_memory = 0 WHERE session = $1", &[&session.as_str()])
            .await
            .map(drop)
    }
}
