//! `pinchbot cron`. A job added here goes to the owner's direct chat.

use std::io::{self, Write};

use anyhow::{Context, Result};
use chrono::Utc;
use clap::Subcommand;
use pinchbot_common::UserId;
use serde_json::{Value, json};

use super::style::bold;
use crate::{
    app::{App, Change},
    home::Home,
    schedule::{Order, describe},
    scope::SessionKey,
    store::{Db, Job, Origin, Payload},
    terminal::{self, harmless},
};

#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    action: Option<Action>,
    /// For this agent instead of the default one
    #[arg(long, global = true)]
    agent: Option<String>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Action {
    /// Show the jobs, or one with its latest runs (the default)
    #[command(alias = "runs")]
    List { id: Option<i64> },
    /// Add a job, with --at, --every or --cron, and --text or --prompt
    Add(Order),
    /// Change, pause or resume a job
    Update {
        id: i64,
        #[command(flatten)]
        order: Order,
    },
    /// Delete a job
    #[command(alias = "rm")]
    Remove { id: i64 },
    /// Have the bot run a job now, beside its schedule
    Run { id: i64 },
}

pub async fn run(home: &Home, options: Options) -> Result<()> {
    let app = App::visit(home).await?;
    let agent = options
        .agent
        .map_or(app.agents.first(), |id| app.agent(&id.to_lowercase()))
        .context("there is no such agent")?;
    let owner = Origin::of_owner(&agent.id, terminal::CONNECTOR.name, UserId::new(terminal::OWNER));
    let mut change = app.change().await?;
    let outcome = act(&mut change, &owner, options.action.unwrap_or(Action::List { id: None }), options.json).await;
    let report = change.finish(outcome).await?;
    Ok(writeln!(io::stdout(), "{}", if options.json { report } else { coloured(&report) })?)
}

async fn act(change: &mut Change<'_>, owner: &Origin, action: Action, as_json: bool) -> Result<String> {
    let show = |job: Job| if as_json { to_json(&job).to_string() } else { describe(&job, owner) };
    match action {
        Action::List { id } if as_json => Ok(list(&change.db, &owner.agent, id).await?.to_string()),
        Action::List { id } => change.list_jobs(owner, id).await,
        Action::Add(order) => change.add_job(owner, &order, Utc::now()).await.map(show),
        Action::Update { id, order } => change.update_job(owner, id, &order, Utc::now()).await.map(show),
        Action::Remove { id } => {
            change.remove_job(owner, id).await?;
            Ok(if as_json { json!({"removed": id}).to_string() } else { format!("Removed job {id}.") })
        }
        Action::Run { id } => {
            change.run_job(owner, id, Utc::now()).await?;
            Ok(if as_json { json!({"queued": id}).to_string() } else { format!("Job {id} is queued for the bot.") })
        }
    }
}

async fn list(db: &Db, agent: &str, id: Option<i64>) -> Result<Value> {
    let Some(id) = id else {
        let [first, last] = SessionKey::bounds_of(agent);
        return Ok(db.jobs(&first, &last, u32::MAX).await?.iter().map(to_json).collect());
    };
    let job = db.job(id).await?.filter(|job| job.plan.origin.agent == agent);
    let mut job = to_json(&job.with_context(|| format!("there is no job {id}"))?);
    let runs = db.runs(id).await?.into_iter();
    job["runs"] = runs.map(|run| json!({"at": run.at, "outcome": run.outcome, "failed": run.has_failed})).collect();
    Ok(job)
}

pub(super) fn to_json(Job { id, next_at, is_paused, plan }: &Job) -> Value {
    let (text, prompt, model) = match &plan.payload {
        Payload::Text(text) => (Some(text), None, None),
        Payload::Prompt { prompt, model, .. } => (None, Some(prompt), model.as_ref()),
    };
    json!({
        "id": id, "name": plan.name, "chat": plan.origin.chat(), "schedule": plan.rule.describe(plan.zone),
        "next_at": next_at, "paused": is_paused, "text": text, "prompt": prompt, "model": model,
    })
}

/// Each job's number stands out.
pub(super) fn coloured(report: &str) -> String {
    let line = |line: &str| match line.split_once(", ").filter(|(head, _)| head.starts_with("Job ")) {
        Some((head, rest)) => format!("{}, {rest}", bold(head)),
        None => line.to_owned(),
    };
    harmless(report).lines().map(line).collect::<Vec<_>>().join("\n")
}
