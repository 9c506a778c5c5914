//! Takes up the owner's answer to a request. What is approved is begun at most once, by whichever turn claims it.

use anyhow::{Result, anyhow};
use chrono::Utc;
use pinchbot_common::Untrusted;
use pinchbot_store::{InternalMessage, MessageStatus, Outcome, PendingAction, Request, Task};

use super::{Halt, Turn, queue, tool_calls, tool_results};
use crate::{
    history::INTERRUPTED,
    presence::Typing,
    sessions,
    tools::{self, Output, ToolContext},
};

const LAPSED: &str = "not run: the files changed after the owner was asked. If it is still needed, call it again";

/// Gives the call that was waiting its result.
pub(super) async fn take_answer(turn: &mut Turn, code: &str) -> Result<(), Halt> {
    let approval = turn.app.store.read().await.approval(code).await?;
    let time_left = approval.as_ref().and_then(|approval| (approval.expires_at - Utc::now()).to_std().ok());
    let output = match (approval.map(|it| (it.outcome, it.request)), time_left) {
        (Some((Some(Outcome::Approved), Request::Action { action, .. })), _) => carry_out(turn, code, action).await?,
        (Some((Some(Outcome::Approved), _)), _) => Ok(Output::Text("The owner approved, and it is done.".into())),
        (Some((Some(Outcome::Begun(_)), _)), _) => Err(anyhow!(INTERRUPTED)),
        (Some((Some(Outcome::Lapsed), _)), _) => Err(anyhow!(LAPSED)),
        (Some((Some(Outcome::Denied), _)), _) => Err(anyhow!("the owner declined this")),
        (Some((Some(Outcome::Failed(why)), _)), _) => Err(anyhow!(why)),
        (_, None) => Err(anyhow!("the owner did not approve this in time")),
        // A job or subagent has no later turn in which to take up a yes.
        (_, Some(wait)) if turn.lead.ticket.background.is_some() || turn.untaken().next().is_none() => {
            return Err(Halt::Pause(wait));
        }
        (_, Some(_)) => {
            Ok(Output::Text("Not done yet. It will be when the owner approves; do not send it again.".into()))
        }
    };
    match turn.history.open_calls().first().cloned() {
        Some(call) => tool_calls::take_output(turn, &call, output).await,
        None => Ok(()),
    }
}

/// For a yes that came after the turn that asked had gone on. `false` if that turn took it up after all.
pub(super) async fn take_late_answer(turn: &mut Turn, code: &str) -> Result<bool, Halt> {
    let approval = turn.app.store.read().await.approval(code).await?;
    let Some((Some(outcome), Request::Action { action, .. })) = approval.map(|it| (it.outcome, it.request)) else {
        return Ok(false);
    };
    let what = turn.app.language.action(&action);
    let output = match outcome {
        Outcome::Approved => carry_out(turn, code, action).await?,
        Outcome::Begun(row) if row == turn.lead.id => Err(anyhow!(INTERRUPTED)),
        Outcome::Lapsed => Err(anyhow!(LAPSED)),
        _ => return Ok(false),
    };
    let (result, provenance) =
        tool_results::unpack(turn, output.unwrap_or_else(|error| Output::Text(format!("Error: {error:#}"))));
    turn.late_result = provenance;
    turn.lead.envelope.content.text =
        Untrusted::new(format!("{what}\n{}", tool_results::scrub_and_clip(turn, &result)));
    Ok(true)
}

async fn carry_out(turn: &mut Turn, code: &str, action: PendingAction) -> Result<Result<Output>, Halt> {
    let mut change = turn.app.change().await?;
    let is_live = change.db.is_waiting(turn.lead.id).await?;
    // Another turn may have changed the files since the yes was read.
    if change.db.approval(code).await?.is_some_and(|it| it.outcome == Some(Outcome::Lapsed)) {
        change.commit().await?;
        return Ok(Err(anyhow!(LAPSED)));
    }
    if is_live {
        change.db.close_approval(code, &Outcome::Begun(turn.lead.id)).await?;
        // The turn that the yes had queued is not needed, and must not pass for someone who is waiting.
        let queue = change.db.waiting(&turn.session).await?;
        let spare = Task::Internal(InternalMessage::Approved(code.into()));
        for waiting in queue.iter().filter(|it| it.id != turn.lead.id && it.ticket.task == spare) {
            sessions::settle(&mut change, waiting, MessageStatus::Command).await?;
        }
    }
    change.commit().await?;
    if !is_live {
        return Err(Halt::Stopped);
    }
    let _typing = turn.address().map(|address| Typing::start(&turn.account, &address));
    turn.app.store.still_held().await;
    let context = ToolContext::new(&turn.app, tool_results::caller(turn));
    queue::unless_interrupted(turn, Box::pin(tools::carry_out(action, &context)), false).await?.ok_or(Halt::Stopped)
}
