//! Looks through the inbox for what became of the latest messages.

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_base::scope::SessionKey;
use pinchbot_common::{Envelope, Trusted};
use sqlx::AssertSqlSafe;

use crate::{
    MessageKind,
    db::{Db, Json, followed_by, storable, time},
    types::{DamagedRow, MessageStatus, Progress},
};

/// How many more rows are looked at than are wanted, since some are not shown.
const SPARE: u32 = 500;
const IS_SHOWN: &str = "fate <> 'ours' AND (envelope IS NOT NULL OR note IS NOT NULL OR admin_act IS NOT NULL)";

/// A row of the inbox, whatever became of it.
pub struct Heard {
    pub id: i64,
    pub at: DateTime<Utc>,
    pub account: String,
    pub chat: String,
    pub session: SessionKey,
    pub status: MessageStatus,
    pub envelope: Option<Envelope>,
    pub sender: String,
    pub rule: String,
    pub turn: i64,
    pub progress: Option<Progress>,
    /// No one wrote it: it is a job, a heartbeat, or what another session had to say.
    pub is_internal: bool,
    /// What its sender did with it, as an admin of the chat.
    pub admin_act: Option<String>,
}

/// Which messages a report asks for.
#[derive(Default)]
pub struct Filter<'a> {
    pub session: Option<&'a str>,
    /// A chat's first session, which stands for its topics and its background work too.
    pub within: Option<&'a str>,
    pub chat: Option<&'a str>,
    /// If it is empty, any status will do.
    pub statuses: &'a [MessageStatus],
    /// For a page of older messages: only rows below this id. The search then goes on until the page is full.
    pub before: Option<i64>,
    pub message: Option<&'a str>,
    pub only_by_admins: bool,
    pub max: u32,
}

impl Db {
    /// Notes with a stored message what its sender did as an admin of the chat.
    pub async fn note_admin_act(&mut self, account: &str, message: &Trusted, act: &str) -> Result<()> {
        let sql = "UPDATE inbox SET admin_act = $4 WHERE account = $1 AND chat = $2 AND message = $3";
        let note = storable(&format!("{} {act}", message.sender.id));
        let chat = message.address.chat.as_str();
        self.link.execute(sql, &[&account, &chat, &message.message.as_str(), &note]).await.map(drop)
    }

    /// Newest first, without what has been deleted or forgotten.
    pub async fn heard(&self, filter: &Filter<'_>) -> Result<Vec<Heard>> {
        type Row = (
            i64,
            i64,
            String,
            String,
            String,
            String,
            Option<Json<Envelope>>,
            Option<String>,
            i64,
            Option<Json<Progress>>,
            i64,
            Option<String>,
        );
        let wanted = [
            ("session = ?", filter.session),
            ("(session = ? OR (session > ? || ':' AND session < ? || ';'))", filter.within),
            ("chat = ?", filter.chat),
            ("message = ?", filter.message),
        ];
        let (mut conditions, values): (Vec<_>, Vec<_>) = wanted
            .into_iter()
            .filter_map(|(condition, value)| Some((condition, storable(value?))))
            .zip(2..)
            .map(|((condition, value), at)| (condition.replace('?', &format!("${at}")), value))
            .unzip();
        conditions.extend(filter.only_by_admins.then(|| "admin_act IS NOT NULL".to_owned()));
        conditions.extend(filter.before.map(|id| format!("id < {id} AND {IS_SHOWN}")));
        let statuses: Vec<_> = filter.statuses.iter().map(|status| format!("'{}'", status.as_str())).collect();
        conditions.extend((!statuses.is_empty()).then(|| format!("fate IN ({})", statuses.join(", "))));
        let conditions: String = conditions.iter().map(|condition| format!(" AND {condition}")).collect();
        let spare = if filter.before.is_some() { 0 } else { SPARE };
        let sql = format!(
            "SELECT id, received_at, account, chat, session, fate, envelope, note, coalesce(turn, id), progress, kind,
                 admin_act
             FROM inbox
             WHERE id IN (SELECT id FROM inbox WHERE TRUE{conditions} ORDER BY id DESC LIMIT $1 + {spare})
             AND {IS_SHOWN}
             ORDER BY id DESC LIMIT $1"
        );
        let read = |(id, at, account, chat, session, status, envelope, note, turn, progress, kind, admin_act): Row| {
            let envelope = envelope.and_then(|it| self.readable(it, || DamagedRow::Inbox(id)));
            let (sender, rule) = note.as_deref().and_then(|note| note.split_once(' ')).unwrap_or_default();
            let admin_act = admin_act.as_deref().and_then(|act| act.split_once(' '));
            let sender = admin_act.map_or(sender, |(admin, _)| admin);
            let sender = envelope.as_ref().map_or(sender, |it| it.trusted.sender.id.as_str()).to_owned();
            let status = self
                .readable(Json(MessageStatus::named(&status)), || DamagedRow::Inbox(id))
                .unwrap_or(MessageStatus::Failed);
            let progress = progress.and_then(|it| self.readable(it, || DamagedRow::Inbox(id)));
            let is_internal = kind == MessageKind::Internal as i64;
            let at = time(at);
            let rule = rule.to_owned();
            Ok(Heard {
                id,
                at,
                account,
                chat,
                session: SessionKey(session),
                status,
                envelope,
                sender,
                rule,
                turn,
                progress,
                is_internal,
                admin_act: admin_act.map(|(_, act)| act.to_owned()),
            })
        };
        let max = i64::from(filter.max);
        self.link.rows(AssertSqlSafe(sql), &followed_by(&[&max], &values)).await?.into_iter().map(read).collect()
    }
}
