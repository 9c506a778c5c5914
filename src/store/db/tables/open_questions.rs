//! The questions that the bot has asked people in groups.

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_base::scope::SessionKey;
use pinchbot_common::{Envelope, UserId};

use crate::{
    MessageKind,
    db::{Db, Json, now, time},
};

/// So many of a session's latest messages are looked through for an answer.
const MAX_SEARCHED: i64 = 500;

/// The bot's latest question to one person in a session.
pub struct OpenQuestion {
    pub session: SessionKey,
    pub person: UserId,
    pub asked_at: DateTime<Utc>,
}

impl Db {
    pub async fn note_question(&mut self, session: &SessionKey, person: &UserId) -> Result<()> {
        let sql = "INSERT INTO open_questions (session, person, asked_at) VALUES ($1, $2, $3)
                   ON CONFLICT (session, person) DO UPDATE SET asked_at = $3";
        self.link.execute(sql, &[&session.as_str(), &person.as_str(), &now()]).await.map(drop)
    }

    pub async fn questions_since(&self, since: DateTime<Utc>) -> Result<Vec<OpenQuestion>> {
        // One from the future was asked by a clock that has since been put back.
        let sql =
            "SELECT session, person, asked_at FROM open_questions WHERE asked_at > $1 AND asked_at < $2 + ($2 - $1)";
        let read = |(session, person, asked_at): (_, String, _)| OpenQuestion {
            session: SessionKey(session),
            person: UserId::new(person),
            asked_at: time(asked_at),
        };
        Ok(self.link.rows(sql, &[&since.timestamp_millis(), &now()]).await?.into_iter().map(read).collect())
    }

    /// Whether the person has written a message in the session since they were asked.
    pub async fn is_answered(&self, OpenQuestion { session, person, asked_at }: &OpenQuestion) -> Result<bool> {
        let sql = "SELECT envelope FROM inbox
                   WHERE id IN (SELECT id FROM inbox WHERE session = $1 ORDER BY id DESC LIMIT $2)
                   AND received_at > $3 AND kind = $4 AND envelope IS NOT NULL";
        let since = asked_at.timestamp_millis();
        let received = MessageKind::Received as i64;
        let later: Vec<Json<Envelope>> =
            self.link.column(sql, &[&session.as_str(), &MAX_SEARCHED, &since, &received]).await?;
        let mut later = later.into_iter().filter_map(|it| it.0);
        Ok(later.any(|it| it.trusted.sender.id == *person && it.trusted.form.is_message()))
    }
}
