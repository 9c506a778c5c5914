//! What admins have been asked to confirm. A request moves only forwards, so it is begun at most once.

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_common::{Address, ChatId, MessageId, Moderation, RoleId, ThreadId, UserId};

use crate::db::{Db, now, storable, time};

/// A moderation that one person may confirm, in one place.
#[derive(Clone, Debug)]
pub struct ModerationRequest {
    pub code: String,
    pub address: Address,
    pub asker: UserId,
    pub moderation: Moderation,
    /// When it entered its present state.
    pub changed_at: DateTime<Utc>,
}

/// How far a request has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModerationState {
    Asked,
    Begun,
    Ended,
}

impl ModerationState {
    fn as_str(self) -> &'static str {
        match self {
            Self::Asked => "asked",
            Self::Begun => "begun",
            Self::Ended => "ended",
        }
    }
}

/// As it is stored, and as `why` shows it.
pub fn moderation_in_words(moderation: &Moderation) -> String {
    match moderation {
        Moderation::Delete(message) => format!("delete {message}"),
        Moderation::Pin(message) => format!("pin {message}"),
        Moderation::Unpin(message) => format!("unpin {message}"),
        Moderation::TimeOut { person, minutes } => format!("timeout {person} {minutes}m"),
        Moderation::Remove(person) => format!("remove {person}"),
        Moderation::GiveRole { person, role } => format!("role {person} {role}"),
    }
}

fn moderation_from(words: &str) -> Option<Moderation> {
    Some(match words.split(' ').collect::<Vec<_>>()[..] {
        ["delete", message] => Moderation::Delete(MessageId::new(message)),
        ["pin", message] => Moderation::Pin(MessageId::new(message)),
        ["unpin", message] => Moderation::Unpin(MessageId::new(message)),
        ["timeout", person, length] => {
            Moderation::TimeOut { person: UserId::new(person), minutes: length.strip_suffix('m')?.parse().ok()? }
        }
        ["remove", person] => Moderation::Remove(UserId::new(person)),
        ["role", person, role] => Moderation::GiveRole { person: UserId::new(person), role: RoleId::new(role) },
        _ => return None,
    })
}

type Stored = (String, String, Option<String>, String, String, i64);

/// `None` for a damaged row, whose button then does nothing.
fn read((code, chat, thread, asker, action, changed_at): Stored) -> Option<ModerationRequest> {
    Some(ModerationRequest {
        code,
        address: Address { chat: ChatId::new(chat), thread: thread.map(ThreadId::new) },
        asker: UserId::new(asker),
        moderation: moderation_from(&action)?,
        changed_at: time(changed_at),
    })
}

impl Db {
    pub async fn add_moderation(&mut self, account: &str, request: &ModerationRequest) -> Result<()> {
        let sql = "INSERT INTO moderations (code, account, chat, thread, asker, action, state, changed_at)
                   VALUES ($1, $2, $3, $4, $5, $6, 'asked', $7)";
        let ModerationRequest { code, address, asker, moderation, changed_at } = request;
        let thread = address.thread.as_ref().map(ThreadId::to_string);
        let action = moderation_in_words(moderation);
        let at = changed_at.timestamp_millis();
        let chat = address.chat.as_str();
        self.link.execute(sql, &[code, &account, &chat, &thread, &asker.as_str(), &action, &at]).await.map(drop)
    }

    /// Those that have been in this state since a time.
    pub async fn moderations(
        &self,
        account: &str,
        state: ModerationState,
        since: DateTime<Utc>,
    ) -> Result<Vec<ModerationRequest>> {
        let sql = "SELECT code, chat, thread, asker, action, changed_at FROM moderations
                   WHERE account = $1 AND state = $2 AND changed_at > $3";
        let rows = self.link.rows(sql, &[&account, &state.as_str(), &since.timestamp_millis()]).await?;
        Ok(rows.into_iter().filter_map(read).collect())
    }

    /// `None` unless it still waits for its button.
    pub async fn asked_moderation(&self, account: &str, code: &str) -> Result<Option<ModerationRequest>> {
        let sql = "SELECT code, chat, thread, asker, action, changed_at FROM moderations
                   WHERE account = $1 AND code = $2 AND state = 'asked'";
        Ok(self.link.row(sql, &[&account, &storable(code)]).await?.and_then(read))
    }

    /// Returns whether it was in the state `from`.
    pub async fn move_moderation(&mut self, code: &str, from: ModerationState, to: ModerationState) -> Result<bool> {
        let sql = "UPDATE moderations SET state = $3, changed_at = $4 WHERE code = $1 AND state = $2";
        Ok(self.link.execute(sql, &[&code, &from.as_str(), &to.as_str(), &now()]).await? > 0)
    }
}
