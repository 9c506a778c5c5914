//! Takes the owner's answer to a request, whether it came by a button, by `/approve` or from the command line.

use anyhow::Result;
use chrono::Utc;
use pinchbot_base::scope::SessionKey;
use pinchbot_common::{Sender, SenderKind};
use pinchbot_store::{
    Approval, Decision, Hold, InternalMessage, OutboundMessage, Outcome, Recording, Request, Task, Ticket, Trust,
};

use crate::{
    app::Change,
    edits::{self, Author},
    outbox::{self, advise_on_hearing},
    sessions,
};

/// The owner's answer to a request.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    Once,
    /// It also covers the later sandboxed commands of the turn that asked.
    Task,
    Always,
    No,
}

impl Choice {
    pub fn named(word: &str) -> Option<Self> {
        match word {
            "" | "yes" | "once" | "allow" | "allow-once" => Some(Self::Once),
            "task" | "allow-task" => Some(Self::Task),
            "always" | "allow-always" => Some(Self::Always),
            "no" | "deny" => Some(Self::No),
            _ => None,
        }
    }
}

/// What has come of an answer to a request.
pub enum Answered {
    Now(Approval),
    /// It counts as a plain yes, because the "always" or "for this task" that was given cannot be kept.
    OnlyOnce(Approval),
    /// It stays open, because letting someone in would outlast the task that the answer was meant for.
    NotATask(Approval),
    Before(Approval),
    /// There is no such code, or no longer.
    Never,
    NotTheirs,
}

/// Closes a request. A yes takes effect here, except for a `PendingAction`, which a turn runs.
pub async fn decide(
    change: &mut Change<'_>,
    code: &str,
    choice: Choice,
    may_answer: impl Fn(&Approval) -> bool,
) -> Result<Answered> {
    let Some(mut approval) = change.db.approval(&code.to_ascii_uppercase()).await? else { return Ok(Answered::Never) };
    if !may_answer(&approval) {
        return Ok(Answered::NotTheirs);
    }
    if approval.outcome.is_some() {
        return Ok(Answered::Before(approval));
    }
    if approval.expires_at <= Utc::now() {
        return Ok(Answered::Never);
    }

    if choice == Choice::Task && approval.request.subject().is_some() {
        return Ok(Answered::NotATask(approval));
    }

    let is_kept = can_keep(change, &approval, choice).await?;
    let choice = if is_kept { choice } else { Choice::Once };
    let is_yes = choice != Choice::No;
    if let Some(subject) = approval.request.subject() {
        super::decide_on(change, &approval.account, subject, is_yes).await?;
    }
    let outcome = if is_yes { apply_yes(change, &approval, choice).await? } else { Outcome::Denied };
    if let Some((_, session)) = approval.request.asker() {
        change.wake_session(session.clone());
    }
    change.db.close_approval(&approval.code, &outcome).await?;
    let is_only_once = !is_kept && outcome == Outcome::Approved;
    approval.outcome = Some(outcome);
    Ok(if is_only_once { Answered::OnlyOnce(approval) } else { Answered::Now(approval) })
}

/// Whether an answer can reach as far as it says.
async fn can_keep(change: &mut Change<'_>, Approval { code, request, .. }: &Approval, choice: Choice) -> Result<bool> {
    Ok(match (choice, request.asker()) {
        (Choice::Task, Some((_, session))) => {
            super::offers_task(request) && a_turn_waits_for(change, session, code).await?
        }
        (Choice::Always, Some(_)) => super::lasting_trust(request).is_some(),
        // Whoever is let in stays in.
        (Choice::Always, None) | (Choice::Once | Choice::No, _) => true,
        (Choice::Task, None) => false,
    })
}

/// Stores an "always". One for a script takes the place of those for the skill's earlier files.
async fn remember(change: &mut Change<'_>, agent: &str, trust: Trust) -> Result<()> {
    let grants = change.db.grants().await?;
    let is_outdated =
        |old: &&Trust| old.script().zip(trust.script()).is_some_and(|(old, new)| old.is_other_version_of(new));
    for outdated in Vec::from_iter(grants.trusted(agent).filter(is_outdated).cloned()) {
        change.db.decide(agent, &Decision::Trust(outdated, false)).await?;
    }
    change.db.decide(agent, &Decision::Trust(trust, true)).await
}

async fn apply_yes(change: &mut Change<'_>, approval: &Approval, choice: Choice) -> Result<Outcome> {
    let app = change.app;
    match &approval.request {
        Request::Pair { person, address, locale, .. } => {
            if let Some(account) = app.account(&approval.account) {
                let sender =
                    Sender { id: person.clone(), kind: SenderKind::Person, roles: Vec::new(), locale: locale.clone() };
                outbox::say(change, account, address, app.senders_language(&account.name, &sender).paired()).await?;
            }
        }
        Request::Room { chat, .. } => {
            if let Some(account) = app.account(&approval.account) {
                advise_on_hearing(change, account, chat);
            }
        }
        Request::Relay { target, hops, text, .. } => {
            let ticket = Ticket { hops: *hops, ..target.ticket(Task::Internal(InternalMessage::Relay)) };
            sessions::send_internal(change, target, target.session.clone(), ticket, text).await?;
        }
        Request::Send { account, recipient, outbound, .. } => {
            let Some(account) = app.account(account) else { return Ok(Outcome::Failed("that account is gone".into())) };
            let outbound = OutboundMessage { recording: Some(Recording::WhereShown), ..(**outbound).clone() };
            outbox::post(change, account, recipient.clone(), outbound).await?;
        }
        // A turn runs the action: the one that asked if it still waits, else the one that is queued here.
        Request::Action { agent, session, origin, .. } => {
            if origin.is_none() && !a_turn_waits_for(change, session, &approval.code).await? {
                return Ok(Outcome::Failed("the task that asked for it has ended".into()));
            }
            if let Some(trust) = super::lasting_trust(&approval.request).filter(|_| choice == Choice::Always) {
                remember(change, agent, trust).await?;
            }
            if let Some(origin) = origin {
                let ticket = origin.ticket(Task::Internal(InternalMessage::Approved(approval.code.clone())));
                sessions::send_internal(change, origin, session.clone(), ticket, "").await?;
            }
        }
        Request::Edit { agent, edits, is_exposed, .. } => {
            if let Some(agent) = app.agent(agent)
                && let Err(error) = edits::write_all(change, agent, edits, Author::assistant(*is_exposed)).await?
            {
                return Ok(Outcome::Failed(error.to_string()));
            }
        }
    }
    Ok(if choice == Choice::Task { Outcome::ApprovedForTask } else { Outcome::Approved })
}

async fn a_turn_waits_for(change: &mut Change<'_>, session: &SessionKey, code: &str) -> Result<bool> {
    let mut holds = change.db.waiting(session).await?.into_iter().filter_map(|waiting| waiting.progress?.hold);
    Ok(holds.any(|hold| matches!(hold, Hold::Approval(awaited) if awaited == code)))
}
