//! `sessions_spawn`, `subagents` and `agents_list`.

use std::iter::successors;

use anyhow::{Context, Result, bail, ensure};
use chrono::{TimeDelta, Utc};
use pinchbot_base::{provenance::Source, scope::Scope, text};
use pinchbot_model::ToolSpec;
use pinchbot_store::{BackgroundRun, InternalMessage, Preferences, Subagent, Task, Ticket};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Caller, Output};
use crate::app::{Agent, Change};

/// Where the config sets no limit.
const MAX_RUN_SECONDS: u32 = 24 * 60 * 60;
const MAX_LABEL_LENGTH: usize = 40;

/// The arguments of `sessions_spawn`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Spawn {
    task: String,
    label: Option<String>,
    agent_id: Option<String>,
    model: Option<String>,
    thinking: Option<String>,
    run_timeout_seconds: Option<u32>,
}

/// The arguments of the `subagents` tool.
#[derive(Deserialize)]
pub struct Manage {
    action: Option<String>,
    #[serde(default)]
    target: Value,
    #[serde(default)]
    message: String,
}

pub fn spawn_spec() -> ToolSpec {
    let text = json!({"type": "string"});
    ToolSpec::new(
        "sessions_spawn",
        "Hand long work to a subagent, which sees only the task. Its result comes back by itself.",
        json!({
            "type": "object",
            "properties": {"task": text, "label": text, "agentId": text, "model": text},
            "required": ["task"],
        }),
    )
}

pub fn manage_spec() -> ToolSpec {
    let text = json!({"type": "string"});
    ToolSpec::new(
        "subagents",
        "Manage running subagents. target is a number or label.",
        json!({
            "type": "object",
            "properties": {"action": {"type": "string", "enum": ["list", "steer", "kill"]}, "target": text, "message": text},
            "required": ["action"],
        }),
    )
}

pub fn agents_spec() -> ToolSpec {
    ToolSpec::new(
        "agents_list",
        "List the agentIds that sessions_spawn accepts.",
        json!({"type": "object", "properties": {}}),
    )
}

pub async fn spawn(change: &mut Change<'_>, caller: &Caller<'_>, spawn: Spawn) -> Result<String> {
    let app = change.app;
    let parent = &caller.origin;
    let given = |field: Option<String>| field.filter(|it| !it.trim().is_empty());
    let limits = &app.config.settings.agents.defaults.subagents;
    ensure!(!spawn.task.trim().is_empty(), "the task is empty");
    // One that works as another agent still counts in the chat where it all began.
    let ancestors = successors(caller.ticket.subagent(), |it| match &it.parents_background {
        Some(BackgroundRun::Subagent(above)) => Some(above),
        _ => None,
    });
    let chat = ancestors.last().map_or(parent, |first| &first.parent).chat();
    let running = change.subagents(&chat).await?.len();
    ensure!(running < limits.max_concurrent, "{running} subagents are running, which is the limit; wait for one");

    let wanted = given(spawn.agent_id).unwrap_or_else(|| parent.agent.clone());
    let agent = spawnable(change, caller).into_iter().find(|agent| agent.id.eq_ignore_ascii_case(&wanted));
    let agent = agent.context("no such agent can be given a task from here")?;
    // Or a guest could get round the model that was chosen for their room.
    let chosen = |field| given(field).filter(|_| parent.from_owner);
    let model = chosen(spawn.model).map(|name| app.models.choose(agent, &name, true)).transpose()?;
    let think = chosen(spawn.thinking).map(|level| level.parse()).transpose()?;
    let once = Preferences { model: model.or(limits.model.clone()), think, ..Preferences::default() };

    let max = if limits.run_timeout_seconds == 0 { MAX_RUN_SECONDS } else { limits.run_timeout_seconds };
    let seconds = spawn.run_timeout_seconds.filter(|seconds| *seconds > 0).map_or(max, |seconds| seconds.min(max));
    let deadline = Utc::now() + TimeDelta::seconds(seconds.into());
    let label = given(spawn.label).unwrap_or_else(|| spawn.task.clone()).replace(char::is_control, " ");
    let subagent = Subagent {
        label: text::clip(&label, MAX_LABEL_LENGTH).into_owned(),
        parent: parent.clone(),
        parents_background: caller.ticket.background.clone(),
        depth: caller.ticket.subagent().map_or(0, |it| it.depth) + 1,
        deadline: caller.ticket.subagent().map_or(deadline, |it| it.deadline.min(deadline)),
    };
    let session = parent.session.for_subagent();
    let ticket = Ticket {
        agent: agent.id.clone(),
        background: Some(BackgroundRun::Subagent(Box::new(subagent))),
        once,
        hops: caller.next_hop()?,
        ..parent.ticket(Task::Internal(InternalMessage::Begin))
    };
    change.send_internal(parent, session.clone(), ticket, &spawn.task).await?;
    Ok(format!("Started as {}. Do not wait or poll: its result will come as a message.", session.as_str()))
}

pub async fn manage(change: &mut Change<'_>, caller: &Caller<'_>, manage: Manage) -> Result<Output> {
    let target = manage.target.as_str().map_or_else(|| manage.target.to_string(), str::to_owned);
    let session = &caller.origin.session;
    let only = caller.guest();
    let done = match manage.action.as_deref().unwrap_or("list") {
        "list" => return list(change, caller).await,
        "kill" | "stop" => change.stop_subagents(session, &target, only).await?,
        "steer" => change.steer_subagent(session, &target, only, &manage.message, caller.origin.is_exposed).await?,
        _ => bail!("the action is list, steer or kill"),
    };
    ensure!(done, "no such subagent of this sender's is running");
    Ok(Output::Text("Done.".into()))
}

async fn list(change: &mut Change<'_>, caller: &Caller<'_>) -> Result<Output> {
    let session = &caller.origin.session;
    // The turn that started a subagent wrote its label.
    let is_exposed = change.subagents(session).await?.iter().any(|(_, waiting)| waiting.ticket.is_exposed);
    let list = change.list_subagents(session).await?.unwrap_or("None is running.".into());
    Ok(Output::written_by(Source::of_turn(is_exposed), list))
}

pub fn agents(change: &Change<'_>, caller: &Caller<'_>) -> String {
    spawnable(change, caller).iter().map(|agent| agent.id.as_str()).collect::<Vec<_>>().join("\n")
}

/// Another agent's files are private, so only a private turn can hand it work.
fn spawnable<'a>(change: &Change<'a>, caller: &Caller<'_>) -> Vec<&'a Agent> {
    let own = &caller.context.agent;
    let is_private = caller.origin.scope == Scope::Private;
    let is_listed = |agent: &Agent| own.helpers.iter().any(|id| id == "*" || id.eq_ignore_ascii_case(&agent.id));
    let may_help = |agent: &&Agent| agent.id == own.id || (is_private && is_listed(agent) && agent.has_same_owner(own));
    change.app.agents.iter().map(AsRef::as_ref).filter(may_help).collect()
}
