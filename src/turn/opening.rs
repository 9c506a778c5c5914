//! Begins a turn, or takes one up where it was left.

use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use pinchbot_model::Message;
use pinchbot_store::{BackgroundRun, Hold, InternalMessage, MessageStatus, QueueMode, Task, Waiting};

use super::{Halt, Turn, enclosures::is_of_one_album, ending::MAX_PARKING_WAIT, presence};
use crate::tools::Visits;

const BACKLOG: &str = "[What follows was written while you were offline. Answer it all at once and briefly, and skip what is out of date.]";

impl Turn {
    pub(super) async fn run(&mut self) -> Result<(), Halt> {
        let outcome = self.proceed().await;
        Box::pin(self.save_charges()).await?;
        outcome
    }

    async fn proceed(&mut self) -> Result<(), Halt> {
        if self.lead.ticket.subagent().is_some_and(|it| it.deadline <= Utc::now()) {
            return Err(Halt::OutOfTime);
        }
        // Progress is void if this process died and another has used the history since.
        let progress = self.lead.progress.take().filter(|progress| progress.history == self.history.bounds());
        if progress.is_none() && self.is_over_limit(Some(self.lead.id)).await? {
            return self.turn_away().await;
        }
        let is_awaited =
            matches!(self.lead.ticket.task, Task::Answer(_) | Task::Skill { .. } | Task::Reset { then_answer: true });
        let is_waiting_on = progress.as_ref().is_some_and(|progress| progress.hold.is_some());
        let mut typing = self
            .address()
            .filter(|_| is_awaited && !is_waiting_on)
            .map(|it| presence::Typing::start(&self.account, &it));
        match (progress, self.lead.ticket.task.clone()) {
            (_, Task::Compact { focus }) => return self.compact_on_request(&focus).await,
            (_, Task::Reset { then_answer: false }) => return self.reset_on_request().await,
            (Some(progress), _) => {
                self.visits = Visits::new(progress.visits.clone());
                self.progress = progress;
            }
            (None, task) => {
                if let Task::Internal(InternalMessage::Approved(code)) = &task
                    && !self.take_late_answer(code).await?
                {
                    return self.end(MessageStatus::Command, None).await;
                }
                if !self.begin(&task).await? {
                    return self.answer_without_model().await;
                }
            }
        }
        match self.progress.hold.take() {
            Some(Hold::RetryAt(_)) if self.untaken().any(|next| matches!(next.ticket.task, Task::Reset { .. })) => {
                return self.end(MessageStatus::Stopped, None).await;
            }
            Some(Hold::RetryAt(time)) => self.unpark(time).await?,
            Some(Hold::Approval(code)) => self.take_answer(&code).await?,
            None => self.history.interrupt_open_calls(),
        }
        if let Some(address) = self.address().filter(|_| is_awaited) {
            typing.get_or_insert_with(|| presence::Typing::start(&self.account, &address));
            self.stream = self.start_stream(address);
        }
        self.run_agent_loop().await
    }

    /// Counts a turn, once however often it is begun, or with `None` a fresh start within one.
    /// Its own task, since a caller may be dropped at any moment.
    pub(super) async fn is_over_limit(&self, turn: Option<i64>) -> Result<bool, Halt> {
        if self.lead.ticket.from_owner || self.lead.is_internal() {
            return Ok(false);
        }
        let app = self.app.clone();
        let account = self.account.name.clone();
        let sender = self.lead.envelope.trusted.sender.id.clone();
        let max = app.config.settings.limits.guest_turns_per_minute;
        let counting =
            tokio::spawn(async move { app.store.read().await.admit_turn(&account, &sender, turn, max).await });
        Ok(!counting.await.map_err(anyhow::Error::from)??)
    }

    async fn turn_away(&mut self) -> Result<(), Halt> {
        let topic = format!("too fast {} {}", self.account.name, self.lead.envelope.trusted.sender.id);
        let notice = self.app.language.too_fast(self.app.config.settings.limits.guest_turns_per_minute);
        let is_news = self.app.is_news(&topic, TimeDelta::minutes(1)).await?;
        self.end(MessageStatus::OverLimit, is_news.then(|| notice.into())).await
    }

    /// Returns whether there is anything for a model to answer.
    async fn begin(&mut self, task: &Task) -> Result<bool, Halt> {
        self.history.interrupt_open_calls();
        match task {
            Task::Internal(InternalMessage::Begin) => {
                self.history.clear();
                // A beat is shown the end of its chat.
                if let Some(BackgroundRun::Beat(watched)) = &self.lead.ticket.background
                    && self.app.store.read().await.session(watched).await?.is_exposed
                {
                    self.history.expose();
                }
            }
            Task::Internal(InternalMessage::Report(_) | InternalMessage::CommandEnded | InternalMessage::Relay) => {
                self.visits.close()
            }
            Task::Internal(_) => {}
            Task::Reset { .. } => self.reset(self.lead.id).await?,
            _ if self.is_stale() => self.reset(self.history.positions.heard_through).await?,
            _ => {}
        }
        self.progress.start = self.history.end();
        self.progress.heard_before = self.history.positions.heard_through;
        let mut ids = vec![self.lead.id];
        if self.lead.envelope.trusted.album.is_some() {
            self.await_album().await?;
            ids.extend(self.join(|turn, next| is_of_one_album(&turn.lead.envelope, &next.envelope)));
        }
        if matches!(task, Task::Answer(_)) && self.lead.came_late() {
            // A platform hands over a backlog in batches.
            if Utc::now() - self.lead.received_at < TimeDelta::seconds(1) {
                tokio::time::sleep(Duration::from_secs(1)).await;
                self.refresh_queue().await?;
            }
            ids.extend(self.join(|_, next| next.came_late()));
            self.history.push(Message::User { text: BACKLOG.into() });
        }
        if self.context.queue_mode != QueueMode::Followup && matches!(task, Task::Answer(_)) {
            ids.extend(self.join(Self::is_from_same_sender));
        }
        // The crash may have been the doing of a message that joined it.
        if ids.len() > 1 && self.app.store.read().await.strikes(self.lead.id).await? > 0 {
            ids.truncate(1);
            self.progress.joined.clear();
        }
        self.hear(&ids).await
    }

    pub(super) async fn refresh_queue(&mut self) -> Result<(), Halt> {
        let db = self.app.store.read().await;
        let mut queue = db.waiting(&self.session).await?;
        let grants = db.grants().await?;
        queue.retain(|waiting| waiting.id != self.lead.id && self.app.still_admits(waiting, &grants));
        self.queue = queue;
        Ok(())
    }

    pub(super) fn is_from_same_sender(&self, other: &Waiting) -> bool {
        other.envelope.trusted.sender.id == self.lead.envelope.trusted.sender.id
    }

    /// The waiting messages that could be answered together with the lead. None passes a reset or a compaction.
    pub(super) fn joinable(&self, queue: &[Waiting], fits: impl Fn(&Self, &Waiting) -> bool) -> Vec<i64> {
        let untaken = queue.iter().filter(|waiting| !self.progress.joined.contains(&waiting.id));
        let ahead = untaken.take_while(|next| !matches!(next.ticket.task, Task::Reset { .. } | Task::Compact { .. }));
        let joins = |next: &&Waiting| {
            (matches!(next.ticket.task, Task::Answer(_))
                || (next.ticket.subagent().is_some() && next.ticket.task == Task::Internal(InternalMessage::Relay)))
                && (&next.account, &next.ticket.once, next.recipient())
                    == (&self.lead.account, &self.lead.ticket.once, self.lead.recipient())
                && next.envelope.trusted.interaction.is_none()
                && !next.ticket.wants_thread
                && fits(self, next)
        };
        ahead.filter(joins).map(|next| next.id).collect()
    }

    pub(super) fn join(&mut self, fits: impl Fn(&Self, &Waiting) -> bool) -> Vec<i64> {
        let ids = self.joinable(&self.queue, fits);
        self.progress.joined.extend(&ids);
        ids
    }

    /// Whatever was written in the chat while the models were down joins the turn, and gives it a fresh hour.
    async fn unpark(&mut self, retry_at: DateTime<Utc>) -> Result<(), Halt> {
        // A turn that has run a tool cannot begin again, so a message that the provider refuses would take the rest with it.
        let has_taken_a_step =
            self.history.since(self.progress.start).iter().any(|it| matches!(it, Message::Assistant(_)));
        let ids = self.join(|_, _| !has_taken_a_step);
        if !ids.is_empty() {
            self.progress.parked_since = None;
            return self.hear(&ids).await.map(drop);
        }
        // No turn is parked for longer, so such a wait means that the clock has been set back.
        let Some(wait) = time_until(retry_at).filter(|wait| *wait <= MAX_PARKING_WAIT) else { return Ok(()) };
        if self.untaken().next().is_some() {
            let mut change = self.app.change().await?;
            self.announce_parking(&mut change).await?;
            change.commit().await?;
        }
        Err(Halt::Pause(wait))
    }
}

fn time_until(time: DateTime<Utc>) -> Option<Duration> {
    (time - Utc::now()).to_std().ok()
}
