//! The command line: a file for each command.

mod audience;
mod backup;
mod chat;
mod completions;
mod config;
mod console;
mod cron;
mod db;
mod doctor;
mod import;
mod mcp;
mod onboard;
mod outage;
mod pairing;
mod progress;
mod prompt;
mod reload;
mod run;
mod send;
mod service;
mod sessions;
mod setup;
mod skills;
mod status;
mod style;
mod tools;
mod usage;
mod why;
mod workspace;

use std::{io, process::ExitCode};

use anyhow::Result;
use clap::{Parser, Subcommand};
use pinchbot_base::{home::Home, secrets};
use pinchbot_host::{decode, shell};
use tracing::level_filters::LevelFilter;

use crate::log;

/// A personal AI assistant for Telegram and Discord. Its settings and data are in $PINCHBOT_HOME, else ~/.pinchbot.
#[derive(Parser)]
#[command(version)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Run the bot (the default)
    Run,
    /// Choose a model, connect your bots and claim them
    Onboard(onboard::Options),
    /// Check the tokens, the model and this machine, and say how to fix what is wrong
    Doctor(doctor::Options),
    /// Keep the bot running in the background, with systemd or launchd
    Service(service::Options),
    /// Print a script that completes these commands in a shell
    Completions(completions::Options),
    /// Talk to the assistant in this terminal
    Chat(chat::Options),
    /// Print the link to the web console
    Console(console::Options),
    /// Show the exact request that an audience's message would send to the model
    Prompt(prompt::Options),
    /// Show which tools an audience has, and why not the others
    Tools(tools::Options),
    /// Show what became of the latest messages, and by which rule
    Why(why::Options),
    /// Show whether the bot runs, and what waits
    Status(status::Options),
    /// Read, change and check the settings
    Config(config::Options),
    /// List, show and reset conversations
    Sessions(sessions::Options),
    /// Send a text or files to the owner or to a chat
    Send(send::Options),
    /// Pack the settings, the database and the workspaces into one archive
    Backup(backup::Backup),
    /// Bring back a backup, and keep what it replaces
    Restore(backup::Restore),
    /// Move the database
    Db(db::Options),
    /// List and answer requests to be let in
    Pairing(pairing::Options),
    /// Write the workspace's missing files, and overwrite none
    Setup,
    /// List, add and change reminders and jobs
    Cron(Box<cron::Options>),
    /// Show tokens and cost by day, chat, model and cause
    Usage(usage::Options),
    /// List, check and install skills
    Skills(skills::Options),
    /// Sign in to MCP servers, and out of them
    Mcp(mcp::Options),
    /// List and take back what the assistant wrote in its workspace
    Workspace(workspace::Options),
    /// Bring over settings, workspace, keys, jobs and conversations from OpenClaw
    Import(import::Options),
    #[command(hide = true)]
    Decode(decode::child::Options),
    #[command(hide = true)]
    Sandbox(shell::child::Options),
}

pub fn main() -> ExitCode {
    let command = Cli::parse().command.unwrap_or(Command::Run);
    if let Command::Sandbox(options) = &command {
        return shell::child::main(options);
    }
    let may_run_the_bot = matches!(command, Command::Run | Command::Onboard(_));
    log::start(if may_run_the_bot { LevelFilter::INFO } else { LevelFilter::WARN });
    match execute(command) {
        Ok(()) => ExitCode::SUCCESS,
        // The reader of the pipe, such as `head`, has all that it wants.
        Err(error) if error.downcast_ref::<io::Error>().is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("pinchbot: {}", secrets::scrub(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}

fn execute(command: Command) -> Result<()> {
    // The decoder is started with no environment, so it must not look for the home folder.
    if let Command::Decode(options) = &command {
        return Ok(decode::child::main(options)?);
    }
    let home = Home::locate()?;
    if let Command::Run = command {
        return run::run(&home);
    }
    if let Command::Onboard(options) = &command {
        return match onboard::run(&home, options)? {
            onboard::Next::StartBot => run::run(&home),
            onboard::Next::Exit => Ok(()),
        };
    }
    block_on(async {
        match command {
            Command::Chat(options) => chat::run(&home, &options).await,
            Command::Console(options) => console::run(&home, &options).await,
            Command::Prompt(options) => prompt::run(&home, &options).await,
            Command::Tools(options) => tools::run(&home, &options).await,
            Command::Pairing(options) => pairing::run(&home, options).await,
            Command::Cron(options) => cron::run(&home, *options).await,
            Command::Usage(options) => usage::run(&home, &options).await,
            Command::Why(options) => why::run(&home, &options).await,
            Command::Status(options) => status::run(&home, &options).await,
            Command::Config(options) => config::run(&home, options),
            Command::Sessions(options) => sessions::run(&home, &options).await,
            Command::Send(options) => send::run(&home, &options).await,
            Command::Backup(options) => backup::backup(&home, &options).await,
            Command::Restore(options) => backup::restore(&home, &options).await,
            Command::Db(options) => db::run(&home, &options).await,
            Command::Doctor(options) => doctor::run(&home, &options).await,
            Command::Service(options) => service::run(&home, &options),
            Command::Completions(options) => completions::run(&options),
            Command::Import(options) => import::run(&home, &options).await,
            Command::Setup => setup::run(&home),
            Command::Skills(options) => skills::run(&home, options),
            Command::Mcp(options) => mcp::run(&home, &options).await,
            Command::Workspace(options) => workspace::run(&home, &options).await,
            Command::Run | Command::Onboard(_) | Command::Decode(_) | Command::Sandbox(_) => {
                unreachable!("it ran above")
            }
        }
    })
}

/// Runs `work` on a new runtime. Every task that it spawned ends when it returns.
fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    // The bot mostly waits, so one thread is enough, and needs less memory than several.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(work);
    // A read of the keyboard cannot be cancelled, so it is not waited for.
    runtime.shutdown_background();
    outcome
}
