//! What the `cron` tool and `pinchbot cron` ask of a job.

use anyhow::{Result, bail, ensure};
use chrono::{DateTime, Utc};
use pinchbot_base::{address::parse_url, clock::RuleInput, text};
use pinchbot_common::{Ping, reply};
use pinchbot_model::Thinking;
use pinchbot_store::{JobPrompt, Origin, Payload, Watch};
use serde::Deserialize;

use crate::{agent::Agent, app::App};

const MAX_TEXT_LENGTH: usize = 4000;
const MAX_NAME_LENGTH: usize = 80;

/// What is left out stays as it is.
#[derive(Debug, Default, Deserialize, clap::Args)]
pub struct JobRequest {
    /// Once: 2027-03-01T09:00, 09:00 or 20m
    #[arg(long)]
    pub at: Option<String>,
    /// Repeatedly: 30m, 2h or 1d
    #[arg(long)]
    pub every: Option<String>,
    /// By a cron expression, such as "0 8 * * 1-5"
    #[arg(long)]
    pub cron: Option<String>,
    /// The time zone, if not the owner's
    #[arg(long)]
    #[serde(alias = "zone", alias = "timezone")]
    pub tz: Option<String>,
    /// Delivered as it is, with no model call
    #[arg(long)]
    pub text: Option<String>,
    /// Given to the assistant, whose answer is delivered. "none" takes it from a watch
    #[arg(long)]
    pub prompt: Option<String>,
    /// A command or an address to check with no model. Only a change is sent, or runs the prompt. "none" ends that
    #[arg(long, value_name = "COMMAND|URL")]
    pub watch: Option<String>,
    /// The model for the prompt
    #[arg(long)]
    pub model: Option<String>,
    /// Its thinking level
    #[arg(long)]
    pub thinking: Option<String>,
    #[arg(long)]
    pub name: Option<String>,
    /// false pauses the job, and true resumes it
    #[arg(long)]
    pub enabled: Option<bool>,
    /// It comes from the `cron` tool, and not from the command line.
    #[arg(skip)]
    #[serde(skip)]
    pub is_from_model: bool,
    /// A reminder goes to the direct chat of whoever sets it in a group.
    #[arg(skip)]
    pub private: Option<bool>,
    /// The person who is asking, if that is certain.
    #[arg(skip)]
    #[serde(skip)]
    pub asked_by: Option<Ping>,
    /// The other chat that a new job is for.
    #[arg(skip)]
    #[serde(skip)]
    pub target: Option<Origin>,
    /// Its times count from this moment. So a yes that comes later sets the time that the owner was shown.
    #[arg(skip)]
    #[serde(skip)]
    pub asked_at: Option<DateTime<Utc>>,
}

/// A blank value counts as absent, since models fill in blanks for what they do not mean to give.
pub(super) fn given(field: &Option<String>) -> Option<&str> {
    field.as_deref().map(str::trim).filter(|value| !value.is_empty())
}

/// What a field chooses. If it is absent the choice stays as it was, and "default" takes the choice back.
fn choice<T>(field: &Option<String>, before: Option<T>, read: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
    match given(field) {
        None => Ok(before),
        Some(word) if word.eq_ignore_ascii_case("default") => Ok(None),
        Some(word) => read(word).map(Some),
    }
}

impl JobRequest {
    pub(super) fn wish(&self) -> RuleInput<'_> {
        RuleInput { at: given(&self.at), every: given(&self.every), cron: given(&self.cron) }
    }

    pub(super) fn name(&self) -> Option<String> {
        given(&self.name).map(|name| text::clip(name, MAX_NAME_LENGTH).into_owned())
    }

    /// Whether it gives a command or an address to watch.
    pub fn has_watch(&self) -> bool {
        matches!(self.watch(None), Ok(Some(_)))
    }

    pub(super) fn payload(&self, app: &App, agent: &Agent, before: Option<&Payload>) -> Result<Payload> {
        const WHICH: &str = "give either text, which is delivered as it is, or prompt, which the assistant runs";
        let watch = self.watch(before.and_then(Payload::watch))?;
        if let Some(text) = given(&self.text) {
            ensure!(given(&self.prompt).is_none(), WHICH);
            ensure!(watch.is_none(), "a watch has no text: it sends the change itself, or runs a prompt on it");
            return Ok(Payload::Text(within_limit(&reply::parse(text).text)?));
        }
        Ok(match (watch, self.prompt(app, agent, before.and_then(Payload::prompt))?, before) {
            (Some(watch), prompt, _) => Payload::Watch { watch, prompt },
            (None, Some(prompt), _) => Payload::Prompt(prompt),
            (None, None, Some(text @ Payload::Text(_))) => text.clone(),
            (None, None, _) => bail!(WHICH),
        })
    }

    fn prompt(&self, app: &App, agent: &Agent, before: Option<&JobPrompt>) -> Result<Option<JobPrompt>> {
        if given(&self.prompt).is_some_and(is_none) {
            return Ok(None);
        }
        let text = given(&self.prompt).map(within_limit).transpose()?;
        let Some(text) = text.or_else(|| Some(before?.text.clone())) else { return Ok(None) };
        let model = before.and_then(|prompt| prompt.model.clone());
        let model = choice(&self.model, model, |name| Ok(app.models.choose(agent, name, true)?))?;
        let thinking = before.and_then(|prompt| prompt.thinking);
        let thinking = choice(&self.thinking, thinking, |level| Ok(level.parse::<Thinking>()?))?;
        Ok(Some(JobPrompt { text, model, thinking }))
    }

    fn watch(&self, before: Option<&Watch>) -> Result<Option<Watch>> {
        let Some(typed) = given(&self.watch) else { return Ok(before.cloned()) };
        if is_none(typed) {
            return Ok(None);
        }
        let typed = within_limit(typed)?;
        let scheme = typed.split_once("://").map(|(scheme, _)| scheme);
        if !scheme.is_some_and(|it| it.chars().all(char::is_alphabetic)) && !typed.starts_with("www.") {
            return Ok(Some(Watch::Command(typed)));
        }
        ensure!(!typed.contains(char::is_whitespace), "an address to watch has no spaces; give it alone, or a command");
        Ok(Some(Watch::Address(parse_url(&typed)?.into())))
    }
}

/// The word that takes a watch or a prompt from a job.
fn is_none(typed: &str) -> bool {
    typed.eq_ignore_ascii_case("none")
}

fn within_limit(text: &str) -> Result<String> {
    ensure!(
        (1..=MAX_TEXT_LENGTH).contains(&text.chars().count()),
        "a job's text, prompt or watch has 1 to {MAX_TEXT_LENGTH} characters"
    );
    Ok(text.to_owned())
}
