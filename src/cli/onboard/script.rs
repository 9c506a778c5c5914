//! `pinchbot onboard` without questions. All is checked first, and then all is saved or nothing.
//!
//! No flag takes a secret, since every user of a machine can read a command's arguments.

use std::{collections::BTreeMap, env, io};

use anyhow::{Context, Result, bail, ensure};
use pinchbot_base::home::Home;
use pinchbot_engine::notice::Language;
use pinchbot_model::PRESETS;
use secrecy::SecretString;

use super::{
    ask::as_secret,
    bots,
    draft::Draft,
    locale,
    provider::{Provider, check, chosen_model},
    search,
    speech::{self, Choice, Direction},
};
use crate::{
    cli::{progress::with_progress, style::Status},
    startup::CONNECTORS,
};

/// The flags that answer onboarding's questions for a script.
#[derive(clap::Args)]
pub struct Script {
    /// Check and save the model's key and the bot tokens that are in the environment
    #[arg(long)]
    non_interactive: bool,
    /// Read keys and tokens from standard input too, as NAME=value lines
    #[arg(long)]
    secrets_stdin: bool,
    /// A provider, such as anthropic, or a provider and its model, such as ollama/gemma4
    #[arg(long, value_name = "PROVIDER[/MODEL]")]
    model: Option<String>,
    /// The address of that provider's server
    #[arg(long, value_name = "URL", requires = "model")]
    base_url: Option<String>,
    /// Such as Europe/Berlin
    #[arg(long, value_name = "ZONE")]
    timezone: Option<String>,
    /// For the first workspace files and the bot's notices
    #[arg(long, value_parser = Language::ALL.map(Language::code))]
    language: Option<String>,
    /// Your own id, in place of a claim; once for each platform
    #[arg(long, value_name = "PLATFORM:ID")]
    owner: Vec<String>,
    /// For web search: brave, tavily, or the address of your SearXNG
    #[arg(long, value_name = "SERVICE")]
    search: Option<String>,
    /// For voice notes: groq, openai, or a command with {{MediaPath}}
    #[arg(long, value_name = "SERVICE")]
    transcribe: Option<String>,
    /// For spoken answers: openrouter, or a command with {{OutputPath}}
    #[arg(long, value_name = "SERVICE")]
    speak: Option<String>,
}

/// The secrets from standard input that have not been used yet.
struct Secrets(BTreeMap<String, SecretString>);

impl Secrets {
    fn read(input: &str) -> Result<Self> {
        let lines =
            input.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
        let entry = |line: &str| {
            let (name, value) = line.trim_start_matches("export ").split_once('=')?;
            let is_name = name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
            Some((name.to_owned(), as_secret(value)?)).filter(|_| is_name)
        };
        // The error does not show the line, since it may be a bare key.
        let entries = lines.map(|(line, at)| entry(line).with_context(|| format!("input line {at} is not NAME=value")));
        Ok(Self(entries.collect::<Result<_>>()?))
    }

    fn take(&mut self, name: &str) -> Option<SecretString> {
        self.0.remove(name).or_else(|| as_secret(&env::var(name).ok()?))
    }
}

impl Script {
    pub async fn run(&self, home: &Home) -> Result<()> {
        let mut draft = Draft::open(home)?;
        self.fill(&mut draft).await.context("nothing was saved")?;
        draft.save()?;
        Status::Ok.print(&format!("Saved in {}.", home.path().display()));
        Ok(())
    }

    async fn fill(&self, draft: &mut Draft) -> Result<()> {
        let input = if self.secrets_stdin { io::read_to_string(io::stdin())? } else { String::new() };
        let mut secrets = Secrets::read(&input)?;
        if let Some(zone) = &self.timezone {
            locale::record_zone(locale::parse_zone(zone)?, draft)?;
        }
        if let Some(language) = &self.language {
            draft.set(&["agents", "defaults", "language"], language.as_str())?;
        }
        for owner in &self.owner {
            let mut owners = draft.written(&["commands", "ownerAllowFrom"]).as_array().cloned().unwrap_or_default();
            if !owners.iter().any(|known| known == owner) {
                owners.push(owner.as_str().into());
            }
            draft.set(&["commands", "ownerAllowFrom"], owners)?;
        }
        self.set_search(&mut secrets, draft).await?;
        self.set_model(&mut secrets, draft).await?;
        for (direction, wanted) in [(Direction::Hearing, &self.transcribe), (Direction::Speaking, &self.speak)] {
            let Some(wanted) = wanted else { continue };
            let choice = match direction.services().iter().find(|id| *id == wanted) {
                Some(id) => Choice::Service(id, secrets.take(&Provider::new(id, &draft.config).variable())),
                None => Choice::Program(wanted.clone()),
            };
            speech::set_up(direction, &choice, draft).await?;
        }

        let startup = draft.startup()?;
        for connector in CONNECTORS {
            let Some(account) = bots::default_account(&startup.config, connector) else { continue };
            if let Some(token) = secrets.take(connector.token_variable) {
                bots::check(&startup, account, &token).await?;
                bots::record(connector, &token, draft)?;
            }
        }
        match secrets.0.keys().next() {
            Some(name) => bail!("{name} is neither the key of a chosen service nor the token of a platform that is on"),
            None => Ok(()),
        }
    }

    async fn set_search(&self, secrets: &mut Secrets, draft: &mut Draft) -> Result<()> {
        let Some(wanted) = &self.search else { return Ok(()) };
        let Some(service) = search::SERVICES.iter().find(|service| service.id == wanted) else {
            return search::use_searxng(wanted, draft).await;
        };
        let key = secrets.take(service.variable).or_else(|| as_secret(&draft.config.env.get(service.variable)?));
        search::use_service(service, &key.with_context(|| format!("{} is not set", service.variable))?, draft).await
    }

    async fn set_model(&self, secrets: &mut Secrets, draft: &mut Draft) -> Result<()> {
        let by_input = PRESETS.iter().find(|it| it.key_variable.is_some_and(|name| secrets.0.contains_key(name)));
        let Some(wanted) = self.model.clone().or(chosen_model(&draft.config)?).or(by_input.map(|it| it.id.into()))
        else {
            Status::Warning.print("No model is set. Give --model, or a provider's key.");
            return Ok(());
        };
        let (id, name) = match wanted.split_once('/') {
            Some((id, name)) => (id, Some(name)),
            None => (wanted.as_str(), None),
        };
        let mut provider = Provider::new(id, &draft.config);
        provider.new_key = secrets.take(&provider.variable());
        if self.model.is_none() && provider.new_key.is_none() {
            return Ok(());
        }
        if let Some(address) = &self.base_url {
            provider.set_address(address);
        }
        let name = match name.or(provider.hosted().map(|preset| preset.default_model)) {
            Some(name) => name.to_owned(),
            None => {
                let listed = with_progress("Asking the server", provider.server(&draft.config)?.list_models()).await?;
                let mut names: Vec<_> = listed.into_iter().map(|model| model.id).collect();
                ensure!(names.len() == 1, "write --model {id}/MODEL; the server has {names:?}");
                names.remove(0)
            }
        };
        let window = check(&provider.model(&name, &draft.config)?).await?;
        provider.record(&name, window, draft)
    }
}
