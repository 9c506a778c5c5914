//! The record's rows: how they are read, and how they are added.

use anyhow::Result;
use pinchbot_base::{provenance::Source, scope::SessionKey};
use pinchbot_common::{Address, ChatId, MessageId, ThreadId, UserId};
use sqlx::AssertSqlSafe;

use crate::{
    Arrival, RecordedMessage,
    db::{Db, LossyText, Param, ROWS_AT_ONCE, each_of, rows, storable, time},
};

/// What a query selects to get a [`RecordRow`].
pub(crate) const RECORD_COLUMNS: &str = "record.id, record.chat, record.session, record.account, record.platform_chat,
    record.thread, record.message, record.author, record.author_name, record.is_ours, record.said_at, record.source,
    record.text, record.asker";

/// In the order of [`Values::params`].
const INSERT: &str = "INSERT INTO record
    (chat, account, author, author_name, text, session, platform_chat, thread, message, is_ours, said_at, source, asker)";
const ONE_ROW: &str = "?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?";

pub(crate) type RecordRow = (
    i64,
    String,
    Option<String>,
    String,
    Option<String>,
    Option<String>,
    Option<String>,
    String,
    LossyText,
    i64,
    i64,
    i64,
    LossyText,
    Option<String>,
);

pub(crate) fn read_recorded(row: RecordRow) -> RecordedMessage {
    let (
        id,
        chat,
        session,
        account,
        platform_chat,
        thread,
        message,
        author,
        author_name,
        is_ours,
        at,
        source,
        text,
        asker,
    ) = row;
    RecordedMessage {
        id,
        session: SessionKey(session.unwrap_or_else(|| chat.clone())),
        chat: SessionKey(chat),
        account,
        address: platform_chat.map(|chat| Address { chat: ChatId::new(chat), thread: thread.map(ThreadId::new) }),
        message: message.map(MessageId::new),
        author: UserId::new(author),
        author_name: author_name.0,
        is_ours: is_ours != 0,
        said_at: time(at),
        source: source_from(source),
        text: text.0,
        asker: asker.map(UserId::new),
    }
}

pub(super) fn source_number(source: Source) -> i64 {
    match source {
        Source::Trusted => 0,
        Source::Exposed => 1,
        Source::Outside => 2,
    }
}

/// Of a damaged number, the worst is assumed.
pub(super) fn source_from(number: i64) -> Source {
    match number {
        0 => Source::Trusted,
        1 => Source::Exposed,
        _ => Source::Outside,
    }
}

/// A message's columns, ready for a statement.
#[derive(Default)]
pub(super) struct Values<'a> {
    names: [&'a str; 3],
    typed: [String; 2],
    place: [Option<String>; 4],
    numbers: [i64; 3],
    asker: Option<String>,
}

impl<'a> Values<'a> {
    pub fn of(message: &'a RecordedMessage) -> Self {
        let address = message.address.as_ref();
        Self {
            names: [message.chat.as_str(), &message.account, message.author.as_str()],
            typed: [storable(&message.author_name), storable(&message.text)],
            place: [
                (message.session != message.chat).then_some(message.session.as_str()),
                address.map(|it| it.chat.as_str()),
                address.and_then(|it| it.thread.as_ref()).map(ThreadId::as_str),
                message.message.as_ref().map(MessageId::as_str),
            ]
            .map(|it| it.map(str::to_owned)),
            numbers: [message.is_ours.into(), message.said_at.timestamp() * 1000, source_number(message.source)],
            asker: message.asker.as_ref().map(UserId::to_string),
        }
    }

    pub fn params(&self) -> impl Iterator<Item = &dyn Param> {
        let texts = each_of(&self.names).chain(each_of(&self.typed)).chain(each_of(&self.place));
        texts.chain(each_of(&self.numbers)).chain([&self.asker as &dyn Param])
    }
}

/// The statement that records arrivals, which runs together with the one that puts them into the inbox.
pub(super) struct RecordArrivals<'a>(Vec<(Values<'a>, &'a str)>);

impl<'a> RecordArrivals<'a> {
    /// `None` if none of them is for the record.
    pub fn of(arrivals: &'a [Arrival<'_>]) -> Option<Self> {
        // One that is not for the record gets an empty row, so that the statement's size stays the same.
        let row = |arrival: &'a Arrival<'_>| {
            (arrival.recorded.as_ref().map(Values::of).unwrap_or_default(), arrival.envelope.trusted.bot.as_str())
        };
        arrivals.iter().any(|arrival| arrival.recorded.is_some()).then(|| Self(arrivals.iter().map(row).collect()))
    }

    /// Its parameters are numbered on from `after`.
    pub fn sql(&self, after: usize) -> String {
        // The inbox knows a repeat even after its words have been erased from the record.
        format!(
            "{INSERT} SELECT column1, column2, column3, column4, column5, column6, column7, column8, column9, column10,
                 column11, column12, column13
             FROM (VALUES {}) AS arrived
             WHERE column1 <> '' AND (
                 SELECT 1 FROM inbox WHERE account = column2 AND chat = column7 AND message = column9 AND bot = column14
             ) IS NULL
             ON CONFLICT DO NOTHING",
            rows(&format!("({ONE_ROW}, ?)"), self.0.len(), after)
        )
    }

    pub fn params(&self) -> impl Iterator<Item = &dyn Param> {
        self.0.iter().flat_map(|(values, bot)| values.params().chain([bot as &dyn Param]))
    }
}

/// The statement that records the outbox's part `$1` as it is marked as delivered. Its [`Values`] are numbered on from
/// `after`.
pub(super) fn record_delivered(after: usize) -> String {
    // Our clock may be behind the platform's, and an answer must not come before its question.
    // A part that is no longer pending was on its way when its chat was erased.
    format!(
        "{INSERT} SELECT column1, column2, column3, column4, column5, column6, column7, column8, column9, column10,
             coalesce((SELECT max(said_at) FROM record WHERE chat = column1 AND said_at > column11), column11), column12,
             column13
         FROM (VALUES {}) AS delivered
         WHERE EXISTS (SELECT 1 FROM outbox WHERE id = $1 AND state = 'pending')
         ON CONFLICT DO NOTHING",
        rows(&format!("({ONE_ROW})"), 1, after)
    )
}

impl Db {
    /// Leaves out a message that its chat's record has already, by its id and its time.
    pub async fn add_to_record(&mut self, messages: &[RecordedMessage]) -> Result<()> {
        for some in messages.chunks(ROWS_AT_ONCE) {
            let sql =
                format!("{INSERT} VALUES {} ON CONFLICT DO NOTHING", rows(&format!("({ONE_ROW})"), some.len(), 0));
            let values: Vec<_> = some.iter().map(Values::of).collect();
            let params: Vec<_> = values.iter().flat_map(Values::params).collect();
            self.link.execute(AssertSqlSafe(sql), &params).await?;
        }
        Ok(())
    }

    /// The latest messages of a chat, oldest first.
    #[cfg(test)]
    pub async fn latest_recorded(&self, chat: &SessionKey, max: u32) -> Result<Vec<RecordedMessage>> {
        let sql =
            format!("SELECT {RECORD_COLUMNS} FROM record WHERE chat = $1 ORDER BY said_at DESC, id DESC LIMIT $2");
        let rows = self.link.rows(AssertSqlSafe(sql), &[&chat.as_str(), &i64::from(max)]).await?;
        Ok(rows.into_iter().rev().map(read_recorded).collect())
    }
}
