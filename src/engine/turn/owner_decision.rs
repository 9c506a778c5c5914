//! Takes up the owner's answer to a request. What is approved is begun at most once, by whichever turn claims it.

use anyhow::{Result, anyhow};
use chrono::{DateTime, Utc};
use pinchbot_common::Untrusted;
use pinchbot_store::{Approval, InternalMessage, MessageStatus, Outcome, PendingAction, Request, Task};

use super::{Halt, Turn, interrupt, task_approval, tool_calls, tool_results};
use crate::{
    history::INTERRUPTED,
    presence::Typing,
    sessions,
    tools::{self, Output, ToolContext},
};

const TOO_LATE: &str = "the owner did not approve this in time";
const LAPSED: &str = "not run: the files changed after the owner was asked. If it is still needed, call it again";

/// What a yes covers in the turn that takes it up.
#[derive(PartialEq)]
enum Reach {
    Once,
    Task,
}

/// Gives the call that was waiting for the owner its result.
pub(super) async fn resume_with_decision(turn: &mut Turn, code: &str) -> Result<(), Halt> {
    let output = match turn.app.store.read().approval(code).await? {
        Some(approval) => output_for(turn, approval).await?,
        None => Err(anyhow!(TOO_LATE)),
    };
    match turn.history.open_calls().first().cloned() {
        Some(call) => tool_calls::take_output(turn, &call, output).await,
        None => Ok(()),
    }
}

async fn output_for(turn: &mut Turn, approval: Approval) -> Result<Result<Output>, Halt> {
    let Some(outcome) = approval.outcome else { return while_unanswered(turn, approval.expires_at) };
    Ok(match (outcome, approval.request) {
        (Outcome::Approved, Request::Action { action, .. }) => {
            begin_once(turn, &approval.code, action, Reach::Once).await?
        }
        (Outcome::ApprovedForTask, Request::Action { action, .. }) => {
            begin_once(turn, &approval.code, action, Reach::Task).await?
        }
        (Outcome::Approved | Outcome::ApprovedForTask, _) => {
            Ok(Output::Text("The owner approved, and it is done.".into()))
        }
        (Outcome::Begun(_), _) => Err(anyhow!(INTERRUPTED)),
        (Outcome::Lapsed, _) => Err(anyhow!(LAPSED)),
        (Outcome::Denied, _) => Err(anyhow!("the owner declined this")),
        (Outcome::Failed(why), _) => Err(anyhow!(why)),
    })
}

/// Pauses the turn until the request expires, unless someone is waiting behind it.
fn while_unanswered(turn: &Turn, expires_at: DateTime<Utc>) -> Result<Result<Output>, Halt> {
    let Ok(time_left) = (expires_at - Utc::now()).to_std() else { return Ok(Err(anyhow!(TOO_LATE))) };
    // A job or subagent has no later turn in which to take up a yes, so it always waits.
    if turn.lead.ticket.background.is_some() || turn.untaken().next().is_none() {
        return Err(Halt::Pause(time_left));
    }
    Ok(Ok(Output::Text("Not done yet. It will be when the owner approves; do not send it again.".into())))
}

/// For a yes that came after the turn that asked had gone on. `false` if that turn took it up after all.
pub(super) async fn run_late_approval(turn: &mut Turn, code: &str) -> Result<bool, Halt> {
    let approval = turn.app.store.read().approval(code).await?;
    let Some((Some(outcome), Request::Action { action, .. })) = approval.map(|it| (it.outcome, it.request)) else {
        return Ok(false);
    };
    let what = turn.app.language.action(&action);
    let output = match outcome {
        Outcome::Approved | Outcome::ApprovedForTask => begin_once(turn, code, action, Reach::Once).await?,
        Outcome::Begun(row) if row == turn.lead.id => Err(anyhow!(INTERRUPTED)),
        Outcome::Lapsed => Err(anyhow!(LAPSED)),
        _ => return Ok(false),
    };
    let (result, provenance) =
        tool_results::unpack(turn, output.unwrap_or_else(|error| Output::Text(format!("Error: {error:#}"))));
    turn.late_result = provenance;
    // The tool call has its result already, so the model gets the output as the text of this internal message.
    turn.lead.envelope.content.text =
        Untrusted::new(format!("{what}\n{}", tool_results::scrub_and_clip(turn, &result)));
    Ok(true)
}

/// Marks the approval as begun, and then runs its action. So a crash cannot run it twice.
async fn begin_once(turn: &mut Turn, code: &str, action: PendingAction, reach: Reach) -> Result<Result<Output>, Halt> {
    let mut change = turn.app.change().await?;
    let is_live = change.db.is_waiting(turn.lead.id).await?;
    // Another turn may have changed the files since the yes was read.
    if change.db.approval(code).await?.is_some_and(|it| it.outcome == Some(Outcome::Lapsed)) {
        change.commit().await?;
        return Ok(Err(anyhow!(LAPSED)));
    }
    if is_live {
        change.db.close_approval(code, &Outcome::Begun(turn.lead.id)).await?;
        if reach == Reach::Task {
            task_approval::begin(&mut turn.progress, &action);
            change.db.save_progress(turn.lead.id, &turn.progress).await?;
        }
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
    turn.app.store.wait_for_lease().await;
    let context = ToolContext::new(&turn.app, tool_results::caller(turn));
    let output = interrupt::unless_stopped(turn, Box::pin(tools::run_approved(action, &context))).await;
    turn.spending.read_picture_meter(turn.cause());
    output
}
