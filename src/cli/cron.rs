//! `pinchbot cron`. A job added here goes to the owner's direct chat, unless it names another.

use std::{
    io::{self, Write},
    sync::Arc,
};

use anyhow::{Context, Result};
use chrono::Utc;
use clap::Subcommand;
use pinchbot_base::{home::Home, scope::SessionKey};
use pinchbot_common::UserId;
use pinchbot_engine::{
    app::App,
    names,
    schedule::{self, JobRequest, Jobs, describe},
    tools::watch,
    why::{PRIVATE_MARK, is_private_to_another, job_to_show},
};
use pinchbot_store::{Db, Job, Origin, Watch};
use serde_json::{Value, json};

use super::style::bold;
use crate::{
    startup,
    terminal::{self, sanitize},
};

/// The arguments of `pinchbot cron`.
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
    /// Add a job, with --at, --every or --cron, and --text, --prompt or --watch
    Add {
        #[command(flatten)]
        request: JobRequest,
        /// For this chat, such as telegram:-100123. It then has that chat's files and tools only
        #[arg(long)]
        target: Option<String>,
    },
    /// Change, pause or resume a job
    Update {
        id: i64,
        #[command(flatten)]
        request: JobRequest,
    },
    /// Delete a job
    #[command(alias = "rm")]
    Remove { id: i64 },
    /// Have the bot run a job now, beside its schedule
    Run { id: i64 },
}

pub async fn run(home: &Home, options: Options) -> Result<()> {
    let app = startup::open_for_command(home).await?;
    let agent = options
        .agent
        .map_or(app.agents.first(), |id| app.agent(&id.to_lowercase()))
        .context("there is no such agent")?;
    let owner = Origin::of_owner(&agent.id, terminal::CONNECTOR.name, UserId::new(terminal::OWNER));
    let report = act(&app, &owner, options.action.unwrap_or(Action::List { id: None }), options.json).await?;
    Ok(writeln!(io::stdout(), "{}", if options.json { report } else { coloured(&report) })?)
}

async fn act(app: &Arc<App>, owner: &Origin, mut action: Action, as_json: bool) -> Result<String> {
    let agents = &app.agents;
    let show = |job: Job| {
        let job = job_to_show(agents, job);
        if as_json { to_json(&job).to_string() } else { describe(&job, owner) }
    };
    if let Action::List { id } = action {
        if as_json {
            return Ok(list(app, &owner.agent, id).await?.to_string());
        }
        if is_private_to_another(agents, &owner.chat()) {
            let lines: Vec<_> = find(&app.store.read(), &owner.agent, id).await?.into_iter().map(show).collect();
            return Ok(if lines.is_empty() { "There are no jobs.".into() } else { lines.join("\n") });
        }
    }
    if let Action::Add { request, target: Some(typed) } = &mut action {
        request.target = target(app, owner, typed).await?;
    }
    check_watch(app, owner, &action).await?;
    let mut jobs = Jobs::open(app, owner).await?;
    let outcome = match action {
        Action::List { id } => jobs.list(id).await,
        Action::Add { request, .. } => jobs.add(&request, Utc::now()).await.map(show),
        Action::Update { id, request } => jobs.update(id, &request, Utc::now()).await.map(show),
        Action::Remove { id } => jobs
            .remove(id)
            .await
            .map(|()| if as_json { json!({"removed": id}).to_string() } else { format!("Removed job {id}.") }),
        Action::Run { id } => jobs.run(id, Utc::now()).await.map(|()| {
            if as_json { json!({"queued": id}).to_string() } else { format!("Job {id} is queued for the bot.") }
        }),
    };
    jobs.finish(outcome).await
}

async fn target(app: &App, owner: &Origin, typed: &str) -> Result<Option<Origin>> {
    if let Some(chat) = schedule::owners_chat(app, owner, typed).await? {
        return Ok(Some(chat));
    }
    let chat = names::chat_with_id(app, &owner.agent, typed).await?;
    let chat = chat.context("a target is like telegram:-100123, or a key that `pinchbot sessions` lists")?;
    schedule::target_in(app, owner, typed, chat).await
}

/// Refuses a watch that could never run.
async fn check_watch(app: &Arc<App>, owner: &Origin, action: &Action) -> Result<()> {
    let (id, request) = match action {
        Action::Add { request, .. } if request.has_watch() => (None, request),
        Action::Update { id, request } if request.has_watch() => (Some(*id), request),
        _ => return Ok(()),
    };
    let mut jobs = Jobs::open(app, owner).await?;
    let drafted = match id {
        Some(id) => jobs.draft_update(id, request, Utc::now()).await,
        None => jobs.draft(request, Utc::now()).await,
    };
    watch::prepare(app, &jobs.finish(drafted).await?).await.map(drop)
}

async fn list(app: &App, agent: &str, id: Option<i64>) -> Result<Value> {
    let agents = &app.agents;
    let db = app.store.read();
    let jobs = find(&db, agent, id).await?;
    let has_private_runs = jobs.iter().any(|job| is_private_to_another(agents, &job.plan.origin.chat()));
    let mut jobs: Value = jobs.into_iter().map(|job| to_json(&job_to_show(agents, job))).collect();
    let Some(id) = id else { return Ok(jobs) };
    let mut job = jobs[0].take();
    let runs = db.runs(id).await?.into_iter().map(|run| {
        let outcome = if has_private_runs { PRIVATE_MARK } else { &run.outcome };
        json!({"at": run.at, "outcome": outcome, "failed": run.has_failed})
    });
    job["runs"] = runs.collect();
    if let Some(state) = db.watch_state(id).await? {
        job["checked_at"] = json!(state.checked_at);
        job["failure"] = state.failure.map(|why| if has_private_runs { PRIVATE_MARK.into() } else { why }).into();
    }
    Ok(job)
}

/// Returns all of the agent's jobs, or the one with this id.
async fn find(db: &Db, agent: &str, id: Option<i64>) -> Result<Vec<Job>> {
    let Some(id) = id else {
        let [first, last] = SessionKey::bounds_of(agent);
        return db.jobs(&first, &last, u32::MAX).await;
    };
    let job = db.job(id).await?.filter(|job| job.plan.origin.agent == agent);
    Ok(vec![job.with_context(|| format!("there is no job {id}"))?])
}

pub(super) fn to_json(Job { id, next_at, is_paused, plan }: &Job) -> Value {
    let prompt = plan.payload.prompt();
    json!({
        "id": id, "name": plan.name, "chat": plan.origin.chat(), "schedule": plan.rule.describe(plan.zone),
        "next_at": next_at, "paused": is_paused, "text": plan.payload.text(),
        "prompt": prompt.map(|it| &it.text), "model": prompt.and_then(|it| it.model.as_ref()),
        "watch": plan.payload.watch().map(Watch::as_str),
    })
}

/// Prints each job's number in bold.
pub(super) fn coloured(report: &str) -> String {
    let line = |line: &str| match line.split_once(", ").filter(|(head, _)| head.starts_with("Job ")) {
        Some((head, rest)) => format!("{}, {rest}", bold(head)),
        None => line.to_owned(),
    };
    sanitize(report).lines().map(line).collect::<Vec<_>>().join("\n")
}
