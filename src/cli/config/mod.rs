//! `pinchbot config`. A running bot takes up a change by itself.

mod file;

use std::io::{self, Write};

use anyhow::{Context, Result, ensure};
use clap::Subcommand;
use pinchbot_base::{home::Home, mask::masked, secrets};
use pinchbot_engine::config::{self, describe, edit};
use serde_json::{Value, json};

use self::file::{ConfigFile, Findings, validate};
use super::style::Status;
use crate::terminal::sanitize;

/// The arguments of `pinchbot config`.
#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Print a value, or the whole config, with secrets masked
    Get {
        /// Such as agents.defaults.model or agents.list[0].id
        key: Option<String>,
        /// Print a string as JSON too
        #[arg(long)]
        json: bool,
    },
    /// Change a value, if the config still loads with it
    Set {
        key: String,
        /// JSON5 or plain text; - reads it from standard input
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Take a key out, so that its default holds
    Unset { key: String },
    /// Say what is wrong with the config and .env, and fail if they do not load
    Check {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print the JSON Schema of the settings
    Schema,
}

pub fn run(home: &Home, options: Options) -> Result<()> {
    match options.action {
        Action::Get { key, json } => get(home, key.as_deref(), json),
        Action::Set { key, value } => set(home, &key, value).context("nothing was changed"),
        Action::Unset { key } => unset(home, &key).context("nothing was changed"),
        Action::Check { json } => check(home, json),
        Action::Schema => Ok(writeln!(io::stdout(), "{:#}", describe::schema())?),
    }
}

fn get(home: &Home, typed: Option<&str>, as_json: bool) -> Result<()> {
    let tree = masked(&config::parse(&home.config_text()?)?);
    let key = typed.map(edit::parse_key).transpose()?;
    let written = key.iter().flatten().try_fold(&tree, |value, name| match value {
        Value::Array(items) => items.get(name.parse::<usize>().ok()?),
        other => other.get(name).filter(|value| !value.is_null()),
    });
    let value = written.cloned().or_else(|| describe::default_of(&key?));
    let shown = match value.with_context(|| format!("{} is not set", typed.unwrap_or_default()))? {
        Value::String(text) if !as_json => sanitize(&text),
        value => format!("{value:#}"),
    };
    Ok(writeln!(io::stdout(), "{shown}")?)
}

fn set(home: &Home, typed_key: &str, mut typed: String) -> Result<()> {
    if typed == "-" {
        typed = io::read_to_string(io::stdin())?.trim_end_matches(['\r', '\n']).to_owned();
        ensure!(!typed.is_empty(), "standard input is empty");
    }
    let key = edit::parse_key(typed_key)?;
    let file = ConfigFile::open(home)?;
    let with = |value: &Value| file.try_out(edit::set(&file.text, &key, value)?);
    // `24` and `[Bot]` are text where the key takes text.
    let as_text = || with(&typed.as_str().into());
    let changed = match config::parse(&typed).ok().filter(|_| !typed.trim().is_empty()) {
        Some(value) => with(&value).or_else(|error| as_text().map_err(|_| error)),
        None if typed.starts_with(['{', '[']) => {
            as_text().context("the value is not valid JSON5, so it was taken as text")
        }
        None => as_text(),
    };
    file.save(changed?, &format!("Set {typed_key}."))
}

fn unset(home: &Home, typed_key: &str) -> Result<()> {
    let key = edit::parse_key(typed_key)?;
    let file = ConfigFile::open(home)?;
    let text = edit::unset(&file.text, &key)?;
    if text == file.text {
        return Ok(print(Status::Skipped, &format!("{typed_key} is not set."))?);
    }
    file.save(file.try_out(text)?, &format!("Unset {typed_key}."))
}

fn check(home: &Home, as_json: bool) -> Result<()> {
    let findings = home.config_text().and_then(|text| validate(home, &text));
    if as_json {
        let mut report = json!(findings.as_ref().unwrap_or(&Findings::default()));
        report["error"] = findings.as_ref().err().map(|error| format!("{error:#}")).into();
        writeln!(io::stdout(), "{}", secrets::scrub(&report.to_string()))?;
        return findings.map(drop);
    }
    let Findings { warnings, missing, .. } = findings?;
    warnings.iter().try_for_each(|warning| print(Status::Warning, warning))?;
    missing
        .iter()
        .try_for_each(|what| print(Status::Warning, &format!("The bot would not start from this shell: {what}")))?;
    let verdict = if home.config().exists() { "loads" } else { "is not there, so the defaults hold" };
    Ok(print(Status::Ok, &format!("{} {verdict}.", home.config().display()))?)
}

fn print(status: Status, text: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{}", status.line(text))
}
