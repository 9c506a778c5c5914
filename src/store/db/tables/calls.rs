//! What the database is asked about calls from anywhere.

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_base::scope::SessionKey;
use pinchbot_common::{ChatId, MessageId, UserId};

use crate::db::{Db, storable};

const CALLED_TOPIC: &str = "called from anywhere";
/// What `why` says of a call that has ended.
const NOTE: &str = "a call from anywhere";
const CALLED_FOR: TimeDelta = TimeDelta::days(100 * 365);

impl Db {
    /// Erases a call that has ended. Its row keeps the ids by which a repeat is known, and the caller's for `why`.
    pub async fn erase_call(&mut self, session: &SessionKey, caller: &UserId) -> Result<()> {
        self.erase_sessions(session).await?;
        let sql = "DELETE FROM sessions WHERE session = $1 OR (session > $1 || ':' AND session < $1 || ';')";
        self.link.execute(sql, &[&session.as_str()]).await?;
        let sql = "UPDATE inbox SET note = $2 WHERE session = $1 OR (session > $1 || ':' AND session < $1 || ';')";
        self.link.execute(sql, &[&session.as_str(), &format!("{caller} {NOTE}")]).await?;
        self.is_news(CALLED_TOPIC, CALLED_FOR).await.map(drop)
    }

    /// For `why`, when the platform has refused the answer to a call that has ended.
    pub async fn note_call_refused(&mut self, account: &str, chat: &ChatId, reason: &str) -> Result<()> {
        let sql = "UPDATE inbox SET fate = 'failed', note = replace(note, $3, $4)
                   WHERE account = $1 AND chat = $2 AND fate = 'answered'";
        let note = storable(&format!("a call from anywhere, whose answer was not taken: {reason}"));
        self.link.execute(sql, &[&account, &chat.as_str(), &NOTE, &note]).await.map(drop)
    }

    pub async fn has_had_a_call(&self) -> Result<bool> {
        Ok(!self.would_be_news(CALLED_TOPIC, CALLED_FOR).await?)
    }

    pub async fn last_sent_to(&self, account: &str, chat: &ChatId) -> Result<Option<MessageId>> {
        let sql = "SELECT receipt FROM outbox WHERE account = $1 AND chat = $2 AND state = 'sent'
                   ORDER BY id DESC LIMIT 1";
        Ok(self.link.value::<String>(sql, &[&account, &chat.as_str()]).await?.map(MessageId::new))
    }
}
