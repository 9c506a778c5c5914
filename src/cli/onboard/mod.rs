//! `pinchbot onboard`, and the same questions for a `pinchbot run` that lacks a model or a token.
//!
//! A key or token is saved only once its service has accepted it. Each step is saved as it ends.

mod ask;
mod bots;
mod draft;
mod locale;
mod model;
mod provider;
mod script;
mod search;
mod speech;

use std::{
    env,
    io::{self, IsTerminal},
    os::unix::{fs::MetadataExt, process::CommandExt},
    process::Command,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;
use pinchbot_base::home::Home;
use pinchbot_engine::{account::Account, agent::Keys, config::Config, startup::Startup};
use pinchbot_model::PRESETS;
use rustix::process::geteuid;

use super::{
    block_on, service, setup,
    style::{Status, accent, bold, hanging_indent},
};
use crate::startup::{self, CONNECTORS};

/// Set once the questions have been asked, so that starting the bot does not repeat those that were skipped.
static HAS_ASKED: AtomicBool = AtomicBool::new(false);

/// The arguments of `pinchbot onboard`.
#[derive(clap::Args)]
pub struct Options {
    /// Ask only about this
    #[arg(long, value_enum, value_name = "STEP", conflicts_with = "Script")]
    only: Option<Step>,
    #[command(flatten, next_help_heading = "For scripts (with any of these, nothing is asked)")]
    script: Option<script::Script>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Step {
    Model,
    Bots,
    Locale,
    Search,
    Speech,
}

/// What the program does once onboarding is over.
pub enum Next {
    StartBot,
    Exit,
}

pub fn run(home: &Home, options: &Options) -> Result<Next> {
    if let Some(script) = &options.script {
        ensure_own_home(home)?;
        block_on(script.run(home))?;
        block_on(print_next_steps(home))?;
        return Ok(Next::Exit);
    }
    ensure!(is_at_terminal(), "there is no terminal to ask at; `pinchbot onboard --help` has the flags for scripts");
    ask_steps(home, options.only.as_ref().map_or(Step::value_variants(), std::slice::from_ref))?;
    if !home.has_running_bot() && ask::confirm("Start Pinchbot here now?")? {
        println!("Ctrl-C stops it. {} keeps it running in the background.\n", accent(service::command(home)));
        return Ok(Next::StartBot);
    }
    block_on(print_next_steps(home))?;
    Ok(Next::Exit)
}

/// Asks for the model and the token that `run` lacks, or names them where there is no one to ask.
pub fn complete(startup: Startup) -> Result<Startup> {
    let config = &startup.config;
    let home = &startup.config.home;
    config.require_tokens()?;
    let lacks_model = provider::chosen_model(config)?.is_none();
    let tokens = config.accounts.iter().map(|account| config.token(account)).collect::<Result<Vec<_>>>()?;
    let lacks_token = tokens.iter().all(Option::is_none) && !config.settings.console.enabled;
    if (!lacks_model && !lacks_token) || HAS_ASKED.load(Relaxed) {
        return Ok(startup);
    }
    if !is_at_terminal() {
        bail!(what_is_missing(home, lacks_model, lacks_token));
    }
    let is_new = startup.agents[0].workspace.is_new() && config.settings.agents.defaults.user_timezone.is_none();
    let steps = [
        (lacks_model, Step::Model),
        (lacks_token, Step::Bots),
        (is_new, Step::Locale),
        (is_new, Step::Search),
        (is_new, Step::Speech),
    ];
    let steps: Vec<_> = steps.into_iter().filter_map(|(is_due, step)| is_due.then_some(step)).collect();
    ask_steps(home, &steps)?;
    startup::load(home, Keys::Required)
}

/// If a refused token was one that the user typed in, replaces this process with one that asks for it again.
pub fn ask_again<'a>(config: &Config, mut refused: impl Iterator<Item = &'a Account>) -> Result<()> {
    let was_typed = |it: &Account| {
        it.id().is_none()
            && it.channel.token.is_none()
            && it.channel.token_file.is_none()
            && env::var_os(it.connector.token_variable).is_none()
    };
    if is_at_terminal() && refused.any(was_typed) {
        let mut again = Command::new(env::current_exe()?);
        return Err(again.args(["onboard", "--only", "bots"]).env("PINCHBOT_HOME", config.home.path()).exec().into());
    }
    Ok(())
}

fn ask_steps(home: &Home, steps: &[Step]) -> Result<()> {
    ensure_own_home(home)?;
    Config::load(home, CONNECTORS)?;
    HAS_ASKED.store(true, Relaxed);
    println!("\n{}", bold("Welcome to Pinchbot."));
    let promise = "Each key is checked before it is saved, and you can change anything later with `pinchbot onboard`.";
    println!("{}", hanging_indent("", &format!("Your settings are kept in {}. {promise}", home.path().display())));
    for step in steps {
        match step {
            Step::Model => block_on(model::ask(home))?,
            Step::Bots => CONNECTORS.iter().try_for_each(|connector| block_on(bots::ask(home, connector)))?,
            Step::Locale => locale::ask(home)?,
            Step::Search => block_on(search::ask(home))?,
            Step::Speech => block_on(speech::ask(home))?,
        }
    }
    println!();
    Ok(())
}

/// Prints the next steps, for when this process does not start the bot.
async fn print_next_steps(home: &Home) -> Result<()> {
    let startup = startup::load(home, Keys::Unneeded)?;
    home.create()?;
    setup::if_new(&startup)?;
    if home.has_running_bot() {
        Status::Ok.print("The running bot takes up any change by itself.");
    } else {
        let commands = [
            ("pinchbot", "runs the bot here"),
            (service::command(home), "keeps it running in the background"),
            ("pinchbot doctor", "checks everything"),
        ];
        println!();
        let width = service::command(home).len();
        commands.iter().for_each(|(command, effect)| println!("  {}   {effect}", accent(&format!("{command:width$}"))));
    }
    bots::invite_owner(&startup).await
}

/// Refuses to run as root in another user's home folder, since that user could not read the new files.
fn ensure_own_home(home: &Home) -> Result<()> {
    let has_own_owner = home.path().metadata().is_ok_and(|folder| folder.uid() != geteuid().as_raw());
    ensure!(
        !(has_own_owner && geteuid().is_root()),
        "{} belongs to another user; run this as that user, with sudo -H -u NAME",
        home.path().display()
    );
    Ok(())
}

fn is_at_terminal() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

fn what_is_missing(home: &Home, lacks_model: bool, lacks_token: bool) -> String {
    let mut lines = vec![format!("set what is missing in the environment or in {}:", home.env_file().display())];
    if lacks_model {
        let variables: Vec<_> =
            PRESETS.iter().filter_map(|preset| preset.key_variable).chain(["OLLAMA_HOST"]).collect();
        lines.push(format!("  a model key, as one of {}", variables.join(", ")));
    }
    if lacks_token {
        lines.push("  a bot token:".into());
        lines.extend(CONNECTORS.iter().map(|it| format!("    {}: get one {}", it.token_variable, it.token_source)));
    }
    lines.push("At a terminal, `pinchbot onboard` asks for these. `pinchbot chat` needs neither.".into());
    lines.join("\n")
}
