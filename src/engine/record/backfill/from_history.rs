//! Reads a session's history into the record. It reaches further back than the inbox, and has the bot's answers.
//!
//! Much of it is in the record already: from the inbox, or because a compaction has copied it. So each message is
//! looked for before it is added.

use std::{collections::HashSet, ops::RangeInclusive};

use anyhow::Result;
use chrono::{DateTime, NaiveDateTime, SubsecRound, TimeDelta, Utc};
use pinchbot_base::{clock::Tz, provenance::Source, scope::SessionKey, secrets};
use pinchbot_common::{MessageId, UserId, reply};
use pinchbot_model::{Assistant, Message};
use pinchbot_store::{Backfill, Db, OldHistoryRow, RecordedMessage};

use super::released_format::{Author, Entry, Kind, entries};
use crate::{
    account::account_name,
    app::App,
    record::{changes::TIME_TOLERANCE, sent::asker_in, words},
};

const ROWS_AT_ONCE: i64 = 50;
/// Texts are compared by so many characters, since a history has only the start of a long one.
const OPENING_LENGTH: usize = 100;
/// How long the inbox kept a message, unless the owner had chosen otherwise.
const INBOX_PERIOD: TimeDelta = TimeDelta::days(31);

/// Reads a few rows, and collects what they add to the record.
struct Reader<'a> {
    db: &'a Db,
    session: &'a SessionKey,
    zone: Tz,
    deleted: &'a HashSet<MessageId>,
    backfill: Backfill,
    /// Who wrote the last message that was read.
    asker: Option<UserId>,
    /// New messages, and stored ones that have changed.
    unsaved: Vec<RecordedMessage>,
}

/// Returns early if another node has got ahead, or the chat has been erased.
pub(super) async fn read_all(app: &App, session: &SessionKey, mut backfill: Backfill) -> Result<()> {
    let db = app.store.read();
    let zone = app.agent(session.agent()).unwrap_or(&app.agents[0]).zone();
    let deleted = db.deleted_messages(session).await?;
    let mut asker = None;
    loop {
        let from = backfill.next_row;
        let rows = db.old_history(session, from..=backfill.last_row, ROWS_AT_ONCE).await?;
        let is_last = rows.len() < ROWS_AT_ONCE as usize;
        let last_read = rows.last().filter(|_| !is_last).map_or(backfill.last_row, |row| row.position);
        let mut reader = Reader { db: &db, session, zone, deleted: &deleted, backfill, asker, unsaved: Vec::new() };
        for row in &rows {
            reader.read(row).await?;
        }
        backfill = Backfill { next_row: last_read.saturating_add(1), ..reader.backfill };
        asker = reader.asker;

        let mut tx = app.store.begin().await?;
        if !tx.advance_backfill(from, &backfill).await? {
            return Ok(());
        }
        let (new, changed): (Vec<_>, Vec<_>) = reader.unsaved.into_iter().partition(|message| message.id == 0);
        tx.add_to_record(&new).await?;
        for message in &changed {
            tx.update_recorded(message).await?;
        }
        tx.commit().await?;
        if backfill.next_row > backfill.last_row {
            return Ok(());
        }
    }
}

impl Reader<'_> {
    async fn read(&mut self, row: &OldHistoryRow) -> Result<()> {
        match &row.message {
            Some(Message::User { text }) => {
                // What was stored with no source cannot be vouched for.
                let source = row.source.filter(|it| *it == Source::Trusted && self.session.is_private());
                for entry in entries(&secrets::scrub(text)) {
                    self.backfill.asked_source = source.unwrap_or(Source::Outside);
                    self.backfill.asked_at = self.read_entry(entry, row).await?;
                }
            }
            Some(Message::Assistant(answer)) if answer.calls.is_empty() => self.read_answer(answer, row).await?,
            _ => {}
        }
        Ok(())
    }

    /// An answer gets the time of its question, which is the same in every copy.
    async fn read_answer(&mut self, answer: &Assistant, row: &OldHistoryRow) -> Result<()> {
        let text = secrets::scrub(&reply::parse(&answer.text).text).into_owned();
        let has_question = self.backfill.asked_at > DateTime::UNIX_EPOCH;
        let at = if has_question { self.backfill.asked_at } else { row.saved_at.trunc_subsecs(0) };
        // A trusted turn stores no source with its answer.
        let source = row.source.filter(|_| self.session.is_private()).unwrap_or(self.backfill.asked_source);
        let asker = self.asker.clone();
        let message = RecordedMessage { is_ours: true, asker, ..RecordedMessage::new(self.session, at, source, text) };
        self.add_unless_known(message, at..=at).await.map(drop)
    }

    /// Returns when it was said.
    async fn read_entry(&mut self, entry: Entry, row: &OldHistoryRow) -> Result<DateTime<Utc>> {
        let at = self.time_of(entry.time, row);
        let minute = at..=at + TimeDelta::seconds(59);
        let mut message = RecordedMessage::new(self.session, at, self.backfill.asked_source, entry.text);
        match entry.kind {
            Kind::Unseen => Ok(at),
            Kind::Ours => {
                message.is_ours = true;
                let from_inbox = self.with_opening(&message, row.saved_at - INBOX_PERIOD..=row.saved_at).await?;
                match from_inbox.filter(|it| it.address.is_some()) {
                    Some(known) => Ok(known.said_at),
                    None => self.add_unless_known(message, minute).await,
                }
            }
            Kind::Edit(id) => {
                if let Some(known) = self.with_id(&id, &message).await? {
                    self.change(known, Some(message), None);
                }
                Ok(at)
            }
            Kind::Message { id, author, is_edited } => {
                message.account = self.account(&author);
                message.author = UserId::new(author.id);
                message.author_name = author.name;
                self.asker = asker_in(self.session, &message.author);
                let Some(id) = id else { return self.add_unless_known(message, minute).await };
                if let Some(known) = self.with_id(&id, &message).await? {
                    let said_at = known.said_at;
                    self.change(known, is_edited.then_some(message), entry.transcript);
                    return Ok(said_at);
                }
                if let Some(transcript) = &entry.transcript {
                    message.text = words::with_transcript(&message.text, transcript);
                }
                if !self.deleted.contains(&id) && !message.text.is_empty() {
                    self.unsaved.push(RecordedMessage { message: Some(id), ..message });
                }
                Ok(at)
            }
        }
    }

    /// Returns when it was said.
    async fn add_unless_known(
        &mut self,
        message: RecordedMessage,
        times: RangeInclusive<DateTime<Utc>>,
    ) -> Result<DateTime<Utc>> {
        let at = message.said_at;
        if message.text.is_empty() {
            return Ok(at);
        }
        if let Some(known) = self.with_opening(&message, times).await? {
            return Ok(known.said_at);
        }
        self.unsaved.push(message);
        Ok(at)
    }

    fn change(&mut self, known: RecordedMessage, edit: Option<RecordedMessage>, transcript: Option<String>) {
        let mut changed = known.clone();
        // A message that came from the inbox has had its edits already.
        if let Some(edit) = edit.filter(|_| known.address.is_none()) {
            changed.text = edit.text;
            changed.source = changed.source.max(edit.source);
        }
        if let Some(transcript) = transcript {
            changed.text = words::with_transcript(&changed.text, &transcript);
            changed.source = changed.source.max(self.backfill.asked_source);
        }
        match self.unsaved.iter_mut().find(|it| **it == known) {
            Some(unsaved) => *unsaved = changed,
            None if changed != known => self.unsaved.push(changed),
            None => {}
        }
    }

    /// Another bot may have used the same id, so the time or the text must fit too.
    async fn with_id(&self, id: &MessageId, like: &RecordedMessage) -> Result<Option<RecordedMessage>> {
        let is_it = |it: &RecordedMessage| {
            it.message.as_ref() == Some(id)
                && !it.is_ours
                && ((it.said_at - like.said_at).abs() < TIME_TOLERANCE || it.text.starts_with(&opening(like)))
        };
        if let Some(unsaved) = self.unsaved.iter().rfind(|it| is_it(it)) {
            return Ok(Some(unsaved.clone()));
        }
        Ok(self.db.recorded_as(&like.chat, id).await?.into_iter().rfind(is_it))
    }

    async fn with_opening(
        &self,
        like: &RecordedMessage,
        times: RangeInclusive<DateTime<Utc>>,
    ) -> Result<Option<RecordedMessage>> {
        let opening = opening(like);
        let is_it = |it: &&RecordedMessage| {
            it.is_ours == like.is_ours && times.contains(&it.said_at) && it.text.starts_with(&opening)
        };
        if let Some(unsaved) = self.unsaved.iter().rfind(is_it) {
            return Ok(Some(unsaved.clone()));
        }
        self.db.recorded_with_opening(&like.chat, times, like.is_ours, &opening).await
    }

    fn time_of(&self, written: Option<NaiveDateTime>, row: &OldHistoryRow) -> DateTime<Utc> {
        let time = written.and_then(|time| time.and_local_timezone(self.zone).earliest());
        time.map_or(row.saved_at.trunc_subsecs(0), |time| time.to_utc())
    }

    /// A room's session is like `agent:telegram-100:@work`, for the account `telegram/work`.
    fn account(&self, author: &Author) -> String {
        let mut parts = self.session.as_str().split(':').skip(1);
        let Some((platform, _)) = parts.next().and_then(|room| room.split_once('-')) else {
            return author.platform.clone();
        };
        parts.find_map(|part| part.strip_prefix('@')).map_or(platform.to_owned(), |id| account_name(platform, id))
    }
}

fn opening(message: &RecordedMessage) -> String {
    message.text.chars().take(OPENING_LENGTH).collect()
}
