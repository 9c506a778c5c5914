//! What became of each recent message, and by which rule or setting. `pinchbot why`, `/why` and the console show this.

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_common::{Envelope, Form, SenderKind};
use serde::Serialize;

use crate::{
    notice::Voice,
    store::{Db, Fate, Filter, Heard, Hold},
    text,
};

const LONGEST_EXCERPT: usize = 80;

/// Its strings are plain text. `name` and `text` are whatever someone typed.
#[derive(Debug, Serialize)]
pub struct Entry {
    pub id: i64,
    pub at: DateTime<Utc>,
    pub account: String,
    pub chat: String,
    pub sender: String,
    pub name: Option<String>,
    /// Nothing is kept of a message that was refused or was a command.
    pub text: Option<String>,
    /// One of a few fixed English words.
    pub outcome: &'static str,
    pub reason: String,
    /// For `pinchbot prompt --turn`.
    pub turn: Option<i64>,
}

/// Newest first.
pub async fn recent(db: &mut Db, voice: Voice, filter: &Filter<'_>) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for heard in db.heard(filter).await? {
        let record = if heard.rule.is_empty() && heard.fate != Fate::NotAddressed {
            db.turn_record(heard.turn).await?
        } else {
            None
        };
        let mut receipts = Vec::new();
        for part in record.iter().flat_map(|record| &record.parts) {
            receipts.push(db.receipt(*part).await?);
        }
        let refusal = receipts.iter().flatten().find_map(|receipt| receipt.as_ref().err());
        let (outcome, reason) = match (heard.fate, refusal) {
            (Fate::Answered, Some(why)) => ("failed", voice.why_undelivered(why)),
            (Fate::Answered, None) if receipts.iter().any(Option::is_none) => ("sending", voice.why_sending()),
            (Fate::Answered, None) => ("delivered", voice.why_delivered()),
            (fate, _) => (fate.as_str(), explain(voice, &heard, record.as_ref().and_then(|it| it.notice.as_deref()))),
        };
        let Heard { id, at, account, chat, sender, envelope, turn, .. } = heard;
        let excerpt = |typed: &str| text::clip(&typed.replace(char::is_whitespace, " "), LONGEST_EXCERPT).into_owned();
        let (name, text) = envelope
            .map(|it| (excerpt(it.content.sender_name.as_typed()), excerpt(it.content.text.as_typed())))
            .unzip();
        entries.push(Entry { id, at, account, chat, sender, name, text, outcome, reason, turn: record.map(|_| turn) });
    }
    Ok(entries)
}

/// `notice` is what the chat was told.
fn explain(voice: Voice, heard: &Heard, notice: Option<&str>) -> String {
    let rule = heard.rule.as_str();
    match heard.fate {
        Fate::NotAddressed => not_addressed(voice, heard.envelope.as_ref()),
        Fate::Waiting => match heard.progress.as_ref().and_then(|progress| progress.hold.as_ref()) {
            Some(Hold::RetryAt(_)) => voice.why_parked(),
            Some(Hold::Approval(_)) => voice.why_awaiting_approval(),
            None => voice.why_queued(),
        },
        Fate::NotAllowed if rule.is_empty() => voice.why_access_withdrawn(),
        Fate::Command if !rule.is_empty() => format!("/{rule}"),
        _ if !rule.is_empty() => rule.to_owned(),
        Fate::OverLimit => "limits.guestTurnsPerMinute".into(),
        Fate::OverBudget => {
            format!("limits.dailyTokens, limits.dailyDollars. {}", notice.unwrap_or_default()).trim().into()
        }
        Fate::HeldBack => voice.why_held_back(),
        Fate::Stopped => voice.why_stopped(),
        Fate::SetAside => voice.why_set_aside(),
        _ => notice.unwrap_or_default().replace('\\', ""),
    }
}

fn not_addressed(voice: Voice, envelope: Option<&Envelope>) -> String {
    let Some(Envelope { trusted, .. }) = envelope else { return voice.why_not_addressed() };
    match trusted.form {
        Form::LateEdit | Form::Reaction => voice.why_only_context(),
        _ if trusted.sender.kind == SenderKind::Bot => voice.why_bot(),
        _ if trusted.mentioned || trusted.reply_to.as_ref().is_some_and(|it| it.ours) => voice.why_wake_on(),
        _ => voice.why_not_addressed(),
    }
}
