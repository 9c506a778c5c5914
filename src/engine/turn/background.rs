//! What becomes of the answer of a background run.

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_base::text::fingerprint;
use pinchbot_store::{BackgroundRun, InternalMessage, MessageStatus, Origin, OutboundMessage, Subagent, Task, Ticket};

use super::Turn;
use crate::{app::Change, edits, job_runs, outbox, record, sessions, webhooks};

pub(super) async fn conclude(
    turn: &Turn,
    change: &mut Change<'_>,
    background: &BackgroundRun,
    status: MessageStatus,
    outbound: Option<OutboundMessage>,
) -> Result<()> {
    let (outbound, home) = match background {
        BackgroundRun::Subagent(subagent) => return report_to_parent(turn, change, subagent, outbound).await,
        BackgroundRun::Boot => (outbound, turn.lead.origin(&turn.session).chat()),
        BackgroundRun::Job { run, home } => {
            (outbound.map(|outbound| OutboundMessage { run: Some(*run), ..outbound }), home.clone())
        }
        BackgroundRun::Heartbeat(watched) => (alert(turn, change, status, outbound).await?, watched.clone()),
        BackgroundRun::Upkeep => {
            if status == MessageStatus::Failed {
                edits::pause_upkeep(&mut change.db, &turn.context.agent).await?;
            }
            (outbound, turn.session.chat())
        }
        BackgroundRun::Webhook { name, .. } if matches!(status, MessageStatus::Failed | MessageStatus::OverBudget) => {
            return report_unanswered_event(turn, change, name, outbound).await;
        }
        BackgroundRun::Webhook { home, .. } => (outbound, home.clone()),
    };
    let Some(mut outbound) = outbound else { return Ok(()) };
    if status == MessageStatus::Answered {
        let origin = Origin { is_exposed: turn.is_exposed(), ..turn.lead.origin(&home) };
        sessions::note_sent_unasked(change, &origin, &outbound.markdown).await?;
        job_runs::save_result(change, Some(background), &origin, &outbound.markdown).await?;
        outbound.recording = Some(record::recording_in(&origin));
    }
    turn.say(change, OutboundMessage { reply_to: None, ..outbound }).await
}

/// What a heartbeat has to say, unless it is a repeat. Failures slow the heartbeats down, and the owner hears of the
/// first.
async fn alert(
    turn: &Turn,
    change: &mut Change<'_>,
    status: MessageStatus,
    outbound: Option<OutboundMessage>,
) -> Result<Option<OutboundMessage>> {
    let agent = &turn.context.agent;
    let has_failed = status == MessageStatus::Failed;
    let failures = change.db.count_heartbeat_failures(&agent.id, has_failed).await?;
    let Some(outbound) = outbound else { return Ok(None) };
    if failures == 1 && change.db.is_news(&format!("beats failing {}", agent.id), TimeDelta::days(1)).await? {
        outbox::tell_owner_of(
            change,
            Some(agent),
            Some(&turn.account),
            turn.app.owners_language(Some(agent)).heartbeat_failed(&outbound.markdown),
        )
        .await?;
    }
    let is_heard = agent.heartbeat.as_ref().is_some_and(|it| it.target() != "none");
    let words = outbound.markdown.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
    let topic = format!("alert {} {}", turn.session.as_str(), fingerprint(&words));
    Ok((status == MessageStatus::Answered && is_heard && change.db.is_news(&topic, TimeDelta::days(1)).await?)
        .then_some(outbound))
}

/// The event's sender has been told that we have it, and will not send it again.
async fn report_unanswered_event(
    turn: &Turn,
    change: &mut Change<'_>,
    name: &str,
    why: Option<OutboundMessage>,
) -> Result<()> {
    let agent = &turn.context.agent;
    let text = turn.lead.envelope.content.text.as_typed();
    webhooks::forward_unanswered(change, agent, &turn.account, name, text).await?;
    if let Some(why) = why
        && change
            .db
            .is_news(&format!("webhook {name} failing {}", fingerprint(&why.markdown)), TimeDelta::hours(6))
            .await?
    {
        outbox::tell_owner_of(change, Some(agent), Some(&turn.account), why).await?;
    }
    Ok(())
}

/// One that still has subagents of its own, or has been given more to do, reports when that is done.
async fn report_to_parent(
    turn: &Turn,
    change: &mut Change<'_>,
    subagent: &Subagent,
    outbound: Option<OutboundMessage>,
) -> Result<()> {
    // What waits after a refusal will probably be refused again, and must not cost the parent this result.
    let has_more_to_do = !turn.progress.takes_no_more && change.db.count_waiting(&turn.session).await? > 0;
    if has_more_to_do || !sessions::running_subagents(&change.db, &turn.session).await?.is_empty() {
        return Ok(());
    }
    let parent = &subagent.parent;
    let result = outbound.map_or("It had nothing to report.".into(), |it| it.markdown);
    let background = subagent.parents_background.clone();
    let hops = turn.lead.ticket.hops;
    let ticket = Ticket {
        background,
        hops,
        is_exposed: turn.is_exposed(),
        ..parent.ticket(Task::Internal(InternalMessage::Report(subagent.label.clone())))
    };
    sessions::send_internal(change, parent, parent.session.clone(), ticket, &result).await
}
