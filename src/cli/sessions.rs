//! `pinchbot sessions`.

use std::{
    io::{self, Write},
    sync::Arc,
};

use anyhow::{Context, Result};
use chrono::DateTime;
use clap::Subcommand;
use console::style;
use pinchbot_base::{
    home::Home,
    scope::{Scope, SessionKey},
    secrets,
};
use pinchbot_engine::{agent::Agent, app::App, turn, why::ensure_may_show};
use pinchbot_model::Message;
use serde_json::{Value, json};

use super::style::bold;
use crate::{startup, terminal::sanitize};

/// The arguments of `pinchbot sessions`.
#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    action: Option<Action>,
    /// How many sessions or messages to show
    #[arg(short = 'n', long, global = true, default_value = "20", value_parser = clap::value_parser!(u16).range(1..))]
    limit: u16,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Action {
    /// Show the conversations, latest first (the default)
    List,
    /// Show the end of what the model sees of one
    Show {
        /// From the list; main is the owner's
        #[arg(default_value = "main")]
        key: String,
    },
    /// Start one afresh, as /new does, with no word to its chat
    Reset {
        /// From the list; main is the owner's
        key: String,
    },
}

pub async fn run(home: &Home, options: &Options) -> Result<()> {
    let app = startup::open_for_command(home).await?;
    let (lines, json) = match options.action.as_ref().unwrap_or(&Action::List) {
        Action::List => list(&app, options.limit).await?,
        Action::Show { key } => show(&app, key, options.limit).await?,
        Action::Reset { key } => {
            let (agent, session) = find(&app, key).await?;
            let mut change = app.change().await?;
            turn::reset_session(&mut change, agent, &session).await.context("nothing was reset")?;
            change.commit().await?;
            (vec![format!("{} starts afresh.", session.as_str())], json!({"reset": session}))
        }
    };
    let report = if options.json { json.to_string() } else { lines.join("\n") };
    Ok(writeln!(io::stdout(), "{}", secrets::scrub(&report))?)
}

async fn find<'a>(app: &'a App, typed: &str) -> Result<(&'a Arc<Agent>, SessionKey)> {
    let key = if typed == "main" { Scope::Private.first_session(&app.agents[0].id) } else { SessionKey(typed.into()) };
    let is_known = app.store.read().session(&key).await?.active_at > DateTime::UNIX_EPOCH;
    let agent = app.agent(key.agent()).filter(|_| is_known);
    Ok((agent.with_context(|| format!("there is no session {typed}; `pinchbot sessions` lists them"))?, key))
}

async fn list(app: &App, max: u16) -> Result<(Vec<String>, Value)> {
    let db = app.store.read();
    let mut sessions = Vec::new();
    for agent in &app.agents {
        sessions.extend(db.sessions_within(&SessionKey(agent.id.clone()), max).await?);
    }
    sessions.sort_by_key(|(_, active_at)| std::cmp::Reverse(*active_at));
    sessions.truncate(max.into());
    let Some(width) = sessions.iter().map(|(key, _)| key.as_str().len()).max() else {
        return Ok((vec!["There has been no conversation yet.".into()], json!([])));
    };
    let zone = app.agents[0].zone();
    let mut lines = Vec::new();
    let mut entries = Vec::new();
    for (key, active_at) in sessions {
        let content = db.last_heard(&key).await?.map(|last| last.envelope.content);
        let title = content.map(|it| it.chat_title.unwrap_or(it.sender_name).as_typed().replace('\n', " "));
        let waiting = db.count_waiting(&key).await?;
        let model = db.session(&key).await?.preferences.model;
        let mut columns = vec![bold(&format!("{:width$}", key.as_str()))];
        columns.push(style(active_at.with_timezone(&zone).format("%F %R")).dim().to_string());
        columns.extend(title.iter().chain(&model).map(|text| sanitize(text)));
        columns.extend((waiting > 0).then(|| style(format!("{waiting} waiting")).yellow().to_string()));
        lines.push(columns.join("  "));
        entries.push(json!({"key": key, "active_at": active_at, "title": title, "model": model, "waiting": waiting}));
    }
    Ok((lines, entries.into()))
}

async fn show(app: &App, typed: &str, max: u16) -> Result<(Vec<String>, Value)> {
    let (_, key) = find(app, typed).await?;
    ensure_may_show(&app.agents, &key)?;
    let db = app.store.read();
    let from = db.session(&key).await?.positions.history_from;
    let messages: Vec<_> =
        db.latest_history(&key, from, max.into()).await?.iter().map(Message::role_and_text).collect();
    let blocks = messages.iter().map(|(role, text)| format!("{}\n{}\n", style(role).cyan().bold(), sanitize(text)));
    let lines = if messages.is_empty() { vec!["That conversation is empty.".into()] } else { blocks.collect() };
    Ok((lines, messages.iter().map(|(role, text)| json!({"role": role, "text": text})).collect()))
}
