//! `pinchbot status`. It reads only the database and the locks, and contacts no platform or provider.

use std::io::{self, Write};

use anyhow::Result;
use chrono::{DateTime, Utc};
use console::style;
use pinchbot_base::{clock, home::Home};
use pinchbot_engine::{account::Account, agent::Agent, app::App, schedule::describe, why::job_to_show};
use pinchbot_store::{Connection, Grants, ModelOutage, Queue, Spent, State};
use serde_json::{Value, json};

use super::{
    cron, pairing,
    style::{bold, hanging_indent},
};
use crate::{health, startup, terminal::sanitize};

const MARGIN: usize = 11;
const JOBS_SHOWN: i64 = 5;
const APPROVALS_SHOWN: usize = 10;

/// The arguments of `pinchbot status`.
#[derive(clap::Args)]
pub struct Options {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// Returns the accounts that are set up, even if this shell lacks their tokens, each with its connection if known.
pub(super) async fn accounts_in_use(app: &App) -> Result<Vec<(&Account, Option<Connection>)>> {
    let connections = health::read(app).await?;
    let in_use = app.accounts.iter().zip(&app.config.accounts).filter_map(|(account, settings)| {
        let connection = connections.iter().find(|it| it.account == account.name).cloned();
        let is_unset = |name| app.config.require_secrets(&[&settings.key()[..], &[name]].concat()).is_err();
        let has_token = connection.is_some() || is_unset("token") || is_unset("botToken");
        (has_token && account.channel.is_enabled()).then_some((&**account, connection))
    });
    Ok(in_use.collect())
}

pub async fn run(home: &Home, options: &Options) -> Result<()> {
    let app = startup::open_for_command(home).await?;
    let out = &mut io::stdout();
    let is_running = health::is_running(&app).await?;
    let accounts = accounts_in_use(&app).await?;
    let outages = health::outages(&app).await?;
    let db = app.store.read();
    let grants = db.claims().await?;
    let approvals = db.open_approvals().await?;
    let (inbox, outbox) = db.queues().await?;
    let jobs = db.due_jobs(DateTime::<Utc>::MAX_UTC, 0, JOBS_SHOWN).await?;
    let jobs: Vec<_> = jobs.into_iter().flatten().map(|job| job_to_show(&app.agents, job)).collect();
    let today = db.spent(app.today(), None).await?;
    let version = env!("CARGO_PKG_VERSION");
    let database = if app.store.is_shared() { "PostgreSQL" } else { "SQLite" };

    if options.json {
        let agents = app.agents.iter().map(|agent| {
            json!({"id": agent.id, "models": agent.models, "workspace": agent.workspace.root().to_string_lossy()})
        });
        let accounts = accounts.iter().map(|(account, connection)| {
            json!({"name": account.name, "owners": account.owners(&grants), "connection": connection})
        });
        let report = json!({
            "running": is_running, "version": version, "home": home.path().to_string_lossy(), "database": database,
            "agents": agents.collect::<Value>(), "accounts": accounts.collect::<Value>(),
            "failing_models": outages,
            "inbox": inbox, "outbox": outbox, "jobs": jobs.iter().map(cron::to_json).collect::<Value>(),
            "today": today, "approvals": approvals.iter().map(pairing::to_json).collect::<Value>(),
        });
        return Ok(writeln!(out, "{report}")?);
    }

    let state = if is_running { style("running").green() } else { style("not running").red() };
    writeln!(out, "Pinchbot {version} is {} in {}, on {database}.\n", state.bold(), home.path().display())?;
    let agents = app.agents.iter().map(|agent| format!("{}: {}", agent.id, agent.models.join(", then ")));
    let failing = outages.iter().map(|outage| style(outage_line(&app.agents[0], outage)).red().to_string());
    section(out, "Agents", agents.chain(failing))?;
    let accounts = accounts.iter().map(|(account, connection)| account_line(account, connection.as_ref(), &grants));
    section(out, "Accounts", accounts)?;
    let queue = |Queue { waiting, since }, what| {
        Some(format!("{waiting} {what}, the oldest since {}", clock::local(since?, app.agents[0].zone())))
    };
    section(out, "Queues", queue(inbox, "to answer").into_iter().chain(queue(outbox, "to send")))?;
    section(out, "Next jobs", jobs.iter().map(|job| cron::coloured(&describe(job, &job.plan.origin))))?;
    section(out, "Today", (today.calls > 0).then(|| spent(&today)))?;
    let more = (approvals.len() > APPROVALS_SHOWN).then(|| format!("and {} more", approvals.len() - APPROVALS_SHOWN));
    Ok(section(out, "Approvals", approvals.iter().take(APPROVALS_SHOWN).map(pairing::line).chain(more))?)
}

pub(super) fn outage_line(agent: &Agent, ModelOutage { model, cause, detail, failed_at }: &ModelOutage) -> String {
    let detail = if detail.is_empty() { String::new() } else { format!(" ({})", sanitize(detail)) };
    format!(
        "{model} failed its last request, on {}: {}{detail}",
        clock::local(*failed_at, agent.zone()),
        cause.as_str()
    )
}

fn account_line(account: &Account, connection: Option<&Connection>, grants: &Grants) -> String {
    let state = connection.map_or(State::Offline, |it| it.state);
    let mut line = match state {
        State::Connected => style(state.as_str()).green(),
        State::Failing | State::Stopped => style(state.as_str()).red(),
        _ => style(state.as_str()).yellow(),
    }
    .to_string();
    line.extend(connection.and_then(|it| it.handle.as_ref()).map(|handle| format!(" as {}", sanitize(handle))));
    let owners: Vec<_> = account.owners(grants).iter().map(|owner| owner.as_str()).collect();
    let owners = if owners.is_empty() { "no owner yet".into() } else { format!("owner {}", owners.join(", ")) };
    let remarks = connection.iter().flat_map(|it| it.trouble.iter().chain(&it.advice));
    let remarks: String =
        remarks.map(|remark| format!("\n{}", hanging_indent(&" ".repeat(MARGIN + 2), remark))).collect();
    format!("{}: {line}, {owners}{remarks}", account.name)
}

fn section(out: &mut impl Write, title: &str, lines: impl IntoIterator<Item = String>) -> io::Result<()> {
    let lines: Vec<_> = lines.into_iter().collect();
    let text =
        if lines.is_empty() { style("none").dim().to_string() } else { lines.join(&format!("\n{:MARGIN$}", "")) };
    writeln!(out, "{}{text}", bold(&format!("{title:MARGIN$}")))
}

fn spent(Spent { calls, input, cached, output, cost }: &Spent) -> String {
    let cost = if *cost > 0.0 { format!(", ${cost:.4}") } else { String::new() };
    format!("model calls {calls}, tokens in {input} ({cached} cached), out {output}{cost}")
}
