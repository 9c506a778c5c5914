//! The daily budgets. They are checked before each model call, so one is overdrawn by at most the calls under way.
//!
//! The owner draws on their own purse wherever they speak. Anyone else draws on theirs, on the group's or server's, and
//! on the one for all rooms. A job or subagent draws on the purses of whoever made it, and the owner's also on
//! the one for unattended work.

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_common::Venue;
use tracing::debug;

use super::{Halt, Turn};
use crate::{
    config::Caps,
    store::{Cause, Charge, Db, Errand, Fate, Mission, Spent, Task, Waiting},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purse {
    Guest,
    Group,
    Rooms,
    Unattended,
    Owner,
}

impl Purse {
    fn cap(self, caps: &Caps) -> Option<f64> {
        match self {
            Self::Guest => caps.guest,
            Self::Group => caps.group,
            Self::Rooms => caps.rooms,
            Self::Unattended => caps.unattended,
            Self::Owner => caps.owner,
        }
    }
}

/// A message from another conversation has no owner's rights in a room, but only the owner can have sent it.
fn is_owners(Waiting { ticket, .. }: &Waiting) -> bool {
    ticket.from_owner || (ticket.task == Task::Errand(Errand::Relay) && ticket.mission.is_none())
}

fn names(purses: &[(Purse, String)]) -> Vec<&str> {
    purses.iter().map(|(_, name)| name.as_str()).collect()
}

impl Turn {
    /// Each with its name in the database.
    fn purses(&self) -> Vec<(Purse, String)> {
        let situation = &self.situation;
        // A guest whose message joins the owner's turn does not ride free.
        let Some(guest) = self.taken().find(|waiting| !is_owners(waiting)) else {
            let mut purses = vec![self.owners_purse(Purse::Owner)];
            if self.lead.is_errand() && !matches!(self.lead.ticket.task, Task::Errand(Errand::Approved(_))) {
                purses.push(self.owners_purse(Purse::Unattended));
            }
            return purses;
        };
        let mut purses = vec![(Purse::Rooms, "rooms".to_owned())];
        match situation.venue.server() {
            Some(server) => purses.push((Purse::Group, format!("server {} {server}", situation.platform))),
            None if situation.venue == Venue::Direct => {}
            None => purses.push((Purse::Group, format!("group {}", situation.scope.first_session("").as_str()))),
        }
        // A group's beat is no one's, but the list in a direct chat is its guest's to write.
        if situation.venue == Venue::Direct || !matches!(guest.ticket.mission, Some(Mission::Beat(_))) {
            let sender = &guest.envelope.trusted.sender.id;
            purses.push((Purse::Guest, format!("guest {} {sender}", situation.platform)));
        }
        purses
    }

    /// Takes the bills of the model calls that have ended, whether or not they gave an answer.
    pub(super) fn read_meter(&mut self, cause: Cause) {
        for bill in self.meter.take() {
            debug!("{}: {:?}", self.session.as_str(), bill.usage);
            self.progress.setbacks.broken_answers += usize::from(bill.was_broken_off);
            let charge = Charge::new(bill, cause);
            self.spent += charge.spent;
            self.charges.push(charge);
        }
    }

    /// The speech endpoints report no tokens, so the budgets get an estimate. Else a guest could run up any bill with sound.
    fn unsaved_spending(&self) -> Spent {
        let mut total = Spent { input: self.speech_tokens, ..Spent::default() };
        self.charges.iter().for_each(|charge| total += charge.spent);
        total
    }

    pub(super) async fn write_charges(&self, db: &mut Db) -> Result<()> {
        let chat = self.situation.scope.first_session(&self.situation.agent.id);
        for charge in &self.charges {
            db.charge(self.app.today(), &chat, charge).await?;
        }
        let total = self.unsaved_spending();
        if total != Spent::default() {
            db.draw(self.app.today(), &names(&self.purses()), &total).await?;
        }
        Ok(())
    }

    /// The first purse that is empty.
    pub(super) async fn empty_purse(&self) -> Result<Option<(Purse, String)>> {
        let mut purses = self.purses();
        // A result that comes back to a chat is still passed on. No new subagent starts, so such turns come to an end.
        purses.retain(|(purse, _)| *purse != Purse::Unattended || self.lead.ticket.mission.is_some());
        self.first_empty(purses).await
    }

    /// Whether a subagent of the owner's would find its budget used up.
    pub(super) async fn is_unattended_purse_empty(&self) -> Result<bool> {
        Ok(self.taken().all(is_owners) && self.first_empty(vec![self.owners_purse(Purse::Unattended)]).await?.is_some())
    }

    fn owners_purse(&self, purse: Purse) -> (Purse, String) {
        let agent = &self.situation.agent;
        let whose = if agent.own_owners(&self.account).is_some() { &agent.id } else { "" };
        let kind = if purse == Purse::Unattended { "unattended" } else { "owner" };
        (purse, format!("{kind} {whose}"))
    }

    async fn first_empty(&self, mut purses: Vec<(Purse, String)>) -> Result<Option<(Purse, String)>> {
        let limits = &self.app.config.settings.limits;
        let most_tokens = |purse: Purse| purse.cap(&limits.daily_tokens());
        purses.retain(|(purse, _)| most_tokens(*purse).or(purse.cap(&limits.daily_dollars)).is_some());
        if purses.is_empty() {
            return Ok(None);
        }
        let unbooked = self.unsaved_spending();
        let drawn = self.app.store.read().await.drawn(self.app.today(), &names(&purses)).await?;
        Ok(purses.into_iter().find(|(purse, name)| {
            let (tokens, dollars) = drawn.iter().find(|row| row.0 == *name).map_or((0, 0.0), |row| (row.1, row.2));
            most_tokens(*purse).is_some_and(|most| tokens as f64 + unbooked.budget_tokens() as f64 >= most)
                || purse.cap(&limits.daily_dollars).is_some_and(|most| dollars + unbooked.cost >= most)
        }))
    }

    /// Each chat hears it once a day for a purse, and so does the owner where it holds up more than one guest.
    pub(super) async fn refuse_over_budget(&mut self, purse: Purse, name: &str) -> Result<(), Halt> {
        let (app, day) = (&self.app, TimeDelta::days(1));
        let (topic, mut change) = (format!("budget {} {name}", app.today()), app.change().await?);
        // The chat does not hear a beat's notice or a subagent's, so those must not use up its one.
        let is_news = matches!(self.lead.ticket.mission, Some(Mission::Beat(_) | Mission::Subagent(_)))
            || change.db.is_news(&format!("{topic} {}", self.situation.address.chat), day).await?;
        if matches!(purse, Purse::Group | Purse::Rooms) && change.db.is_news(&topic, day).await? {
            change
                .tell_owner(&self.account, app.voice.budget_spent_in(purse, self.situation.address.chat.as_str()))
                .await?;
        }
        if purse == Purse::Unattended && change.db.is_news(&topic, day).await? {
            change
                .tell_owner_of(Some(&self.situation.agent), Some(&self.account), app.voice.budget_spent(purse))
                .await?;
        }
        change.commit().await?;
        // The owner has just been told, and a job's chat may be a room. A subagent's parent has yet to learn why it ended.
        let is_for_chat = purse != Purse::Unattended || self.lead.ticket.subagent().is_some();
        let notice = (is_news && is_for_chat).then(|| app.voice.budget_spent(purse).into());
        self.end(Fate::OverBudget, notice).await
    }
}
