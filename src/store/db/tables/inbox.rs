//! Every message that arrived, and what became of it. A message waits here until the turn that answers it has ended.

use std::collections::HashMap;

use anyhow::Result;
use pinchbot_base::scope::SessionKey;
use pinchbot_common::{ChatId, Envelope, MessageId, Trusted};
use sqlx::AssertSqlSafe;

use super::record::RecordArrivals;
use crate::{
    Arrival, MessageKind, Overheard, Waiting,
    db::{Db, Json, Param, each_of, followed_by, link::Row, now, rows, time, to_json},
    types::{DamagedRow, MessageStatus, Progress, Ticket},
};

type Stored = (i64, String, Json<Envelope>, Json<Ticket>, Option<Json<Progress>>, i64);

/// Rows go in by statements of these sizes only, so that few are prepared and each is reused.
const BULK_SIZES: [usize; 3] = [20, 4, 1];
const SESSIONS_COUNTED_AT_ONCE: usize = 16;
/// What no model answered is kept only among so many of a session's latest messages. Else a flood could fill the
/// disk long before any is old.
const UNANSWERED_WITHIN: i64 = 1000;
const ARRIVALS_FOR_A_TRIM: u16 = 256;

/// An arrival's own columns, in the order of [`Db::insert`].
type Columns<'a> = ([&'a str; 5], [Option<String>; 3], i64);

fn columns<'a>(arrival: &'a Arrival<'_>) -> Result<Columns<'a>> {
    let Trusted { address, message, bot, sender, .. } = &arrival.envelope.trusted;
    // Only the ids of a refused message are kept, which is enough to recognise a repeat.
    let is_kept = matches!(arrival.status, MessageStatus::Waiting | MessageStatus::NotAddressed | MessageStatus::Ours);
    let envelope = is_kept.then(|| to_json(arrival.envelope)).transpose()?;
    let ticket = arrival.ticket.as_ref().map(to_json).transpose()?;
    let note = (!is_kept).then(|| format!("{} {}", sender.id, arrival.rule));
    let names =
        [address.chat.as_str(), message.as_str(), bot.as_str(), arrival.session.as_str(), arrival.status.as_str()];
    Ok((names, [envelope, ticket, note], arrival.kind as i64))
}

impl Db {
    /// A message whose progress is damaged has none, so its turn begins again.
    fn read_waiting(&self, (id, account, envelope, ticket, progress, received_at): Stored) -> Option<Waiting> {
        let row = || DamagedRow::Inbox(id);
        Some(Waiting {
            id,
            account,
            envelope: self.readable(envelope, row)?,
            ticket: self.readable(ticket, row)?,
            progress: progress.and_then(|progress| self.readable(progress, row)),
            received_at: time(received_at),
        })
    }

    /// Returns the row's id, or `None` for a repeat.
    pub async fn receive(&mut self, account: &str, arrival: &Arrival<'_>) -> Result<Option<i64>> {
        self.assert_everything_is_locked();
        let mut ids = self.insert::<(i64,)>(account, std::slice::from_ref(arrival), "RETURNING id").await?;
        Ok(ids.pop().map(|(id,)| id))
    }

    /// Stores many at a time. Returns each that has a ticket and is no repeat, as its index and its row's id.
    pub async fn receive_all(&mut self, account: &str, arrivals: &[Arrival<'_>]) -> Result<Vec<(usize, i64)>> {
        let mut waiting = Vec::new();
        let mut first = 0;
        while let Some(some) = BULK_SIZES.iter().find_map(|size| arrivals.get(first..first + size)) {
            let has_tickets = some.iter().any(|arrival| arrival.ticket.is_some());
            let ending = if has_tickets { "RETURNING id, chat, message, bot" } else { "" };
            for (id, chat, message, bot) in self.insert::<(i64, String, String, String)>(account, some, ending).await? {
                let is_the_row = |Trusted { address, message: its_id, bot: its_bot, .. }: &Trusted| {
                    address.chat.as_str() == chat && its_id.as_str() == message && its_bot.as_str() == bot
                };
                let index = some.iter().position(|arrival| is_the_row(&arrival.envelope.trusted));
                waiting.extend(index.filter(|index| some[*index].ticket.is_some()).map(|index| (first + index, id)));
            }
            first += some.len();
        }
        // The rows may come back in any order.
        waiting.sort_unstable();
        Ok(waiting)
    }

    async fn insert<T: Row>(
        &mut self,
        account: &str,
        arrivals: &[Arrival<'_>],
        ending: &'static str,
    ) -> Result<Vec<T>> {
        let sql = format!(
            "INSERT INTO inbox (account, received_at, chat, message, bot, session, fate, envelope, ticket, note, kind)
             VALUES {} ON CONFLICT DO NOTHING {ending}",
            rows("($1, $2, ?, ?, ?, ?, ?, ?, ?, ?, ?)", arrivals.len(), 2)
        );
        let now = now();
        let columns = arrivals.iter().map(columns).collect::<Result<Vec<_>>>()?;
        let mut params: Vec<&dyn Param> = vec![&account, &now];
        for (names, texts, kind) in &columns {
            params.extend(each_of(names).chain(each_of(texts)));
            params.push(kind);
        }
        let mut statements = Vec::new();
        let for_the_record = RecordArrivals::of(arrivals);
        if let Some(record) = &for_the_record {
            statements.push(record.sql(params.len()));
            params.extend(record.params());
        }
        statements.push(sql);
        let inserted = self.link.rows(self.link.together(&statements), &params).await?;
        for arrival in arrivals {
            self.trim_now_and_then(arrival).await?;
        }
        Ok(inserted)
    }

    /// By chance, which needs no count for each session.
    async fn trim_now_and_then(&mut self, arrival: &Arrival<'_>) -> Result<()> {
        if fastrand::u16(..ARRIVALS_FOR_A_TRIM) == 0 {
            let sql = "DELETE FROM inbox WHERE session = $1
                       AND fate IN ('not addressed', 'ours', 'not allowed', 'over limit', 'over budget')
                       AND id <= (SELECT id FROM inbox WHERE session = $1 ORDER BY id DESC LIMIT 1 OFFSET $2)";
            self.link.execute(sql, &[&arrival.session.as_str(), &UNANSWERED_WITHIN]).await?;
        }
        Ok(())
    }

    /// Oldest first.
    pub async fn waiting(&self, session: &SessionKey) -> Result<Vec<Waiting>> {
        let sql = "SELECT id, account, envelope, ticket, progress, received_at FROM inbox
                   WHERE session = $1 AND fate = 'waiting' ORDER BY id";
        let rows = self.link.rows(sql, &[&session.as_str()]).await?;
        Ok(rows.into_iter().filter_map(|row| self.read_waiting(row)).collect())
    }

    pub async fn waiting_by_id(&self, id: i64) -> Result<Option<Waiting>> {
        let sql =
            "SELECT id, account, envelope, ticket, progress, received_at FROM inbox WHERE id = $1 AND fate = 'waiting'";
        Ok(self.link.row(sql, &[&id]).await?.and_then(|row| self.read_waiting(row)))
    }

    pub async fn count_waiting(&self, session: &SessionKey) -> Result<i64> {
        let sql = "SELECT count(*) FROM inbox WHERE session = $1 AND fate = 'waiting'";
        Ok(self.link.value(sql, &[&session.as_str()]).await?.unwrap_or_default())
    }

    /// A session in which nothing waits is left out.
    pub async fn count_waiting_in(&self, sessions: &[&SessionKey]) -> Result<HashMap<SessionKey, i64>> {
        let mut counts = HashMap::new();
        for some in sessions.chunks(SESSIONS_COUNTED_AT_ONCE) {
            // A short list is repeated to the full length, so that one prepared statement serves for all.
            let names: Vec<_> = some.iter().map(|it| it.as_str()).cycle().take(SESSIONS_COUNTED_AT_ONCE).collect();
            let sql = format!(
                "SELECT session, count(*) FROM inbox WHERE fate = 'waiting' AND session IN ({}) GROUP BY session",
                rows("?", names.len(), 0)
            );
            let found = self.link.rows(AssertSqlSafe(sql), &followed_by(&[], &names)).await?;
            counts.extend(found.into_iter().map(|(session, count)| (SessionKey(session), count)));
        }
        Ok(counts)
    }

    pub async fn sessions_with_work(&self) -> Result<Vec<SessionKey>> {
        let sql = "SELECT session FROM inbox WHERE fate = 'waiting' UNION SELECT session FROM corrections";
        Ok(self.link.column(sql, &[]).await?.into_iter().map(SessionKey).collect())
    }

    pub async fn is_waiting(&self, id: i64) -> Result<bool> {
        self.link.finds("SELECT 1 FROM inbox WHERE id = $1 AND fate = 'waiting'", &[&id]).await
    }

    /// `false` if the message no longer waits, which is how a turn learns that it was stopped.
    pub async fn save_progress(&mut self, id: i64, progress: &Progress) -> Result<bool> {
        let sql = "UPDATE inbox SET progress = $2 WHERE id = $1 AND fate = 'waiting'";
        Ok(self.link.execute(sql, &[&id, &to_json(progress)?]).await? > 0)
    }

    /// Ends a message's wait. `false` if that had already ended.
    pub async fn settle(&mut self, id: i64, status: MessageStatus) -> Result<bool> {
        // A message that was deleted while it waited loses its text now.
        let sql = "UPDATE inbox SET fate = $2, progress = NULL, note = NULL,
                       envelope = CASE WHEN note = 'deleted' THEN NULL ELSE envelope END
                   WHERE id = $1 AND fate = 'waiting'";
        Ok(self.link.execute(sql, &[&id, &status.as_str()]).await? > 0)
    }

    /// Ends the wait of a session's oldest message without reading it, and returns its id.
    pub async fn set_oldest_aside(&mut self, session: &SessionKey) -> Result<Option<i64>> {
        let sql = "UPDATE inbox SET fate = 'set aside', progress = NULL
                   WHERE id = (SELECT min(id) FROM inbox WHERE session = $1 AND fate = 'waiting') RETURNING id";
        self.link.value(sql, &[&session.as_str()]).await
    }

    /// The latest messages between two ids that did not wake the bot, oldest first.
    pub async fn chatter(&self, session: &SessionKey, after: i64, before: i64, max: usize) -> Result<Vec<Overheard>> {
        let sql = "SELECT id, envelope, fate FROM inbox
                   WHERE session = $1 AND id > $2 AND id < $3 AND fate IN ('not addressed', 'ours') AND envelope IS NOT NULL
                   ORDER BY id DESC LIMIT $4";
        let rows = self.link.rows(sql, &[&session.as_str(), &after, &before, &i64::try_from(max)?]).await?;
        let read = |(id, envelope, status): (_, _, String)| {
            let envelope = self.readable(envelope, || DamagedRow::Inbox(id))?;
            Some(Overheard { id, envelope, is_ours: status == MessageStatus::Ours.as_str() })
        };
        Ok(rows.into_iter().rev().filter_map(read).collect())
    }

    /// How many such messages there are, and whether older ones may have been deleted already.
    pub async fn count_chatter(&self, session: &SessionKey, after: i64, before: i64) -> Result<(usize, bool)> {
        let sql = "SELECT count(*) FROM inbox
                   WHERE session = $1 AND id > $2 AND id < $3 AND fate IN ('not addressed', 'ours') AND envelope IS NOT NULL";
        let count: i64 = self.link.value(sql, &[&session.as_str(), &after, &before]).await?.unwrap_or_default();
        Ok((count.try_into()?, count >= UNANSWERED_WITHIN * 9 / 10))
    }

    pub async fn has_message_after(&self, session: &SessionKey, id: i64) -> Result<bool> {
        self.link.finds("SELECT 1 FROM inbox WHERE session = $1 AND id > $2 LIMIT 1", &[&session.as_str(), &id]).await
    }

    /// The latest message from a person that had a turn in the session.
    pub async fn last_heard(&self, session: &SessionKey) -> Result<Option<Waiting>> {
        let sql = "SELECT id, account, envelope, ticket, progress, received_at FROM inbox
                   WHERE session = $1 AND ticket IS NOT NULL AND envelope IS NOT NULL AND kind = $2
                   ORDER BY id DESC LIMIT 1";
        Ok(self
            .link
            .row(sql, &[&session.as_str(), &(MessageKind::Received as i64)])
            .await?
            .and_then(|row| self.read_waiting(row)))
    }

    /// Any message that a chat has had, which shows what kind of chat it is.
    pub async fn sample_of(&self, account: &str, chat: &ChatId) -> Result<Option<Envelope>> {
        // Several, in case the first is damaged.
        let sql = "SELECT id, envelope FROM inbox WHERE account = $1 AND chat = $2 AND envelope IS NOT NULL LIMIT 10";
        let rows = self.link.rows(sql, &[&account, &chat.as_str()]).await?;
        Ok(rows.into_iter().find_map(|(id, envelope)| self.readable(envelope, || DamagedRow::Inbox(id))))
    }

    /// Any message from a server's thread, of which only its own id is known.
    pub async fn sample_of_thread(&self, account: &str, thread: &str) -> Result<Option<Envelope>> {
        // A thread's session ends with its id. `|| ''` keeps the database from reading all of the account's rows.
        let sql = "SELECT id, envelope FROM inbox
                   WHERE session IN (SELECT DISTINCT session FROM inbox WHERE session LIKE '%:' || $2)
                   AND account || '' = $1 AND envelope IS NOT NULL LIMIT 10";
        let rows = self.link.rows(sql, &[&account, &thread]).await?;
        let mut envelopes = rows.into_iter().filter_map(|(id, it)| self.readable(it, || DamagedRow::Inbox(id)));
        Ok(envelopes.find(|it: &Envelope| it.trusted.address.thread.as_ref().is_some_and(|it| it.as_str() == thread)))
    }

    /// Hands a waiting message to another session.
    pub async fn move_waiting(&mut self, id: i64, session: &SessionKey, ticket: &Ticket) -> Result<()> {
        self.assert_everything_is_locked();
        let sql = "UPDATE inbox SET session = $2, ticket = $3 WHERE id = $1 AND fate = 'waiting'";
        self.link.execute(sql, &[&id, &session.as_str(), &to_json(ticket)?]).await.map(drop)
    }

    pub async fn preview(&self, id: i64) -> Result<Option<MessageId>> {
        let sql = "SELECT preview FROM inbox WHERE id = $1 AND preview IS NOT NULL";
        Ok(self.link.value::<String>(sql, &[&id]).await?.map(MessageId::new))
    }

    /// `false` if the message no longer waits.
    pub async fn set_preview(&mut self, id: i64, preview: Option<&MessageId>) -> Result<bool> {
        let sql = "UPDATE inbox SET preview = $2 WHERE id = $1 AND fate = 'waiting'";
        Ok(self.link.execute(sql, &[&id, &preview.map(MessageId::to_string)]).await? > 0)
    }
}
