//! Starts a conversation afresh, on request or when it has gone stale. Code saves its end to the day's note first,
//! which needs no model and so cannot fail for want of one.

use anyhow::{Result, ensure};
use chrono::{DateTime, TimeDelta, Timelike, Utc};
use pinchbot_base::{
    clock::Tz,
    scope::{Scope, SessionKey, SessionKind},
    text,
};
use pinchbot_common::{Venue, reply};
use pinchbot_model::Message;
use pinchbot_store::{Lock, MessageStatus};
use serde_json::json;
use tracing::warn;

use super::{Halt, Turn, ending};
use crate::{
    agent::Agent,
    app::{Change, HookEvent},
    config::{Reset, ResetMode},
    edits::{self, Author},
    header,
    history::History,
    notice::Language,
};

const SAVED_MESSAGES: usize = 30;
const SAVED_CHARACTERS: usize = 500;

pub(super) async fn reset_on_request(turn: &mut Turn) -> Result<(), Halt> {
    reset(turn, turn.lead.id).await?;
    let language = turn.context.language;
    let persona = turn.context.agent.persona();
    let notice = format!(
        "{}\n\n{}",
        language.fresh(turn.context.models.primary().reference()),
        language.greeting(&persona.identity)
    );
    ending::end(turn, MessageStatus::Command, Some(notice.into())).await
}

/// Starts the history afresh. That is saved at once, whatever becomes of the turn that follows.
pub(super) async fn reset(turn: &mut Turn, heard_through: i64) -> Result<(), Halt> {
    save_transcript(turn).await;
    if turn.history.is_exposed() {
        turn.history.exposed_at = Some(Utc::now());
    }
    turn.history.restart();
    turn.history.positions.heard_through = heard_through;
    let mut tx = turn.app.store.begin_with(Lock::Session(&turn.session)).await?;
    if tx.is_waiting(turn.lead.id).await? {
        turn.history.write(&mut tx, &turn.session).await?;
    }
    tx.commit().await?;
    turn.history.note_saved();
    turn.app.run_hook(HookEvent::Reset, || json!({"agent": turn.context.agent.id, "session": turn.session}));
    Ok(())
}

/// Puts the end of a private conversation into the day's note, before the model stops seeing it.
pub(super) async fn save_transcript(turn: &Turn) {
    if turn.context.scope != Scope::Private || !turn.app.config.settings.hooks.saves_before_reset() {
        return;
    }
    let end = transcript(turn.history.messages(), SAVED_MESSAGES, SAVED_CHARACTERS, turn.app.language);
    if let Err(error) = save_note(turn, &end).await {
        warn!("cannot save the end of the conversation: {error:#}");
    }
}

pub(super) fn is_stale(turn: &Turn) -> bool {
    let session = &turn.app.config.settings.session;
    let context = &turn.context;
    let types = &session.reset_by_type;
    let in_thread = types.thread.filter(|_| context.address.thread.is_some());
    let by_type = if context.venue == Venue::Direct { types.direct } else { in_thread.or(types.group) };
    let rule = session.reset_by_channel.get(context.platform).copied().or(by_type).unwrap_or(session.reset);
    !turn.history.messages().is_empty() && has_lapsed(rule, turn.history.active_at, Utc::now(), context.zone)
}

pub(super) async fn save_note(turn: &Turn, text: &str) -> Result<()> {
    let mut change = turn.app.change().await?;
    let author = Author::assistant(turn.is_exposed());
    let written = edits::add_to_days_note(&mut change, &turn.context.agent, text, author).await;
    change.finish(written).await
}

/// What `/new` does, with no word to the chat. It is refused while a turn could write over it.
pub async fn reset_session(change: &mut Change<'_>, agent: &Agent, session: &SessionKey) -> Result<()> {
    ensure!(change.db.count_waiting(session).await? == 0, "a message there is waiting for its answer; /stop ends that");
    let row = change.db.session(session).await?;
    let mut history = History::load(&change.db, session, &row).await?;
    if session.kind() == SessionKind::Main && change.app.config.settings.hooks.saves_before_reset() {
        let end = transcript(history.messages(), SAVED_MESSAGES, SAVED_CHARACTERS, change.app.language);
        let author = Author::assistant(history.is_exposed());
        edits::add_to_days_note(change, agent, &end, author).await?;
    }
    history.restart();
    history.positions.heard_through = change.db.last_row(session).await?;
    history.write(&mut change.db, session).await
}

/// The last words of each side, as a list.
pub(super) fn transcript(messages: &[Message], max: usize, max_length: usize, language: Language) -> String {
    let lines = messages.iter().rev().filter_map(|message| {
        let (speaker, words) = match message {
            Message::User { text } => (language.speaker_user(), header::typed(text)),
            Message::Assistant(answer) if answer.calls.is_empty() => {
                (language.speaker_me(), reply::parse(&answer.text).text.replace('\n', " "))
            }
            _ => return None,
        };
        (!words.is_empty()).then(|| format!("- {speaker}: {}", text::clip(&words, max_length)))
    });
    let mut lines: Vec<_> = lines.take(max).collect();
    lines.reverse();
    lines.join("\n")
}

fn has_lapsed(rule: Reset, last_active: DateTime<Utc>, now: DateTime<Utc>, zone: Tz) -> bool {
    let is_daily = rule.mode == Some(ResetMode::Daily) || (rule.mode.is_none() && rule.at_hour.is_some());
    let idle_minutes = rule.idle_minutes();
    // On the wall clock, so that a change of the clocks neither skips a day nor doubles one.
    let day_of = |time: DateTime<Utc>| {
        let local = time.with_timezone(&zone);
        let hour = rule.hour();
        if local.hour() < hour.into() { local.date_naive().pred_opt() } else { Some(local.date_naive()) }
    };
    rule.mode != Some(ResetMode::None)
        && ((is_daily && day_of(last_active) < day_of(now))
            || idle_minutes.is_some_and(|minutes| now - last_active >= TimeDelta::minutes(minutes.into())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_conversation_lapses_at_the_owners_hour_or_after_a_silence() {
        let cases = [
            ("{}", "01T00:00", "09T00:00", false),
            ("{mode: 'daily'}", "01T18:30", "01T18:59", false),
            ("{mode: 'daily'}", "01T18:30", "01T19:00", true),
            ("{mode: 'daily'}", "01T19:00", "02T18:59", false),
            ("{atHour: 0}", "01T14:59", "01T15:00", true),
            ("{mode: 'idle', idleMinutes: 30}", "01T18:45", "01T19:14", false),
            ("{mode: 'daily', idleMinutes: 30}", "01T10:00", "01T10:30", true),
            ("{mode: 'none', idleMinutes: 30}", "01T10:00", "09T10:30", false),
        ];
        for (rule, last_active, now, expected) in cases {
            let [last_active, now] = [last_active, now].map(|time| format!("2027-01-{time}:00Z").parse().unwrap());
            assert_eq!(
                has_lapsed(json5::from_str(rule).unwrap(), last_active, now, "Asia/Tokyo".parse::<Tz>().unwrap()),
                expected,
                "{rule} {now}"
            );
        }
    }
}
