//! `pinchbot config`. A running bot takes up a change by itself.

use std::{
    fs,
    io::{self, Write},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use clap::Subcommand;
use pinchbot_base::{
    home::{Home, Lock, replace_file},
    mask::masked,
    secrets,
};
use pinchbot_engine::{
    agent::Keys,
    config::{self, Config, describe, edit},
    startup::Role,
};
use serde::Serialize;
use serde_json::{Value, json};
use tracing::warn;

use super::style::Mark;
use crate::{
    startup::{self, CONNECTORS},
    terminal::harmless,
};

const LOCK_TIMEOUT: Duration = Duration::from_secs(30);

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

/// Of a config that loads.
#[derive(Default, Serialize)]
struct Findings {
    warnings: Vec<String>,
    /// A key or token that is not set here. The bot's own environment may have it.
    missing: Vec<String>,
    #[serde(skip)]
    ignored: Vec<String>,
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
        Value::String(text) if !as_json => harmless(&text),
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
    let file = File::open(home)?;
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
    let file = File::open(home)?;
    let text = edit::unset(&file.text, &key)?;
    if text == file.text {
        return Ok(say(Mark::Skipped, &format!("{typed_key} is not set."))?);
    }
    file.save(file.try_out(text)?, &format!("Unset {typed_key}."))
}

fn check(home: &Home, as_json: bool) -> Result<()> {
    let findings = home.config_text().and_then(|text| examine(home, &text));
    if as_json {
        let mut report = json!(findings.as_ref().unwrap_or(&Findings::default()));
        report["error"] = findings.as_ref().err().map(|error| format!("{error:#}")).into();
        writeln!(io::stdout(), "{}", secrets::scrub(&report.to_string()))?;
        return findings.map(drop);
    }
    let Findings { warnings, missing, .. } = findings?;
    warnings.iter().try_for_each(|warning| say(Mark::Warning, warning))?;
    missing
        .iter()
        .try_for_each(|what| say(Mark::Warning, &format!("The bot would not start from this shell: {what}")))?;
    let verdict = if home.config().exists() { "loads" } else { "is not there, so the defaults hold" };
    Ok(say(Mark::Ok, &format!("{} {verdict}.", home.config().display()))?)
}

fn say(mark: Mark, text: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{}", mark.line(text))
}

/// All that a start checks before it connects.
fn examine(home: &Home, text: &str) -> Result<Findings> {
    let load = |keys| startup::from_config(Config::with_text(text.to_owned(), home, CONNECTORS)?, keys);
    let startup = load(Keys::Unneeded)?;
    startup.check_prices()?;
    startup.accounts(Role::Visitor)?;
    startup.config.database()?;
    let missing = [load(Keys::Required).err(), startup.config.require_tokens().err()];
    Ok(Findings {
        missing: missing.iter().flatten().map(|error| format!("{error:#}")).collect(),
        ignored: startup.config.ignored_keys().map(str::to_owned).collect(),
        warnings: startup.config.warnings,
    })
}

/// The config, which no other command changes meanwhile.
struct File<'a> {
    home: &'a Home,
    text: String,
    _lock: Lock,
}

impl<'a> File<'a> {
    fn open(home: &'a Home) -> Result<Self> {
        home.create()?;
        let start = Instant::now();
        while start.elapsed() < LOCK_TIMEOUT {
            if let Some(lock) = home.try_lock("config")? {
                let text = home.config_text()?;
                let is_a_block = config::parse(&text)?.is_object();
                ensure!(is_a_block, "{} is not a block in {{ }}", home.config().display());
                return Ok(Self { home, text, _lock: lock });
            }
            thread::sleep(Duration::from_millis(10));
        }
        bail!("another command is changing {}", home.config().display())
    }

    fn try_out(&self, text: String) -> Result<(String, Findings)> {
        let findings = examine(self.home, &text)?;
        // A warning begins with its file and line, which may have moved.
        let gist = |warning: &str| warning.split_once(": ").map(|(_, gist)| gist.to_owned());
        let before = Config::with_text(self.text.clone(), self.home, CONNECTORS);
        let is_new =
            |new: &&String| before.as_ref().is_ok_and(|it| it.ignored_keys().all(|old| gist(old) != gist(new)));
        match findings.ignored.iter().find(is_new) {
            Some(unknown) => bail!("{unknown}"),
            None => Ok((text, findings)),
        }
    }

    fn save(&self, (text, findings): (String, Findings), report: &str) -> Result<()> {
        let path = self.home.config();
        let has_mark = fs::read(&path).is_ok_and(|bytes| encoding_rs::Encoding::for_bom(&bytes).is_some());
        if text != self.text {
            ensure!(self.home.config_text()? == self.text, "{} was edited meanwhile", path.display());
            replace_file(&path, &format!("{}{text}", if has_mark { "\u{feff}" } else { "" }))?;
        }
        findings.warnings.iter().chain(&findings.missing).for_each(|warning| warn!("{warning}"));
        // It is saved, whether or not anyone reads this.
        _ = say(Mark::Ok, report);
        Ok(())
    }
}
