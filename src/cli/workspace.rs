//! `pinchbot workspace`.

use std::io::{self, Write};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Subcommand;

use crate::{app::App, home::Home, scope::Scope, store::Revision, terminal::harmless, workspace::Edit};

#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// List the latest changes, or show one (the default)
    Log {
        number: Option<i64>,
        /// How many to list
        #[arg(short = 'n', long, default_value = "20")]
        limit: u32,
    },
    /// Take back a change, by default the latest that stands. Later edits to other lines are kept
    Undo { number: Option<i64> },
}

pub async fn run(home: &Home, options: &Options) -> Result<()> {
    let app = App::visit(home).await?;
    let text = match *options.action.as_ref().unwrap_or(&Action::Log { number: None, limit: 20 }) {
        Action::Log { number: Some(number), .. } => {
            let revision = find(&app, number).await?;
            format!("{}\n{}", describe(&app, &revision), as_edit(&revision).diff().trim_end())
        }
        Action::Log { number: None, limit } => {
            let revisions = app.store.read().await.revisions(i64::MAX, limit).await?;
            let lines: Vec<_> = revisions.iter().map(|revision| describe(&app, revision)).collect();
            if lines.is_empty() { "The assistant has written nothing yet.".into() } else { lines.join("\n") }
        }
        Action::Undo { number } => {
            let latest = app.store.read().await.last_standing_revision().await?;
            let revision = find(&app, number.or(latest).context("there is nothing to take back")?).await?;
            undo(&app, &revision).await?;
            format!("Took back {}", describe(&app, &revision).trim_start())
        }
    };
    Ok(writeln!(io::stdout(), "{}", harmless(&text))?)
}

async fn find(app: &App, number: i64) -> Result<Revision> {
    let found = app.store.read().await.revisions(number, 1).await?.pop().filter(|revision| revision.id == number);
    found.with_context(|| format!("there is no change {number}; `pinchbot workspace log` lists them"))
}

async fn undo(app: &App, revision: &Revision) -> Result<()> {
    let Revision { id, agent, path, splice, .. } = revision;
    ensure!(!revision.is_undone, "change {id} has been taken back already");
    let agent = app.agent(agent).with_context(|| format!("the agent {agent} is no longer in the config"))?;
    let files = agent.workspace.files(&Scope::Private);
    let edit = files.plan(path, |text| {
        let hint = format!("`pinchbot workspace log {id}` shows what they were");
        splice
            .undo(text.unwrap_or_default())
            .ok_or_else(|| anyhow!("those lines of {} have changed since; {hint}", path.display()))
    })?;
    files.apply(&edit)?;
    if splice.made_the_file && edit.after.is_empty() {
        files.remove(path)?;
    }
    app.store.read().await.mark_undone(*id).await
}

fn as_edit(revision: &Revision) -> Edit {
    Edit {
        path: revision.path.clone(),
        before: Some(revision.splice.old.clone()),
        after: revision.splice.new.clone(),
        removes: false,
    }
}

fn describe(app: &App, revision: &Revision) -> String {
    let zone = app.agent(&revision.agent).unwrap_or(&app.agents[0]).zone();
    let diff = as_edit(revision).diff();
    let [added, removed] = ['+', '-'].map(|sign| diff.lines().filter(|line| line.starts_with(sign)).count());
    format!(
        "{:>4}  {}  {}{}  +{added} -{removed}{}",
        revision.id,
        revision.made_at.with_timezone(&zone).format("%F %R"),
        if app.agents.len() > 1 { format!("{}: ", revision.agent) } else { String::new() },
        revision.path.display(),
        if revision.is_undone { "  (taken back)" } else { "" },
    )
}
