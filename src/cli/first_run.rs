//! Asks for the model key and the bot token that `run` lacks, or names them where there is no one to ask.

use std::io::{self, IsTerminal};

use anyhow::{Result, bail};
use dialoguer::{Input, Password, Select};

use crate::{
    config::Env,
    home::Home,
    model::{PRESETS, Preset},
    startup::{CONNECTORS, Startup},
};

const ADDRESS_VARIABLE: &str = "OLLAMA_HOST";

pub fn complete(startup: Startup) -> Result<Startup> {
    let (config, home) = (&startup.config, &startup.config.home);
    let lacks_model =
        config.settings.agents.model_choice().primary.is_none() && startup.catalog.default_ref().is_none();
    let tokens = CONNECTORS.iter().map(|connector| config.token(connector)).collect::<Result<Vec<_>>>()?;
    let lacks_token = tokens.iter().all(Option::is_none);
    if !lacks_model && !lacks_token {
        return Ok(startup);
    } else if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        bail!(what_is_missing(home, lacks_model, lacks_token));
    }
    home.create()?;
    eprintln!("Welcome to Pinchbot. What you enter is kept in {}.", home.env_file().display());
    if lacks_model {
        ask_for_model(home)?;
    }
    if lacks_token {
        ask_for_tokens(home)?;
    }
    Startup::load(home)
}

fn what_is_missing(home: &Home, lacks_model: bool, lacks_token: bool) -> String {
    let mut lines = vec![format!("set what is missing in the environment or in {}:", home.env_file().display())];
    if lacks_model {
        let variables: Vec<_> = PRESETS.iter().map(variable).collect();
        lines.push(format!("  a model key, as one of {}", variables.join(", ")));
    }
    if lacks_token {
        lines.push("  a bot token:".into());
        lines.extend(CONNECTORS.iter().map(|it| format!("    {}: get one {}", it.token_variable, it.token_source)));
    }
    lines.push("At a terminal, `pinchbot` asks for these. `pinchbot chat` needs neither.".into());
    lines.join("\n")
}

fn variable(preset: &Preset) -> &'static str {
    preset.key_variable.unwrap_or(ADDRESS_VARIABLE)
}

fn ask_for_model(home: &Home) -> Result<()> {
    let choices = PRESETS.iter().map(|preset| preset.title).chain(["None for now: use the built-in preview"]);
    let choice = Select::new().with_prompt("Which model provider?").items(choices).default(0).interact()?;
    let Some(preset) = PRESETS.get(choice) else { return Ok(()) };
    if preset.key_variable.is_some() {
        return ask_for_secret(
            home,
            variable(preset),
            &format!("{} key", preset.title),
            &format!("at {}", preset.key_source),
        );
    }
    let address: String =
        Input::new().with_prompt("Its address").default(preset.base_url.to_owned()).interact_text()?;
    Env::save(home, variable(preset), address.trim())
}

fn ask_for_tokens(home: &Home) -> Result<()> {
    let ask = |it: &pinchbot_common::Connector| {
        ask_for_secret(home, it.token_variable, &format!("{} bot token", it.title), it.token_source)
    };
    CONNECTORS.iter().try_for_each(ask)
}

fn ask_for_secret(home: &Home, variable: &str, what: &str, source: &str) -> Result<()> {
    eprintln!("\nGet your {what} {source}.");
    let prompt = format!("Paste the {what} (hidden; Enter skips)");
    match Password::new().with_prompt(prompt).allow_empty_password(true).report(false).interact()?.trim() {
        "" => Ok(()),
        secret => Env::save(home, variable, secret),
    }
}
