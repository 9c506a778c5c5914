//! Hands a message to its session, with its ack.

use std::sync::Arc;

use anyhow::Result;
use chrono::{TimeDelta, Utc};
use pinchbot_base::scope::Scope;
use pinchbot_common::Venue;
use pinchbot_store::{Arrival, LATE, MessageStatus, Task, Ticket};

use super::verdict::{Judged, Verdict, reworded};
use crate::{
    account::Account,
    app::Change,
    calls,
    commands::{self, TurnRequest},
    config::AckScope,
    gate::Incoming,
    inbox::Gate,
    outbox,
    presence::ack_emoji,
    schedule,
};

pub(super) async fn queue(
    gate: &Gate<'_>,
    change: &mut Change<'_>,
    judged: &Judged<'_>,
    request: &TurnRequest,
) -> Result<()> {
    let message = &judged.message;
    let ahead = change.db.count_waiting(&message.session).await?;
    // Whoever fills the queue cannot lock the owner out of a room, or out of starting afresh.
    let is_exempt = message.standing.is_an_owner()
        && (message.scope != Scope::Private || matches!(request.task, Task::Reset { .. }));
    if !is_exempt && ahead >= gate.settings.limits.waiting_messages.into() {
        return turn_away(gate, change, judged, &request.task).await;
    }

    let reworded = reworded(message.envelope, request);
    let ticket = Some(ticket(gate, message, request, ahead));
    let arrival = Arrival { ticket, envelope: reworded.as_ref().unwrap_or(message.envelope), ..judged.arrival() };
    let Some(id) = change.db.receive(&gate.account.name, &arrival).await? else { return Ok(()) };
    commands::note_admin_act(gate, change, message).await?;
    ack_and_wake(change, gate.account, id, &arrival);
    Ok(())
}

/// `ahead` is how many messages wait in its session already.
pub(super) fn ticket(gate: &Gate<'_>, message: &Incoming<'_>, request: &TurnRequest, ahead: i64) -> Ticket {
    let task = &request.task;
    let ack = ack_emoji(gate.settings, gate.account, gate.persona).filter(|_| gets_ack(gate, message, task));
    let trusted = &message.envelope.trusted;
    let wants_thread = matches!(task, Task::Answer(_) | Task::Skill { .. })
        && trusted.address.thread.is_none()
        && trusted.is_in_chat()
        // An album's other pieces would stay behind in the channel.
        && trusted.album.is_none()
        && gate.rules(trusted).find(|rule| rule.auto_thread) == Some(true);
    let usual = Ticket::new(&gate.agent.id, message.scope.clone(), message.standing.owns_the_agent, task.clone());
    let is_unaddressed = is_unaddressed(gate, message, task);
    Ticket { once: request.once.clone(), ack, waited_behind_others: ahead > 0, wants_thread, is_unaddressed, ..usual }
}

fn is_unaddressed(gate: &Gate<'_>, message: &Incoming<'_>, task: &Task) -> bool {
    let trusted = &message.envelope.trusted;
    *task == Task::Answer(None) && !trusted.mentioned && gate.is_always_on(trusted)
}

/// For a message that has been stored under this id, and is no repeat.
pub(super) fn ack_and_wake(change: &mut Change<'_>, account: &Arc<Account>, id: i64, arrival: &Arrival<'_>) {
    if let Some(emoji) = arrival.ticket.as_ref().and_then(|ticket| ticket.ack.clone()) {
        let account = account.clone();
        let address = arrival.envelope.trusted.address.clone();
        let message = arrival.envelope.trusted.message.clone();
        change.afterwards(move |app| app.acks.add(id, account, address, message, emoji));
    }
    if arrival.envelope.trusted.venue == Venue::Anywhere {
        let account = account.clone();
        change.afterwards(move |app| calls::post_placeholder_later(app, &account, id, Utc::now()));
    }
    change.wake_session(arrival.session.clone());
}

/// Chatter gets no turn of its own, but a bot that listens in its room will look at it.
pub(super) fn note_chatter(gate: &Gate<'_>, change: &mut Change<'_>, judged: &Judged<'_>) {
    if judged.verdict == Verdict::Chatter {
        schedule::look_after_a_lull(gate, change, &judged.message);
    }
}

async fn turn_away(gate: &Gate<'_>, change: &mut Change<'_>, judged: &Judged<'_>, task: &Task) -> Result<()> {
    let message = &judged.message;
    let arrival = Arrival { status: MessageStatus::OverLimit, rule: "limits.waitingMessages", ..judged.arrival() };
    if change.db.receive(&gate.account.name, &arrival).await?.is_some()
        && !is_unaddressed(gate, message, task)
        // Its sender may be shut out, and one that waits already does the same work.
        && *task != Task::ForgetSender
        && change.db.is_news(&format!("full {}", message.session.as_str()), TimeDelta::minutes(5)).await?
    {
        let notice = message.language.queue_full(gate.settings.limits.waiting_messages);
        outbox::reply_to(change, gate.account, &message.envelope.trusted, notice).await?;
    }
    outbox::close_interaction(change, gate.account, &message.envelope.trusted);
    Ok(())
}

fn gets_ack(gate: &Gate<'_>, message: &Incoming, task: &Task) -> bool {
    if !message.envelope.trusted.is_in_chat() || Utc::now() - message.envelope.trusted.sent_at > LATE {
        return false;
    }
    let is_addressed = match task {
        Task::Answer(trigger) => trigger.is_some(),
        Task::Skill { .. } => true,
        _ => return false,
    };
    let is_direct = message.envelope.trusted.venue == Venue::Direct;
    match gate.settings.messages.ack_reaction_scope {
        AckScope::GroupMentions => is_addressed && !is_direct,
        AckScope::GroupAll => !is_direct,
        AckScope::Direct => is_direct,
        AckScope::All => true,
        AckScope::Off => false,
    }
}
