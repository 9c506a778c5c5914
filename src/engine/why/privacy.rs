//! The one rule for whose words a report may show to the bot's owner.

use std::sync::Arc;

use anyhow::{Result, ensure};
use pinchbot_base::scope::SessionKey;
use pinchbot_model::Failure;
use pinchbot_store::{Job, JobPrompt, Payload, Watch};

use crate::agent::Agent;

/// Stands in a report for words that are left out.
pub const PRIVATE_MARK: &str = "(private)";

/// Whether the session is another person's private chat with their own agent, or a job or subagent of that chat.
///
/// So is the private chat of an agent that has left the config, since nothing says any more whose it was.
pub fn is_private_to_another(agents: &[Arc<Agent>], session: &SessionKey) -> bool {
    session.is_private() && !agents.iter().any(|agent| agent.id == session.agent() && !agent.has_own_owner())
}

/// For a report that would be nothing but that session's words.
pub fn ensure_may_show(agents: &[Arc<Agent>], session: &SessionKey) -> Result<()> {
    ensure!(
        !is_private_to_another(agents, session),
        "that is private to whoever owns the agent {}, so it is not shown",
        session.agent()
    );
    Ok(())
}

/// The job as a report may show it. Another person's keeps its number and schedule, so that it can be removed.
pub fn job_to_show(agents: &[Arc<Agent>], mut job: Job) -> Job {
    if is_private_to_another(agents, &job.plan.origin.chat()) {
        match &mut job.plan.payload {
            Payload::Text(text) | Payload::Prompt(JobPrompt { text, .. }) => *text = PRIVATE_MARK.into(),
            Payload::Watch { watch: Watch::Command(text) | Watch::Address(text), prompt } => {
                *text = PRIVATE_MARK.into();
                prompt.iter_mut().for_each(|prompt| prompt.text = PRIVATE_MARK.into());
            }
        }
        job.plan.name = None;
    }
    job
}

/// The failure as the bot's owner may be told of it. A provider's own words may quote the chat.
pub fn failure_to_show(agents: &[Arc<Agent>], session: &SessionKey, failure: &Failure) -> Failure {
    let detail = if is_private_to_another(agents, session) { PRIVATE_MARK } else { &failure.detail };
    Failure { detail: detail.into(), model: failure.model.clone(), ..*failure }
}
