//! `cron`: reminders, jobs and watches, by the rules in `schedule`.

use anyhow::{Context, Result, ensure};
use chrono::{DateTime, Utc};
use pinchbot_base::{address::parse_url, provenance::Source, scope::Scope};
use pinchbot_common::Venue;
use pinchbot_model::ToolCall;
use pinchbot_store::{BackgroundRun, InternalMessage, Job, Origin, PendingAction, Task, Watch};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{InBackground, Listed, Output, Tool, ToolContext, arguments, id_in, set_up_if};
use crate::{
    agent_loop::Effect,
    schedule::{JobRequest, Jobs, describe, describe_in_full},
    tool_policy::{Group, Reach},
};

pub static CRON: Tool = Tool {
    name: "cron",
    description: "Reminders and jobs. Give at/every/cron and text/prompt/watch (command or URL, on change).",
    parameters: |turn| {
        let text = |description: &str| json!({"type": "string", "description": description});
        let plain = json!({"type": "string"});
        let mut parameters = json!({
            "type": "object",
            "properties": {
                "action": {"type": "string", "enum": ["add", "list", "update", "remove", "run"]},
                "id": {"type": "integer"},
                "at": text("2027-03-01T09:00 or 20m"),
                "every": plain,
                "cron": plain,
                "tz": plain,
                "text": text("Sent as is"),
                "prompt": text("Run in a new session"),
                "watch": plain,
                "target": plain,
                "model": plain,
                "enabled": {"type": "boolean"},
            },
            "required": ["action"],
        });
        if turn.scope != Scope::Private
            && let Some(properties) = parameters["properties"].as_object_mut()
        {
            properties.retain(|name, _| name != "model" && name != "target");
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
        let asked_by = context.asked_by.clone();
        Ok(Self { request: JobRequest { is_from_model: true, asked_by, ..arguments.request }, ..arguments })
    }

    fn id(&self) -> Result<i64> {
        let id = self.id.as_i64().or_else(|| self.id.as_str()?.trim().parse().ok());
        id.filter(|id| *id > 0).context("give the job's id, which list shows")
    }
}

async fn run(context: &ToolContext<'_>, call: &ToolCall) -> Result<Output> {
    let mut arguments = Arguments::read(context, call)?;
    arguments.request.asked_at = Some(Utc::now());
    ensure!(
        context.ticket.webhook_prompt().is_none() || matches!(arguments.action, Action::List),
        "an event cannot add, change or run jobs; do its work now"
    );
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
    if let Some(typed) = id_in(&arguments.target).filter(|_| matches!(arguments.action, Action::Add | Action::Update)) {
        arguments.request.target = context.records().job_target(&typed).await?;
    }
    if arguments.request.has_watch() {
        check_watch(context, &arguments).await?;
    }

    let mut jobs = context.jobs().await?;
    let outcome = perform_or_ask(&mut jobs, context, call, &arguments).await;
    jobs.finish(outcome).await
}

/// Refuses a watch that could never run, before the owner is asked. That may try the sandbox, so no transaction is open.
async fn check_watch(context: &ToolContext<'_>, arguments: &Arguments) -> Result<()> {
    let mut jobs = context.jobs().await?;
    let drafted = draft(&mut jobs, arguments).await;
    let (_, Some(job)) = jobs.finish(drafted).await? else { return Ok(()) };
    context.check_watch(&job).await
}

async fn perform_or_ask(
    jobs: &mut Jobs<'_>,
    context: &ToolContext<'_>,
    call: &ToolCall,
    arguments: &Arguments,
) -> Result<Output> {
    let (before, after) = draft(jobs, arguments).await?;
    let [old_watch, watch] = [&before, &after].map(|job| job.as_ref()?.plan.payload.watch());
    let new_watch = watch.filter(|_| watch != old_watch);
    let runs_command = matches!(new_watch, Some(Watch::Command(_)));
    let target = arguments.request.target.clone().filter(|_| before.is_none());
    let makes_the_bot_act = before.iter().chain(&after).any(|job| job.plan.payload.text().is_none());
    let diff = diff(before.as_ref(), after.as_ref());

    let is_for_a_room = target.as_ref().is_some_and(|target| target.scope != Scope::Private);
    if runs_command
        || is_for_a_room
        || new_watch.is_some_and(|watch| may_be_made_up(context, watch))
        || (makes_the_bot_act && context.has_new_outside_text())
    {
        let call = call.clone();
        let target = target.map(Box::new);
        let asked_at = arguments.request.asked_at;
        return Ok(Output::AskThenRun(PendingAction::JobChange { call, diff, runs_command, target, asked_at }));
    }

    let (output, id) = perform(jobs, &context.origin, arguments).await?;
    if let Some(id) = id.filter(|_| makes_the_bot_act && context.is_exposed()) {
        jobs.report_exposed_change(id, before.is_none(), &diff).await?;
    }
    Ok(output)
}

/// An exposed turn could put something private into an address, which the first check would open at once.
fn may_be_made_up(context: &ToolContext<'_>, watch: &Watch) -> bool {
    context.is_exposed() && !parse_url(watch.as_str()).is_ok_and(|url| context.inputs.were_given(&url))
}

/// For a call that the owner has approved, with the chat and the time that they were shown.
pub async fn run_approved(
    context: &ToolContext<'_>,
    call: &ToolCall,
    target: Option<Origin>,
    asked_at: Option<DateTime<Utc>>,
) -> Result<Output> {
    let mut arguments = Arguments::read(context, call)?;
    arguments.request.target = target;
    arguments.request.asked_at = asked_at;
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
    // A new job has only this turn's words, whatever chat it is for.
    let is_new = matches!(arguments.action, Action::Add);
    let source = if is_new { Source::of_turn(asker.is_exposed) } else { source_of(&job, asker) };
    Ok((Output::written_by(source, describe(&job, asker)), Some(job.id)))
}

async fn list(jobs: &mut Jobs<'_>, asker: &Origin, id: Option<i64>) -> Result<Output> {
    let text = jobs.list(id).await?;
    let listed = match id {
        // The reason that is shown may quote the command's output, or the site.
        Some(id) if jobs.is_failing(id).await? => return Ok(Output::written_by(Source::Outside, text)),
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

/// The job before the call and after it. A call that would be refused fails here.
async fn draft(jobs: &mut Jobs<'_>, arguments: &Arguments) -> Result<(Option<Job>, Option<Job>)> {
    let now = Utc::now();
    Ok(match arguments.action {
        Action::List | Action::Run => (None, None),
        Action::Add => (None, Some(jobs.draft(&arguments.request, now).await?)),
        Action::Remove => (Some(jobs.get_to_change(arguments.id()?).await?), None),
        Action::Update => {
            let after = jobs.draft_update(arguments.id()?, &arguments.request, now).await?;
            (Some(jobs.get(after.id).await?), Some(after))
        }
    })
}

fn diff(before: Option<&Job>, after: Option<&Job>) -> String {
    let before = before.map(describe_in_full).unwrap_or_default();
    let after = after.map(describe_in_full).unwrap_or_default();
    pinchbot_workspace::diff(&before, &after)
}
