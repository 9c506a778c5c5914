//! Starts a conversation afresh, on request or when it has gone stale. Code saves its end to the day's note first,
//! which needs no model and so cannot fail for want of one.

use std::path::Path;

use anyhow::{Result, ensure};
use chrono::{DateTime, TimeDelta, Timelike, Utc};
use chrono_tz::Tz;
use pinchbot_base::{
    scope::{Scope, SessionKey},
    secrets, text,
};
use pinchbot_common::{Venue, reply};
use pinchbot_model::Message;
use pinchbot_store::MessageStatus;
use pinchbot_workspace::Files;
use serde_json::json;
use tracing::warn;

use super::{Halt, History, Turn, header};
use crate::{
    app::{Agent, Author, Change, Moment},
    config::{Reset, ResetMode},
    notice::Language,
};

const SAVED_MESSAGES: usize = 30;
const SAVED_CHARACTERS: usize = 500;

impl Turn {
    pub(super) async fn reset_on_request(&mut self) -> Result<(), Halt> {
        self.reset(self.lead.id).await?;
        let language = self.app.language;
        let persona = self.context.agent.persona();
        let notice = format!(
            "{}\n\n{}",
            language.fresh(self.context.models.primary().reference()),
            language.greeting(&persona.identity)
        );
        self.end(MessageStatus::Command, Some(notice.into())).await
    }

    /// It is on disk at once, whatever becomes of the turn that follows.
    pub(super) async fn reset(&mut self, heard_through: i64) -> Result<(), Halt> {
        self.save_transcript().await;
        if self.history.is_exposed() {
            self.history.exposed_at = Some(Utc::now());
        }
        self.history.restart();
        self.history.positions.heard_through = heard_through;
        let mut tx = self.app.store.begin().await?;
        if tx.is_waiting(self.lead.id).await? {
            self.history.write(&mut tx, &self.session).await?;
        }
        tx.commit().await?;
        self.history.note_saved();
        self.app.run_hook(Moment::Reset, || json!({"agent": self.context.agent.id, "session": self.session}));
        Ok(())
    }

    /// Puts the end of a private conversation into the day's note, before the model stops seeing it.
    pub(super) async fn save_transcript(&self) {
        if self.context.scope != Scope::Private || !self.app.config.settings.hooks.saves_before_reset() {
            return;
        }
        let end = transcript(self.history.messages(), SAVED_MESSAGES, self.app.language);
        if let Err(error) = self.add_to_days_note(&end).await {
            warn!("cannot save the end of the conversation: {error:#}");
        }
    }

    pub(super) fn is_stale(&self) -> bool {
        let session = &self.app.config.settings.session;
        let context = &self.context;
        let by_type = match context.venue {
            Venue::Direct => session.reset_by_type.direct,
            _ if context.address.thread.is_some() => session.reset_by_type.thread.or(session.reset_by_type.group),
            _ => session.reset_by_type.group,
        };
        let rule = session.reset_by_channel.get(context.platform).copied().or(by_type).unwrap_or(session.reset);
        !self.history.messages().is_empty() && has_lapsed(rule, self.history.active_at, Utc::now(), context.zone)
    }

    pub(super) async fn add_to_days_note(&self, text: &str) -> Result<()> {
        let mut change = self.app.change().await?;
        let author = Author::assistant(self.is_exposed());
        let written = change.add_to_days_note(&self.context.agent, self.context.files(), text, author).await;
        change.finish(written).await
    }
}

impl Change<'_> {
    /// What `/new` does, with no word to the chat. It is refused while a turn could write over it.
    pub async fn reset_session(&mut self, agent: &Agent, session: &SessionKey) -> Result<()> {
        ensure!(
            self.db.count_waiting(session).await? == 0,
            "a message there is waiting for its answer; /stop ends that"
        );
        let row = self.db.session(session).await?;
        let mut history = History::load(&self.db, session, &row).await?;
        if *session == Scope::Private.first_session(&agent.id) && self.app.config.settings.hooks.saves_before_reset() {
            let end = transcript(history.messages(), SAVED_MESSAGES, self.app.language);
            let author = Author::assistant(history.is_exposed());
            self.add_to_days_note(agent, agent.workspace.files(&Scope::Private), &end, author).await?;
        }
        history.restart();
        history.positions.heard_through = self.db.last_row(session).await?;
        history.write(&mut self.db, session).await
    }

    /// In the owner's zone. Text that the note already ends with is not added again, so a retry does no harm.
    async fn add_to_days_note(&mut self, agent: &Agent, files: Files<'_>, text: &str, author: Author) -> Result<()> {
        let now = Utc::now().with_timezone(&agent.zone());
        let text = secrets::scrub(text);
        let paragraph = format!("## {}\n\n{text}", now.format("%R"));
        let append_to =
            |ending| files.plan_append(Path::new(&format!("memory/{}{ending}.md", now.date_naive())), &paragraph);
        // A note that cannot be read is left alone, and this goes beside it.
        let edit = append_to("").or_else(|_| append_to("-saved"))?;
        if edit.before.as_deref().unwrap_or_default().trim_end().ends_with(&*text) {
            // A crash may have come between the note and its mark.
            if author == Author::ExposedAssistant && !text.is_empty() && !self.is_marked(agent, &edit.path).await? {
                self.db.add_outside_mark(&agent.id, &edit.path, None).await?;
            }
            return Ok(());
        }
        Ok(self.write(agent, &edit, author).await?.map(drop)?)
    }
}

/// The last words of each side, as a list.
pub(super) fn transcript(messages: &[Message], max: usize, language: Language) -> String {
    let lines = messages.iter().rev().filter_map(|message| {
        let (speaker, words) = match message {
            Message::User { text } => (language.pick("User", "用户"), header::typed(text)),
            Message::Assistant(answer) if answer.calls.is_empty() => {
                (language.pick("Me", "我"), reply::parse(&answer.text).text.replace('\n', " "))
            }
            _ => return None,
        };
        (!words.is_empty()).then(|| format!("- {speaker}: {}", text::clip(&words, SAVED_CHARACTERS)))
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
                has_lapsed(json5::from_str(rule).unwrap(), last_active, now, Tz::Asia__Tokyo),
                expected,
                "{rule} {now}"
            );
        }
    }
}
