//! The subagents that are running. Each is a session within its parent's that still has a message waiting, so there is
//! no list of them to keep in step with the work.

use anyhow::Result;
use pinchbot_base::scope::SessionKey;
use pinchbot_common::{UserId, markdown::escape};
use pinchbot_store::{Db, InternalMessage, Task, Ticket, Waiting};

use super::{internal, settle};
use crate::{app::Change, notice::Language};

/// Those that a session has started, oldest first, each with the message that it is working on.
pub async fn running_subagents(db: &Db, parent: &SessionKey) -> Result<Vec<(SessionKey, Waiting)>> {
    let mut running = subagents_in_chat(db, parent).await?;
    running.retain(|(session, _)| session.is_background_of(parent));
    Ok(running)
}

/// The same, with those of the chat's topics and threads.
pub async fn subagents_in_chat(db: &Db, chat: &SessionKey) -> Result<Vec<(SessionKey, Waiting)>> {
    let mut running = Vec::new();
    for session in db.sessions_with_work().await?.into_iter().filter(|it| it.is_within(chat) && it != chat) {
        let first = db.waiting(&session).await?.into_iter().find(|it| it.ticket.subagent().is_some());
        running.extend(first.map(|waiting| (session, waiting)));
    }
    running.sort_by_key(|(_, waiting)| waiting.id);
    Ok(running)
}

/// `None` if none is running.
pub fn describe_subagents(language: Language, running: &[(SessionKey, Waiting)]) -> Option<String> {
    let line = |((_, waiting), number): (&(SessionKey, Waiting), usize)| {
        let label = waiting.ticket.subagent().map(|it| escape(&it.label)).unwrap_or_default();
        let running_for = chrono::Utc::now() - waiting.envelope.trusted.sent_at;
        format!("{number}. {label} ({})", language.in_seconds(running_for.num_seconds()))
    };
    let lines: Vec<_> = running.iter().zip(1..).map(line).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// Stops the chosen subagents, and those that they have started. Returns whether there were any.
pub async fn stop_subagents(
    change: &mut Change<'_>,
    session: &SessionKey,
    target: &str,
    only: Option<&UserId>,
) -> Result<bool> {
    let chosen = chosen(change, session, target, only).await?;
    for (child, _) in running_subagents(&change.db, session).await? {
        if chosen.iter().any(|(session, _)| child.is_within(session)) {
            settle::stop(change, &child, None).await?;
        }
    }
    Ok(!chosen.is_empty())
}

pub async fn steer_subagent(
    change: &mut Change<'_>,
    session: &SessionKey,
    target: &str,
    only: Option<&UserId>,
    text: &str,
    is_exposed: bool,
) -> Result<bool> {
    let chosen = if text.trim().is_empty() { Vec::new() } else { chosen(change, session, target, only).await? };
    for (child, waiting) in &chosen {
        let ticket = Ticket { task: Task::Internal(InternalMessage::Relay), is_exposed, ..waiting.ticket.clone() };
        internal::send_internal(change, &waiting.origin(child), child.clone(), ticket, text).await?;
    }
    Ok(!chosen.is_empty())
}

/// The subagents that `target` names: a number, a label, a key or `all`. With `only`, just those that that guest's
/// message started.
async fn chosen(
    change: &mut Change<'_>,
    session: &SessionKey,
    target: &str,
    only: Option<&UserId>,
) -> Result<Vec<(SessionKey, Waiting)>> {
    let is_chosen = |((key, waiting), number): &((SessionKey, Waiting), usize)| {
        let has_label = waiting.ticket.subagent().is_some_and(|it| it.label.eq_ignore_ascii_case(target));
        (target == "all" || target == key.as_str() || target.parse() == Ok(*number) || has_label)
            && only.is_none_or(|person| !waiting.ticket.from_owner && waiting.envelope.trusted.sender.id == *person)
    };
    Ok(running_subagents(&change.db, session)
        .await?
        .into_iter()
        .zip(1..)
        .filter(is_chosen)
        .map(|(running, _)| running)
        .collect())
}
