//! Erases one person's traces in a room, and leaves everyone else's.

use std::{collections::HashSet, path::PathBuf};

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_base::scope::SessionKey;
use pinchbot_common::{Envelope, MessageId, UserId};
use sqlx::AssertSqlSafe;

use super::{
    forget::spooled_file,
    person_traces::{PersonTraces, as_sender},
    record_changes::DELETED_AT_ONCE,
};
use crate::{
    OutboundPart, Request,
    db::{Db, Json, Store, followed_by, rows, time, to_json},
};

/// Each of these goes a few rows at a time, so that no other writer waits long for the database.
impl Store {
    /// Deletes their rows of the record, and takes the words out of their rows of the inbox.
    pub async fn erase_traces(&self, traces: &PersonTraces) -> Result<()> {
        // The inbox keeps the ids, by which it knows a repeat.
        let empty_inbox = "UPDATE inbox SET envelope = NULL, ticket = NULL, note = NULL";
        self.change_rows(&["DELETE FROM turns", empty_inbox], &traces.inbox_rows).await?;
        self.change_rows(&["DELETE FROM record"], &traces.record_rows).await
    }

    async fn change_rows(&self, statements: &[&str], ids: &[i64]) -> Result<()> {
        let list = rows("?", DELETED_AT_ONCE, 0);
        for some in ids.chunks(DELETED_AT_ONCE) {
            // A short list is repeated to the full length, so that one prepared statement serves for all.
            let ids: Vec<_> = some.iter().copied().cycle().take(DELETED_AT_ONCE).collect();
            let tx = self.begin().await?;
            for statement in statements {
                let sql = format!("{statement} WHERE id IN ({list})");
                tx.link.execute(AssertSqlSafe(sql), &followed_by(&[], &ids)).await?;
            }
            tx.commit().await?;
        }
        Ok(())
    }

    /// Deletes what the chat's histories have stored since this time, and their model no longer sees.
    pub async fn erase_replaced_history(&self, chat: &SessionKey, since: DateTime<Utc>) -> Result<()> {
        let sql = format!(
            "DELETE FROM history WHERE (session, position) IN (
                 SELECT history.session, position FROM sessions
                 JOIN history ON history.session = sessions.session AND position < history_from
                 WHERE (sessions.session = $1 OR (sessions.session > $1 || ':' AND sessions.session < $1 || ';'))
                 AND saved_at >= $2 LIMIT {DELETED_AT_ONCE})"
        );
        loop {
            let tx = self.begin().await?;
            let deleted = tx.link.execute(AssertSqlSafe(&*sql), &[&chat.as_str(), &since.timestamp_millis()]).await?;
            tx.commit().await?;
            if deleted < DELETED_AT_ONCE as u64 {
                return Ok(());
            }
        }
    }
}

impl Db {
    /// Erases their jobs, their requests for approval, and the answers to them that are not sent yet. Returns the
    /// spooled files of those answers.
    pub async fn erase_work_of(&mut self, chat: &SessionKey, person: &UserId) -> Result<Vec<PathBuf>> {
        self.assert_everything_is_locked();
        self.erase_outage_details().await?;
        let sql = "DELETE FROM jobs WHERE chat = $1 AND replace(plan, $2, '') <> plan";
        self.link.execute(sql, &[&chat.as_str(), &as_sender(person)?]).await?;
        self.erase_job_results_in(chat).await?;
        let statements = [
            "DELETE FROM catch_ups WHERE chat = $1 AND reader = $2",
            "DELETE FROM open_questions WHERE person = $2 AND (session = $1 OR (session > $1 || ':' AND session < $1 || ';'))",
        ];
        for statement in statements {
            self.link.execute(statement, &[&chat.as_str(), &person.as_str()]).await?;
        }
        let is_theirs = |request: &Request| {
            request.is_action_within(chat)
                && matches!(request, Request::Action { origin: Some(origin), .. } if origin.message.sender.id == *person)
        };
        self.erase_requests(is_theirs).await?;
        self.erase_unsent_for(chat, person).await
    }

    /// Erases these requests for approval, open or answered. Returns the sessions that had asked.
    pub async fn erase_requests(&mut self, is_chosen: impl Fn(&Request) -> bool) -> Result<Vec<SessionKey>> {
        let rows: Vec<(String, Json<Request>)> = self.link.rows("SELECT code, request FROM approvals", &[]).await?;
        let mut askers = Vec::new();
        for (code, Json(request)) in rows {
            let Some(request) = request.filter(&is_chosen) else { continue };
            self.link.execute("DELETE FROM approvals WHERE code = $1", &[&code]).await?;
            askers.extend(request.asker().map(|(_, session)| session.clone()));
        }
        Ok(askers)
    }

    async fn erase_unsent_for(&mut self, chat: &SessionKey, person: &UserId) -> Result<Vec<PathBuf>> {
        let sql = "SELECT id, parcel FROM outbox WHERE parcel <> '' AND replace(parcel, $1, '') <> parcel";
        let rows: Vec<(i64, Json<OutboundPart>)> =
            self.link.rows(sql, &[&format!(r#""asker":{}"#, to_json(person)?)]).await?;
        let mut files = Vec::new();
        for (id, Json(part)) in rows {
            let is_in_chat = |part: &OutboundPart| part.recording.as_ref().is_some_and(|it| it.is_within(chat));
            let Some(part) = part.filter(is_in_chat) else { continue };
            self.link.execute("UPDATE outbox SET state = 'stopped', parcel = '' WHERE id = $1", &[&id]).await?;
            files.extend(spooled_file(part.body));
        }
        Ok(files)
    }

    /// The chat's stored replies that quote this person, or one of these messages.
    pub async fn replies_quoting(
        &self,
        chat: &SessionKey,
        person: &UserId,
        messages: &HashSet<MessageId>,
    ) -> Result<Vec<i64>> {
        let sql = r#"SELECT id, envelope FROM inbox WHERE (session = $1 OR (session > $1 || ':' AND session < $1 || ';'))
                     AND envelope LIKE '%"quoted%'"#;
        let rows: Vec<(i64, Json<Envelope>)> = self.link.rows(sql, &[&chat.as_str()]).await?;
        let quotes_them = |(id, Json(envelope)): (i64, Json<Envelope>)| {
            let target = envelope?.trusted.reply_to?;
            (target.author.as_ref() == Some(person) || messages.contains(&target.message)).then_some(id)
        };
        Ok(rows.into_iter().filter_map(quotes_them).collect())
    }

    /// Drops what a stored reply quotes, and the name of its author.
    pub async fn erase_quotation(&mut self, id: i64) -> Result<()> {
        let sql = "SELECT envelope FROM inbox WHERE id = $1 AND envelope IS NOT NULL";
        let Some(Json(Some(mut reply))) = self.link.value::<Json<Envelope>>(sql, &[&id]).await? else { return Ok(()) };
        reply.content.quoted_author = None;
        self.set_without_quotation(id, reply).await
    }

    /// Makes refused messages of what the sessions between two keys have overheard from this person, and of their
    /// reminders. Returns each session that had any, with the time of the first.
    pub async fn refuse_chatter_of(
        &mut self,
        account: &str,
        person: &UserId,
        [first, last]: &[SessionKey; 2],
        rule: &str,
    ) -> Result<Vec<(SessionKey, DateTime<Utc>)>> {
        // `|| ''` keeps the database from reading all of the account's rows.
        let sql = "UPDATE inbox SET fate = 'not allowed', envelope = NULL, note = $5
                   WHERE session BETWEEN $1 AND $2 AND account || '' = $3 AND fate IN ('not addressed', 'ours')
                   AND replace(envelope, $4, '') <> envelope RETURNING session, received_at";
        let note = format!("{person} {rule}");
        let mut rows: Vec<(String, i64)> =
            self.link.rows(sql, &[&first.as_str(), &last.as_str(), &account, &as_sender(person)?, &note]).await?;
        rows.sort();
        rows.dedup_by(|later, earlier| later.0 == earlier.0);
        Ok(rows.into_iter().map(|(session, received_at)| (SessionKey(session), time(received_at))).collect())
    }
}
