//! `sessions_spawn`, `subagents` and `agents_list`.

use anyhow::{Context, Result, bail, ensure};
use chrono::{TimeDelta, Utc};
use pinchbot_base::{provenance::Source, text};
use pinchbot_store::{BackgroundRun, InternalMessage, Preferences, Subagent, Task, Ticket};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{InBackground, Listed, Output, Tool, ToolContext, arguments, set_up_if};
use crate::{
    agent_loop::Effect,
    tool_policy::{Group, Reach},
};

/// How long a subagent may run where the config sets no limit.
const MAX_RUN_SECONDS: u32 = 24 * 60 * 60;
const MAX_LABEL_LENGTH: usize = 40;

pub static SESSIONS_SPAWN: Tool = Tool {
    name: "sessions_spawn",
    description: "Hand long work to a subagent, which sees only the task. Its result comes back by itself.",
    parameters: |_| {
        let text = json!({"type": "string"});
        json!({
            "type": "object",
            "properties": {"task": text, "label": text, "agentId": text, "model": text},
            "required": ["task"],
        })
    },
    group: Group::Sessions,
    reach: Reach::Everywhere,
    in_background: InBackground::IfItMaySpawn,
    listed: Listed::Never,
    min_window: 16_000,
    check: |_| Ok(()),
    effect: Effect::Changes,
    may_take_long: false,
    run: |context, call| Box::pin(async move { spawn(context, arguments(call)?).await.map(Output::Text) }),
};

pub static SUBAGENTS: Tool = Tool {
    name: "subagents",
    description: "Manage running subagents. target is a number or label.",
    parameters: |_| {
        let text = json!({"type": "string"});
        json!({
            "type": "object",
            "properties": {
                "action": {"type": "string", "enum": ["list", "steer", "kill"]},
                "target": text,
                "message": text,
            },
            "required": ["action"],
        })
    },
    group: Group::Sessions,
    reach: Reach::Everywhere,
    in_background: InBackground::IfItMaySpawn,
    listed: Listed::Never,
    min_window: 16_000,
    check: |_| Ok(()),
    effect: Effect::Changes,
    may_take_long: false,
    run: |context, call| Box::pin(async move { manage(context, arguments(call)?).await }),
};

pub static AGENTS_LIST: Tool = Tool {
    name: "agents_list",
    description: "List the agentIds that sessions_spawn accepts.",
    parameters: |_| json!({"type": "object", "properties": {}}),
    group: Group::Agents,
    reach: Reach::Private,
    in_background: InBackground::Never,
    listed: Listed::Never,
    min_window: 16_000,
    check: |offer| set_up_if(offer.settings.agents.list.len() > 1, "a second agent"),
    effect: Effect::Reads,
    may_take_long: false,
    run: |context, _| Box::pin(async move { Ok(Output::Text(agents(context))) }),
};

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

pub async fn spawn(context: &ToolContext<'_>, spawn: Spawn) -> Result<String> {
    let parent = &context.origin;
    let given = |field: Option<String>| field.filter(|it| !it.trim().is_empty());
    let limits = &context.config.settings.agents.defaults.subagents;
    ensure!(!spawn.task.trim().is_empty(), "the task is empty");
    let wanted = given(spawn.agent_id).unwrap_or_else(|| parent.agent.clone());
    let agent = context.sessions().helpers().into_iter().find(|agent| agent.id.eq_ignore_ascii_case(&wanted));
    let agent = agent.context("no such agent can be given a task from here")?;
    // Only the owner chooses the model. Otherwise a guest could get round the one that was set for their room.
    let chosen = |field| given(field).filter(|it| parent.from_owner && !it.eq_ignore_ascii_case("default"));
    let model = chosen(spawn.model).map(|name| context.models.choose(agent, &name, true)).transpose()?;
    let think = chosen(spawn.thinking).map(|level| level.parse()).transpose()?;
    let once = Preferences { model: model.or(limits.model.clone()), think, ..Preferences::default() };

    let max = if limits.run_timeout_seconds == 0 { MAX_RUN_SECONDS } else { limits.run_timeout_seconds };
    let seconds = spawn.run_timeout_seconds.filter(|seconds| *seconds > 0).map_or(max, |seconds| seconds.min(max));
    let deadline = Utc::now() + TimeDelta::seconds(seconds.into());
    let label = given(spawn.label).unwrap_or_else(|| spawn.task.clone()).replace(char::is_control, " ");
    let subagent = Subagent {
        label: text::clip(&label, MAX_LABEL_LENGTH).into_owned(),
        parent: parent.clone(),
        parents_background: context.ticket.background.clone(),
        depth: context.ticket.subagent().map_or(0, |it| it.depth) + 1,
        deadline: context.ticket.subagent().map_or(deadline, |it| it.deadline.min(deadline)),
    };
    let session = parent.session.for_subagent();
    let ticket = Ticket {
        agent: agent.id.clone(),
        background: Some(BackgroundRun::Subagent(Box::new(subagent))),
        once,
        hops: context.next_hop()?,
        ..parent.ticket(Task::Internal(InternalMessage::Begin))
    };
    context.sessions().start_subagent(&session, ticket, &spawn.task).await?;
    Ok(format!("Started as {}. Do not wait or poll: its result will come as a message.", session.as_str()))
}

pub async fn manage(context: &ToolContext<'_>, manage: Manage) -> Result<Output> {
    let target = manage.target.as_str().map_or_else(|| manage.target.to_string(), str::to_owned);

    let done = match manage.action.as_deref().unwrap_or("list") {
        "list" => return list(context).await,
        "kill" | "stop" => context.sessions().stop_subagents(&target).await?,
        "steer" => context.sessions().steer_subagent(&target, &manage.message).await?,
        _ => bail!("the action is list, steer or kill"),
    };
    ensure!(done, "no such subagent of this sender's is running");
    Ok(Output::Text("Done.".into()))
}

async fn list(context: &ToolContext<'_>) -> Result<Output> {
    let (list, is_exposed) = context.sessions().list_subagents().await?;
    Ok(Output::written_by(Source::of_turn(is_exposed), list.unwrap_or("None is running.".into())))
}

pub fn agents(context: &ToolContext<'_>) -> String {
    context.sessions().helpers().iter().map(|agent| agent.id.as_str()).collect::<Vec<_>>().join("\n")
}
