//! `pinchbot chat`. What is typed takes the same way as a platform's message: inbox, gate, turn and outbox.

use std::{
    io::{self, IsTerminal, Write},
    sync::Arc,
};

use anyhow::{Context, Result};
use pinchbot_base::home::Home;
use pinchbot_common::{Batch, Event, Inbox};
use pinchbot_engine::{
    Engine,
    account::TERMINAL,
    agent::{Agent, Keys},
    inbox::Intake,
    startup::{Role, Startup},
};
use tokio::io::{AsyncBufReadExt, BufReader};

use super::setup;
use crate::{
    startup,
    terminal::{self, HANDLE, Terminal},
};

/// The arguments of `pinchbot chat`.
#[derive(clap::Args, Default)]
pub struct Options {
    /// Be a guest in a group, to try what wakes the assistant and what it keeps private
    #[arg(long)]
    group: bool,
    /// Talk to this agent instead of the default one
    #[arg(long)]
    agent: Option<String>,
}

pub async fn run(home: &Home, options: &Options) -> Result<()> {
    open_chat(startup::load(home, Keys::Required)?, options).await
}

pub async fn open_chat(mut startup: Startup, options: &Options) -> Result<()> {
    let agent = startup.agent(options.agent.as_deref())?.clone();
    let home = &startup.config.home;
    let name = format!("{TERMINAL}{}-{}", if options.group { "-group" } else { "" }, agent.id);
    home.create()?;
    let _only_chat = home.try_lock(&name)?.context("this chat is open in another terminal")?;
    setup::if_new(&startup)?;
    // No binding matches the terminal, so its messages go to whichever agent is first.
    startup.agents.sort_by_key(|other| other.id != agent.id);

    let terminal = Arc::new(Terminal::default());
    let app = startup::open(startup, Role::CommandLine, Some(terminal::account(&name, terminal.clone())?)).await?;
    let intake =
        Intake { account: app.account(&name).context("the terminal has no account")?.clone(), app: app.clone() };
    app.queues.become_sender(&app.store, &intake.account).await;
    Engine::start(&app, Role::CommandLine);

    let is_interactive = io::stdin().is_terminal();
    if is_interactive {
        introduce(&agent, options);
    }
    let lease_holder = app.clone();
    let mut lease = tokio::spawn(async move { lease_holder.store.keep_lease().await });
    let mut lines = BufReader::new(tokio::io::stdin()).split(b'\n');
    let mut shown_when_asked = None;
    loop {
        let line = tokio::select! {
            biased;
            error = &mut lease => return Err(error?.context("the database was lost")),
            () = app.queues.idle() => {
                if options.group && shown_when_asked == Some(terminal.shown()) {
                    println!("(not woken; kept as context)");
                }
                if is_interactive {
                    print!("> ");
                    io::stdout().flush()?;
                }
                lines.next_segment().await?
            }
            // Someone at the keyboard may type on, or `/stop`; a script's next line waits for the answer.
            line = lines.next_segment(), if is_interactive => line?,
        };
        let Some(line) = line else { break };
        let text = String::from_utf8_lossy(&line);
        shown_when_asked = (!text.trim().is_empty()).then(|| terminal.shown());
        if shown_when_asked.is_some() {
            let message = Event::Message(Box::new(terminal::envelope(text.trim(), options.group)));
            intake.accept(Batch { events: vec![message], cursors: Vec::new() }).await;
        }
    }
    if is_interactive {
        writeln!(io::stdout())?;
    }
    Ok(())
}

fn introduce(agent: &Agent, options: &Options) {
    let identity = &agent.persona().identity;
    let model = &agent.models[0];
    println!(
        "Chatting with {} on {model}. /help lists commands, and Ctrl-D leaves.",
        identity.name.as_deref().unwrap_or("the assistant")
    );
    if options.group {
        let ways: Vec<_> = agent.wake_words(identity).into_iter().chain([format!("@{HANDLE}")]).collect();
        println!("You are a guest in a group. Wake it with: {}", ways.join("  "));
    }
}
