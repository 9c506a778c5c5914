//! Asks for the model key and the bot token that `run` lacks, or names them where there is no one to ask.

use std::{
    env,
    io::{self, IsTerminal},
    os::unix::process::CommandExt,
    process::Command,
};

use anyhow::{Result, bail};
use dialoguer::{Input, Password};
use pinchbot_common::Connector;

use crate::{
    app::{Account, Keys},
    config::{Config, Env},
    home::Home,
    model::{PRESETS, Preset},
    startup::{CONNECTORS, Startup},
};

const ADDRESS_VARIABLE: &str = "OLLAMA_HOST";

pub fn complete(startup: Startup) -> Result<Startup> {
    let (config, home) = (&startup.config, &startup.config.home);
    config.require_tokens()?;
    let is_named =
        config.settings.agents.defaults.model.primary.is_some() || config.settings.agents.list[0].model.is_some();
    let lacks_model = !is_named && startup.models.catalog.default_ref().is_none();
    let tokens = config.accounts.iter().map(|account| config.token(account)).collect::<Result<Vec<_>>>()?;
    let lacks_token = tokens.iter().all(Option::is_none);
    if !lacks_model && !lacks_token {
        return Ok(startup);
    } else if !is_at_terminal() {
        bail!(what_is_missing(home, lacks_model, lacks_token));
    }
    home.create()?;
    eprintln!("Welcome to Pinchbot. What you enter is kept in {}.", home.env_file().display());
    if lacks_model {
        ask_for_model(home)?;
    }
    if lacks_token {
        CONNECTORS.iter().try_for_each(|connector| ask_for_token(home, connector).map(drop))?;
    }
    eprintln!();
    Startup::load(home, Keys::Required)
}

/// Where a token that was typed in has been refused, asks for another and starts over with it.
pub fn ask_again<'a>(config: &Config, refused: impl Iterator<Item = &'a Account>) -> Result<()> {
    let was_typed = |it: &&Account| {
        it.id().is_none()
            && it.channel.token.is_none()
            && it.channel.token_file.is_none()
            && env::var_os(it.connector.token_variable).is_none()
    };
    let mut has_another = false;
    for account in refused.filter(was_typed).filter(|_| is_at_terminal()) {
        has_another |= ask_for_token(&config.home, &account.connector)?;
    }
    if has_another { Err(Command::new(env::current_exe()?).arg("run").exec().into()) } else { Ok(()) }
}

fn is_at_terminal() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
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
    eprintln!();
    PRESETS.iter().zip(1..).for_each(|(preset, number)| eprintln!("{number:>3}. {}", preset.title));
    let chosen = |typed: &str| PRESETS.get(typed.trim().parse::<usize>().ok()?.checked_sub(1)?);
    let is_fit = |typed: &String| {
        if typed.trim().is_empty() || chosen(typed).is_some() { Ok(()) } else { Err("type a number from the list") }
    };
    let prompt = "Your model provider's number (Enter skips, for a built-in preview)";
    let typed = Input::<String>::new().with_prompt(prompt).allow_empty(true).validate_with(is_fit).interact_text()?;
    let Some(preset) = chosen(&typed) else { return Ok(()) };
    if preset.key_variable.is_some() {
        return ask_for_secret(
            home,
            variable(preset),
            &format!("{} key", preset.title),
            &format!("at {}", preset.key_source),
        )
        .map(drop);
    }
    let address: String =
        Input::new().with_prompt("Its address").default(preset.base_url.to_owned()).interact_text()?;
    Env::save(home, variable(preset), address.trim())
}

fn ask_for_token(home: &Home, connector: &Connector) -> Result<bool> {
    ask_for_secret(home, connector.token_variable, &format!("{} bot token", connector.title), connector.token_source)
}

/// Returns whether one was given.
fn ask_for_secret(home: &Home, variable: &str, what: &str, source: &str) -> Result<bool> {
    eprintln!("\nGet your {what} {source}.");
    let prompt = format!("Paste the {what} (hidden; Enter skips)");
    let secret = Password::new().with_prompt(prompt).allow_empty_password(true).report(false).interact()?;
    let is_given = !secret.trim().is_empty();
    if is_given {
        Env::save(home, variable, secret.trim())?;
    }
    eprintln!("{}", if is_given { "Saved." } else { "Skipped." });
    Ok(is_given)
}
