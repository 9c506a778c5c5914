//! `pinchbot pairing`. It works beside the running bot, which finds the decision in the database.

use std::io::{self, Write};

use anyhow::{Result, bail};
use chrono::Utc;
use clap::Subcommand;
use console::style;
use pinchbot_base::home::Home;
use pinchbot_engine::approvals::{self, Answered, Choice};
use pinchbot_store::{Approval, Outcome, Request};
use serde_json::{Value, json};

use super::style::{accent, bold};
use crate::startup;

/// The arguments of `pinchbot pairing`.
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
    /// Show who is waiting (the default)
    List { platform: Option<String> },
    /// Let a person or group in
    Approve(Code),
    /// Shut a person or group out
    Deny(Code),
}

#[derive(clap::Args)]
struct Code {
    /// The code, with or without its platform before it
    #[arg(required = true, num_args = 1..=2, value_name = "CODE")]
    words: Vec<String>,
}

pub async fn run(home: &Home, options: Options) -> Result<()> {
    let app = startup::open_for_command(home).await?;
    let mut open = app.store.read().open_approvals().await?;
    open.retain(|approval| approval.request.subject().is_some());

    let (mut code, choice) = match options.action.unwrap_or(Action::List { platform: None }) {
        Action::Approve(code) => (code, Choice::Once),
        Action::Deny(code) => (code, Choice::No),
        Action::List { platform } => {
            open.retain(|approval| platform.as_ref().is_none_or(|name| is_on(approval, name)));
            return list(&open, options.json);
        }
    };
    let code = code.words.pop().unwrap_or_default();
    if open.iter().any(|approval| approval.code.eq_ignore_ascii_case(&code)) {
        let mut change = app.change().await?;
        let answered = approvals::decide(&mut change, &code, choice, |_| true).await?;
        change.commit().await?;
        if let Answered::Now(approval) = answered {
            let is_allowed = approval.outcome == Some(Outcome::Approved);
            let verb = if is_allowed { style("Allowed").green() } else { style("Denied").red() };
            let mut entry = to_json(&approval);
            entry["allowed"] = is_allowed.into();
            let report = if options.json { entry.to_string() } else { format!("{verb} {}.", describe(&approval)) };
            return Ok(writeln!(io::stdout(), "{report}")?);
        }
    }
    bail!("no one is waiting with the code {code}; `pinchbot pairing list` shows who is")
}

/// `name` is an account's, or a platform's for all of its accounts.
fn is_on(Approval { account, .. }: &Approval, name: &str) -> bool {
    let platform = account.split('/').next().unwrap_or_default();
    account.eq_ignore_ascii_case(name) || platform.eq_ignore_ascii_case(name)
}

fn list(open: &[Approval], as_json: bool) -> Result<()> {
    let out = &mut io::stdout();
    if as_json {
        return Ok(writeln!(out, "{}", open.iter().map(to_json).collect::<Value>())?);
    }
    if open.is_empty() {
        return Ok(writeln!(out, "No one is waiting.")?);
    }
    open.iter().try_for_each(|approval| writeln!(out, "{}", line(approval)))?;
    Ok(writeln!(out, "Let one in with: {}", accent("pinchbot pairing approve CODE"))?)
}

pub(super) fn line(approval: &Approval) -> String {
    let minutes = (approval.expires_at - Utc::now()).num_minutes();
    format!("{}  {}, {minutes} min left", bold(&approval.code), describe(approval))
}

pub(super) fn to_json(approval: &Approval) -> Value {
    let Approval { code, account, expires_at, request, .. } = approval;
    let (kind, id, name) = subject(request);
    json!({"code": code, "account": account, "kind": kind, "id": id, "name": name, "expires_at": expires_at})
}

/// A name is printed in Rust's quoting, so that it cannot hold a terminal's escape sequences.
fn describe(approval: &Approval) -> String {
    match subject(&approval.request) {
        (kind, id, Some(name)) => format!("{} {kind} {id} {name:?}", approval.account),
        (kind, session, None) => format!("{session} asks to {kind}"),
    }
}

/// Returns the kind of request, and the id and name of whom it would let in, or else the session that made it.
fn subject(request: &Request) -> (&'static str, &str, Option<&str>) {
    match request {
        Request::Pair { person, name, .. } => ("user", person.as_str(), Some(name.as_typed())),
        Request::Room { chat, title } => ("group", chat.as_str(), Some(title.as_typed())),
        Request::Edit { session, .. } => ("edit", session.as_str(), None),
        Request::Relay { session, .. } | Request::Send { session, .. } => ("send", session.as_str(), None),
        Request::Action { session, .. } => ("act", session.as_str(), None),
    }
}
