//! Begins a turn, or takes one up where it was left.

use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use pinchbot_common::Venue;

use super::{Halt, Turn, header, presence};
use crate::{
    model::{Message, estimate_tokens},
    notice::Notice,
    store::{Fate, Hold, Outcome, Task, Waiting},
};

const USUAL_CHATTER: usize = 50;

impl Turn {
    pub(super) async fn run(&mut self) -> Result<(), Halt> {
        if self.lead.ticket.task == Task::Reset {
            self.history.restart(self.lead.id);
            return self.end(Fate::Command, Some(Notice::Fresh.into())).await;
        }
        // Progress is void if another process has added to the history since.
        match self.lead.progress.take().filter(|progress| progress.history_end == self.history.end()) {
            Some(progress) => self.progress = progress,
            None if self.is_over_limit() => return self.turn_away().await,
            None => self.begin().await?,
        }
        match self.progress.hold.take() {
            Some(Hold::RetryAt(_)) if self.next_in_queue().is_some_and(|next| next.ticket.task == Task::Reset) => {
                return self.end(Fate::Stopped, None).await;
            }
            Some(Hold::RetryAt(time)) => self.unpark(time).await?,
            Some(Hold::Approval(code)) => self.take_answer(&code).await?,
            None => self.history.interrupt_open_calls(),
        }
        let _typing = presence::Typing::start(&self.account, &self.lead.envelope.trusted.address);
        self.converse().await
    }

    fn is_over_limit(&self) -> bool {
        let sender = &self.lead.envelope.trusted.sender.id;
        !self.lead.ticket.from_owner && !self.app.turns.guests.admit(&self.account.name, sender)
    }

    async fn turn_away(&mut self) -> Result<(), Halt> {
        let topic = format!("too fast {} {}", self.account.name, self.lead.envelope.trusted.sender.id);
        let mut tx = self.app.store.begin().await?;
        let is_news = tx.is_news(&topic, TimeDelta::minutes(1)).await?;
        tx.commit().await?;
        let notice = Notice::TooFast(self.app.config.settings.limits.guest_turns_per_minute);
        self.end(Fate::OverLimit, is_news.then(|| notice.into())).await
    }

    async fn begin(&mut self) -> Result<(), Halt> {
        let sender = self.lead.envelope.trusted.sender.id.clone();
        self.progress.through = self.last_to_join(self.lead.id, |next| next.envelope.trusted.sender.id == sender);
        self.history.interrupt_open_calls();
        self.hear(0).await
    }

    /// Whatever was written while the models were down joins the turn, and is reason to try at once.
    async fn unpark(&mut self, retry_at: DateTime<Utc>) -> Result<(), Halt> {
        let before = self.progress.through;
        self.progress.through = self.last_to_join(before, |_| true);
        match time_until(retry_at) {
            _ if self.progress.through > before => self.hear(before).await,
            Some(wait) => Err(Halt::Pause(wait)),
            None => Ok(()),
        }
    }

    /// The end of the unbroken run of messages after `id` that can be answered together with the lead.
    fn last_to_join(&self, id: i64, fits: impl Fn(&Waiting) -> bool) -> i64 {
        let joins = |next: &&Waiting| {
            matches!(next.ticket.task, Task::Answer(_))
                && next.account == self.lead.account
                && next.envelope.trusted.address == self.lead.envelope.trusted.address
                && fits(next)
        };
        self.queue.iter().filter(|next| next.id > id).take_while(joins).last().map_or(id, |last| last.id)
    }

    /// Gives the model the messages taken after `id`, among the chatter that it has not heard.
    async fn hear(&mut self, id: i64) -> Result<(), Halt> {
        let mut chatter = Vec::new();
        if self.lead.envelope.trusted.venue != Venue::Direct {
            let settings = &self.app.config.settings;
            let most = self.account.channel.history_limit.or(settings.messages.group_chat.history_limit);
            let (after, before) = (self.history.marks.heard_through, self.progress.through);
            chatter = self
                .app
                .store
                .read()
                .await
                .chatter(&self.session, after, before, most.unwrap_or(USUAL_CHATTER))
                .await?;
            self.history.marks.heard_through = before;
        }
        let mut room = self.app.agent.window / 8;
        let affordable =
            chatter.iter().rev().map(|(id, envelope)| (*id, header::Line::overheard(envelope))).take_while(
                |(_, line)| {
                    room.checked_sub(estimate_tokens(&line.text) + header::TOKENS).map(|left| room = left).is_some()
                },
            );
        let addressed = self.taken().filter(|waiting| waiting.id > id);
        let mut lines: Vec<_> =
            affordable.chain(addressed.map(|it| (it.id, header::Line::addressed(&it.envelope, &it.ticket)))).collect();
        lines.sort_by_key(|(id, _)| *id);
        let context = header::Context {
            platform: self.account.connector.name,
            scope: &self.lead.ticket.scope,
            zone: self.app.agent.zone,
            opens_session: self.history.messages().is_empty(),
        };
        let text = header::user_message(&context, lines.into_iter().map(|(_, line)| line));
        self.history.push(Message::User { text });
        Ok(())
    }

    /// The turn waits for the owner only as long as they have nothing else to say.
    async fn take_answer(&mut self, code: &str) -> Result<(), Halt> {
        let approval = self.app.store.read().await.approval(code).await?;
        let time_left = approval.as_ref().and_then(|approval| time_until(approval.expires_at));
        let result = match (approval.and_then(|approval| approval.outcome), time_left) {
            (Some(Outcome::Approved), _) => Ok("The owner approved, and it is saved.".into()),
            (Some(Outcome::Denied), _) => Err("the owner declined this change".into()),
            (Some(Outcome::Failed(why)), _) => Err(why),
            (None, None) => Err("the owner did not approve this change in time".into()),
            (None, Some(wait)) if self.next_in_queue().is_none() => return Err(Halt::Pause(wait)),
            (None, Some(_)) => Ok("Not saved yet. It will be when the owner approves; do not send it again.".into()),
        };
        self.history.answer_open_call(result);
        self.save().await
    }
}

fn time_until(time: DateTime<Utc>) -> Option<Duration> {
    (time - Utc::now()).to_std().ok()
}
