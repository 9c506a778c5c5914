//! What became of each recent message, and by which rule or setting. `pinchbot why`, `/why` and the console show this.

mod privacy;

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_base::{scope::SessionKey, secrets, text};
use pinchbot_common::{ChatId, Envelope, Form, SenderKind, UserId};
use pinchbot_store::{Db, Filter, Heard, Hold, MessageStatus};
use serde::Serialize;

use crate::{
    app::App,
    names,
    notice::{Language, Name, Title},
    queues::HEARTBEAT_SESSION,
};

pub use self::privacy::{PRIVATE_MARK, ensure_may_show, failure_to_show, is_private_to_another, job_to_show};

const MAX_EXCERPT_LENGTH: usize = 80;

/// Its strings are plain text. `name` and `text` are whatever someone typed.
#[derive(Debug, Serialize)]
pub struct Entry {
    pub id: i64,
    pub at: DateTime<Utc>,
    pub account: String,
    pub chat: String,
    pub sender: String,
    pub name: Option<String>,
    #[serde(skip)]
    pub session: SessionKey,
    #[serde(skip)]
    pub place: Name,
    #[serde(skip)]
    pub author: Name,
    /// Whom an admin had something done to.
    #[serde(skip)]
    done_to: Option<UserId>,
    /// Nothing is kept of a message that was refused or was a command.
    pub text: Option<String>,
    /// One of a few fixed English words.
    pub outcome: &'static str,
    pub reason: String,
    /// What the provider said, which is for the owner alone.
    pub failure: Option<String>,
    /// For `pinchbot prompt --turn`, if a model was asked.
    pub turn: Option<i64>,
    /// No one wrote it: it is a job, a heartbeat, or what another session had to say.
    #[serde(rename = "is_errand")]
    pub is_internal: bool,
    /// It is from another person's private chat, so its text, failure and turn are left out.
    pub is_private: bool,
}

/// How an outcome is coloured.
pub enum Tone {
    Good,
    Bad,
    /// No answer was called for.
    Quiet,
    Wary,
}

impl Entry {
    /// Adds the name of whom an admin had something done to. It may come from another chat, so it is for the owner.
    pub async fn name_the_person(&mut self, db: &Db, language: Language) -> Result<()> {
        let Some(person) = &self.done_to else { return Ok(()) };
        if let Some(name) = language.plain_name(&names::of_person(db, &self.account, person).await?) {
            self.reason = format!("{} · {name}", self.reason);
        }
        Ok(())
    }

    /// What began a message that no one wrote, as plain text.
    pub fn begun_by(&self, language: Language) -> String {
        match self.session.background_name() {
            Some(HEARTBEAT_SESSION) => language.begun_by_heartbeat(),
            Some(name) if let Some(Ok(id)) = name.strip_prefix("job-").map(str::parse) => language.marked_job(id),
            Some(name) if let Some(webhook) = name.strip_prefix("webhook-") => {
                format!("{} {webhook}", language.usage_cause("webhook"))
            }
            Some(name) if name.starts_with("sub-") => language.usage_cause("subagent"),
            Some(name @ ("boot" | "upkeep")) => language.usage_cause(name),
            _ => language.begun_by_itself(),
        }
    }

    pub fn tone(&self) -> Tone {
        match self.outcome {
            "delivered" | "command" => Tone::Good,
            "failed" | "set aside" | "not allowed" => Tone::Bad,
            "not addressed" | "held back" | "stopped" => Tone::Quiet,
            _ => Tone::Wary,
        }
    }
}

/// For the bot's owner, newest first.
pub async fn recent(app: &App, language: Language, filter: &Filter<'_>) -> Result<Vec<Entry>> {
    let db = app.store.read();
    let mut entries = Vec::new();
    for heard in db.heard(filter).await? {
        let is_private = is_private_to_another(&app.agents, &heard.session);
        let mut entry = entry(&db, language, heard, is_private).await?;
        entry.name_the_person(&db, language).await?;
        entries.push(entry);
    }
    Ok(entries)
}

/// A private one tells who wrote, when, and how it ended. It has nothing that could quote the chat.
pub async fn entry(db: &Db, language: Language, heard: Heard, is_private: bool) -> Result<Entry> {
    let had_a_turn = heard.rule.is_empty() && heard.status != MessageStatus::NotAddressed;
    let record = if had_a_turn { db.turn_record(heard.turn).await? } else { None }.unwrap_or_default();
    let mut receipts = Vec::new();
    for part in &record.parts {
        receipts.push(db.receipt(*part).await?);
    }
    let refusal = receipts.iter().flatten().find_map(|receipt| receipt.as_ref().err());
    let unless_private = |words: &str| if is_private { language.why_private() } else { words.to_owned() };
    let notice = record.notice.as_deref().map(unless_private);
    let (outcome, reason) = match (heard.status, refusal) {
        (MessageStatus::Answered, Some(why)) if why == MessageStatus::Stopped.as_str() => {
            (MessageStatus::Stopped.as_str(), language.why_stopped())
        }
        (MessageStatus::Answered, Some(why)) => {
            (MessageStatus::Failed.as_str(), language.why_undelivered(&unless_private(&language.reason(why))))
        }
        (MessageStatus::Answered, None) if receipts.iter().any(Option::is_none) => ("sending", language.why_sending()),
        (MessageStatus::Answered, None) => ("delivered", language.why_delivered()),
        (status, _) => (status.as_str(), explain(language, &heard, notice.as_deref())),
    };
    let reason = heard.admin_act.as_deref().map_or(reason, |act| language.why_admin_act(act));
    let done_to = heard.admin_act.as_deref().and_then(person_in);
    let Heard { id, at, account, chat, session, sender, envelope, turn, is_internal, .. } = heard;
    let place = match &envelope {
        Some(envelope) if !is_internal => names::of_place(envelope),
        _ => names::of_address(db, &account, &ChatId::new(&chat).into()).await?,
    };
    let author = match &envelope {
        Some(it) => Name { id: sender.clone(), title: Some(Title::Person(it.content.sender_name.clone())) },
        None if heard.status == MessageStatus::Command => names::of_person(db, &account, &UserId::new(&sender)).await?,
        // The record has nothing of someone who is not let in.
        None => Name { id: sender.clone(), title: None },
    };
    let (name, text) =
        envelope.map(|it| (excerpt(it.content.sender_name.as_typed()), excerpt(it.content.text.as_typed()))).unzip();
    let text = text.filter(|_| !is_private);
    let asked = record.asked.filter(|_| !is_private);
    let turn = asked.is_some().then_some(turn);
    let failure = asked.and_then(|asked| asked.failure);
    Ok(Entry {
        id,
        at,
        account,
        chat,
        sender,
        name,
        session,
        place,
        author,
        done_to,
        text,
        outcome,
        reason,
        failure,
        turn,
        is_internal,
        is_private,
    })
}

/// An admin's act on a person has their id as its second word.
fn person_in(act: &str) -> Option<UserId> {
    match act.split(' ').collect::<Vec<_>>()[..] {
        ["/allow" | "/deny" | "timeout" | "remove" | "role", id, ..] => Some(UserId::new(id)),
        _ => None,
    }
}

fn excerpt(typed: &str) -> String {
    text::clip(&secrets::scrub(typed).replace(char::is_whitespace, " "), MAX_EXCERPT_LENGTH).into_owned()
}

/// `notice` is what the chat was told.
fn explain(language: Language, heard: &Heard, notice: Option<&str>) -> String {
    let rule = heard.rule.as_str();
    let notice = notice.unwrap_or_default().replace('\\', "");
    if !rule.is_empty() {
        return if heard.status == MessageStatus::Command { format!("/{rule}") } else { language.reason(rule) };
    }
    match heard.status {
        MessageStatus::NotAddressed => not_addressed(language, heard.envelope.as_ref()),
        MessageStatus::Waiting => match heard.progress.as_ref().and_then(|progress| progress.hold.as_ref()) {
            Some(Hold::RetryAt(_)) => language.why_parked(),
            Some(Hold::Approval(_)) => language.why_awaiting_approval(),
            None => language.why_queued(),
        },
        MessageStatus::NotAllowed => language.why_access_withdrawn(),
        MessageStatus::Command if heard.is_internal => language.why_own_work(),
        MessageStatus::Command => language.why_command(),
        MessageStatus::OverLimit => "limits.guestTurnsPerMinute".into(),
        MessageStatus::OverBudget => format!("limits.dailyTokens, limits.dailyDollars. {notice}").trim().into(),
        MessageStatus::HeldBack => language.why_held_back(),
        MessageStatus::Stopped => language.why_stopped(),
        MessageStatus::SetAside => language.why_set_aside(),
        _ => notice,
    }
}

fn not_addressed(language: Language, envelope: Option<&Envelope>) -> String {
    let Some(Envelope { trusted, .. }) = envelope else { return language.why_not_addressed() };
    if matches!(trusted.form, Form::LateEdit | Form::Reaction | Form::Vote) {
        return language.why_only_context();
    }
    if trusted.sender.kind == SenderKind::Bot {
        return language.why_bot();
    }
    let addresses_the_bot = trusted.mentioned || trusted.reply_to.as_ref().is_some_and(|it| it.ours);
    if addresses_the_bot { language.why_wake_on() } else { language.why_not_addressed() }
}
