//! `cron`: reminders and jobs, by the rules in `schedule`.

use anyhow::{Context, Result, ensure};
use chrono::Utc;
use pinchbot_base::{provenance::Source, scope::Scope};
use pinchbot_common::Venue;
use pinchbot_model::ToolCall;
use pinchbot_store::{BackgroundRun, InternalMessage, Job, Origin, Payload, PendingAction, Task};
use pinchbot_workspace::Edit;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{InBackground, Listed, Output, Tool, ToolContext, arguments, set_up_if};
use crate::{
    agent_loop::Effect,
    schedule::{JobRequest, Jobs, describe},
    tool_policy::{Group, Reach},
};

pub static CRON: Tool = Tool {
    name: "cron",
    description: "Reminders and jobs, delivered in this chat. add needs at/every/cron and text/prompt.",
    parameters: |turn| {
        let text = |description: &str| json!({"type": "string", "description": description});
        let plain = json!({"type": "string"});
        let mut parameters = json!({
            "type": "object",
            "properties": {
                "action": {"type": "string", "enum": ["add", "list", "update", "remove", "run"]},
                "id": {"type": "integer"},
                "at": text("2027-03-01T09:00 or 20m"),
                "every": text("2h"),
                "cron": plain,
                "tz": plain,
                "text": text("Sent as is"),
                "prompt": text("For you to run, in a new session"),
                "model": plain,
                "thinking": plain,
                "enabled": {"type": "boolean"},
            },
            "required": ["action"],
        });
        if turn.scope != Scope::Private
            && let Some(properties) = parameters["properties"].as_object_mut()
        {
            properties.retain(|name, _| name != "model" && name != "thinking");
        }
        if turn.venue != Venue::Direct {
            parameters["properties"]["private"] = json!({"type": "boolean", "description": "To the asker's DM"});
        }
        parameters
    },
    group: Group::Automation,
    reach: Reach::Everywhere,
    in_background: InBackground::NotInSubagents,
    listed: Listed::NotInHeartbeats,
    min_window: 0,
    check: |offer| set_up_if(offer.settings.cron.enabled, "cron.enabled"),
    effect: Effect::Changes,
    may_take_long: false,
    run: |context, call| Box::pin(run(context, call)),
};

/// The arguments of the `cron` tool.
#[derive(Deserialize)]
pub struct Arguments {
    action: Action,
    #[serde(default, alias = "jobId")]
    id: Value,
    /// It is not in the schema, but models give it, and must learn that it has no effect.
    #[serde(default, alias = "to")]
    target: Value,
    #[serde(flatten)]
    request: JobRequest,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Action {
    Add,
    #[serde(alias = "runs", alias = "status")]
    List,
    Update,
    Remove,
    Run,
}

impl Arguments {
    fn read(context: &ToolContext<'_>, call: &ToolCall) -> Result<Self> {
        let arguments: Self = arguments(call)?;
        let names_a_chat = arguments.target.is_number() || arguments.target.as_str().is_some_and(|it| !it.is_empty());
        ensure!(
            !names_a_chat,
            "a job is delivered only in the chat where it is set; leave target out, or have that chat set it with sessions_send"
        );
        let asked_by = context.asked_by.clone();
        Ok(Self { request: JobRequest { is_from_model: true, asked_by, ..arguments.request }, ..arguments })
    }

    fn id(&self) -> Result<i64> {
        let id = self.id.as_i64().or_else(|| self.id.as_str()?.trim().parse().ok());
        id.filter(|id| *id > 0).context("give the job's id, which list shows")
    }
}

async fn run(context: &ToolContext<'_>, call: &ToolCall) -> Result<Output> {
    let mut jobs = context.jobs().await?;
    let outcome = perform_or_ask(&mut jobs, context, call).await;
    jobs.finish(outcome).await
}

async fn perform_or_ask(jobs: &mut Jobs<'_>, context: &ToolContext<'_>, call: &ToolCall) -> Result<Output> {
    let arguments = Arguments::read(context, call)?;
    let is_job = matches!(context.ticket.background, Some(BackgroundRun::Job { .. }));
    ensure!(
        !is_job || matches!(arguments.action, Action::List | Action::Remove),
        "a job cannot add, change or run jobs; do its work now"
    );
    ensure!(
        context.ticket.task != Task::Internal(InternalMessage::Look)
            || matches!(arguments.action, Action::List | Action::Add),
        "no one has asked you, so another's job stays as it is; offer it, and let them ask"
    );
    let diff = if context.is_exposed() { change_to_prompts(jobs, &arguments).await? } else { None };
    if let Some(diff) = diff.clone().filter(|_| context.has_new_outside_text()) {
        return Ok(Output::AskThenRun(PendingAction::JobChange { call: call.clone(), diff }));
    }

    let (output, id) = perform(jobs, &context.origin, &arguments).await?;
    if let Some((diff, id)) = diff.zip(id) {
        jobs.report_exposed_change(id, matches!(arguments.action, Action::Add), &diff).await?;
    }
    Ok(output)
}

/// For a call that the owner has approved.
pub async fn run_approved(context: &ToolContext<'_>, call: &ToolCall) -> Result<Output> {
    let arguments = Arguments::read(context, call)?;
    let mut jobs = context.jobs().await?;
    let outcome = perform(&mut jobs, &context.origin, &arguments).await;
    Ok(jobs.finish(outcome).await?.0)
}

/// Returns the result, and the id of the job that has changed.
async fn perform(jobs: &mut Jobs<'_>, asker: &Origin, arguments: &Arguments) -> Result<(Output, Option<i64>)> {
    let now = Utc::now();
    let job = match arguments.action {
        Action::Add => jobs.add(&arguments.request, now).await?,
        Action::Update => jobs.update(arguments.id()?, &arguments.request, now).await?,
        Action::List => return Ok((list(jobs, asker, arguments.id().ok()).await?, None)),
        Action::Remove => {
            jobs.remove(arguments.id()?).await?;
            return Ok((Output::Text("Removed.".into()), arguments.id().ok()));
        }
        Action::Run => {
            jobs.run(arguments.id()?, now).await?;
            return Ok((Output::Text("Started. It delivers its own result.".into()), None));
        }
    };
    Ok((Output::written_by(source_of(&job, asker), describe(&job, asker)), Some(job.id)))
}

async fn list(jobs: &mut Jobs<'_>, asker: &Origin, id: Option<i64>) -> Result<Output> {
    let text = jobs.list(id).await?;
    let listed = match id {
        Some(id) => vec![jobs.get(id).await?],
        None => jobs.visible().await?,
    };
    let source = listed.iter().map(|job| source_of(job, asker)).max().unwrap_or_default();
    Ok(Output::written_by(source, text))
}

/// Guests write the words of their rooms' jobs.
fn source_of(job: &Job, asker: &Origin) -> Source {
    if job.plan.origin.scope == asker.scope { Source::of_turn(job.plan.origin.is_exposed) } else { Source::Outside }
}

/// What the call would do, as a diff, if it is to a prompt job. A call that would be refused fails here.
async fn change_to_prompts(jobs: &mut Jobs<'_>, arguments: &Arguments) -> Result<Option<String>> {
    let now = Utc::now();
    let (before, after) = match arguments.action {
        Action::List | Action::Run => return Ok(None),
        Action::Add => (None, Some(jobs.draft(&arguments.request, now).await?)),
        Action::Remove => (Some(jobs.get_to_change(arguments.id()?).await?), None),
        Action::Update => {
            let after = jobs.draft_update(arguments.id()?, &arguments.request, now).await?;
            (Some(jobs.get(after.id).await?), Some(after))
        }
    };
    if !before.iter().chain(&after).any(|job| matches!(job.plan.payload, Payload::Prompt { .. })) {
        return Ok(None);
    }
    let before = before.as_ref().map(in_full);
    let after = after.as_ref().map(in_full).unwrap_or_default();
    Ok(Some(Edit { path: "".into(), before, after, removes: false }.diff()))
}

/// On one line, so that a diff shows all of the job and not only what differs.
fn in_full(job: &Job) -> String {
    let plan = &job.plan;
    let mut parts = vec![plan.rule.describe(plan.zone)];
    parts.extend(job.is_paused.then(|| "paused".into()));
    parts.extend(plan.name.as_ref().map(|name| format!("name {}", json!(name))));
    match &plan.payload {
        Payload::Text(text) => parts.push(format!("text {}", json!(text))),
        Payload::Prompt { prompt, model, thinking } => {
            parts.extend(model.as_ref().map(|model| format!("model {model}")));
            parts.extend(thinking.map(|level| format!("thinking {level}")));
            parts.push(format!("prompt {}", json!(prompt)));
        }
    }
    parts.join(", ") + "\n"
}
