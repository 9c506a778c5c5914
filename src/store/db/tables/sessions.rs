//! What is known of a session besides its history.

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_base::scope::{SessionKey, SessionKind};

use crate::{
    MessageKind, Positions, SessionRow,
    db::{Db, Json, Param, now, time, to_json},
    types::{DamagedRow, Preferences},
};

impl Db {
    pub async fn session(&self, session: &SessionKey) -> Result<SessionRow> {
        let sql = "SELECT history_from, heard_through, room_memory, active_at, preferences, tainted, exposed_at, summarise_at,
                       (SELECT count(*) FROM corrections WHERE session = $1)
                   FROM sessions WHERE session = $1";
        type Row = (i64, i64, i64, i64, Option<Json<Preferences>>, i64, i64, Option<i64>, i64);
        let row: Option<Row> = self.link.row(sql, &[&session.as_str()]).await?;
        let (
            history_from,
            heard_through,
            room_memory,
            active_at,
            preferences,
            exposed,
            exposed_at,
            summarise_at,
            corrections,
        ) = row.unwrap_or_default();
        Ok(SessionRow {
            positions: Positions { history_from, heard_through, room_memory },
            preferences: preferences
                .and_then(|it| self.readable(it, || DamagedRow::Session(session.0.clone())))
                .unwrap_or_default(),
            active_at: time(active_at),
            is_exposed: exposed != 0,
            exposed_at: (exposed_at > 0).then(|| time(exposed_at)),
            summarise_at: summarise_at.map(time),
            has_corrections: corrections > 0,
        })
    }

    /// Notes that the session holds, or no longer holds, what strangers wrote.
    pub async fn set_exposed(&mut self, session: &SessionKey, is_exposed: bool) -> Result<()> {
        // On letting go too, since the session's words were exposed until now.
        self.note_exposure(session).await?;
        if session.is_private_topic() {
            self.note_exposure(&session.chat()).await?;
        }
        let sql = "UPDATE sessions SET tainted = $2 WHERE session = $1";
        self.link.execute(sql, &[&session.as_str(), &i64::from(is_exposed)]).await.map(drop)
    }

    /// Notes that a chat may be shown the words of an exposed turn, which a later message could quote.
    pub async fn note_exposure(&mut self, chat: &SessionKey) -> Result<()> {
        let sql = "INSERT INTO sessions (session, exposed_at, kind) VALUES ($1, $2, $3) ON CONFLICT (session) DO UPDATE SET exposed_at = $2";
        self.link.execute(sql, &[&chat.as_str(), &now(), &kind_of(chat)]).await.map(drop)
    }

    /// How many turns no one asked for since a person last had one, up to a handful.
    pub async fn internal_turns_in_a_row(&self, session: &SessionKey) -> Result<u8> {
        let sql = "SELECT kind FROM inbox WHERE session = $1 AND ticket IS NOT NULL ORDER BY id DESC LIMIT 10";
        let latest: Vec<i64> = self.link.column(sql, &[&session.as_str()]).await?;
        Ok(latest.iter().take_while(|kind| **kind == MessageKind::Internal as i64).count().try_into()?)
    }

    /// `summarise_at` is when the session is to be summarised, if nothing happens in it until then.
    pub async fn set_positions(
        &mut self,
        session: &SessionKey,
        Positions { history_from, heard_through, room_memory }: Positions,
        active_at: DateTime<Utc>,
        summarise_at: Option<DateTime<Utc>>,
    ) -> Result<()> {
        let sql =
            "INSERT INTO sessions (session, history_from, heard_through, room_memory, active_at, summarise_at, kind)
                   VALUES ($1, $2, $3, $4, $5, $6, $7)
                   ON CONFLICT (session) DO UPDATE
                   SET history_from = $2, heard_through = $3, room_memory = $4, active_at = $5, summarise_at = $6";
        let active_at = active_at.timestamp_millis();
        let summarise_at = summarise_at.map(|time| time.timestamp_millis());
        let kind = kind_of(session);
        let params: &[&dyn Param] =
            &[&session.as_str(), &history_from, &heard_through, &room_memory, &active_at, &summarise_at, &kind];
        self.link.execute(sql, params).await.map(drop)
    }

    /// The session whose summary is due first, and when.
    pub async fn next_summary(&self) -> Result<Option<(SessionKey, DateTime<Utc>)>> {
        let sql =
            "SELECT session, summarise_at FROM sessions WHERE summarise_at IS NOT NULL ORDER BY summarise_at LIMIT 1";
        Ok(self.link.row(sql, &[]).await?.map(|(session, due)| (SessionKey(session), time(due))))
    }

    /// `false` if the summary is no longer due at that time, since a turn or another node has come first.
    pub async fn take_summary(&mut self, session: &SessionKey, due: DateTime<Utc>) -> Result<bool> {
        let sql = "UPDATE sessions SET summarise_at = NULL WHERE session = $1 AND summarise_at = $2";
        Ok(self.link.execute(sql, &[&session.as_str(), &due.timestamp_millis()]).await? > 0)
    }

    pub async fn set_preferences(&mut self, session: &SessionKey, preferences: &Preferences) -> Result<()> {
        let sql = "INSERT INTO sessions (session, preferences, kind) VALUES ($1, $2, $3)
                   ON CONFLICT (session) DO UPDATE SET preferences = $2";
        self.link.execute(sql, &[&session.as_str(), &to_json(preferences)?, &kind_of(session)]).await.map(drop)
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
        self.assert_everything_is_locked();
        // A range, since `;` follows `:` and a key may hold what `LIKE` takes for a wildcard.
        let statements = [
            "DELETE FROM history WHERE session = $1 OR (session > $1 || ':' AND session < $1 || ';')",
            "UPDATE sessions SET history_from = 0, room_memory = 0, tainted = 0
             WHERE session = $1 OR (session > $1 || ':' AND session < $1 || ';')",
            "UPDATE inbox SET envelope = NULL, ticket = NULL, note = NULL
             WHERE fate <> 'waiting' AND (session = $1 OR (session > $1 || ':' AND session < $1 || ';'))",
            "DELETE FROM turns WHERE id IN (
                 SELECT id FROM inbox WHERE session = $1 OR (session > $1 || ':' AND session < $1 || ';'))",
            "DELETE FROM backfills WHERE session = $1 OR (session > $1 || ':' AND session < $1 || ';')",
            "DELETE FROM corrections WHERE session = $1 OR (session > $1 || ':' AND session < $1 || ';')",
            "DELETE FROM open_questions WHERE session = $1 OR (session > $1 || ':' AND session < $1 || ';')",
            "DELETE FROM polls WHERE session = $1 OR (session > $1 || ':' AND session < $1 || ';')",
            "DELETE FROM prompts WHERE chat = $1",
            "DELETE FROM catch_ups WHERE chat = $1",
            "DELETE FROM room_lines WHERE chat = $1",
            "DELETE FROM console_lines WHERE session = $1",
        ];
        for statement in statements {
            self.link.execute(statement, &[&session.as_str()]).await?;
        }
        self.erase_record(session).await?;
        // The owner's jobs are no part of what was said.
        if session.kind() != SessionKind::Main {
            self.link.execute("DELETE FROM jobs WHERE chat = $1", &[&session.as_str()]).await?;
        }
        Ok(())
    }
}

fn kind_of(session: &SessionKey) -> &'static str {
    match session.kind() {
        SessionKind::Main => "main",
        SessionKind::Room => "room",
        SessionKind::Background => "background",
    }
}
