//! `pinchbot cron`. A job added here goes to the owner's direct chat.

use std::io::{self, Write};

use anyhow::{Context, Result};
use chrono::Utc;
use clap::Subcommand;
use pinchbot_common::UserId;

use crate::{
    app::{App, Change},
    home::Home,
    schedule::{Order, describe},
    store::Origin,
    terminal::{self, harmless},
};

#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    action: Option<Action>,
    /// For this agent instead of the default one
    #[arg(long, global = true)]
    agent: Option<String>,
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
    let outcome = act(&mut change, &owner, options.action.unwrap_or(Action::List { id: None })).await;
    Ok(writeln!(io::stdout(), "{}", harmless(&change.finish(outcome).await?))?)
}

async fn act(change: &mut Change<'_>, owner: &Origin, action: Action) -> Result<String> {
    match action {
        Action::List { id } => change.list_jobs(owner, id).await,
        Action::Add(order) => Ok(describe(&change.add_job(owner, &order, Utc::now()).await?, owner)),
        Action::Update { id, order } => Ok(describe(&change.update_job(owner, id, &order, Utc::now()).await?, owner)),
        Action::Remove { id } => change.remove_job(owner, id).await.map(|()| format!("Removed job {id}.")),
        Action::Run { id } => {
            change.run_job(owner, id, Utc::now()).await.map(|()| format!("Job {id} is queued for the bot."))
        }
    }
}
