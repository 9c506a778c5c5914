//! The daily budgets. They are checked before each model call, so one is overdrawn by at most the calls under way.
//!
//! The owner draws on their own budget wherever they speak. Anyone else draws on theirs, on the group's or server's, and
//! on the one for all rooms. A job or subagent draws on the budgets of whoever made it, and the owner's also on
//! the one for unattended work.

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_common::Venue;
use pinchbot_store::{BackgroundRun, Budget, Cause, Charge, Db, InternalMessage, MessageStatus, Spent, Task, Waiting};
use tracing::debug;

use super::{Halt, Turn};

/// A message from another conversation has no owner's rights in a room, but only the owner can have sent it.
fn is_owners(Waiting { ticket, .. }: &Waiting) -> bool {
    ticket.from_owner || (ticket.task == Task::Internal(InternalMessage::Relay) && ticket.background.is_none())
}

fn names(budgets: &[(Budget, String)]) -> Vec<&str> {
    budgets.iter().map(|(_, name)| name.as_str()).collect()
}

impl Turn {
    /// Each with its name in the database.
    fn budgets(&self) -> Vec<(Budget, String)> {
        let context = &self.context;
        // A guest whose message joins the owner's turn does not ride free.
        let Some(guest) = self.taken().find(|waiting| !is_owners(waiting)) else {
            let mut budgets = vec![self.owners_budget(Budget::Owner)];
            if self.lead.is_internal() && !matches!(self.lead.ticket.task, Task::Internal(InternalMessage::Approved(_)))
            {
                budgets.push(self.owners_budget(Budget::Unattended));
            }
            return budgets;
        };
        let mut budgets = vec![(Budget::Rooms, "rooms".to_owned())];
        match context.venue.server() {
            Some(server) => budgets.push((Budget::Group, format!("server {} {server}", context.platform))),
            None if context.venue == Venue::Direct => {}
            None => budgets.push((Budget::Group, format!("group {}", context.scope.first_session("").as_str()))),
        }
        // A group's beat is no one's, but the list in a direct chat is its guest's to write.
        if context.venue == Venue::Direct || !matches!(guest.ticket.background, Some(BackgroundRun::Beat(_))) {
            let sender = &guest.envelope.trusted.sender.id;
            budgets.push((Budget::Guest, format!("guest {} {sender}", context.platform)));
        }
        budgets
    }

    /// Takes the bills of the model calls that have ended, whether or not they gave an answer.
    pub(super) fn read_meter(&mut self, cause: Cause) {
        for bill in self.meter.take() {
            debug!("{:?}", bill.usage);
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
        let chat = self.context.scope.first_session(&self.context.agent.id);
        for charge in &self.charges {
            db.charge(self.app.today(), &chat, charge).await?;
        }
        let total = self.unsaved_spending();
        if total != Spent::default() {
            db.draw(self.app.today(), &names(&self.budgets()), &total).await?;
        }
        Ok(())
    }

    /// The first budget that is used up.
    pub(super) async fn exhausted_budget(&self) -> Result<Option<(Budget, String)>> {
        let mut budgets = self.budgets();
        // A result that comes back to a chat is still passed on. No new subagent starts, so such turns come to an end.
        budgets.retain(|(budget, _)| *budget != Budget::Unattended || self.lead.ticket.background.is_some());
        self.first_exhausted(budgets).await
    }

    /// Whether a subagent of the owner's would find its budget used up.
    pub(super) async fn is_unattended_budget_exhausted(&self) -> Result<bool> {
        Ok(self.taken().all(is_owners)
            && self.first_exhausted(vec![self.owners_budget(Budget::Unattended)]).await?.is_some())
    }

    fn owners_budget(&self, budget: Budget) -> (Budget, String) {
        let agent = &self.context.agent;
        let whose = if agent.own_owners(&self.account).is_some() { &agent.id } else { "" };
        let kind = if budget == Budget::Unattended { "unattended" } else { "owner" };
        (budget, format!("{kind} {whose}"))
    }

    async fn first_exhausted(&self, mut budgets: Vec<(Budget, String)>) -> Result<Option<(Budget, String)>> {
        let limits = &self.app.config.settings.limits;
        let max_tokens = |budget: Budget| limits.daily_tokens().of(budget);
        budgets.retain(|(budget, _)| max_tokens(*budget).or(limits.daily_dollars.of(*budget)).is_some());
        if budgets.is_empty() {
            return Ok(None);
        }
        let unbooked = self.unsaved_spending();
        let drawn = self.app.store.read().await.drawn(self.app.today(), &names(&budgets)).await?;
        Ok(budgets.into_iter().find(|(budget, name)| {
            let (tokens, dollars) = drawn.iter().find(|row| row.0 == *name).map_or((0, 0.0), |row| (row.1, row.2));
            max_tokens(*budget).is_some_and(|max| tokens as f64 + unbooked.budget_tokens() as f64 >= max)
                || limits.daily_dollars.of(*budget).is_some_and(|max| dollars + unbooked.cost >= max)
        }))
    }

    /// Each chat hears it once a day for a budget, and so does the owner where it holds up more than one guest.
    pub(super) async fn refuse_over_budget(&mut self, budget: Budget, name: &str) -> Result<(), Halt> {
        let app = &self.app;
        let day = TimeDelta::days(1);
        let topic = format!("budget {} {name}", app.today());
        let mut change = app.change().await?;
        // The chat does not hear a beat's notice or a subagent's, so those must not use up its one.
        let is_news = matches!(self.lead.ticket.background, Some(BackgroundRun::Beat(_) | BackgroundRun::Subagent(_)))
            || change.db.is_news(&format!("{topic} {}", self.context.address.chat), day).await?;
        if matches!(budget, Budget::Group | Budget::Rooms) && change.db.is_news(&topic, day).await? {
            change
                .tell_owner(&self.account, app.language.budget_spent_in(budget, self.context.address.chat.as_str()))
                .await?;
        }
        if budget == Budget::Unattended && change.db.is_news(&topic, day).await? {
            change
                .tell_owner_of(Some(&self.context.agent), Some(&self.account), app.language.budget_spent(budget))
                .await?;
        }
        change.commit().await?;
        // The owner has just been told, and a job's chat may be a room. A subagent's parent has yet to learn why it ended.
        let is_for_chat = budget != Budget::Unattended || self.lead.ticket.subagent().is_some();
        let notice = (is_news && is_for_chat).then(|| app.language.budget_spent(budget).into());
        self.end(MessageStatus::OverBudget, notice).await
    }
}
