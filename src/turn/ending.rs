//! Ends a turn, or parks it. The reply enters the outbox in the transaction that ends the turn, and an error never
//! enters the history.

use std::time::Duration;

use anyhow::Result;
use chrono::{TimeDelta, Utc};
use pinchbot_base::{scope::Scope, text};
use pinchbot_common::{MessageId, Venue};
use pinchbot_model::{Class, Failure, Message};
use pinchbot_store::{BackgroundRun, Hold, MessageStatus, OutboundMessage, Waiting};
use tracing::warn;

use super::{Halt, Turn};
use crate::{
    app::{Change, Retry},
    why::failure_to_show,
};

pub(super) const WITHDRAWN: &str = "[The provider refused a request here, and it was removed";

pub(super) const MAX_PARKING_WAIT: Duration = Duration::from_secs(600);
/// Each is paid for, so these are not tried for the whole hour that an outage gets.
const MAX_BROKEN_ANSWERS: usize = 8;

impl Turn {
    pub(super) fn log_failure(&self, failure: &Failure) {
        warn!("{}", failure_to_show(&self.app.agents, &self.session, failure));
    }

    pub(super) async fn fail(&mut self, failure: &Failure) -> Result<(), Halt> {
        self.log_failure(failure);
        let max_parked = TimeDelta::minutes(self.app.config.settings.limits.parked_minutes.into());
        // Never later than now, or a clock that was set back would lengthen the retrying.
        let since = self.progress.parked_since.map_or_else(Utc::now, |since| since.min(Utc::now()));
        let parked_for = Utc::now() - since;
        // The next beat is the retry.
        if self.is_beat() {
            return self.end(MessageStatus::Failed, Some(self.app.language.model_failed(failure).into())).await;
        }
        if failure.class.can_pass()
            && parked_for < max_parked
            && self.progress.setbacks.broken_answers < MAX_BROKEN_ANSWERS
        {
            self.progress.parked_since = Some(since);
            let asked_for = if let Class::RateLimited(wait) = failure.class { wait } else { None };
            return self.park(parked_for, asked_for).await;
        }
        // What this turn added may be the very thing that the provider fails on, and would then fail every later turn.
        if matches!(failure.class, Class::Overflow | Class::Unavailable | Class::Other) {
            self.withdraw();
        }
        let app = &self.app;
        let account = &self.account;
        if self.context.scope == Scope::Private && self.context.agent.own_owners(account).is_none() {
            return self.end(MessageStatus::Failed, Some(app.language.model_failed(failure).into())).await;
        }
        let topic = format!("model {} {:?}", failure.model, std::mem::discriminant(&failure.class));
        let mut change = app.change().await?;
        if change.db.is_news(&topic, TimeDelta::hours(6)).await? {
            let failure = failure_to_show(&app.agents, &self.session, failure);
            change.tell_owner(account, app.language.model_failed(&failure)).await?;
        }
        change.commit().await?;
        self.end(MessageStatus::Failed, Some(app.language.no_answer().into())).await
    }

    /// Leaves a line that says so. What the turn had been shown is shown again next time, unless that has been tried.
    fn withdraw(&mut self) {
        let own = self.history.since(self.progress.start);
        let calls =
            own.iter().flat_map(|message| if let Message::Assistant(it) = message { &it.calls[..] } else { &[] });
        let mut tools: Vec<_> = calls
            .filter_map(|call| self.context.tools.iter().map(|it| it.name()).find(|it| *it == call.name))
            .collect();
        tools.dedup();
        self.note_withdrawal();
        self.history.withdraw(self.progress.start);
        if matches!(self.history.messages().last(), Some(Message::User { text }) if text.starts_with(WITHDRAWN)) {
            return;
        }
        self.history.positions.room_memory = 0;
        self.history.positions.heard_through = self.progress.heard_before;
        let ran =
            if tools.is_empty() { String::new() } else { format!(", after these tools had run: {}", tools.join(", ")) };
        self.history.push(Message::User { text: format!("{WITHDRAWN}{ran}]") });
    }

    pub(super) async fn give_up(&mut self) -> Result<(), Halt> {
        let mut change = self.app.change().await?;
        change.stop_subagents(&self.session, "all", None).await?;
        change.commit().await?;
        self.progress.joined = self.queue.iter().map(|waiting| waiting.id).collect();
        self.end(MessageStatus::Failed, Some(self.app.language.timed_out().into())).await
    }

    pub(super) fn is_beat(&self) -> bool {
        matches!(self.lead.ticket.background, Some(BackgroundRun::Beat(_)))
    }

    /// The longer an outage has lasted, the less often it is tried.
    async fn park(&mut self, parked_for: TimeDelta, asked_for: Option<Duration>) -> Result<(), Halt> {
        let own_wait =
            (parked_for / 2).to_std().unwrap_or_default().clamp(Duration::from_secs(1), Duration::from_secs(60));
        let wait = asked_for.unwrap_or_default().clamp(own_wait, MAX_PARKING_WAIT);
        self.progress.hold = Some(Hold::RetryAt(Utc::now() + wait));

        self.save().await?;
        let mut change = self.app.change().await?;
        self.announce_parking(&mut change).await?;
        change.commit().await?;
        Err(Halt::Pause(wait))
    }

    /// Once in each chat where someone waits behind this turn.
    pub(super) async fn announce_parking(&self, change: &mut Change<'_>) -> Result<()> {
        for waiting in [&self.lead].into_iter().chain(self.untaken()).filter(|waiting| !waiting.is_internal()) {
            let address = &waiting.envelope.trusted.address;
            let topic = format!("parked {} {} {}", self.lead.id, waiting.account, address.chat);
            if change.db.is_news(&topic, TimeDelta::days(1)).await? {
                change.post_for(waiting, self.app.language.parked()).await?;
            }
        }
        Ok(())
    }

    pub(super) async fn end(&mut self, status: MessageStatus, outbound: Option<OutboundMessage>) -> Result<(), Halt> {
        if let Some(stream) = self.stream.take() {
            stream.finish().await;
        }
        let mut retry = Retry::default();
        while let Err(error) = self.save_end(status, outbound.clone()).await {
            retry.wait(&self.app, "save an answer", error).await?;
        }
        self.note_saved();
        Ok(())
    }

    async fn save_end(&self, status: MessageStatus, mut outbound: Option<OutboundMessage>) -> Result<()> {
        let mut change = self.app.change().await?;
        if let Some(outbound) = outbound.as_mut().filter(|_| self.lead.ticket.background.is_none()) {
            if outbound.reply_to.is_none() {
                outbound.reply_to = self.question_to_point_at(&mut change).await?;
            }
            // An edit can neither add a quotation nor let the asides go first.
            if outbound.reply_to.is_none() && self.asides.is_empty() && !outbound.markdown.is_empty() {
                outbound.replaces = change.take_preview(&self.lead).await?;
            }
        }
        let is_live = change.settle(&self.lead, status).await?;
        self.write_down(&mut change, is_live).await?;
        if is_live {
            for waiting in self.taken().skip(1) {
                change.settle(waiting, status).await?;
                change.db.note_joining(waiting.id, self.lead.id).await?;
            }
            let notice = outbound
                .as_ref()
                .filter(|_| status != MessageStatus::Answered)
                .map(|it| text::clip(&it.markdown, 500).into_owned());
            let posted_before = change.posted.len();
            if let Some(background) = &self.lead.ticket.background {
                self.conclude(&mut change, background, status, outbound).await?;
            } else if let Some(outbound) = outbound {
                self.say(&mut change, outbound).await?;
            }
            let parts = change.posted.split_off(posted_before);
            self.keep_record(&mut change, notice, parts).await?;
        }
        change.commit().await
    }

    /// In a group, an answer shows its question if other messages, or other answers, have come in between.
    async fn question_to_point_at(&self, change: &mut Change<'_>) -> Result<Option<MessageId>> {
        let question = self.last_taken();
        let is_apart = question.envelope.trusted.venue != Venue::Direct
            && !question.is_internal()
            && question.envelope.trusted.is_in_chat()
            && question.ticket.recipient.is_none()
            && (self.lead.ticket.waited_behind_others
                || change.db.has_message_after(&self.session, question.id).await?);
        Ok(is_apart.then(|| question.envelope.trusted.message.clone()))
    }

    pub(super) fn last_taken(&self) -> &Waiting {
        self.taken().last().unwrap_or(&self.lead)
    }
}
