//! Finds what the database holds of one person in a room. These queries only read, so no writer waits for them.
//!
//! JSON is searched as text. That is exact, since a quotation mark in typed text is always escaped.

use std::collections::HashSet;

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_base::scope::SessionKey;
use pinchbot_common::{MessageId, UserId};

use crate::{
    End, Stretch,
    db::{Db, Param, each_of, time, to_json},
};

/// So that no other read waits for a whole record to be gone through.
const RECORD_ROWS_AT_ONCE: u32 = 5000;

/// What is stored of one person in a room: their messages, and the bot's answers to them.
#[derive(Default)]
pub struct PersonTraces {
    pub record_rows: Vec<i64>,
    /// Without those that still wait.
    pub inbox_rows: Vec<i64>,
    pub messages: HashSet<MessageId>,
    /// When the earliest trace was left. `None` if there is none.
    pub since: Option<DateTime<Utc>>,
}

impl PersonTraces {
    fn note_time(&mut self, milliseconds: i64) {
        self.since = self.since.into_iter().chain([time(milliseconds)]).min();
    }
}

/// What an envelope or an origin holds if this person sent it.
pub(super) fn as_sender(person: &UserId) -> Result<String> {
    Ok(format!(r#""sender":{{"id":{}"#, to_json(person)?))
}

/// What a row of a history holds if a header in it names this person. It also fits a longer id that begins the same.
fn in_a_header(person: &UserId) -> String {
    format!(r#"\" id {person}"#)
}

impl Db {
    pub async fn traces_of(&self, chat: &SessionKey, person: &UserId) -> Result<PersonTraces> {
        let mut traces = PersonTraces::default();
        self.add_recorded(chat, person, &mut traces).await?;

        let sql = "SELECT id, message, received_at FROM inbox
                   WHERE (session = $1 OR (session > $1 || ':' AND session < $1 || ';'))
                   AND fate <> 'waiting' AND replace(envelope, $2, '') <> envelope";
        let rows: Vec<(i64, String, i64)> = self.link.rows(sql, &[&chat.as_str(), &as_sender(person)?]).await?;
        for (id, message, received_at) in rows {
            traces.inbox_rows.push(id);
            traces.messages.insert(MessageId::new(message));
            traces.note_time(received_at);
        }

        // A silent topic's history may outlast the record, and a vote is in neither.
        let sql = "SELECT min(saved_at) FROM history WHERE (session = $1 OR (session > $1 || ':' AND session < $1 || ';'))
                   AND replace(message, $2, '') <> message
                   UNION ALL SELECT min(sent_at) FROM polls WHERE (session = $1 OR (session > $1 || ':' AND session < $1 || ';'))
                   AND id IN (SELECT poll FROM votes WHERE voter = $3)";
        let times: Vec<Option<i64>> =
            self.link.column(sql, &[&chat.as_str(), &in_a_header(person), &person.as_str()]).await?;
        times.into_iter().flatten().for_each(|time| traces.note_time(time));
        Ok(traces)
    }

    async fn add_recorded(&self, chat: &SessionKey, person: &UserId, traces: &mut PersonTraces) -> Result<()> {
        let sql = "SELECT id, message, said_at FROM record
                   WHERE (said_at, id) > ($1, $2) AND (said_at, id) <= ($3, $4) AND chat = $5 AND $6 IN (author, asker)";
        let names = [chat.as_str(), person.as_str()];
        let mut rest = Stretch::default();
        loop {
            let end = self.positions_in_stretch(chat, &rest, End::Oldest, RECORD_ROWS_AT_ONCE, 1).await?.pop();
            let last = end.unwrap_or(rest.before);
            let bounds =
                [rest.after.said_at.timestamp_millis(), rest.after.id, last.said_at.timestamp_millis(), last.id];
            let params: Vec<&dyn Param> = each_of(&bounds).chain(each_of(&names)).collect();
            for (id, message, said_at) in self.link.rows::<(i64, Option<String>, i64)>(sql, &params).await? {
                traces.record_rows.push(id);
                traces.messages.extend(message.map(MessageId::new));
                traces.note_time(said_at);
            }
            match end {
                Some(end) => rest.after = end,
                None => return Ok(()),
            }
        }
    }

    /// The rooms' sessions between two keys whose history names this person, each with when it first did.
    pub async fn histories_naming(
        &self,
        person: &UserId,
        [first, last]: &[SessionKey; 2],
    ) -> Result<Vec<(SessionKey, DateTime<Utc>)>> {
        let sql = "SELECT session, min(saved_at) FROM history
                   WHERE session IN (SELECT session FROM sessions WHERE session BETWEEN $2 AND $3 AND kind = 'room')
                   AND replace(message, $1, '') <> message GROUP BY session";
        let rows = self.link.rows(sql, &[&in_a_header(person), &first.as_str(), &last.as_str()]).await?;
        Ok(rows.into_iter().map(|(session, saved_at)| (SessionKey(session), time(saved_at))).collect())
    }
}
