//! Hands a message to its session, with its ack.

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_common::Venue;

use super::{Gate, Judged, Verdict};
use crate::{
    app::Change,
    config::AckScope,
    notice::Notice,
    scope::Scope,
    store::{Arrival, Fate, Task, Ticket},
    turn::ack_emoji,
};

impl Gate<'_> {
    pub async fn queue(&self, change: &mut Change<'_>, message: &Judged<'_>) -> Result<()> {
        let Verdict::Queue(task) = &message.verdict else { return Ok(()) };
        // A guest who fills a room's queue cannot lock the owner out of it.
        let is_exempt = message.from_owner && message.scope != Scope::Private;
        let ahead = change.db.count_waiting(&message.session).await?;
        if !is_exempt && ahead >= self.settings.limits.waiting_messages.into() {
            return self.turn_away(change, message).await;
        }

        let ack = ack_emoji(self.settings, self.account, self.persona).filter(|_| self.gets_ack(message, task));
        let (scope, from_owner) = (message.scope.clone(), message.from_owner);
        let ticket =
            Some(Ticket { scope, from_owner, task: task.clone(), ack: ack.clone(), waited_behind_others: ahead > 0 });
        if let Some(id) = change.db.receive(&self.account.name, &Arrival { ticket, ..message.arrival() }).await? {
            let (account, session, trusted) =
                (self.account.clone(), message.session.clone(), &message.envelope.trusted);
            let ack = ack.map(|emoji| (trusted.address.clone(), trusted.message.clone(), emoji));
            change.afterwards(move |app| {
                if let Some((address, message, emoji)) = ack {
                    app.turns.acks.add(id, account, address, message, emoji);
                }
                app.wake_session(session);
            });
        }
        Ok(())
    }

    async fn turn_away(&self, change: &mut Change<'_>, message: &Judged<'_>) -> Result<()> {
        let arrival = Arrival { fate: Fate::OverLimit, ..message.arrival() };
        if change.db.receive(&self.account.name, &arrival).await?.is_some()
            && change.db.is_news(&format!("full {}", message.session.as_str()), TimeDelta::minutes(5)).await?
        {
            let notice = Notice::QueueFull(self.settings.limits.waiting_messages);
            change.say(self.account, &message.envelope.trusted.address, notice).await?;
        }
        Ok(())
    }

    fn gets_ack(&self, message: &Judged, task: &Task) -> bool {
        let Task::Answer(trigger) = task else { return false };
        let is_direct = message.envelope.trusted.venue == Venue::Direct;
        match self.settings.messages.ack_reaction_scope {
            AckScope::GroupMentions => trigger.is_some(),
            AckScope::GroupAll => !is_direct,
            AckScope::Direct => is_direct,
            AckScope::All => true,
            AckScope::Off => false,
        }
    }
}
