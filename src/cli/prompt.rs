//! `pinchbot prompt`. It builds the request with the code that a turn uses, and sends nothing.

use std::{
    io::{self, Write},
    sync::Arc,
};

use anyhow::Result;
use clap::ValueEnum;
use pinchbot_common::Venue;
use tracing::warn;

use super::chat;
use crate::{
    app::Keys,
    config::Trigger,
    gate::Gate,
    home::Home,
    model::{Message, Request, estimate_tokens},
    startup::Startup,
    store::{Grants, Preferences, Task, Ticket},
    turn::{Prompt, header},
};

#[derive(clap::Args)]
pub struct Options {
    /// Who is speaking
    #[arg(long = "as", value_enum, default_value = "owner")]
    speaker: Speaker,
    /// Show this agent instead of the default one
    #[arg(long)]
    agent: Option<String>,
    /// Print only the request's body, byte for byte
    #[arg(long)]
    json: bool,
    /// The first message of a new session
    #[arg(default_value = "hi")]
    message: String,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Speaker {
    /// The owner, in a direct chat
    Owner,
    /// Anyone in a group
    Group,
    /// Someone else, in a direct chat
    Guest,
    /// The assistant, handing one of the owner's tasks to a subagent
    Subagent,
}

pub fn run(home: &Home, options: &Options) -> Result<()> {
    let startup = Startup::load(home, Keys::Unneeded)?;
    let (agent, settings, models) =
        (startup.agent(options.agent.as_deref())?, &startup.config.settings, &startup.models);
    let from_owner = matches!(options.speaker, Speaker::Owner | Speaker::Subagent);
    let mut envelope = chat::envelope(&options.message, !from_owner);
    if options.speaker == Speaker::Guest {
        envelope.trusted.venue = Venue::Direct;
    }
    let (account, grants) = (&Arc::new(chat::account("terminal", Arc::default())?), &Grants::default());
    let gate = Gate { settings, models, account, grants, agent, persona: &agent.persona() };
    let judged = gate.judge(&envelope);
    let mut situation = gate.situation(&envelope.trusted, &judged.scope, Preferences::default())?;

    let ticket = Ticket::new(&agent.id, judged.scope.clone(), from_owner, Task::Answer(Some(Trigger::Mention)));
    let mut text =
        header::user_message(&header::Context::of(&situation, true), [header::Line::addressed(&envelope, &ticket)]);
    if options.speaker == Speaker::Subagent {
        (situation, text) = (situation.for_subagent(false), options.message.clone());
    }
    let prompt = Prompt::build(&situation, settings, models);
    prompt.troubles.iter().for_each(|(name, trouble)| warn!("{}", startup.config.voice().file_trouble(name, trouble)));

    let (messages, session, model) =
        (&[Message::User { text: text.clone() }], judged.session.as_str(), situation.models.primary());
    let (system, tools, thinking) = (&prompt.system, &prompt.tools, situation.thinking);
    let body =
        model.body(&Request { system, tools, messages, session, thinking, show_reasoning: false, watcher: None });
    let report = if options.json { body } else { report(&prompt, &text, &body, model.reference()) };
    Ok(writeln!(io::stdout(), "{report}")?)
}

fn report(prompt: &Prompt, message: &str, body: &str, model: &str) -> String {
    let tools: Vec<_> =
        prompt.tools.iter().map(|it| format!("{}: {} {}", it.name, it.description, it.parameters)).collect();
    let tools = tools.join("\n");
    let mut lines = vec![
        format!("=== system ===\n{}\n", prompt.system),
        format!("=== tools ===\n{tools}\n"),
        format!("=== user ===\n{message}\n"),
        "=== bytes ===".to_owned(),
    ];
    let framing = body.len().saturating_sub(prompt.system.len() + tools.len() + message.len());
    let rest = [("tools", tools.len()), ("message", message.len()), ("JSON around them", framing)];
    let parts = prompt.parts.iter().map(|part| (part.name.as_str(), part.bytes)).chain(rest);
    lines.extend(parts.map(|(name, bytes)| format!("{bytes:>8}  {name}")));
    lines.push(format!(
        "{:>8}  in all, about {} tokens, for {model} (--json prints it as sent)",
        body.len(),
        estimate_tokens(body)
    ));
    lines.join("\n")
}
