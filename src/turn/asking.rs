//! Waiting for the owner's yes. A turn waits only as long as no one else has anything to say in its session, so a
//! request holds no one up. What is approved is begun at most once, by whichever turn claims it.

use std::time::Duration;

use anyhow::{Result, anyhow};
use chrono::Utc;
use pinchbot_base::{scope::Scope, secrets};
use pinchbot_common::Untrusted;
use pinchbot_model::ToolCall;
use pinchbot_store::{Approval, Hold, InternalMessage, MessageStatus, Outcome, PendingAction, Request, Task};

use super::{Halt, Turn, history::INTERRUPTED};
use crate::{
    gate::approval,
    tools::{self, Output},
};

/// The owner must read all of it.
const MAX_QUESTION_LENGTH: usize = 32 * 1024;
/// Or a room could bury its owner in questions.
const MAX_OPEN_FOR_A_ROOM: usize = 5;
const LAPSED: &str = "not run: the files changed after the owner was asked. If it is still needed, call it again";

impl Turn {
    pub(super) async fn ask_about(&mut self, call: &ToolCall, action: PendingAction) -> Result<(), Halt> {
        let origin = self.lead.ticket.background.is_none().then(|| Box::new(self.caller().origin));
        let agent = self.context.agent.id.clone();
        let session = self.session.clone();
        self.ask_owner(call, Request::Action { agent, session, origin, action }).await
    }

    pub(super) async fn ask_owner(&mut self, call: &ToolCall, request: Request) -> Result<(), Halt> {
        let app = self.app.clone();
        let approval = approval::draft(&self.account, request)?;
        let question = approval::question(app.language, &approval);
        if let Some(why) = self.why_not_ask(&approval, &question.markdown).await? {
            self.take_result(call, Err(anyhow!(why)));
            return self.save().await;
        }
        let mut change = app.change().await?;
        if change.db.is_waiting(self.lead.id).await? {
            change.db.add_approval(&approval).await?;
            if self.context.scope == Scope::Private {
                self.say(&mut change, question).await?;
            } else {
                change.tell_owner(&self.account, question).await?;
                // The question holds a room's words, and the owner may quote it.
                for agent in &app.agents {
                    change.db.note_exposure(&Scope::Private.first_session(&agent.id)).await?;
                }
                self.say(&mut change, app.language.owner_is_asked()).await?;
            }
            self.progress.hold = Some(Hold::Approval(approval.code));
        }
        self.save_with(change).await?;
        Err(Halt::Pause(Duration::ZERO))
    }

    async fn why_not_ask(&self, approval: &Approval, question: &str) -> Result<Option<&'static str>> {
        if question.len() > MAX_QUESTION_LENGTH {
            return Ok(Some("the owner must read this, and it is too long; do it in smaller steps"));
        }
        let Request::Action { action, .. } = &approval.request else { return Ok(None) };
        if !matches!(action, PendingAction::Configure { .. }) && secrets::scrub(question) != question {
            return Ok(Some("this holds a secret, so the owner could not be shown it as it is"));
        }
        let chat = self.caller().origin.chat();
        let open = self.app.store.read().await.open_approvals().await?;
        let from_here = open.iter().filter(|it| it.request.is_action_within(&chat)).count();
        let is_too_many = self.context.scope != Scope::Private && from_here >= MAX_OPEN_FOR_A_ROOM;
        Ok(is_too_many.then_some("the owner has yet to answer this chat's earlier requests"))
    }

    /// Gives the call that was waiting its result.
    pub(super) async fn take_answer(&mut self, code: &str) -> Result<(), Halt> {
        let approval = self.app.store.read().await.approval(code).await?;
        let time_left = approval.as_ref().and_then(|approval| (approval.expires_at - Utc::now()).to_std().ok());
        let output = match (approval.map(|it| (it.outcome, it.request)), time_left) {
            (Some((Some(Outcome::Approved), Request::Action { action, .. })), _) => {
                self.carry_out(code, action).await?
            }
            (Some((Some(Outcome::Approved), _)), _) => Ok(Output::Text("The owner approved, and it is done.".into())),
            (Some((Some(Outcome::Begun(_)), _)), _) => Err(anyhow!(INTERRUPTED)),
            (Some((Some(Outcome::Lapsed), _)), _) => Err(anyhow!(LAPSED)),
            (Some((Some(Outcome::Denied), _)), _) => Err(anyhow!("the owner declined this")),
            (Some((Some(Outcome::Failed(why)), _)), _) => Err(anyhow!(why)),
            (_, None) => Err(anyhow!("the owner did not approve this in time")),
            // A job or subagent has no later turn in which to take up a yes.
            (_, Some(wait)) if self.lead.ticket.background.is_some() || self.untaken().next().is_none() => {
                return Err(Halt::Pause(wait));
            }
            (_, Some(_)) => {
                Ok(Output::Text("Not done yet. It will be when the owner approves; do not send it again.".into()))
            }
        };
        match self.history.open_calls().first().cloned() {
            Some(call) => self.take_output(&call, output).await,
            None => Ok(()),
        }
    }

    /// For a yes that came after the turn that asked had gone on. `false` if that turn took it up after all.
    pub(super) async fn take_late_answer(&mut self, code: &str) -> Result<bool, Halt> {
        let approval = self.app.store.read().await.approval(code).await?;
        let Some((Some(outcome), Request::Action { action, .. })) = approval.map(|it| (it.outcome, it.request)) else {
            return Ok(false);
        };
        let what = self.app.language.action(&action);
        let output = match outcome {
            Outcome::Approved => self.carry_out(code, action).await?,
            Outcome::Begun(row) if row == self.lead.id => Err(anyhow!(INTERRUPTED)),
            Outcome::Lapsed => Err(anyhow!(LAPSED)),
            _ => return Ok(false),
        };
        let (result, provenance) =
            self.unpack(output.unwrap_or_else(|error| Output::Text(format!("Error: {error:#}"))));
        self.late_result = provenance;
        self.lead.envelope.content.text = Untrusted::new(format!("{what}\n{}", self.presentable(&result)));
        Ok(true)
    }

    async fn carry_out(&mut self, code: &str, action: PendingAction) -> Result<Result<Output>, Halt> {
        let mut change = self.app.change().await?;
        let is_live = change.db.is_waiting(self.lead.id).await?;
        // Another turn may have changed the files since the yes was read.
        if change.db.approval(code).await?.is_some_and(|it| it.outcome == Some(Outcome::Lapsed)) {
            change.commit().await?;
            return Ok(Err(anyhow!(LAPSED)));
        }
        if is_live {
            change.db.close_approval(code, &Outcome::Begun(self.lead.id)).await?;
            // The turn that the yes had queued is not needed, and must not pass for someone who is waiting.
            let queue = change.db.waiting(&self.session).await?;
            let spare = Task::Internal(InternalMessage::Approved(code.into()));
            for waiting in queue.iter().filter(|it| it.id != self.lead.id && it.ticket.task == spare) {
                change.settle(waiting, MessageStatus::Command).await?;
            }
        }
        change.commit().await?;
        if !is_live {
            return Err(Halt::Stopped);
        }
        let _typing = self.address().map(|address| super::presence::Typing::start(&self.account, &address));
        self.unless_interrupted(Box::pin(tools::carry_out(action, &self.caller())), false).await?.ok_or(Halt::Stopped)
    }
}
