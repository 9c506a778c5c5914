//! Every message that arrived, and what became of it. A message waits here until the turn that answers it has ended.

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use pinchbot_common::{ChatId, Envelope, MessageId, Trusted};
use sqlx::{Any, AssertSqlSafe, Row, any::AnyArguments, query::Query};

use super::{Db, Fate, Origin, Progress, Recipient, Task, Ticket, from_json, now, rows, time, to_json};
use crate::scope::SessionKey;

/// A message that is older when it arrives is part of a backlog.
pub const LATE: TimeDelta = TimeDelta::minutes(10);

pub struct Arrival<'a> {
    pub envelope: &'a Envelope,
    pub session: SessionKey,
    pub fate: Fate,
    /// Set on a message that waits.
    pub ticket: Option<Ticket>,
    /// What kept it out, where its fate does not say.
    pub rule: &'static str,
}

#[derive(Debug)]
pub struct Waiting {
    pub id: i64,
    pub account: String,
    pub envelope: Envelope,
    pub ticket: Ticket,
    pub progress: Option<Progress>,
    pub received_at: DateTime<Utc>,
}

impl Waiting {
    /// It was written long before the bot got it, and so during an outage.
    pub fn came_late(&self) -> bool {
        self.envelope.trusted.form.is_message() && self.received_at - self.envelope.trusted.sent_at > LATE
    }

    pub fn is_errand(&self) -> bool {
        matches!(self.ticket.task, Task::Errand(_))
    }

    pub fn origin(&self, session: &SessionKey) -> Origin {
        let Ticket { agent, scope, from_owner, recipient, is_tainted, .. } = self.ticket.clone();
        let message = Trusted { interaction: None, ..self.envelope.trusted.clone() };
        let (account, session) = (self.account.clone(), session.clone());
        Origin { agent, account, message, scope, session, from_owner, recipient, is_tainted }
    }

    pub fn recipient(&self) -> Recipient {
        self.ticket.recipient.clone().unwrap_or_else(|| Recipient::Chat(self.envelope.trusted.address.clone()))
    }
}

type Stored = (i64, String, String, String, Option<String>, i64);

fn read((id, account, envelope, ticket, progress, received_at): Stored) -> Result<Waiting> {
    let progress = progress.as_deref().map(from_json).transpose()?;
    Ok(Waiting {
        id,
        account,
        envelope: from_json(&envelope)?,
        ticket: from_json(&ticket)?,
        progress,
        received_at: time(received_at),
    })
}

/// Rows go in by statements of these sizes only, so that few are prepared and each is reused.
const BULK_SIZES: [usize; 3] = [20, 4, 1];
/// What no model answered is kept only among so many of a session's latest messages. Else a flood could fill the
/// disk long before any is old.
const UNANSWERED_WITHIN: i64 = 1000;
const ARRIVALS_FOR_A_TRIM: u8 = 64;

type Statement<'q> = Query<'q, Any, AnyArguments>;

fn insert<'q>(account: &str, arrivals: &[Arrival], ending: &str) -> Result<Statement<'q>> {
    let query = sqlx::query(AssertSqlSafe(format!(
        "INSERT INTO inbox (account, received_at, chat, message, bot, session, fate, envelope, ticket, note)
         VALUES {} ON CONFLICT DO NOTHING {ending}",
        rows("($1, $2, ?, ?, ?, ?, ?, ?, ?, ?)", arrivals.len(), 2)
    )));
    arrivals.iter().try_fold(query.bind(account).bind(now()), bind)
}

fn bind<'q>(query: Statement<'q>, arrival: &Arrival) -> Result<Statement<'q>> {
    let trusted = &arrival.envelope.trusted;
    // Only the ids of a refused message are kept, which is enough to recognise a repeat.
    let kept = matches!(arrival.fate, Fate::Waiting | Fate::NotAddressed | Fate::Ours);
    Ok(query
        .bind(trusted.address.chat.as_str())
        .bind(trusted.message.as_str())
        .bind(trusted.bot.as_str())
        .bind(arrival.session.as_str())
        .bind(arrival.fate.as_str())
        .bind(kept.then(|| to_json(arrival.envelope)).transpose()?)
        .bind(arrival.ticket.as_ref().map(to_json).transpose()?)
        .bind((!kept).then(|| format!("{} {}", trusted.sender.id, arrival.rule))))
}

impl Db {
    /// Returns the row's id, or `None` for a repeat.
    pub async fn receive(&mut self, account: &str, arrival: &Arrival<'_>) -> Result<Option<i64>> {
        self.trim_now_and_then(arrival).await?;
        let query = insert(account, std::slice::from_ref(arrival), "RETURNING id")?;
        Ok(query.fetch_all(&mut self.connection).await?.first().map(|row| row.try_get(0)).transpose()?)
    }

    /// For messages that set nothing in motion.
    pub async fn receive_all(&mut self, account: &str, mut arrivals: &[Arrival<'_>]) -> Result<()> {
        while let Some((now, later)) = BULK_SIZES.iter().find_map(|&size| arrivals.split_at_checked(size)) {
            insert(account, now, "")?.execute(&mut self.connection).await?;
            for arrival in now {
                self.trim_now_and_then(arrival).await?;
            }
            arrivals = later;
        }
        Ok(())
    }

    /// By chance, which needs no count for each session.
    async fn trim_now_and_then(&mut self, arrival: &Arrival<'_>) -> Result<()> {
        if fastrand::u8(..ARRIVALS_FOR_A_TRIM) == 0 {
            let query = sqlx::query(AssertSqlSafe(format!(
                "DELETE FROM inbox WHERE session = $1 AND fate IN ('not addressed', 'not allowed', 'over limit', 'over budget')
                 AND id <= (SELECT id FROM inbox WHERE session = $1 ORDER BY id DESC LIMIT 1 OFFSET {UNANSWERED_WITHIN})"
            )));
            query.bind(arrival.session.as_str()).execute(&mut self.connection).await?;
        }
        Ok(())
    }

    /// Oldest first.
    pub async fn waiting(&mut self, session: &SessionKey) -> Result<Vec<Waiting>> {
        let sql = "SELECT id, account, envelope, ticket, progress, received_at FROM inbox
                   WHERE session = $1 AND fate = 'waiting' ORDER BY id";
        sqlx::query_as(sql)
            .bind(session.as_str())
            .fetch_all(&mut self.connection)
            .await?
            .into_iter()
            .map(read)
            .collect()
    }

    pub async fn waiting_by_id(&mut self, id: i64) -> Result<Option<Waiting>> {
        let sql =
            "SELECT id, account, envelope, ticket, progress, received_at FROM inbox WHERE id = $1 AND fate = 'waiting'";
        sqlx::query_as(sql).bind(id).fetch_optional(&mut self.connection).await?.map(read).transpose()
    }

    pub async fn count_waiting(&mut self, session: &SessionKey) -> Result<i64> {
        let sql = "SELECT count(*) FROM inbox WHERE session = $1 AND fate = 'waiting'";
        Ok(sqlx::query_scalar(sql).bind(session.as_str()).fetch_one(&mut self.connection).await?)
    }

    pub async fn sessions_with_work(&mut self) -> Result<Vec<SessionKey>> {
        let sql = "SELECT DISTINCT session FROM inbox WHERE fate = 'waiting'";
        Ok(sqlx::query_scalar(sql).fetch_all(&mut self.connection).await?.into_iter().map(SessionKey).collect())
    }

    pub async fn is_waiting(&mut self, id: i64) -> Result<bool> {
        let query = sqlx::query("SELECT 1 FROM inbox WHERE id = $1 AND fate = 'waiting'").bind(id);
        Ok(query.fetch_optional(&mut self.connection).await?.is_some())
    }

    /// `false` if the message no longer waits, which is how a turn learns that it was stopped.
    pub async fn save_progress(&mut self, id: i64, progress: &Progress) -> Result<bool> {
        let sql = "UPDATE inbox SET progress = $2 WHERE id = $1 AND fate = 'waiting'";
        Ok(sqlx::query(sql).bind(id).bind(to_json(progress)?).execute(&mut self.connection).await?.rows_affected() > 0)
    }

    /// Ends a message's wait. `false` if that had already ended.
    pub async fn settle(&mut self, id: i64, fate: Fate) -> Result<bool> {
        let sql = "UPDATE inbox SET fate = $2, progress = NULL WHERE id = $1 AND fate = 'waiting'";
        Ok(sqlx::query(sql).bind(id).bind(fate.as_str()).execute(&mut self.connection).await?.rows_affected() > 0)
    }

    /// The latest messages between two ids that did not wake the bot, oldest first, each with whether it is ours.
    pub async fn chatter(
        &mut self,
        session: &SessionKey,
        after: i64,
        before: i64,
        most: usize,
    ) -> Result<Vec<(i64, Envelope, bool)>> {
        // With a bare parameter as its limit, SQLite would plan it afresh each time.
        let sql = "SELECT id, envelope, fate FROM inbox
                   WHERE session = $1 AND id > $2 AND id < $3 AND fate IN ('not addressed', 'ours') AND envelope IS NOT NULL
                   ORDER BY id DESC LIMIT $4 + 0";
        let query = sqlx::query_as(sql).bind(session.as_str()).bind(after).bind(before).bind(i64::try_from(most)?);
        let rows: Vec<(i64, String, String)> = query.fetch_all(&mut self.connection).await?;
        rows.iter()
            .rev()
            .map(|(id, envelope, fate)| Ok((*id, from_json(envelope)?, fate == Fate::Ours.as_str())))
            .collect()
    }

    pub async fn has_message_after(&mut self, session: &SessionKey, id: i64) -> Result<bool> {
        let query = sqlx::query("SELECT 1 FROM inbox WHERE session = $1 AND id > $2 LIMIT 1");
        Ok(query.bind(session.as_str()).bind(id).fetch_optional(&mut self.connection).await?.is_some())
    }

    /// The latest message from a person that had a turn in the session.
    pub async fn last_heard(&mut self, session: &SessionKey) -> Result<Option<Waiting>> {
        let sql = "SELECT id, account, envelope, ticket, progress, received_at FROM inbox
                   WHERE session = $1 AND ticket IS NOT NULL AND envelope IS NOT NULL AND message NOT LIKE 'errand-%'
                   ORDER BY id DESC LIMIT 1";
        sqlx::query_as(sql).bind(session.as_str()).fetch_optional(&mut self.connection).await?.map(read).transpose()
    }

    /// Any message that a chat has had, which shows what kind of chat it is.
    pub async fn sample_of(&mut self, account: &str, chat: &ChatId) -> Result<Option<Envelope>> {
        let query = sqlx::query_scalar(
            "SELECT envelope FROM inbox WHERE account = $1 AND chat = $2 AND envelope IS NOT NULL LIMIT 1",
        );
        let json: Option<String> = query.bind(account).bind(chat.as_str()).fetch_optional(&mut self.connection).await?;
        json.as_deref().map(from_json).transpose()
    }

    /// Removes a message if it had only been overheard. Returns whether there is now no record of it.
    pub async fn take_back_chatter(&mut self, account: &str, message: &Trusted) -> Result<bool> {
        let statements = [
            "DELETE FROM inbox WHERE account = $1 AND chat = $2 AND message = $3 AND fate = 'not addressed'",
            "SELECT 1 FROM inbox WHERE account = $1 AND chat = $2 AND message = $3",
        ];
        let mut is_known = false;
        for sql in statements {
            let query = sqlx::query(sql).bind(account).bind(message.address.chat.as_str());
            is_known = query.bind(message.message.as_str()).fetch_optional(&mut self.connection).await?.is_some();
        }
        Ok(!is_known)
    }

    /// Hands a waiting message to another session.
    pub async fn move_waiting(&mut self, id: i64, session: &SessionKey, ticket: &Ticket) -> Result<()> {
        let query = sqlx::query("UPDATE inbox SET session = $2, ticket = $3 WHERE id = $1 AND fate = 'waiting'");
        query.bind(id).bind(session.as_str()).bind(to_json(ticket)?).execute(&mut self.connection).await?;
        Ok(())
    }

    pub async fn preview(&mut self, id: i64) -> Result<Option<MessageId>> {
        let query = sqlx::query_scalar("SELECT preview FROM inbox WHERE id = $1 AND preview IS NOT NULL").bind(id);
        Ok(query.fetch_optional(&mut self.connection).await?.map(|message: String| MessageId::new(message)))
    }

    /// `false` if the message no longer waits.
    pub async fn set_preview(&mut self, id: i64, preview: Option<&MessageId>) -> Result<bool> {
        let query = sqlx::query("UPDATE inbox SET preview = $2 WHERE id = $1 AND fate = 'waiting'").bind(id);
        Ok(query.bind(preview.map(MessageId::as_str)).execute(&mut self.connection).await?.rows_affected() > 0)
    }

    /// Drops the text of a message that its platform has deleted, unless a turn still needs it.
    pub async fn forget_message(&mut self, account: &str, chat: &ChatId, message: &MessageId) -> Result<()> {
        // The range is that of its late edits.
        let sql = "UPDATE inbox SET envelope = NULL WHERE account = $1 AND chat = $2 AND fate <> 'waiting'
                   AND message >= $3 AND message < $3 || '$' AND (message = $3 OR message > $3 || '#')";
        sqlx::query(sql).bind(account).bind(chat.as_str()).bind(message.as_str()).execute(&mut self.connection).await?;
        Ok(())
    }
}
