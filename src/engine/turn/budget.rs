//! The daily budgets. They are checked before each model call, so one is overdrawn by at most the calls under way.
//!
//! The owner draws on their own budget wherever they speak. Anyone else draws on theirs, on the group's or server's,
//! and on the one for all rooms. A job or subagent draws on the budgets of whoever made it, and the owner's also on the
//! one for unattended work.

use anyhow::Result;
use pinchbot_base::scope::Scope;
use pinchbot_common::Venue;
use pinchbot_store::{BackgroundRun, Budget, Cause, Db, Drawn, InternalMessage, Payer, Task, Waiting};

use super::{Turn, look_pace, spending::budget_tokens};
use crate::{
    budgets::{daily_tokens, of_all_rooms, of_group, of_guest},
    calls,
};

/// A webhook's event has no owner's rights, and in a room neither has a message from another conversation. But only the
/// owner can have brought them about.
fn is_owners(Waiting { ticket, .. }: &Waiting) -> bool {
    let is_relayed = ticket.task == Task::Internal(InternalMessage::Relay) && ticket.background.is_none();
    ticket.from_owner || is_relayed || ticket.webhook_prompt().is_some()
}

/// No one person pays for a group's heartbeat, summary or look. In a direct chat there is only the one.
fn is_the_groups(Waiting { ticket, envelope, .. }: &Waiting) -> bool {
    let is_upkeep = matches!(ticket.background, Some(BackgroundRun::Heartbeat(_)))
        || matches!(ticket.task, Task::Internal(InternalMessage::Summarise | InternalMessage::Look));
    is_upkeep && envelope.trusted.venue != Venue::Direct
}

/// Whom the usage figures name for a turn in a room, as `platform:id`.
fn person(turn: &Turn) -> Option<String> {
    let paying = turn.taken().find(|waiting| !is_owners(waiting)).unwrap_or(&turn.lead);
    // A message from another conversation has the envelope of whoever last wrote in the room.
    let is_relayed = is_owners(paying) && !paying.ticket.from_owner;
    let is_personal = turn.context.scope != Scope::Private && !is_the_groups(paying) && !is_relayed;
    is_personal.then(|| format!("{}:{}", turn.context.platform, paying.envelope.trusted.sender.id))
}

fn names(budgets: &[(Budget, String)]) -> Vec<&str> {
    budgets.iter().map(|(_, name)| name.as_str()).collect()
}

/// The budgets that the turn draws on, each with its name in the database.
pub(super) fn budgets(turn: &Turn) -> Vec<(Budget, String)> {
    let context = &turn.context;
    // If a guest's message has joined the owner's turn, the guest pays for it.
    let Some(guest) = turn.taken().find(|waiting| !is_owners(waiting)) else {
        let mut budgets = vec![owners_budget(turn, Budget::Owner)];
        if turn.lead.is_internal() && !matches!(turn.lead.ticket.task, Task::Internal(InternalMessage::Approved(_))) {
            budgets.push(owners_budget(turn, Budget::Unattended));
        }
        return budgets;
    };
    let mut budgets = vec![of_all_rooms()];
    budgets.extend(of_group(context.platform, &context.scope, &context.venue));
    if !is_the_groups(guest) {
        budgets.push(of_guest(context.platform, &guest.envelope.trusted.sender.id));
    }
    budgets
}

pub(super) fn read_meter(turn: &mut Turn, cause: Cause) {
    turn.progress.setbacks.broken_answers += turn.spending.read_meter(cause);
}

pub(super) async fn write_charges(turn: &Turn, db: &mut Db) -> Result<()> {
    let context = &turn.context;
    let chat = if turn.lead.is_a_call() {
        calls::chat_for_usage(&context.agent.id, context.platform)
    } else {
        context.scope.first_session(&context.agent.id)
    };
    let budgets = budgets(turn);
    if turn.is_a_look() && turn.is_unasked() {
        look_pace::charge(turn, db, &budgets).await?;
    }
    let person = person(turn);
    let payer = Payer { chat: &chat, person: person.as_deref(), budgets: &names(&budgets) };
    turn.spending.write(db, turn.app.today(), &payer).await
}

/// The first budget that is used up.
pub(super) async fn exhausted_budget(turn: &Turn) -> Result<Option<(Budget, String)>> {
    let mut budgets = budgets(turn);
    // A result that comes back to a chat is still passed on. No new subagent starts, so such turns come to an end.
    budgets.retain(|(budget, _)| *budget != Budget::Unattended || turn.lead.ticket.background.is_some());
    first_exhausted(turn, budgets, 1.0).await
}

/// A look at chatter must leave the other half for the people who ask.
pub(super) async fn is_half_used(turn: &Turn) -> Result<bool> {
    Ok(first_exhausted(turn, budgets(turn), 0.5).await?.is_some())
}

/// Whether a subagent of the owner's would find its budget used up.
pub(super) async fn is_unattended_budget_exhausted(turn: &Turn) -> Result<bool> {
    Ok(turn.taken().all(is_owners)
        && first_exhausted(turn, vec![owners_budget(turn, Budget::Unattended)], 1.0).await?.is_some())
}

fn owners_budget(turn: &Turn, budget: Budget) -> (Budget, String) {
    let agent = &turn.context.agent;
    let whose = if agent.own_owners(&turn.account).is_some() { &agent.id } else { "" };
    let kind = if budget == Budget::Unattended { "unattended" } else { "owner" };
    (budget, format!("{kind} {whose}"))
}

/// The first of which this share is used.
async fn first_exhausted(
    turn: &Turn,
    mut budgets: Vec<(Budget, String)>,
    share: f64,
) -> Result<Option<(Budget, String)>> {
    let limits = &turn.app.config.settings.limits;
    let grants = turn.app.store.read().known_grants();
    let max_tokens = |budget: Budget, name: &str| daily_tokens(&turn.app.config.settings, &grants, budget, name);
    budgets.retain(|(budget, name)| max_tokens(*budget, name).or(limits.daily_dollars.of(*budget)).is_some());
    if budgets.is_empty() {
        return Ok(None);
    }
    let unsaved = turn.spending.unsaved();
    let drawn = turn.app.store.read().drawn(turn.app.today(), &names(&budgets)).await?;
    let untouched = Drawn::default();
    Ok(budgets.into_iter().find(|(budget, name)| {
        let Drawn { tokens, cost, raises, .. } = *drawn.iter().find(|it| it.budget == *name).unwrap_or(&untouched);
        let share = share * (1 + raises) as f64;
        max_tokens(*budget, name).is_some_and(|max| tokens as f64 + budget_tokens(&unsaved) as f64 >= max * share)
            || limits.daily_dollars.of(*budget).is_some_and(|max| cost + unsaved.cost >= max * share)
    }))
}
