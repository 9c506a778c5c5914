//! `cron`: reminders and jobs, by the rules in `schedule`.

use anyhow::{Context, Result, ensure};
use chrono::Utc;
use pinchbot_base::provenance::Source;
use pinchbot_model::{ToolCall, ToolSpec};
use pinchbot_store::{BackgroundRun, Job, Origin, Payload, PendingAction};
use pinchbot_workspace::Edit;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Caller, Output, arguments};
use crate::{
    app::Change,
    schedule::{JobRequest, describe},
};

/// The arguments of the `cron` tool.
#[derive(Deserialize)]
pub struct Arguments {
    action: Action,
    #[serde(default, alias = "jobId")]
    id: Value,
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

pub fn spec() -> ToolSpec {
    let text = |description: &str| json!({"type": "string", "description": description});
    let plain = json!({"type": "string"});
    ToolSpec::new(
        "cron",
        "Reminders and jobs for this chat. add takes at, every or cron, and text or prompt.",
        json!({
            "type": "object",
            "properties": {
                "action": {"type": "string", "enum": ["add", "list", "update", "remove", "run"]},
                "id": {"type": "integer"},
                "at": text("2027-03-01T09:00 or 20m"),
                "every": text("2h"),
                "cron": plain,
                "tz": plain,
                "text": text("Sent as it is"),
                "prompt": text("For you to run then"),
                "model": plain,
                "thinking": plain,
                "enabled": {"type": "boolean"},
            },
            "required": ["action"],
        }),
    )
}

impl Arguments {
    fn read(call: &ToolCall) -> Result<Self> {
        let arguments: Self = arguments(call)?;
        Ok(Self { request: JobRequest { is_from_model: true, ..arguments.request }, ..arguments })
    }

    fn id(&self) -> Result<i64> {
        let id = self.id.as_i64().or_else(|| self.id.as_str()?.trim().parse().ok());
        id.filter(|id| *id > 0).context("give the job's id, which list shows")
    }
}

pub async fn run(change: &mut Change<'_>, caller: &Caller<'_>, call: &ToolCall) -> Result<Output> {
    let arguments = Arguments::read(call)?;
    let is_job = matches!(caller.ticket.background, Some(BackgroundRun::Job { .. }));
    ensure!(
        !is_job || matches!(arguments.action, Action::List | Action::Remove),
        "a job cannot add, change or run jobs; do its work now"
    );
    let diff = if caller.is_exposed() { change_to_prompts(change, &caller.origin, &arguments).await? } else { None };
    if let Some(diff) = diff.clone().filter(|_| caller.has_new_outside_text()) {
        return Ok(Output::Needs(PendingAction::JobChange { call: call.clone(), diff }));
    }

    let (output, id) = perform(change, &caller.origin, &arguments).await?;
    if let Some((diff, id)) = diff.zip(id) {
        let app = change.app;
        let account = app.served(&caller.origin.account).map(AsRef::as_ref);
        let notice = app.language.exposed_job_change(id, matches!(arguments.action, Action::Add), &diff);
        change.tell_owner_of(Some(&caller.context.agent), account, notice).await?;
    }
    Ok(output)
}

/// For a call that the owner has approved.
pub async fn carry_out(caller: &Caller<'_>, call: &ToolCall) -> Result<Output> {
    let arguments = Arguments::read(call)?;
    let app = caller.app.clone();

    let asker = caller.origin.clone();
    // A task of its own, since this future may be dropped at any moment.
    let performing = tokio::spawn(async move {
        let mut change = app.change().await?;
        let outcome = perform(&mut change, &asker, &arguments).await;
        change.finish(outcome).await
    });
    Ok(performing.await??.0)
}

/// Returns the result, and the id of the job that has changed.
async fn perform(change: &mut Change<'_>, asker: &Origin, arguments: &Arguments) -> Result<(Output, Option<i64>)> {
    let now = Utc::now();
    let job = match arguments.action {
        Action::Add => change.add_job(asker, &arguments.request, now).await?,
        Action::Update => change.update_job(asker, arguments.id()?, &arguments.request, now).await?,
        Action::List => return Ok((list(change, asker, arguments.id().ok()).await?, None)),
        Action::Remove => {
            change.remove_job(asker, arguments.id()?).await?;
            return Ok((Output::Text("Removed.".into()), arguments.id().ok()));
        }
        Action::Run => {
            change.run_job(asker, arguments.id()?, now).await?;
            return Ok((Output::Text("Started. It delivers its own result.".into()), None));
        }
    };
    Ok((Output::written_by(source_of(&job, asker), describe(&job, asker)), Some(job.id)))
}

async fn list(change: &mut Change<'_>, asker: &Origin, id: Option<i64>) -> Result<Output> {
    let text = change.list_jobs(asker, id).await?;
    let listed = match id {
        Some(id) => Vec::from_iter(change.db.job(id).await?),
        None => change.visible_jobs(asker).await?,
    };
    let source = listed.iter().map(|job| source_of(job, asker)).max().unwrap_or_default();
    Ok(Output::written_by(source, text))
}

/// Guests write the words of their rooms' jobs.
fn source_of(job: &Job, asker: &Origin) -> Source {
    if job.plan.origin.scope == asker.scope { Source::of_turn(job.plan.origin.is_exposed) } else { Source::Outside }
}

/// What the call would do, as a diff, if it is to a prompt job. A call that would be refused fails here.
async fn change_to_prompts(change: &mut Change<'_>, asker: &Origin, arguments: &Arguments) -> Result<Option<String>> {
    let now = Utc::now();
    let (before, after) = match arguments.action {
        Action::List | Action::Run => return Ok(None),
        Action::Add => (None, Some(change.draft_job(asker, &arguments.request, now).await?)),
        Action::Remove => (Some(change.job_to_change(asker, arguments.id()?).await?), None),
        Action::Update => {
            let after = change.draft_update(asker, arguments.id()?, &arguments.request, now).await?;
            (change.db.job(after.id).await?, Some(after))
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
