//! Ends a turn, or parks it. The reply enters the outbox in the transaction that ends the turn, and an error never
//! enters the history.

use std::time::Duration;

use anyhow::Result;
use chrono::{TimeDelta, Utc};
use pinchbot_common::{
    MessageId, Venue,
    reply::{self, Target},
};
use tracing::warn;

use super::{Halt, Turn};
use crate::{
    app::Change,
    model::{Class, Completion, Failure, Message},
    notice::Notice,
    outbox::Letter,
    scope::Scope,
    store::{Fate, Hold, Waiting},
};

impl Turn {
    pub(super) async fn answer(&mut self, completion: Completion) -> Result<(), Halt> {
        let reply = reply::parse(&completion.assistant.text);
        self.history.push(Message::Assistant(completion.assistant));
        if reply.text.is_empty() && !completion.cut_short {
            return self.end(Fate::HeldBack, None).await;
        }
        let mut markdown = self.with_prefix(reply.text);
        if completion.cut_short {
            markdown = format!("{markdown}\n\n{}", Notice::CutShort);
        }
        let reply_to = reply.reply_to.map(|target| match target {
            Target::Current => self.last_taken().envelope.trusted.message.clone(),
            Target::Message(id) => id,
        });
        self.end(Fate::Answered, Some(Letter { markdown, reply_to, ..Letter::default() })).await
    }

    pub(super) async fn fail(&mut self, failure: &Failure) -> Result<(), Halt> {
        warn!("{}: {failure}", self.session.as_str());
        let patience = TimeDelta::minutes(self.app.config.settings.limits.parked_minutes.into());
        let parked_for = self.progress.parked_since.map(|since| Utc::now() - since).unwrap_or_default();
        match failure.class {
            Class::RateLimited(wait) if parked_for < patience => return self.park(parked_for, wait).await,
            Class::Unavailable if parked_for < patience => return self.park(parked_for, None).await,
            // The new message may be the very thing that the provider refuses, and would then fail every later turn.
            Class::Overflow | Class::Other => self.history.discard_unsaved(),
            _ => {}
        }
        if self.lead.ticket.scope == Scope::Private {
            return self.end(Fate::Failed, Some(Notice::ModelFailed(failure).into())).await;
        }
        let mut change = self.app.change().await?;
        let topic = format!("model {} {:?}", failure.model, std::mem::discriminant(&failure.class));
        if change.db.is_news(&topic, TimeDelta::hours(6)).await? {
            change.tell_owner(Some(&self.account), Notice::ModelFailed(failure)).await?;
        }
        change.commit().await?;
        self.end(Fate::Failed, Some(Notice::NoAnswer.into())).await
    }

    /// The longer an outage has lasted, the less often it is tried.
    async fn park(&mut self, parked_for: TimeDelta, asked_for: Option<Duration>) -> Result<(), Halt> {
        let own_wait =
            (parked_for / 2).to_std().unwrap_or_default().clamp(Duration::from_secs(1), Duration::from_secs(60));
        let wait = asked_for.unwrap_or_default().clamp(own_wait, Duration::from_secs(600));
        let is_first_time = self.progress.parked_since.is_none();
        self.progress.parked_since.get_or_insert_with(Utc::now);
        self.progress.hold = Some(Hold::RetryAt(Utc::now() + wait));

        let app = self.app.clone();
        let mut change = app.change().await?;
        if self.record(&mut change).await? && is_first_time {
            change.say(&self.account, &self.lead.envelope.trusted.address, Notice::Parked).await?;
        }
        change.commit().await?;
        Err(Halt::Pause(wait))
    }

    pub(super) async fn end(&mut self, fate: Fate, letter: Option<Letter>) -> Result<(), Halt> {
        let app = self.app.clone();
        let mut change = app.change().await?;
        if change.settle(&self.lead, fate).await? {
            for waiting in self.taken().skip(1) {
                change.settle(waiting, fate).await?;
            }
            self.history.save(&mut change.db, &self.session).await?;
            if let Some(mut letter) = letter {
                if letter.reply_to.is_none() {
                    letter.reply_to = self.question_to_point_at(&mut change).await?;
                }
                change.say(&self.account, &self.lead.envelope.trusted.address, letter).await?;
            }
        }
        Ok(change.commit().await?)
    }

    /// In a group, an answer shows its question if other messages, or other answers, have come in between.
    async fn question_to_point_at(&self, change: &mut Change<'_>) -> Result<Option<MessageId>> {
        let question = self.last_taken();
        let is_apart = question.envelope.trusted.venue != Venue::Direct
            && (self.lead.ticket.waited_behind_others
                || change.db.has_message_after(&self.session, question.id).await?);
        Ok(is_apart.then(|| question.envelope.trusted.message.clone()))
    }

    fn last_taken(&self) -> &Waiting {
        self.taken().last().unwrap_or(&self.lead)
    }

    fn with_prefix(&self, text: String) -> String {
        let (agent, messages) = (&self.app.agent, &self.app.config.settings.messages);
        let template = match self.account.channel.response_prefix.as_deref().or(messages.response_prefix.as_deref()) {
            None | Some("") => return text,
            Some("auto") => "[{identity.name}]",
            Some(template) => template,
        };
        let (persona, reference) = (agent.persona(), agent.models.primary().reference());
        let (provider, model) = reference.split_once('/').unwrap_or((reference, reference));
        let name = persona.identity.name.as_deref().unwrap_or("Pinchbot");
        let values =
            [("{identity.name}", name), ("{modelFull}", reference), ("{model}", model), ("{provider}", provider)];
        let prefix = values.iter().fold(template.to_owned(), |prefix, (slot, value)| prefix.replace(slot, value));
        // A list, heading or fence only works at the start of a line.
        let gap = if text.starts_with(char::is_alphabetic) { " " } else { "\n" };
        format!("{prefix}{gap}{text}")
    }
}
