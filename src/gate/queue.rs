//! Hands a message to its session, with its ack.

use anyhow::Result;
use chrono::{TimeDelta, Utc};
use pinchbot_base::scope::Scope;
use pinchbot_common::{Content, Envelope, Untrusted, Venue};
use pinchbot_store::{Arrival, LATE, MessageStatus, Task, Ticket};

use super::{Command, Gate, Judged, Rules, Verdict};
use crate::{app::Change, config::AckScope, turn::ack_emoji};

impl Gate<'_> {
    pub(super) async fn queue(&self, change: &mut Change<'_>, message: &Judged<'_>) -> Result<()> {
        if message.may_mean_stop() && self.has_work_of(change, message).await? {
            let scope = message.scope.clone();
            let session = message.session.clone();
            let verdict = Verdict::Command(Command::Stop, String::new());
            return self.act_at_once(change, &Judged { scope, session, verdict, ..*message }).await;
        }
        let Verdict::Queue(order) = &message.verdict else { return self.act_at_once(change, message).await };
        let ahead = change.db.count_waiting(&message.session).await?;
        let standing = message.standing;
        let task = &order.task;
        // Whoever fills the queue cannot lock the owner out of a room, or out of starting afresh.
        let is_exempt =
            standing.is_an_owner() && (message.scope != Scope::Private || matches!(task, Task::Reset { .. }));
        if !is_exempt && ahead >= self.settings.limits.waiting_messages.into() {
            return self.turn_away(change, message).await;
        }

        let ack = ack_emoji(self.settings, self.account, self.persona).filter(|_| self.gets_ack(message, task));
        let trusted = &message.envelope.trusted;
        let wants_thread = matches!(task, Task::Answer(_) | Task::Skill { .. })
            && trusted.address.thread.is_none()
            && trusted.is_in_chat()
            // Its other pieces would stay behind.
            && trusted.album.is_none()
            && Rules::of(self.account, self.grants, trusted).find(|rule| rule.auto_thread) == Some(true);
        let usual = Ticket::new(&self.agent.id, message.scope.clone(), standing.owns_the_agent, task.clone());
        let ticket = Some(Ticket {
            once: order.once.clone(),
            ack: ack.clone(),
            waited_behind_others: ahead > 0,
            wants_thread,
            ..usual
        });
        let reworded = order.text.as_ref().map(|text| {
            let content = Content { text: Untrusted::new(text), ..message.envelope.content.clone() };
            Envelope { trusted: message.envelope.trusted.clone(), content }
        });
        let arrival = Arrival { ticket, envelope: reworded.as_ref().unwrap_or(message.envelope), ..message.arrival() };
        if let Some(id) = change.db.receive(&self.account.name, &arrival).await? {
            if let Some(report) = order.report {
                self.run(change, report, "", message).await?;
            }
            if let Some(emoji) = ack {
                let account = self.account.clone();
                let address = trusted.address.clone();
                let message = trusted.message.clone();
                change.afterwards(move |app| app.turns.acks.add(id, account, address, message, emoji));
            }
            let session = message.session.clone();
            change.afterwards(|app| app.wake_session(session));
        }
        Ok(())
    }

    async fn has_work_of(&self, change: &mut Change<'_>, message: &Judged<'_>) -> Result<bool> {
        let queue = change.db.waiting(&message.session).await?;
        let sender = &message.envelope.trusted.sender.id;
        Ok(queue.iter().any(|waiting| !waiting.is_internal() && waiting.envelope.trusted.sender.id == *sender))
    }

    async fn turn_away(&self, change: &mut Change<'_>, message: &Judged<'_>) -> Result<()> {
        let arrival = Arrival { status: MessageStatus::OverLimit, rule: "limits.waitingMessages", ..message.arrival() };
        if change.db.receive(&self.account.name, &arrival).await?.is_some()
            && change.db.is_news(&format!("full {}", message.session.as_str()), TimeDelta::minutes(5)).await?
        {
            let notice = change.app.language.queue_full(self.settings.limits.waiting_messages);
            change.answer(self.account, &message.envelope.trusted, notice).await?;
        }
        change.close_interaction(self.account, &message.envelope.trusted);
        Ok(())
    }

    fn gets_ack(&self, message: &Judged, task: &Task) -> bool {
        if !message.envelope.trusted.is_in_chat() || Utc::now() - message.envelope.trusted.sent_at > LATE {
            return false;
        }
        let is_addressed = match task {
            Task::Answer(trigger) => trigger.is_some(),
            Task::Skill { .. } => true,
            _ => return false,
        };
        let is_direct = message.envelope.trusted.venue == Venue::Direct;
        match self.settings.messages.ack_reaction_scope {
            AckScope::GroupMentions => is_addressed && !is_direct,
            AckScope::GroupAll => !is_direct,
            AckScope::Direct => is_direct,
            AckScope::All => true,
            AckScope::Off => false,
        }
    }
}
