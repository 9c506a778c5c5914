//! Asks the owner for a yes. A turn waits for it only while no one else has anything to say in its session, so a
//! request holds no one up.

use std::time::Duration;

use anyhow::{Result, anyhow};
use pinchbot_base::{scope::Scope, secrets};
use pinchbot_model::ToolCall;
use pinchbot_store::{Approval, Hold, PendingAction, Request};

use super::{Halt, Turn, saving, tool_results};
use crate::{approvals, outbox};

/// The owner must read the whole of a question, so it has a limit.
const MAX_QUESTION_LENGTH: usize = 32 * 1024;
/// Without a limit, a room could bury the owner in questions.
const MAX_OPEN_FOR_A_ROOM: usize = 5;

pub(super) async fn ask_to_run(turn: &mut Turn, call: &ToolCall, action: PendingAction) -> Result<(), Halt> {
    let origin = turn.lead.ticket.background.is_none().then(|| Box::new(tool_results::caller(turn).origin));
    let agent = turn.context.agent.id.clone();
    let session = turn.session.clone();
    ask_owner(turn, call, Request::Action { agent, session, origin, action }).await
}

pub(super) async fn ask_owner(turn: &mut Turn, call: &ToolCall, request: Request) -> Result<(), Halt> {
    let app = turn.app.clone();
    let approval = approvals::draft(&turn.account, request)?;
    let language = if turn.context.scope == Scope::Private { turn.context.language } else { app.owners_language(None) };
    let question = approvals::question(&app.store.read(), language, &approval).await?;
    if let Some(why) = why_not_ask(turn, &approval, &question.markdown).await? {
        tool_results::take_result(turn, call, Err(anyhow!(why)));
        return saving::save(turn).await;
    }
    let mut change = app.change().await?;
    if change.db.is_waiting(turn.lead.id).await? {
        change.db.add_approval(&approval).await?;
        if turn.context.scope == Scope::Private {
            turn.say(&mut change, question).await?;
        } else {
            outbox::tell_owner(&mut change, &turn.account, question).await?;
            // The question holds a room's words, and the owner may quote it.
            for agent in &app.agents {
                change.db.note_exposure(&Scope::Private.first_session(&agent.id)).await?;
            }
            if !turn.is_unasked() {
                turn.say(&mut change, turn.context.language.owner_is_asked()).await?;
            }
        }
        turn.progress.hold = Some(Hold::Approval(approval.code));
    }
    saving::save_with(turn, change).await?;
    // The turn is reopened at once. `owner_decision` then pauses it, or goes on if someone else is waiting.
    Err(Halt::Pause(Duration::ZERO))
}

async fn why_not_ask(turn: &Turn, approval: &Approval, question: &str) -> Result<Option<&'static str>> {
    if question.len() > MAX_QUESTION_LENGTH {
        return Ok(Some("the owner must read this, and it is too long; do it in smaller steps"));
    }
    let Request::Action { action, .. } = &approval.request else { return Ok(None) };
    if !matches!(action, PendingAction::Configure { .. }) && secrets::scrub(question) != question {
        return Ok(Some("this holds a secret, so the owner could not be shown it as it is"));
    }
    let chat = tool_results::caller(turn).origin.chat();
    let open = turn.app.store.read().open_approvals().await?;
    let from_here = open.iter().filter(|it| it.request.is_action_within(&chat)).count();
    let is_too_many = turn.context.scope != Scope::Private && from_here >= MAX_OPEN_FOR_A_ROOM;
    Ok(is_too_many.then_some("the owner has yet to answer this chat's earlier requests"))
}
