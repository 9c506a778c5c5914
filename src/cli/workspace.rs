//! `pinchbot workspace`.

use std::io::{self, Write};

use anyhow::{Context, Result, ensure};
use clap::Subcommand;
use console::style;
use pinchbot_base::{home::Home, scope::Scope};
use pinchbot_engine::{
    app::{App, Change},
    edits,
    notice::{Language, Marked},
    why::{PRIVATE_MARK, ensure_may_show, is_private_to_another},
};
use pinchbot_store::{Db, Revision};
use serde_json::{Value, json};

use super::style::bold;
use crate::{startup, terminal::sanitize};

const DEFAULT_LIMIT: u32 = 20;

/// The arguments of `pinchbot workspace`.
#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Action {
    /// List the latest changes, or show one (the default)
    Log {
        number: Option<i64>,
        /// How many to list
        #[arg(short = 'n', long, default_value_t = DEFAULT_LIMIT)]
        limit: u32,
    },
    /// Take back a change, by default the latest that stands. Later edits to other lines are kept
    Undo { number: Option<i64> },
    /// List the files and jobs that were written after outside text
    Marks {
        /// Clear the mark on this path, on the job with this number, or on all
        #[arg(long, value_name = "NAME")]
        clear: Option<String>,
        /// The agent, if not the default one
        #[arg(long)]
        agent: Option<String>,
    },
}

pub async fn run(home: &Home, options: &Options) -> Result<()> {
    let app = startup::open_for_command(home).await?;
    let (text, json) = match *options.action.as_ref().unwrap_or(&Action::Log { number: None, limit: DEFAULT_LIMIT }) {
        Action::Log { number: Some(number), .. } => {
            let revision = find(&app.store.read(), number).await?;
            ensure_may_show(&app.agents, &Scope::Private.first_session(&revision.agent))?;
            (format!("{}\n{}", describe(&app, &revision), coloured(&revision.splice.diff())), to_json(&revision))
        }
        Action::Log { number: None, limit } => {
            let revisions = app.store.read().revisions(i64::MAX, limit).await?;
            let revisions: Vec<_> = revisions.into_iter().map(|revision| to_show(&app, revision)).collect();
            let lines: Vec<_> = revisions.iter().map(|revision| describe(&app, revision)).collect();
            let text =
                if lines.is_empty() { "The assistant has written nothing yet.".into() } else { lines.join("\n") };
            (text, revisions.iter().map(to_json).collect())
        }
        Action::Marks { ref clear, ref agent } => {
            let mut change = app.change().await?;
            let outcome = marks(&mut change, agent.as_deref(), clear.as_deref()).await;
            let marked = change.finish(outcome).await?;
            let lines: Vec<_> = marked.iter().map(|it| Language::English.marked(it)).collect();
            let text = if lines.is_empty() { Language::English.nothing_is_marked() } else { lines.join("\n") };
            (text, json!(marked))
        }
        Action::Undo { number } => {
            let mut change = app.change().await?;
            let outcome = undo(&mut change, number).await;
            let revision = to_show(&app, change.finish(outcome).await?);
            let text = format!("Took back {}", describe(&app, &revision).trim_start());
            (text, to_json(&Revision { is_undone: true, ..revision }))
        }
    };
    Ok(writeln!(io::stdout(), "{}", if options.json { json.to_string() } else { text })?)
}

/// Clears the mark that `clear` names, if any, and returns what is still marked.
async fn marks(change: &mut Change<'_>, agent: Option<&str>, clear: Option<&str>) -> Result<Vec<Marked>> {
    let app = change.app;
    let agent = agent.map_or(app.agents.first(), |id| app.agent(id)).context("there is no such agent")?;
    ensure_may_show(&app.agents, &Scope::Private.first_session(&agent.id))?;
    if let Some(name) = clear {
        let was_marked = !name.is_empty() && edits::clear_marks(change, agent, name).await?;
        ensure!(was_marked, "{name:?} has no mark; `pinchbot workspace marks` lists what has one");
    }
    edits::list_marks(change, agent).await
}

async fn find(db: &Db, number: i64) -> Result<Revision> {
    let found = db.revision(number).await?;
    found
        .with_context(|| format!("there is no change {number}, or it has expired; `pinchbot workspace log` lists them"))
}

async fn undo(change: &mut Change<'_>, number: Option<i64>) -> Result<Revision> {
    let latest = change.db.last_standing_revision().await?;
    let revision = find(&change.db, number.or(latest).context("there is nothing to take back")?).await?;
    ensure!(
        edits::undo(change, &revision).await?,
        "those lines of {} have changed since; `pinchbot workspace log {}` shows what they were",
        revision.path.display(),
        revision.id
    );
    Ok(revision)
}

/// A change to another person's workspace is shown without its file's name and its text.
fn to_show(app: &App, mut revision: Revision) -> Revision {
    if is_private_to_another(&app.agents, &Scope::Private.first_session(&revision.agent)) {
        revision.path = PRIVATE_MARK.into();
        revision.splice.old.clear();
        revision.splice.new.clear();
    }
    revision
}

fn to_json(revision: &Revision) -> Value {
    let Revision { id, agent, path, made_at, is_undone, .. } = revision;
    let diff = revision.splice.diff();
    json!({"id": id, "agent": agent, "path": path, "made_at": made_at, "undone": is_undone, "diff": diff})
}

fn coloured(diff: &str) -> String {
    let line = |line: &str| match line.chars().next() {
        Some('+') => style(line).green().to_string(),
        Some('-') => style(line).red().to_string(),
        _ => line.to_owned(),
    };
    sanitize(diff).trim_end().lines().map(line).collect::<Vec<_>>().join("\n")
}

fn describe(app: &App, revision: &Revision) -> String {
    let zone = app.agent(&revision.agent).unwrap_or(&app.agents[0]).zone();
    let diff = revision.splice.diff();
    let count = |sign| diff.lines().filter(|line| line.starts_with(sign)).count();
    let added = count('+');
    let removed = count('-');
    format!(
        "{:>4}  {}  {}{}  {} {}{}",
        revision.id,
        revision.made_at.with_timezone(&zone).format("%F %R"),
        if app.agents.len() > 1 { format!("{}: ", revision.agent) } else { String::new() },
        bold(&sanitize(&revision.path.to_string_lossy())),
        style(format!("+{added}")).green(),
        style(format!("-{removed}")).red(),
        if revision.is_undone { "  (taken back)" } else { "" },
    )
}
